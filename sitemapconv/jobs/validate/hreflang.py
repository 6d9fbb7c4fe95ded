"""Language links: their codes, and whether they lead both ways."""

import marshal
from collections.abc import Callable, Iterator, Sequence
from typing import IO

from ...model.diagnostics.catalogue import Diagnostic
from ...model.entries import Entry
from ...model.wording import shown
from ...values.locales import is_language
from ...values.seen import Seen
from ...values.spool import temporary_file
from ...values.urls import normalise_all
from .finding import Flag

# The normalised URLs of a page and its alternate, the line, and the page as it is listed.
Link = tuple[str, str, int, str]


class LanguageLinks:
    """Links wait on disk until the whole set has been read, as the way back may be in any file."""

    def __init__(self) -> None:
        # It holds "PAGE TARGET" for each link, "LANGUAGE TARGET", and each target alone.
        # For each page that has links, it holds "PAGE" and a space.
        self._seen = Seen()
        self._file: IO[bytes] | None = None
        self._sizes: list[int] = []

    def check(
        self, entries: Sequence[Entry], keys: Sequence[str], lines: Sequence[int], flag: Flag
    ) -> None:
        """Check each entry's own links. `keys` are the entries' normalised URLs."""
        links: list[Link] = []
        claims: dict[str, tuple[int, str]] = {}
        pages_with_links: list[str] = []
        for index, (entry, key, line) in enumerate(zip(entries, keys, lines)):
            if not (alternates := [a for a in entry.alternates if a.hreflang]):
                continue
            pages_with_links.append(f"{key} ")
            targets: dict[str, str] = {}
            hrefs = normalise_all([alternate.href for alternate in alternates])
            for alternate, href in zip(alternates, hrefs):
                code = (alternate.hreflang or "").lower()
                if code != "x-default" and not is_language(code):
                    flag(index, "hreflang-code", alternate.hreflang)
                elif code != "x-default":
                    claims.setdefault(f"{code.partition('-')[0]} {href}", (index, href))
                if targets.setdefault(code, href) != href:
                    detail = f"'{shown(code)}' is given for two different URLs"
                    flag(index, "hreflang-conflict", detail)
                if alternate.media:
                    flag(index, "hreflang-conflict", "one link has both hreflang and media")
            if key not in hrefs:
                flag(index, "hreflang-no-self", entry.loc)
            links += [(key, to, line, entry.loc) for to in dict.fromkeys(hrefs) if to != key]
        self._seen.add_all(pages_with_links)
        # A page may serve several regions of one language, so only the language counts.
        known = set(self._seen.add_all(list(claims)))
        new = [claim for at, claim in enumerate(claims.values()) if at not in known]
        for at in self._seen.add_all([href for _, href in new]):
            flag(new[at][0], "hreflang-two-languages", new[at][1])
        # A link that is both in a sitemap and in the page's HTML is checked once.
        repeated = set(self._seen.add_all([f"{page} {target}" for page, target, *_ in links]))
        links = [link for index, link in enumerate(links) if index not in repeated]
        if links:
            self._file = self._file or temporary_file()
            self._sizes.append(self._file.write(marshal.dumps((entries[0].source, links))))

    def has_links(self, page: str) -> bool:
        """Whether links of the page with this normalised URL have been checked."""
        return f"{page} " in self._seen

    def note(self, page: str, targets: Sequence[str]) -> None:
        """Take in the links of a page that is not checked itself. The URLs are normalised."""
        self._seen.add_all([f"{page} {target}" for target in targets])

    def one_way(self, is_known: Callable[[str], bool]) -> Iterator[Diagnostic]:
        """Each link since the last call that leads to a known page, and has no link back."""
        if self._file is None:
            return
        self._file.seek(0)
        for size in self._sizes:
            source, links = marshal.loads(self._file.read(size))
            for page, target, line, url in links:
                if f"{target} {page}" not in self._seen and is_known(target):
                    detail = f"'{shown(target)}' does not link back to '{shown(page)}'"
                    yield Diagnostic("hreflang-no-return", detail, source, line, url=url)
        self._file.seek(0)
        self._sizes.clear()

    def close(self) -> None:
        """Remove the temporary file."""
        if self._file:
            self._file.close()
