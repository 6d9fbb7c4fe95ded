"""Turns well-formed records into entries, whichever way their bounds were found."""

from collections.abc import Callable
from operator import attrgetter, itemgetter

from ..context import Document
from ..values.kinds import Setting
from ..values.markup import Element, parse
from .batch import RECORD, Batch, Dialect, UntidyError
from .columns import Column
from .scope import CLOSER, Scope
from .selector import Selector

# Below this, walking a batch is quicker than querying it.
SELECT_FROM = 2**13
_tail = attrgetter("tail")


class Extractor:
    """Reads the records of one scope. All but `report` may run on two threads at once."""

    def __init__(
        self, document: Document, scope: Scope, dialect: Dialect, own_base: Callable[[], str | None]
    ) -> None:
        """`own_base` gives a feed's own address, for want of any other."""
        self.document = document
        self.scope = scope
        self.selector = Selector()
        self.has_read = False
        self._dialect = dialect
        self._own_base = own_base

    def new_batch(self) -> Batch:
        """An empty batch."""
        document = self.document
        setting = Setting(self.scope.base or self._own_base(), document.parsing.date_order)
        return Batch(setting, document.source, document.wants_every_problem)

    def parse(self, *data: bytes | bytearray, huge: bool = False) -> Element:
        """Parse records strictly, inside the scope's namespaces."""
        whole = b"".join((self.scope.opener, *data, CLOSER))
        return parse(whole, keep_blanks=self._dialect.keep_blanks, huge=huge)

    def columns(self, root: Element, data: bytes | bytearray) -> Column:
        """The top of the batch that was parsed from `data`."""
        if len(data) < SELECT_FROM:
            return Column([root])
        return self.selector.select(root, b'"' in data or b"'" in data) or Column([root])

    def holds_only_records(self, top: Column) -> bool:
        """Whether the scanner would have found the same records, and nothing else."""
        columns = top.children(self._dialect.name_of)
        if (records := columns.get(RECORD)) is None or len(columns) > 1:
            return False
        between = "" if top.selected else "".join(filter(None, map(_tail, records.elements())))
        return not between.strip(" \t\r\n") and RECORD not in records.children(
            self._dialect.name_of
        )

    def extract(self, top: Column, batch: Batch, line: int, learn: bool) -> None:
        """Fill `batch`. Only an observer needs its first `line`. `learn` prepares for more."""
        dialect, document, observer = self._dialect, self.document, self.document.observer
        columns = top.children(dialect.name_of)
        for name in columns.keys() - {RECORD}:
            for element in columns[name].elements():
                batch.problem(element, "entry-unreadable", "its tag is in a foreign namespace")
        if (records := columns.get(RECORD)) is None:
            return
        if observer:
            observer.records(document, records, line - 1)
        noted = len(batch.problems)
        try:
            entries = dialect.read(records, batch)
            if learn and not top.selected:
                self.selector.learn(top)
        except UntidyError:
            batch.forget(noted)
            dialect.tidy(root := top.elements()[0], batch)
            batch.tidied = True
            records = Column([root]).children(dialect.name_of)[RECORD]
            entries = dialect.read(records, batch)
        batch.entries = list(filter(None, entries))
        self.has_read = True
        if observer:
            starts = (e.sourceline or 1 for e, entry in zip(records.elements(), entries) if entry)
            observer.entries(document, batch.entries, [line - 1 + start for start in starts])

    def report(self, batch: Batch, line: int) -> None:
        """Pass on what a batch that starts on `line` found."""
        document = self.document
        document.lists_sitemaps |= batch.lists_sitemaps
        allowed = "url-relative" if self.scope.family == "atom" else None
        for within, code, detail in sorted(batch.problems, key=itemgetter(0)):
            if code == "namespace-wrong":
                prefix = str(detail).rpartition(":")[0] or "sitemap"
                document.once(code, line + within - 1, detail, key=prefix)
            elif code != allowed:
                document.problem(code, line + within - 1, detail)
        for code, count in batch.further.items():
            document.report.problems.counts[code] += count
        for name, count in batch.losses:
            document.report.losses.add("minor", name, count)
