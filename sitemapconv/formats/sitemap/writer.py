"""XML sitemaps and indexes, written a column at a time from the tables in `schema`."""

from collections.abc import Sequence
from functools import partial
from itertools import accumulate, chain, repeat
from typing import Any

from msgspec.structs import replace

from ...model.diagnostics.catalogue import Diagnostic
from ...model.entries import Entry, News, Video
from ...model.limits import MAX_URL_LENGTH, MIN_URL_LENGTH
from ...model.namespaces import OFFICIAL
from ...values.columns import Columns, convert_present, to_columns
from ...values.kinds import Pattern
from ...values.text import DECLARATION, escape_urls, html_to_text
from ...values.urls import encode_urls, split_origin
from ..writer import ListWriter
from .schema import CHILD_SITEMAP, EXTENSIONS, PAGE, Part


class _SitemapWriter(ListWriter):
    part: Part

    def records(self, entries: list[Entry], columns: Columns) -> Sequence[str]:
        columns = dict(columns)
        if (published := columns.get("published")) and "lastmod" not in self.report.losses.dropped:
            modified = columns.get("lastmod", published)
            columns["lastmod"] = [own or other for own, other in zip(modified, published)]
        locs = self._locs(entries, columns["loc"])
        pieces = [[f"    <loc>{loc}</loc>\n" for loc in locs]]
        for child in list(self.part.children.values())[1:]:
            if piece := self._child(child, columns, len(entries), "    ", ""):
                pieces.append(piece)  # type: ignore[arg-type]
        if self.part is PAGE and "extra" in columns:
            pieces.append([self.foreign(extra, "sitemap", "    ") for extra in columns["extra"]])
        name = self.part.name
        records = list(
            map("".join, zip(repeat(f"  <{name}>\n"), *pieces, repeat(f"  </{name}>\n")))
        )
        if all(locs):
            return records
        return [record if loc else "" for record, loc in zip(records, locs)]

    def _locs(self, entries: list[Entry], locs: Sequence[str]) -> Sequence[str]:
        locs = encode_urls(locs)
        lengths = list(map(len, locs))
        if min(lengths) < MIN_URL_LENGTH or max(lengths) > MAX_URL_LENGTH:
            locs = [self._fitted(entry, loc) for entry, loc in zip(entries, locs)]
        return escape_urls(locs)

    def _fitted(self, entry: Entry, loc: str) -> str:
        if len(loc) < MIN_URL_LENGTH and not split_origin(loc)[1]:
            loc += "/"
        if MIN_URL_LENGTH <= len(loc) <= MAX_URL_LENGTH:
            return loc
        self.report.record(Diagnostic("url-length", entry.loc, entry.source))
        return ""

    def _child(
        self, part: Part, fields: Columns, size: int, indent: str, path: str
    ) -> Sequence[str] | None:
        """For each row of `fields`, all its elements of one kind; None if no row has any."""
        if not part.record and part.most == 1:
            return self._elements(part, fields, size, indent, path)
        name = part.into or part.field
        if (held := fields.get(name)) is None:
            return None
        groups = held if part.most > 1 else [() if value is None else (value,) for value in held]
        if max(map(len, groups)) > part.most:
            over = sum(len(group) > part.most for group in groups)
            self.report.losses.add(
                "value", path + name, over, f"only the first {part.most:,} were kept"
            )
            groups = [group[: part.most] for group in groups]
        flat = list(chain.from_iterable(groups))
        inner: Columns = to_columns(flat) if part.record else {part.field: flat}
        texts = self._elements(
            part, inner, len(flat), indent, f"{path}{name}." if part.record else path
        )
        if texts is None:
            return None
        # Join the elements of each row again: `"".join(texts[start:end])`, with the loop in C.
        ends = list(accumulate(map(len, groups)))
        return list(map("".join, map(texts.__getitem__, map(slice, (0, *ends), ends))))

    def _texts(self, part: Part, fields: Columns, path: str) -> Sequence[str] | None:
        """The escaped text of a part in each row, with "" where there is none."""
        if part.kind is None or (values := fields.get(part.field)) is None:
            return None
        write = partial(part.kind.write_all, complain=self.complain(path + part.field))
        return convert_present(write, values, "")

    def _elements(
        self, part: Part, fields: Columns, size: int, indent: str, path: str
    ) -> Sequence[str] | None:
        """One element for each row, or "" where it is absent or cannot be made valid."""
        name = part.name
        texts = self._texts(part, fields, path)
        start = f"{indent}<{name}>"
        end = f"</{name}>\n"
        if not part.attributes and not part.children:
            return texts and [f"{start}{text}{end}" if text else "" for text in texts]

        inner: dict[str, Sequence[str] | None] = {}
        for key, attribute in part.attributes.items():
            values = (
                [attribute.fixed] * size
                if attribute.fixed
                else self._texts(attribute, fields, path)
            )
            inner[key] = values and [f' {key}="{value}"' if value else "" for value in values]
        for key, child in part.children.items():
            inner[key] = self._child(child, fields, size, indent + "  ", path)
        joined = list(map("".join, zip(repeat("", size), *filter(None, inner.values()))))
        if part.children:
            elements = [f"{start}\n{body}{indent}{end}" for body in joined]
        elif part.kind is None:
            elements = [f"{indent}<{name}{attributes}/>\n" for attributes in joined]
        elif texts is None and not any(joined):
            return None
        else:
            elements = self._with_text(part, fields, joined, texts or [""] * size, indent, path)

        # An element is left out unless it has at least one part from each group in `needs`.
        parts = part.attributes | part.children
        needs: list[tuple[str, ...]] = [(key,) for key in parts if parts[key].required]
        if part.one_of:
            needs.append(part.one_of)
        for keys in needs:
            columns = [column for key in keys if (column := inner[key])]
            if any(map(all, columns)):
                continue
            lacking = " or ".join(key.rpartition(":")[2] for key in keys)
            for row in range(size):
                if elements[row] and not any(column[row] for column in columns):
                    elements[row] = ""
                    if part.record or part.kind:
                        label = path[:-1] if part.record else path + part.field
                        self.complain(label)(f"left out for lack of a valid {lacking}")
        return elements

    def _with_text(
        self,
        part: Part,
        fields: Columns,
        attributes: list[str],
        texts: Sequence[str],
        indent: str,
        path: str,
    ) -> list[str]:
        may_be_empty = isinstance(part.kind, Pattern) and part.kind.conforms("")
        given = fields.get(part.field) or [None] * len(texts)
        elements = []
        for value, attribute, text in zip(given, attributes, texts):
            if text or (attribute and may_be_empty and value is None):
                elements.append(f"{indent}<{part.name}{attribute}>{text}</{part.name}>\n")
                continue
            elements.append("")
            if attribute and value is None:
                self.complain(path + part.field)("missing, so its attributes were left out")
        return elements


