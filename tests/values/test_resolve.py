"""The quick way to resolve a reference agrees with the standard library."""

from itertools import product
from urllib.parse import urljoin

import pytest

from sitemapconv.values.urls import resolve

BASES = [
    *("https://a.test", "http://a.test:8/x/y?q#f", "https://a.test?q=/x", "https://a.test#/x"),
    *("HTTP://A.test/x", "https://u:p@a.test/x", "https://[::1]/x", "https://é.test/", "a/b"),
]


@pytest.mark.parametrize("base", BASES)
def test_every_short_reference(base):
    for length in range(6):
        for characters in product("/a.?;%", repeat=length):
            reference = "".join(characters)
            assert resolve(base, reference) == urljoin(base, reference)
