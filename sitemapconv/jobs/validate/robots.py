"""What each site's robots.txt allows."""

import os
from contextlib import closing

from ...model.diagnostics.catalogue import Diagnostic
from ...model.errors import kind_of
from ...net.address import Address
from ...net.robots_rules import Robots
from ...output.names import format_of_file
from ...parse.events import Document
from ...run import Run
from ...sources.files import check_file
from ...values.streams import file_chunks
from ...values.urls import split_origin, without_credentials
from .findings import Validation


def given_rules(robots: str | os.PathLike[str] | bytes | None, files: list[str]) -> Robots | None:
    """The rules of the robots.txt that the user gave, as an option or as one of the sources."""
    if robots is None:
        files = list(filter(os.path.isfile, files))
        robots = next((path for path in files if format_of_file(path).family == "robots"), None)
    if robots is not None and not isinstance(robots, bytes):
        check_file(path := os.fspath(robots))
        robots = next(file_chunks(path), b"")
    return None if robots is None else Robots(robots)


class RobotsRules:
    """A site's own robots.txt is fetched only if its sitemaps were, and none was given."""

    def __init__(self, given: Robots | None, run: Run, result: Validation) -> None:
        self._given = given
        self._run = run
        self._result = result
        self._by_origin: dict[str, Robots | None] = {}
        self._answered: set[str] = set()

    def of(self, origin: str, document: Document) -> Robots | None:
        """The rules of an origin whose URLs a document lists, if they are known."""
        if self._given or not document.is_fetched:
            return self._given
        if origin not in self._by_origin:
            address = self._run.sources[document.source_number].address
            own = (document.address or "", address.url if address else "")
            if origin in (split_origin(without_credentials(url))[0] for url in own):
                self._by_origin[origin] = self._fetched(origin, address)
        return self._by_origin.get(origin)

    def of_media(self, origin: str, page: str, document: Document) -> Robots | None:
        """The same for an image or a video. A given robots.txt is not that of another host."""
        is_elsewhere = self._given and origin != split_origin(page)[0]
        return None if is_elsewhere else self.of(origin, document)

    def is_known(self, origin: str) -> bool:
        """Whether an origin's rules were at hand, or it is known to have none."""
        return bool(self._given) or origin in self._answered

    def _fetched(self, origin: str, named: Address | None) -> Robots | None:
        with closing(self._run.scheduler.session([named] if named else [])) as session:
            file = session.robots(origin)
            rules = file.rules
        # Google takes a robots.txt that it may not see for one that allows everything.
        if file.failure and kind_of(file.failure) not in ("absent", "blocked"):
            self._result.record(Diagnostic("robots-unread", file.failure.reason, file.url))
        else:
            self._answered.add(origin)
        return rules if file.size and not file.failure else None
