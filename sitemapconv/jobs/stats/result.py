"""What `stats()` and `compare()` return."""

from msgspec import Struct
from msgspec.structs import replace

from ...model.errors import SitemapError
from .figures import Figures, Gap
from .gaps import find_gaps
from .report import findings, page, workbook


class Stats(Figures):
    """The figures of one site. `approximate` names any that are not exact."""

    def html(self, *others: "Stats") -> str:
        """A self-contained page about this site, or one that compares it with others."""
        return Comparison([self, *others]).html()


class Comparison(Struct):
    """Several sites. The first is the client, and the others are its competitors.

    Making one finds the gaps, and gives them to a copy of the first site.
    """

    sites: list[Stats]
    #: The error of each site that could not be read, by its position among the sources.
    failures: dict[int, SitemapError] = {}

    def __post_init__(self) -> None:
        if len(self.sites) > 1 and 0 not in self.failures:
            first = self.sites[0]
            estimated = ["gaps"] if any("topics" in site.approximate for site in self.sites) else []
            approximate = list(dict.fromkeys(first.approximate + estimated))
            first = replace(first, gaps=find_gaps(self.sites), approximate=approximate)
            self.sites = [first, *self.sites[1:]]

    @property
    def gaps(self) -> list[Gap]:
        """The topics that the first site lacks, with the most telling first."""
        return self.sites[0].gaps

    @property
    def findings(self) -> list[str]:
        """What matters most, in a few sentences."""
        return findings(self.sites, self.failures)

    def html(self) -> str:
        """One self-contained report on all the sites."""
        return page(self.sites, self.failures)

    def workbook(self) -> bytes:
        """The tables, as an Excel workbook."""
        return workbook(self.sites)
