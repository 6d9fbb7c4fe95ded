"""The figures that `stats()` gives."""

from typing import Any

import msgspec

from ...model.diagnostics.report import Report
from ...run import Sitemap
from ...values.paths import top_level


class Section(msgspec.Struct):
    """A part of a site. `newest` is its latest date that is not a generator's stamp."""

    name: str
    urls: int
    newest: str | None = None


class Page(msgspec.Struct):
    """One of the newest pages."""

    loc: str
    date: str
    title: str | None = None


class Stamped(msgspec.Struct):
    """A sitemap that gives all its dated pages one time."""

    source: str
    urls: int
    lastmod: str


class Burst(msgspec.Struct):
    """Far more pages than usual that were saved at once, as in a migration or a bulk edit."""

    date: str
    urls: int


class Template(msgspec.Struct):
    """A shape of path, such as /products/{slug}."""

    name: str
    urls: int


class Topic(msgspec.Struct):
    """A word or phrase. `recent` is how many of its pages were published in the last 90 days."""

    name: str
    urls: int
    newest: str | None
    recent: int
    examples: list[str]


class Gap(msgspec.Struct):
    """A topic that competitors cover, and the first site does not, or barely."""

    name: str
    #: The pages that the competitors have on it, and that the first site has.
    urls: int
    own_urls: int
    #: The pages of each competitor that covers it.
    competitors: dict[str, int]
    examples: list[str]


class Figures(msgspec.Struct):
    """The figures of one source. `approximate` names any that are not exact."""

    source: str
    as_of: str
    complete: bool
    urls: int
    unique_urls: int
    sitemaps: int
    hosts: dict[str, int]
    sections_by_sitemap: list[Section]
    top_sections: list[Section]
    sections: list[Section]
    templates: list[Template]
    topics: list[Topic]
    rising: list[Topic]
    #: Only the first site of a comparison has any.
    gaps: list[Gap]
    depth: dict[int, int]
    #: Every date, by its own calendar month.
    lastmod_by_month: dict[str, int]
    #: The same, less stamped pages, bursts and future dates.
    activity_by_month: dict[str, int]
    #: The same, but by the date of first publication for pages that give one.
    published_by_month: dict[str, int]
    published_per_week: float | None
    freshness: dict[str, int]
    undated: int
    undated_share: float
    dated_by_url: int
    stamped_urls: int
    stamped: list[Stamped]
    burst_urls: int
    bursts: list[Burst]
    languages: dict[str, int]
    hreflang: dict[str, int]
    #: The pages that have images, videos, news or alternates.
    coverage: dict[str, int]
    images: int
    videos: int
    changefreq: dict[str, int]
    priority: dict[str, int]
    newest: list[Page]
    tree: list[Sitemap]
    problems: dict[str, int]
    approximate: list[str]
    report: Report
    #: What comparisons look topics up in. It is for the package's own use.
    topic_index: Any

    @property
    def changed_in_30_days(self) -> int | None:
        """The pages with a date that recent; None if the source has no usable dates."""
        recent = self.freshness["last 7 days"] + self.freshness["8 to 30 days"]
        return recent if self.activity_by_month else None

    @property
    def language_count(self) -> int:
        """How many languages the pages are in. en-us and en-gb are one."""
        return len({code.partition("-")[0] for code in self.languages})

    @property
    def main_sections(self) -> list[Section]:
        """Two folders deep, except where the second is an id, and so says nothing of the site."""
        chosen = []
        for top in self.top_sections:
            inner = [section for section in self.sections if top_level(section.name) == top.name]
            telling = sum(section.urls for section in inner[:12]) * 2 > top.urls
            chosen += inner if telling else [top]
        return sorted(chosen, key=lambda section: -section.urls)

    def as_dict(self) -> dict[str, Any]:
        """The figures as plain data, as `--json` prints them."""
        fields = msgspec.structs.asdict(self)
        del fields["topic_index"]
        plain: dict[str, Any] = msgspec.to_builtins(fields, str_keys=True, enc_hook=Report.as_dict)
        return plain
