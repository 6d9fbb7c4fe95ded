"""The kinds of value in a sitemap: how each is read, checked against the schema and written.

Reading keeps what the document said wherever the model can hold it. Writing mends it.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from itertools import repeat
from typing import Any, get_args

from ..model.entries import ChangeFrequency, Record
from . import dates, urls
from .text import (
    CONTROLS_REMOVED,
    escape_attribute,
    escape_urls,
    has_forbidden,
    is_inert,
    without_cdata,
)

# The value that was read, if any, and the code of its problem, if any.
Reading = tuple[Any, str | None]
# Called with the reason each time that writing changes or refuses a value.
Complain = Callable[[str], None]

REFUSED = "not allowed by the schema, left out"
_DECIMAL = r"[+-]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"
_SCHEMA_DATE = (
    r"\d{4}-\d\d-\d\d(?:T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?:\.\d+)?|T24:00:00)?"
    r"(?:Z|[+-](?:(?:0\d|1[0-3]):[0-5]\d|14:00))?"
)
_XML_SPACE = " \t\r\n"


class ValueContext(Record, frozen=True):
    """What reading a value depends on, beside its text."""

    base: str | None = None
    date_order: str | None = None


_NO_CONTEXT = ValueContext()


class Kind:
    """Any text. The base of the other kinds."""

    expected = "text"

    def __init__(self, longest: int | None = None) -> None:
        self.longest = longest
        if longest:
            self.expected = f"at most {longest:,} characters"

    def read(self, text: str, context: ValueContext = _NO_CONTEXT) -> Reading:
        """Convert one text."""
        text = text.strip()
        value = without_cdata(text)
        return value or None, None if value == text else "cdata-escaped"

    def read_clean(self, texts: list[str]) -> Sequence[Any] | None:
        """Convert a column quickly if no text in it has a problem; otherwise give None."""
        values = list(map(str.strip, texts))
        if "]" in "".join(values) and any(map(str.endswith, values, repeat("]]>"))):
            return None
        return values if all(values) else [value or None for value in values]

    def conforms(self, text: str) -> bool:
        """Whether the official schema accepts the text exactly as it is."""
        return not self.longest or len(text) <= self.longest

    def all_conform(self, texts: list[str]) -> bool:
        """A quick test that all texts conform and none is blank. It may miss a valid column."""
        return all(text.strip() and self.conforms(text) for text in set(texts))

    def write(self, value: Any, complain: Complain) -> str:
        """Escaped text that conforms, or "" if there is none."""
        text = str(value)
        if has_forbidden(text):
            complain(CONTROLS_REMOVED)
        if self.longest and len(text) > self.longest:
            complain(f"shortened to {self.longest:,} characters")
            text = text[: self.longest - 1] + "…"
        return escape_attribute(text)

    def write_all(self, values: Sequence[Any], complain: Complain) -> Sequence[str]:
        """`write` for a column with no absent value."""
        joined = "".join(values)
        short = not self.longest or max(map(len, values)) <= self.longest
        if short and is_inert(joined) and not any(c in joined for c in '"\n\t'):
            return values
        return [self.write(value, complain) for value in values]


class Repetitive(Kind):
    """A kind whose columns hold few distinct values, so that each is converted once."""

    @cached_property
    def _known(self) -> dict[str, Any]:
        """Short texts that were read without a problem, and their values."""
        return {}

    def read_clean(self, texts: list[str]) -> Sequence[Any] | None:
        with suppress(KeyError):
            return list(map(self._known.__getitem__, texts))
        table = {}
        for text in set(texts):
            table[text], code = self.read(text)
            if code:
                return None
            if len(text) < 20 and len(self._known) < 1000:
                self._known[text] = table[text]
        return list(map(table.__getitem__, texts))

    def write_all(self, values: Sequence[Any], complain: Complain) -> Sequence[str]:
        reasons: list[str] = []
        table = {value: self.write(value, reasons.append) for value in set(values)}
        if reasons:
            return [self.write(value, complain) for value in values]
        return list(map(table.__getitem__, values))


class Url(Kind):
    """An absolute URL. That of a page is http, https or ftp; others may name media or apps."""

    expected = "a URL with % [ ] and a second # percent-encoded"

    def __init__(self, *, page: bool = False, any_relative: bool = False) -> None:
        self.page = page
        self.any_relative = any_relative

    def read(self, text: str, context: ValueContext = _NO_CONTEXT) -> Reading:
        url, code = urls.clean_url(
            text, context.base, any_relative=self.any_relative, any_scheme=not self.page
        )
        if url is None and not self.page:
            return None, "value-empty" if code == "url-missing" else "value-invalid"
        return url, code

    def read_clean(self, texts: list[str]) -> Sequence[Any] | None:
        if urls.all_plain(texts):
            return texts
        texts = [text.strip(_XML_SPACE) for text in texts]
        return texts if urls.all_plain(texts) else None

    def conforms(self, text: str) -> bool:
        rest = urls.split_origin(text.strip())[1]
        stray = r"%(?![0-9A-Fa-f]{2})"
        return not (re.search(stray, text) or re.search(r"[\[\]]", rest) or rest.count("#") > 1)

    def all_conform(self, texts: list[str]) -> bool:
        joined = "".join(texts)  # It is the reader that reports a blank URL.
        return not any(character in joined for character in "%[]#")

    def write(self, value: Any, complain: Complain) -> str:
        if urls.is_encoded(value):
            return escape_urls([value])[0]
        url = self.read(value)[0]
        if url is None:
            complain("not an absolute URL, left out")
            return ""
        return escape_urls([urls.encode_url(url)])[0]

    def write_all(self, values: Sequence[Any], complain: Complain) -> Sequence[str]:
        if urls.all_plain(values):
            return escape_urls(urls.encode_urls(values))
        return [self.write(value, complain) for value in values]


class Date(Kind):
    """A date in any spelling. Any but the format's own is reported."""

    expected = "a date such as 2024-05-01 or 2024-05-01T09:30:00+02:00"

    def __init__(self, *, rfc822: bool = False) -> None:
        self.rfc822 = rfc822
        self._parse = dates.parse_rfc822 if rfc822 else dates.parse_w3c

    def read(self, text: str, context: ValueContext = _NO_CONTEXT) -> Reading:
        if not (text := text.strip()):
            return None, "value-empty"
        if (value := self._parse(text)) and value.year > 1:
            return value, None
        if usual := dates.parse_near_miss(text):
            return usual
        from .date_spellings import is_rfc822, parse_spelling

        value, code = parse_spelling(text, context.date_order)
        if self.rfc822 and code == "date-form" and is_rfc822(text):
            return value, None  # It is valid RFC 822, though not the usual spelling.
        return value, code

    def read_clean(self, texts: list[str]) -> Sequence[Any] | None:
        if self.rfc822:
            values = list(map(self._parse, texts))
            return values if all(values) and " 0001 " not in "".join(texts) else None
        if min(texts) < "0002":  # Empty, padded, or a zero date.
            texts = list(map(str.strip, texts))
            if min(texts) < "0002":
                return None
        if times := dates.parse_w3c_times(texts):
            return times
        table = {text: self._parse(text.rstrip()) for text in set(texts)}
        return list(map(table.__getitem__, texts)) if all(table.values()) else None

    def conforms(self, text: str) -> bool:
        return bool(re.fullmatch(_SCHEMA_DATE, text.strip(_XML_SPACE), re.ASCII))

    def all_conform(self, texts: list[str]) -> bool:
        return bool(re.fullmatch(rf"(?:{_SCHEMA_DATE}\0)*+", "\0".join(texts) + "\0", re.ASCII))

    def write(self, value: datetime, complain: Complain) -> str:
        return dates.format_w3c(value)

    def write_all(self, values: Sequence[Any], complain: Complain) -> Sequence[str]:
        return dates.format_w3c_all(values)


