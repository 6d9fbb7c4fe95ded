"""One download over HTTP, with our own redirects, retries, pacing and deadline."""

import re
import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager
from email.message import Message
from http.client import responses
from threading import Event, Lock, Timer

import urllib3
from urllib3.exceptions import HTTPError, InvalidHeader

from ..errors import SitemapError, SourceError
from ..limits import Limits
from ..options import FetchOptions
from ..streams import chunks_of
from ..values.urls import encode_url, resolve, without_credentials
from ..version import VERSION
from ..wording import option, shown
from .download import Download
from .guard import Guard, origin_of
from .pools import Line, Pools

USER_AGENT = f"sitemapconv/{VERSION} (sitemap reader)"
CONNECT_SECONDS, SILENCE_SECONDS = 10, 30
LONGEST_RETRY_AFTER = 60
_FIRST_BACK_OFF = 0.5
_TRANSIENT = (408, 429, 500, 502, 503, 504)


class _TransientError(SourceError):
    """A failure that another try may not meet."""


class Client:
    """Fills downloads. Any number of threads may use it at once."""

    def __init__(self, options: FetchOptions, limits: Limits, guard: Guard) -> None:
        self._options = options
        self._limits = limits
        self._guard = guard
        self._pools = Pools(options["concurrency"])
        self._stopped = Event()
        self._lock = Lock()
        self._lines: dict[Download, Line] = {}
        self._not_before: dict[str, float] = {}

    def interrupt(self, download: Download) -> None:
        """Stop a download's request at once."""
        if line := self._lines.get(download):
            line.cut()

    def stop(self) -> None:
        """Stop everything at once."""
        self._stopped.set()
        for download in list(self._lines):
            self.interrupt(download)
        self._pools.close()

    def fill(self, download: Download) -> None:
        """Fetch a URL, trying again after failures that may pass. Raises `SitemapError`."""
        for attempt in range(self._options["retries"] + 1):
            try:
                with self._watched(download) as line:
                    (self._call_hook if self._options["fetch"] else self._request)(download, line)
                return
            except _TransientError as error:
                last = attempt == self._options["retries"]
                if (
                    last
                    or download.closed
                    or self._stopped.wait(_FIRST_BACK_OFF * 2 ** min(attempt, 6))
                ):
                    final = SourceError(
                        error.reason + (f" (tried {attempt + 1} times)" if attempt else "")
                    )
                    final.status = error.status
                    raise final from error

    @contextmanager
    def _watched(self, download: Download) -> Iterator[Line]:
        """A socket's timeout bounds only silence, so a timer bounds a server that drips."""
        line = self._lines[download] = Line(self._guard)

        def expire() -> None:
            download.end(self._limits.refusal("download_seconds", "the download"))
            line.cut()

        timer = Timer(self._limits.download_seconds, expire)
        timer.daemon = True
        timer.start()
        try:
            yield line
        except (HTTPError, OSError, ValueError) as error:
            raise (
                SourceError("the download was stopped") if line.is_cut else _explained(error)
            ) from error
        finally:
            timer.cancel()
            del self._lines[download]

    def _wait_for_turn(self, host: str, line: Line) -> None:
        while not self._stopped.is_set() and not line.is_cut:
            with self._lock:
                wait = self._not_before.get(host, 0) - (now := time.monotonic())
                if wait <= 0:
                    self._not_before[host] = now + self._options["delay"]
                    return
            self._stopped.wait(wait)
        raise SourceError("the download was stopped")

    def _slow_down(self, host: str, retry_after: str | None) -> None:
        try:
            seconds = urllib3.Retry().parse_retry_after(retry_after) if retry_after else 0
        except (InvalidHeader, ValueError, OverflowError):
            return
        with self._lock:
            until = time.monotonic() + min(seconds, LONGEST_RETRY_AFTER)
            self._not_before[host] = max(self._not_before.get(host, 0), until)

    def _call_hook(self, download: Download, line: Line) -> None:
        assert self._options["fetch"]
        self._guard.check(origin := origin_of(download.url))
        self._wait_for_turn(origin[1], line)
        try:
            result = self._options["fetch"](download.url)
            redirected = (
                isinstance(result, tuple) and len(result) == 2 and isinstance(result[0], str)
            )
            url, body = result if redirected else (download.url, result)
            if redirected:
                self._guard.check(origin_of(url))
            download.begin(without_credentials(url))
            for chunk in chunks_of(body):
                self._store(download, chunk)
        except SitemapError:
            raise
        except Exception as error:
            failure = SourceError(f"fetch= raised {type(error).__name__}: {shown(error, 300)}")
            failure.status = _status_of(error)
            raise failure from error

    def _request(self, download: Download, line: Line) -> None:
        url = download.url
        for _ in range(self._limits.redirects + 1):
            try:
                response = self._send(url, line)
            except SourceError as error:
                if url != download.url:
                    error.reason = f"redirected to {shown(url)}: {error.reason}"
                raise
            try:
                if not (location := response.get_redirect_location()):
                    self._receive(download, url, response, line)
                    return
                # Header bytes were read as Latin-1, and are nearly always UTF-8.
                location = re.sub("[\x80-\xff]", lambda match: f"%{ord(match[0]):02X}", location)
                url = without_credentials(resolve(url, location.strip()))
            finally:
                # A short body is read so that the connection can be used again; a long one is not.
                if (
                    response.length_remaining is not None
                    and response.length_remaining < 2**16
                    and not download.size
                ):
                    response.drain_conn()
                line.hold(None)
                response.close()
                response.release_conn()
        raise self._limits.refusal("redirects", "the download, which may be in a redirect loop,")

    def _send(self, url: str, line: Line) -> urllib3.BaseHTTPResponse:
        options, origin = self._options, origin_of(url)
        manager, proxied = self._pools.manager_for(origin)
        line.guard = None if proxied else self._guard
        if proxied:
            self._guard.check(origin)
        self._wait_for_turn(origin[1], line)
        headers = urllib3.HTTPHeaderDict(
            {
                "User-Agent": options["user_agent"] or USER_AGENT,
                "Accept": "*/*",
                "Accept-Encoding": "gzip",
            }
        )
        headers.update(self._guard.headers_for(origin))
        timeout = urllib3.Timeout(
            connect=options["timeout"] or CONNECT_SECONDS,
            read=options["timeout"] or SILENCE_SECONDS,
        )
        target = encode_url(url).partition("#")[0]
        return manager.urlopen(
            "GET",
            target,
            headers=headers,
            timeout=timeout,
            retries=False,
            redirect=False,
            preload_content=False,
            decode_content=False,
        )

    def _receive(
        self, download: Download, url: str, response: urllib3.BaseHTTPResponse, line: Line
    ) -> None:
        if (status := response.status) not in (200, 203):
            if status in _TRANSIENT:
                self._slow_down(origin_of(url)[1], response.headers.get("Retry-After"))
            reason = f"HTTP {status} {responses.get(status, '')}".strip()
            reason += ("" if url == download.url else f" at {shown(url)}") + _advice(status)
            error = (_TransientError if status in _TRANSIENT else SourceError)(reason)
            error.status = status
            raise error
        # gzip is left to the parser, which bounds it, and notices when it is cut off or a lie.
        encoding = response.headers.get("Content-Encoding", "").lower()
        decode = "gzip" not in encoding
        label = Message()
        label["Content-Type"] = response.headers.get("Content-Type", "")
        download.begin(url, label.get_content_charset(), not decode)
        while data := response.read1(2**18, decode_content=decode):
            self._store(download, data)
        if line.is_cut:
            raise SourceError("the download was stopped")

    def _store(self, download: Download, data: bytes) -> None:
        download.add(data)
        if download.size > self._limits.document_bytes:
            raise self._limits.refusal("document_bytes", "the document")


