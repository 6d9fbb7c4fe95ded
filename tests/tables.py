"""The tables in docs/ that come from the code. Run this file to bring them up to date."""

import inspect
import re

import click
from helpers import ROOT

import sitemapconv
from sitemapconv.cli.app import COMMANDS, command_named
from sitemapconv.formats import FORMATS, WRITABLE
from sitemapconv.model.diagnostics.catalogue import CATALOGUE
from sitemapconv.model.diagnostics.problems import EFFECTS
from sitemapconv.model.entries import CONTENT_FIELDS
from sitemapconv.model.limits import DEFAULT_LIMITS, UNITS
from sitemapconv.model.wording import long_flag, naming_flags, option
from sitemapconv.options import headings


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "".join(
        "| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines
    )


def prose(template):
    return re.sub(r"{(url)?}", "…", template).replace("&", "&amp;").replace("<", "&lt;")


def options():
    commands = {name: command_named(name) for name in COMMANDS}
    users = {}
    for name, command in commands.items():
        for flag in command.params:
            if isinstance(flag, click.Option):
                users.setdefault(flag.get_help_record(click.Context(command)), []).append(name)
    rows = [
        (f"`{usage}`", "all" if len(names) == len(commands) else ", ".join(names), text)
        for (usage, text), names in sorted(users.items(), key=lambda item: len(item[1]) > 2)
    ]
    return table(("Option", "Command", "Meaning"), rows)


def formats():
    rows = [
        (f"`{field}`", *("yes" if field in FORMATS[n].holds else "" for n in WRITABLE))
        for field in CONTENT_FIELDS
    ]
    return table(("Field", *WRITABLE), [("`loc`", *["yes"] * len(WRITABLE)), *rows])


def limits():
    rows = [
        (
            f"`{name}`",
            f"`{long_flag('limits.' + name)}`",
            f"{getattr(DEFAULT_LIMITS, name):,} {unit}",
        )
        for name, unit in UNITS.items()
    ]
    return table(("In `Limits`", "Option", "Default"), rows)


def message(code):
    with naming_flags():
        return prose((code.message + code.hint).replace("{option}", option(code.option)))


def problems():
    rows = [
        (f"`{name}`", code.effect, code.severity, message(code))
        for name, code in CATALOGUE.items()
        if code.effect in EFFECTS
    ]
    return table(("Code", "Effect", "In `validate`", "Message"), rows)


def keywords():
    public = {name: getattr(sitemapconv, name) for name in sitemapconv.__all__}
    public["Parser"] = sitemapconv.Parser.__init__
    calls = {
        name: call.__signature__.parameters
        for name, call in public.items()
        if inspect.isfunction(call) and hasattr(call, "__signature__")
    }
    takers = {}
    for keyword in headings():
        having = [name for name, options in calls.items() if keyword in options]
        lacking = [name for name in calls if name not in having]
        text = ", ".join(having) if len(having) <= len(lacking) else "all but " + ", ".join(lacking)
        takers.setdefault(text.removesuffix(" but "), []).append(f"`{keyword}`")
    rows = [(", ".join(names), text) for text, names in takers.items()]
    return table(("Keywords", "Calls"), rows)


def rules():
    rows = [
        (f"`{name}`", code.severity, prose(code.title))
        for name, code in CATALOGUE.items()
        if code.effect == "rule"
    ]
    return table(("Code", "Severity", "Fault"), rows)


def refreshed(text):
    return re.sub(
        r"(?s)(<!-- generated: (\w+) -->\n).*?(?=<!-- end -->)",
        lambda m: m[1] + globals()[m[2]](),
        text,
    )


if __name__ == "__main__":
    for page in (ROOT / "docs").rglob("*.md"):
        page.write_text(refreshed(page.read_text("utf-8")), "utf-8")