class Decimal(Repetitive):
    """A number from 0 to `most`."""

    def __init__(self, most: float) -> None:
        self.most = most
        self.expected = f"a decimal from 0.0 to {most:.1f}"

    def read(self, text: str, context: ValueContext = _NO_CONTEXT) -> Reading:
        if not (text := text.strip()):
            return None, "value-empty"
        mended = text.replace(",", ".")
        if not re.fullmatch(_DECIMAL + "(?:[eE][+-]?[0-9]{1,2})?", mended[:50]) or len(text) > 50:
            return None, "value-invalid"
        if not 0 <= (value := float(mended)) <= self.most:
            return None, "value-invalid"
        return abs(value), None if mended == text else "value-form"

    def conforms(self, text: str) -> bool:
        text = text.strip(_XML_SPACE)
        is_decimal = len(text) <= 50 and bool(re.fullmatch(_DECIMAL, text))
        return is_decimal and 0 <= float(text) <= self.most

    def write(self, value: float, complain: Complain) -> str:
        if not 0 <= value <= self.most:
            complain(REFUSED)
            return ""
        text = repr(abs(float(value)))
        if "e" in text:  # The schema has no exponents.
            text = f"{value:.20f}".rstrip("0").removesuffix(".")
            if float(text) != value:
                complain("rounded to 20 decimal places")
        return text


