"""The pages of one side of a migration, and where each is on its site."""

import re
from collections import Counter, defaultdict

from ...model.entries import Alternate
from ...parse.events import Entries
from ...run import Run
from ...values.urls import normalise, normalise_all, without_credentials


def host_and_path(url: str) -> tuple[str, str]:
    """A normalised URL's host, without its port or `www.`, and all that follows the port."""
    _, _, host, path = url.split("/", 3)
    return host.removeprefix("www.").rsplit(":", host[-1] != "]")[0], "/" + path


class SitePages:
    """Each page once, by its number. A path starts with its host, unless that is the main one."""

    def __init__(self, run: Run) -> None:
        self.urls: list[str] = []
        #: What the run's rewriting made of a page's URL, if it changed it.
        self.rewritten: dict[int, str] = {}
        self._numbers: dict[str, int] = {}
        titles: dict[int, str] = {}
        alternates: dict[int, tuple[Alternate, ...]] = {}
        for event in run.checked_events():
            if isinstance(event, Entries):
                urls = event.originals or [entry.loc for entry in event.entries]
                for entry, url, key in zip(event.entries, urls, normalise_all(urls)):
                    if entry.kind == "page" and key not in self._numbers:
                        number = self._numbers[key] = len(self.urls)
                        self.urls.append(without_credentials(url))
                        if entry.loc != url:
                            self.rewritten[number] = without_credentials(entry.loc)
                        if title := entry.title or (entry.news and entry.news.title):
                            titles[number] = title
                        if entry.alternates:
                            alternates[number] = entry.alternates
        self.hosts = Counter(host_and_path(key)[0] for key in self._numbers)
        main = (host for host, count in self.hosts.items() if count >= 0.8 * len(self.urls))
        self._main = next(main, None)
        self.keys = list(self._numbers)
        self._titles = _without_site_name(titles)
        #: For each page with `hreflang` links, itself and its translations, by lower-case tag.
        self.translations = self._translations(alternates) if alternates else {}

    def _translations(
        self, alternates: dict[int, tuple[Alternate, ...]]
    ) -> dict[int, dict[str, int]]:
        # The run's rules rewrite a link as they do the page that it leads to.
        by_url = {self.rewritten.get(number, url): number for number, url in enumerate(self.urls)}
        translations: dict[int, dict[str, int]] = defaultdict(dict)
        languages: dict[int, str] = {}
        for number, links in alternates.items():
            for link in links:
                tag = (link.hreflang or "").lower().replace("_", "-")
                page = by_url.get(link.href)
                if page is None:
                    page = self.find(normalise(link.href))
                if page is not None and tag not in ("", "x-default"):
                    translations[number][tag] = page
                    languages[page] = tag
        # A page that does not link to itself is in the language that the others say it is in.
        for number in translations.keys() & languages.keys():
            translations[number].setdefault(languages[number], number)
        return dict(translations)

    def __len__(self) -> int:
        return len(self.urls)

    def __getitem__(self, number: int) -> tuple[str, str | None]:
        """A page's path, and its title if it has one."""
        return self.path(self.keys[number]), self._titles.get(number)

    def path(self, key: str) -> str:
        """The path of a normalised URL."""
        host, path = host_and_path(key)
        return path if host == self._main else f"/{host}{path}"

    def find(self, key: str) -> int | None:
        """The page at a normalised URL."""
        return self._numbers.get(key)


def _without_site_name(titles: dict[int, str]) -> dict[int, str]:
    """`About | Acme` is `About` if most titles have `Acme` as a part."""
    split = re.compile(r" [-|–—·»] ").split
    counts = Counter[str]()
    for parts in map(split, titles.values()):
        if len(parts) > 1:
            counts.update(parts)
    shared = {part for part, count in counts.items() if count > max(len(titles) / 2, 1)}
    if not shared:
        return titles
    return {
        number: " ".join(part for part in split(title) if part not in shared)
        for number, title in titles.items()
    }
