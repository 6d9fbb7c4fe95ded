"""Refuses options about the network that cannot work, before anything is fetched."""

import re

from ..model.errors import OptionError
from ..model.wording import option
from ..options import FetchOptions, pairs_of
from ..values.urls import document_key, split_origin, with_encoded_login


def mirrors(options: FetchOptions) -> list[tuple[str, str]]:
    """The live and the preview address of each mirror, the longest live one first."""
    pairs = []
    for pair in pairs_of(options["mirror"]):
        urls = [with_encoded_login(url) for url in pair]
        if len(urls) != 2 or not all(split_origin(url)[0].startswith("http") for url in urls):
            raise OptionError(f"{option('mirror')} takes pairs of http or https addresses")
        pairs.append((document_key(urls[0]).rstrip("/"), urls[1].rstrip("/")))
    return sorted(pairs, reverse=True)


def check_fetch_options(options: FetchOptions) -> None:
    """Raise an `OptionError` for a number, a header or a mirror that cannot work."""
    mirrors(options)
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
