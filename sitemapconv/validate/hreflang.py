"""Language links: their codes, and whether they lead both ways."""

import marshal
from collections.abc import Iterator, Sequence
from tempfile import TemporaryFile
from typing import IO

from ..model import Entry
from ..values.locales import is_language
from ..values.seen import Seen
from ..values.urls import normalise_all
from ..wording import shown
from .findings import Flag

Link = tuple[str, str, int]


class LanguageLinks:
    """Links wait on disk until the whole set has been read, as the way back may be in any file."""

    def __init__(self) -> None:
        self._pairs = Seen()
        self._file: IO[bytes] | None = None
        self._sizes: list[int] = []

    def check(
        self, entries: Sequence[Entry], keys: Sequence[str], lines: Sequence[int], flag: Flag
    ) -> None:
        """Check each entry's own links. `keys` are the entries' normalised URLs."""
        links: list[Link] = []
        for entry, key, line in zip(entries, keys, lines):
            if not (alternates := [a for a in entry.alternates if a.hreflang]):
                continue
            targets: dict[str, str] = {}
            hrefs = normalise_all([alternate.href for alternate in alternates])
            for alternate, href in zip(alternates, hrefs):
                code = (alternate.hreflang or "").lower()
                if code != "x-default" and not is_language(code):
                    flag("hreflang-code", line, alternate.hreflang)
                if targets.setdefault(code, href) != href:
                    detail = f"'{shown(code)}' is given for two different URLs"
                    flag("hreflang-conflict", line, detail)
                if alternate.media:
                    flag("hreflang-conflict", line, "one link has both hreflang and media")
            if key not in hrefs:
                flag("hreflang-no-self", line, entry.loc)
            links += [(key, href, line) for href in dict.fromkeys(hrefs) if href != key]
        if links:
            self._pairs.add_all([f"{page} {target}" for page, target, _ in links])
            self._file = self._file or TemporaryFile()  # noqa: SIM115
            self._sizes.append(self._file.write(marshal.dumps((entries[0].source, links))))

    def one_way(self, pages: Seen) -> Iterator[tuple[str | None, int, str]]:
        """The source, line and wording of each link to a listed page that does not link back."""
        if self._file is None:
            return
        self._file.seek(0)
        for size in self._sizes:
            source, links = marshal.loads(self._file.read(size))
            for page, target, line in links:
                if f"{target} {page}" not in self._pairs and target in pages:
                    yield source, line, f"'{shown(target)}' does not link back to '{shown(page)}'"

    def close(self) -> None:
        """Remove the temporary file."""
        if self._file:
            self._file.close()