def _root(name: str, prefixes: Sequence[str]) -> bytes:
    declared = "".join(f'\n        xmlns:{prefix}="{OFFICIAL[prefix]}"' for prefix in prefixes)
    return f'{DECLARATION}<{name} xmlns="{OFFICIAL["sitemap"]}"{declared}>\n'.encode()


class UrlsetWriter(_SitemapWriter):
    """Writes a urlset. Every extension is declared, as the head cannot wait for the entries."""

    part = PAGE
    head = _root("urlset", EXTENSIONS)
    tail = b"</urlset>\n"

    def records(self, entries: list[Entry], columns: Columns) -> Sequence[str]:
        columns = dict(columns)
        if "videos" in columns:
            columns["videos"] = [tuple(self._video(v, e) for v in e.videos) for e in entries]
        if "news" in columns:
            columns["news"] = [e.news and self._news(e.news, e) for e in entries]
        return super().records(entries, columns)

    def _video(self, video: Video, entry: Entry) -> Video:
        """A video from a feed often leaves its title and description to the entry."""
        if (video.title and video.description) or not video.thumbnail_loc:
            return video
        title = video.title or _plain(entry, "title")
        description = video.description or _plain(entry, "summary") or title
        return self._filled(video, "videos", title=title, description=description)  # type: ignore[no-any-return]

    def _news(self, news: News, entry: Entry) -> News:
        if news.title and news.publication_date:
            return news
        title = news.title or _plain(entry, "title")
        date = news.publication_date or entry.published or entry.date
        return self._filled(news, "news", title=title, publication_date=date)  # type: ignore[no-any-return]

    def _filled(self, record: Any, name: str, **values: object) -> Any:
        for field, value in values.items():
            if value and not getattr(record, field):
                self.made_up(f"{name}.{field}", "from the entry")
        return replace(record, **values)


def _plain(entry: Entry, field: str) -> str | None:
    text: str | None = getattr(entry, field)
    return html_to_text(text) if text and field in entry.html else text


class IndexWriter(_SitemapWriter):
    """Writes a sitemapindex. It accepts pages too, since a plain list cannot mark its sitemaps."""

    part = CHILD_SITEMAP
    head = _root("sitemapindex", ())
    tail = b"</sitemapindex>\n"

    def records(self, entries: list[Entry], columns: Columns) -> Sequence[str]:
        marks = ("sitemap", ".xml", ".txt", ".gz", "rss", "atom", "feed")
        pages = sum(
            e.kind == "page" and not any(m in e.loc.lower() for m in marks) for e in entries
        )
        self.report.losses.add("value", "kind", pages, "pages were listed as if they were sitemaps")
        return super().records(entries, columns)
