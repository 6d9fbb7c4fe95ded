"""The fast way through a document: cut it after records' end tags, and parse each cut strictly.

A cut is a guess that the parse proves. When one fails, the records before the fault are taken as
a smaller batch, and the scanner is left to get past the fault. Batches then grow again.
"""

import re
from collections.abc import Iterator

from lxml.etree import XMLSyntaxError

from ..context import Found
from ..limits import DEFAULT_LIMITS, Limits
from .batch import Batch
from .extractor import SELECT_FROM, Extractor
from .parallel import has_second_core, side_by_side
from .references import mend_references
from .scanner import Scanner
from .tokens import CDATA, COMMENT

BATCH_BYTES = 2**17
# A first batch is walked, which is slow, so a small one is taken to learn the shape from.
_SAMPLE = 2**12
_SMALLEST = 2**11
# The start of a record is held back, unscanned, until it is this long.
_WAIT_UNTIL = 2**14
# lxml counts lines as it parses, up to a point. An element at a batch's end asks it for the total.
MOST_LINES = 60_000
_END_MARK = b"<_/>"
_INSTRUCTION = rf"(?s){CDATA}|{COMMENT}|(?P<instruction><\?)".encode()
_TAG_END = re.compile(rb"\s*>")


class Cutter:
    """Reads whole batches at the scanner's position, and moves the scanner past them."""

    def __init__(self, scanner: Scanner, limits: Limits) -> None:
        self._scanner = scanner
        # A batch is small enough to be within the limits. libxml2 holds its depth to 256.
        self._largest = min(BATCH_BYTES, limits.entry_bytes, 4 * limits.entry_elements)
        self._window = self._largest if limits.depth >= DEFAULT_LIMITS.depth else 0
        # The fault that lies ahead, and how far the scanner must go, from the document's start.
        self._fault = self._scan_until = 0

    def is_due(self) -> bool:
        """Whether batches are worth trying at the scanner's position."""
        tokens, until = self._scanner.tokens, max(self._scan_until, self._scanner.rescanned_until)
        return bool(self._window) and tokens.dropped + tokens.position >= until

    def take(self, name: bytes, extractor: Extractor) -> Iterator[Found]:
        """Read as many records as can be proven, from the start of one with this name."""
        tokens = self._scanner.tokens
        entered_at = tokens.position
        while self.is_due():
            start = tokens.position
            fault = self._fault - tokens.dropped
            # Until one batch has shown the document's shape, two threads would both be walking.
            several = (
                self._window == self._largest
                and extractor.selector.has_learnt
                and not extractor.context.inspect
            )
            before = fault if fault > start else 0
            spans = self._cut(b"</" + name, start, before, several)
            if not extractor.selector.has_learnt and spans and spans[0][1] - start > 4 * _SAMPLE:
                spans = self._cut(b"</" + name, start, start + _SAMPLE, False) or spans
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
            for (first, last), result in zip(spans, self._attempt_all(spans, extractor)):
                if not isinstance(result, Batch):
                    self._retreat(tokens.dropped + first, last - first, result)
                    break
                self._window = min(self._window * 2, self._largest)
                found = extractor.report(result, line := tokens.line(first))
                if result.line_breaks is not None:
                    tokens.know_line(last, line + result.line_breaks)
                self._scanner.skip_to(last)
                yield found

    def _cut(self, end_tag: bytes, start: int, before: int, several: bool) -> list[tuple[int, int]]:
        buffer, spans = self._scanner.tokens.buffer, []
        # A batch ends within its limit, so that a second try is always smaller than the first.
        at = limit = before or start + self._window
        while (at := buffer.rfind(end_tag, start, at)) >= 0:
            if closer := _TAG_END.match(buffer, at + len(end_tag), limit):
                spans.append((start, start := closer.end()))
                if before or not several:
                    break
                at = limit = start + self._window
        return spans

    def _retreat(self, start: int, size: int, fault: int | None) -> None:
        """A batch failed, at this offset if that is known. Otherwise it is halved."""
        reach = size // 2 if fault is None else min(fault, size - 1)
        self._window = min(max(reach, _SMALLEST), self._largest)
        self._fault = 0 if fault is None else start + reach
        if reach < _SMALLEST:  # Where faults are this close, failed batches are wasted work.
            self._scan_until = start + min(size, 4 * _SMALLEST)

    def _attempt_all(
        self, spans: list[tuple[int, int]], extractor: Extractor
    ) -> Iterator[Batch | int | None]:
        def attempt(span: tuple[int, int]) -> Batch | int | None:
            return self._attempt(*span, extractor)

        if len(spans) > 2 and has_second_core():
            return side_by_side(attempt, spans, lambda result: isinstance(result, Batch))
        return map(attempt, spans)

    def _attempt(self, start: int, end: int, extractor: Extractor) -> Batch | int | None:
        """A batch, if it holds well-formed records and nothing else, or else where it failed."""
        tokens = self._scanner.tokens
        data = bytes(tokens.buffer[start:end])
        if b"]" in data and data.count(b"<![CDATA[") != data.count(b"]]>"):
            return None  # One section may have swallowed the next record.
        # The scanner alone decides where an instruction ends. Its "?" is the quickest to look for.
        if b"?" in data and re.search(rb"\?(?<=<\?)", data):
            for match in re.finditer(_INSTRUCTION, data):
                if match["instruction"]:
                    return match.start()
        batch = extractor.new_batch(data)
        data = mend_references(data, batch.problems)
        try:
            try:
                root = extractor.parse(data, _END_MARK)
            except XMLSyntaxError:
                from .repair import mend_ampersands

                mended = mend_ampersands(data, batch.problems, self._scanner.unparsed.saw_doctype)
                if mended == data:
                    raise
                root = extractor.parse(mended, _END_MARK)
        except XMLSyntaxError as error:
            return _offset_of(error, data, len(extractor.scope.opener))
        if (last_line := root[-1].sourceline or MOST_LINES) < MOST_LINES:
            batch.line_breaks = last_line - 1
        del root[-1]
        top = extractor.columns(root, data)
        if not extractor.holds_only_records(top):
            return None
        line = tokens.line(start) if extractor.context.inspect else 0
        extractor.extract(top, batch, line, learn=len(tokens.buffer) - start >= SELECT_FROM)
        return batch


def _offset_of(error: XMLSyntaxError, data: bytes, opener: int) -> int:
    """About where the first error is. It only guides the next guess, so it need not be exact."""
    line, column = error.position
    if line <= 1:
        return max(column - opener - 2, 0)
    return len(data) - len(data.split(b"\n", line - 1)[-1]) + max(column - 2, 0)
