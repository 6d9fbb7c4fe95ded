"""Whether a finding that has gone was fixed. It may be that this run only could not see it."""

import os
from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

from ...model.diagnostics.catalogue import CATALOGUE, INCOMPLETE_CODES
from ...parse.events import Document
from ...values.urls import is_absolute, normalise, split_origin
from .baseline import Baseline, file_key
from .content import SetRules
from .finding import Finding
from .findings import NO_FAULTS

if TYPE_CHECKING:
    from .links import LinkRules
    from .pages import PageRules

# A new finding of these may mean that pages have gone missing, and their findings with them.
_SIGNS_OF_LOSS = INCOMPLETE_CODES.difference(NO_FAULTS) | {
    "sitemap-empty",
    "sitemap-missing",
    "sitemap-absent",
    "too-few-urls",
    "crawl-no-links",
}


class Extent(NamedTuple):
    """What a run set out to check."""

    documents: list[Document]
    #: Whether options left out some entries or sitemaps.
    is_filtered: bool
    counts_urls: bool


class Recheck:
    """Judges the earlier findings that a finished run does not have."""

    def __init__(
        self,
        baseline: Baseline,
        extent: Extent,
        shared: SetRules,
        pages: "PageRules | None",
        links: "LinkRules | None",
    ) -> None:
        self._baseline = baseline
        self._extent = extent
        self._shared = shared
        self._pages = pages
        self._links = links
        self._sources = {document.source or "" for document in extent.documents}
        self._files = set(map(file_key, self._sources))
        self._earlier_files = Counter(map(file_key, baseline.sources))
        indexes = [document for document in extent.documents if document.lists_sitemaps]
        self._indexed_origins = {split_origin(index.source or "")[0] for index in indexes}
        self._has_addresses = any(document.is_served for document in extent.documents)

    def sort_out(self) -> None:
        """Give the result its fixed findings, and those that were not checked again."""
        result = self._shared.result
        has_all_pages = self._has_all_pages()
        for old in self._baseline.unmatched():
            if old.code not in result.ignored and old.code not in NO_FAULTS:
                if has_all_pages and old.code in CATALOGUE and self._was_checked(old):
                    result.fixed.append(old)
                else:
                    result.not_rechecked.append(old)

    def _has_all_pages(self) -> bool:
        """Whether the run knows which pages the site has. If it does not, nothing is fixed."""
        result = self._shared.result
        return not result.report.unread and _SIGNS_OF_LOSS.isdisjoint(result.new_counts)

    def _was_checked(self, old: Finding) -> bool:
        meaning = CATALOGUE[old.code]
        if meaning.needs == "crawl":
            return bool(
                self._links and self._links.was_checked(old.code, old.url or old.source or "")
            )
        key = normalise(old.url) if old.url and not meaning.is_for_a_file else None
        is_listed = key is not None and key in self._shared.pages
        if not is_listed and (self._extent.is_filtered or not self._covers(old.source or "")):
            return False
        if key and not is_listed and meaning.needs in ("answer", "html", "alternates"):
            # It has been taken out of the sitemaps, unless it is a page of a feed.
            return key not in self._shared.feed_pages or self._has_means(old, key)
        return self._has_means(old, key or "")

    def _has_means(self, old: Finding, key: str) -> bool:
        """Whether this run had what the finding's rule needs."""
        pages = self._pages
        match CATALOGUE[old.code].needs:
            case "address":
                return self._has_addresses
            case "robots":
                return self._shared.robots.is_known(split_origin(old.url or old.source or "")[0])
            case "min_urls":
                return self._extent.counts_urls
            case "answer":
                return pages is not None and pages.has_answered(key)
            case "html":
                return pages is not None and pages.was_read_with_alternates(key)
            case "alternates" if pages:
                return pages.was_read_with_alternates(key)
            case "alternates":
                return self._shared.links.has_links(key)
        return True

    def _covers(self, source: str) -> bool:
        """Whether a file of the earlier run was read again, or is no longer one of the site's."""
        if source in self._sources:
            return True
        if is_absolute(source):
            return split_origin(source)[0] in self._indexed_origins
        name = file_key(source)
        if name in self._files:
            return self._earlier_files[name] == 1
        return "" in self._indexed_origins and not os.path.exists(source)
