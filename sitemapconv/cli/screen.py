"""Statistics on one screen: two columns of panels for one site, and a column each for several."""

import shutil
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from textwrap import wrap
from typing import Any
from urllib.parse import unquote

import click
from rich.cells import cell_len, set_cell_size

from ..html.charts import periods_for, totals_in
from ..jobs.stats.figures import Figures
from ..jobs.stats.gaps import site_names
from ..jobs.stats.result import Comparison
from ..model.wording import counted, share, shown
from ..values.urls import split_origin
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
    """The padding stays outside the colour, where it can be stripped from the end of a line."""
    words = (padded := _fit(text, width)).rstrip()
    return coloured(words, "note") + padded[len(words) :]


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


def _largest(title: str, field: str, items: Sequence[Any], site: Figures, width: int) -> list[str]:
    title += " (approximate)" if field in site.approximate else ""
    rows = [(item.name, item.urls, getattr(item, "newest", None) or "") for item in items[:_ROWS]]
    is_whole_site = field.startswith("sections") and len(rows) == 1
    return [] if is_whole_site else _bars(title, rows, width)


def _activity(site: Figures, width: int) -> list[str]:
    if not (periods := periods_for([site.published_by_month], width - 1)):
        return []
    counts, wide = totals_in(periods, site.published_by_month), width // len(periods)
    peak = max(counts)
    levels = [max(round(24 * count / peak), 1) if count else 0 for count in counts]
    lines = [_heading(f"Published (peak: {peak:,} in {periods[counts.index(peak)].label})", width)]
    for floor in (16, 8, 0):
        cells = (
            _HEIGHTS[min(level - floor, 8) - 1] if level > floor else " " if floor else "·"
            for level in levels
        )
        lines.append(_fit("".join(cell * wide for cell in cells), width))
    first, last = (period.label[-8:].lstrip() for period in (periods[0], periods[-1]))
    return [*lines, _fit(first + last.rjust(wide * len(periods) - len(first)), width)]


def _facts(site: Figures, width: int) -> list[str]:
    facts: dict[str, dict[Any, int]] = {
        "hosts": site.hosts if len(site.hosts) > 1 else {},
        "languages": site.languages if len(site.languages) > 1 else {},
        "with": site.coverage,
        "depth": site.depth,
        "changefreq": site.changefreq,
        "priority": site.priority,
    }
    lines = []
    for name, counts in facts.items():
        about = "~" if name in site.approximate else ""
        parts = [f"{key}: {about}{share(n, site.urls)}" for key, n in counts.items() if n]
        if parts:
            lines.append(_heading(name, 11) + _fit(", ".join(parts[:20]), width - 11))
    return lines


def _headline(site: Figures, name: str, width: int) -> list[str]:
    totals = (
        f"{counted(site.urls, 'URL')}, {site.unique_urls:,} "
        f"unique, {counted(site.sitemaps, 'sitemap')}"
    )
    dates = f"{share(site.undated, site.urls)} undated"
    if site.changed_in_30_days is not None:
        dates += f", {site.changed_in_30_days:,} changed in 30 days"
    lines = [f"{totals}; {dates}"] if len(totals + dates) + 2 <= width else [totals, dates]
    if site.stamped:
        lines.append(f"{counted(site.stamped_urls, 'page')} stamped with one time")
    if site.bursts:
        lines.append(f"{counted(site.burst_urls, 'page')} saved in bulk")
    if site.problems:
        warning = "" if site.complete else ", and the figures are incomplete"
        lines.append(counted(sum(site.problems.values()), "problem") + warning)
    return [_heading(name, width), *(_fit(line, width) for line in lines)]


def _newest(site: Figures, width: int) -> list[str]:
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


def _panels(site: Figures, width: int) -> list[list[str]]:
    by_sitemap = site.sections_by_sitemap
    return [
        _largest("Topics", "topics", site.topics, site, width),
        _largest("Sections by path", "sections", site.main_sections, site, width),
        _largest("Sections by sitemap", "sections_by_sitemap", by_sitemap, site, width),
        _largest("URL templates", "templates", site.templates, site, width),
        _activity(site, width),
    ]


def show(comparison: Comparison) -> None:
    """Print the findings, the gaps, and each site's figures."""
    sites, names = comparison.sites, site_names(comparison.sites)
    columns = min(max(shutil.get_terminal_size((100, 24)).columns, 60), 60 * max(len(sites), 2))
    across = max(min(len(sites), (columns + _GAP) // 36), 2)
    width, wide = (columns - _GAP * (across - 1)) // across, min(columns, 100)
    sentences = (wrap(text, wide, subsequent_indent="  ") for text in comparison.findings)
    gaps = [
        (
            gap.name,
            gap.urls,
            f"at {len(gap.competitors)} of {len(sites) - 1}, against {gap.own_urls:,}",
        )
        for gap in comparison.gaps[: _ROWS * 2]
    ]
    _beside([list(chain.from_iterable(sentences))], wide)
    _beside([_bars(f"Gaps of {names[0]}, in competitors' pages", gaps, min(wide, 72))], wide)
    if len(sites) == 1:
        site, panels = sites[0], list(filter(None, _panels(sites[0], width)))
        _beside([_headline(site, names[0], columns)], columns)
        for start in range(0, len(panels), 2):
            _beside(panels[start : start + 2], width)
        _beside([_facts(site, columns) + _newest(site, columns)], columns)
        return
    whole = [
        (_headline(s, n, width), *_panels(s, width), _facts(s, width)) for s, n in zip(sites, names)
    ]
    for start in range(0, len(sites), across):
        for rows in zip(*whole[start : start + across]):
            _beside(rows, width)