class Whole(Repetitive):
    """A whole number. Seconds may also be given as 4:12 or PT4M12S."""

    def __init__(self, least: int = 0, most: int = 10**18, *, seconds: bool = False) -> None:
        self.least = least
        self.most = most
        self.seconds = seconds
        self.expected = f"a whole number from {least}" + (f" to {most:,}" if seconds else "")

    def read(self, text: str, context: ValueContext = _NO_CONTEXT) -> Reading:
        if not (text := text.strip()):
            return None, "value-empty"
        if text.isascii() and text.isdigit() and len(text) <= 18:
            return int(text), None
        if re.fullmatch(r"[0-9]{1,3}(?:[, ][0-9]{3}){1,5}", text) and not self.seconds:
            return int(re.sub("[, ]", "", text)), "value-form"
        fraction = r"\.[0-9]+" if self.seconds else r"\.0{1,2}"
        if match := re.fullmatch(rf"\+?([0-9]{{1,15}}(?:{fraction})?)", text):
            return round(float(match[1])), "value-form"
        clock = r"(?:(\d{1,3}):)?(\d{1,4}):([0-5]\d)(?:\.\d+)?"
        iso = r"PT(?=\d)(?:(\d{1,3})H)?(?:(\d{1,5})M)?(?:(\d{1,7})S)?"
        if self.seconds and (match := re.fullmatch(clock, text) or re.fullmatch(iso, text)):
            hours, minutes, seconds = map(int, match.groups("0"))
            return hours * 3600 + minutes * 60 + seconds, "value-form"
        return None, "value-invalid"

    def read_clean(self, texts: list[str]) -> Sequence[Any] | None:
        joined = "".join(texts)
        if joined.isascii() and joined.isdigit() and all(texts) and max(map(len, texts)) <= 18:
            return list(map(int, texts))
        return super().read_clean(texts)

    def conforms(self, text: str) -> bool:
        match = re.fullmatch(r"\+?([0-9]{1,18})", text.strip(_XML_SPACE))
        return match is not None and self.least <= int(match[1]) <= self.most

    def write(self, value: float, complain: Complain) -> str:
        if self.least <= value <= self.most:
            return f"{value:.0f}" if isinstance(value, float) else str(value)
        complain(REFUSED)
        return ""


class Choice(Repetitive):
    """One of a few words, in any letter case. With `keep`, reading keeps other words too."""

    def __init__(self, words: str, *, keep: bool = False, upper_too: bool = False) -> None:
        self.words = {word.lower(): word for word in words.split()}
        self.keep = keep
        self.allowed = {*words.split(), *(words.upper().split() if upper_too else ())}
        self.expected = "one of " + ", ".join(words.split())

    def read(self, text: str, context: ValueContext = _NO_CONTEXT) -> Reading:
        if not (text := text.strip()):
            return None, "value-empty"
        if word := self.words.get(text.lower()):
            return word, None if text in self.allowed else "value-form"
        return (text, None) if self.keep else (None, "value-invalid")

    def conforms(self, text: str) -> bool:
        return text in self.allowed

    def write(self, value: str, complain: Complain) -> str:
        if not (word := self.words.get(value.lower(), "")):
            complain(REFUSED)
        return word


class YesNo(Repetitive):
    """A truth value."""

    expected = "yes or no"

    def read(self, text: str, context: ValueContext = _NO_CONTEXT) -> Reading:
        word = text.strip().lower()
        if word in ("yes", "true", "1", "no", "false", "0"):
            code = None if self.conforms(text.strip()) else "value-form"
            return word in ("yes", "true", "1"), code
        return None, "value-invalid" if word else "value-empty"

    def conforms(self, text: str) -> bool:
        return text in ("yes", "Yes", "YES", "no", "No", "NO")

    def write(self, value: bool, complain: Complain) -> str:
        return "yes" if value else "no"


class Pattern(Repetitive):
    """Text that the schema holds to a pattern. `mend` gives the nearest text that may match."""

    def __init__(self, pattern: str, expected: str, mend: Callable[[str], str]) -> None:
        self.pattern = pattern
        self.expected = expected
        self.mend = mend

    def conforms(self, text: str) -> bool:
        return bool(re.fullmatch(self.pattern, text))

    def write(self, value: str, complain: Complain) -> str:
        if not self.conforms(value):
            value = self.mend(value)
            if not (value and self.conforms(value)):
                complain(REFUSED)
                return ""
            complain(f"changed to fit the schema, which wants {self.expected}")
        return escape_attribute(value)


TEXT = Kind()
PAGE_URL = Url(page=True)
URL = Url()
DATE = Date()
CHANGEFREQ = Choice(" ".join(get_args(ChangeFrequency)))
PRIORITY = Decimal(1)
COUNT = Whole()
SECONDS = Whole(most=28_800, seconds=True)
YES_NO = YesNo()
RATING = Decimal(5)
LANGUAGE_TAG = Pattern(
    r"[a-zA-Z]{1,8}(?:-[a-zA-Z0-9]{1,8})*", "a code such as fr-CA", lambda t: t.replace("_", "-")
)
# Feeds and pages may have any relative link.
PAGE_LINK = Url(page=True, any_relative=True)
LINK = Url(any_relative=True)
