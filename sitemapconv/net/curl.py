"""One exchange with a server, on libcurl. Redirects and retries are the client's matter."""

import asyncio
import ipaddress
import os
import socket
import ssl
from contextlib import suppress
from functools import cache, lru_cache
from time import monotonic
from typing import Any, NamedTuple
from urllib.request import getproxies, proxy_bypass

import pycurl

from ..model.errors import SitemapError
from ..model.limits import Limits
from ..model.version import VERSION
from ..options import FetchOptions
from ..values.urls import encode_url, is_encoded, split_origin
from .failures import curl_error
from .guard import Guard, Origin, check_name, is_public, refusal
from .loop import in_thread
from .messages import Response

USER_AGENT = f"sitemapconv/{VERSION} (sitemap reader)"
CONNECT_SECONDS, SILENCE_SECONDS = 10, 30
SUCCESSES = (200, 203)
# So much of an unwanted body is read, because stopping it would cost the connection.
_MOST_DRAINED = 2**17
_MOST_COOKIE_BYTES = 2**22
_MOST_KEPT_OPEN = 64
# A server that drips fewer bytes a second than this is as good as silent.
_SLOWEST = 100
_SYSTEM_CERTIFICATES = 16  # CURLSSLOPT_NATIVE_CA


class CookieJar:
    """The cookies of one session."""

    def __init__(self) -> None:
        self.share: Any = pycurl.CurlShare()
        self.share.setopt(pycurl.SH_SHARE, pycurl.LOCK_DATA_COOKIE)
        self._bytes = 0

    def count(self, response: Response, handle: Any) -> None:
        """Count the cookies that an answer has set, and drop them all if they are too many."""
        self._bytes += sum(map(len, response.headers.get("set-cookie", ())))
        if self._bytes > _MOST_COOKIE_BYTES:
            self._bytes = 0
            handle.setopt(pycurl.COOKIELIST, "ALL")


class Identity(NamedTuple):
    """Where a session may go, and what it sends there."""

    guard: Guard
    cookies: CookieJar | None


class Curl:
    """The connections of one client."""

    def __init__(self, options: FetchOptions) -> None:
        self._options = options
        # The guard checks a connection only when it is opened. One that was opened unchecked must
        # therefore never serve a guarded request, and each kind has a pool of its own.
        self._pools = {is_guarded: self._new_pool() for is_guarded in (False, True)}
        self._running: dict[_Transfer, asyncio.Future[object]] = {}
        self._timer: asyncio.TimerHandle | None = None
        # The handles without cookies that are not in use, each with its last settings.
        self._idle: list[tuple[Any, object]] = []
        self._proxy_for = lru_cache(1024)(_proxy_for)
        self._certificates = cache(_certificates)

    async def exchange(
        self, response: Response, url: str, origin: Origin, identity: Identity, decode: bool
    ) -> None:
        """Ask `origin` for `url`, and put the answer into `response`. Raises if none came whole."""
        options, jar = self._options, identity.cookies
        secrets = identity.guard.named.get(origin)
        is_guarded = not identity.guard.may_be_private(origin)
        proxy = self._proxy_for(origin) if options["proxy"] is None else options["proxy"]
        if proxy and is_guarded:
            await in_thread(lambda: check_name(origin[1]))
        transfer = _Transfer(response, options["limits"], decode)
        handle, before = self._idle.pop() if self._idle and not jar else (self._handle(jar), None)
        is_verified = not options["insecure"] or secrets is None
        given = {"Accept-Encoding": "gzip", **response.request.conditions, **(secrets or {})}
        # Most requests differ from their handle's last one only in the URL.
        if (settings := (given, proxy, decode, is_verified)) != before:
            _set_up(handle, *settings)
        # The origin is in our normal form, so libcurl cannot see another host in it than we did.
        handle.setopt(
            pycurl.URL, "".join(split_origin(url if is_encoded(url) else encode_url(url)))
        )
        handle.setopt(pycurl.HEADERFUNCTION, transfer.lines.append)
        handle.setopt(pycurl.WRITEFUNCTION, transfer.write)
        handle.setopt(
            pycurl.OPENSOCKETFUNCTION, transfer.open if is_guarded and not proxy else None
        )
        pool = self._pools[is_guarded]
        self._running[transfer] = done = pool.add_handle(handle)
        if not self._timer:
            self._watch()
        try:
            await done
        except pycurl.error as error:
            transfer.check(error, bool(proxy))
        else:
            transfer.take_headers()
        finally:
            del self._running[transfer]
            if done.cancelled() or not done.done() or done.exception():
                with suppress(RuntimeError):  # Only a transfer that we ended is still there.
                    pool.remove_handle(handle)
            if jar:
                jar.count(response, handle)
                handle.close()
            else:
                self._idle.append((handle, settings))

    async def close(self) -> None:
        """Close the connections."""
        if self._timer:
            self._timer.cancel()
        for pool in self._pools.values():
            await pool.aclose()
        while self._idle:  # An open handle would keep its last request, and so the client, alive.
            self._idle.pop()[0].close()

    def _new_pool(self) -> Any:
        pool = pycurl.AsyncCurlMulti()
        pool.setopt(pycurl.M_MAXCONNECTS, max(self._options["concurrency"], _MOST_KEPT_OPEN))
        return pool

    def _watch(self) -> None:
        """End overdue transfers. One timer is enough, as a later one is never due sooner."""
        silence = self._options["timeout"] or SILENCE_SECONDS
        left = [transfer.time_left(done, silence) for transfer, done in self._running.items()]
        wait = min((seconds for seconds in left if seconds > 0), default=None)
        self._timer = asyncio.get_running_loop().call_later(wait, self._watch) if wait else None

    def _handle(self, jar: CookieJar | None) -> Any:
        options, handle = self._options, pycurl.Curl()
        cookies = {pycurl.SHARE: jar.share, pycurl.COOKIEFILE: ""} if jar else {}
        settings = {
            **cookies,
            pycurl.LOW_SPEED_LIMIT: _SLOWEST,
            pycurl.LOW_SPEED_TIME: int(min(max(options["timeout"] or 0, SILENCE_SECONDS), 1e6)) + 1,
            pycurl.PROTOCOLS: pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
            pycurl.NOPROXY: "",
            pycurl.NOSIGNAL: True,
            pycurl.USERAGENT: (options["user_agent"] or USER_AGENT).encode("latin-1"),
            pycurl.ACCEPT_ENCODING: "gzip",
            pycurl.TRANSFER_ENCODING: True,
            pycurl.BUFFERSIZE: 2**16,
            pycurl.CONNECTTIMEOUT_MS: int(min(options["timeout"] or CONNECT_SECONDS, 1e6) * 1000),
        }
        for name, value in (settings | self._certificates()).items():
            handle.setopt(name, value)
        return handle


