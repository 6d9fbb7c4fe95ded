"""One or more tables of old and new URLs, as people keep them in a spreadsheet."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from ..model.errors import FormatError, SitemapError
from ..model.wording import shown
from ..options import UrlMapSource
from ..values.urls import normalise, split_origin, without_credentials
from .map_rows import Move, address_in, completed, moves_in

__all__ = ["ANY_SITE", "LONGEST_CHAIN", "Move", "UrlMap", "completed"]

#: The origin of a path whose site is not known.
ANY_SITE = "https://-"
#: Browsers give up after this many redirects.
LONGEST_CHAIN = 20
# Of two rows for one URL, the higher rank wins. Two of the highest rank must agree.
_RANKS = {"open": 0, "inferred": 1, "emptied": 2, "disabled": 2, "gone": 3, "written": 3}
_FINAL_SLASH = re.compile(r"/(?=[?#]|\Z)")


class UrlMap:
    """Finds the row for a URL, whatever its scheme, `www.`, percent-encoding or final slash."""

    def __init__(self, sources: UrlMapSource | Sequence[UrlMapSource]) -> None:
        if isinstance(sources, str | os.PathLike | Mapping):
            sources = [sources]
        self._exact: dict[str, Move] = {}
        #: For each key without its `www.` and its final slash, the first key that gives it.
        self._loose: dict[str, str] = {}
        #: Each pair of rows that have one key.
        self._rivals: list[tuple[Move, Move]] = []
        self.name = ", ".join(map(_name_of, sources))
        for source in sources:
            try:
                if not (moves := list(_moves_of(source))):
                    raise FormatError("it has no rows of an old and a new URL")
                for move in moves:
                    self._add(move)
            except SitemapError as error:
                error.source = _name_of(source)
                raise
        #: The keys of the rows that have taken the place of a row with another spelling.
        self._merged: set[str] = set()
        self._apply_typed_rows()
        for move, earlier in self._rivals:
            self._check_agreement(move, earlier)

    def _add(self, move: Move) -> None:
        key = _key(move.old)
        self._loose.setdefault(_loosened(key), key)
        if not (earlier := self._exact.get(key)):
            self._exact[key] = move
            return
        self._rivals.append((move, earlier))
        winner, loser = (move, earlier) if _rank(move) > _rank(earlier) else (earlier, move)
        self._exact[key] = _with_columns_of(loser, winner)

    def _apply_typed_rows(self) -> None:
        """Let a row that the user added beat one that `redirects` wrote for the same page.

        People leave out the host, the `www.` or the final slash, so the keys may differ.
        """
        typed = {key: move for key, move in self._exact.items() if not move.match}
        loose = {_loosened(key): key for key in typed}
        for key, move in self._exact.items() if typed else ():
            if not move.match:
                continue
            candidates = [_path_of(key)]
            if move.match != "same":  # /a may well be redirected to /a/, which stays.
                candidates += [loose.get(_loosened(form), "") for form in (key, _path_of(key))]
            found = next((candidate for candidate in candidates if candidate in typed), None)
            if found and _rank(typed[found]) > _rank(move):
                self._exact[key] = replace(_with_columns_of(move, typed[found]), old=move.old)
                self._merged.add(found)

    def check(self) -> None:
        """Raise if a row does not say clearly which rule it wants."""
        for move in self:
            if move.fault:
                raise FormatError(move.fault, move.source, line=move.line)

    def check_paths_on(self, origin: str) -> None:
        """Raise if a path, once it is placed on this site, contradicts the row of its full URL."""
        for key, move in self._exact.items():
            is_path = key == _path_of(key)
            if is_path and (full := self._exact.get(_key(completed(move.old, origin)))):
                self._check_agreement(move, full)

    def _check_agreement(self, move: Move, earlier: Move) -> None:
        """Two rows of one rank must have one answer, or lead to it by way of other rows."""
        if _rank(move) != _rank(earlier) or _answers_alike(move, earlier):
            return
        for one, other in ((move, earlier), (earlier, move)):
            if any(_answers_alike(step, other) for step in self._steps_after(one)):
                return
        raise _contradiction(move, earlier)

    def _steps_after(self, move: Move) -> Iterator[Move]:
        """The rows that a visitor meets after this one."""
        origin = split_origin(completed(move.old, ANY_SITE))[0]
        for _ in range(LONGEST_CHAIN):
            if not move.new or not (step := self.find(completed(move.new, origin), exactly=True)):
                return
            yield step
            move = step

    def __iter__(self) -> Iterator[Move]:
        return (move for key, move in self._exact.items() if key not in self._merged)

    def __len__(self) -> int:
        return len(self._exact) - len(self._merged)

    def find(self, url: str, exactly: bool = False) -> Move | None:
        """A row that names the URL's host beats one that gives only a path."""
        with_host = _key(url)
        path = _path_of(with_host)
        move = self._exact.get(with_host) or self._exact.get(path)
        if move or exactly:
            return move
        key = self._loose.get(_loosened(with_host)) or self._loose.get(_loosened(path))
        return self._exact[key] if key else None


def _name_of(source: UrlMapSource) -> str:
    return "the map" if isinstance(source, Mapping) else os.fspath(source)


def _moves_of(source: UrlMapSource) -> Iterable[Move]:
    if not isinstance(source, Mapping):
        return moves_in(os.fspath(source))
    pairs = ((address_in(old), address_in(new)) for old, new in source.items())
    return (Move(old, new, "written" if new else "emptied", "the map") for old, new in pairs)


def _rank(move: Move) -> int:
    return _RANKS[move.decision]


def _answers_alike(one: Move, other: Move) -> bool:
    """Whether two rows want the same rule, or none. A path agrees with its full URL."""
    if not (one.new or other.new):
        return (one.decision == "gone") == (other.decision == "gone")
    if one.status != other.status or not (one.new and other.new):
        return False
    first, second = _key(one.new), _key(other.new)
    return first in (second, _path_of(second)) or second == _path_of(first)


def _with_columns_of(loser: Move, winner: Move) -> Move:
    """The winning row, with the user's columns that only the loser's file has."""
    if winner.source == loser.source:
        return winner
    own = dict(winner.columns)
    others = tuple(cell for cell in loser.columns if cell[0] not in own)
    return replace(winner, columns=winner.columns + others)


def _contradiction(move: Move, earlier: Move) -> FormatError:
    def described(row: Move) -> str:
        target = shown(row.new or "nothing")
        return target if move.status == earlier.status else f"{target} ({row.status})"

    place = f"on line {earlier.line}" if earlier.line else "in another row"
    if earlier.source != move.source:
        place += f" of {earlier.source}"
    both = f"{described(move)} here, and to {described(earlier)} {place}"
    return FormatError(f"{shown(move.old)} goes to {both}", move.source, line=move.line)


def _key(address: str) -> str:
    """`//host/path`, or only the path if the site is not known."""
    url = normalise(without_credentials(completed(address, ANY_SITE)))
    return url.partition(":")[2].removeprefix("//-")


def _path_of(key: str) -> str:
    return key[key.find("/", 2) :] if key.startswith("//") else key


def _loosened(key: str) -> str:
    if key.startswith("//www."):
        key = "//" + key.removeprefix("//www.")
    return _FINAL_SLASH.sub("", key, count=1)
