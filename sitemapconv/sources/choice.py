"""Which child sitemaps the options `sitemaps` and `skip_old_sitemaps` choose."""

from ..model.entries import Entry
from ..options import Settings
from ..parse.events import Document, Entries
from ..values.patterns import matcher, moment, precedes


class SitemapChoice:
    """Chooses sitemaps, and counts those that it passes over."""

    def __init__(self, options: Settings) -> None:
        self._matches = matcher(options["sitemaps"])
        since = options["since"] if options["skip_old_sitemaps"] else None
        self._since = None if since is None else moment(since, "since")
        #: Whether a pattern has matched any sitemap.
        self.has_matched = False
        self.passed_over = 0

    def matches(self, url: str) -> bool:
        """Whether the patterns choose a sitemap. Without any, every one is chosen."""
        is_chosen = not self._matches or self._matches(url)
        self.has_matched |= is_chosen
        return is_chosen

    def lists(self, child: Entry) -> bool:
        """Whether a child that is not followed stays in the result."""
        return self.matches(child.loc) and not self._is_old(child)

    def _is_old(self, child: Entry) -> bool:
        return bool(self._since and child.lastmod and precedes(child.lastmod, self._since))

    def children_to_open(
        self, children: list[Entry], index: Document, all_chosen: bool
    ) -> list[Entry]:
        """Those that are chosen, and those that may be indexes and so lead to chosen ones."""

        def is_wanted(child: Entry) -> bool:
            if self._is_old(child):
                return False
            name = child.loc.rpartition("/")[2].lower()
            may_be_index = index.format.family == "robots" or "index" in name
            return all_chosen or may_be_index or self.matches(child.loc)

        wanted = list(filter(is_wanted, children))
        self.passed_over += len(children) - len(wanted)
        return wanted

    def pages_of(self, event: Entries) -> Entries:
        """A snapshot remembers the sitemap of each page, so the patterns can choose in it too."""
        document = event.document
        if not self._matches or document.parent or not document.format.is_snapshot:
            return event
        sources = {entry.source for entry in event.entries}
        chosen = {s for s in sources if s is None or s == document.source or self.matches(s)}
        return event.only(entry.source in chosen for entry in event.entries)
