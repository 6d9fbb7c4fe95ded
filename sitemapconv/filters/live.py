"""`live`: keeps only the pages that a search engine may index."""

from collections import Counter
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import NamedTuple

from msgspec.structs import replace

from ..formats.webpage.entry import PAGE_FIELDS, page_entry
from ..formats.webpage.page import WebPage
from ..model.diagnostics.catalogue import Diagnostic
from ..model.diagnostics.report import Report
from ..model.entries import Entry
from ..model.wording import counted, option, shown
from ..pages.fetching import Fetcher
from ..pages.verdict import UNCHECKED, Verdict
from ..parse.events import Entries, Event
from ..values.columns import in_batches
from ..values.seen import Seen
from ..values.spool import Spool
from ..values.urls import document_key

_REASONS = {
    "page-status": "with an error status",
    "page-redirect": "redirected",
    "page-noindex": "with noindex",
    "page-canonical": "with another canonical",
    "url-disallowed": "disallowed by robots.txt",
    UNCHECKED: "not checked",
}


class _Listing(NamedTuple):
    url: str
    source_number: int
    entry: Entry


class _LeftOut:
    """Counts the pages that are left out, and reports those whose answer was not definite."""

    def __init__(self, report: Report) -> None:
        self._report = report
        self._counts: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        # Temporary redirects wait until it is known which of them share a target.
        self._redirects = Spool[tuple[str, str | None, str]](1000)
        self._targets, self._shared_targets = Seen(), Seen()

    def add(self, entry: Entry, verdict: Verdict) -> None:
        code, detail = next(iter(verdict.faults.items()))
        if not verdict.is_definite:
            cause = f"it redirects {detail}" if code == "page-redirect" else detail
            self._add_unchecked(entry.loc, entry.source, cause)
        elif verdict.temporary_target:
            # A maintenance or login page is often told in its query where the visitor came from.
            target = document_key(verdict.temporary_target).partition("?")[0]
            if self._targets.add_all([target]):
                self._shared_targets.add_all([target])
            self._redirects.add((entry.loc, entry.source, target))
        else:
            self._count(entry.loc, code)

    def finish(self) -> None:
        """Judge the temporary redirects, and write the note."""
        for url, source, target in self._redirects:
            if target in self._shared_targets:
                cause = f"it is one of several pages that redirect temporarily to {shown(target)}"
                self._add_unchecked(url, source, cause)
            else:
                self._count(url, "page-redirect")
        note = f"{option('live=True')} left out {counted(self._counts.total(), 'page')}"
        parts = [
            f"{count:,} {_REASONS[code]} ({shown(self._examples[code])})"
            for code, count in self._counts.items()
        ]
        self._report.notes.append(f"{note}: {', '.join(parts)}" if parts else note)

    def close(self) -> None:
        self._redirects.close()

    def _add_unchecked(self, url: str, source: str | None, cause: str) -> None:
        self._count(url, UNCHECKED)
        self._report.record(Diagnostic(UNCHECKED, cause, source, url=url))

    def _count(self, url: str, code: str) -> None:
        self._counts[code] += 1
        self._examples.setdefault(code, url)


def only_live(
    events: Iterator[Event],
    fetcher: Fetcher,
    report: Report,
    fields: Collection[str],
    limit: int | None,
) -> Generator[list[Entry], None, None]:
    """The entries that pass, up to the limit. Each gets those of `fields` that only its page has.

    All are read first, so that their number is known.
    """
    wanted = PAGE_FIELDS.intersection(fields)

    def passing(total: int) -> Iterator[Entry]:
        listings = (
            _Listing(entry.loc, source_number, entry)
            for source_number, entries in spool
            for entry in entries
        )
        for listing, verdict in fetcher.verdicts(listings, total):
            if verdict.faults:
                left_out.add(listing.entry, verdict)
            else:
                yield _completed(listing.entry, verdict.page, wanted)

    with (
        closing(fetcher),
        closing(Spool[tuple[int, list[Entry]]](1000)) as spool,
        closing(_LeftOut(report)) as left_out,
    ):
        total = 0
        sitemaps: list[Entry] = []  # They are listed in place of being read, and are no pages.
        for event in events:
            if isinstance(event, Entries):
                pages = [entry for entry in event.entries if entry.kind == "page"]
                sitemaps += [entry for entry in event.entries if entry.kind != "page"]
                spool.add((event.document.source_number, pages), len(pages))
                total += len(pages)
        yield from in_batches(islice(chain(sitemaps, passing(total)), limit))
        left_out.finish()


def _completed(entry: Entry, page: WebPage, fields: frozenset[str]) -> Entry:
    """What the entry itself says is kept. A value of the page that is not usable is passed over."""
    lacking = [name for name in fields if not getattr(entry, "date" if name == "lastmod" else name)]
    if not lacking:
        return entry
    own, _ = page_entry(page, entry.loc, "", entry.loc)
    return replace(entry, **{name: getattr(own, name) for name in lacking if getattr(own, name)})
