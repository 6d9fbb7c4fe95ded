"""URLs that are alike on both sides are counted from their hashes."""

from array import array

import pytest
from helpers import E

from sitemapconv import Entry, diff
from sitemapconv.jobs.diff import snapshot, suspects


def pages(*numbers, **fields):
    return [Entry(f"{E}/{n}", **fields) for n in numbers]


def check():
    same = pages(*range(10, 3000))
    old = pages(1, 2) + same + pages(4, title="Gone") + pages(4, 5, 5)
    new = pages(2, priority=0.5) + pages(3, 4, 5) + same[::-1]
    result = diff(old, new)
    assert [(c.change, c.loc[-1]) for c in result] == [
        ("removed", "1"),
        ("changed", "2"),
        ("added", "3"),
        ("changed", "4"),
    ]
    assert (result.old_urls, result.new_urls, result.unchanged) == (2994, 2994, 2991)


@pytest.mark.parametrize("limit", ["_WAITING", "_MOST_SUSPECTS"])
def test_the_bounds_on_memory_do_not_change_the_result(monkeypatch, limit):
    monkeypatch.setattr(suspects, limit, 1)
    check()


def test_urls_with_one_hash_are_still_told_apart(monkeypatch):
    weak = lambda urls: array("q", [hash(url) % 500 for url in urls])  # noqa: E731
    monkeypatch.setattr(snapshot, "url_hashes", weak)
    check()


def test_only_the_rows_that_may_differ_are_sorted(monkeypatch):
    rows, row = [], snapshot.Row
    monkeypatch.setattr(snapshot, "Row", lambda *values: rows.append(values) or row(*values))
    check()
    assert len(rows) == 10


@pytest.mark.parametrize(("old", "new"), [((1,), (1, 1)), ((1, 1), (1,)), ((1, 1), (1, 1))])
def test_a_repeated_url_counts_once(old, new):
    result = diff(pages(*old), pages(*new))
    assert (result.old_urls, result.new_urls, result.unchanged) == (1, 1, 1)
