"""The HTML reports: single files that make no requests, and read well without their script."""

from base64 import b64encode
from functools import cache
from hashlib import sha256

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..model.wording import counted, share, shown, sized
from .names import address, decoded, href, listed, short, source_name

#: The most rows in one table of a report.
MOST_ROWS = 1000


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "n": "{:,}".format,
        "pc": "{:.2f}%".format,
        "share": share,
        "counted": counted,
        "sized": sized,
        "shown": shown,
        "address": address,
        "decoded": decoded,
        "listed": listed,
        "href": href,
        "short": short,
        "source_name": source_name,
    }
    # The page's policy lets this one script run, by its hash.
    script = environment.get_template("tables.js").render()
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    environment.globals |= {
        "script": script,
        "script_hash": script_hash,
        "zip": zip,
        "MOST_ROWS": MOST_ROWS,
    }
    return environment


def render(template: str, **values: object) -> str:
    """A whole page."""
    return _environment().get_template(template).render(values)
