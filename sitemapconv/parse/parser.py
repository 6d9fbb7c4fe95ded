"""Decompresses, decodes, recognises and reads the bytes of a document. Nothing here does I/O."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, Unpack, cast, get_args

from msgspec.structs import replace

from ..formats import FORMATS, UNKNOWN, Format, FormatName, format_named
from ..formats.context import FormatReader, Found, ReadContext, ReadSettings
from ..formats.detect import Detector, new_reader, no_table_for_where
from ..model.diagnostics.catalogue import Diagnostic
from ..model.diagnostics.losses import Losses
from ..model.diagnostics.problems import Problems
from ..model.diagnostics.report import Report
from ..model.entries import Entry, FeedInfo
from ..model.errors import FormatError, LimitError, OptionError, SitemapError
from ..model.limits import DEFAULT_LIMITS
from ..model.wording import option
from ..options import DateOrder, ParserOptions, defaults, with_options
from ..values.patterns import conditions
from ..values.urls import is_absolute, without_credentials
from .decoding import UNDECODABLE, Decoder, check_encoding, decoded
from .events import Document, Entries, Event, Failed, Finished, Reported, Started
from .gunzip import DamagedError, Gunzip, checked_first

_HEAD_BYTES = 4096
_DATE_ORDERS = (None, *get_args(DateOrder))
_BINARY = {format.magic: format for format in FORMATS.values() if format.magic}

Inspect = Callable[[ReadContext], Any]


def check_parse_options(format: str | None, options: ParserOptions) -> None:
    """Refuse options that cannot work, before anything is read."""
    if format is not None:
        format_named(format)
    conditions(options["where"])
    if options["encoding"] is not None:
        check_encoding(options["encoding"])
    if options["date_order"] not in _DATE_ORDERS:
        raise OptionError(f"{option('date_order')} must be 'dmy' or 'mdy'")
    check_base_url(options["base_url"])


def check_base_url(url: str | None) -> None:
    """Refuse a base URL that nothing can be resolved against."""
    if url is not None and not is_absolute(url):
        raise OptionError(f"{option('base_url')} must be absolute, such as https://example.com/")


class DocumentParser:
    """Turns the bytes of one document into its events. It shares no state with anything else."""

    def __init__(
        self,
        document: Document,
        format: str | None,
        options: ParserOptions,
        inspect: Inspect | None = None,
    ) -> None:
        self._document = document
        settings = ReadSettings(
            document.source,
            document.address,
            given_format=format,
            date_order=options["date_order"],
            url_column=options["url_column"],
            date_column=options["date_column"],
            where=conditions(options["where"]),
            limits=options["limits"],
            is_from_a_site=document.is_fetched or document.parent is not None,
            has_sure_end=document.has_sure_end,
            wants_every_problem=bool(options["on_problem"] or inspect),
            inspect=inspect,
        )
        self._context = ReadContext(settings=settings)
        self._log = self._context.log
        self._facts = self._context.facts
        self._limits = settings.limits
        self._gunzip = Gunzip(settings.limits, self._log, document.is_compressed_in_transit)
        self._decoder = Decoder(options["encoding"], document.charset)
        self._detector = Detector(settings)
        self._encoding = options["encoding"]
        self._reader: FormatReader | None = self._new_reader(FORMATS[format]) if format else None
        #: The start of the document, before and after decoding.
        self._raw_head = b""
        self._head = b""
        self._is_binary = bool(format and FORMATS[format].magic)
        self._size = 0
        self._last_invalid_line = 0
        self._unread: str | None = None

    @property
    def document(self) -> Document:
        """What is known of the document so far."""
        return replace(
            self._document,
            format=FORMATS.get(self._facts.format or "", UNKNOWN),
            columns=self._facts.fields,
            feed=self._facts.feed,
            lists_sitemaps=self._facts.lists_sitemaps,
            entries=self._facts.entries,
            size=self._size,
            unread=self._unread,
        )

    def feed(self, chunk: bytes) -> Iterator[Event]:
        """The events that `chunk` completes. After `Failed`, the parser is of no more use."""
        if isinstance(chunk, str):
            raise TypeError("a document is bytes, not str: open files in binary mode")
        data = chunk if isinstance(chunk, bytes) else memoryview(chunk).tobytes()
        return self._events(self._take(data), is_last=False)

    def close(self, cut_off: bool = False) -> Iterator[Event]:
        """The last events. With `cut_off`, the caller knows and reports that bytes are missing."""
        return self._events(self._finish(cut_off), is_last=True)

    def abort(self, error: SitemapError) -> Iterator[Event]:
        """End with an error in getting the bytes, after the whole entries that were held back."""
        for event in self.close(cut_off=True):
            if isinstance(event, Entries):
                yield event
            elif isinstance(event, Reported):  # The error itself says why the rest is unread.
                others = [d for d in event.diagnostics if d.meaning.effect != "unread"]
                yield Reported(event.document, others)
        self._unread = None
        yield Failed(self.document, error)

    def _events(self, batches: Iterator[Found], is_last: bool) -> Iterator[Event]:
        try:
            for found in batches:
                if self._log.diagnostics:
                    yield from self._reported()
                if found.entries:
                    self._facts.entries += len(found.entries)
                    self._log.consecutive_skips = 0
                    yield Entries(self.document, found.entries, found.lines)
        except (FormatError, LimitError) as error:
            yield from self._reported()
            error.source = self._document.source
            if isinstance(error, DamagedError) and self._facts.entries:
                error.reason += ", so the entries that were already given are suspect"
            yield Failed(self.document, error)
            return
        if self._log.diagnostics:
            yield from self._reported()
        if is_last:
            yield Finished(self.document)

    def _reported(self) -> Iterator[Event]:
        if diagnostics := self._log.take_diagnostics():
            own = (d for d in diagnostics if d.source == self._document.source)
            unread = (d.message for d in own if d.meaning.effect == "unread")
            if self._log.first_loss and not self._unread:
                self._unread = next(unread, None)
            yield Reported(self.document, diagnostics)

    def _take(self, chunk: bytes, final: bool = False) -> Iterator[Found]:
        limits = self._limits
        # The user's own files may be of any size, unless the user says otherwise.
        is_limited = (
            self._document.is_fetched or limits.document_bytes != DEFAULT_LIMITS.document_bytes
        )
        for plain in self._gunzip.feed(chunk, final):
            room = limits.document_bytes - self._size if is_limited else len(plain)
            self._size += len(plain)
            yield from self._decode(plain[:room])
            yield Found([])  # Diagnostics are handed on even while no entry comes.
            if room < len(plain):
                raise limits.refusal("document_bytes", "the document")

    def _decode(self, data: bytes) -> Iterator[Found]:
        before = self._raw_head
        self._raw_head = (before + data[:8])[:8]
        # The decoder gives nothing of the first three bytes, so no text has been read yet.
        if len(before) < 4 and not self._reader and (format := _BINARY.get(self._raw_head[:4])):
            self._check_may_be_binary(format)
            self._reader = self._new_reader(format)
            self._is_binary = True
            data = before + data
        if self._reader and self._is_binary:
            return self._reader.feed(data)
        return self._read(self._decoder.feed(data), final=False)

    def _read(self, text: bytes, final: bool) -> Iterator[Found]:
        detector = self._detector
        if text.find(UNDECODABLE) >= 0 or (self._decoder.guess and not text.isascii()):
            self._report_decoding(text)
            text = text.replace(UNDECODABLE, "\ufffd".encode())
        self._head += text[: _HEAD_BYTES - len(self._head)]
        if self._reader is None:
            if (format := detector.feed(text, final)) is None:
                if len(detector.head) > self._limits.entry_bytes:
                    raise self._limits.refusal("entry_bytes", "the first line or the prolog")
                return
            if format is UNKNOWN:
                raise self._no_sitemap()
            self._reader = self._new_reader(format)
            text = bytes(detector.head)
            detector.head = bytearray()
        if text:
            yield from self._reader.feed(text)

    def _new_reader(self, format: Format) -> FormatReader:
        decode = partial(decoded, encoding=self._encoding)
        return new_reader(format, self._context, decode)

    def _check_may_be_binary(self, format: Format) -> None:
        """Native libraries read the binary formats, so they get only what the user named."""
        document = self._document
        if document.parent is not None or (document.is_fetched and not document.is_named):
            raise FormatError(
                f"not a sitemap: it looks like {format.name}, which is read only if you name it "
                "as a source yourself"
            )

    def _no_sitemap(self) -> FormatError:
        from ..formats.explain import looks_like

        return FormatError(looks_like(self._raw_head, self._head))

    def _report_decoding(self, text: bytes) -> None:
        """Report a guessed encoding, and each line with bytes that could not be decoded."""
        first = self._reader.line_reached() if self._reader else self._detector.line_reached()
        for line, content in enumerate(text.split(b"\n"), first):
            if self._decoder.guess and not content.isascii():
                self._log.once("encoding-guessed", line, self._decoder.guess)
            if UNDECODABLE in content and line != self._last_invalid_line:
                self._last_invalid_line = line
                self._log.problem("bytes-invalid", line)

    def _finish(self, cut_off: bool) -> Iterator[Found]:
        decoder = self._decoder
        yield from self._take(b"", final=True)
        if self._gunzip.cut_off and not cut_off:
            cut_off = True
            self._log.problem("truncated", None, "the gzip data ends early")
        try:
            if not self._is_binary:
                yield from self._read(decoder.feed(b"", final=True), final=True)
            assert self._reader
            yield from self._reader.close(cut_off)
            if self._facts.format is None:
                raise self._no_sitemap()
        except FormatError:
            if not (cut_off and self._log.first_loss):
                raise
        if not self._facts.entries and (lost := self._log.first_loss):
            kind = LimitError if lost.code == "entry-too-large" else FormatError
            raise kind(f"no entry is usable: {lost.message}", line=lost.line)
        if label := decoder.wrong_declaration():
            self._log.once("encoding-mislabelled", 1, label)
        is_legacy = not decoder.encoding.startswith("utf-8") and not decoder.guess
        if is_legacy and self.document.format.family in ("sitemap", "robots"):
            self._log.problem("encoding-not-utf8", 1, decoder.encoding)


def parse(
    document: Document,
    chunks: Iterable[bytes],
    format: str | None,
    options: ParserOptions,
    inspect: Inspect | None = None,
) -> Iterator[Event]:
    """All the events of one document. An error in getting its bytes ends it like any other.

    Gzip from a file or a download is read to its end, and checked, before any entry is given.
    """
    yield Started(document)
    parser = DocumentParser(document, format, options, inspect)
    try:
        for chunk in chunks if document.is_streaming else checked_first(chunks, options["limits"]):
            for event in parser.feed(chunk):
                yield event
                if isinstance(event, Failed):
                    return
    except SitemapError as error:
        yield from parser.abort(error)
    else:
        yield from parser.close()


def failure(document: Document, error: SitemapError) -> Diagnostic:
    """The diagnostic for a document that an error ended."""
    code = "limit" if isinstance(error, LimitError) and document.entries else "unreadable"
    return Diagnostic(code, error.reason, document.source, error.line)


def sniff(head: bytes) -> Format:
    """The format of the document that starts with these bytes, or `UNKNOWN`."""
    parser = DocumentParser(Document(), None, defaults(ParserOptions))
    has_ended = any(isinstance(event, Entries | Failed) for event in parser.feed(head))
    # A binary format is known by its first bytes, and closing the parser would unpack it.
    if not has_ended and not parser.document.format.magic:
        for event in parser.close(cut_off=True):
            if isinstance(event, Entries):
                break
    return parser.document.format


class Parser:
    """Reads one document of any format from pieces of bytes, and does no I/O.

    Child sitemaps come out as entries whose `kind` is "sitemap".
    """

    @with_options
    def __init__(
        self, *, format: FormatName | None = None, **options: Unpack[ParserOptions]
    ) -> None:
        check_parse_options(format, options)
        address = options["base_url"] and without_credentials(options["base_url"])
        self._parser = DocumentParser(Document(address, address), format, options)
        self._report = Report(options["on_problem"], options["strict"])
        self._needs_a_table = bool(options["where"])
        self._closed = False
        self._error: SitemapError | None = None

    @property
    def format(self) -> FormatName | None:
        """The document's format, once enough has been fed to tell."""
        return cast(FormatName, self._parser.document.format.name) or None

    @property
    def feed_info(self) -> FeedInfo | None:
        """What a feed has said about itself so far."""
        return self._parser.document.feed

    @property
    def problems(self) -> Problems:
        """What was repaired, dropped or skipped so far."""
        return self._report.problems

    @property
    def losses(self) -> Losses:
        """The elements that no entry has a place for."""
        return self._report.losses

    @property
    def complete(self) -> bool:
        """Whether no entry has been lost so far."""
        return self._error is None and self._report.complete

    def feed(self, chunk: bytes) -> list[Entry]:
        """Take the next bytes, and return every entry that they complete.

        Raises `SitemapError` if the document is unusable. If it becomes so after some entries,
        those are returned, and it is the next call that raises.
        """
        if self._error:
            raise self._error
        if self._closed:
            raise OptionError("the parser is closed; each document needs a new one")
        return self._entries(self._parser.feed(chunk))

    def close(self) -> list[Entry]:
        """End the document, return its last entries, and warn of any that were lost."""
        if self._closed:
            return []
        self._closed = True
        if self._error and not self._parser.document.entries:
            raise self._error
        entries = self._entries(() if self._error else self._parser.close())
        self._report.warn()
        return entries

    def _entries(self, events: Iterable[Event]) -> list[Entry]:
        entries: list[Entry] = []
        for event in events:
            is_read = isinstance(event, Entries | Finished)
            if self._needs_a_table and is_read and not event.document.format.is_table:
                raise no_table_for_where()
            if isinstance(event, Entries):
                entries += event.entries
            elif isinstance(event, Reported):
                self._report.record(*event.diagnostics)
            elif isinstance(event, Failed):
                self._error = event.error
                if not event.document.entries:
                    raise event.error
                self._report.record(failure(event.document, event.error))
        self._report.check()
        return entries
