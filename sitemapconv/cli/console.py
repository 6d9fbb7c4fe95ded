"""Where a command's results go, and how much it says about them."""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

from msgspec import Struct, json

from ..formats import FORMATS
from ..model.diagnostics.problems import LOSING
from ..model.diagnostics.report import Report
from ..model.errors import OptionError, WriteError
from ..model.wording import counted
from ..output.files import is_device, replace_file
from ..output.names import name_for_copy, name_for_result, rows_format, split_name
from .terminal import EXIT_DONE, EXIT_INCOMPLETE, print_message

STDOUT = "-"


class Console(Struct):
    """The flags that say where output goes. Every command writes its results through this."""

    quiet: bool = False
    verbose: bool = False
    to: str | None = None
    output: str | None = None
    html: str | None = None
    report_path: str | None = None
    allow_incomplete: bool = False

    @property
    def to_stdout(self) -> bool:
        """Whether the main result goes to stdout."""
        return not self.output or self.output == STDOUT

    @property
    def wants_rows(self) -> bool:
        """Whether -t or -o asks for every row. Otherwise a command may show only a selection."""
        return bool(self.to or self.output)

    def say(self, text: str, level: str | None = None) -> None:
        """Print one line to stderr, unless the user has asked for quiet."""
        if not self.quiet:
            print_message(text, level)

    @contextmanager
    def progress(self, is_printing: bool = False) -> Iterator[dict[str, Any]]:
        """Show progress on a terminal. This gives the keywords by which the library reports it.

        Work that `is_printing` its results as it goes shows none if they go to a terminal too.
        """
        if self.quiet or not sys.stderr.isatty() or (is_printing and sys.stdout.isatty()):
            yield {}
            return
        from .progress import Progress

        with closing(Progress()) as progress:
            yield {"on_progress": progress.on_progress, "on_pages": progress.on_pages}

    def choose_format(self, choices: Collection[str]) -> str:
        """The format of the rows: that of -t, or else the one that the name of -o gives."""
        format = self.to or ("txt" if self.to_stdout else rows_format(str(self.output), choices))
        self.refuse_binary_on_a_terminal(format)
        return format

    def refuse_binary_on_a_terminal(self, format: str | None, gzip: bool = False) -> None:
        """Stop before any work, if the result is no text and would go to a terminal."""
        is_binary = gzip or (format in FORMATS and FORMATS[format].magic)
        if is_binary and self.to_stdout and sys.stdout.isatty():
            what = "gzip" if gzip else format
            raise OptionError(f"{what} is not for a terminal; use -o or a pipe")

    def write(
        self,
        chunks: Iterable[bytes],
        *reports: Report,
        complete: bool = True,
        path: str = "",
        may_be_edited: bool = False,
    ) -> None:
        """Write a result of the runs that gave `reports` to `path`, to -o, or else to stdout.

        It never replaces a file that they read. Nor does an incomplete result replace any file.
        Of an old file that `may_be_edited`, a copy is kept.
        """
        is_whole = complete and all(report.complete for report in reports)
        path = path or self.output or STDOUT
        if path == STDOUT:
            _write(path, chunks)
            return
        _refuse_if_used(path, reports)
        path, kept = name_for_result([path], is_whole or self.allow_incomplete)
        if may_be_edited and os.path.isfile(path) and not is_device(path):
            _write_keeping_a_copy(path, chunks)
        else:
            _write(path, chunks)
        if kept:
            print_kept(kept, path)
        self.say(f"wrote {path}")

    def write_html(self, page: Callable[[], str], *reports: Report, complete: bool = True) -> None:
        """Draw the page of --html, if one was asked for, and write it in the same way."""
        if self.html:
            data = page().encode(errors="replace")
            self.write([data], *reports, complete=complete, path=self.html)

    def save_report(self, *reports: Report, **more: object) -> None:
        """Write the file of --report, if one was asked for. `more` joins the first report."""
        if self.report_path:
            _refuse_if_used(self.report_path, reports)
            saved = [reports[0].as_dict() | more, *(report.as_dict() for report in reports[1:])]
            data = json.encode(saved[0] if len(saved) == 1 else saved)
            _write(self.report_path, [json.format(data) + b"\n"])

    def print_reports(self, *reports: Report, losses: bool = False, **more: object) -> int:
        """Save reports and sum them up, and give the exit status that they earn."""
        self.save_report(*reports, **more)
        for report in () if self.quiet else reports:
            for line in report.problems.sentences(LOSING, self.verbose):
                self.say(line, "warning")
            for line in report.problems.sentences(("repaired", "note"), self.verbose):
                self.say(line, "note")
            for line in report.losses.sentences(report.format, self.verbose) if losses else ():
                self.say(line, "warning")
            for line in report.notes:
                self.say(line, "note")
            if not report.complete:
                skipped, unread = report.problems.count("skipped"), len(report.unread)
                parts = [f"{counted(skipped, 'entry')} skipped"] if skipped else []
                parts += [f"{counted(unread, 'document')} not read in full"] if unread else []
                self.say("the result is incomplete: " + ", ".join(parts), "warning")
        return EXIT_DONE if all(report.complete for report in reports) else EXIT_INCOMPLETE


def print_kept(kept: str, path: str, why: str = "incomplete") -> None:
    """Say that a file was kept, and where the result went."""
    where = f"it is in {path} (see --allow-incomplete)"
    print_message(f"{kept} was not replaced, because the result is {why}: {where}", "warning")


def _write(path: str, chunks: Iterable[bytes]) -> None:
    if path == STDOUT:
        sys.stdout.buffer.writelines(chunks)
        sys.stdout.flush()
    else:
        replace_file(path, chunks, gzip=bool(split_name(path)[2]))


def _write_keeping_a_copy(path: str, chunks: Iterable[bytes]) -> None:
    """The copy is removed again if the new file turns out to be the same."""
    from filecmp import cmp
    from shutil import copy2

    try:
        copy2(path, copy := name_for_copy(path))
    except OSError as error:
        raise WriteError(f"a copy of it cannot be kept: {error.strerror}", path) from error
    try:
        _write(path, chunks)
    finally:
        if cmp(path, copy, shallow=False):
            os.remove(copy)
        else:
            print_message(f"the earlier {path} is now {copy}", "note")


def _refuse_if_used(path: str, reports: Iterable[Report]) -> None:
    if os.path.exists(path) and not is_device(path):
        for used in (name for report in reports for name in (*report.sources, *report.files)):
            if os.path.isfile(used) and os.path.samefile(used, path):
                raise WriteError(
                    "this run has read or written the file, so it is not replaced", path
                )
