"""Adds up the progress of the fetchers that report to one `on_pages` callback."""

from collections.abc import Callable
from threading import Lock
from weakref import WeakValueDictionary

OnPages = Callable[[int, int], object]


class Tally:
    """The pages that some fetchers have done, and their total. Any thread may use it."""

    def __init__(self, on_pages: OnPages) -> None:
        self._on_pages = on_pages
        self._figures: dict[int, tuple[int, int]] = {}

    def report(self, fetcher_number: int, done: int, total: int) -> None:
        """Take one fetcher's figures, and call the callback with the sums."""
        self._figures[fetcher_number] = done, total
        dones, totals = zip(*self._figures.copy().values())
        self._on_pages(sum(dones), sum(totals))


# The crawls of one call may have a client each, as in `diff`. All they share is the callback.
_shared: WeakValueDictionary[int, Tally] = WeakValueDictionary()
_lock = Lock()


def shared_tally(on_pages: OnPages) -> Tally:
    """The one tally for a callback. It lasts for as long as a fetcher holds it."""
    with _lock:
        return _shared.setdefault(id(on_pages), Tally(on_pages))
