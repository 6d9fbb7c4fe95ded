"""Refuses options about the network that cannot work, before anything is fetched."""

import re
from collections.abc import Iterable

from ..model.errors import OptionError
from ..model.wording import option
from ..options import FetchOptions
from .mirrors import Mirrors

_PROXY = r"(?i)(?:(?:https?|socks4a?|socks5h?)://)?(?:[^/\s]*@)?[\w.:\[\]-]+/?"


def check_fetch_options(options: FetchOptions) -> None:
    """Raise an `OptionError` for a number, a header, a proxy or a mirror that cannot work."""
    if options["mirror"]:
        Mirrors(options)
    if options["concurrency"] < 1 or options["delay"] < 0 or options["retries"] < 0:
        raise OptionError(
            "the concurrency must be at least 1, and the delay and retries at least 0"
        )
    for seconds in (options["timeout"], options["max_time"]):
        if seconds is not None and not 0 < seconds < 1e9:
            raise OptionError("a timeout must be a positive number of seconds")
    if options["proxy"] and not re.fullmatch(_PROXY, str(options["proxy"])):
        example = "such as http://host:3128 or socks5h://host:1080"
        raise OptionError(f"{option('proxy')} takes the address of a proxy, {example}")
    if options["proxy"] and options["fetch"]:
        raise OptionError(f"with {option('fetch')}, give the proxy to your own client")
    if options["headers"]:
        check_headers(options["headers"].items())
    if options["user_agent"]:
        check_headers([("User-Agent", options["user_agent"])])


def check_headers(headers: Iterable[tuple[str, str]]) -> None:
    """Raise an `OptionError` for a header that HTTP cannot carry."""
    for name, value in headers:
        is_token = re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII)
        if not is_token or re.search(r"[^\t -~\xa0-\xff]", value):
            # Neither is shown: a mistyped header may have its secret in either.
            raise OptionError("a header must be 'Name: value', on one line and in Latin-1")
