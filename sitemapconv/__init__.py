"""Read every sitemap format into one iterator of entries, and write any of them back."""

from importlib import import_module
from typing import TYPE_CHECKING

from .model.version import VERSION as __version__

# fmt: off
# A name's module is imported when the name is first used, so that the command starts quickly.
_MODULES = {
    "aio": "AsyncReader aread",
    "api": "discover read",
    "jobs.convert": "convert write",
    "model.diagnostics.outcomes": "SiteOutcome",
    "model.diagnostics.code": "Effect Severity",
    "model.diagnostics.losses": "Loss Losses LossKind",
    "model.diagnostics.problems": "OnProblem Problem Problems",
    "model.diagnostics.report": "Report",
    "model.changes": "Change ChangeKind",
    "jobs.diff.result": "Diff SectionChange diff",
    "model.errors": "FormatError LimitError OptionError SitemapError SitemapWarning "
        "SourceError StrictError WriteError",
    "formats": "FormatName",
    "model.limits": "Limits",
    "model.entries": "Alternate Author ChangeFrequency Enclosure Entry EntryKind Extra "
        "FeedInfo Image News Price Segment TvShow Video VideoId",
    "options": "ConvertOptions DateOrder Fetch OnProgress ParserOptions ReadOptions Rewrites "
        "SortKey Source Sources SourcesOrEntries Target UrlMapSource WriteOptions",
    "parse.parser": "Parser",
    "reader": "Reader",
    "jobs.redirects.result": "Redirects redirects",
    "jobs.redirects.rows": "Match Redirect",
    "jobs.redirects.servers": "ServerFile ServerName",
    "jobs.redirects.verify": "FaultKind RedirectFault Verification verify_redirects",
    "jobs.redirects.traffic": "TrafficSource",
    "run": "Sitemap",
    "jobs.serving": "iter_bytes",
    "jobs.stats.comparison": "compare",
    "jobs.stats.counting": "stats",
    "jobs.stats.figures": "Burst Gap Page Section Stamped Template Topic",
    "jobs.stats.result": "Comparison Stats",
    "jobs.validate.findings": "Finding OnFinding Validation",
    "jobs.validate.validator": "validate",
    "values.dates": "is_date_only",
    "values.patterns": "Moment Patterns",
    "jobs.watch.history": "SiteChange",
    "jobs.watch.watcher": "Watch watch",
}
__all__ = [
    "Alternate",
    "AsyncReader",
    "Author",
    "Burst",
    "Change",
    "ChangeFrequency",
    "ChangeKind",
    "Comparison",
    "ConvertOptions",
    "DateOrder",
    "Diff",
    "Effect",
    "Enclosure",
    "Entry",
    "EntryKind",
    "Extra",
    "FaultKind",
    "FeedInfo",
    "Fetch",
    "Finding",
    "FormatError",
    "FormatName",
    "Gap",
    "Image",
    "LimitError",
    "Limits",
    "Loss",
    "LossKind",
    "Losses",
    "Match",
    "Moment",
    "News",
    "OnFinding",
    "OnProblem",
    "OnProgress",
    "OptionError",
    "Page",
    "Parser",
    "ParserOptions",
    "Patterns",
    "Price",
    "Problem",
    "Problems",
    "ReadOptions",
    "Reader",
    "Redirect",
    "RedirectFault",
    "Redirects",
    "Report",
    "Rewrites",
    "Section",
    "SectionChange",
    "Segment",
    "ServerFile",
    "ServerName",
    "Severity",
    "SiteChange",
    "SiteOutcome",
    "Sitemap",
    "SitemapError",
    "SitemapWarning",
    "SortKey",
    "Source",
    "SourceError",
    "Sources",
    "SourcesOrEntries",
    "Stamped",
    "Stats",
    "StrictError",
    "Target",
    "Template",
    "Topic",
    "TrafficSource",
    "TvShow",
    "UrlMapSource",
    "Validation",
    "Verification",
    "Video",
    "VideoId",
    "Watch",
    "WriteError",
    "WriteOptions",
    "__version__",
    "aread",
    "compare",
    "convert",
    "diff",
    "discover",
    "is_date_only",
    "iter_bytes",
    "read",
    "redirects",
    "stats",
    "validate",
    "verify_redirects",
    "watch",
    "write",
]

if TYPE_CHECKING:
    # isort: off
    from .aio import AsyncReader, aread
    from .api import discover, read
    from .jobs.convert import convert, write
    from .model.diagnostics.outcomes import SiteOutcome
    from .model.diagnostics.code import Effect, Severity
    from .model.diagnostics.losses import Loss, Losses, LossKind
    from .model.diagnostics.problems import OnProblem, Problem, Problems
    from .model.diagnostics.report import Report
    from .model.changes import Change, ChangeKind
    from .jobs.diff.result import Diff, SectionChange, diff
    from .model.errors import (
        FormatError, LimitError, OptionError, SitemapError, SitemapWarning, SourceError,
        StrictError, WriteError,
    )
    from .formats import FormatName
    from .model.limits import Limits
    from .model.entries import (
        Alternate, Author, ChangeFrequency, Enclosure, Entry, EntryKind, Extra, FeedInfo, Image,
        News, Price, Segment, TvShow, Video, VideoId,
    )
    from .options import (
        ConvertOptions, DateOrder, Fetch, OnProgress, ParserOptions, ReadOptions, Rewrites, SortKey,
        Source, Sources, SourcesOrEntries, Target, UrlMapSource, WriteOptions,
    )
    from .parse.parser import Parser
    from .reader import Reader
    from .jobs.redirects.result import Redirects, redirects
    from .jobs.redirects.rows import Match, Redirect
    from .jobs.redirects.servers import ServerFile, ServerName
    from .jobs.redirects.verify import FaultKind, RedirectFault, Verification, verify_redirects
    from .jobs.redirects.traffic import TrafficSource
    from .run import Sitemap
    from .jobs.serving import iter_bytes
    from .jobs.stats.comparison import compare
    from .jobs.stats.counting import stats
    from .jobs.stats.figures import Burst, Gap, Page, Section, Stamped, Template, Topic
    from .jobs.stats.result import Comparison, Stats
    from .jobs.validate.findings import Finding, OnFinding, Validation
    from .jobs.validate.validator import validate
    from .values.dates import is_date_only
    from .values.patterns import Moment, Patterns
    from .jobs.watch.history import SiteChange
    from .jobs.watch.watcher import Watch, watch
else:
    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names.split():
                globals()[name] = value = getattr(import_module(f"{__name__}.{module}"), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
