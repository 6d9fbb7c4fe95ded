"""Read every sitemap format into one iterator of entries, and write any of them back."""

from importlib import import_module
from typing import TYPE_CHECKING

from .version import VERSION as __version__

# fmt: off
# A name's module is imported when the name is first used, so that the command starts quickly.
_MODULES = {
    "aio": "AsyncReader aread",
    "api": "convert discover read write",
    "diagnostics.catalogue": "Effect Severity",
    "diagnostics.losses": "Loss Losses LossKind",
    "diagnostics.problems": "OnProblem Problem Problems",
    "diagnostics.report": "Report",
    "diff.change": "Change ChangeKind",
    "diff.result": "Diff SectionChange diff",
    "errors": "FormatError LimitError OptionError SitemapError SitemapWarning SourceError "
        "StrictError WriteError",
    "formats": "FormatName",
    "limits": "Limits",
    "model": "Alternate Author ChangeFrequency Enclosure Entry EntryKind Extra FeedInfo "
        "Image News Price Segment TvShow Video VideoId",
    "options": "ConvertOptions DateOrder Fetch OnProgress ParserOptions ReadOptions Rewrites "
        "SortKey Source Sources SourcesOrEntries Target UrlMapSource WriteOptions",
    "parser": "Parser",
    "reader": "Reader",
    "redirects.result": "Redirects redirects",
    "redirects.rows": "Match Redirect",
    "redirects.servers": "ServerFile ServerName",
    "redirects.verify": "FaultKind RedirectFault Verification verify_redirects",
    "run": "Sitemap",
    "serving": "iter_bytes",
    "stats.comparison": "compare",
    "stats.counting": "stats",
    "stats.figures": "Burst Gap Page Section Stamped Template Topic",
    "stats.result": "Comparison Stats",
    "validate.findings": "Finding OnFinding Validation",
    "validate.validator": "validate",
    "values.dates": "is_date_only",
    "values.patterns": "Moment Patterns",
    "watch.history": "SiteChange",
    "watch.watcher": "Watch watch",
}
__all__ = [
    "Alternate", "AsyncReader", "Author", "Burst", "Change", "ChangeFrequency", "ChangeKind",
    "Comparison", "ConvertOptions", "DateOrder", "Diff", "Effect", "Enclosure", "Entry",
    "EntryKind", "Extra", "FaultKind", "FeedInfo", "Fetch", "Finding", "FormatError", "FormatName",
    "Gap", "Image", "LimitError", "Limits", "Loss", "LossKind", "Losses", "Match", "Moment", "News",
    "OnFinding", "OnProblem", "OnProgress", "OptionError", "Page", "Parser", "ParserOptions",
    "Patterns", "Price", "Problem", "Problems", "ReadOptions", "Reader", "Redirect",
    "RedirectFault", "Redirects", "Report", "Rewrites", "Section", "SectionChange", "Segment",
    "ServerFile", "ServerName", "Severity", "SiteChange", "Sitemap", "SitemapError",
    "SitemapWarning", "SortKey", "Source", "SourceError", "Sources", "SourcesOrEntries", "Stamped",
    "Stats", "StrictError", "Target", "Template", "Topic", "TvShow", "UrlMapSource", "Validation",
    "Verification", "Video", "VideoId", "Watch", "WriteError", "WriteOptions", "__version__",
    "aread", "compare", "convert", "diff", "discover", "is_date_only", "iter_bytes", "read",
    "redirects", "stats", "validate", "verify_redirects", "watch", "write",
]

if TYPE_CHECKING:
    # isort: off
    from .aio import AsyncReader, aread
    from .api import convert, discover, read, write
    from .diagnostics.catalogue import Effect, Severity
    from .diagnostics.losses import Loss, Losses, LossKind
    from .diagnostics.problems import OnProblem, Problem, Problems
    from .diagnostics.report import Report
    from .diff.change import Change, ChangeKind
    from .diff.result import Diff, SectionChange, diff
    from .errors import (
        FormatError, LimitError, OptionError, SitemapError, SitemapWarning, SourceError,
        StrictError, WriteError,
    )
    from .formats import FormatName
    from .limits import Limits
    from .model import (
        Alternate, Author, ChangeFrequency, Enclosure, Entry, EntryKind, Extra, FeedInfo, Image,
        News, Price, Segment, TvShow, Video, VideoId,
    )
    from .options import (
        ConvertOptions, DateOrder, Fetch, OnProgress, ParserOptions, ReadOptions, Rewrites, SortKey,
        Source, Sources, SourcesOrEntries, Target, UrlMapSource, WriteOptions,
    )
    from .parser import Parser
    from .reader import Reader
    from .redirects.result import Redirects, redirects
    from .redirects.rows import Match, Redirect
    from .redirects.servers import ServerFile, ServerName
    from .redirects.verify import FaultKind, RedirectFault, Verification, verify_redirects
    from .run import Sitemap
    from .serving import iter_bytes
    from .stats.comparison import compare
    from .stats.counting import stats
    from .stats.figures import Burst, Gap, Page, Section, Stamped, Template, Topic
    from .stats.result import Comparison, Stats
    from .validate.findings import Finding, OnFinding, Validation
    from .validate.validator import validate
    from .values.dates import is_date_only
    from .values.patterns import Moment, Patterns
    from .watch.history import SiteChange
    from .watch.watcher import Watch, watch
else:
    # Importing a subpackage binds its name here, which would hide the call of the same name.
    for _name in ("diff", "redirects", "stats", "validate", "watch"):
        import_module(f"{__name__}.{_name}")
        del globals()[_name]

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names.split():
                globals()[name] = value = getattr(import_module(f"{__name__}.{module}"), name)
                return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
