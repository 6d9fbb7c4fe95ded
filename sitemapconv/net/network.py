"""The caller's choices about the network."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from ..errors import OptionError
from ..model import Record

# Given a URL, returns bytes, a binary file or an iterable of bytes, or (final URL, any of those).
Fetch = Callable[[str], Any]


class Network(Record, frozen=True):
    """How documents are fetched. Times are in seconds."""

    user_agent: str | None = None
    headers: Mapping[str, str] | None = None
    timeout: float | None = None
    concurrency: int = 8
    delay: float = 0
    max_time: float | None = None
    retries: int = 2
    allow_private: bool = False
    fetch: Fetch | None = None

    def __post_init__(self) -> None:
        if self.concurrency < 1 or self.delay < 0 or self.retries < 0:
            raise OptionError(
                "the concurrency must be at least 1, and the delay and retries at least 0"
            )
        if any(
            seconds is not None and not 0 < seconds < 1e9
            for seconds in (self.timeout, self.max_time)
        ):
            raise OptionError("a timeout must be a positive number of seconds")
        for name, value in {**(self.headers or {}), "User-Agent": self.user_agent or ""}.items():
            if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]+", name, re.ASCII) or re.search(
                r"[^\t -~\xa0-\xff]", value
            ):
                # Neither is shown: a mistyped header may have its secret in either.
                raise OptionError("a header must be 'Name: value', on one line and in Latin-1")