def _set_up(handle: Any, given: dict[str, str], proxy: str, decode: bool, verify: bool) -> None:
    headers = {name.lower(): f"{name}: {v}" if v else f"{name};" for name, v in given.items()}
    cookie = headers.pop("cookie", "")[8:]  # libcurl joins it with those that the site set.
    handle.setopt(pycurl.HTTPHEADER, [line.encode("latin-1") for line in headers.values()])
    handle.setopt(pycurl.COOKIE, cookie.encode("latin-1") or None)
    handle.setopt(pycurl.PROXY, proxy)
    handle.setopt(pycurl.HTTP_CONTENT_DECODING, decode)
    handle.setopt(pycurl.SSL_VERIFYPEER, verify)
    handle.setopt(pycurl.SSL_VERIFYHOST, 2 if verify else 0)


def _proxy_for(origin: Origin) -> str:
    """The proxy, or an empty string. libcurl must not choose, since the guard has to know."""
    scheme, host, port = origin
    proxies = getproxies()
    for network in proxies.get("no", "").split(","):
        with suppress(ValueError):
            if ipaddress.ip_address(host) in ipaddress.ip_network(network.strip(), strict=False):
                return ""
    proxy = proxies.get(scheme) or proxies.get("all")
    return proxy if proxy and not proxy_bypass(f"{host}:{port}") else ""


