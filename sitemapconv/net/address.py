"""An address that the user named."""

from typing import NamedTuple


class Address(NamedTuple):
    """A URL, which may hold a password, and the headers that are for its host alone."""

    url: str
    headers: tuple[tuple[str, str], ...] = ()
