"""The visits of which only the end of a crawl shows whether they are pages."""

from collections.abc import Iterator

from msgspec.structs import replace

from ...values.seen import Seen
from ...values.spool import Spool
from ...values.urls import document_key
from .area import file_key
from .families import Family
from .traps import Traps
from .visits import Visit

_SPOOLED_TOGETHER = 100


class Undecided:
    """They wait on disk. It must be closed."""

    def __init__(self, traps: Traps) -> None:
        self._traps = traps
        self._barren = Spool[tuple[Family, Visit]](_SPOOLED_TOGETHER)
        self._respelled = Spool[Visit](_SPOOLED_TOGETHER)
        self._redirects = Seen()

    def add_barren(self, visit: Visit, family: Family) -> None:
        """A barren page is a page unless its family turns out to be a trap."""
        self._barren.add((family, visit), size=1)

    def add_respelled(self, visit: Visit) -> None:
        """A page that `is_respelled` is a page if its canonical only redirects back to it."""
        self._respelled.add(visit, size=1)

    def note_redirect(self, url: str, location: str) -> None:
        """Remember where a URL redirects."""
        self._redirects.add_all([f"{url} {location}"])

    def decided(self) -> Iterator[Visit]:
        """The visits, once the crawl has ended."""
        for visit in self._respelled:
            yield replace(visit, is_page=f"{_canonical(visit)} {visit.url}" in self._redirects)
        for family, visit in self._barren:
            is_trapped = self._traps.is_trap(family)
            if is_trapped:
                self._traps.leave_out(family.kind, visit.url)
            yield replace(visit, is_page=not is_trapped)

    def close(self) -> None:
        """Remove the temporary files."""
        self._barren.close()
        self._respelled.close()


def is_respelled(visit: Visit) -> bool:
    """Whether a page's one fault is that its canonical is spelled otherwise, as /a is for /a/."""
    verdict = visit.verdict
    if list(verdict.faults) != ["page-canonical"] or len(verdict.page.canonicals) != 1:
        return False
    return file_key(_canonical(visit)) == file_key(visit.url)


def _canonical(visit: Visit) -> str:
    return document_key(visit.verdict.faults["page-canonical"])
