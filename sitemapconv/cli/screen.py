"""Statistics on one screen: two columns of panels for one site, and a column each for several."""

import shutil
from collections.abc import Sequence
from textwrap import fill
from typing import Any

import click
from rich.bar import Bar
from rich.console import Console, Group, RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from ..html.charts import periods_for, totals_in
from ..html.names import decoded
from ..jobs.stats.figures import Figures
from ..jobs.stats.gaps import site_names
from ..jobs.stats.result import Comparison
from ..model.wording import counted, share, shown
from ..values.urls import split_origin
from .terminal import coloured

_ROWS = 5
#: The spaces between two panels.
_GAP = 3
_SHORTEST_BAR = 6
_HEIGHTS = "▁▂▃▄▅▆▇█"

#: A part of the screen. It is empty if it has nothing to say.
Panel = list[RenderableType]


def _line(text: str) -> Text:
    """One line. It is a `Text`, so that rich takes nothing in it for markup."""
    return Text(shown(decoded(text), 500), no_wrap=True, overflow="ellipsis")


def _heading(text: str) -> Text:
    heading = _line(text)
    heading.stylize("bold")
    return heading


def _bars(title: str, rows: Sequence[tuple[str, int, str]], width: int) -> Panel:
    """A row is a name, a count and a note."""
    if not rows:
        return []
    most = max(count for _, count, _ in rows)
    notes = max(len(note) for _, _, note in rows)
    names = [_line(name) for name, _, _ in rows]
    room = width - len(f"{most:,} ") - (notes + 1 if notes else 0) - 1
    name_width = max(min(max(name.cell_len for name in names), room - _SHORTEST_BAR), 4)
    table = Table.grid(padding=(0, 1, 0, 0))
    for name, (_, count, note) in zip(names, rows):
        name.truncate(name_width, overflow="ellipsis")
        # One bar alone would compare nothing.
        bars = [Bar(most, 0, count, width=max(room - name_width, 1))] if len(rows) > 1 else []
        figures = [Text(f"{count:,}", justify="right"), *([Text(note)] if notes else [])]
        table.add_row(name, *bars, *figures)
    return [_heading(title), table]


def _largest(title: str, field: str, items: Sequence[Any], site: Figures, width: int) -> Panel:
    if field.startswith("sections") and len(items) == 1:  # It is the whole site.
        return []
    if field in site.approximate:
        title += " (approximate)"
    rows = [(item.name, item.urls, getattr(item, "newest", None) or "") for item in items[:_ROWS]]
    return _bars(title, rows, width)


def _block(level: int, floor: int) -> str:
    """The part of a column that is in one line. Both numbers are in eighths of a line."""
    if level > floor:
        return _HEIGHTS[min(level - floor, 8) - 1]
    return " " if floor else "·"


def _activity(site: Figures, width: int) -> Panel:
    """A chart of upright columns, three lines high. rich draws only bars that lie flat."""
    periods = periods_for([site.published_by_month], width - 1)
    counts = totals_in(periods, site.published_by_month)
    if sum(map(bool, counts)) < 2:
        return []
    peak = max(counts)
    column_width = width // len(periods)
    levels = [max(round(24 * count / peak), 1) if count else 0 for count in counts]
    lines = [
        "".join(_block(level, floor) * column_width for level in levels) for floor in (16, 8, 0)
    ]
    first, last = (period.label[-8:].lstrip() for period in (periods[0], periods[-1]))
    lines.append(first + last.rjust(column_width * len(periods) - len(first)))
    title = f"Published (peak: {peak:,} in {periods[counts.index(peak)].label})"
    return [_heading(title), *map(_line, lines)]


def _facts(site: Figures) -> Panel:
    facts: dict[str, dict[Any, int]] = {
        "hosts": site.hosts if len(site.hosts) > 1 else {},
        "languages": site.languages if len(site.languages) > 1 else {},
        "with": site.coverage,
        "depth": site.depth,
        "changefreq": site.changefreq,
        "priority": site.priority,
    }
    table = Table.grid(Column(width=11), Column(ratio=1), expand=True)
    for name, counts in facts.items():
        about = "~" if name in site.approximate else ""
        parts = [f"{key}: {about}{share(n, site.urls)}" for key, n in counts.items() if n]
        if parts:
            table.add_row(_heading(name), _line(", ".join(parts[:20])))
    return [table] if table.rows else []


def _headline(site: Figures, name: str, width: int) -> Panel:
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
    return [_heading(name), *map(_line, lines)]


def _newest(site: Figures) -> Panel:
    lines = [f"{page.date[:10]} {split_origin(page.loc)[1] or '/'}" for page in site.newest[:3]]
    return [_heading("Newest pages"), *map(_line, lines)] if lines else []


def _panels(site: Figures, width: int) -> list[Panel]:
    by_sitemap = site.sections_by_sitemap
    return [
        _largest("Topics", "topics", site.topics, site, width),
        _largest("Sections by path", "sections", site.main_sections, site, width),
        _largest("Sections by sitemap", "sections_by_sitemap", by_sitemap, site, width),
        _largest("URL templates", "templates", site.templates, site, width),
        _activity(site, width),
    ]


def _gaps(comparison: Comparison, client: str, width: int) -> Panel:
    rivals = len(comparison.sites) - 1
    rows = [
        (gap.name, gap.urls, f"at {len(gap.competitors)} of {rivals}, against {gap.own_urls:,}")
        for gap in comparison.gaps[: _ROWS * 2]
    ]
    title = "Possible gaps" if comparison.sites[0].report.unread else "Gaps"
    return _bars(f"{title} of {client}, in competitors' pages", rows, width)


def _print(panels: Sequence[Panel], width: int) -> None:
    """Print panels side by side, each `width` wide, and then an empty line."""
    if not any(panels):
        return
    grid = Table.grid(*(Column(width=width + _GAP) for _ in panels))
    grid.add_row(*(Padding(Group(*panel), (0, _GAP, 0, 0)) for panel in panels))
    console = Console(width=len(panels) * (width + _GAP), legacy_windows=False)
    # click prints the lines, so that colour follows the same rules as in every other message.
    for line in console.render_lines(grid, pad=False):
        parts = (
            coloured(text, "note") if style and style.bold else text for text, style, _ in line
        )
        click.echo("".join(parts).rstrip())
    click.echo()


def show(comparison: Comparison) -> None:
    """Print the findings, the gaps, and each site's figures."""
    sites = comparison.sites
    names = site_names(comparison.sites)
    terminal = shutil.get_terminal_size((100, 24)).columns
    columns = min(max(terminal, 60), 60 * max(len(sites), 2))
    across = max(min(len(sites), (columns + _GAP) // 36), 2)
    width = (columns - _GAP * (across - 1)) // across

    for sentence in comparison.findings:
        click.echo(fill(decoded(sentence), min(columns, 100), subsequent_indent="  "))
    click.echo()
    gaps_width = min(columns, 72)
    _print([_gaps(comparison, names[0], gaps_width)], gaps_width)
    if len(sites) == 1:
        [site] = sites
        _print([_headline(site, names[0], columns)], columns)
        panels = list(filter(None, _panels(site, width)))
        for start in range(0, len(panels), 2):
            _print(panels[start : start + 2], width)
        _print([_facts(site) + _newest(site)], columns)
        return
    by_site = [
        [_headline(site, name, width), *_panels(site, width), _facts(site)]
        for site, name in zip(sites, names)
    ]
    for start in range(0, len(sites), across):
        for row in zip(*by_site[start : start + across]):
            _print(row, width)
