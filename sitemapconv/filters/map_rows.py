"""Finds the columns of a map of URLs, and reads from each row what its author decided."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from ..formats.table.formulas import NO_VALUE, WITHOUT_VALUE
from ..formats.table.plain import Table
from ..formats.table.shape import heading
from ..model.entries import Record
from ..model.errors import FormatError, SourceError
from ..model.wording import shown
from ..parse.tables import read_tables
from ..values.urls import is_absolute, without_credentials

#: An `inferred` target is one that `redirects` was sure of. An `open` row still needs a review.
Decision = Literal["open", "inferred", "emptied", "disabled", "gone", "written"]
#: What the column `guess` holds for a `likely` row without a target.
NO_GUESS = "none"

_OLD = {"old", "from", "source", "origin", "original", "current", "legacy", "previous"}
_NEW = {"new", "to", "target", "destination", "final"}
# A host without its scheme. A first segment such as `about.html` is a file.
_HOST = r"(?:[\w-]+\.)+(?!(?:s?html?|php|aspx?|jsp|cfm|pdf)\b)[a-z]{2,}(?::\d+)?(?:[/?]|\Z)"
_PADDING = r"[\s\u200b\ufeff]*+"
# What a spreadsheet leaves of a formula that it did not calculate, or could not.
_FAILED = re.compile(rf"{NO_VALUE}|=[\w\"$]|#[A-Z/0]+[!?]\Z")
_SEARCHED_ROWS = 100

# The columns that `redirects` fills anew whenever it writes a map, and the values of `match`.
_OUR_COLUMNS = ("match", "reason", "runners up", "guess")
_MATCHES = {"same", "given", "sure", "likely", "none", "gone", "emptied", "disabled"}
_STATUS_HEADING = re.compile(r"(?:(?:http|redirect|action) )?(?:status(?: code)?|code|type)|state")
_STATUSES = (301, 302, 307, 308, 410)
_STATUS_WORDS = {"permanent": 301, "moved permanently": 301, "temporary": 302, "gone": 410}
_ON = {"enabled", "active", "on"}
_OFF = {"disabled", "inactive", "off", "skip", "ignore", "reject", "rejected"}
_YES = {"yes", "y", "true", "1", "x", "ok", "accept", "accepted", "approved"}
_NO = {"no", "n", "false", "0"}


class Move(Record, frozen=True):
    """One row. Each side is a URL, `//host/path` or a path."""

    old: str
    #: The text of the cell for the new URL, even if the row is disabled or only a guess.
    named: str
    decision: Decision
    source: str = ""
    line: int = 0
    status: int = 301
    #: The heading and the text of each cell that is the user's own.
    columns: tuple[tuple[str, str], ...] = ()
    #: A status or a `match` that has no meaning. It matters only where redirects are made.
    fault: str = ""

    #: These are empty unless `redirects` wrote the table. `guess` is None without such a column.
    match: str = ""
    reason: str = ""
    runners_up: tuple[str, ...] = ()
    guess: str | None = None

    @property
    def new(self) -> str:
        """Where the row moves its URL. It is empty if it does not."""
        return self.named if self.decision in ("written", "inferred") else ""


def address_in(cell: str, line: int = 0) -> str:
    """The URL, `//host/path` or path that a cell means. It is empty if the cell is."""
    text = cell.strip().strip("\u200b\ufeff")
    if text and "://" not in text.partition("?")[0] and not text.startswith("/"):
        text = ("//" if re.match(_HOST, text, re.IGNORECASE) else "/") + text
    if text and not is_absolute(completed(text, "https://a")):
        raise _no_address(text, line)
    return text


def is_address(cell: str) -> bool:
    """Whether a cell begins as a URL, a host or a path does."""
    return bool(re.match(rf"(?i){_PADDING}(?:/|https?://|{_HOST})", cell))


def completed(address: str, origin: str) -> str:
    """A URL, `//host/path` or a path as a URL, with what it lacks taken from `origin`."""
    if address.startswith("//"):
        return origin.partition("//")[0] + address
    return origin + address if address.startswith("/") else address


def tables_in(
    path: str | os.PathLike[str], fits: Callable[[list[str]], bool], urls_in_a_row: int
) -> list[Table]:
    """The tables of a file. The delimiter of text is the one with which most rows fit."""
    try:
        with open(path, "rb") as file:
            data = file.read()
    except OSError as error:
        raise SourceError(f"cannot be read: {error.strerror}") from error
    return read_tables(data, urls_in_a_row=urls_in_a_row, fits=fits)


def moves_in(path: str) -> Iterator[Move]:
    """The rows of each table of a file."""
    for table in tables_in(path, _is_move_or_header, urls_in_a_row=2):
        rows = [(list(cells), line) for cells, line in table.rows]
        if table.delimiter == " ":  # The lines of a map for nginx end in a semicolon.
            for cells, _ in rows:
                cells[-1] = cells[-1].removesuffix(";")
        columns = _Columns([cells for cells, _ in rows])
        for cells, line in rows[columns.first_row :]:
            if move := columns.move(cells, path, line):
                yield move


def _no_address(cell: str, line: int, advice: str = "") -> FormatError:
    what = WITHOUT_VALUE if NO_VALUE in cell else f"'{shown(without_credentials(cell))}'"
    return FormatError(f"{what} is no URL or path{advice}", line=line)


def _is_move_or_header(cells: list[str]) -> bool:
    return sum(map(is_address, cells)) > 1 or all(_headed(cells))


def _headed(cells: Sequence[str]) -> tuple[list[int], list[int]]:
    """The columns whose heading means old, and those whose heading means new."""
    words = [set() if is_address(cell) else set(heading(cell).split()) for cell in cells]

    def meaning(own: set[str], other: set[str]) -> list[int]:
        return [index for index, found in enumerate(words) if found & own and not found & other]

    return meaning(_OLD, _NEW), meaning(_NEW, _OLD)


def _cell(cells: Sequence[str], index: int) -> str:
    return cells[index] if index < len(cells) else ""


class _Columns:
    """What each column of one table holds."""

    def __init__(self, rows: Sequence[list[str]]) -> None:
        first = rows[:_SEARCHED_ROWS]
        self.first_row = next((n for n, cells in enumerate(first, 1) if all(_headed(cells))), 0)
        self._header = rows[self.first_row - 1] if self.first_row else []
        self._with_addresses = sorted(
            {index for cells in first for index, cell in enumerate(cells) if is_address(cell)}
        )
        self._sides = self._old_and_new()
        body = rows[self.first_row :]
        width = len(self._header) or max(map(len, body), default=0)
        values = {
            index: {_cell(cells, index).strip().lower() for cells in body} - {""}
            for index in range(width)
            if index not in self._sides
        }
        labels = {i: self._label(i, found) for i, found in values.items()}
        headings = {index: heading(label) for index, label in labels.items()}
        is_ours = any(name == "match" and values[i] & _MATCHES for i, name in headings.items())
        ours = {name: i for i, name in reversed(headings.items()) if name in _OUR_COLUMNS}
        self._ours = ours if is_ours else {}
        self._users = {i: label for i, label in labels.items() if i not in self._ours.values()}
        self._statuses = [i for i, name in headings.items() if _STATUS_HEADING.fullmatch(name)]
        self._with_codes = [i for i in self._statuses if _gives_codes(headings[i], values[i])]
        self._enabling = [i for i, name in headings.items() if name in _ON]
        self._disabling = [i for i, name in headings.items() if name in _OFF]

    def _old_and_new(self) -> list[int]:
        """The two columns are those that a header names, or else those that hold addresses."""
        headings = list(map(heading, self._header))
        if headings.count("old") == headings.count("new") == 1:
            return [headings.index("old"), headings.index("new")]
        columns = []
        for side in _headed(self._header):
            # `Old title` may stand beside `Old URL`.
            columns += [index for index in side if index in self._with_addresses] or side
        columns = columns or self._with_addresses
        if len(columns) > 2:
            numbers = ", ".join(str(index + 1) for index in sorted(columns))
            advice = "head two of them 'old' and 'new'"
            raise FormatError(f"columns {numbers} could each be meant; {advice}")
        return columns

    def _label(self, index: int, values: set[str]) -> str:
        if label := _cell(self._header, index).strip():
            return label
        has_statuses = values and all(_status_in(value) in _STATUSES for value in values)
        return "status" if has_statuses else f"column {index + 1}"

    def move(self, cells: list[str], source: str, line: int) -> Move | None:
        """A row's move, or None if it is a comment, a title or a repeated header."""
        if not (sides := self._addresses(cells, line)):
            return None
        old, new = sides
        ours = {name: _cell(cells, index).strip() for name, index in self._ours.items()}
        match = ours.get("match", "").lower()
        guess = ours.get("guess")
        runners_up = tuple(re.findall(r'https?://[^\s"]+', ours.get("runners up", "")))
        status, fault = self._status(cells)
        if match and match not in _MATCHES | _YES | _NO | _OFF:
            fault = f"'{shown(match)}' is no match; write given to accept the row, or disabled"
        is_enabled = self._is_enabled(cells)
        decision: Decision
        if is_enabled is False or (is_enabled is None and match in _OFF | _NO):
            decision = "disabled"
        elif status == 410 or (match == "gone" and not status):
            decision = "gone"
            status = 410
        elif not new:
            found_nothing = _cell(cells, self._sides[1]).strip() == "#N/A"
            decision = (
                "open" if found_nothing or match == "none" or guess == NO_GUESS else "emptied"
            )
        elif match == "likely":
            # Without a recorded guess, a target counts as edited only if `redirects` cannot have
            # written it: it is a runner-up, or a bare path.
            is_edited = new != guess if guess else (new in runners_up or new.startswith("/"))
            decision = "written" if is_edited or status not in (None, 301) else "open"
        elif match == "none" and new == guess:
            decision = "disabled"
        else:
            decision = "inferred" if match in ("same", "sure") else "written"
        columns = tuple((label, _cell(cells, index)) for index, label in self._users.items())
        reason = ours.get("reason", "")
        details = status or 301, columns, fault, match, reason, runners_up, guess
        return Move(old, new, decision, source, line, *details)

    def _addresses(self, cells: list[str], line: int) -> tuple[str, str] | None:
        sides = [_cell(cells, index) for index in self._sides]
        if not sides:
            return None
        # Without a header, any column that a formula fills may be one of the two.
        if failed := next(filter(_FAILED.match, sides if self._header else cells), None):
            raise _no_address(failed, line)
        if len(sides) < 2:
            return None
        old, new = sides
        is_a_move = self._header or is_address(old) or is_address(new)
        if not (is_a_move and old.strip()) or old.startswith("#") or all(_headed(cells)):
            return None
        if self._header and any(cell.strip() for cell in cells[len(self._header) :]):
            raise FormatError("the row has too many cells; quote URLs that hold commas", line=line)
        if new.strip() == "#N/A":  # A spreadsheet's lookup found nothing.
            new = ""
        # Among URLs and paths, a bare word is more likely a remark, such as "delete" or "410".
        is_bare = re.match(_PADDING + "[^?/]", new) and not is_address(new)
        if is_bare and self._sides[1] in self._with_addresses:
            advice = "; start a path with /, leave the cell empty, or put 410 in a column 'status'"
            raise _no_address(new, line, advice)
        return address_in(old, line), address_in(new, line)

    def _status(self, cells: list[str]) -> tuple[int | None, str]:
        """The status that a row gives, if any, and what is wrong with it."""
        for index in self._with_codes:
            word = _cell(cells, index).strip().lower()
            if (status := _status_in(word)) in _STATUSES:
                return status, ""
            if word and word not in _ON | _OFF:
                advice = "use 301, 302, 307, 308, 410 or disabled, or rename the column"
                return None, f"'{shown(word)}' is no status for a rule; {advice}"
        return None, ""

    def _is_enabled(self, cells: list[str]) -> bool | None:
        """Whether a row is switched on or off, or None if it does not say."""

        def words(columns: list[int]) -> set[str]:
            return {_cell(cells, index).strip().lower() for index in columns}

        statuses = words(self._statuses)
        enabling = words(self._enabling)
        disabling = words(self._disabling)
        if statuses & _OFF or enabling & (_NO | _OFF) or disabling & (_YES | _OFF):
            return False
        if statuses & _ON or enabling & (_YES | _ON) or disabling & _NO:
            return True
        return None


def _gives_codes(name: str, values: set[str]) -> bool:
    """Whether a column gives the status of each rule.

    `Status` may instead track the work, with "done", and a crawl's `Status Code` has 200 and 404.
    """
    codes = set(map(_status_in, values)) - {None}
    return bool(codes) and (name == "status" or codes.issubset(_STATUSES))


def _status_in(word: str) -> int | None:
    """The code in a cell such as `302`, `301 Moved Permanently` or `gone`."""
    code = re.match(r"\d{3}\b", word)
    return int(code[0]) if code else _STATUS_WORDS.get(word)
