"""Messages on stderr, exit statuses, and the progress display."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Timer
from typing import Any

import click

from ..api.options import OnProgress
from ..core.display import counted, printable
from ..core.report import LOSING, Report

DONE, SAID_NO, FAILED, INCOMPLETE = range(4)

_COLOURS = {"error": "red", "warning": "yellow", "note": "cyan"}
_PROGRESS_AFTER = 0.5


def coloured(text: str, level: str) -> str:
    """Text in the colour of a level. click takes the colour out again in a pipe."""
    return text if os.environ.get("NO_COLOR") else click.style(text, fg=_COLOURS[level], bold=True)


def say(level: str | None, text: str) -> None:
    """Print one line to stderr."""
    lead = coloured(f"{level}:", level) + " " if level else ""
    click.echo(lead + printable(text), err=True)


class Voice:
    """How much a command says, and where it saves its report."""

    def __init__(self, quiet: bool, verbose: bool, report_path: str | None) -> None:
        self.quiet = quiet
        self.verbose = verbose
        self._report_path = report_path

    def tell(self, report: Report, losses: bool = True) -> int:
        """Sum a report up, and give the exit status that it earns."""
        if self._report_path:
            import msgspec

            from ..publish.output import replace_file

            replace_file(
                self._report_path,
                msgspec.json.format(msgspec.json.encode(report.as_dict())) + b"\n",
            )
        if not self.quiet:
            for line in report.problem_sentences(LOSING, self.verbose):
                say("warning", line)
            for line in report.problem_sentences(("repaired", "note"), self.verbose):
                say("note", line)
            for line in report.losses.sentences(report.format, self.verbose) if losses else ():
                say("warning", line)
            for line in report.notes:
                say("note", line)
        if not report.complete:
            skipped, unread = report.problems.count("skipped"), len(report.unread)
            parts = [f"{counted(skipped, 'entry')} skipped"] * bool(skipped)
            parts += [f"{counted(unread, 'document')} not read in full"] * bool(unread)
            if not self.quiet:
                say("warning", "the result is incomplete: " + ", ".join(parts))
        return DONE if report.complete else INCOMPLETE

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
            from rich.console import Console
            from rich.live import Live
            from rich.spinner import Spinner

            spinner = Spinner("dots")

            def line() -> Spinner:
                begun, known, entries = figures
                rate = entries / (time.monotonic() - began)
                spinner.update(
                    text=f"{max(begun - 1, 0):,} of {counted(max(known, 1), 'sitemap')} done, {counted(entries, 'URL')}, {rate:,.0f} a second"
                )
                return spinner

            shown.append(
                Live(
                    console=Console(stderr=True),
                    get_renderable=line,
                    transient=True,
                    redirect_stdout=False,
                    refresh_per_second=8,
                )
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
