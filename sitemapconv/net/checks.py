"""Refuses options about the network that cannot work, before anything is fetched."""

import re

from ..errors import OptionError
from ..options import FetchOptions


def check_fetch_options(options: FetchOptions) -> None:
    """Raise an `OptionError` for a number or a header that cannot work."""
    if options["concurrency"] < 1 or options["delay"] < 0 or options["retries"] < 0:
        raise OptionError(
            "the concurrency must be at least 1, and the delay and retries at least 0"
        )
    for seconds in (options["timeout"], options["max_time"]):
        if seconds is not None and not 0 < seconds < 1e9:
            raise OptionError("a timeout must be a positive number of seconds")
    agent = {"User-Agent": options["user_agent"]} if options["user_agent"] else {}
    for name, value in {**(options["headers"] or {}), **agent}.items():
        is_token = re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII)
        if not is_token or re.search(r"[^\t -~\xa0-\xff]", value):
            # Neither is shown: a mistyped header may have its secret in either.
            raise OptionError("a header must be 'Name: value', on one line and in Latin-1")
