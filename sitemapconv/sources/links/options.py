"""Refuses options of a crawl that cannot work, before anything is fetched."""

from collections.abc import Iterable

from ...model.errors import OptionError
from ...model.wording import option
from ...options import Settings
from ..source import Source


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


def check_crawl_has_site(sources: Iterable[Source], options: Settings) -> None:
    """Raise an `OptionError` for a crawl if none of all the sources of a call is an address."""
    if options["crawl"] and not any(source.address for source in sources):
        way = f"to crawl a folder, name the site and give the folder with {option('mirror')}"
        raise OptionError(f"{option('crawl=True')} needs a site's address; {way}")
