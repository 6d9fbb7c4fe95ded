"""Notices a sitemap that stamps every page with the time at which it was generated."""

from collections.abc import Sequence
from datetime import datetime, timedelta

# Fewer pages than this can well have been changed together.
_FEWEST_PAGES = 5
# A generator that asks the clock for each page spreads them over its running time.
_SPREAD = timedelta(minutes=1)


class Stamp:
    """Watches the dates of one sitemap."""

    def __init__(self) -> None:
        self.count = 0
        self._span: tuple[datetime, ...] = ()
        self._varied = False

    def add(self, dates: Sequence[datetime]) -> None:
        """Take more dates."""
        self.count += len(dates)
        if dates and not self._varied:
            self._span = (min((*self._span, *dates)), max((*self._span, *dates)))
            self._varied = self._span[1] - self._span[0] > _SPREAD

    @property
    def date(self) -> datetime | None:
        """The one time that all the pages have, if they do."""
        return self._span[0] if self.count >= _FEWEST_PAGES and not self._varied else None
