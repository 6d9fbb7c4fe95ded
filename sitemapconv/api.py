"""`read()` and `discover()`. The other calls are in `jobs`."""

from collections import deque
from typing import Unpack

from .formats import FormatName
from .options import DiscoverOptions, ReadOptions, Sources, settings_of, with_options
from .reader import Reader
from .run import Run, Sitemap
from .sources.links.options import check_crawl_has_site
from .sources.named import sources_of


@with_options
def read(
    source: Sources, *, format: FormatName | None = None, **options: Unpack[ReadOptions]
) -> Reader:
    """Read a path, a URL, bytes, a binary file, an iterable of bytes, or several sources.

    The format and gzip are recognised from the bytes. The children of an index are followed for a
    path or a URL, and are entries of the kind "sitemap" otherwise. An unusable source raises a
    `SitemapError`; lost entries raise a `SitemapWarning` unless `on_problem` is given.
    """
    settings = settings_of(options)
    sources = sources_of(source, format, settings)
    check_crawl_has_site(sources, settings)
    return Reader(Run(sources, settings))


@with_options
def discover(
    site: str, *, format: FormatName | None = None, **options: Unpack[DiscoverOptions]
) -> list[Sitemap]:
    """Find and read a site's sitemaps, and give each one's format, entry count, size and failure.

    They come in document order, and `depth` gives the tree. A local index works too.
    """
    with read(site, format=format, **options) as reader:
        deque(reader, maxlen=0)
    return reader.sitemaps
