"""The fast way through a document: cut it after records' end tags, and parse each cut strictly.

Each cut is speculative: it is right only if the batch parses. When a batch does not, the records
before the fault are taken as a smaller batch, and the scanner is left to get past the fault.
Batches then grow again.
"""

import re
from collections.abc import Iterator

from lxml.etree import XMLSyntaxError

from ...model.limits import Limits
from ..context import Found
from .batch import Batch
from .extractor import SELECT_FROM, Extractor
from .parallel import cores, side_by_side
from .parsing import Element
from .references import mend_references
from .scanner import Scanner
from .tokens import CDATA, COMMENT, stretch_with
from .unscanned import MOST_LINES, may_have_unclosed_cdata, most_unscanned_bytes

BATCH_BYTES = 200_000
# The selector learns a document's paths by walking its first batch. That is slow, so the batch is
# small.
_SAMPLE = 2**12
_SMALLEST = 2**11
# Learning the shape pays only in a document of this many records.
_MANY = 100
# The start of a record is held back, unscanned, until it is this long.
_WAIT_UNTIL = 2**14
_END_MARK = b"<_/>"
_INSTRUCTION = rf"(?s){CDATA}|{COMMENT}|(?P<instruction><\?)".encode()
_INSTRUCTION_START = re.compile(rb"\?(?<=<\?)")  # The "?" is rarer than the "<".
_TAG_END = re.compile(rb"\s*>")


