"""Targets other than a local path: open files, ZIP archives and fsspec's file systems."""

import gzip
import os
import tempfile
import zipfile

import fsspec
import pytest
from helpers import E, Read, pages
from server import with_children
from upath import UPath

import sitemapconv

URLS = [f"{E}/{number}" for number in range(5)]


@pytest.fixture
def memory():
    files = fsspec.filesystem("memory")
    yield files
    files.store.clear()


class PlainPath:
    """As the paths of cloudpathlib are: like a Path, but `os.fspath` names a local cache."""

    def __init__(self, path):
        self._path = path
        self.name, self.open, self.exists = path.name, path.open, path.exists
        self.iterdir, self.unlink = path.iterdir, path.unlink

    @property
    def parent(self):
        return PlainPath(self._path.parent)

    def __truediv__(self, name):
        return PlainPath(self._path / name)

    def __str__(self):
        return str(self._path)

    def __fspath__(self):
        return "cache.xml"


@pytest.fixture(params=[UPath, fsspec.open, lambda url: PlainPath(UPath(url))])
def target(request, memory, folder):
    yield request.param("memory://maps/sitemap.xml")
    assert os.listdir() == []


def names(memory):
    return sorted(map(os.path.basename, memory.find("/maps")))


@pytest.mark.parametrize(
    ("name", "opener", "format", "layers"),
    [
        ("s.xml", open, "xml", 0),
        ("news-atom.xml", open, "atom", 0),
        ("s.jsonl.gz", open, "jsonl", 1),
        ("s.csv.gz", gzip.open, "csv", 1),
        ("s.out", open, "txt", 0),
    ],
)
def test_an_open_files_name_gives_the_format(folder, name, opener, format, layers):
    with opener(name, "wb") as file:
        sitemapconv.write(URLS, file)
    data = (folder / name).read_bytes()
    data = gzip.decompress(data) if layers else data
    assert URLS[0].encode() in data and Read(data).reader.format == format


def test_the_name_of_other_open_files(folder, memory):
    with zipfile.ZipFile("a.zip", "w") as archive, archive.open("s.xml", "w") as member:
        assert sitemapconv.write(URLS, member).format == "xml"
    with fsspec.open("memory://s.csv", "wb") as file:
        assert sitemapconv.write(URLS, file).format == "csv"
    with tempfile.TemporaryFile() as file:
        assert sitemapconv.write(URLS, file).format == "txt"
    with open("s.xml", "w") as file:
        assert sitemapconv.write(URLS, file, "csv").format == "csv"


def test_a_set_goes_to_object_storage_and_replaces_its_old_self(target, memory):
    report = sitemapconv.write(URLS, target, max_urls=2)
    assert names(memory) == ["sitemap-1.xml", "sitemap-2.xml", "sitemap-3.xml", "sitemap.xml"]
    assert Read(memory.cat("/maps/sitemap-3.xml")).locs == URLS[4:]
    assert report.sitemap_url == f"{E}/sitemap.xml"
    sitemapconv.write(URLS, target, max_urls=3)
    assert names(memory) == ["sitemap-1.xml", "sitemap-2.xml", "sitemap.xml"]
    assert Read(memory.cat("/maps/sitemap.xml")).paths == ["sitemap-1.xml", "sitemap-2.xml"]


def test_an_incomplete_result_replaces_no_object(target, memory, site):
    sitemapconv.write(URLS, target)
    report = sitemapconv.convert(with_children(site, a=pages("a"), b=404), target)
    assert report.kept and names(memory) == ["sitemap.partial.xml", "sitemap.xml"]
    assert Read(memory.cat("/maps/sitemap.xml")).locs == URLS


def test_nothing_is_uploaded_when_the_entries_fail_halfway(target, memory):
    def entries():
        yield from (f"{E}/{number}" for number in range(2500))
        raise KeyError

    with pytest.raises(KeyError):
        sitemapconv.write(entries(), target, max_urls=500)
    assert names(memory) == []


def test_the_index_is_not_uploaded_if_a_part_cannot_be(memory, monkeypatch):
    def put_one_file(local_path, path):
        assert local_path.endswith(".xml")
        if names(memory):
            raise ConnectionError("the network is down")
        memory.pipe(path, b"")

    monkeypatch.setattr(memory, "put_file", put_one_file)
    with pytest.raises(sitemapconv.WriteError, match="the network is down"):
        sitemapconv.write(URLS, fsspec.open("memory://maps/sitemap.xml"), max_urls=2)
    assert names(memory) == ["sitemap-1.xml"]


def test_an_object_that_is_not_ours_is_not_replaced(target, memory):
    memory.pipe("/maps/sitemap-2.xml", pages("theirs"))
    with pytest.raises(sitemapconv.WriteError, match="a part needs this name"):
        sitemapconv.write(URLS, target, max_urls=2)
    assert names(memory) == ["sitemap-2.xml"]


@pytest.mark.parametrize("inside", ["", "maps/"])
def test_a_set_goes_into_a_zip(folder, inside):
    with zipfile.ZipFile("a.zip", "w") as archive:
        target = zipfile.Path(archive, inside + "s.xml.gz")
        report = sitemapconv.write(URLS, target, max_urls=3)
        with pytest.raises(sitemapconv.WriteError, match="cannot replace"):
            sitemapconv.write(URLS, target)
    with zipfile.ZipFile("a.zip") as archive:
        expected = [inside + name for name in ("s-1.xml.gz", "s-2.xml.gz", "s.xml.gz")]
        assert archive.namelist() == report.files == expected
        assert Read(gzip.decompress(archive.read(expected[1]))).locs == URLS[3:]
    with pytest.raises(sitemapconv.WriteError, match="open for reading"):
        sitemapconv.write(URLS, zipfile.Path("a.zip", "t.xml"))


def test_a_set_goes_into_a_zip_of_fsspec(folder):
    target = fsspec.open("zip://s.xml::a.zip", "wb", zip={"mode": "w"})
    sitemapconv.write(URLS, target, max_urls=3)
    target.fs.close()
    with zipfile.ZipFile("a.zip") as archive:
        assert archive.namelist() == ["s-1.xml", "s-2.xml", "s.xml"]


def test_a_url_as_a_string_says_what_to_give():
    with pytest.raises(sitemapconv.OptionError, match=r"fsspec\.open"):
        sitemapconv.write(URLS, "s3://bucket/sitemap.xml")
