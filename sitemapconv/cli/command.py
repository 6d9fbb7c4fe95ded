"""What all commands share: their options, their help, and the checks on their files."""

import os
from collections.abc import Callable, Iterator
from inspect import signature
from itertools import islice
from typing import Any

import click

from ..formats import FORMATS
from ..model.version import VERSION
from ..options import (
    CrawlOptions,
    FetchOptions,
    FilterOptions,
    LinkOptions,
    ParseOptions,
    ReportOptions,
)
from ..output.files import check_writable, is_device
from ..output.names import format_of_file
from .console import STDOUT, Console
from .options import LIMITS, Option, as_keywords, file_option, flags_for, format_option, limit_flags
from .terminal import prepare_stdout

_MESSAGES = "Messages"
# The parameters that name files which a command reads, and the flags of those that it writes.
_READ = ("sources", "old", "new", "robots", "map", "verify", "state", "site_list")
_WRITTEN = {"output": "-o", "html": "--html", "report_path": "--report"}


class Command(click.Command):
    """A command whose help is in sections. The limits have a page of their own."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Spell flags in full. For a short one, click would first import difflib to guess at it."""
        flags = {
            name: flag for flag in self.params if isinstance(flag, Option) for name in flag.opts
        }
        spelt, words = [], iter(args)
        for word in words:
            if flag := flags.get(word):
                spelt += [flag.opts[-1], *islice(words, 0 if flag.is_flag else flag.nargs)]
            else:
                spelt += [word, *words] if word == "--" else [word]
        return super().parse_args(ctx, spelt)

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, records in _sections(ctx).items():
            if heading not in (None, LIMITS):
                with formatter.section(heading or ""):
                    formatter.write_dl(records, col_max=26)


def _sections(ctx: click.Context) -> dict[str | None, list[tuple[str, str]]]:
    sections: dict[str | None, list[tuple[str, str]]] = {}
    for parameter in ctx.command.params:
        if isinstance(parameter, Option) and (record := parameter.get_help_record(ctx)):
            sections.setdefault(parameter.section, []).append(record)
    return sections


def _limits_help(ctx: click.Context) -> str:
    formatter = ctx.make_formatter()
    with formatter.section(LIMITS):
        formatter.write_dl(_sections(ctx)[LIMITS])
    return formatter.getvalue().rstrip()


def _printing(names: str, help: str, text: Callable[[click.Context], str]) -> Option:
    """A flag that prints a text, and ends the run."""

    def show(ctx: click.Context, _: click.Parameter, is_given: bool) -> None:
        if is_given and not ctx.resilient_parsing:
            click.echo(text(ctx))
            ctx.exit()

    settings: Any = {"is_flag": True, "is_eager": True, "expose_value": False, "callback": show}
    return Option(_MESSAGES, names, help, **settings)


def _shared_options() -> Iterator[Option]:
    misleading = "The source's format, if its bytes mislead."
    yield format_option("Reading", "-f --from format", misleading, FORMATS)
    for group in (
        ParseOptions,
        CrawlOptions,
        LinkOptions,
        FilterOptions,
        FetchOptions,
        ReportOptions,
    ):
        yield from flags_for(group)
    yield from limit_flags()
    yield Option(_MESSAGES, "-q --quiet", "Print no warnings or notes.", is_flag=True)
    verbose = "List minor elements, and more places for each problem."
    yield Option(_MESSAGES, "-v --verbose", verbose, is_flag=True)
    yield file_option(_MESSAGES, "--report report_path", "Save the problems and losses as JSON.")
    limits = "Show the options that raise the limits on input."
    yield _printing("--help-limits", limits, _limits_help)
    yield _printing("--version", "Show the version and exit.", lambda _: f"sitemapconv {VERSION}")
    yield _printing("-h --help", "Show this message and exit.", click.Context.get_help)


def command(
    *own: click.Parameter, without: str = "", unlisted: str = "", is_conversion: bool = False
) -> Callable[[Callable[..., int]], click.Command]:
    """Make a command that has the shared options, and its `own` in place of any of the same name.

    The function is given a `Console`, and the value of each parameter that it names. All other
    values are in its second argument, as keywords for the library. Of the shared options that are
    of no use to it, it refuses those in `without`, and its help leaves out the `unlisted` ones.
    """
    left_out = {*without.split(), *(parameter.name for parameter in own)}
    shared = [flag for flag in _shared_options() if flag.name not in left_out]
    for flag in shared:
        flag.section = None if flag.name in unlisted.split() else flag.section

    def decorate(function: Callable[..., int]) -> click.Command:
        def callback(**given: Any) -> int:
            _check_files(given, may_replace_source=is_conversion)
            console = Console(**{n: given.pop(n) for n in Console.__struct_fields__ if n in given})
            # A conversion ends when its pipe closes, unless it has a report still to write.
            prepare_stdout(outlive_reader=not is_conversion or bool(console.report_path))
            named = {n: given.pop(n) for n in signature(function).parameters if n in given}
            return function(console, {"jobs": 0} | as_keywords(given), **named)

        settings = {"help_option_names": [], "max_content_width": 100}
        return Command(function.__name__, settings, callback, [*own, *shared], function.__doc__)

    return decorate


def _check_files(given: dict[str, Any], may_replace_source: bool) -> None:
    """No file is written twice. None that is read is written, but for a conversion's source."""
    used = {}
    for name in _READ:
        value = given.get(name)
        for source in value if isinstance(value, list | tuple) else [value]:
            if isinstance(source, str):
                used[os.path.realpath(source)] = name
    for name, flag in _WRITTEN.items():
        if not (path := given.get(name)) or is_device(path):
            continue
        user = used.get(real := os.path.realpath(path))
        if user in _WRITTEN:
            raise click.UsageError(f"{flag} names a file that another option writes: {path}")
        if user and not (may_replace_source and (user, flag) == ("sources", "-o")):
            raise click.UsageError(f"{path} is read by this run, so it cannot be written by {flag}")
        if flag != "-o" and (held := format_of_file(path)).name and not held.is_snapshot:
            raise click.UsageError(f"{flag} would replace {path}, which holds {held.name}")
        if path != STDOUT:
            check_writable(path)
        used[real] = name
