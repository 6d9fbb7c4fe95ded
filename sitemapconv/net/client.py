"""Sends requests to any number of sites, with our own redirects, retries, pacing and deadlines."""

import asyncio
import re
from collections.abc import Coroutine, Iterable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from math import inf
from threading import RLock
from time import monotonic
from typing import Any, TypeVar
from weakref import WeakSet

from ..model.errors import LimitError, SitemapError, SourceError, fetch_error
from ..model.wording import option, shown
from ..options import ReadOptions
from ..values.streams import chunks_of
from ..values.urls import document_key, resolve, without_credentials
from . import hosts, loop
from .checks import mirrors
from .curl import SUCCESSES, Curl, needs_decoding
from .failures import SilenceError, hook_error, may_pass, status_error
from .guard import Guard, Origin, check_name, origin_of
from .hosts import Host
from .messages import Request, Response

MOST_AT_ONCE = 100
Result = TypeVar("Result")


class Client:
    """Any thread may call its plain methods. Its coroutines belong in those given to `run`."""

    def __init__(
        self, options: ReadOptions, named: Iterable[str], keeps_cookies: bool = True
    ) -> None:
        """`named` are the addresses that the user gave. They are trusted, as the mirrors are."""
        self.options, self._limits = options, options["limits"]
        self.guard = Guard(options["allow_private"])
        for address in (*named, *(preview for _, preview in mirrors(options))):
            with suppress(SourceError):  # A malformed address fails when it is fetched.
                self.guard.trust(address, options["headers"] or {})
        self._curl = Curl(options, self.guard, keeps_cookies)
        self._mirrors = [(live, document_key(to).rstrip("/")) for live, to in mirrors(options)]
        # Each call of the caller's own client needs a thread.
        most = max(options["concurrency"], 0 if options["fetch"] else MOST_AT_ONCE)
        self._overall = asyncio.Semaphore(most)
        self._hosts: dict[tuple[str, int], Host] = {}
        self._numbers = count()
        self._deadline = monotonic() + options["max_time"] if options["max_time"] else inf
        self._work: WeakSet[object] = WeakSet()
        self._sent: dict[Response, Future[Response]] = {}
        self._lock, self.is_closed, self._loop = RLock(), False, loop.acquire()

    def send(self, request: Request) -> Response:
        """Begin a request, and return at once. Its response must be given to `release`."""
        response = Response(request)
        with self._lock:
            self._sent[response] = self.run(self._fill(response))
            if self.is_closed:
                self.release(response)
        return response

    async def fetch(self, request: Request) -> Response:
        """The whole response, which the caller closes. A failure is its `error`."""
        return await self._fill(Response(request))

    def release(self, response: Response) -> None:
        """Give a response up, whether or not it has ended."""
        with self._lock:
            if work := self._sent.pop(response, None):
                work.cancel()
        response.close()

    def run(self, work: Coroutine[Any, Any, Result]) -> Future[Result]:
        """Run a coroutine on the client's thread. Closing the client cancels it."""
        with self._lock:
            if not self.is_closed:
                self._work.add(work)
                return asyncio.run_coroutine_threadsafe(work, self._loop)
        work.close()
        cancelled: Future[Result] = Future()
        cancelled.cancel()
        return cancelled

    def host_of(self, url: str) -> Host:
        """The pacing of the host and port that serve a URL. Raises if it cannot be fetched."""
        return self._host(origin_of(self._mirrored(url)[0]))

    def new_host(self, name: str, overall: asyncio.Semaphore) -> Host:
        """The pacing of a `host:port` that has not been asked yet."""
        return Host(self.options["concurrency"], self.options["delay"], overall)

    def _host(self, origin: Origin) -> Host:
        if (key := origin[1:]) not in self._hosts:  # Several threads may come here at once.
            self._hosts.setdefault(key, self.new_host("{}:{}".format(*key), self._overall))
        return self._hosts[key]

    def live_address(self, url: str) -> str:
        """The URL that one on a mirror stands for. Any other comes back as it is."""
        for live, preview in self._mirrors:
            if (moved := _moved(url, preview, live)) != url:
                return moved
        return url

    def close(self) -> None:
        """Stop every request at once."""
        with self._lock:
            if not self.is_closed:
                self.is_closed = True
                asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop)
        for response in list(self._sent):
            self.release(response)

    async def _shut_down(self) -> None:
        tasks = [task for task in asyncio.all_tasks() if task.get_coro() in self._work]
        for task in (*tasks, *(host.dispatcher for host in self._hosts.values())):
            if task:
                task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await self._curl.close()
        self._loop.call_soon(loop.release, self._loop)

    async def _fill(self, response: Response) -> Response:
        deadline = min(response.request.deadline or inf, self._deadline)
        try:
            if deadline == inf:
                await self._retry(response)
            elif deadline <= monotonic():
                raise TimeoutError
            else:
                async with asyncio.timeout_at(deadline):
                    await self._retry(response)
            response.end()
        except SitemapError as error:
            response.last_failure = error.reason
            if response.hops and isinstance(error, SourceError):
                error.reason = f"redirected to {shown(response.final_url)}: {error.reason}"
            response.end(error)
        except TimeoutError:
            seconds = f"the {self.options['max_time'] or 0:g} seconds of {option('max_time')}"
            time = seconds if deadline == self._deadline else "its deadline"
            response.end(LimitError(f"not fetched within {time}"))
        except Exception as error:  # The reader must never be left waiting.
            response.end(fetch_error("unreachable", f"the download failed: {error!r}"))
        return response

    async def _retry(self, response: Response) -> None:
        request = response.request
        retries = self.options["retries"] if request.retries is None else request.retries
        rank = (-request.priority, next(self._numbers))
        for attempt in count():
            try:
                await self._follow(response, rank)
                return
            except SourceError as error:
                if attempt == retries or self.options["fetch"] or not may_pass(error):
                    error.reason += f" (tried {attempt + 1} times)" if attempt else ""
                    raise
                if not _asks_to_wait(error):  # If it does, the whole host waits.
                    await asyncio.sleep(hosts.FIRST_BACK_OFF * 2 ** min(attempt, 6))

    async def _follow(self, response: Response, rank: tuple[int, int]) -> None:
        response.final_url, response.hops = response.url, []
        decode = response.request.decompress
        while len(response.hops) <= self._limits.redirects:
            if permit := response.request.permit:
                await permit(response.final_url)
            url, mirror = self._mirrored(response.final_url)
            host = self._host(origin := origin_of(url))
            await host.take_turn(rank)
            try:
                await self._ask(response, url, origin, decode)
            finally:
                host.end_turn()
            if needs_decoding(response) and not decode:
                decode = True
            elif location := _location(response):
                response.hops.append((response.status, response.final_url))
                response.final_url = _moved(without_credentials(resolve(url, location)), *mirror)
            else:
                return
        raise self._limits.refusal("redirects", "the download, which may be in a redirect loop,")

    def _mirrored(self, url: str) -> tuple[str, tuple[str, str]]:
        """Where a URL is really fetched from, and the two prefixes that lead back."""
        for live, preview in self._mirrors:
            if (moved := _moved(url, live, preview)) != url:
                return moved, (preview, live)
        return url, ("", "")

    async def _ask(self, response: Response, url: str, origin: Origin, decode: bool) -> None:
        """One exchange with a host. Raises unless it gives the document or a redirect."""
        request, host = response.request, self._host(origin)
        if host.refuses_all:
            reason = f"the site keeps asking us to wait; try later, or with {option('delay')}"
            raise fetch_error("rate-limited", f"not fetched: {reason}")
        if host.is_silent and request.is_page:
            raise fetch_error("refused", "not fetched: the site has stopped answering")
        if self.options["fetch"]:
            await self._ask_the_callers_client(response, url)
            return
        sent_at = monotonic()
        try:
            await self._curl.exchange(response, url, origin, decode)
        except SilenceError:
            host.timed_out()
            raise
        if request.is_page:
            host.took(monotonic() - sent_at, is_overloaded=response.status == 503)
        is_unchanged = response.status == 304 and request.conditions
        is_good = response.status in SUCCESSES or is_unchanged or _location(response)
        error = None if is_good else status_error(response)
        if error and _asks_to_wait(error):
            host.slow_down(sent_at, error.retry_after)
        else:
            host.answered()
        if error:
            raise error

    async def _ask_the_callers_client(self, response: Response, url: str) -> None:
        try:
            async with asyncio.timeout(self._limits.download_seconds):
                await loop.in_thread(lambda: self._call_hook(response, url))
        except TimeoutError:
            raise self._limits.refusal("download_seconds", "the download") from None

    def _call_hook(self, response: Response, url: str) -> None:
        assert self.options["fetch"]
        self._check(url)
        try:
            body = self.options["fetch"](url)
            if isinstance(body, tuple) and len(body) == 2 and isinstance(body[0], str):
                self._check(final := without_credentials(body[0]))
                response.final_url, body = _moved(final, *self._mirrored(response.url)[1]), body[1]
            response.status = 200
            response.begin()
            for chunk in chunks_of(body):
                response.add(chunk)
                if response.size > self._limits.document_bytes:
                    raise self._limits.refusal("document_bytes", "the document")
        except SitemapError:
            raise
        except Exception as error:
            raise hook_error(error) from error

    def _check(self, url: str) -> None:
        if not self.guard.may_be_private(origin := origin_of(url)):
            check_name(origin[1])


def _asks_to_wait(error: SourceError) -> bool:
    return error.status == 429 or (may_pass(error) and bool(error.retry_after))


def _location(response: Response) -> str:
    """Where a redirect leads. Its bytes were read as Latin-1, and are nearly always UTF-8."""
    if response.status not in (301, 302, 303, 307, 308):
        return ""
    return re.sub("[\x80-\xff]", lambda match: f"%{ord(match[0]):02X}", response.header("location"))


def _moved(url: str, old: str, new: str) -> str:
    """The URL under the prefix `new`, if it is under `old`."""
    key = document_key(url) if old else ""
    is_under = old and key.startswith(old) and key[len(old) :][:1] in ("", "/", "?")
    return new + key[len(old) :] if is_under else url
