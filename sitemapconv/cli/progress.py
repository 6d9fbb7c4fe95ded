"""The line that shows, on a terminal, how long work is going."""

from datetime import timedelta
from threading import Event, Thread
from time import monotonic

from ..model.wording import counted

_SHOWN_AFTER, _REDRAWN_AFTER = 0.5, 0.25


class Progress:
    """Shows the sitemaps that are read, or else the pages that are fetched, until it is closed."""

    def __init__(self) -> None:
        self._sitemaps, self._pages = (0, 0, 0), (0, 0)
        self._began = monotonic()
        self._closed = Event()
        self._thread = Thread(target=self._draw, daemon=True)
        self._thread.start()

    def on_progress(self, begun: int, known: int, entries: int) -> None:
        """Take the figures of the library's callback of this name."""
        self._sitemaps = begun, known, entries

    def on_pages(self, done: int, total: int) -> None:
        """The same for pages. Each round of fetching begins with none done."""
        self._pages = done, total
        if not done:
            self._began = monotonic()

    def close(self) -> None:
        """Take the line away."""
        self._closed.set()
        self._thread.join()

    def _draw(self) -> None:
        if self._closed.wait(_SHOWN_AFTER):  # Short work does not pay for importing rich.
            return
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner

        spinner = Spinner("dots", self._text())
        with Live(spinner, console=Console(stderr=True), transient=True, redirect_stdout=False):
            while not self._closed.wait(_REDRAWN_AFTER):
                spinner.update(text=self._text())

    def _text(self) -> str:
        (begun, known, entries), (done, total) = self._sitemaps, self._pages
        seconds = max(monotonic() - self._began, 0.001)
        if not total:
            sitemaps = f"{max(begun - 1, 0):,} of {counted(max(known, 1), 'sitemap')} done"
            return f"{sitemaps}, {counted(entries, 'URL')}, {entries / seconds:,.0f} a second"
        pages = f"{done:,} of {counted(total, 'page')} checked, {total - done:,} waiting"
        if not (rate := done / seconds):
            return pages
        left = timedelta(seconds=round((total - done) / rate))
        return f"{pages}, {rate:,.{0 if rate >= 10 else 2}f} a second, {left} left"
