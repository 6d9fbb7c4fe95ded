"""The exceptions and the warning that callers see."""

from typing import Any, Literal

from .wording import placed, printable

FailureKind = Literal["absent", "blocked", "rate-limited", "unreachable", "server-error", "refused"]


class SitemapError(Exception):
    """A job could not be done. `reason` says why, and `source` and `line` say where."""

    #: Why a URL could not be fetched. It is None for any other failure.
    kind: FailureKind | None = None
    #: The HTTP status, and the seconds that the server asked us to wait.
    status: int | None = None
    retry_after: float | None = None

    def __init__(self, reason: str, source: str | None = None, line: int | None = None) -> None:
        super().__init__(reason)
        self.reason = reason
        self.source = source
        self.line = line

    def __str__(self) -> str:
        return printable(placed(self.source, self.line, self.reason))


class SourceError(SitemapError):
    """A file could not be opened, or a URL could not be fetched."""


class FormatError(SitemapError):
    """The bytes are not a sitemap or a feed, or nothing in them is usable."""


class LimitError(SitemapError):
    """A document passed one of the `Limits`, or declared XML entities."""


class WriteError(SitemapError):
    """The output could not be written. Existing files are as they were."""


class OptionError(SitemapError, ValueError):
    """An option has a value that cannot work, or one that is needed is missing."""


class KeywordError(OptionError, TypeError):
    """A call was given an option that acts only on other calls."""


class StrictError(SitemapError):
    """Strict mode met a problem or a loss. `report` is the `Report` so far."""

    report: Any = None


class SitemapWarning(UserWarning):
    """Entries or fields were lost."""


def fetch_error(kind: FailureKind, reason: str, status: int | None = None) -> SourceError:
    """The error for a URL that could not be fetched."""
    error = SourceError(reason)
    error.kind = kind
    error.status = status
    return error


def kind_of(error: SitemapError | None) -> FailureKind | None:
    """Why a fetch failed. It is None if there is no error, or if one of the `Limits` ended it."""
    return error.kind if isinstance(error, SourceError) else None
