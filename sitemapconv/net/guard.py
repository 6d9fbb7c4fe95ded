"""Decides which addresses may be reached, and who is sent the user's headers and credentials."""

import ipaddress
import socket
from base64 import b64encode
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from urllib.parse import unquote_to_bytes, urlsplit

from ..model.errors import SourceError, fetch_error
from ..model.wording import option
from ..values.urls import split_origin

Origin = tuple[str, str, int]

_NAT64 = ipaddress.ip_network("64:ff9b::/96")
_IPV6_GLOBAL = ipaddress.ip_network("2000::/3")
_PROTOCOL_ASSIGNMENTS = ipaddress.ip_network("192.0.0.0/24")


def is_public(address: str) -> bool:
    """Whether an IP address is on the public internet. IPv4 inside IPv6 is judged as IPv4."""
    ip = ipaddress.ip_address(address.partition("%")[0])
    if isinstance(ip, ipaddress.IPv6Address):
        inner = (
            ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF)
            if ip in _NAT64
            else ip.ipv4_mapped or ip.sixtofour
        )
        return is_public(str(inner)) if inner else ip.is_global and ip in _IPV6_GLOBAL
    return ip.is_global and not ip.is_multicast and ip not in _PROTOCOL_ASSIGNMENTS


def origin_of(url: str) -> Origin:
    """The scheme, host and port of an http(s) URL."""
    if not url[:6].lower().startswith(("http:", "https:")):
        raise fetch_error("refused", "only http and https addresses are fetched")
    return _parsed_origin(split_origin(url)[0])


@lru_cache(maxsize=1024)
def _parsed_origin(origin: str) -> Origin:
    with suppress(ValueError):
        parts = urlsplit(origin)
        if parts.hostname and "%" not in parts.hostname:
            return parts.scheme, parts.hostname, parts.port or (443 if origin[4] == "s" else 80)
    raise fetch_error("refused", "the address has no valid host and port")


class Guard:
    """Only a host and port that the user named may be private, or be sent secrets."""

    def __init__(self, allow_private: bool) -> None:
        self._allow_private = allow_private
        #: The origins that the user named, and the headers for each.
        self.named: dict[Origin, dict[str, str]] = {}

    def trust(self, url: str, headers: Mapping[str, str]) -> None:
        """The user named this address. Its https twin is trusted too, but never an http one."""
        scheme, host, port = origin_of(url)
        headers = dict(headers)
        login, at, _ = urlsplit(url).netloc.rpartition("@")
        if at:
            secret = unquote_to_bytes(login if ":" in login else login + ":")
            headers["Authorization"] = "Basic " + b64encode(secret).decode()
        twin = ("https", host, 443 if (scheme, port) == ("http", 80) else port)
        for origin in ((scheme, host, port), twin):
            self.named[origin] = self.named.get(origin, {}) | headers

    def may_be_private(self, origin: Origin) -> bool:
        """Whether a host and port are exempt from the check of their address."""
        if self._allow_private or origin in self.named:
            return True
        return any((scheme, *origin[1:]) in self.named for scheme in ("http", "https"))


def check_name(host: str) -> None:
    """Judge a host that a proxy or the caller's own client will connect to. This blocks."""
    name = host.rstrip(".")
    if name == "localhost" or name.endswith(".localhost"):
        raise refusal(name)
    try:
        found = [str(info[4][0]) for info in socket.getaddrinfo(name, 80, type=socket.SOCK_STREAM)]
    except (OSError, UnicodeError):
        # Behind a proxy, public names often do not resolve here. Local names are not public.
        if "." not in name or name.endswith((".internal", ".local", ".home.arpa")):
            raise refusal(name) from None
        return
    if private := [address for address in found if not is_public(address)]:
        raise refusal(private[0])


def refusal(address: str) -> SourceError:
    """The error for a private address."""
    reason = f"refused: {address} is a private address that you did not name"
    return fetch_error("refused", f"{reason}; {option('allow_private=True')} permits it")
