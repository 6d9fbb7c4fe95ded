"""Takes batches of entries to their target, and decides what may be replaced."""

import os
import re
from collections.abc import Callable, Iterator
from io import BufferedIOBase
from itertools import chain
from typing import IO, TYPE_CHECKING, cast

from ..diagnostics.report import Report
from ..errors import OptionError, WriteError
from ..formats import count_losses, format_named
from ..formats.writer import ListWriter
from ..limits import MAX_BYTES, MAX_URLS
from ..model import Columns, Entry, FeedInfo, Record, to_columns
from ..values.urls import is_absolute, split_origin, without_credentials
from .files import Output, Stage, check_writable, is_device
from .names import format_for, partial_name, split_name
from .split import Part, Splitter

if TYPE_CHECKING:
    Target = str | os.PathLike[str] | IO[bytes] | BufferedIOBase


class Publishing(Record, frozen=True):
    """The caller's choices about the output."""

    gzip: bool = False
    split: bool | None = None
    max_urls: int | None = None
    max_bytes: int | None = None
    publish_url: str | None = None
    allow_incomplete: bool = False


class Publisher:
    """One write. Making it checks the target and the options; `run` does the work."""

    def __init__(self, target: "Target", format: str | None, options: Publishing) -> None:
        self._options = options
        self._stream: IO[bytes] | None = None
        self._path = ""
        if isinstance(target, str | os.PathLike):
            self._path = os.fspath(target)
            check_writable(self._path)
            format = format or (None if is_device(self._path) else format_for(self._path))
        else:
            self._stream = cast(IO[bytes], getattr(target, "buffer", target))
        self.format = format_named(format or "txt")
        self._writer_class = self.format.writer_class()
        self._gzip = options.gzip or bool(split_name(self._path)[2])
        self._first_url = ""
        self._reading = False
        self._limited = self._check_limits()

    def _check_limits(self) -> bool:
        """Whether the protocol's limits on one file apply."""
        options, name = self._options, self.format.name
        for option, value, most in (
            ("--max-urls", options.max_urls, MAX_URLS),
            ("--max-bytes", options.max_bytes, MAX_BYTES),
        ):
            if value is not None and not 0 < value <= most:
                raise OptionError(
                    f"{option} must be from 1 to the protocol's "
                    f"{most:,}; --no-split lifts the limits"
                )
        if options.publish_url is not None and (
            not is_absolute(options.publish_url)
            or re.search(r"(?i)[?#]|\.(?:xml|txt|gz)/\Z", split_origin(self._folder_url())[1])
        ):
            raise OptionError(
                "--publish-url must be a folder's address, such as https://example.com/sitemaps/"
            )
        asked = bool(options.split or options.max_urls or options.max_bytes)
        if asked and options.split is False:
            raise OptionError("--no-split cannot go with --max-urls or --max-bytes")
        if asked and name not in ("xml", "txt"):
            raise OptionError(f"only xml and txt can be split, not {name}")
        if options.split and not self._path:
            raise OptionError("splitting makes several files, so it needs a file name (-o)")
        return asked or (name in ("xml", "index") and options.split is None)

    def run(
        self, batches: Iterator[list[Entry]], feed: Callable[[], FeedInfo], report: Report
    ) -> None:
        """Write everything. On any error, existing files are as they were."""
        report.format = self.format.name
        # Nothing is written for a source that turns out to be unusable.
        prepared = self._prepared(batches, report)
        first = next(prepared, None)
        prepared = chain([first], prepared) if first else prepared
        try:
            if self._stream is not None:
                self._write(prepared, feed, report, Output(self._stream, self._gzip), None)
            elif is_device(self._path):
                with open(self._path, "ab") as device:
                    self._write(prepared, feed, report, Output(device, self._gzip), None)
            else:
                with Stage(self._path) as stage:
                    parts = self._write(prepared, feed, report, stage.open(self._gzip), stage)
                    self._commit(stage, parts, report)
        except BrokenPipeError:
            raise
        except OSError as error:
            if self._reading:
                raise  # From the caller's own iterable.
            raise WriteError(
                f"cannot be written: {error.strerror or error}", self._path or "the output"
            ) from error

    def _prepared(
        self, batches: Iterator[list[Entry]], report: Report
    ) -> Iterator[tuple[list[Entry], Columns]]:
        self._reading = True
        for entries in filter(None, batches):
            columns = to_columns(entries)
            if not self.format.lists_sitemaps and "sitemap" in columns["kind"]:
                raise OptionError(
                    f"{self.format.name} lists pages, but the source lists child sitemaps; "
                    "read their pages with --follow, or write them with -t index"
                )
            count_losses(self.format, columns, report.losses)
            self._first_url = self._first_url or entries[0].loc
            report.entries += len(entries)
            self._reading = False
            yield entries, columns
            self._reading = True
        self._reading = False

    def _write(
        self,
        batches: Iterator[tuple[list[Entry], Columns]],
        feed: Callable[[], FeedInfo],
        report: Report,
        output: Output,
        stage: Stage | None,
    ) -> list[Part]:
        writer = self._writer_class(report, feed)

        def another(full: Output, limit: str) -> Output:
            assert isinstance(writer, ListWriter)
            if stage is None or self.format.name == "index":
                way = (
                    "" if self.format.name == "index" else "use -o FILE to split it into a set, or "
                )
                raise WriteError(
                    f"the output passed the limit of {limit} and was left "
                    f"unfinished; {way}allow it with --no-split"
                )
            full.write(writer.tail)
            stage.seal(full)
            return stage.open(self._gzip)

        if self._limited and isinstance(writer, ListWriter):
            options = self._options
            splitter = Splitter(
                writer,
                options.max_urls or MAX_URLS,
                options.max_bytes or MAX_BYTES,
                output,
                another,
            )
            for entries, columns in batches:
                splitter.write(entries, columns)
            parts, output = splitter.parts, splitter.parts[-1].output
        else:
            parts = [Part(output, 0)]
            output.write(writer.head)
            for entries, columns in batches:
                output.write(writer.write(entries, columns))
        if self.format.family != "feed":
            self._count_feed_losses(feed(), report)
        for chunk in writer.end():
            report.check()
            output.write(chunk)
        report.check()
        (stage.seal if stage else Output.finish)(output)
        if not report.entries:
            report.notes.append("the source has no entries, so the output is an empty document")
        return parts

    @staticmethod
    def _count_feed_losses(feed: FeedInfo, report: Report) -> None:
        for field in to_columns([feed]):
            names = (
                [f"<{extra.name}>" for extra in feed.extra]
                if field == "extra"
                else [f"feed.{field}"]
            )
            for name in names:
                report.losses.add("minor", name)

    def _commit(self, stage: Stage, parts: list[Part], report: Report) -> None:
        from . import sets

        target, name = self._path, self.format.name
        existing = [target, sets.index_name(target, name)] if self._limited else [target]
        if (report.unread or not report.entries) and not self._options.allow_incomplete:
            report.kept = next(filter(os.path.exists, existing), None)
            target = partial_name(target) if report.kept else target
        folder_url = self._folder_url()
        names = {parts[0].output: target}
        if len(parts) > 1 or (self._limited and sets.has_own_index(target, name)):
            names = sets.name_set(stage, parts, target, name, folder_url, self._gzip)
            whence = (
                "as given"
                if self._options.publish_url
                else "the root of the first URL's site; change it with --publish-url"
            )
            report.notes.append(f"the index expects its parts at {folder_url} ({whence})")
        stage.commit(names)
        report.files += names.values()
        if report.kept:
            return
        if self._limited and (note := sets.leftovers(target, report.files)):
            report.notes.append(note)
        if len(names) > 1 or self._options.publish_url:
            report.sitemap_url = sets.public_url(folder_url, report.files[-1])

    def _folder_url(self) -> str:
        """The address of the folder that the files will be served from."""
        url = without_credentials(self._options.publish_url or split_origin(self._first_url)[0])
        url = url.removesuffix("/" + os.path.basename(self._path))
        return url if url.endswith("/") else url + "/"
