"""A set of parts with their index: naming them without harming files that are not ours."""

import os
import re
from urllib.parse import quote, unquote, urlsplit

from ..formats import Format
from ..formats.sitemap.writer import IndexWriter
from ..model.diagnostics.report import Report
from ..model.entries import Entry
from ..model.errors import SitemapError, WriteError
from ..model.limits import MAX_BYTES, MAX_URLS
from ..parse.parser import Parser
from ..values.columns import to_columns
from .files import Output, Stage
from .names import PARTIAL, format_of_file, split_name
from .split import Part
from .stores import Store


def index_name(target: str, format: Format) -> str:
    """An index is XML, so that of a text sitemap stands beside the name that was asked for."""
    stem, suffix, gz = split_name(target)
    return f"{stem}.xml{gz}" if not format.syntax and suffix.lower() != ".xml" else target


def public_url(folder_url: str, path: str) -> str:
    """Where a file will be served."""
    return folder_url + quote(os.path.basename(path))


def _listed_by(index: str, store: Store) -> set[str]:
    """The file names that an existing index lists."""
    if not store.is_file(index):
        return set()
    held = format_of_file(index, store)
    if not (held.is_index and held.is_xml_sitemap):
        return set()
    parser = Parser(base_url="https://example.invalid/", on_problem=lambda _: None)
    try:
        entries = parser.feed(store.read(index, MAX_BYTES)) + parser.close()
        return {unquote(urlsplit(entry.loc).path).rpartition("/")[2] for entry in entries}
    except (SitemapError, ValueError):
        return set()


def old_parts(target: str, format: Format, store: Store) -> list[str]:
    """The parts that an earlier run wrote for this target: those that its index lists."""
    name = os.path.basename(target)
    stem, suffix, gz = split_name(name)
    pattern = re.compile(rf"{re.escape(stem)}-[0-9]+(?:{re.escape(suffix)}|\.txt){re.escape(gz)}")
    names = list(filter(pattern.fullmatch, store.names_beside(target)))
    # No other program makes the names of a partial result, so those need no proof.
    if names and not stem.endswith(PARTIAL):
        names = sorted(_listed_by(index_name(target, format), store).intersection(names))
    return [target.removesuffix(name) + part for part in names]


def name_set(
    stage: Stage,
    store: Store,
    parts: list[Part],
    target: str,
    format: Format,
    folder_url: str,
    gzip: bool,
    old: list[str],
) -> dict[Output, str]:
    """Stage the index of sealed parts, and give every file its name, the index last."""
    stem, suffix, gz = split_name(target)
    suffix = suffix if format.syntax else format.suffixes[0]
    names = {part.output: f"{stem}-{number}{suffix}{gz}" for number, part in enumerate(parts, 1)}
    index = index_name(target, format)
    ours = set(map(os.path.basename, old))
    for name in names.values():
        if store.exists(name) and os.path.basename(name) not in ours:
            reason = f"a part needs this name, but no old {os.path.basename(index)} lists the file"
            raise WriteError(f"{reason}; move it, or choose another name for the set", name)
    if index != target and store.exists(index) and not ours:
        advice = "move the file, or choose another name for the set"
        raise WriteError(f"the index needs this name; {advice}", index)

    children = [Entry(public_url(folder_url, names[p.output]), "sitemap", p.lastmod) for p in parts]
    writer = IndexWriter(Report())
    data = writer.head + writer.add(writer.write(children, to_columns(children))) + writer.tail
    if len(parts) > MAX_URLS or len(data) > MAX_BYTES or not writer.report.complete:
        raise WriteError(f"no valid index can list these {len(parts):,} parts", target)
    (output := stage.open(gzip)).write(data)
    stage.seal(output)
    return names | {output: index}
