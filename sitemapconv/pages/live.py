"""`live`: keeps only the pages that a search engine may index."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

from ..model.diagnostics.catalogue import Diagnostic
from ..model.diagnostics.report import Report
from ..model.entries import Entry
from ..model.wording import counted, option, shown
from ..options import ReadOptions
from ..run import Run
from ..values.columns import in_batches
from ..values.seen import Seen
from ..values.spool import Spool
from ..values.urls import document_key
from .check import check_page
from .fetcher import Fetcher
from .verdict import UNCHECKED, Verdict

_REASONS = {
    "page-status": "with an error status",
    "page-redirect": "redirected",
    "page-noindex": "with noindex",
    "page-canonical": "with another canonical",
    "url-disallowed": "disallowed by robots.txt",
    UNCHECKED: "not checked",
}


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
    batches: Iterable[list[Entry]], run: Run, options: ReadOptions
) -> Generator[list[Entry], None, None]:
    """The entries that pass, up to the limit. All are read first, so that their number is known."""

    async def check(entry: Entry) -> Verdict:
        return await check_page(fetcher, entry.loc) if entry.kind == "page" else Verdict({})

    def passing(total: int) -> Iterator[Entry]:
        for entry, verdict in fetcher.each(check, chain.from_iterable(spool), total):
            if verdict.faults:
                left_out.add(entry, verdict)
            else:
                yield entry

    with (
        closing(Fetcher(run.scheduler, run.addresses)) as fetcher,
        closing(Spool[list[Entry]](1000)) as spool,
        closing(_LeftOut(run.report)) as left_out,
    ):
        total = 0
        for batch in batches:
            spool.add(batch)
            total += len(batch)
        yield from in_batches(islice(passing(total), options["limit"]))
        left_out.finish()
