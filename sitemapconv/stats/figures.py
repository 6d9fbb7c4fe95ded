"""The figures that `stats()` gives."""

from collections.abc import Sequence
from typing import Any

import msgspec

from ..diagnostics.report import Report
from ..html import charts
from ..run import Sitemap
from ..wording import shown
from .sections import top_level

_MONTHS_SHOWN = 72
_TILES = 14
_DOCUMENTS_SHOWN = 60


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


class Stats(msgspec.Struct):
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
    depth: dict[int, int]
    #: Every date, by its own calendar month.
    lastmod_by_month: dict[str, int]
    #: The same, less stamped pages and future dates.
    activity_by_month: dict[str, int]
    freshness: dict[str, int]
    undated: int
    undated_share: float
    stamped_urls: int
    stamped: list[Stamped]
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

    @property
    def changed_in_30_days(self) -> int | None:
        """The pages with a date that recent; None if the source has no usable dates."""
        recent = self.freshness["last 7 days"] + self.freshness["8 to 30 days"]
        return recent if self.activity_by_month else None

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
        figures: dict[str, Any] = msgspec.to_builtins(self, str_keys=True, enc_hook=Report.as_dict)
        return figures

    def html(self, *others: "Stats") -> str:
        """A self-contained page about this source, or one that compares it with others."""
        from ..html.pages import render

        sites = [self, *others]
        months = [month for site in sites for month in site.activity_by_month]
        views = [_view(site, name, months) for site, name in zip(sites, site_names(sites))]
        return render("stats.html", sites=views)


def site_names(sites: Sequence[Stats]) -> list[str]:
    """Each site's main host, or its source where that would not tell them apart."""
    hosts = [next(iter(site.hosts), "") for site in sites]
    return [
        shown(host if host and hosts.count(host) == 1 else site.source)
        for host, site in zip(hosts, sites)
    ]


def _view(site: Stats, name: str, months: list[str]) -> dict[str, Any]:
    """What the page shows of a site. The timelines of all sites cover the same `months`."""
    activity, periods = site.activity_by_month, []
    if activity:
        periods = charts.timeline(activity, min(months), max(months), _MONTHS_SHOWN)
    failed = [sitemap for sitemap in site.tree[_DOCUMENTS_SHOWN:] if sitemap.error]
    return {
        "name": name,
        "s": site,
        "recent": site.changed_in_30_days,
        "tiles": _tiles(site),
        "periods": periods,
        "earlier": sum(activity.values()) - sum(period.urls for period in periods),
        "tree": site.tree[:_DOCUMENTS_SHOWN] + failed[:_DOCUMENTS_SHOWN],
    }


def _tiles(site: Stats) -> list[tuple[str, int, charts.Box]]:
    """One folder that holds nearly everything says little, so its subfolders are shown."""
    sections = site.top_sections
    if sections and sections[0].urls > 0.8 * site.urls:
        sections = site.main_sections
    sizes = [(s.name, s.urls) for s in sections[:_TILES] if s.urls * 200 >= site.urls]
    if rest := site.urls - sum(size for _, size in sizes):
        sizes.append(("other", rest))
    boxes = charts.treemap([size for _, size in sizes])
    return [(name, size, box) for (name, size), box in zip(sizes, boxes)]