def _certificates() -> dict[int, object]:
    """The options that name the trusted certificates. A folder is slow, so a file is preferred."""
    environment, system = os.environ.get, ssl.get_default_verify_paths()
    bundles = map(environment, ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"))
    bundle: str | None = next(filter(None, bundles), system.cafile or system.capath)
    settings: dict[int, object] = {}
    if bundle and not os.path.isdir(bundle):
        settings |= dict.fromkeys((pycurl.CAINFO, pycurl.PROXY_CAINFO), os.fsencode(bundle))
        bundle = None
    # OpenSSL takes a list of folders, as SSL_CERT_DIR may be.
    if folders := os.pathsep.join(filter(None, (bundle, environment("SSL_CERT_DIR")))):
        settings |= dict.fromkeys((pycurl.CAPATH, pycurl.PROXY_CAPATH), os.fsencode(folders))
    return settings or {pycurl.SSL_OPTIONS: _SYSTEM_CERTIFICATES}


def needs_decoding(response: Response) -> bool:
    """Whether the body has a compression that we did not ask for, and only libcurl can undo."""
    return response.status in SUCCESSES and (
        response.header("content-encoding").lower() in ("br", "deflate")
    )


@lru_cache(maxsize=256)  # A server sends most lines with every answer.
def _header(line: bytes) -> tuple[str, str, bool]:
    """Split a line, and say whether it is a status line.

    A header gives its name in lower case and its value. A status line gives its version and status.
    """
    text = line.decode("latin-1")
    if text.startswith("HTTP/"):
        version, status = text.split()[:2]
        return version, status, True
    name, colon, value = text.partition(":")
    return name.strip().lower() if colon else "", value.strip(" \t\r\n"), False


class _Transfer:
    """Takes what libcurl hands over, and ends a transfer that is silent or takes too long."""

    def __init__(self, response: Response, limits: Limits, decode: bool) -> None:
        self._response, self._limits, self._decode = response, limits, decode
        self.lines: list[bytes] = []
        self._began = self._heard = monotonic()
        self._has_headers = self._is_wanted = self._is_enough = False
        self._drained = self._length = 0
        self._error: Exception | None = None
        self._refusal: SitemapError | None = None
        response.status, response.headers, response.error_page = 0, {}, b""

    def open(self, _: int, address: Any) -> socket.socket | int:
        """Make a socket, unless the address that it would be connected to is private."""
        if is_public(address.addr[0]):
            return socket.socket(address.family, address.socktype, address.protocol)
        self._refusal = refusal(address.addr[0])
        return pycurl.SOCKET_BAD

    def time_left(self, done: asyncio.Future[object], silence: float) -> float:
        """The seconds until it is silent or too slow. If there are none, this ends it."""
        end, now = self._began + self._limits.download_seconds, monotonic()
        if (left := min(end, self._heard + silence) - now) <= 0 and not done.done():
            if end <= now:
                self._error = self._limits.refusal("download_seconds", "the download")
            done.set_exception(pycurl.error(pycurl.E_OPERATION_TIMEDOUT, ""))
        return left

    def check(self, error: pycurl.error, is_proxied: bool) -> None:
        """Raise the cause of libcurl's error, unless all that was wanted had come before it."""
        if not self._is_enough:
            code, text = int(error.args[0]), str(error.args[-1])
            refused = self._refusal if code == pycurl.E_COULDNT_CONNECT else None
            raise self._error or refused or curl_error(code, text, is_proxied) from None

    def take_headers(self) -> None:
        """Give the response its status and headers, if it does not have them yet."""
        if self._has_headers:
            return
        response, version = self._response, ""
        headers: dict[str, list[str]] = {}
        for name, value, is_status_line in map(_header, self.lines):
            if is_status_line:  # A proxy's answer or 103 Early Hints may come first.
                version, response.status, headers = name, int(value[:3]), {}
            elif name in headers:
                headers[name].append(value)
            elif name:
                headers[name] = [value]
        response.headers = headers
        length = response.header("content-length")
        codings = response.headers.get("transfer-encoding")
        self._length = int(length) if length.isdecimal() and len(length) < 19 else 0
        self._has_headers = True
        self._is_wanted = response.status in SUCCESSES and (
            self._decode or not needs_decoding(response)
        )
        self._is_enough = not self._is_wanted
        if self._is_wanted:
            is_framed = "chunked" in str(codings).lower() if codings else length.isdecimal()
            response.has_sure_end = is_framed or not version.startswith("HTTP/1")
            response.begin()

    def write(self, data: bytes) -> int | None:
        """Take a piece of the body. A result of 0 stops the transfer."""
        self._heard = monotonic()
        try:
            if not self._has_headers:
                self.take_headers()
            if not self._is_enough:
                self._store(data)
            else:
                if not self._is_wanted and self._drained < 2**13:
                    self._response.error_page += data
                self._drained += len(data)
        except Exception as error:  # libcurl would only print it.
            self._error = error
            return 0
        if not self._is_enough:
            return None
        rest = max(self._drained, self._length - self._response.size)
        return 0 if rest > _MOST_DRAINED else None

    def _store(self, data: bytes) -> None:
        response, request, limits = self._response, self._response.request, self._limits
        response.add(data)
        self._is_enough = bool(request.until and request.until(response))
        if response.size > limits.document_bytes:
            raise limits.refusal("document_bytes", "the document")
        if self._decode:
            limits.check_ratio(response.size, self._length)
