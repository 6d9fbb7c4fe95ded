"""Decides which addresses may be reached, and who is sent the user's headers and credentials."""

import ipaddress
import socket
from base64 import b64encode
from collections.abc import Mapping
from urllib.parse import unquote_to_bytes, urlsplit

from ..errors import SourceError
from ..values.urls import encode_url
from ..wording import option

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
    try:
        parts = urlsplit(encode_url(url))
        if parts.scheme not in ("http", "https"):
            raise SourceError("only http and https addresses are fetched")
        if not parts.hostname or "%" in parts.hostname:
            raise ValueError
        return parts.scheme, parts.hostname, parts.port or (443 if parts.scheme == "https" else 80)
    except ValueError:
        raise SourceError("the address has no valid host and port") from None


class Guard:
    """Only a host and port that the user named may be private, or be sent secrets."""

    def __init__(self, allow_private: bool, headers: Mapping[str, str]) -> None:
        self._allow_private = allow_private
        self._headers = dict(headers)
        self._named: dict[Origin, dict[str, str]] = {}

    def trust(self, url: str) -> None:
        """The user named this address. Its https twin is trusted too, but never an http one."""
        scheme, host, port = origin_of(url)
        headers = dict(self._headers)
        login, at, _ = urlsplit(url).netloc.rpartition("@")
        if at:
            secret = unquote_to_bytes(login if ":" in login else login + ":")
            headers["Authorization"] = "Basic " + b64encode(secret).decode()
        for origin in (
            (scheme, host, port),
            ("https", host, 443 if (scheme, port) == ("http", 80) else port),
        ):
            self._named[origin] = self._named.get(origin, {}) | headers

    def headers_for(self, origin: Origin) -> dict[str, str]:
        """The user's headers, if this origin may have them."""
        return self._named.get(origin, {})

    def _exempt(self, host: str, port: int) -> bool:
        return self._allow_private or any((s, host, port) in self._named for s in ("http", "https"))

    def addresses(self, host: str, port: int) -> list[str]:
        """Resolve a host. The caller must connect to these very addresses."""
        found = [
            str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        ]
        if not self._exempt(host, port) and (private := [a for a in found if not is_public(a)]):
            raise _refusal(private[0])
        return found

    def check(self, origin: Origin) -> None:
        """Judge a target that a proxy or the caller's own client will connect to."""
        _, host, port = origin
        if self._exempt(host, port):
            return
        name = host.rstrip(".")
        if name == "localhost" or name.endswith(".localhost"):
            raise _refusal(name)
        try:
            self.addresses(name, port)
        except (OSError, UnicodeError):
            # Behind a proxy, public names often do not resolve here. Local names are not public.
            if "." not in name or name.endswith((".internal", ".local", ".home.arpa")):
                raise _refusal(name) from None


def _refusal(address: str) -> SourceError:
    reason = f"refused: {address} is a private address that you did not name"
    return SourceError(f"{reason}; {option('allow_private=True')} permits it")
