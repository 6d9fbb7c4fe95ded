"""The slow way through a document: each scanned record is parsed alone, and repaired if need be."""

from collections.abc import Iterator

from lxml.etree import XMLSyntaxError

from ...model.errors import FormatError, LimitError
from ...model.limits import Limits
from ..context import Found, ReadContext
from .cutter import BATCH_BYTES
from .extractor import SELECT_FROM, Extractor
from .parsing import Element, parse
from .pieces import Piece
from .references import mend_references
from .scope import CLOSER, Scope
from .unscanned import MOST_LINES


class _Repairs(list[tuple[int, str, object]]):
    """The repairs of one piece. Their number has the same limit as that of its elements."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits

    def append(self, repair: tuple[int, str, object]) -> None:
        if len(self) >= self._limits.entry_elements:
            raise self._limits.refusal("entry_elements", "the number of faults in an entry")
        super().append(repair)


def parse_alone(
    piece: Piece, scope: Scope, context: ReadContext, has_dtd: bool
) -> tuple[bytes, Element] | None:
    """A piece's well-formed bytes and its element, after as little repair as it needs."""
    try:
        return _parse_mended(piece, scope, context, has_dtd)
    except LimitError as error:
        if piece.kind != "record":
            raise
        context.log.problem("entry-too-large", piece.line, error.reason)
        return None


def _parse_mended(
    piece: Piece, scope: Scope, context: ReadContext, has_dtd: bool
) -> tuple[bytes, Element] | None:
    found = _Repairs(context.settings.limits)
    reason = "it is not one element"
    for data in _versions(piece.data, scope, found, has_dtd):
        try:
            root = parse(scope.opener + data + CLOSER, huge=True)
        except XMLSyntaxError as error:
            reason = str(error.msg).partition(", line ")[0]
            continue
        if len(root) == 1:
            for within, code, detail in found:
                context.log.problem(code, piece.line + within - 1, detail)
            return data, root[0]
    if piece.kind == "record":
        context.log.problem("entry-unreadable", piece.line, reason)
    elif piece.kind == "container":
        raise FormatError(f"the root's start tag cannot be read: {reason}", line=piece.line)
    return None


def _versions(
    data: bytes, scope: Scope, found: list[tuple[int, str, object]], has_dtd: bool
) -> Iterator[bytes]:
    """Versions of a piece to try parsing, each repaired more heavily than the one before."""
    data = mend_references(data, found, scope.vocabulary.names)
    yield data
    from . import repair

    data = repair.mend_cdata(data, found, scope.vocabulary.names)
    data = repair.mend_text(data, found, scope.vocabulary.names, has_dtd)
    for prefix in repair.prefixes_in(data):
        if prefix not in scope.namespaces:
            scope.declare(prefix)
            found.append((1, "prefix-undeclared", prefix))
    if noted := len(found):
        yield data
    data = repair.rebuild(data, found, scope.syntax, scope.vocabulary.names)
    if len(found) == noted:
        found.append((1, "markup-malformed", "a tag is not well-formed"))
    yield data


class PendingRecords:
    """Records that parse, kept on their own lines to be read together as one batch."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []
        self._first_line = 0
        self._last_line = 0
        self._size = 0

    def __bool__(self) -> bool:
        return bool(self._parts)

    def has_room_at(self, line: int) -> bool:
        """Whether a record on this line can join."""
        return self._size < BATCH_BYTES and line - self._first_line < MOST_LINES

    def add(self, data: bytes, line: int) -> None:
        """Keep a record."""
        if not self._parts:
            self._first_line = self._last_line = line
        self._parts += (b"\n" * (line - self._last_line), data)
        self._last_line = max(line, self._last_line) + data.count(b"\n")
        self._size += len(data)

    def read(self, extractor: Extractor) -> Found:
        """Read the kept records, and empty the list."""
        data = b"".join(self._parts)
        batch = extractor.new_batch(data)
        self._parts = []
        self._size = 0
        learn = len(data) >= SELECT_FROM
        top = extractor.columns(extractor.parse(data, huge=True), data)
        extractor.extract(top, batch, self._first_line, learn)
        return extractor.report(batch, self._first_line)
