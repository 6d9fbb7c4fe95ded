"""What all commands share: their options, their help, and the checks on their files."""

import os
from collections.abc import Callable
from typing import Any

import click

from ..formats import FORMATS
from ..options import (
    CrawlOptions,
    FetchOptions,
    FilterOptions,
    OutputOptions,
    ParseOptions,
    ReportOptions,
)
from ..output.files import check_writable, is_device
from ..output.names import format_of_file
from ..version import VERSION
from .options import LIMITS, Option, as_keywords, file_option, flags_for, format_option, limit_flags
from .terminal import Console, prepare_stdout

_MESSAGES = "Messages"
_GROUPS = (ParseOptions, CrawlOptions, FilterOptions, FetchOptions, ReportOptions)


class Command(click.Command):
    """A command whose help is in sections. The limits have a page of their own."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, records in self._sections(ctx).items():
            if heading not in (None, LIMITS):
                with formatter.section(heading or ""):
                    formatter.write_dl(records, col_max=26)

    def show_limits(self, ctx: click.Context, _: click.Parameter, asked: bool) -> None:
        """Print the help for the limits, and exit."""
        if asked:
            formatter = ctx.make_formatter()
            with formatter.section(LIMITS):
                formatter.write_dl(self._sections(ctx)[LIMITS])
            click.echo(formatter.getvalue(), nl=False)
            ctx.exit()

    def _sections(self, ctx: click.Context) -> dict[str | None, list[tuple[str, str]]]:
        sections: dict[str | None, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", _MESSAGES), []).append(record)
        return sections


def _shared_options(idle: list[str]) -> list[click.Parameter]:
    verbose = "List minor elements, and more places for each problem."
    source_format = "The source's format, if its bytes mislead."
    return [
        format_option(
            None if "source_format" in idle else "Reading",
            "-f --from source_format",
            source_format,
            FORMATS,
        ),
        *(flag for group in _GROUPS for flag in flags_for(group, idle)),
        *limit_flags(),
        Option(_MESSAGES, "-q --quiet", "Print no warnings or notes.", is_flag=True),
        Option(_MESSAGES, "-v --verbose", verbose, is_flag=True),
        file_option(_MESSAGES, "--report report_path", "Save the problems and losses as JSON."),
    ]


def _overrides(own: tuple[click.Parameter, ...], idle: list[str]) -> list[Option]:
    """A command that writes files lets the user replace them with an incomplete result."""
    names = {parameter.name for parameter in own}
    wanted = names & {"output", "html"} and "allow_incomplete" not in names
    return [
        flag
        for flag in flags_for(OutputOptions, idle)
        if wanted and flag.name == "allow_incomplete"
    ]


def command(*own: click.Parameter, idle: str = "") -> Callable[[Callable[..., int]], click.Command]:
    """Make a command of a function that takes a `Console`, the library's keywords, and `own`.

    `idle` names the shared options that do nothing for it, which its help leaves out.
    """

    def decorate(function: Callable[..., int]) -> click.Command:
        def callback(**given: Any) -> int:
            is_conversion = function.__name__ == "convert"
            _check_targets(given, may_replace_source=is_conversion)
            # A conversion ends when its pipe closes, unless it has a report still to write.
            prepare_stdout(outlive_reader=not is_conversion or bool(given["report_path"]))
            mine = {parameter.name or "": given.pop(parameter.name or "") for parameter in own}
            quiet, verbose, report = (
                given.pop(name) for name in ("quiet", "verbose", "report_path")
            )
            console = Console(quiet, verbose, report, bool(given.pop("allow_incomplete", False)))
            return function(console, {"jobs": 0} | as_keywords(given), **mine)

        settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
        parameters = [*own, *_overrides(own, idle.split()), *_shared_options(idle.split())]
        made = Command(function.__name__, settings, callback, parameters, function.__doc__)
        eager: Any = {"is_flag": True, "is_eager": True, "expose_value": False}
        text = "Show the options that raise the limits on input."
        parameters.append(
            Option(_MESSAGES, "--help-limits", text, callback=made.show_limits, **eager)
        )
        return click.version_option(VERSION, message="sitemapconv %(version)s")(made)

    return decorate


def _check_targets(given: dict[str, Any], may_replace_source: bool) -> None:
    """No file is written twice, and only a conversion may take the place of its source."""
    sources = (*given.get("sources", ()), *map(given.get, ("source", "old", "new", "robots")))
    read, written = set(map(os.path.realpath, filter(None, sources))), set()
    maps = set(map(os.path.realpath, filter(None, map(given.get, ("map", "verify")))))
    for option, name in (("-o", "output"), ("--html", "html"), ("--report", "report_path")):
        if not (path := given.get(name)) or is_device(path):
            continue
        if (real := os.path.realpath(path)) in written:
            raise click.UsageError(f"{option} names a file that another option writes: {path}")
        is_source = real in read and path != "-" and not (may_replace_source and option == "-o")
        if is_source or real in maps:
            raise click.UsageError(f"{option} would replace the source {path}")
        if option != "-o" and (held := format_of_file(path)).name and not held.is_snapshot:
            raise click.UsageError(f"{option} would replace {path}, which holds {held.name}")
        if path != "-":
            check_writable(path)
        written.add(real)


def sources_argument() -> click.Argument:
    """Any number of sources."""
    return click.Argument(
        ["sources"], nargs=-1, type=click.Path(readable=False), metavar="SOURCE..."
    )
