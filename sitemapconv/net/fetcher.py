"""Runs downloads on a few threads, nearest to the reader first."""

from itertools import count
from queue import PriorityQueue
from threading import Lock, Thread, Timer

from ..errors import LimitError, SitemapError, SourceError
from ..limits import Limits
from ..options import FetchOptions
from ..wording import option
from .download import Download
from .guard import Guard
from .http import Client


class Fetcher:
    """Starts downloads, and stops them all at once when closed or out of time."""

    def __init__(self, options: FetchOptions, limits: Limits) -> None:
        self.guard = Guard(options["allow_private"], options["headers"] or {})
        self._options = options
        self._client = Client(options, limits, self.guard)
        self._queue: PriorityQueue[tuple[int, int, Download | None]] = PriorityQueue()
        self._numbers = count()
        self._threads = 0
        self._open: set[Download] = set()
        self._lock = Lock()
        self._ended: SitemapError | None = None
        self._timer: Timer | None = None
        if seconds := options["max_time"]:
            late = LimitError(f"not fetched within the {seconds:g} seconds of {option('max_time')}")
            self._timer = Timer(seconds, self._end, [late])
            self._timer.daemon = True
            self._timer.start()

    def start(self, url: str, depth: int = 0) -> Download:
        """Queue a download. Deeper documents are read sooner, and so go first."""
        download = Download(url)
        with self._lock:
            if self._ended:
                download.end(type(self._ended)(self._ended.reason))
                return download
            self._open.add(download)
            self._queue.put((-depth, next(self._numbers), download))
            if self._threads < min(self._options["concurrency"], len(self._open)):
                self._threads += 1
                Thread(target=self._work, name="sitemapconv-fetch", daemon=True).start()
        return download

    def release(self, download: Download) -> None:
        """The reader has no more use for a download."""
        download.close()
        self._client.interrupt(download)
        with self._lock:
            self._open.discard(download)

    def close(self) -> None:
        """Stop every download and thread. Any thread may call this."""
        if self._timer:
            self._timer.cancel()
        for download in self._end(SourceError("the download was stopped")):
            download.close()

    def _end(self, error: SitemapError) -> list[Download]:
        with self._lock:
            self._ended = self._ended or error
            downloads, threads, self._threads = list(self._open), self._threads, 0
        for download in downloads:
            download.end(type(error)(error.reason))
        for _ in range(threads):
            self._queue.put((-(2**31), next(self._numbers), None))
        self._client.stop()
        return downloads

    def _work(self) -> None:
        while download := self._queue.get()[2]:
            try:
                if not download.closed:
                    self._client.fill(download)
                download.end()
            except SitemapError as error:
                download.end(error)
            except Exception as error:  # The reader must never be left waiting.
                download.end(SourceError(f"the download failed: {error!r}"))
