"""Makes the commands' flags from the library's keywords, and turns their values back into those."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, Literal, get_args, get_origin

import click

from ..model.limits import DEFAULT_LIMITS, UNITS, Limits
from ..model.wording import long_flag
from ..options import FileOptions, Mirror, Rewrites, described, headings

LIMITS = "Limits on input"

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


class FileName(click.ParamType):  # type: ignore[type-arg, unused-ignore]
    """A word that shells complete as a file. `click.Path` would cost a millisecond of start-up."""

    name = "file"

    def shell_complete(self, ctx: click.Context, param: click.Parameter, incomplete: str) -> Any:
        return click.Path().shell_complete(ctx, param, incomplete)


class Option(click.Option):
    """An option that `--help` lists under a heading."""

    def __init__(self, section: str, names: str, help: str, **settings: Any) -> None:
        super().__init__(names.split(), help=help, **settings)
        self.section = section


def file_option(section: str, names: str, help: str) -> Option:
    """An option that names a file."""
    return Option(section, names, help, type=FileName(), metavar="FILE")


def format_option(section: str, names: str, help: str, choices: Iterable[str]) -> Option:
    """An option that names a format."""
    return Option(section, names, help, type=click.Choice(list(choices)), metavar="FORMAT")


def rows_options(formats: Iterable[str], format_help: str, rows: str) -> list[Option]:
    """-t and -o, for a command whose result is rows."""
    output_help = f"The file for the {rows}. Its name gives the format."
    return [
        format_option("Output", "-t --to", format_help, formats),
        file_option("Output", "-o --output", output_help),
    ]


def flags_for(group: type) -> Iterator[Option]:
    """The flags for a group of keywords."""
    options = described(group)
    for name, heading in headings().items():
        if name not in options or options[name][1].metavar is None:
            continue
        hint, help = options[name]
        types = get_args(hint) or (hint,)
        names = long_flag(name)
        text = help.text
        settings: dict[str, Any] = {"metavar": help.metavar or None, "default": None}
        if bool in types:
            names += "" if help.default is False else f"/--no-{names[2:]}"
            settings["is_flag"] = True
        elif get_origin(types[0]) is Literal:
            settings["type"] = click.Choice(get_args(types[0]))
        elif types[0] in (int, float):
            settings["type"] = Amount() if types[0] is int else float
            text = f"{text[:-1]} ({help.default})." if help.default else text
        elif help.default == () or name == "headers":
            names = "-H --header headers" if name == "headers" else names
            values = 2 if hint in (Rewrites, Mirror) else 1
            settings |= {"multiple": True, "nargs": values, "default": ()}
            text += " Repeatable."
        yield Option(heading, names, text, **settings)


def limit_flags() -> Iterator[Option]:
    """A flag for each of the `Limits`."""
    for name, unit in UNITS.items():
        text = f"At most so many {unit} ({getattr(DEFAULT_LIMITS, name):,})."
        yield Option(LIMITS, f"{long_flag('limits.' + name)} limit_{name}", text, type=Amount())


HTML = file_option("Output", "--html", "Also write a self-contained report.")
ALLOW_INCOMPLETE = next(flag for flag in flags_for(FileOptions) if flag.name == "allow_incomplete")
SITES = file_option("Reading", "--sites site_list", "A list of sites, one on each line, or OPML.")


def as_keywords(given: dict[str, Any]) -> dict[str, Any]:
    """The library's keywords for the flags that were given."""
    options = {name: value for name, value in given.items() if value is not None and value != ()}
    limits = {name: options.pop(f"limit_{name}") for name in UNITS if f"limit_{name}" in options}
    options["limits"] = Limits(**limits)
    if headers := options.get("headers"):
        if not all(":" in header for header in headers):
            raise click.UsageError("a header must be given as -H 'Name: value'")
        pairs = (header.split(":", 1) for header in headers)
        options["headers"] = {name.strip(): value.strip() for name, value in pairs}
    return options
