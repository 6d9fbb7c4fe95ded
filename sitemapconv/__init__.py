"""Read every sitemap format into one iterator of entries, and write any of them back."""

from importlib import import_module
from typing import TYPE_CHECKING

from .core.version import VERSION as __version__

if TYPE_CHECKING:
    from .analysis.diff import Change, Diff, diff
    from .analysis.figures import Stats
    from .analysis.findings import Finding, Validation
    from .analysis.stats import stats
    from .analysis.validate import validate
    from .api.asynchronous import AsyncReader, aread
    from .api.reading import Reader, discover, read
    from .api.writing import convert, write
    from .core.dates import is_date_only
    from .core.errors import (
        FormatError,
        LimitError,
        OptionError,
        SitemapError,
        SitemapWarning,
        SourceError,
        StrictError,
        WriteError,
    )
    from .core.limits import Limits
    from .core.model import (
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
    from .core.problems import Problem
    from .core.report import Report
    from .parser import Parser
    from .sources.walk import Sitemap
else:
    # A name's module is imported when the name is first used, so that the command starts quickly.
    _MODULES = {
        "analysis.diff": "Change Diff diff",
        "analysis.findings": "Finding Validation",
        "analysis.figures": "Stats",
        "analysis.stats": "stats",
        "analysis.validate": "validate",
        "api.asynchronous": "AsyncReader aread",
        "api.reading": "Reader discover read",
        "api.writing": "convert write",
        "core.dates": "is_date_only",
        "core.errors": (
            "FormatError LimitError OptionError SitemapError "
            "SitemapWarning SourceError StrictError WriteError"
        ),
        "core.limits": "Limits",
        "core.model": (
            "Alternate Author Enclosure Entry Extra FeedInfo Image "
            "News Price Segment TvShow Video VideoId"
        ),
        "core.problems": "Problem",
        "core.report": "Report",
        "parser": "Parser",
        "sources.walk": "Sitemap",
    }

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
