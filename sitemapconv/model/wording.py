"""Wording that all messages share. Document text in a message must stay short and harmless."""

from collections.abc import Iterator
from contextlib import contextmanager

_MOST_SHOWN = 100
_IRREGULAR_FLAGS = {
    "format": "-t",
    "source_format": "-f",
    "target": "-o",
    "headers": "-H",
    "feed.authors": "--author",
}
_RECORD_NAMES = {"limits": "Limits", "feed": "FeedInfo"}

# A process is either the command or someone's program, so this holds for all its threads.
_in_command = False


@contextmanager
def naming_flags() -> Iterator[None]:
    """Make messages name the command's flags in place of the library's keywords."""
    global _in_command
    _in_command = True
    try:
        yield
    finally:
        _in_command = False


def names_flags() -> bool:
    """Whether messages name flags."""
    return _in_command


def long_flag(keyword: str) -> str:
    """`--base-url` for `base_url`, `--max-depth` for `limits.depth`, `--link` for `feed.link`."""
    return "--" + keyword.replace("limits.", "max-").removeprefix("feed.").replace("_", "-")


def option(setting: str, *values: str) -> str:
    """Name an option as the user would type it. `setting` is a keyword, perhaps with `=value`.

    `values` are for an option that is given several times.
    """
    keyword, _, value = setting.partition("=")
    if values:
        flags = " ".join(f"{long_flag(keyword)} {text!r}" for text in values)
        return flags if _in_command else f"{keyword}={list(values)}"
    if _in_command:
        flag = _IRREGULAR_FLAGS.get(keyword) or long_flag(keyword)
        if value == "False":
            return "--no-" + flag[2:]
        return flag if value in ("", "True") else f"{flag} {value}"
    record, _, field = keyword.rpartition(".")
    if record:
        return f"{record}={_RECORD_NAMES[record]}({field}=...)"
    value = value if value in ("", "True", "False") else f'"{value}"'
    if keyword == "source_format":
        return f"format={value} (in convert(), source_format=)"
    return f"{keyword}={value}"


def printable(text: str) -> str:
    """Escape whatever a terminal would act on or hide."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shown(value: object, most: int = _MOST_SHOWN) -> str:
    """Document text, shortened and escaped."""
    text = str(value)
    return printable(text if len(text) <= most else text[: most - 3] + "...")


def place(source: str | None, line: int | None) -> str:
    """`source:line`, or as much of it as is known."""
    source = source and shown(source, 300)
    if line is None:
        return source or ""
    return f"{source}:{line}" if source else f"line {line}"


def placed(source: str | None, line: int | None, text: str) -> str:
    """A message, after the place that it is about."""
    return f"{where}: {text}" if (where := place(source, line)) else text


def counted(number: int, noun: str) -> str:
    """`1 entry`, `1,204 entries`."""
    if number != 1:
        noun = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number:,} {noun}"


def sized(size: float) -> str:
    """A number of bytes, as people say it."""
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return counted(int(size), "byte")


def share(part: int, whole: int) -> str:
    """A percentage that is 0% or 100% only when it truly is."""
    percent = round(100 * part / whole) if whole else 0
    if part and not percent:
        return "<1%"
    return ">99%" if part < whole and percent == 100 else f"{percent}%"
