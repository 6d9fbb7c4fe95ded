"""The HTML reports: single files that make no requests and hold no script."""

from functools import cache
from urllib.parse import unquote

from jinja2 import Environment, PackageLoader, StrictUndefined

from ..values.urls import encode_url, split_origin
from ..wording import counted, share, shown, sized


def _href(url: str) -> str | None:
    return encode_url(url) if split_origin(url)[0].startswith("http") else None


def _short(source: str) -> str:
    """A URL's path, or a file's name: the folders of the analyst's machine are not for clients."""
    origin, rest = split_origin(source)
    return shown(
        unquote(rest) or "/" if origin else source.replace("\\", "/").rpartition("/")[2], 120
    )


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
        "href": _href,
        "short": _short,
        "source_name": lambda source: shown(source) if _href(source) else _short(source),
    }
    return environment


def render(template: str, **values: object) -> str:
    """A whole page."""
    return _environment().get_template(template).render(values)
