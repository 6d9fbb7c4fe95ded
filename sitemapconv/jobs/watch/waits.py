"""Remembers from one run to the next how long each host has asked us to wait."""

from collections.abc import Mapping

from ...net.hosts import Waits
from .state import State

#: A longer Crawl-delay counts as this. Otherwise no run could read the few sitemaps of such a site.
LONGEST_CRAWL_DELAY = 60


def load_waits(state: State) -> dict[str, Waits]:
    """The waits that earlier runs were asked to keep, by `host:port`."""
    return {
        host: Waits(min(crawl_delay, LONGEST_CRAWL_DELAY), asked, retry_at)
        for host, crawl_delay, asked, retry_at in state.rows("SELECT * FROM hosts")
    }


def save_waits(state: State, hosts: Mapping[str, Waits]) -> None:
    """Store the waits that a later run must keep to. The caller holds a transaction."""
    for host, waits in hosts.items():
        if waits.crawl_delay or waits.retry_at:
            state.rows("REPLACE INTO hosts VALUES (?, ?, ?, ?)", host, *waits)
        else:
            state.rows("DELETE FROM hosts WHERE host = ?", host)
