"""Messages on stderr, exit statuses, and the progress display."""

import io
import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from threading import Timer
from typing import Any, cast

import click
from msgspec import json

from ..diagnostics.problems import LOSING
from ..diagnostics.report import Report
from ..errors import OptionError, WriteError
from ..formats import FORMATS
from ..options import OnProgress
from ..output.files import is_device, replace_file
from ..output.names import name_for_result, split_name
from ..wording import counted, printable

EXIT_DONE, EXIT_CHECK_FAILED, EXIT_FAILED, EXIT_INCOMPLETE = range(4)

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_PROGRESS_AFTER = 0.5


def coloured(text: str, level: str) -> str:
    """Text in the colour of a level. click takes the colour out again in a pipe."""
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=_COLOURS[level], bold=True)


def print_message(level: str | None, text: str) -> None:
    """Print one line to stderr."""
    lead = coloured(f"{level}:", level) + " " if level else ""
    click.echo(lead + printable(text), err=True)


def print_json(value: object, indent: bool = False) -> None:
    """Print JSON to stdout: on one line, or laid out for people."""
    from ..formats.table.json_text import encode_lines

    line = encode_lines([value])
    sys.stdout.buffer.write(json.format(line) + b"\n" if indent else line)


def print_kept(kept: str, path: str, why: str = "incomplete") -> None:
    """Say that a file was kept, and where the result went."""
    where = f"it is in {path} (see --allow-incomplete)"
    print_message("warning", f"{kept} was not replaced, because the result is {why}: {where}")


def _refuse_if_used(path: str, reports: Iterable[Report]) -> None:
    if os.path.exists(path) and not is_device(path):
        for used in (name for report in reports for name in (*report.sources, *report.files)):
            if os.path.isfile(used) and os.path.samefile(used, path):
                raise WriteError(
                    "this run has read or written the file, so it is not replaced", path
                )


class _PatientPipe(io.FileIO):
    """A stdout that takes whatever it is given, even after its reader has gone."""

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:
            return len(data)


def prepare_stdout(outlive_reader: bool) -> None:
    """Let stdout take any text: a pipe or a file gets UTF-8, whatever the system's encoding is.

    With `outlive_reader`, the command goes on to write its files and give its exit status when
    the reader of its pipe leaves early.
    """
    if sys.stdout.isatty():
        cast(io.TextIOWrapper, sys.stdout).reconfigure(errors="backslashreplace")
        return
    raw = (_PatientPipe if outlive_reader else io.FileIO)(sys.stdout.fileno(), "w", closefd=False)
    sys.stdout = io.TextIOWrapper(io.BufferedWriter(raw), "utf-8", "backslashreplace")


class Console:
    """How much a command says, and how it saves its files."""

    def __init__(
        self, quiet: bool, verbose: bool, report_path: str | None, allow_incomplete: bool
    ) -> None:
        self.quiet = quiet
        self.verbose = verbose
        self.allow_incomplete = allow_incomplete
        self._report_path = report_path
        self._pages: tuple[int, int, float] | None = None

    def count_pages(self, done: int, total: int) -> None:
        """Make the progress display show the fetching of pages."""
        self._pages = done, total, self._pages[2] if self._pages and done else time.monotonic()

    def save(
        self, path: str, chunks: Iterable[bytes], *reports: Report, complete: bool = True
    ) -> str:
        """Write a result of the runs that gave `reports`, and give the path that it went to.

        It never replaces a file that they read. Nor does an incomplete result replace any file.
        """
        _refuse_if_used(path, reports)
        is_whole = complete and all(report.complete for report in reports)
        path, kept = name_for_result([path], is_whole or self.allow_incomplete)
        replace_file(path, chunks, gzip=bool(split_name(path)[2]))
        if kept:
            print_kept(kept, path)
        return path

    def write(
        self, path: str | None, chunks: Iterable[bytes], *reports: Report, complete: bool = True
    ) -> None:
        """The same, or without a path to stdout."""
        if path and path != "-":
            self.save(path, chunks, *reports, complete=complete)
        else:
            sys.stdout.buffer.writelines(chunks)
            sys.stdout.flush()

    def save_report(self, *reports: Report, **more: object) -> None:
        """Write the file of `--report`, if one was asked for. `more` joins the first report."""
        if self._report_path:
            _refuse_if_used(self._report_path, reports)
            saved = [reports[0].as_dict() | more, *(report.as_dict() for report in reports[1:])]
            data = json.encode(saved[0] if len(saved) == 1 else saved)
            replace_file(self._report_path, [json.format(data) + b"\n"])

    def print_reports(self, *reports: Report, losses: bool = True, **more: object) -> int:
        """Sum reports up, and give the exit status that they earn."""
        self.save_report(*reports, **more)
        for report in () if self.quiet else reports:
            for line in report.problems.sentences(LOSING, self.verbose):
                print_message("warning", line)
            for line in report.problems.sentences(("repaired", "note"), self.verbose):
                print_message("note", line)
            for line in report.losses.sentences(report.format, self.verbose) if losses else ():
                print_message("warning", line)
            for line in report.notes:
                print_message("note", line)
            if not report.complete:
                skipped, unread = report.problems.count("skipped"), len(report.unread)
                parts = [f"{counted(skipped, 'entry')} skipped"] if skipped else []
                parts += [f"{counted(unread, 'document')} not read in full"] if unread else []
                print_message("warning", "the result is incomplete: " + ", ".join(parts))
        return EXIT_DONE if all(report.complete for report in reports) else EXIT_INCOMPLETE

    @contextmanager
    def progress(self, wanted: bool = True) -> Iterator[OnProgress | None]:
        """On a terminal, show how long work is going. rich is imported only once it is long."""
        if self.quiet or not wanted or not sys.stderr.isatty():
            yield None
            return
        figures, began = [0, 0, 0], time.monotonic()
        shown: list[Any] = []

        def update(*latest: int) -> None:
            figures[:] = latest

        def show() -> None:
            from rich import console
            from rich.live import Live
            from rich.spinner import Spinner

            spinner = Spinner("dots")

            def line() -> Spinner:
                begun, known, entries = figures
                rate = entries / (time.monotonic() - began)
                text = (
                    f"{max(begun - 1, 0):,} of {counted(max(known, 1), 'sitemap')} "
                    f"done, {counted(entries, 'URL')}, {rate:,.0f} a second"
                )
                spinner.update(text=_pages_progress(*self._pages) if self._pages else text)
                return spinner

            settings: Any = {"transient": True, "redirect_stdout": False, "refresh_per_second": 8}
            shown.append(
                Live(console=console.Console(stderr=True), get_renderable=line, **settings)
            )
            shown[0].start()

        timer = Timer(_PROGRESS_AFTER, show)
        timer.start()
        try:
            yield update
        finally:
            timer.cancel()
            timer.join()
            for live in shown:
                live.stop()


def _pages_progress(done: int, total: int, began: float) -> str:
    text = f"{done:,} of {counted(total, 'page')} checked"
    if not done:
        return text
    rate = done / max(time.monotonic() - began, 0.001)
    left = timedelta(seconds=round((total - done) / rate))
    return f"{text}, {rate:,.{0 if rate >= 10 else 2}f} a second, {left} left"


def refuse_binary_on_a_terminal(format: str | None, gzip: bool = False) -> None:
    """Stop before any work, if stdout is a terminal and the output is no text."""
    if (gzip or (format and FORMATS[format].magic)) and sys.stdout.isatty():
        raise OptionError(f"{'gzip' if gzip else format} is not for a terminal; use -o or a pipe")
