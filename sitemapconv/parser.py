"""The one way in: bytes are decompressed, decoded, recognised and handed to a reader."""

from collections.abc import Iterator
from itertools import chain

from .context import Document, FormatReader, Parsing
from .decoding import Transcoder, check_encoding
from .diagnostics.losses import Losses
from .diagnostics.problems import Problems, message_for
from .diagnostics.report import OnProblem, Report
from .errors import FormatError, LimitError, OptionError, SitemapError
from .formats import format_named
from .formats.detect import Recogniser, looks_like
from .gunzip import Unzip
from .limits import DEFAULT_LIMITS, Limits
from .model import Entry, FeedInfo
from .values.urls import is_absolute, without_credentials

_HEAD_BYTES = 4096


def check_parsing(parsing: Parsing, base_url: str | None) -> None:
    """Refuse options that cannot work, before anything is read."""
    if parsing.format is not None:
        format_named(parsing.format)
    if parsing.encoding is not None:
        check_encoding(parsing.encoding)
    if parsing.date_order not in (None, "dmy", "mdy"):
        raise OptionError("the date order must be 'dmy' or 'mdy'")
    if base_url is not None and not is_absolute(base_url):
        raise OptionError("the base URL must be absolute, such as https://example.com/")


class Parser:
    """Reads one document of any format from pieces of bytes, and does no I/O.

    `base_url` is the document's address, against which relative URLs resolve. Child sitemaps come
    out as entries whose `kind` is "sitemap".
    """

    def __init__(
        self,
        *,
        base_url: str | None = None,
        format: str | None = None,
        encoding: str | None = None,
        date_order: str | None = None,
        url_column: str | None = None,
        date_column: str | None = None,
        limits: Limits = DEFAULT_LIMITS,
        on_problem: OnProblem | None = None,
        strict: bool = False,
    ) -> None:
        parsing = Parsing(format, encoding, date_order, url_column, date_column, limits)
        check_parsing(parsing, base_url)
        base_url = base_url and without_credentials(base_url)
        self._begin(Document(base_url, base_url, parsing, Report(on_problem, strict)))

    @classmethod
    def _of(cls, document: Document) -> "Parser":
        """A parser for one of the documents of a larger run."""
        parser = cls.__new__(cls)
        parser._begin(document)
        return parser

    def _begin(self, document: Document) -> None:
        self._document = document
        self._unzip = Unzip(document)
        self._transcoder = Transcoder(document, self._line_reached)
        self._recogniser = Recogniser()
        self._reader: FormatReader | None = None
        self._raw_head = self._head = b""
        self._count = 0
        self._closed = False
        self._error: SitemapError | None = None
        # The user's own files may be of any size, unless the user says otherwise.
        self._sized = (
            document.fetched or document.limits.document_bytes != DEFAULT_LIMITS.document_bytes
        )
        if document.parsing.format:
            self._reader = format_named(document.parsing.format).new_reader(document)

    @property
    def format(self) -> str | None:
        """The document's format, once enough has been fed to tell."""
        return self._document.format

    @property
    def feed_info(self) -> FeedInfo | None:
        """What a feed has said about itself so far."""
        return self._document.feed

    @property
    def problems(self) -> Problems:
        """What was repaired, dropped or skipped so far."""
        return self._document.report.problems

    @property
    def losses(self) -> Losses:
        """The elements that no entry has a place for."""
        return self._document.report.losses

    @property
    def complete(self) -> bool:
        """Whether no entry has been lost so far."""
        return self._error is None and self._document.report.complete

    def feed(self, chunk: bytes) -> list[Entry]:
        """Take the next bytes, and return every entry that they complete.

        Raises `SitemapError` if the document is unusable. If it becomes so after some entries,
        those are returned, and it is the next call that raises.
        """
        if self._error:
            raise self._error
        if self._closed:
            raise OptionError("the parser is closed; each document needs a new one")
        entries = list(chain.from_iterable(self._batches(chunk)))
        self._document.report.check()
        return entries

    def close(self) -> list[Entry]:
        """End the document, return its last entries, and warn of any that were lost."""
        if self._closed:
            return []
        entries = list(chain.from_iterable(self._last_batches()))
        self._document.report.check()
        self._document.report.warn()
        return entries

    def _line_reached(self) -> int:
        if self._reader is None:
            return self._recogniser.head.count(b"\n") + 1
        return self._reader.line_reached()

    def _batches(self, chunk: bytes) -> Iterator[list[Entry]]:
        if not isinstance(chunk, bytes):
            if isinstance(chunk, str):
                raise TypeError("a document is bytes, not str: open files in binary mode")
            chunk = memoryview(chunk).tobytes()
        return self._guarded(self._take(chunk))

    def _last_batches(self, cut_off: bool = False) -> Iterator[list[Entry]]:
        """With `cut_off`, the caller knows that the bytes stopped early, and reports it."""
        self._closed = True
        if self._error is None:
            yield from self._guarded(self._finish(cut_off))
        elif not self._count:
            raise self._error

    def _guarded(self, batches: Iterator[list[Entry]]) -> Iterator[list[Entry]]:
        """An error before any entry is raised. One after is a problem that ends the document."""
        try:
            for batch in batches:
                self._count += len(batch)
                self._document.barren = 0
                yield batch
        except (FormatError, LimitError) as error:
            error.source, self._error = self._document.source, error
            if not self._count:
                raise
            code = "limit" if isinstance(error, LimitError) else "unreadable"
            self._document.problem(code, error.line, error.reason)

    def _take(self, chunk: bytes, final: bool = False) -> Iterator[list[Entry]]:
        document = self._document
        for plain in self._unzip.feed(chunk, final):
            room = document.limits.document_bytes - document.size if self._sized else len(plain)
            document.size += len(plain)
            self._raw_head = (
                self._raw_head if len(self._raw_head) >= 8 else self._raw_head + plain[:8]
            )
            yield from self._read(self._transcoder.feed(plain[:room]), final=False)
            if room < len(plain):
                raise document.limits.refusal("document_bytes", "the document")

    def _read(self, text: bytes, final: bool) -> Iterator[list[Entry]]:
        if len(self._head) < _HEAD_BYTES:
            self._head += text[: _HEAD_BYTES - len(self._head)]
        if self._reader is None:
            name = self._recogniser.feed(text, final)
            if name is None:
                if len(self._recogniser.head) > self._document.limits.entry_bytes:
                    raise self._document.limits.refusal(
                        "entry_bytes", "the first line or the prolog"
                    )
                return
            if not name:
                raise FormatError(looks_like(self._raw_head, self._head))
            self._reader = format_named(name).new_reader(self._document)
            text, self._recogniser.head = bytes(self._recogniser.head), bytearray()
        if text:
            yield from self._reader.feed(text)

    def _finish(self, cut_off: bool) -> Iterator[list[Entry]]:
        document = self._document
        yield from self._take(b"", final=True)
        if self._unzip.cut_off and not cut_off:
            cut_off = True
            document.problem("truncated", None, "the gzip data ends early")
        try:
            yield from self._read(self._transcoder.feed(b"", final=True), final=True)
            assert self._reader
            yield from self._reader.close(cut_off)
            if document.format is None:
                raise FormatError(looks_like(self._raw_head, self._head))
        except FormatError:
            if not (cut_off and document.first_loss):
                raise
        if not self._count and document.first_loss:
            code, line, detail = document.first_loss
            kind = LimitError if code == "entry-too-large" else FormatError
            raise kind(f"no entry is usable: {message_for(code, detail)}", line=line)
        if self._transcoder.legacy and document.format in ("xml", "index", "txt", "robots"):
            document.problem("encoding-not-utf8", 1, self._transcoder.legacy)
        if document.observer:
            document.observer.finish(document)


def sniff(head: bytes) -> str | None:
    """The format of the document that starts with these bytes, if it has one."""
    parser = Parser()
    try:
        if not any(parser._batches(head)):
            any(parser._last_batches(cut_off=True))
    except SitemapError:
        pass
    return parser.format