class Cutter:
    """Reads whole batches at the scanner's position, and moves the scanner past them."""

    def __init__(self, scanner: Scanner, limits: Limits) -> None:
        self._scanner = scanner
        self._largest = min(BATCH_BYTES, most_unscanned_bytes(limits))
        #: The size of the next batch. It shrinks after a fault, and doubles after each success.
        self._window = self._largest
        # The offsets in the document of the next fault, and of the point that the scanner must
        # reach before batches are tried again.
        self._fault = 0
        self._scan_until = 0
        self._taken = 0
        self._has_faulty_text = False

    def is_due(self) -> bool:
        """Whether batches are worth trying at the scanner's position."""
        tokens = self._scanner.tokens
        until = max(self._scan_until, self._scanner.rescanned_until)
        return bool(self._window) and tokens.dropped + tokens.position >= until

    def take(self, name: bytes, extractor: Extractor) -> Iterator[Found]:
        """Read records in batches while they parse strictly. The first has this tag name."""
        tokens = self._scanner.tokens
        entered_at = tokens.position
        end_tag = b"</" + name
        while self.is_due():
            start = tokens.position
            fault = self._fault - tokens.dropped
            has_columns = extractor.dialect.reads_columns
            # Until one batch has shown the columns' shape, two threads would both be learning it.
            several = (
                self._window == self._largest
                and (extractor.selector.has_learnt or not has_columns)
                and not extractor.context.settings.inspect
            )
            before = fault if fault > start else 0
            spans = self._cut(end_tag, start, before, several)
            learn = has_columns and self._is_worth_learning(end_tag, start)
            is_first = learn and not extractor.selector.has_learnt
            if is_first and spans and spans[0][1] - start > 4 * _SAMPLE:
                spans = self._cut(end_tag, start, start + _SAMPLE, False) or spans
            if not spans:
                if fault > start:
                    self._scan_until = self._fault
                elif (
                    start == entered_at
                    and not tokens.final
                    and len(tokens.buffer) - start < min(self._window, _WAIT_UNTIL)
                ):
                    self._scanner.wait()
                return
            for (first, last), result in zip(spans, self._attempt_all(spans, extractor, learn)):
                if not isinstance(result, Batch):
                    self._retreat(tokens.dropped + first, last - first, result)
                    break
                if not before:
                    self._window = min(self._window * 2, self._largest)
                self._taken += len(result.entries)
                line = tokens.line(first)
                found = extractor.report(result, line)
                if result.line_breaks is not None:
                    tokens.know_line(last, line + result.line_breaks)
                self._scanner.skip_to(last)
                yield found

    def _is_worth_learning(self, end_tag: bytes, start: int) -> bool:
        """Whether there are many records, going by those that were read and those just ahead."""
        buffer = self._scanner.tokens.buffer
        if (rest := len(buffer) - start) < SELECT_FROM:
            return False
        if self._taken >= _MANY:
            return True
        return buffer.count(end_tag, start, start + SELECT_FROM) * rest >= _MANY * SELECT_FROM

    def _cut(self, end_tag: bytes, start: int, before: int, several: bool) -> list[tuple[int, int]]:
        """The next batch's start and end, or with `several` those of all that the buffer holds."""
        buffer = self._scanner.tokens.buffer
        spans = []
        # A batch ends within its limit, so that a second try is always smaller than the first.
        at = limit = before or start + self._window
        while (at := buffer.rfind(end_tag, start, at)) >= 0:
            if closer := _TAG_END.match(buffer, at + len(end_tag), limit):
                spans.append((start, closer.end()))
                start = closer.end()
                if before or not several:
                    break
                at = limit = start + self._window
        return spans

    def _retreat(self, start: int, size: int, fault: int | None) -> None:
        """Shrink the next batch after a failure: to the fault's offset if known, or by half."""
        reach = size // 2 if fault is None else min(fault, size - 1)
        # Expect the next fault after the same gap as this one, because parsing beyond a fault is
        # wasted work.
        gap = reach if fault is None else max(start + reach - self._fault, reach) * 9 // 8
        self._window = min(max(gap, _SMALLEST), self._largest)
        self._fault = 0 if fault is None else start + reach
        if gap < _SMALLEST:  # Where faults are this close, failed batches are wasted work.
            self._scan_until = start + min(size, 4 * _SMALLEST)

    def _attempt_all(
        self, spans: list[tuple[int, int]], extractor: Extractor, learn: bool
    ) -> Iterator[Batch | int | None]:
        def attempt(span: tuple[int, int]) -> Batch | int | None:
            return self._attempt(*span, extractor, learn)

        if len(spans) > 2 and cores() > 1:
            return side_by_side(attempt, spans, lambda result: isinstance(result, Batch))
        return map(attempt, spans)

    def _attempt(
        self, start: int, end: int, extractor: Extractor, learn: bool
    ) -> Batch | int | None:
        """A batch, if it holds well-formed records and nothing else, or else where it failed."""
        tokens = self._scanner.tokens
        data = bytes(memoryview(tokens.buffer)[start:end])
        if may_have_unclosed_cdata(data):
            return None
        # Only the scanner decides where a processing instruction ends.
        if _may_hold_instruction(data):
            for match in re.finditer(_INSTRUCTION, data):
                if match["instruction"]:
                    return match.start()
        batch = extractor.new_batch(data)
        # A small window means that there was a fault recently, so another is likely soon.
        is_doubtful = 0 < self._fault <= tokens.dropped + start and self._window < self._largest
        data = mend_references(data, batch.problems, self._scanner.vocabulary.names)
        try:
            root = self._parse(data, batch, extractor, is_doubtful)
        except XMLSyntaxError as error:
            if b"!" in data and (comment := data.rfind(b"<!--")) > data.rfind(b"-->"):
                return comment  # The cut fell among records that are commented out.
            return _offset_of(error, data, len(extractor.scope.opener))
        if (last_line := root[-1].sourceline or MOST_LINES) < MOST_LINES:
            batch.line_breaks = last_line - 1
        del root[-1]
        top = extractor.columns(root, data)
        if not extractor.holds_only_records(top):
            return None
        line = tokens.line(start) if extractor.context.settings.inspect else 0
        extractor.extract(top, batch, line, learn)
        return batch

    def _parse(self, data: bytes, batch: Batch, extractor: Extractor, is_doubtful: bool) -> Element:
        """Once a document has shown a fault in a text, each batch is mended before it is parsed."""
        if self._has_faulty_text:
            return extractor.parse(self._mended(data, batch), _END_MARK, check_first=is_doubtful)
        try:
            return extractor.parse(data, _END_MARK, check_first=is_doubtful)
        except XMLSyntaxError:
            if (mended := self._mended(data, batch)) == data:
                raise
        self._has_faulty_text = True
        return extractor.parse(mended, _END_MARK)

    def _mended(self, data: bytes, batch: Batch) -> bytes:
        from .repair import mend_text

        names = self._scanner.vocabulary.names
        has_dtd = self._scanner.unparsed.saw_doctype
        return mend_text(data, batch.problems, names, has_dtd)


def _may_hold_instruction(data: bytes) -> bool:
    return bool(_INSTRUCTION_START.search(data, *stretch_with(b"?", data)))


def _offset_of(error: XMLSyntaxError, data: bytes, opener: int) -> int:
    """About where the first error is. It only guides the next guess, so it need not be exact."""
    line, column = error.position
    if line <= 1:
        return max(column - opener - 2, 0)
    # With the earlier line breaks blanked out, the first that is left starts the line.
    blanked = data.replace(b"\n", b" ", line - 2)
    return (blanked.find(b"\n") + 1 or len(data)) + max(column - 2, 0)
