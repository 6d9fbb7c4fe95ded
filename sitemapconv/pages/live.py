"""`live`: keeps only the pages that a search engine may index."""

from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

from ..filters.spool import Spool
from ..model.diagnostics.catalogue import Diagnostic
from ..model.diagnostics.report import Report
from ..model.entries import Entry
from ..model.wording import counted, option, shown
from ..options import ReadOptions
from ..values.columns import in_batches
from .fetcher import Fetcher
from .verdict import UNCHECKED, Verdict, check_page

_REASONS = {
    "page-status": "with an error status",
    "page-unreachable": "with no answer",
    "page-redirect": "redirected",
    "page-noindex": "with noindex",
    "page-canonical": "with another canonical",
    "url-disallowed": "disallowed by robots.txt",
    UNCHECKED: "not checked",
}


def only_live(
    batches: Iterable[list[Entry]], sources: object, options: ReadOptions, report: Report
) -> Generator[list[Entry], None, None]:
    """The entries that pass, up to the limit. All are read first, so that their number is known."""
    left_out, examples, total = Counter[str](), dict[str, str](), 0

    async def check(entry: Entry) -> Verdict:
        return await check_page(fetcher, entry.loc) if entry.kind == "page" else Verdict({})

    def passing() -> Iterator[Entry]:
        for entry, verdict in fetcher.each(check, chain.from_iterable(spool), total):
            if not (code := next(iter(verdict.faults), None)):
                yield entry
                continue
            left_out[code] += 1
            examples.setdefault(code, entry.loc)
            if code == UNCHECKED:
                report.record(Diagnostic(code, verdict.faults[code], entry.source, url=entry.loc))

    with closing(Fetcher(sources, options)) as fetcher, closing(Spool[list[Entry]](1000)) as spool:
        for batch in batches:
            spool.add(batch)
            total += len(batch)
        yield from in_batches(islice(passing(), options["limit"]))
    parts = [f"{n:,} {_REASONS[code]} ({shown(examples[code])})" for code, n in left_out.items()]
    lead = f"{option('live=True')} left out {counted(left_out.total(), 'page')}"
    report.notes.append(f"{lead}: {', '.join(parts)}" if parts else lead)
