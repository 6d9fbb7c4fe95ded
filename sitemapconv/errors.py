"""The exceptions and the warning that callers see."""

from typing import Any

from .wording import placed, printable


class SitemapError(Exception):
    """A job could not be done. `reason` says why, and `source` and `line` say where."""

    def __init__(self, reason: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.source = source
        self.line = line

    def __str__(self) -> str:
        return printable(placed(self.source, self.line, self.reason))


class SourceError(SitemapError):
    """A file could not be opened, or a URL could not be fetched. `status` is the HTTP status."""

    status: int | None = None


class FormatError(SitemapError):
    """The bytes are not a sitemap or a feed, or nothing in them is usable."""


class LimitError(SitemapError):
    """A document passed one of the `Limits`, or declared XML entities."""


class WriteError(SitemapError):
    """The output could not be written. Existing files are as they were."""


class OptionError(SitemapError, ValueError):
    """An option has a value that cannot work, or one that is needed is missing."""


class StrictError(SitemapError):
    """Strict mode met a problem or a loss. `report` is the `Report` so far."""

    report: Any = None


class SitemapWarning(UserWarning):
    """Entries or fields were lost."""


def is_outage(error: SitemapError) -> bool:
    """Whether a failed fetch leaves it open that the document exists."""
    status = getattr(error, "status", None)
    return status is None or status >= 500 or status == 429
