"""Puts the figures of one or several sites into sentences, a page and a workbook."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from itertools import chain, islice, zip_longest
from typing import Any

from msgspec.structs import replace

from ...html.charts import periods_for, totals_in
from ...html.names import listed, source_name
from ...model.errors import SitemapError
from ...model.wording import counted, share, shown
from ...values.urls import split_origin, without_credentials
from .figures import Figures, Gap
from .gaps import MOST_GAPS, pages_behind, site_names, unrelated
from .topics import distinct
from .words import phrase_of

_TOPICS_ON_PAGE = 60
_TOPICS_IN_WORKBOOK = 500
# Each sheet's list among the figures, and the fields of its items.
_SHEETS = {
    "Sites": (
        "",
        "urls unique_urls sitemaps language_count published_per_week changed_in_30_days undated "
        "stamped_urls burst_urls complete approximate",
    ),
    "Topics": ("topics", "name urls newest recent examples"),
    "Rising topics": ("rising", "name urls newest recent examples"),
    "Sections": ("sections", "name urls newest"),
    "Templates": ("templates", "name urls"),
    "Newest pages": ("newest", "date loc title"),
}


def _quoted(topics: Sequence[Any]) -> str:
    return listed(f"“{shown(topic.name)}”" for topic in topics[:3])


def findings(sites: Sequence[Figures], failures: Mapping[int, SitemapError]) -> list[str]:
    """What matters most, in a few sentences."""
    names = site_names(sites)
    has_client = 0 not in failures
    if len(sites) == 1:
        said = list(_alone(sites[0], names[0]))
    else:
        said = list(_compared(sites, names, has_client))
    if rising := [(site, name) for site, name in zip(sites, names) if site.rising]:
        site, name = max(rising, key=lambda pair: pair[0].rising[0].recent)
        said.append(f"In the last 90 days, {name} has turned to {_quoted(site.rising)}.")
    if partial := [name for site, name in zip(sites, names) if not site.complete]:
        said.append(f"Parts of {listed(partial)} could not be read, so pages may be missing.")
    if not has_client:
        said.append("The first site could not be read, so its gaps are not known.")
    if others := [_failed_name(n, error) for n, error in failures.items() if n != 0]:
        said.append(f"This leaves out {listed(others)}, which could not be read.")
    return said


def _failed_name(position: int, error: SitemapError) -> str:
    """The host or the file at which a competitor failed."""
    if not error.source:
        return f"competitor {position}"
    origin, _ = split_origin(without_credentials(error.source))
    host = origin.partition("://")[2].removeprefix("www.")
    return shown(host) or source_name(error.source)


def _alone(site: Figures, name: str) -> Iterator[str]:
    languages = f" in {site.language_count} languages" if site.language_count > 1 else ""
    size = f"{name} lists {counted(site.unique_urls, 'page')}{languages}."
    sections = site.main_sections
    if len(sections) > 1 and (largest := sections[0]).name != "/":
        size += (
            f" The largest section is {shown(largest.name)}, with {share(largest.urls, site.urls)}."
        )
    yield size
    if site.topics:
        yield f"It has the most pages on {_quoted(site.topics)}."
    if site.published_per_week:
        yield f"New pages in the last 90 days come to {_pace(site)} a week."
    elif site.published_per_week is not None:
        latest = f" The latest change was on {site.newest[0].date[:10]}." if site.newest else ""
        yield f"It shows no new pages in the last 90 days.{latest}"
    elif site.urls:
        yield "Its sitemaps give no usable dates, so they do not show how fast it publishes."


def _on_gaps(sites: Sequence[Figures], names: list[str]) -> Iterator[str]:
    client = names[0]
    gaps = sites[0].gaps
    strangers = unrelated(sites)
    if gaps and sites[0].report.unread:
        yield f"No gap is certain, because {client} may cover it in a part that could not be read."
        return
    if len(strangers) == len(sites) - 1:
        if gaps:
            yield (
                f"{client} shares hardly any subject with {listed(strangers)}, to judge by their "
                "sitemaps. The gaps show how the sites differ, and may be no advice on what to "
                "write."
            )
        else:
            yield f"The sitemaps show hardly any subject that {client} shares with the others."
        return
    if related := _without(strangers, gaps):
        yield f"{client} has little or nothing on {_quoted(related)}, which its competitors cover."
        widest = max(related, key=lambda gap: gap.urls - gap.own_urls)
        yield (
            f"The widest gap is {_quoted([widest])}: {counted(widest.urls, 'page')} at "
            f"{listed(widest.competitors)}, against {widest.own_urls or 'none'} at {client}."
        )
    elif not gaps:
        yield f"No topic was found that its competitors cover and {client} lacks."
    if strangers:
        yield (
            f"{client} shares hardly any subject with {listed(strangers)}, "
            "whose topics therefore count for less."
        )


def _without(strangers: Sequence[str], gaps: Sequence[Gap]) -> list[Gap]:
    """The gaps that related competitors cover, with only the pages of those."""
    related = []
    for gap in gaps:
        pages = {name: count for name, count in gap.competitors.items() if name not in strangers}
        if pages:
            related.append(replace(gap, competitors=pages, urls=sum(pages.values())))
    return related


def _compared(sites: Sequence[Figures], names: list[str], has_client: bool) -> Iterator[str]:
    first = sites[0]
    rivals = len(sites) - 1
    if has_client:
        yield from _on_gaps(sites, names)
    largest = max(range(1, len(sites)), key=lambda n: sites[n].unique_urls)
    which = ", the largest of the others," if rivals > 1 else ""
    yield (
        f"{names[0]} lists {counted(first.unique_urls, 'page')}, and "
        f"{names[largest]}{which} lists {sites[largest].unique_urls:,}."
    )
    fastest = max(range(len(sites)), key=lambda n: sites[n].published_per_week or 0)
    if sites[fastest].published_per_week:
        lead = f"{names[fastest]} shows the most new pages: {_pace(sites[fastest])} a week"
        is_known = fastest and first.published_per_week is not None
        yield f"{lead}, against {_pace(first)} at {names[0]}." if is_known else f"{lead}."


def _pace(site: Figures) -> str:
    pace = site.published_per_week or 0
    return f"{pace:,.0f}" if pace >= 10 else f"{pace:g}"


def topic_table(sites: Sequence[Figures], most: int) -> list[tuple[str, list[int]]]:
    """The largest topics of each site in turn, with the pages that every site has on them."""
    indexes = [site.topic_index for site in sites]
    in_turn = filter(None, chain.from_iterable(zip_longest(*(i.phrases[:most] for i in indexes))))
    rows = []
    for phrase in islice(distinct(dict.fromkeys(in_turn), indexes), most):
        counts = [index.count(index.pages(phrase)) for index in indexes]
        rows.append((indexes[counts.index(max(counts))].name(phrase), counts))
    return sorted(rows, key=lambda row: -sum(row[1]))


def _gap_table(sites: Sequence[Figures]) -> list[tuple[Gap, list[int]]]:
    """Each gap, with the pages of every competitor, even of one that only mentions it."""
    indexes = [site.topic_index for site in sites[1:]]
    return [
        (gap, [index.count(index.pages(phrase_of(gap.name))) for index in indexes])
        for gap in sites[0].gaps
    ]


def page(sites: Sequence[Figures], failures: Mapping[int, SitemapError]) -> str:
    """The HTML report."""
    from ...html.pages import render

    names = site_names(sites)
    bursts = [Counter[str]() for _ in sites]
    for site, months in zip(sites, bursts):
        for burst in site.bursts:
            months[burst.date[:7]] += burst.urls
    periods = periods_for([*(site.published_by_month for site in sites), *bursts], 60)
    lanes = [
        (name, totals_in(periods, site.published_by_month), totals_in(periods, months))
        for name, site, months in zip(names, sites, bursts)
    ]
    bars = sum(1 for _, counts, _ in lanes for count in counts if count)
    topics = topic_table(sites, _TOPICS_ON_PAGE + 1) if len(sites) > 1 else []
    return render(
        "stats.html",
        sites=sites,
        names=names,
        paces=list(map(_pace, sites)),
        has_client=len(sites) > 1 and 0 not in failures,
        is_unrelated=len(unrelated(sites)) == len(sites) - 1,
        gaps=_gap_table(sites),
        findings=findings(sites, failures),
        may_have_more_gaps=len(sites[0].gaps) == MOST_GAPS,
        topics=topics[:_TOPICS_ON_PAGE],
        has_more_topics=len(topics) > _TOPICS_ON_PAGE,
        has_timeline=bars > 1,
        periods=periods,
        lanes=lanes,
    )


def _gap_row(gap: Gap, rivals: list[str]) -> list[object]:
    counts = map(gap.competitors.get, rivals)
    return [gap.name, len(gap.competitors), gap.own_urls, *counts, *gap.examples[:3]]


def workbook(sites: Sequence[Figures]) -> bytes:
    """The tables, with a sheet for each."""
    from ...formats.table.workbook import MOST_ROWS, Workbook

    book = Workbook()
    names = site_names(sites)

    def sheet(title: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
        book.add_sheet(title, columns)
        book.add_rows(rows)

    def cell(item: object, field: str) -> Any:
        value = getattr(item, field)
        if field in ("newest", "date") and value:
            return date.fromisoformat(value[:10])
        return " ".join(value) if isinstance(value, list) else value

    if len(sites) > 1:
        rows = (_gap_row(gap, names[1:]) for gap in sites[0].gaps)
        sheet("Gaps", ["topic", "competitors", *names, *(f"example {n}" for n in "123")], rows)
        sheet("Gap pages", ["topic", "site", "page"], islice(pages_behind(sites), MOST_ROWS))
        table = topic_table(sites, _TOPICS_IN_WORKBOOK)
        sheet("Topics by site", ["topic", *names], ([name, *counts] for name, counts in table))
    months = sorted({month for site in sites for month in site.published_by_month})
    by_month = ([m, *(site.published_by_month.get(m, 0) for site in sites)] for m in months)
    for title, (field, columns) in _SHEETS.items():
        fields = columns.split()
        items = (
            [name, *(cell(item, column) for column in fields)]
            for name, site in zip(names, sites)
            for item in (getattr(site, field) if field else [site])
        )
        sheet(title, ["site", *fields], items)
    sheet("Published by month", ["month", *names], by_month)
    return b"".join(book.chunks())
