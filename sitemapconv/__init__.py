"""Read every sitemap format into one iterator of entries, and write any of them back."""

from importlib import import_module
from typing import TYPE_CHECKING

from .model.version import VERSION as __version__

# fmt: off
# A name's module is imported when the name is first used, so that the command starts quickly.
_MODULES = {
    "aio": "AsyncReader aread",
    "api": "discover read",
    "formats": "FormatName",
    "jobs.convert": "convert write",
    "jobs.diff.result": "Diff SectionChange diff",
    "jobs.redirects.result": "Redirects redirects",
    "jobs.redirects.rows": "Match Redirect",
    "jobs.redirects.servers": "ServerFile ServerName",
    "jobs.redirects.traffic": "TrafficSource",
    "jobs.redirects.verify": "FaultKind RedirectFault Verification verify_redirects",
    "jobs.serving": "iter_bytes",
    "jobs.stats.comparison": "compare",
    "jobs.stats.counting": "stats",
    "jobs.stats.figures": "Burst Gap Page Section Stamped Template Topic",
    "jobs.stats.result": "Comparison Stats",
    "jobs.validate.audit": "Overlap",
    "jobs.validate.finding": "Finding OnFinding",
    "jobs.validate.findings": "Validation",
    "jobs.validate.validator": "validate",
    "jobs.watch.history": "SiteChange",
    "jobs.watch.watcher": "Watch watch",
    "model.changes": "Change ChangeKind",
    "model.diagnostics.code": "Effect Severity",
    "model.diagnostics.losses": "Loss LossKind Losses",
    "model.diagnostics.outcomes": "SiteOutcome",
    "model.diagnostics.problems": "OnProblem Problem Problems",
    "model.diagnostics.report": "Report",
    "model.entries": "Alternate Author ChangeFrequency Enclosure Entry EntryKind Extra FeedInfo "
        "Image News Price Segment TvShow Video VideoId",
    "model.errors": "FormatError LimitError OptionError SitemapError SitemapWarning SourceError "
        "StrictError WriteError",
    "model.foreign_elements": "ForeignElement",
    "model.limits": "Limits",
    "options": "ConvertOptions DateOrder DiffOptions DiscoverOptions Fetch Frame Mirror "
        "OnProgress Pages ParserOptions ReadOptions RedirectsOptions Rewrites SortKey "
        "Source Sources SourcesOrEntries StatsOptions StoredPath StreamOptions Target "
        "UrlMapSource ValidateOptions VerifyOptions WatchOptions WriteOptions",
    "parse.parser": "Parser",
    "reader": "Reader",
    "run": "Sitemap",
    "values.dates": "is_date_only",
    "values.patterns": "Moment Patterns",
}
__all__ = [
    "Alternate", "AsyncReader", "Author", "Burst", "Change", "ChangeFrequency", "ChangeKind",
    "Comparison", "ConvertOptions", "DateOrder", "Diff", "DiffOptions", "DiscoverOptions", "Effect",
    "Enclosure", "Entry", "EntryKind", "Extra", "FaultKind", "FeedInfo", "Fetch", "Finding",
    "ForeignElement", "FormatError", "FormatName", "Frame", "Gap", "Image", "LimitError", "Limits",
    "Loss", "LossKind", "Losses", "Match", "Mirror", "Moment", "News", "OnFinding", "OnProblem",
    "OnProgress", "OptionError", "Overlap", "Page", "Pages", "Parser", "ParserOptions", "Patterns",
    "Price", "Problem", "Problems", "ReadOptions", "Reader", "Redirect", "RedirectFault",
    "Redirects", "RedirectsOptions", "Report", "Rewrites", "Section", "SectionChange", "Segment",
    "ServerFile", "ServerName", "Severity", "SiteChange", "SiteOutcome", "Sitemap", "SitemapError",
    "SitemapWarning", "SortKey", "Source", "SourceError", "Sources", "SourcesOrEntries", "Stamped",
    "Stats", "StatsOptions", "StoredPath", "StreamOptions", "StrictError", "Target", "Template",
    "Topic", "TrafficSource", "TvShow", "UrlMapSource", "ValidateOptions", "Validation",
    "Verification", "VerifyOptions", "Video", "VideoId", "Watch", "WatchOptions", "WriteError",
    "WriteOptions", "__version__", "aread", "compare", "convert", "diff", "discover",
    "is_date_only", "iter_bytes", "read", "redirects", "stats", "validate", "verify_redirects",
    "watch", "write",
]

if TYPE_CHECKING:
    # isort: off
    from .aio import AsyncReader, aread
    from .api import discover, read
    from .formats import FormatName
    from .jobs.convert import convert, write
    from .jobs.diff.result import Diff, SectionChange, diff
    from .jobs.redirects.result import Redirects, redirects
    from .jobs.redirects.rows import Match, Redirect
    from .jobs.redirects.servers import ServerFile, ServerName
    from .jobs.redirects.traffic import TrafficSource
    from .jobs.redirects.verify import FaultKind, RedirectFault, Verification, verify_redirects
    from .jobs.serving import iter_bytes
    from .jobs.stats.comparison import compare
    from .jobs.stats.counting import stats
    from .jobs.stats.figures import Burst, Gap, Page, Section, Stamped, Template, Topic
    from .jobs.stats.result import Comparison, Stats
    from .jobs.validate.audit import Overlap
    from .jobs.validate.finding import Finding, OnFinding
    from .jobs.validate.findings import Validation
    from .jobs.validate.validator import validate
    from .jobs.watch.history import SiteChange
    from .jobs.watch.watcher import Watch, watch
    from .model.changes import Change, ChangeKind
    from .model.diagnostics.code import Effect, Severity
    from .model.diagnostics.losses import Loss, LossKind, Losses
    from .model.diagnostics.outcomes import SiteOutcome
    from .model.diagnostics.problems import OnProblem, Problem, Problems
    from .model.diagnostics.report import Report
    from .model.entries import (
        Alternate, Author, ChangeFrequency, Enclosure, Entry, EntryKind, Extra, FeedInfo, Image,
        News, Price, Segment, TvShow, Video, VideoId,
    )
    from .model.errors import (
        FormatError, LimitError, OptionError, SitemapError, SitemapWarning, SourceError,
        StrictError, WriteError,
    )
    from .model.foreign_elements import ForeignElement
    from .model.limits import Limits
    from .options import (
        ConvertOptions, DateOrder, DiffOptions, DiscoverOptions, Fetch, Frame, Mirror, OnProgress,
        Pages, ParserOptions, ReadOptions, RedirectsOptions, Rewrites, SortKey, Source, Sources,
        SourcesOrEntries, StatsOptions, StoredPath, StreamOptions, Target, UrlMapSource,
        ValidateOptions, VerifyOptions, WatchOptions, WriteOptions,
    )
    from .parse.parser import Parser
    from .reader import Reader
    from .run import Sitemap
    from .values.dates import is_date_only
    from .values.patterns import Moment, Patterns
else:
    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names.split():
                globals()[name] = value = getattr(import_module(f"{__name__}.{module}"), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
