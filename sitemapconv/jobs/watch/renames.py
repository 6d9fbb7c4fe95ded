"""Finds the pages that are the same under a new URL: by a feed item's id, or by a final slash."""

from collections import Counter
from sqlite3 import Connection
from typing import NamedTuple


class RenamedItem(NamedTuple):
    """An item of a feed that has kept its id and changed its link."""

    feed: int
    id: str
    old_url: str
    new_url: str


def renamed_items(database: Connection, feed: int) -> list[RenamedItem]:
    """Compare the stored items of a feed with its staged ones."""
    before = _links(database, "pages", feed, "expired") | _links(database, "pages", feed, None)
    after = _links(database, "staged", feed, None)
    items = [
        RenamedItem(feed, id, before[id], url)
        for id, url in after.items()
        if before.get(id, url) != url
    ]
    # A link that passes from one id to another shows that the ids are only positions in the feed.
    if {item.old_url for item in items} & {item.new_url for item in items}:
        return []
    return items


def _links(database: Connection, table: str, feed: int, status: str | None) -> dict[str, str]:
    """The URL for each id. An id that several items share identifies none of them."""
    query = (
        f"SELECT json_extract(entry, '$.id'), url FROM {table} WHERE sitemap = ? AND status IS ?"
    )
    pairs = database.execute(query, [feed, status]).fetchall()
    uses = Counter(id for id, _ in pairs)
    return {id: url for id, url in pairs if id and uses[id] == 1}


def with_other_slash(url: str) -> str:
    """A URL with a slash at the end of its path if it has none, and otherwise without."""
    path, mark, query = url.partition("?")
    return (path[:-1] if path.endswith("/") else path + "/") + mark + query
