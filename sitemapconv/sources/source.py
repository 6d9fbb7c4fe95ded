"""What every kind of source has."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

from ..net.address import Address
from ..parse.events import Event
from .crawl import Crawl
from .reference import Reference


class Source(ABC):
    """One thing that the user named. It is plain blocking code, which may run on any thread."""

    #: Where it is fetched from. A source with an address may be read before its turn.
    address: Address | None = None
    #: The folder of a site that it is limited to. A document is read once for each scope.
    scope = ""

    @property
    @abstractmethod
    def name(self) -> str:
        """What reports call it."""

    @abstractmethod
    def events(self, crawl: Crawl) -> Iterator[Event]:
        """Hand references to the crawl, and yield what it gives. Raises if nothing is usable."""

    def for_a_worker(self, number: int, visited: set[str]) -> Reference | None:
        """Its one document, if that is not among those `visited` and a worker may parse it."""
        return None
