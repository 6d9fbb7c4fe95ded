"""Read every sitemap format into one iterator of entries, and write any of them back."""

from importlib import import_module
from typing import TYPE_CHECKING

from .version import VERSION as __version__

if TYPE_CHECKING:
    from .aio import AsyncReader, aread
    from .api import convert, write
    from .crawl.walk import Sitemap
    from .diagnostics.problems import Problem
    from .diagnostics.report import Report
    from .diff.result import Change, Diff, diff
    from .errors import (
        FormatError,
        LimitError,
        OptionError,
        SitemapError,
        SitemapWarning,
        SourceError,
        StrictError,
        WriteError,
    )
    from .limits import Limits
    from .model import (
        Alternate,
        Author,
        Enclosure,
        Entry,
        Extra,
        FeedInfo,
        Image,
        News,
        Price,
        Segment,
        TvShow,
        Video,
        VideoId,
    )
    from .parser import Parser
    from .reader import Reader, discover, read
    from .stats.counting import stats
    from .stats.figures import Stats
    from .validate.findings import Finding, Validation
    from .validate.validator import validate
    from .values.dates import is_date_only
else:
    # A name's module is imported when the name is first used, so that the command starts quickly.
    _MODULES = {
        "diff.result": "Change Diff diff",
        "validate.findings": "Finding Validation",
        "stats.figures": "Stats",
        "stats.counting": "stats",
        "validate.validator": "validate",
        "aio": "AsyncReader aread",
        "reader": "Reader discover read",
        "api": "convert write",
        "values.dates": "is_date_only",
        "errors": (
            "FormatError LimitError OptionError SitemapError "
            "SitemapWarning SourceError StrictError WriteError"
        ),
        "limits": "Limits",
        "model": (
            "Alternate Author Enclosure Entry Extra FeedInfo Image "
            "News Price Segment TvShow Video VideoId"
        ),
        "diagnostics.problems": "Problem",
        "diagnostics.report": "Report",
        "parser": "Parser",
        "crawl.walk": "Sitemap",
    }

    # Importing a subpackage binds its name here, which would hide the call of the same name.
    for _name in ("diff", "stats", "validate"):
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


__all__ = [
    "Alternate",
    "AsyncReader",
    "Author",
    "Change",
    "Diff",
    "Enclosure",
    "Entry",
    "Extra",
    "FeedInfo",
    "Finding",
    "FormatError",
    "Image",
    "LimitError",
    "Limits",
    "News",
    "OptionError",
    "Parser",
    "Price",
    "Problem",
    "Reader",
    "Report",
    "Segment",
    "Sitemap",
    "SitemapError",
    "SitemapWarning",
    "SourceError",
    "Stats",
    "StrictError",
    "TvShow",
    "Validation",
    "Video",
    "VideoId",
    "WriteError",
    "__version__",
    "aread",
    "convert",
    "diff",
    "discover",
    "is_date_only",
    "read",
    "stats",
    "validate",
    "write",
]
