"""The requests of one source. Its trust, headers, cookies and deadline are its own."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from math import inf
from threading import RLock
from time import monotonic
from typing import TypeVar, cast

from ..model.errors import SourceError
from .address import Address
from .client import Client
from .curl import CookieJar, Identity
from .download import Download
from .guard import Guard, origin_of
from .messages import Read, Request, Response
from .robots import RobotsFile
from .share import Share

Result = TypeVar("Result")


class Session:
    """Its plain methods are for any thread but the client's, and its coroutines for that one.

    It must be closed, which closing its client does too.
    """

    def __init__(
        self,
        client: Client,
        named: Iterable[Address],
        keeps_cookies: bool = True,
        seconds: float | None = None,
    ) -> None:
        """It trusts the addresses that the user `named`, `base_url`, and the mirrors.

        It may fetch for `max_time`. Without that, it has so many `seconds` besides the waits for
        `Crawl-delay`, or else any time.
        """
        self.client = client
        options = client.options
        guard = Guard(options["allow_private"])
        shared = [cast(str, options.get("base_url")), *client.mirrors.previews]
        for url, headers in (*named, *map(Address, filter(None, shared))):
            with suppress(SourceError):  # A malformed address fails when it is fetched.
                guard.trust(url, {**(options["headers"] or {}), **dict(headers)})
        self.identity = Identity(guard, CookieJar() if keeps_cookies else None)
        self._deadline = monotonic() + (options["max_time"] or seconds or inf)
        self._excludes_waits = bool(seconds and not options["max_time"])
        self._sent: dict[Response, Future[Response]] = {}
        self._lock = RLock()
        self._documents = Share(lambda: client.fair_share)
        self._is_closed = False
        client.sessions.add(self)

    @property
    def is_closed(self) -> bool:
        """Whether all its requests have been stopped."""
        return self._is_closed or self.client.is_closed

    def postpone_deadline(self, seconds: float) -> None:
        """Give back time that was not the site's to answer for."""
        self._deadline += seconds

    def send(self, request: Request) -> Response:
        """Begin a request, and return at once. Its response must be given to `release`."""
        response = Response(request)
        with self._lock:
            self._sent[response] = self.client.run(self._fill_within_share(response))
            if self.is_closed:
                self.release(response)
        return response

    async def fetch(self, request: Request) -> Response:
        """The whole response, which the caller closes. A failure is its `error`."""
        return await self._fill(Response(request))

    async def read(self, request: Request, read: Read[Result], share: Share | None) -> Result:
        """What `read` makes of the whole response, which is then closed."""
        response = Response(request)
        try:
            async with share or nullcontext():
                await self._fill(response)
            return await self.client.workers.read(read, response)
        finally:
            response.close()

    def release(self, response: Response) -> None:
        """Give up a response that `send` gave, whether or not it has ended."""
        with self._lock:
            download = self._sent.pop(response, None)
        if download:
            download.cancel()
            response.close()

    def robots(
        self, origin: str, conditions: Mapping[str, str] | None = None, retries: int | None = None
    ) -> RobotsFile:
        """The robots.txt of an origin, which may still be on its way. It needs no `release`."""
        conditions = conditions or {}

        def fetch() -> RobotsFile:
            file = RobotsFile(origin, conditions, retries)
            # Others may wait for the file, so closing this session does not stop it.
            download = self.client.run(self._fill(file))
            download.add_done_callback(lambda done: file.close() if done.cancelled() else None)
            return file

        key = origin, self._trust_in(origin), tuple(conditions.items())
        return self.client.robots.file(key, fetch)

    def close(self) -> None:
        """Stop its requests."""
        self._is_closed = True
        self.client.sessions.discard(self)
        for response in list(self._sent):
            self.release(response)

    def _trust_in(self, url: str) -> object:
        """Sessions share an answer only if they may reach its host alike, with the same headers."""
        with suppress(SourceError):
            guard, origin = self.identity.guard, origin_of(url)
            return guard.may_be_private(origin), tuple(guard.named.get(origin, {}).items())
        return None

    async def _fill_within_share(self, response: Response) -> Response:
        async with self._documents:
            return await self._fill(response)

    async def _fill(self, response: Response) -> Response:
        if self._excludes_waits:
            with suppress(SourceError):  # An address that cannot be fetched has no pace.
                self._deadline += self.client.host_of(response.url).crawl_delay
        await Download(self.client, self.identity, response, self._deadline).run()
        return response
