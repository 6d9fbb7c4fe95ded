"""Takes one request through its redirects and retries, at the pace of each host."""

import asyncio
import logging
import re
from itertools import count
from math import inf
from time import monotonic

from ..model.errors import LimitError, SitemapError, SourceError, fetch_error
from ..model.wording import option, shown
from ..values.urls import resolve, without_credentials
from . import hosts
from .client import Client
from .curl import SUCCESSES, Identity, needs_decoding
from .failures import SilenceError, asks_to_wait, may_pass, status_error
from .folder import serve_from_folder
from .guard import Origin, origin_of
from .hook import fetch_with_hook
from .hosts import Host
from .messages import Response

_REDIRECTS = (301, 302, 303, 307, 308)
_log = logging.getLogger("sitemapconv")
_numbers = count()


class Download:
    """Redirects are followed here, and not by libcurl, so that the guard sees every hop."""

    def __init__(
        self, client: Client, identity: Identity, response: Response, deadline: float
    ) -> None:
        """`deadline` is the `time.monotonic()` at which it fails."""
        self._client = client
        self._options = client.options
        self._identity = identity
        self._response = response
        self._request = response.request
        self._deadline = deadline
        self._rank = (-self._request.priority, next(_numbers))
        self._is_logged = _log.isEnabledFor(logging.DEBUG)
        #: The host whose turn it is waiting for.
        self._waiting_for: Host | None = None

    async def run(self) -> None:
        """Fill the response, and end it. A failure becomes its `error`."""
        response = self._response
        try:
            if self._deadline == inf:
                await self._with_retries()
            elif self._deadline <= monotonic():
                raise TimeoutError
            else:
                async with asyncio.timeout_at(self._deadline):
                    await self._with_retries()
            response.end()
        except SitemapError as error:
            response.last_failure = error.reason
            if response.hops and isinstance(error, SourceError):
                error.reason = f"redirected to {shown(response.final_url)}: {error.reason}"
            response.end(error)
        except TimeoutError:
            response.end(self._out_of_time())
        except Exception as error:  # The reader must never be left waiting.
            response.end(fetch_error("unreachable", f"the download failed: {error!r}"))

    def _out_of_time(self) -> SitemapError:
        if (host := self._waiting_for) and host.is_slowed_down:
            return host.refusal()
        seconds = self._options["max_time"]
        time = f"the {seconds:g} seconds of {option('max_time')}" if seconds else "its deadline"
        error = LimitError(f"not fetched within {time}")
        error.kind = "unreachable"
        return error

    async def _with_retries(self) -> None:
        retries = self._request.retries
        if retries is None:
            retries = 0 if self._options["fetch"] else self._options["retries"]
        for attempt in count():
            try:
                await self._with_redirects()
                return
            except SourceError as error:
                if attempt == retries or not may_pass(error) or not self._can_wait_out(error):
                    error.reason += f" (tried {attempt + 1} times)" if attempt else ""
                    raise
                # If the host asked for a wait, it holds back all its requests itself.
                backoff = 0 if asks_to_wait(error) else hosts.FIRST_BACK_OFF * 2 ** min(attempt, 6)
                url = _loggable(self._response.url)
                _log.debug("retry %s in %g s, after: %s", url, backoff, error.reason)
                await asyncio.sleep(backoff)

    def _can_wait_out(self, error: SourceError) -> bool:
        longest = min(hosts.LONGEST_RETRY_AFTER, self._deadline - monotonic())
        return not error.retry_after or error.retry_after <= longest

    async def _with_redirects(self) -> None:
        response, mirrors = self._response, self._client.mirrors
        limits = self._options["limits"]
        response.final_url, response.hops = response.url, []
        decode = False
        while len(response.hops) <= limits.redirects:
            asked = response.final_url
            if gate := self._request.gate:
                await gate(response)
            if place := mirrors.place_in_folder(asked):
                await serve_from_folder(response, *place, limits)
                return
            url = mirrors.preview_address(asked)
            await self._ask_in_turn(url, decode)
            if needs_decoding(response) and not decode:
                decode = True
            elif location := _location(response):
                response.hops.append((response.status, asked))
                target = without_credentials(resolve(url, location))
                response.final_url = mirrors.live_address(target, asked)
                if not self._request.follows_redirects:
                    return
            else:
                return
        raise limits.refusal("redirects", "the download, which may be in a redirect loop,")

    async def _ask_in_turn(self, url: str, decode: bool) -> None:
        origin = origin_of(url)
        self._waiting_for = host = self._client.host_at(origin)
        if not host.ready_at < self._deadline and host.is_slowed_down:
            raise host.refusal()
        await host.take_turn(self._rank)
        self._waiting_for = None
        try:
            if host.refuses_all:
                raise host.refusal()
            if host.is_silent:
                reason = "not fetched: the site has stopped answering"
                raise fetch_error("refused" if self._request.is_page else "unreachable", reason)
            if self._is_logged:
                _log.debug("GET %s", _loggable(url))
            if self._options["fetch"]:
                await fetch_with_hook(self._client, self._identity.guard, self._response, url)
            else:
                await self._exchange(host, url, origin, decode)
        finally:
            host.end_turn()

    async def _exchange(self, host: Host, url: str, origin: Origin, decode: bool) -> None:
        """Ask a host once. Raises unless it gives the document or a redirect."""
        response, sent_at = self._response, monotonic()
        try:
            await self._client.curl.exchange(response, url, origin, self._identity, decode)
        except SilenceError:
            host.timed_out()
            raise
        except LimitError:
            if monotonic() - sent_at >= self._options["limits"].download_seconds:
                host.took_too_long()
            raise
        seconds = monotonic() - sent_at
        if self._is_logged:
            _log.debug("%d for %s after %.3f s", response.status, _loggable(url), seconds)
        if self._request.is_page:
            host.took(seconds, is_overloaded=response.status == 503)
        is_unchanged = response.status == 304 and self._request.conditions
        if response.status in SUCCESSES or is_unchanged or _location(response):
            host.answered()
            return
        error = status_error(response)
        if asks_to_wait(error):
            host.slow_down(sent_at, error)
            if not self._can_wait_out(error):
                error.kind = "rate-limited"
                error.reason += f"; it asked for a wait of {error.retry_after:,.0f} seconds"
        else:
            host.answered()
        raise error


def _location(response: Response) -> str:
    """Where a redirect leads. Its bytes were read as Latin-1, and are nearly always UTF-8."""
    if response.status not in _REDIRECTS:
        return ""
    return re.sub("[\x80-\xff]", lambda match: f"%{ord(match[0]):02X}", response.header("location"))


def _loggable(url: str) -> str:
    """A URL without its password and the values of its query, where tokens are kept."""
    start, mark, query = without_credentials(url).partition("?")
    return shown(start + mark + re.sub(r"=(?!\d{1,6}(?:&|\Z))[^&]+", "=...", query), 500)
