"""The HTML audit: the findings by their kind."""

from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from typing import NamedTuple

from ...model.diagnostics.catalogue import CATALOGUE, Diagnostic
from ...model.diagnostics.code import Severity
from ...model.entries import Record
from ...model.wording import shown
from ...values.seen import Seen
from .finding import Finding, PageFacts, Since, as_finding, beside_its_url, severity_of

_LISTED_OF_EACH_KIND = 1000


class Overlap(Record, frozen=True):
    """How many of a site's pages are in a sitemap, and how many its links lead to."""

    listed_and_linked: int
    #: If the crawl is not complete, links that it did not come to may lead to these.
    only_listed: int
    #: Pages that a search engine may index, and that are in no sitemap.
    only_linked: int
    #: Listed URLs that are neither linked nor orphans: they are dead, or outside the crawl.
    other_listed: int
    is_complete: bool
    #: If so, a page that counts as only linked may be listed after all.
    has_unread_sitemaps: bool = False


class _Case(NamedTuple):
    diagnostic: Diagnostic
    facts: PageFacts
    since: Since | None


class _Kind:
    """The findings of one code and severity."""

    def __init__(self, severity: Severity, code: str) -> None:
        self.severity, self.code, self.meaning = severity, code, CATALOGUE[code]
        self.count = self.new = 0
        #: How many different pages its findings name.
        self.named_pages = 0
        #: Whether it concerns more pages than can be counted, as when a finding has no URL.
        self.has_more_pages = False
        self._pages_by_file: Counter[str | None] = Counter()
        self._new: list[_Case] = []
        self._known: list[_Case] = []

    @property
    def pages(self) -> int:
        """How many pages it concerns, at the least."""
        return self.named_pages + self._pages_by_file.total()

    def add(self, case: _Case) -> None:
        diagnostic = case.diagnostic
        self.count += diagnostic.count
        self.new += diagnostic.count if case.since == "new" else 0
        cases = self._known if case.since == "known" else self._new
        if len(cases) < _LISTED_OF_EACH_KIND:
            cases.append(case)
        if diagnostic.pages:
            # Two findings about one file may or may not concern the same pages.
            earlier = self._pages_by_file[diagnostic.source]
            self.has_more_pages |= bool(earlier)
            self._pages_by_file[diagnostic.source] = max(earlier, diagnostic.pages)
        elif not diagnostic.url:
            self.has_more_pages = True

    def rows(self) -> Iterator[Finding]:
        """The findings to list, the new ones first."""
        for case in (self._new + self._known)[:_LISTED_OF_EACH_KIND]:
            yield as_finding(*case)


class Audit:
    """Keeps what the page needs: the counts, and the first findings of each kind."""

    def __init__(self) -> None:
        self._kinds: dict[tuple[Severity, str], _Kind] = {}
        self._named_pages = Seen()

    def add(self, case: Diagnostic, facts: PageFacts, since: Since | None) -> None:
        """Take one finding."""
        key = severity_of(case), case.code
        if key not in self._kinds:
            self._kinds[key] = _Kind(*key)
        kind = self._kinds[key]
        kind.add(_Case(case, facts, since))
        if case.url and not case.pages:
            was_named = self._named_pages.add_all([f"{kind.severity} {kind.code} {case.url}"])
            kind.named_pages += not was_named

    def html(self, sources: str, fixed: Sequence[Finding], unread: int, result: object) -> str:
        """The page. Errors come first, and then what concerns the most pages."""
        from ...html.names import listed, source_name
        from ...html.pages import render

        def urgency(kind: _Kind) -> tuple[Severity, int]:
            return kind.severity, -max(kind.pages, kind.count)

        return render(
            "audit.html",
            v=result,
            unread=unread,
            name=shown(listed(map(source_name, sources.split(", ")))),
            kinds=sorted(self._kinds.values(), key=urgency),
            fixed=sorted(fixed, key=lambda finding: (finding.severity, finding.code)),
            catalogue=CATALOGUE,
            described=_described,
            today=date.today(),
        )


def _described(finding: Finding) -> str:
    """A finding's message for the site's owner, who sees its URL in the next column."""
    message = CATALOGUE[finding.code].without_advice(finding.message)
    return beside_its_url(message, finding.url)
