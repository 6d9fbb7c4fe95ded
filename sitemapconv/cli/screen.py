"""Statistics on one screen: two columns of panels for one site, and a column each for several."""

import shutil
from collections.abc import Iterable, Sequence
from itertools import zip_longest
from typing import Any
from urllib.parse import unquote

import click
from rich.cells import cell_len, set_cell_size

from ..html.charts import timeline
from ..stats.figures import Section, Stats, site_names
from ..values.urls import split_origin
from ..wording import counted, share, shown
from .terminal import coloured

_ROWS = 5
_GAP = 3
_EIGHTHS = " ▏▎▍▌▋▊▉█"
_HEIGHTS = "▁▂▃▄▅▆▇█"

Row = tuple[str, int, str]


def _fit(text: str, width: int) -> str:
    text = shown(text, 500)
    if cell_len(text) > width:
        return set_cell_size(text, width - 1) + "…"
    return set_cell_size(text, width)


def _heading(text: str, width: int) -> str:
    return coloured(_fit(text, width), "note")


def _bars(title: str, rows: Iterable[Row], width: int) -> list[str]:
    if not (rows := list(rows)):
        return []
    most, notes = max(row[1] for row in rows), max(len(row[2]) for row in rows)
    digits = len(f"{most:,}")
    room = width - digits - notes - 3
    label = max(min(max(cell_len(shown(r[0])) for r in rows), room - 6), 4)
    lines = [_heading(title, width)]
    for name, count, note in rows:
        eighths = max(round(8 * (room - label) * count / most), 1) if count else 0
        bar = "█" * (eighths // 8) + _EIGHTHS[eighths % 8].strip()
        figures = f"{count:{digits},} {note:>{notes}}"
        lines.append(_fit(f"{_fit(name, label)} {bar:{max(room - label, 1)}} {figures}", width))
    return lines


def _sections(
    title: str, field: str, sections: list[Section], site: Stats, width: int
) -> list[str]:
    title += " (approximate)" if field in site.approximate else ""
    return _bars(title, ((s.name, s.urls, s.newest or "") for s in sections[:_ROWS]), width)


def _shares(title: str, counts: Iterable[tuple[object, int]], site: Stats, width: int) -> list[str]:
    return _bars(
        title, [(str(name), n, share(n, site.urls)) for name, n in counts if n][:_ROWS], width
    )


def _activity(site: Stats, width: int) -> list[str]:
    if not (months := site.activity_by_month):
        return [_heading("Last changed, by month", width), _fit("no usable dates", width)]
    periods = timeline(months, min(months), max(months), width)
    peak, wide = max(periods, key=lambda period: period.urls), width // len(periods)
    levels = [max(round(24 * p.urls / peak.urls), 1) if p.urls else 0 for p in periods]
    lines = [_heading("Last changed, by month", width)]
    for floor in (16, 8, 0):
        cells = (
            _HEIGHTS[min(level - floor, 8) - 1] if level > floor else " " if floor else "·"
            for level in levels
        )
        lines.append(_fit("".join(cell * wide for cell in cells), width))
    axis = periods[0].label + periods[-1].label.rjust(wide * len(periods) - len(periods[0].label))
    return [*lines, _fit(axis, width), _fit(f"peak: {peak.urls:,} in {peak.label}", width)]


def _facts(site: Stats, width: int) -> list[str]:
    facts: dict[str, dict[Any, int]] = {
        "hosts": site.hosts if len(site.hosts) > 1 else {},
        "languages": site.languages,
        "with": site.coverage,
        "depth": site.depth,
        "changefreq": site.changefreq,
        "priority": site.priority,
    }
    lines = []
    for name, counts in facts.items():
        about = "~" if name in site.approximate else ""
        parts = [f"{key} {about}{share(n, site.urls)}" for key, n in counts.items() if n]
        if name == "depth":
            parts = [f"{key}: {share(n, site.urls)}" for key, n in counts.items()]
        if parts:
            lines.append(_heading(name, 11) + _fit(", ".join(parts[:20]), width - 11))
    return lines


def _headline(site: Stats, name: str, width: int) -> list[str]:
    totals = (
        f"{counted(site.urls, 'URL')}, {site.unique_urls:,} "
        f"unique, {counted(site.sitemaps, 'sitemap')}"
    )
    dates = f"{share(site.undated, site.urls)} undated"
    if site.changed_in_30_days is not None:
        dates += f", {site.changed_in_30_days:,} changed in 30 days"
    lines = [f"{totals}; {dates}"] if len(totals + dates) + 2 <= width else [totals, dates]
    if site.stamped:
        lines += [
            f"{counted(site.stamped_urls, 'page')} stamped with one time",
            "by their sitemap: not counted as activity",
        ]
        lines[-2:] = [" ".join(lines[-2:])] if len(" ".join(lines[-2:])) <= width else lines[-2:]
    if site.problems:
        warning = "" if site.complete else ", and the figures are incomplete"
        lines.append(counted(sum(site.problems.values()), "problem") + warning)
    return [_heading(name, width), *(_fit(line, width) for line in lines)]


def _newest(site: Stats, width: int) -> list[str]:
    pages = [
        _fit(f"{p.date[:10]} {unquote(split_origin(p.loc)[1]) or '/'}", width)
        for p in site.newest[:3]
    ]
    return [_heading("Newest pages", width), *pages] if pages else []


def _beside(panels: Sequence[list[str]], width: int) -> None:
    for cells in zip_longest(*panels, fillvalue=" " * width):
        click.echo((" " * _GAP).join(cells).rstrip())
    if any(panels):
        click.echo()


def show(sites: Sequence[Stats]) -> None:
    """Print the figures."""
    columns = min(max(shutil.get_terminal_size((100, 24)).columns, 60), 60 * max(len(sites), 2))
    across = max(min(len(sites), (columns + _GAP) // 36), 2)
    width = (columns - _GAP * (across - 1)) // across
    panels = [
        (
            _sections("Sections by path", "sections", site.main_sections, site, width),
            _sections(
                "Sections by sitemap", "sections_by_sitemap", site.sections_by_sitemap, site, width
            ),
            _activity(site, width),
            _shares("Freshness", site.freshness.items(), site, width),
        )
        for site in sites
    ]
    names = site_names(sites)
    if len(sites) == 1:
        site = sites[0]
        foot = _facts(site, columns) + _newest(site, columns)
        for row in ([_headline(site, names[0], columns)], panels[0][:2], panels[0][2:], [foot]):
            _beside(row, width)
        return
    whole = [
        (_headline(s, n, width), *p, _facts(s, width), _newest(s, width))
        for s, n, p in zip(sites, names, panels)
    ]
    for start in range(0, len(sites), across):
        for rows in zip(*whole[start : start + across]):
            _beside(rows, width)
