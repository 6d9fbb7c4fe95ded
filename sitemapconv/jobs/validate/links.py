"""The rules that compare the sitemaps with what a crawl of the site's links has found."""

from collections import Counter
from collections.abc import Callable, Sequence

from ...model.diagnostics.catalogue import Diagnostic
from ...model.wording import shown
from ...options import Settings
from ...sources.links.visits import CrawledSite, Visit
from ...values.patterns import matcher
from .audit import Overlap
from .content import SetRules
from .finding import PageFacts
from .pages import OUTAGE_STATUSES, ListedPage, PageRules
from .soft_404 import ErrorPages


class LinkRules:
    """They run once every site has been crawled."""

    def __init__(
        self, sites: Sequence[CrawledSite], pages: PageRules, shared: SetRules, options: Settings
    ) -> None:
        self._sites = sites
        self._pages = pages
        self._shared = shared
        self._result = shared.result
        self._is_wanted = _wanted_by(options)
        skips_sitemaps = options["sitemaps"] or options["skip_old_sitemaps"]
        self._has_unread_sitemaps = bool(
            skips_sitemaps or options["follow"] is False or self._result.unread_sitemaps
        )
        self._knows_error_pages = True
        self._counts: Counter[str] = Counter()

    def check(self) -> None:
        """Record the findings and the overlap."""
        for site in self._sites:
            if site.missing_sitemap:
                self._result.record(Diagnostic("sitemap-absent", source=site.start))
            error_pages = ErrorPages(site, (page.url for page in self._pages.listed()))
            self._knows_error_pages &= error_pages.are_known
            for page in self._pages.listed():
                if visit := site.visit(page.url):
                    self._check_listed(site, page, visit, error_pages)
            for visit in site:
                if self._is_wanted(visit.url):
                    self._check_linked(visit, error_pages)
        both = self._counts["listed and linked"]
        only_listed = self._counts["only listed"]
        listed = sum(1 for _ in self._pages.listed())
        self._result.overlap = Overlap(
            listed_and_linked=both,
            only_listed=only_listed,
            only_linked=self._counts["only linked"],
            other_listed=max(listed - both - only_listed, 0),
            is_complete=all(site.is_complete for site in self._sites),
            has_unread_sitemaps=self._has_unread_sitemaps,
        )

    def was_checked(self, code: str, url: str) -> bool:
        """Whether the rule of a code was applied to a URL, and no outage can have misled it."""
        site = next((site for site in self._sites if site.holds(url)), None)
        if site is None or not self._is_wanted(url):
            return False
        if code == "page-not-listed" and self._has_unread_sitemaps:
            return False
        if code in ("page-orphan", "page-soft-404") and self._lacks_links():
            return False
        if code in ("page-soft-404", "link-broken") and not self._knows_error_pages:
            return False
        visit = site.visit(url)
        if visit is None:  # Nothing leads to it any more, unless a page that failed does.
            return site.is_complete
        if not (visit.verdict.is_definite and visit.status):
            return False
        return site.is_complete or _settles(code, visit)

    def _check_listed(
        self, site: CrawledSite, page: ListedPage, visit: Visit, error_pages: ErrorPages
    ) -> None:
        def flag(code: str, detail: str = "") -> None:
            case = Diagnostic(code, detail, page.source, page.line, url=page.url)
            self._result.record(case, self._facts(visit))

        # If JavaScript draws the pages, every address gets the same empty shell.
        if not self._lacks_links() and (made_up := error_pages.address_like(visit)):
            flag("page-soft-404", made_up)
        target = site.visit(visit.final_url) if visit.final_url != visit.url else None
        if visit.is_linked or (target and target.is_linked):
            self._counts["listed and linked"] += 1
        elif not visit.verdict.is_dead:  # A page that is gone has its error, and needs no link.
            self._counts["only listed"] += 1
            if site.is_complete and not self._lacks_links():
                flag("page-orphan")

    def _check_linked(self, visit: Visit, error_pages: ErrorPages) -> None:
        is_listed = visit.is_listed or visit.url in self._shared.pages
        if not is_listed and error_pages.address_like(visit):
            self._flag_link(visit, "gives the same page as a made-up address")
        elif _is_broken(visit):
            redirect = f"redirects to {shown(visit.final_url, 300)}, and then fails"
            verb = "fails" if visit.final_url == visit.url else redirect
            self._flag_link(visit, f"{verb}: {visit.failure}")
        elif visit.is_page and not is_listed:
            self._counts["only linked"] += 1
            if not self._has_unread_sitemaps:
                case = Diagnostic("page-not-listed", url=visit.url)
                self._result.record(case, self._facts(visit))

    def _flag_link(self, visit: Visit, failure: str) -> None:
        if visit.linked_from:
            detail = f"is linked from {shown(visit.linked_from, 300)}, but {failure}"
            self._result.record(
                Diagnostic("link-broken", detail, url=visit.url), self._facts(visit)
            )

    def _lacks_links(self) -> bool:
        """If JavaScript makes the links, a search engine sees some that the crawl did not."""
        return bool(self._result.counts["crawl-no-links"])

    def _facts(self, visit: Visit) -> PageFacts:
        return self._pages.facts(visit.verdict)._replace(linked_from=visit.linked_from)


def _settles(code: str, visit: Visit) -> bool:
    """Whether a page's own answer shows that a finding is fixed, whatever other pages failed."""
    if code == "page-orphan":
        return visit.is_linked
    return code in ("link-broken", "page-not-listed", "page-soft-404") and visit.is_page


def _is_broken(visit: Visit) -> bool:
    return visit.verdict.is_dead and not visit.is_private and visit.status not in OUTAGE_STATUSES


def _wanted_by(options: Settings) -> Callable[[str], bool]:
    """`include` and `exclude` choose among the linked pages as among the listed ones."""
    is_included = matcher(options["include"])
    is_excluded = matcher(options["exclude"])

    def is_wanted(url: str) -> bool:
        if is_included and not is_included(url):
            return False
        return not (is_excluded and is_excluded(url))

    return is_wanted
