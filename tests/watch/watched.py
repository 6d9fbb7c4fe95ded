"""Sites that answer conditional requests, and runs of `watch` on them."""

import sqlite3
from contextlib import closing
from zlib import crc32

from helpers import E, index, pages

import sitemapconv


def tagged(body):
    etag = f'"{crc32(body)}"'

    def answer(handler):
        if handler.headers["If-None-Match"] == etag:
            handler.begin(304, ETag=etag)
        else:
            handler.server.bodies = getattr(handler.server, "bodies", 0) + 1
            handler.reply(body, ETag=etag)

    return answer


def publish(site, robots="", **children):
    """robots.txt, an index and its children. A child is a string of paths, or any answer."""
    site.routes = {
        "/robots.txt": tagged(f"{robots}\nSitemap: {site.url}/index.xml\n".encode()),
        "/index.xml": tagged(index(*(f"{site.url}/{name}.xml" for name in children))),
    }
    for name, child in children.items():
        child = pages(*child.split()) if isinstance(child, str) else child
        site.routes[f"/{name}.xml"] = tagged(child) if isinstance(child, bytes) else child


class Run(list):
    """The changes of one run, as "+a", "-b" and "~c" in order."""

    def __init__(self, *sites, state="state.db", **options):
        urls = [getattr(site, "url", site) for site in sites]
        options = {"retries": 0, "on_problem": lambda _: None} | options
        self.watch = sitemapconv.watch(urls, state=state, **options)
        self.changes = list(self.watch)
        self.error = next(filter(None, self.watch.results.values()), None)
        signs = {"added": "+", "removed": "-", "changed": "~"}
        super().__init__(
            sorted(signs[c.change] + c.loc.removeprefix(E + "/") for c in self.changes)
        )


def sql(query, state="state.db"):
    with closing(sqlite3.connect(state)) as database, database:
        return database.execute(query).fetchall()


def pass_days(days):
    """Move all the stored times back."""
    times = {
        "sites": "baseline checked searched",
        "sitemaps": "failing_since absent_since missing_since downloaded doubted_since",
        "changes": "seen",
    }
    for table, columns in times.items():
        for name in columns.split():
            earlier = f"strftime('%Y-%m-%dT%H:%M:%SZ', {name}, '-{days} days')"
            sql(f"UPDATE {table} SET {name} = {earlier}")
    sql(f"UPDATE hosts SET asked = asked - {days * 86400}, retry_at = retry_at - {days * 86400}")
