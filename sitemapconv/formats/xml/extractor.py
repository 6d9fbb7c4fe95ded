"""Turns well-formed records into entries, whichever way their bounds were found."""

from collections.abc import Iterator
from functools import cache
from itertools import compress
from operator import attrgetter, itemgetter
from typing import cast

from ...model.entries import Entry
from ...values.kinds import ValueContext
from ..context import Found, ReadContext
from .batch import RECORD, Batch
from .columns import Column
from .dialect import Dialect, Inspector, UntidyError
from .parsing import Element, check, parse, split_tag
from .scope import CLOSER, Scope
from .selector import Selector
from .syntax import Syntax

# Below this, walking a batch is quicker than querying it.
SELECT_FROM = 2**13
_tail = attrgetter("tail")


def has_own_text(parent: Element, children: list[Element]) -> bool:
    """Whether anything but white space stands before, between or after an element's children."""
    texts = filter(None, (parent.text, *map(_tail, children)))
    return bool("".join(texts).strip(" \t\r\n"))


def inner_bounds(root: Element, syntax: Syntax) -> Iterator[Element]:
    """The elements below `root` that are named like a record or a container, in any namespace."""
    return root.iterdescendants(*_bounding_tags(syntax))


@cache
def _bounding_tags(syntax: Syntax) -> list[str]:
    names = filter(None, (syntax.record, syntax.root, syntax.inner, syntax.shared_root))
    spellings = (case for name in names for case in (name, name.upper(), name.title()))
    return ["{*}" + spelling.decode() for spelling in spellings]


class Extractor:
    """Reads the records of one scope. All but `report` may run on two threads at once."""

    def __init__(self, context: ReadContext, scope: Scope, inspector: Inspector | None) -> None:
        self.context = context
        self.inspector = inspector
        self.scope = scope
        self.selector = Selector()
        self.dialect: Dialect = scope.syntax.dialect(scope, context)

    def new_batch(self, data: bytes) -> Batch:
        """An empty batch, for what is read from `data`."""
        context = self.context
        return Batch(
            data,
            self.value_context(),
            context.settings.source,
            context.settings.wants_every_problem,
        )

    def value_context(self) -> ValueContext:
        """The base URL and the date order that apply at this point of the document."""
        base = self.scope.base or self.dialect.own_address()
        return ValueContext(base, self.context.values.context.date_order)

    def parse(
        self, *data: bytes | bytearray, huge: bool = False, check_first: bool = False
    ) -> Element:
        """Parse records strictly, inside the scope's namespaces."""
        whole = b"".join((self.scope.opener, *data, CLOSER))
        if check_first:
            check(whole)
        return parse(whole, keep_blanks=self.dialect.keep_blanks, huge=huge)

    def columns(self, root: Element, data: bytes | bytearray) -> Column:
        """The root column of the batch that was parsed from `data`."""
        top = None
        if len(data) >= SELECT_FROM and self.selector.has_learnt and self.dialect.reads_columns:
            has_attributes = b"=" in data and (b'"' in data or b"'" in data)
            top = self.selector.select(root, has_attributes)
        return top or Column([root])

    def holds_only_records(self, top: Column) -> bool:
        """Whether the scanner would have found the same records, and nothing else."""
        name_of = self.dialect.name_of
        (root,) = top.elements()
        columns = top.children(name_of)
        if (records := columns.get(RECORD)) is None or len(columns) > 1:
            return False
        if not top.is_selected and has_own_text(root, records.elements()):
            return False
        if self.scope.syntax.holds_prose and records.known_children is None:
            # These records may be read one by one, so their columns are not made for this.
            return not self._has_bound_in_a_record(root, records)
        fields = records.children(name_of)
        for field in fields.values():
            for namespace, name in map(split_tag, field.tags):
                if self.scope.is_container(namespace, name.encode()):
                    return False
        return RECORD not in fields

    def _has_bound_in_a_record(self, root: Element, records: Column) -> bool:
        for bound in set(inner_bounds(root, self.scope.syntax)).difference(records.elements()):
            parent = bound.getparent()
            is_field = parent is not None and parent.getparent() is root
            if is_field and self.scope.is_own(split_tag(bound.tag)[0]):
                return True
        return False

    def extract(self, top: Column, batch: Batch, line: int, learn: bool) -> None:
        """Fill `batch`. `line` is for an inspector. With `learn`, its paths are remembered."""
        dialect = self.dialect
        inspector = self.inspector
        columns = top.children(dialect.name_of)
        for name in columns.keys() - {RECORD}:
            for element in columns[name].elements():
                batch.problem(element, "entry-unreadable", "its tag is in a foreign namespace")
        if (records := columns.get(RECORD)) is None:
            return
        if inspector:
            inspector.records(records, dialect.name_of, line - 1)
        learn = learn and not top.is_selected
        if learn and dialect.reads_columns:
            records.children(dialect.name_of)  # However few they are, they show the shape.
        noted = len(batch.problems)
        try:
            entries = dialect.read(records, batch)
            if learn and dialect.reads_columns:
                self.selector.learn(top)
        except UntidyError:
            batch.forget(noted)
            root = top.elements()[0]
            dialect.tidy(root, batch)
            batch.tidied = True
            records = Column([root]).children(dialect.name_of)[RECORD]
            entries = dialect.read(records, batch)
        batch.entries = cast(list[Entry], entries) if all(entries) else list(filter(None, entries))
        if inspector:
            kept = compress(records.elements(), entries)
            batch.lines = [line - 1 + (element.sourceline or 1) for element in kept]

    def report(self, batch: Batch, line: int) -> Found:
        """Pass on what was found in a batch that starts on `line`."""
        context = self.context
        syntax = self.scope.syntax
        batch.problems.sort(key=itemgetter(0))
        for within, code, detail in batch.problems:
            if code == "namespace-wrong":
                prefix = str(detail).rpartition(":")[0] or syntax.prefix
                context.log.once(code, line + within - 1, detail, key=prefix)
            elif not (code == "url-relative" and syntax.relative):
                context.log.problem(code, line + within - 1, detail)
        for code, count in batch.counted_only.items():
            context.log.problem(code, line, count=count)
        losses: dict[str, int] = {}
        for name, count in batch.losses:
            losses[name] = losses.get(name, 0) + count
        for name, count in losses.items():
            context.log.lose("minor", name, count)
        return Found(batch.entries, batch.lines)
