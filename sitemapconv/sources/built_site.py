"""Lists the pages of a folder of HTML files, such as a site generator builds."""

import os
import re
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

from msgspec.structs import replace

from ..formats import FORMATS
from ..formats.context import ReadContext
from ..formats.links.head import Head, head_length, head_of
from ..model.entries import Alternate, Entry, Image
from ..model.errors import SourceError
from ..model.limits import Limits
from ..model.wording import shown
from ..parse.decoding import as_utf8
from ..parse.events import Document, Entries, Event, Finished, Reported, Started
from ..values.columns import in_batches
from ..values.kinds import DATE, LINK
from ..values.seen import Seen
from ..values.text import parse_html
from ..values.urls import normalise

_FIELDS = frozenset(("title", "lastmod", "alternates", "images"))
_PAGE = r"(?i)\.html?\Z"
_INDEX = r"(?<![^/])index\.html?\Z"
_ERROR_PAGE = r"(?:\A|/)404(?:/index)?\.html?\Z"
_FIRST_READ = 2**14


class BuiltSite:
    """One folder. It counts the files that it leaves out, by the reason."""

    def __init__(self, folder: str, base_url: str, limits: Limits) -> None:
        self._folder = folder
        self._base = base_url.rstrip("/") + "/"
        self._context = ReadContext(folder, self._base, limits=limits)
        self._left_out: Counter[str] = Counter()
        self._examples: dict[str, str] = {}
        self._listed = Seen()

    def events(self) -> Iterator[Event]:
        """The folder as one document. Raises if it has no HTML file."""
        document = Document(self._folder, self._base, True, format=FORMATS["html"], columns=_FIELDS)
        yield Started(document)
        count, context = 0, self._context
        for names in in_batches(self._names(self._folder, "")):
            entries = list(filter(None, map(self._entry, names)))
            count += len(entries)
            yield Reported(document, context.take_diagnostics())
            yield from [Entries(document, entries)] if entries else ()
        if not (count or self._left_out or context.first_loss):
            raise SourceError("this folder has no HTML files", self._folder)
        yield Reported(document, context.take_diagnostics())
        yield Finished(replace(document, entries=count))

    def notes(self) -> list[str]:
        """What was left out, once the events have ended."""
        parts = [f"{n:,} {why} ({shown(self._examples[why])})" for why, n in self._left_out.items()]
        return [f"left out of {self._folder}: " + ", ".join(parts)] if parts else []

    def _leave_out(self, why: str, name: str) -> None:
        self._left_out[why] += 1
        self._examples.setdefault(why, name)

    def _names(self, folder: str, prefix: str) -> Iterator[str]:
        """The HTML files below a folder, in order, with each folder's own page first."""
        try:
            found = sorted(os.scandir(folder), key=lambda f: (f.name != "index.html", f.name))
        except OSError as error:
            self._context.problem("entry-unreadable", None, f"{prefix or folder}: {error.strerror}")
            return
        for file in found:
            name, is_page = prefix + file.name, re.search(_PAGE, file.name)
            if file.name.startswith(".") or not (is_page or file.is_dir()):
                continue
            if file.is_symlink() and (file.is_dir() or not self._is_inside(file.path)):
                self._leave_out("behind a link", name)
            elif file.is_dir():
                yield from self._names(file.path, name + "/")
            elif file.is_file():
                yield name

    def _is_inside(self, path: str) -> bool:
        return os.path.realpath(path).startswith(os.path.join(os.path.realpath(self._folder), ""))

    def _start_of(self, name: str) -> bytes:
        with open(os.path.join(self._folder, name), "rb") as file:
            data = file.read(_FIRST_READ)
            if (length := head_length(data)) is None:
                data += file.read(self._context.limits.entry_bytes)
                length = head_length(data)
        return data[:length]

    def _entry(self, name: str) -> Entry | None:
        url = self._base + quote(os.fsencode(re.sub(_INDEX, "", name)), "/!$&'()*+,;=:@")
        try:
            start = self._start_of(name)
        except OSError as error:
            self._context.problem("entry-unreadable", None, f"{name}: {error.strerror}")
            return None
        head = head_of(parse_html(as_utf8(start)), url)
        if why := _why_not(name, url, start, head):
            self._leave_out(why, name)
            return None
        loc = head.canonical or url
        if self._listed.add_all([loc]):  # As index.htm beside index.html.
            self._leave_out("with a URL that is listed already", name)
            return None
        value, self._context.source = self._context.value, os.path.join(self._folder, name)
        image = head.image and value(LINK, "og:image", head.image, 1)
        links = ((value(LINK, "hreflang", a.href, 1), a.hreflang) for a in head.alternates)
        entry = Entry(
            loc,
            lastmod=value(DATE, "the modified date", head.modified, 1) if head.modified else None,
            title=head.title,
            alternates=tuple(Alternate(href, language) for href, language in links if href),
            images=(Image(image),) if image else (),
            source=self._folder,
        )
        self._context.source = self._folder
        return entry


def _why_not(name: str, url: str, start: bytes, head: Head) -> str | None:
    if re.search(_ERROR_PAGE, name):
        return "for errors"
    if start.strip() and b"<" not in start:  # As a file that proves who owns the site.
        return "without HTML"
    if head.refresh and _page_key(head.refresh) != _page_key(url):
        return "that redirect"
    if head.noindex:
        return "with noindex"
    if head.canonical and head.canonical != url and _page_key(head.canonical) != _page_key(url):
        return "with another canonical"
    return None


def _page_key(url: str) -> str:
    """Hosts serve one file as /a, /a/, /a.html or /a/index.html. Its canonical says which."""
    return re.sub(r"(?:/index)?\.html?\Z|/\Z", "", normalise(url))
