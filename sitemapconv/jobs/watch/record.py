"""What is known of one site, and what the result of each of its documents means for that.

Nothing here fetches. The caller reports each document to a `SiteRecord`: `row` names it, `stage`
takes its events if its body has changed, and `conclude` takes its outcome. `store` ends the run.
"""

from collections.abc import Callable, Iterable
from datetime import datetime

from msgspec.structs import replace

from ...model.diagnostics.report import Report
from ...model.errors import SitemapError, kind_of
from ...model.wording import counted
from ...parse.events import Event
from ...values.urls import split_origin
from . import validators
from .disappearance import MASS, end_outage, find_outages
from .pages import Update
from .staging import Staging
from .state import LINKS, SitemapRow, SiteRow, State, is_a_week_ago, timestamp


class SiteRecord:
    """One run's changes to the rows of a site. The file is not changed until `store`."""

    def __init__(self, site: SiteRow, state: State, report: Report, most_documents: int) -> None:
        self.site = site
        self._state = state
        self._report = report
        self._most_documents = most_documents
        self._stored = state.sitemaps(site)
        self.rows = {url: replace(row) for url, row in self._stored.items()}
        self.robots = split_origin(site.url)[0] + "/robots.txt"
        self.links = site.url + LINKS
        #: The documents that a run starts from, and when they were last searched for.
        self.roots = site.roots.splitlines()
        self.searched = site.searched
        #: The failures of this run, by URL.
        self.errors: dict[str, SitemapError] = {}
        #: The sitemaps whose pages are now the staged ones, each with its stamp if it has one.
        self._replaced: dict[int, datetime | None] = {}
        self._has_lost_a_root = False

    def row(self, url: str, parent: str | None) -> SitemapRow:
        """The row of a document, which `parent` lists unless it is a root."""
        if url not in self.rows:
            row = SitemapRow(next(self._state.sitemap_ids), self.site.id, url)
            row.is_baseline = self.rows[parent].is_baseline if parent else not self.site.searched
            self.rows[url] = row
        return self.rows[url]

    def stage(self, row: SitemapRow, events: Iterable[Event]) -> SitemapError | None:
        """Take the events of a body that has changed. Give the error, if it was not read whole."""
        staging = Staging(self._state.database, row, self._most_documents + 1)

        def work() -> None:
            staging.read(events, self._report)
            if staging.document.entries or not staging.error:
                staging.finish()
                self._replaced[row.id] = staging.stamp

        self._state.write(work)
        if staging.error and row.id in self._replaced:
            validators.forget(row)
        return staging.error

    def forget_pages_outside(self, row: SitemapRow, is_inside: Callable[[str], bool]) -> None:
        """A state of release 2.0 has the pages of the whole site, though a folder was named."""

        def work() -> None:
            stored = self._state.rows("SELECT url FROM pages WHERE sitemap = ?", row.id)
            outside = [(row.id, url) for (url,) in stored if not is_inside(url)]
            query = "DELETE FROM pages WHERE sitemap = ? AND url = ?"
            self._state.database.executemany(query, outside)

        self._state.write(work)

    def conclude(
        self, row: SitemapRow, parent: str | None, error: SitemapError | None
    ) -> tuple[list[str], SitemapError | None]:
        """Take a document's outcome. Give the children to read, and the error if it counts."""
        is_absent = kind_of(error) == "absent"
        is_robots = row.url == self.robots
        if is_absent and not row.absent_since and parent in (None, self.robots):
            self._has_lost_a_root = True
        row.absent_since = (row.absent_since or timestamp()) if is_absent else None
        is_gone = is_a_week_ago(row.absent_since)
        if is_gone:
            # These pages have had their week, and are not given another when they now vanish.
            for below in self._listed_rows([row.url]).values():
                below.missing_since = row.absent_since
            self._empty(row)
        if is_absent and (is_robots or (is_gone and row.url not in (self.site.url, self.links))):
            error = None
        row.failing_since = (row.failing_since or timestamp()) if error else None
        # The children of an index that is out of reach are left alone, and keep their pages.
        is_out_of_reach = error and not is_robots and row.id not in self._replaced
        return ([] if is_out_of_reach else row.child_urls), error

    @property
    def is_search_due(self) -> bool:
        """Whether the weekly search for the site's sitemaps is due."""
        return not self.searched or is_a_week_ago(self.searched)

    @property
    def may_have_moved(self) -> bool:
        """Whether a sitemap has just vanished, or none is left. An outage is no cause to guess."""
        if any(kind_of(error) != "absent" for error in self.errors.values()):
            return False
        if self._has_lost_a_root:
            return True
        is_different = bool(self._replaced) or not self._has_a_sitemap()
        return is_different and not self.lists_pages(self.roots)

    def has_changed(self, url: str) -> bool:
        """Whether this run has found a document to be new or different."""
        return url in self.rows and self.rows[url].id in self._replaced

    def drop_absent_roots(self, urls: Iterable[str]) -> None:
        """Forget those of some roots that are absent, because others have taken their place."""
        for url in urls:
            if url in self.rows and self.rows[url].absent_since:
                self.roots.remove(url)
                self.errors.pop(url, None)

    def lists_pages(self, roots: list[str]) -> bool:
        """Whether some roots lead to a feed, or to a sitemap that has pages."""
        rows = self._listed_rows(roots).values()
        return any((row.pages or row.is_rolling) and not row.absent_since for row in rows)

    def store(self, first_reason: str | None = None) -> None:
        """Store the site's pages, changes and result. The caller holds a transaction.

        `first_reason` is a cause of failure that concerns the whole site.
        """
        site = self.site
        listed = self._listed_rows(self.roots)
        reasons = {url: error.reason for url, error in self.errors.items()}
        if site.baseline or any(row.pages for row in listed.values()):
            for url, reason in self._update(listed).items():
                reasons.setdefault(url, reason)
        for row in listed.values():
            if row.skipped:
                reasons.setdefault(row.url, f"{counted(row.skipped, 'entry')} had to be skipped")
        if not reasons and not self._has_a_sitemap():
            reasons[site.url] = "none of its sitemaps is there"
        if not reasons and not site.baseline:
            reasons[site.url] = "it lists no pages; the first run that finds some is the baseline"
        lines = [
            why if url in (site.url, self.links) else f"{url}: {why}"
            for url, why in reasons.items()
        ]
        if first_reason:
            lines.insert(0, first_reason)
        more = f" (and {len(lines) - 1:,} more)" if len(lines) > 1 else ""
        site.error = lines[0] + more if lines else None
        site.checked = timestamp()
        self._state.save(site)
        for id in self._replaced:
            self._state.rows("DELETE FROM staged WHERE sitemap = ?", id)

    def _update(self, listed: dict[str, SitemapRow]) -> dict[str, str]:
        """Store the pages and the changes. Give the reason for each mass disappearance."""
        site = self.site
        rows = list(self.rows.values())
        site.baseline = site.baseline or timestamp()
        site.roots = "\n".join(self.roots)
        site.searched = self.searched
        for row in rows:
            if row.url not in listed:
                self._empty(row)
            if row.url not in self._stored:
                self._state.save(row)
        baselines = {row.id for row in rows if self._is_baseline_reading(row)}
        update = Update(self._state.database, site, rows, self._replaced, baselines)
        update.replace_pages()
        turnovers = update.turnovers({row.id: row.pages for row in self._stored.values()})
        is_empty = not any(row.pages for row in rows if not row.is_rolling)
        outages = find_outages(rows, turnovers, is_empty)
        holds_removals = bool(outages) or any(map(_may_hide_pages, listed.values()))
        update.record_changes(holds_removals)
        for row in rows:
            row.is_baseline = row.is_baseline and self._is_baseline_unfinished(row)
            if not holds_removals:
                end_outage(row)
            self._save(row, row.url in listed)
        return outages

    def _is_baseline_reading(self, row: SitemapRow) -> bool:
        """Whether a document's pages are only recorded in this run, and are not new."""
        before = self._stored.get(row.url)
        if row.is_baseline and before and (before.digest or row.is_crawl):
            # It gave next to nothing at first. That was an outage if a mass of pages now appears.
            return not row.is_rolling and row.pages - before.pages >= MASS
        return row.is_baseline

    def _is_baseline_unfinished(self, row: SitemapRow) -> bool:
        if row.failing_since:
            return not (row.format and is_a_week_ago(row.failing_since))
        gave_next_to_nothing = row.pages + len(row.child_urls) <= row.skipped
        gave_next_to_nothing |= row.is_crawl and row.pages == 1  # It may be a maintenance page.
        is_sitemap = row.url != self.robots
        return is_sitemap and gave_next_to_nothing and not is_a_week_ago(self.site.baseline)

    def _save(self, row: SitemapRow, is_listed: bool) -> None:
        state = self._state
        if not is_listed and not state.rows(
            "SELECT 1 FROM pages WHERE sitemap = ? LIMIT 1", row.id
        ):
            state.rows("DELETE FROM sitemaps WHERE id = ?", row.id)
        elif row != self._stored.get(row.url):
            state.save(row)

    def _empty(self, row: SitemapRow) -> None:
        if row.pages:
            self._replaced[row.id] = None
        validators.forget(row)
        row.children = ""
        row.pages = row.skipped = 0
        row.is_baseline = False

    def _listed_rows(self, roots: list[str]) -> dict[str, SitemapRow]:
        """The documents that the roots lead to, whether or not they could be read."""
        listed: dict[str, SitemapRow] = {}
        waiting = list(roots)
        while waiting:
            url = waiting.pop()
            if (row := self.rows.get(url)) and url not in listed:
                listed[url] = row
                waiting += row.child_urls
        return listed

    def _has_a_sitemap(self) -> bool:
        rows = self._listed_rows(self.roots).values()
        return any(row.url != self.robots and not row.absent_since for row in rows)


def _may_hide_pages(row: SitemapRow) -> bool:
    """Whether a document has lately begun to fail, so that a missing page may have moved there."""
    is_failing = row.failing_since is not None and not is_a_week_ago(row.failing_since)
    return is_failing and bool(row.pages or row.children or not row.is_baseline)
