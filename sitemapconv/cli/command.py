"""What all commands share: their options, their help, and the checks on their files."""

import os
from collections.abc import Callable, Collection, Iterator
from functools import partial
from inspect import signature
from itertools import islice
from typing import Any

import click

from ..formats import FORMATS
from ..model.version import VERSION
from ..options import ConvertOptions, described
from ..output.files import check_writable, is_device
from ..output.names import format_of_file
from .console import STDOUT, Console
from .options import LIMITS, Option, as_keywords, file_option, flags_for, format_option, limit_flags
from .site_list import all_sources
from .sources import SOURCES
from .terminal import prepare_stdout, show_the_log

_MESSAGES = "Messages"
# The parameters that name files which a command reads, and the flags of those that it writes.
_READ = ("sources", "old", "new", "robots", "map", "verify", "state", "site_list")
_WRITTEN = {"output": "-o", "html": "--html", "report_path": "--report"}


class Command(click.Command):
    """A command whose `--help` fits one screen. `--help-all` has every option."""

    #: The names of the options that `--help` lists.
    common: Collection[str] = ()

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Expand short flags first. To parse one, click would import difflib, which is slow."""
        flags = {
            name: flag for flag in self.params if isinstance(flag, Option) for name in flag.opts
        }
        spelt = []
        words = iter(args)
        for word in words:
            if flag := flags.get(word):
                value_count = 0 if flag.is_flag or flag.count else flag.nargs
                spelt += [flag.opts[-1], *islice(words, value_count)]
            elif word == "--":
                spelt += [word, *words]
            else:
                spelt.append(word)
        try:
            return super().parse_args(ctx, spelt)
        except click.NoSuchOption as error:
            if any(error.option_name in flag.opts for flag in flags_for(ConvertOptions)):
                message = f"{error.option_name} does not apply to {self.name}"
                raise click.UsageError(message, ctx) from None
            raise

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        _write_options(ctx, formatter, lambda flag: flag.name in self.common)
        formatter.write(f"\n{ctx.command_path} --help-all lists every option.\n")


def _write_options(
    ctx: click.Context, formatter: click.HelpFormatter, is_listed: Callable[[Option], bool]
) -> None:
    sections: dict[str, list[tuple[str, str]]] = {}
    for flag in ctx.command.params:
        if isinstance(flag, Option) and is_listed(flag) and (record := flag.get_help_record(ctx)):
            sections.setdefault(flag.section, []).append(record)
    for heading, records in sections.items():
        with formatter.section(heading):
            formatter.write_dl(records, col_max=26)


def _options_help(is_listed: Callable[[Option], bool], ctx: click.Context) -> str:
    formatter = ctx.make_formatter()
    _write_options(ctx, formatter, is_listed)
    return formatter.getvalue().rstrip()


def _printing(names: str, help: str, text: Callable[[click.Context], str]) -> Option:
    """A flag that prints a text, and ends the run."""

    def show(ctx: click.Context, _: click.Parameter, is_given: bool) -> None:
        if is_given and not ctx.resilient_parsing:
            click.echo(text(ctx))
            ctx.exit()

    settings: Any = {"is_flag": True, "is_eager": True, "expose_value": False, "callback": show}
    return Option(_MESSAGES, names, help, **settings)


def _shared_options(takes: type) -> Iterator[Option]:
    misleading = "The source's format, if its bytes mislead."
    yield format_option("Reading", "-f --from format", misleading, FORMATS)
    yield from flags_for(takes)
    yield from limit_flags()
    yield Option(_MESSAGES, "-q --quiet", "Print no warnings or notes.", is_flag=True)
    verbose = "List minor elements, and more places for each problem. -vv also logs each request."
    yield Option(_MESSAGES, "-v --verbose", verbose, count=True)
    yield file_option(_MESSAGES, "--report report_path", "Save the problems and losses as JSON.")
    limits = "Show the options that raise the limits on input."
    yield _printing("--help-limits", limits, partial(_options_help, lambda o: o.section == LIMITS))
    yield _printing("--help-all", "Show every option.", partial(_options_help, lambda _: True))
    yield _printing("--version", "Show the version and exit.", lambda _: f"sitemapconv {VERSION}")
    yield _printing("-h --help", "Show this message and exit.", click.Context.get_help)


def command(
    *own: click.Parameter,
    takes: type,
    common: str = "",
    without: str = "",
    is_conversion: bool = False,
) -> Callable[[Callable[..., int]], click.Command]:
    """Make a command that has its `own` parameters, and a flag for each keyword that it `takes`.

    The function is given a `Console`, and the value of each parameter that it names. All other
    values are in its second argument, as keywords for the library. `--help` lists the `common`
    options. Shared options that are replaced by its own, or are named in `without`, are left out.
    """
    left_out = {*without.split(), *(parameter.name for parameter in own)}
    shared = [flag for flag in _shared_options(takes) if flag.name not in left_out]
    # Unlike the library, the command may start workers without being asked.
    workers = {"jobs": 0} if "jobs" in described(takes) else {}

    def decorate(function: Callable[..., int]) -> click.Command:
        def callback(**given: Any) -> int:
            _check_files(given, may_replace_source=is_conversion)
            if SOURCES in own:
                listed = given.pop("site_list", None)
                given["sources"] = all_sources(given["sources"], listed, bool(given["headers"]))
            if given["verbose"] > 1:
                show_the_log()
            given["verbose"] = bool(given["verbose"])
            console = Console(**{n: given.pop(n) for n in Console.__struct_fields__ if n in given})
            # A conversion ends when its pipe closes, unless it has a report still to write.
            prepare_stdout(outlive_reader=not is_conversion or bool(console.report_path))
            named = {n: given.pop(n) for n in signature(function).parameters if n in given}
            return function(console, workers | as_keywords(given), **named)

        settings = {"help_option_names": [], "max_content_width": 100}
        made = Command(function.__name__, settings, callback, [*own, *shared], function.__doc__)
        made.common = common.split() or [parameter.name or "" for parameter in own]
        return made

    return decorate


def _check_files(given: dict[str, Any], may_replace_source: bool) -> None:
    """Refuse to write a file twice, or to write one that is read, except a conversion's source."""
    used = {}
    for name in _READ:
        value = given.get(name)
        for source in value if isinstance(value, list | tuple) else [value]:
            if isinstance(source, str):
                used[os.path.realpath(source)] = name
    for name, flag in _WRITTEN.items():
        if not (path := given.get(name)) or is_device(path):
            continue
        real = os.path.realpath(path)
        user = used.get(real)
        if user in _WRITTEN:
            raise click.UsageError(f"{flag} names a file that another option writes: {path}")
        if user and not (may_replace_source and (user, flag) == ("sources", "-o")):
            raise click.UsageError(f"{path} is read by this run, so it cannot be written by {flag}")
        if flag != "-o" and (held := format_of_file(path)).name and not held.is_snapshot:
            raise click.UsageError(f"{flag} would replace {path}, which holds {held.name}")
        if path != STDOUT:
            check_writable(path)
        used[real] = name
