"""The pages of one side of a migration, and where each is on its site."""

import re
from collections import Counter

from ...parse.events import Entries
from ...run import Run
from ...values.urls import normalise_all, without_credentials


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
        self.hosts = Counter(host_and_path(key)[0] for key in self._numbers)
        main = (host for host, count in self.hosts.items() if count >= 0.8 * len(self.urls))
        self._main = next(main, None)
        self.keys, self._titles = list(self._numbers), _without_site_name(titles)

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
    counts = Counter(p for title in titles.values() if len(ps := split(title)) > 1 for p in ps)
    shared = {part for part, count in counts.items() if count > max(len(titles) / 2, 1)}
    for number, title in titles.items() if shared else ():
        titles[number] = " ".join(part for part in split(title) if part not in shared)
    return titles
