"""The HTML reports: single files that make no requests and hold no script."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..stats.figures import Section, Stats, site_names
from ..values.urls import encode_url, split_origin
from ..wording import counted, share, shown, sized
from . import charts

if TYPE_CHECKING:
    from ..diff.result import Diff

_MONTHS_SHOWN = 72
_TILES = 14
_DOCUMENTS_SHOWN = 60


def _href(url: str) -> str | None:
    return encode_url(url) if split_origin(url)[0].startswith("http") else None


def _short(source: str) -> str:
    """A URL's path, or a file's name: the folders of the analyst's machine are not for clients."""
    origin, rest = split_origin(source)
    return shown(
        unquote(rest) or "/" if origin else source.replace("\\", "/").rpartition("/")[2], 120
    )


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "n": "{:,}".format,
        "pc": "{:.2f}%".format,
        "share": share,
        "counted": counted,
        "sized": sized,
        "shown": shown,
        "href": _href,
        "short": _short,
    }
    return environment


def _tiles(site: "Stats") -> list[tuple[str, int, charts.Box]]:
    """One folder that holds nearly everything says little, so its subfolders are shown."""
    sections: list[Section] = site.top_sections
    if sections and sections[0].urls > 0.8 * site.urls:
        sections = site.main_sections
    sizes = [(s.name, s.urls) for s in sections[:_TILES] if s.urls * 200 >= site.urls]
    if rest := site.urls - sum(size for _, size in sizes):
        sizes.append(("other", rest))
    boxes = charts.treemap([size for _, size in sizes])
    return [(name, size, box) for (name, size), box in zip(sizes, boxes)]


def stats_page(sites: Sequence["Stats"]) -> str:
    """One site, or a comparison and then each site. All timelines cover the same months."""
    months = [month for site in sites for month in site.activity_by_month]
    views: list[dict[str, Any]] = []
    for site, name in zip(sites, site_names(sites)):
        periods = []
        if site.activity_by_month:
            periods = charts.timeline(
                site.activity_by_month, min(months), max(months), _MONTHS_SHOWN
            )
        failed = [index for index, sitemap in enumerate(site.tree) if sitemap.error][
            :_DOCUMENTS_SHOWN
        ]
        views.append(
            {
                "name": name,
                "s": site,
                "recent": site.changed_in_30_days,
                "tiles": _tiles(site),
                "periods": periods,
                "earlier": sum(site.activity_by_month.values())
                - sum(period.urls for period in periods),
                "tree": [
                    s
                    for index, s in enumerate(site.tree)
                    if index < _DOCUMENTS_SHOWN or index in failed
                ],
            }
        )
    return _environment().get_template("stats.html").render(sites=views)


def diff_page(diff: "Diff") -> str:
    """What grew and what shrank."""
    nets = sorted(((s.added - s.removed, s) for s in diff.sections), key=lambda pair: -abs(pair[0]))
    old, new = (
        shown(name) if _href(name) else _short(name) for name in (diff.old_name, diff.new_name)
    )
    return (
        _environment()
        .get_template("diff.html")
        .render(
            d=diff,
            old=old,
            new=new,
            grew=[(net, section) for net, section in nets if net > 0],
            shrank=[(-net, section) for net, section in nets if net < 0],
            most=abs(nets[0][0]) if nets else 0,
        )
    )
