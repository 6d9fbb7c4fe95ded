"""One or more tables of old and new URLs, as people keep them in a spreadsheet."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec.structs import replace

from ..model.errors import FormatError, SitemapError
from ..model.wording import shown
from ..options import UrlMapSource
from ..values.urls import normalise, without_credentials
from .map_rows import Move, address_in, completed, moves_in

__all__ = ["ANY_SITE", "Move", "UrlMap", "completed"]

#: The origin of a path whose site is not known.
ANY_SITE = "https://-"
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

    def _add(self, move: Move) -> None:
        key = _key(move.old)
        self._loose.setdefault(_loosened(key), key)
        if not (earlier := self._exact.get(key)):
            self._exact[key] = move
            return
        rank, earlier_rank = _RANKS[move.decision], _RANKS[earlier.decision]
        if rank == earlier_rank and _answer(move) != _answer(earlier):
            raise _contradiction(move, earlier)
        winner, loser = (move, earlier) if rank > earlier_rank else (earlier, move)
        columns = winner.columns
        if winner.source != loser.source:
            columns += tuple(cell for cell in loser.columns if cell[0] not in dict(columns))
        self._exact[key] = replace(winner, columns=columns)

    def check(self) -> None:
        """Raise if a row does not say clearly which rule it wants."""
        for move in self:
            if move.fault:
                raise FormatError(move.fault, move.source, line=move.line)

    def __iter__(self) -> Iterator[Move]:
        return iter(self._exact.values())

    def __len__(self) -> int:
        return len(self._exact)

    def find(self, url: str, exactly: bool = False) -> Move | None:
        """A row that names the URL's host beats one that gives only a path."""
        with_host = _key(url)
        path = with_host[with_host.find("/", 2) :] if with_host.startswith("//") else with_host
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


def _answer(move: Move) -> tuple[str, int] | None:
    """What a row's rule answers, or None if it has no rule."""
    if move.decision == "gone":
        return "", move.status
    return (_key(move.new), move.status) if move.new else None


def _contradiction(move: Move, earlier: Move) -> FormatError:
    def described(row: Move) -> str:
        target = shown(row.new or "nothing")
        return target if move.status == earlier.status else f"{target} ({row.status})"

    place = f"on line {earlier.line}" if earlier.line else "in another row"
    if earlier.source != move.source:
        place += f" of {earlier.source}"
    both = f"{described(move)} here, and to {described(earlier)} {place}"
    return FormatError(f"{shown(move.old)} goes to {both}", line=move.line)


def _key(address: str) -> str:
    """`//host/path`, or only the path if the site is not known."""
    url = normalise(without_credentials(completed(address, ANY_SITE)))
    return url.partition(":")[2].removeprefix("//-")


def _loosened(key: str) -> str:
    if key.startswith("//www."):
        key = "//" + key.removeprefix("//www.")
    return _FINAL_SLASH.sub("", key, count=1)
