"""What can be wrong with a source: the catalogue of codes, and a bounded collection of cases."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal

from ..errors import place
from ..model import Record
from ..wording import shown

# note: nothing was wrong enough to change; repaired: the meaning was certain and came out whole;
# dropped: a value was lost; skipped: an entry was lost; unread: part of a source was not read.
Effect = Literal["note", "repaired", "dropped", "skipped", "unread"]

CATALOGUE: dict[str, tuple[Effect, str]] = {
    # Bytes
    "gzip-nested": ("repaired", "the file was compressed more than once"),
    "gzip-trailing": ("repaired", "bytes after the end of the gzip data were ignored"),
    "encoding-not-utf8": ("repaired", "the text is {}, and sitemaps must be UTF-8"),
    "encoding-mislabelled": ("repaired", "the text is not in the declared encoding, '{}'"),
    "encoding-guessed": ("repaired", "text that is not UTF-8 was read as {} (see --encoding)"),
    "bytes-invalid": ("dropped", "bytes that are not text became U+FFFD (see --encoding)"),
    # Around and inside an XML document
    "text-before": ("repaired", "{} before the document was ignored"),
    "text-after": ("repaired", "{} after the document was ignored"),
    "text-stray": ("repaired", "{} between entries was ignored"),
    "root-missing": ("repaired", "entries stand outside any root element"),
    "root-repeated": ("repaired", "a further <{}> was read as part of the same document"),
    "namespace-wrong": ("repaired", "<{}> lacks the official namespace or spelling"),
    "prefix-undeclared": ("repaired", "the prefix '{}' is used but not declared"),
    "ampersand-bare": ("repaired", "a bare & was read as &amp;"),
    "entity-html": ("repaired", "the HTML entity {} is not defined in XML"),
    "character-forbidden": ("repaired", "a character that XML forbids was removed"),
    "comment-malformed": ("repaired", "a comment holds '--' or a control character"),
    "markup-malformed": ("repaired", "malformed markup was mended: {}"),
    "element-misplaced": ("repaired", "<{}> is not where it belongs"),
    "element-repeated": ("dropped", "<{}> is repeated, and only the first was kept"),
    "element-incomplete": ("dropped", "<{}> has no usable URL or value, and was ignored"),
    # Values
    "value-empty": ("repaired", "{} is empty"),
    "value-form": ("repaired", "{} is not in the standard form"),
    "value-invalid": ("dropped", "{} is not usable, and was ignored"),
    "date-form": ("repaired", "{} is not in the format's date form"),
    "date-no-zone": ("repaired", "{} has no time zone, and was read as UTC"),
    "date-zero": ("repaired", "{} stands for no date"),
    "date-zone-unknown": ("dropped", "{} has an unknown time zone, so only its day was kept"),
    "date-ambiguous": (
        "dropped",
        "{} may be day first or month first, and was ignored (see --date-order)",
    ),
    "date-invalid": ("dropped", "{} is not a date, and was ignored"),
    "url-relative": ("repaired", "{} is relative, and was resolved"),
    "url-padded": ("repaired", "{} has invisible characters or quotes around it"),
    "line-ignored": ("note", "the heading or comment '{}' was ignored"),
    "list-like-table": ("note", "every URL holds '{}'; if that ends a cell, give -f csv"),
    "document-repeated": ("note", "'{}' is listed again, and was read only once"),
    "field-lost": ("dropped", "{}"),
    # Lost entries
    "url-missing": ("skipped", "an entry has no URL, and was skipped"),
    "url-invalid": ("skipped", "'{}' is not an absolute http, https or ftp URL, and was skipped"),
    "url-unresolved": ("skipped", "'{}' is relative, and was skipped; give --base-url"),
    "url-damaged": ("skipped", "the URL '{}' is damaged or not alone, and was skipped"),
    "url-length": ("skipped", "'{}' is too long or short for a sitemap, and was not written"),
    "entry-unreadable": ("skipped", "an entry could not be read, and was skipped: {}"),
    "entry-too-large": ("skipped", "{}"),
    "sitemap-passed-over": ("skipped", "the child sitemap '{}' is not a page, and was left out"),
    # Lost parts of a source
    "truncated": ("unread", "the document is cut off: {}"),
    "limit": ("unread", "{}"),
    "unreadable": ("unread", "{}"),
    "snapshot-hole": ("unread", "not read in full when the snapshot was made: {}"),
}

EXAMPLES_FOR_EACH_CODE = 10


def message_for(code: str, detail: object) -> str:
    """The message of a code, with its gap filled."""
    template = CATALOGUE[code][1]
    return template.format(shown(detail, 1000 if template.endswith("{}") else 140))


class Problem(Record, frozen=True):
    """One thing wrong with a source, where it is, and what it cost."""

    code: str
    message: str
    effect: Effect
    source: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        where = place(self.source and shown(self.source, 300), self.line)
        return f"{where}{': ' if where else ''}{self.message} [{self.code}]"


class Problems:
    """Counts every problem by code, and keeps the first few of each. Iterate for those."""

    def __init__(self, listener: Callable[[Problem], object] | None = None) -> None:
        self.counts: Counter[str] = Counter()
        self._examples: list[Problem] = []
        self.listener = listener

    def add(self, code: str, source: str | None, line: int | None, detail: object = "") -> None:
        """Record a problem. `detail` fills the gap in the code's message."""
        self.counts[code] = count = self.counts[code] + 1
        if count > EXAMPLES_FOR_EACH_CODE and self.listener is None:
            return
        problem = Problem(code, message_for(code, detail), CATALOGUE[code][0], source, line)
        if count <= EXAMPLES_FOR_EACH_CODE:
            self._examples.append(problem)
        if self.listener:
            self.listener(problem)

    def count(self, *effects: Effect) -> int:
        """How many problems had one of these effects; with none given, how many there were."""
        return sum(
            n for code, n in self.counts.items() if CATALOGUE[code][0] in effects or not effects
        )

    def __iter__(self) -> Iterator[Problem]:
        return iter(self._examples)

    def __getitem__(self, index: int) -> Problem:
        return self._examples[index]

    def __len__(self) -> int:
        return len(self._examples)

    def __repr__(self) -> str:
        return f"Problems({dict(self.counts)})"

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "listener": None}
