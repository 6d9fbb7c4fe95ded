"""Messages on stderr, exit statuses, and the progress display."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer
from typing import Any

import click
from msgspec import json

from ..diagnostics.problems import LOSING
from ..diagnostics.report import Report
from ..options import OnProgress
from ..output.files import check_writable, replace_file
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


class Console:
    """How much a command says, and where it saves its report."""

    def __init__(self, quiet: bool, verbose: bool, report_path: str | None) -> None:
        self.quiet = quiet
        self.verbose = verbose
        self._report_path = report_path
        if report_path:
            check_writable(report_path)

    def save_report(self, report: object) -> None:
        """Write the file of `--report`, if one was asked for."""
        if self._report_path:
            replace_file(self._report_path, [json.format(json.encode(report)) + b"\n"])

    def print_reports(self, *reports: Report, losses: bool = True) -> int:
        """Sum reports up, and give the exit status that they earn."""
        if self._report_path:
            saved = [report.as_dict() for report in reports]
            self.save_report(saved[0] if len(saved) == 1 else saved)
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
                spinner.update(
                    text=f"{max(begun - 1, 0):,} of {counted(max(known, 1), 'sitemap')} "
                    f"done, {counted(entries, 'URL')}, {rate:,.0f} a second"
                )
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
