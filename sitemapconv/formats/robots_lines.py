"""Splits a line of a robots.txt into its field and its value."""

import re
from typing import Literal, NamedTuple, cast

Field = Literal["sitemap", "agent", "allow", "disallow", "delay"]

# A sitemap's address holds a colon of its own, so only spaces may stand before the line's colon.
_SITEMAP = r"[\s\ufeff]*(?P<sitemap>site-?maps?)(?:\s*:|\s+(?=https?://))"
# Google accepts these misspellings, and any text between the name and the colon. It also accepts
# a missing colon if the value is one word.
_RULE = (
    r"(?a:\s*(?:(?P<agent>user[- ]?agent)|(?P<allow>allow)"
    r"|(?P<disallow>diss?all?ow|diasllow|disallaw)|(?P<delay>crawl[- ]delay))"
    r"(?:[^:#]*:|[ \t](?=\s*[^\s#]++\s*(?:#|\Z))))"
)
_NAME = re.compile(f"{_SITEMAP}|{_RULE}", re.IGNORECASE)


class RobotsLine(NamedTuple):
    """A line with a field that we know. The value has no comment and no spaces around it."""

    field: Field
    value: str
    has_colon: bool


def parse_line(line: str) -> RobotsLine | None:
    """The field and the value of a line, or None if it has no field that we know."""
    name = _NAME.match(line)
    if not name:
        return None
    value = line[name.end() :].partition("#")[0].strip(" \t\r\v\f")
    return RobotsLine(cast(Field, name.lastgroup), value, name[0].endswith(":"))