def _advice(status: int) -> str:
    headers, delay = option("headers"), option("delay")
    return {
        401: f"; the site wants a login: put user:password@ in the address, or use {headers}",
        403: f"; the site refused this client: {option('user_agent')}, {headers} (a cookie or "
        f"token) or {delay} may help",
        429: f"; the site wants fewer requests: try {delay} or a lower {option('concurrency')}",
    }.get(status, "")


def _status_of(error: Exception) -> int | None:
    """The HTTP status in another client's error: None if no answer came, and 0 if it is unknown."""
    for holder in (getattr(error, "response", None), error):
        for name in ("status_code", "status"):
            if isinstance(status := getattr(holder, name, None), int):
                return status
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    return None if re.search("Timeout|Connect|Transport|URLError", kinds) else 0


def _explained(error: BaseException) -> SourceError:
    """Name the root cause, which urllib3 wraps several deep."""
    chain = [error]
    while len(chain) < 10 and (inner := chain[-1].__cause__ or chain[-1].__context__):
        chain.append(inner)
    via = "the proxy: " if isinstance(error, urllib3.exceptions.ProxyError) else ""
    for cause in reversed(chain):
        if isinstance(cause, socket.gaierror):
            kind = _TransientError if cause.errno == socket.EAI_AGAIN else SourceError
            return kind(f"{via}the host name was not found")
        if isinstance(cause, ssl.SSLCertVerificationError):
            return SourceError(
                f"{via}the TLS certificate is not trusted ({cause.verify_message}); "
                "SSL_CERT_FILE can name your own CA"
            )
        if isinstance(cause, TimeoutError):
            return _TransientError(
                f"{via}timed out waiting for the server; {option('timeout')} allows longer"
            )
        if isinstance(cause, ConnectionRefusedError):
            return _TransientError(f"{via}the connection was refused")
        if isinstance(cause, ConnectionError | urllib3.exceptions.IncompleteRead):
            return _TransientError(f"{via}the connection was dropped")
    kind = (
        _TransientError
        if isinstance(error, urllib3.exceptions.ProtocolError | OSError)
        else SourceError
    )
    return kind(f"{via}the download failed: {shown(chain[-1], 200)}")
