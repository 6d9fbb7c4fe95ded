"""Refuses options of a crawl that cannot work, before anything is fetched."""

from ...model.errors import OptionError
from ...model.wording import option
from ...options import Settings


def check_link_options(options: Settings) -> None:
    """Raise an `OptionError` for a bound that is out of range, or that has no crawl to bound."""
    pages, depth = options["max_pages"], options["crawl_depth"]
    if not options["crawl"] and (pages is not None or depth is not None):
        given = "crawl_depth" if pages is None else "max_pages"
        raise OptionError(f"{option(given)} needs {option('crawl=True')}")
    if pages is not None and pages < 1:
        raise OptionError(f"{option('max_pages')} must be at least 1")
    if depth is not None and depth < 0:
        raise OptionError(f"{option('crawl_depth')} cannot be negative")
