"""The options that every command has, and their translation into the library's keywords."""

import os
import re
from collections.abc import Callable
from typing import Any

import click

from ..formats import FORMATS
from ..limits import DEFAULT_LIMITS, UNITS, Limits, option_for
from ..output.files import is_device
from ..version import VERSION
from .terminal import Voice

_SCALES = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "ki": 2**10, "mi": 2**20, "gi": 2**30}


class Amount(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A whole number, which may be written as 50,000, 10MB or 1GiB."""

    name = "n"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        match = re.fullmatch(
            r"(\d{1,18}) ?(?:([kmg]i?)b?|b)?", re.sub(r"[,_](?=\d{3})", "", str(value).lower())
        )
        if not match:
            self.fail(f"'{value}' is not a whole number, such as 50000 or 10MB", param, ctx)
        return int(match[1]) * _SCALES[match[2] or ""]


class Option(click.Option):
    """An option that `--help` lists under a heading."""

    def __init__(self, section: str, names: str, help: str, **settings: Any) -> None:
        super().__init__(names.split(), help=help, **settings)
        self.section = section


class Command(click.Command):
    """A command with the shared options, whose help is in sections."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                sections.setdefault(getattr(parameter, "section", "Messages"), []).append(record)
        for heading, records in sections.items():
            with formatter.section(heading):
                formatter.write_dl(records, col_max=26)


def _shared() -> list[click.Parameter]:
    read, pick, net, said = "Reading", "Filters", "Network", "Messages"
    return [
        Option(
            read,
            "-f --from source_format",
            "The source's format, if its bytes mislead.",
            type=click.Choice(list(FORMATS)),
            metavar="FORMAT",
        ),
        Option(
            read,
            "--base-url",
            "Where the source is served; relative URLs resolve against it.",
            metavar="URL",
        ),
        Option(read, "--encoding", "The source's encoding, whatever it declares.", metavar="NAME"),
        Option(
            read,
            "--follow/--no-follow",
            "Fetch child sitemaps that are not on disk, or only list the children.",
            default=None,
        ),
        Option(
            read,
            "--date-order",
            "How to read a date such as 03/04/2024.",
            type=click.Choice(["dmy", "mdy"]),
        ),
        Option(
            read, "--url-column", "The CSV column of URLs, by heading or number.", metavar="NAME"
        ),
        Option(
            read, "--date-column", "The CSV column of dates, by heading or number.", metavar="NAME"
        ),
        Option(
            pick,
            "--include",
            "Keep only URLs that contain or match this. Repeatable.",
            multiple=True,
            metavar="PATTERN",
        ),
        Option(
            pick,
            "--exclude",
            "Leave out URLs that contain or match this. Repeatable.",
            multiple=True,
            metavar="PATTERN",
        ),
        Option(
            pick,
            "--sitemaps",
            "Open only the child sitemaps that match. Repeatable.",
            multiple=True,
            metavar="PATTERN",
        ),
        Option(
            pick,
            "--since",
            "Keep entries from this date on, or of this age (12h, 7d, 4w, 6m, 1y).",
            metavar="DATE",
        ),
        Option(pick, "--until", "Keep entries up to this date or age.", metavar="DATE"),
        Option(
            pick,
            "--skip-old-sitemaps",
            "Trust the index's dates, and skip children older than --since.",
            is_flag=True,
        ),
        Option(pick, "--unique", "Keep only the first entry for each URL.", is_flag=True),
        Option(
            pick,
            "--sort",
            "Sort by date, newest first, or by URL.",
            type=click.Choice(["lastmod", "loc"]),
        ),
        Option(pick, "--limit", "Stop after this many entries.", type=Amount()),
        Option(
            pick,
            "--drop",
            "Remove a field, which is then no loss. Repeatable.",
            multiple=True,
            metavar="FIELD",
        ),
        Option(
            pick,
            "--rewrite",
            "Replace a prefix in every URL. Repeatable.",
            multiple=True,
            nargs=2,
            metavar="OLD NEW",
        ),
        Option(net, "--user-agent", "The User-Agent to send.", metavar="TEXT"),
        Option(
            net,
            "-H --header headers",
            "A header for the host that you named. Repeatable.",
            multiple=True,
            metavar="'NAME: VALUE'",
        ),
        Option(
            net,
            "--timeout",
            "The longest wait to connect (10) or for more bytes (30).",
            type=float,
            metavar="SECONDS",
        ),
        Option(net, "--concurrency", "Downloads at once (8).", type=int, metavar="N"),
        Option(
            net,
            "--delay",
            "The least time between requests to one host.",
            type=float,
            metavar="SECONDS",
        ),
        Option(
            net,
            "--max-time",
            "Stop fetching after this long, and keep what has come.",
            type=float,
            metavar="SECONDS",
        ),
        Option(
            net, "--retries", "Further tries after a passing failure (2).", type=int, metavar="N"
        ),
        Option(
            net,
            "--allow-private",
            "Let documents lead to private and loopback addresses.",
            is_flag=True,
        ),
        *(
            Option(
                "Limits on input",
                f"{option_for(name)} limit_{name}",
                f"At most so many {unit} ({getattr(DEFAULT_LIMITS, name):,}).",
                type=Amount(),
            )
            for name, unit in UNITS.items()
        ),
        Option(said, "--strict", "Fail, and write no file, on any problem or loss.", is_flag=True),
        Option(said, "-q --quiet", "Print no warnings or notes.", is_flag=True),
        Option(
            said,
            "-v --verbose",
            "List minor elements, and more places for each problem.",
            is_flag=True,
        ),
        Option(
            said,
            "--report report_path",
            "Save the problems and losses as JSON.",
            type=click.Path(),
            metavar="FILE",
        ),
    ]


def command(*own: click.Parameter) -> Callable[[Callable[..., int]], click.Command]:
    """Make a command of a function that takes a `Voice`, the library's options, and its own."""

    def decorate(function: Callable[..., int]) -> click.Command:
        def callback(**given: Any) -> int:
            _check_targets(given, may_replace_source=function.__name__ == "convert")
            mine = {parameter.name or "": given.pop(parameter.name or "") for parameter in own}
            voice = Voice(given.pop("quiet"), given.pop("verbose"), given.pop("report_path"))
            return function(voice, _library_options(given), **mine)

        made = Command(
            function.__name__,
            params=[*own, *_shared()],
            callback=callback,
            help=function.__doc__,
            context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        )
        return click.version_option(
            VERSION, prog_name="sitemapconv", message="%(prog)s %(version)s"
        )(made)

    return decorate


def _check_targets(given: dict[str, Any], may_replace_source: bool) -> None:
    """No file is written twice, and only a conversion may take the place of its source."""
    sources = (*given.get("sources", ()), *map(given.get, ("source", "old", "new", "robots")))
    read, written = set(map(os.path.realpath, filter(None, sources))), set()
    for option, name in (("-o", "output"), ("--html", "html"), ("--report", "report_path")):
        if not (path := given.get(name)) or is_device(path):
            continue
        if (real := os.path.realpath(path)) in written:
            raise click.UsageError(f"{option} names a file that another option writes: {path}")
        if real in read and path != "-" and not (may_replace_source and option == "-o"):
            raise click.UsageError(f"{option} would replace the source {path}")
        written.add(real)


def _library_options(given: dict[str, Any]) -> dict[str, Any]:
    options = {name: value for name, value in given.items() if value is not None and value != ()}
    limits = {name: options.pop(f"limit_{name}") for name in UNITS if f"limit_{name}" in options}
    options["limits"] = Limits(**limits)
    if headers := options.get("headers"):
        if not all(":" in header for header in headers):
            raise click.UsageError("a header must be given as -H 'Name: value'")
        pairs = (header.split(":", 1) for header in headers)
        options["headers"] = {name.strip(): value.strip() for name, value in pairs}
    return options


def sources_argument() -> click.Argument:
    """Any number of sources."""
    return click.Argument(
        ["sources"], nargs=-1, type=click.Path(readable=False), metavar="SOURCE..."
    )
