"""Layers of gzip."""

import gzip

import pytest
from helpers import E, Read, pages, read_every_way

CLEAN = pages("a", "b", "z")


@pytest.mark.parametrize(
    ("data", "codes"),
    [
        (gzip.compress(CLEAN[:200]) + gzip.compress(CLEAN[200:]), set()),
        (gzip.compress(CLEAN) + b"\0" * 9, set()),
        (gzip.compress(CLEAN) + b"<!-- cached -->", {"gzip-trailing"}),
        (gzip.compress(gzip.compress(CLEAN)), {"gzip-nested"}),
        (b"\xef\xbb\xbf\r\n" + gzip.compress(CLEAN), {"text-before"}),
        (gzip.compress(CLEAN)[:-5], {"truncated"}),
    ],
)
def test_gzip(data, codes):
    read = read_every_way(data)
    assert (read.paths, read.codes) == (["a", "b", "z"], codes)


def test_a_list_cut_off_inside_gzip_gives_no_half_url():
    urls = [f"{E}/{n}/page" for n in range(2000)]
    data = gzip.compress("\n".join(urls).encode())
    for cut in range(1000, 1040):
        read = Read(data[:cut])
        assert read.locs == urls[: len(read.locs)] and not read.complete
