"""Takes batches of entries to their target, and decides what may be replaced."""

import os
import re
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import chain, islice
from typing import Any

from ..formats import FORMATS, WRITABLE, format_named
from ..formats.writer import ListWriter, Writer
from ..model.diagnostics.report import Report
from ..model.entries import Entry, FeedInfo
from ..model.errors import OptionError, WriteError
from ..model.limits import MAX_BYTES, MAX_URLS
from ..model.wording import counted, option
from ..options import OutputOptions, Target
from ..values.urls import is_absolute, split_origin, without_credentials
from .files import Output, Stage, is_device
from .losses import count_feed_losses
from .names import format_for, format_for_stream, name_for_result
from .pieces import Piece, piece_for
from .split import Part, Splitter
from .stores import DISK
from .targets import destination_of

_NOT_A_FOLDER = r"(?i)[?#]|\.(?:xml|txt|gz)/\Z"

Batches = Iterator[list[Entry]] | Iterator[Piece]


class Publisher:
    """One write. Making it checks the target and the options; `publish` does the work."""

    def __init__(self, target: Target, format: str | None, options: OutputOptions) -> None:
        self._options = options
        destination = destination_of(target)
        self._stream, self._store = destination.stream, destination.store
        self._path = destination.name if self._stream is None else ""
        self._is_device = self._store is DISK and is_device(self._path)
        if self._stream is not None:
            format = format or format_for_stream(destination.name)
        elif not self._is_device:
            format = format or format_for(self._path, self._store)
        self.format = format_named(format or "txt")
        if self.format.writer is None:
            choices = ", ".join(WRITABLE)
            raise OptionError(f"{format} can be read but not written; choose one of {choices}")
        self._gzip = options["gzip"] or destination.wants_gzip
        self._first_url = ""
        self._reading = False
        self._check_options()
        asked = options["split"] or options["max_urls"] or options["max_bytes"]
        #: Whether the protocol's limits on one file apply.
        self.is_limited = bool(asked or (self.format.is_xml_sitemap and options["split"] is None))

    def _check_options(self) -> None:
        options, no_split = self._options, option("split=False")
        sizes = {"max_urls": options["max_urls"], "max_bytes": options["max_bytes"]}
        for (name, size), most in zip(sizes.items(), (MAX_URLS, MAX_BYTES)):
            if size is not None and not 0 < size <= most:
                bounds = f"from 1 to the protocol's {most:,}"
                raise OptionError(f"{option(name)} must be {bounds}; {no_split} lifts the limits")
            if size and options["split"] is False:
                raise OptionError(f"{no_split} cannot go with {option(name)}")
        if options["publish_url"] is not None:
            path = split_origin(self._folder_url())[1]
            if not is_absolute(options["publish_url"]) or re.search(_NOT_A_FOLDER, path):
                example = "such as https://example.com/sitemaps/"
                raise OptionError(f"{option('publish_url')} must be a folder's address, {example}")
        if (options["split"] or any(sizes.values())) and not self.format.can_split:
            names = " and ".join(name for name, format in FORMATS.items() if format.can_split)
            raise OptionError(f"only {names} can be split, not {self.format.name}")
        if options["split"] and not self._path:
            raise OptionError(f"splitting makes several files, so {option('target')} must name one")

    def publish(
        self, batches: Batches, feed: Callable[[], FeedInfo], report: Report
    ) -> Iterator[None]:
        """Write everything, and pause after each piece. On any error, files are as they were."""
        report.format = self.format.name
        assert self.format.writer
        writer: Writer = self.format.writer(report)
        # Nothing is written for a source that turns out to be unusable.
        pieces = self._pieces(batches, writer)
        write = partial(self._write, chain(list(islice(pieces, 1)), pieces), feed, writer)
        try:
            if self._stream is not None:
                yield from write(Output(self._stream, self._gzip), None)
            elif self._is_device:
                with open(self._path, "ab") as device:
                    yield from write(Output(device, self._gzip), None)
            else:
                with self._store.stage(self._path) as stage:
                    parts = yield from write(stage.open(self._gzip), stage)
                    with self._store.lock(self._path):
                        self._commit(stage, parts, report)
        except BrokenPipeError:
            raise
        except OSError as error:
            if self._reading:
                raise  # From the caller's own iterable.
            raise WriteError(
                f"cannot be written: {error.strerror or error}", self._path or "the output"
            ) from error

    def _pieces(self, batches: Batches, writer: Writer) -> Iterator[Any]:
        report, self._reading = writer.report, True
        for batch in batches:
            self._reading = False
            piece = batch if isinstance(batch, Piece) else piece_for(batch, self.format, writer)
            self._first_url = self._first_url or piece.first_url
            report.entries += piece.entries
            report.record(*piece.diagnostics)
            report.notes += (note for note in piece.notes if note not in report.notes)
            yield piece.content
            self._reading = True
        self._reading = False

    def _write(
        self,
        pieces: Iterator[Any],
        feed: Callable[[], FeedInfo],
        writer: Writer,
        output: Output,
        stage: Stage | None,
    ) -> Generator[None, None, list[Part]]:
        report = writer.report

        def another(full: Output, limit: str) -> Output:
            assert isinstance(writer, ListWriter)
            if stage is None or not self.format.can_split:
                split = f"give {option('target')} a file to split it into a set, or "
                raise WriteError(
                    f"the output passed the limit of {limit} and was left unfinished; "
                    f"{split if self.format.can_split else ''}allow it with {option('split=False')}"
                )
            full.write(writer.tail)
            stage.seal(full)
            return stage.open(self._gzip)

        if self.is_limited and isinstance(writer, ListWriter):
            max_urls = self._options["max_urls"] or MAX_URLS
            max_bytes = self._options["max_bytes"] or MAX_BYTES
            splitter = Splitter(writer, max_urls, max_bytes, output, another)
            for piece in pieces:
                splitter.add(piece)
                yield
            parts, output = splitter.parts, splitter.parts[-1].output
        else:
            parts = [Part(output, 0)]
            output.write(writer.head)
            for piece in pieces:
                output.write(writer.add(piece))
                yield
        count_feed_losses(self.format, details := feed(), report.losses)
        for chunk in writer.end(details):
            report.check()
            output.write(chunk)
            yield
        report.check()
        (stage.seal if stage else Output.finish)(output)
        if not report.entries:
            report.notes.append("there are no entries to write, so the output is an empty document")
        return parts

    def _commit(self, stage: Stage, parts: list[Part], report: Report) -> None:
        from . import sets

        format, store, folder_url = self.format, self._store, self._folder_url()
        existing = [
            self._path,
            sets.index_name(self._path, format) if self.is_limited else self._path,
        ]
        may_replace = (report.complete and report.entries) or self._options["allow_incomplete"]
        target, report.kept = name_for_result(existing, bool(may_replace), store)
        names = {parts[0].output: target}
        old = sets.old_parts(target, format, store) if format.family == "sitemap" else []
        has_own_index = sets.index_name(target, format) != target
        # The index of a text sitemap has a name of its own, and must be kept true.
        if len(parts) > 1 or (old and has_own_index and self.is_limited):
            names = sets.name_set(stage, store, parts, target, format, folder_url, self._gzip, old)
            guessed = f"the root of the first URL's site; change it with {option('publish_url')}"
            whence = "as given" if self._options["publish_url"] else guessed
            report.notes.append(f"the index expects its parts at {folder_url} ({whence})")
            if has_own_index and store.exists(target):
                report.notes.append(f"{target} is from before, and is no part of the set")
        elif has_own_index or format.is_index:  # The old parts are still listed, or may be.
            old = []
        new = set(map(os.path.basename, names.values()))
        unused = [path for path in old if os.path.basename(path) not in new]
        stage.commit(names, unused)
        report.files += names.values()
        if unused:
            report.notes.append(
                f"deleted {counted(len(unused), 'part')} that the set no longer has"
            )
        if not report.kept and (len(names) > 1 or self._options["publish_url"]):
            report.sitemap_url = sets.public_url(folder_url, report.files[-1])

    def _folder_url(self) -> str:
        """The address of the folder that the files will be served from."""
        url = without_credentials(self._options["publish_url"] or split_origin(self._first_url)[0])
        url = url.removesuffix("/" + os.path.basename(self._path))
        return url if url.endswith("/") else url + "/"
