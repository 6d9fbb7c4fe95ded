"""Conditional requests: which validators are stored with a document, and when they are sent."""

import re
from collections.abc import Callable

from .state import SitemapRow, is_a_week_ago, timestamp

# Apache adds this to the ETag of a body that it compresses, but recognises only the plain tag.
_COMPRESSION_SUFFIX = re.compile(r'-(?:gzip|br)(?="\Z)')


def conditions(row: SitemapRow) -> dict[str, str]:
    """The headers of the next request for a document.

    Some servers answer 304 although the body has changed. To find those out, each document is
    fetched without conditions once a week.
    """
    if row.has_stuck_validators or not row.downloaded or is_a_week_ago(row.downloaded):
        return {}
    headers = {}
    if row.etag:
        plain = _COMPRESSION_SUFFIX.sub("", row.etag)
        headers["If-None-Match"] = row.etag if plain == row.etag else f"{row.etag}, {plain}"
    if row.modified:
        headers["If-Modified-Since"] = row.modified
    return headers


def remember(row: SitemapRow, address: str, body_hash: str, header: Callable[[str], str]) -> None:
    """Store what identifies a body that was read whole. `header` looks up a response header."""
    etag = header("etag")
    modified = header("last-modified")
    if not etag.isprintable():
        etag = ""
    # A file that was saved in the very second of the response may be saved again in that second.
    if not modified.isprintable() or (not etag and modified == header("date")):
        modified = ""
    if body_hash != row.digest and address == row.address:
        # A server that is sent both validators goes by the ETag alone.
        validator = etag or modified
        row.has_stuck_validators = bool(validator) and validator == (row.etag or row.modified)
    row.address = address
    row.digest = body_hash
    row.downloaded = timestamp()
    row.etag = etag
    row.modified = modified


def forget(row: SitemapRow) -> None:
    """Make the next run download and parse a document, whatever the server says of it."""
    row.digest = row.etag = row.modified = ""
