"""Lists the pages of a folder of HTML files, such as a site generator builds."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from urllib.parse import quote

from msgspec.structs import replace

from ..formats import FORMATS
from ..formats.problem_log import ProblemLog
from ..formats.webpage.entry import PAGE_FIELDS, page_entry
from ..formats.webpage.page import WebPage, read_page
from ..model.entries import Entry
from ..model.errors import SourceError
from ..model.limits import Limits
from ..model.wording import counted, option, shown
from ..parse.events import Document, Entries, Event, Finished, Reported, Started
from ..values.columns import in_batches
from ..values.seen import Seen
from ..values.urls import normalise, split_origin
from .error_pages import is_error_page

_SUFFIX = r"\.(?i:[sx]?html?)\Z"
_INDEX = r"(?<![^/])index\.s?html?\Z"
_INDEX_NAMES = ("index.html", "index.htm", "index.shtml")


class BuiltSite:
    """One folder. It counts the files that it leaves out, by the reason."""

    def __init__(self, folder: str, base_url: str, limits: Limits) -> None:
        self._folder = folder
        self._base = base_url.rstrip("/") + "/"
        self._limits = limits
        self._log = ProblemLog(folder, limits)
        self._left_out: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._listed = Seen()
        self._now = datetime.now(UTC)
        #: How many pages have their canonical on each origin.
        self._canonical_origins: Counter[str] = Counter()

    def events(self) -> Iterator[Event]:
        """The folder as one document. Raises if it has no HTML file, or is another site's."""
        format = FORMATS["html"]
        document = Document(self._folder, self._base, True, format=format, columns=PAGE_FIELDS)
        yield Started(document)
        count = 0
        for names in in_batches(self._names(self._folder, "")):
            entries = list(filter(None, map(self._entry, names)))
            count += len(entries)
            yield Reported(document, self._log.take_diagnostics())
            if entries:
                yield Entries(document, entries)
        if not (count or self._left_out or self._log.first_loss):
            raise SourceError("this folder has no HTML files", self._folder)
        self._check_origin(count)
        yield Reported(document, self._log.take_diagnostics())
        yield Finished(replace(document, entries=count))

    def notes(self) -> list[str]:
        """What was left out, once the events have ended."""
        parts = [f"{n:,} {why} ({shown(self._examples[why])})" for why, n in self._left_out.items()]
        return [f"left out of {self._folder}: " + ", ".join(parts)] if parts else []

    def _check_origin(self, listed: int) -> None:
        """Raise if the site was built for another address than the one that was given."""
        origins, own = self._canonical_origins, split_origin(self._base)[0]
        # A few pages may be copies of articles elsewhere, among many that have no canonical.
        if own in origins or origins.total() <= listed:
            return
        origin, count = origins.most_common(1)[0]
        raise SourceError(
            f"the canonical links of {counted(count, 'page')} name {shown(origin)}, and none names "
            f"{own}; correct {option('base_url')}, or build the site for that address",
            self._folder,
        )

    def _leave_out(self, why: str, name: str) -> None:
        self._left_out[why] += 1
        self._examples.setdefault(why, name)

    def _names(self, folder: str, prefix: str) -> Iterator[str]:
        """The HTML files below a folder, in order, with each folder's own page first."""
        try:
            found = sorted(os.scandir(folder), key=lambda f: (f.name != "index.html", f.name))
        except OSError as error:
            self._log.problem("entry-unreadable", None, f"{prefix or folder}: {error.strerror}")
            return
        for file in found:
            name = prefix + file.name
            if file.is_dir():
                if file.name.startswith(".") and not (prefix and _has_index(file.path)):
                    continue  # It is a tool's folder such as .git, and no page such as tags/.net/.
            elif not re.search(_SUFFIX, file.name):
                continue
            if file.name.startswith(".") and not file.is_dir():
                self._leave_out("hidden", name)
            elif file.is_symlink() and (file.is_dir() or not self._is_inside(file.path)):
                self._leave_out("behind a link", name)
            elif file.is_dir():
                yield from self._names(file.path, name + "/")
            elif file.is_file():
                yield name

    def _is_inside(self, path: str) -> bool:
        return os.path.realpath(path).startswith(os.path.join(os.path.realpath(self._folder), ""))

    def _entry(self, name: str) -> Entry | None:
        url = self._base + quote(os.fsencode(re.sub(_INDEX, "", name)), "/!$&'()*+,;=:@")
        path = os.path.join(self._folder, name)
        try:
            with open(path, "rb") as file:
                size = min(os.fstat(file.fileno()).st_size, self._limits.whole_bytes)
                body = file.read(size)
        except OSError as error:
            self._log.problem("entry-unreadable", None, f"{name}: {error.strerror}")
            return None
        page = read_page(body, url)
        why = self._why_not_indexable(name, url, body, page)
        if not why and page.canonicals:
            self._canonical_origins[split_origin(page.canonicals[0])[0]] += 1
            if not all(_is_same_file(canonical, url) for canonical in page.canonicals):
                why = "with another canonical"
        loc = page.canonicals[0] if page.canonicals else url
        if not why and self._listed.add_all([loc]):  # As index.htm beside index.html.
            why = "with a URL that is listed already"
        if why:
            self._leave_out(why, name)
            return None
        entry, problems = page_entry(page, loc, self._folder, path)
        self._log.diagnostics += problems
        return entry

    def _why_not_indexable(self, name: str, url: str, body: bytes, page: WebPage) -> str | None:
        if is_error_page(self._folder, name, page.title):
            return "for errors"
        if b"<" not in body and body.strip():  # As a file that proves who owns the site.
            return "without HTML"
        if page.refresh and not _is_same_file(page.refresh, url):
            return "that redirect"
        if page.forbids_indexing(self._now):
            return "with noindex"
        return None


def _has_index(folder: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, name)) for name in _INDEX_NAMES)


def _is_same_file(first: str, second: str) -> bool:
    """Hosts serve one file as /a, /a/, /a.html or /a/index.html. Its canonical says which."""
    if first == second:
        return True
    ending = rf"(?:/index)?{_SUFFIX}|/\Z"
    return re.sub(ending, "", normalise(first)) == re.sub(ending, "", normalise(second))
