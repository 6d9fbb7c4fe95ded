"""Parquet files that are damaged, or that expand without bound."""

import io
import random
from datetime import UTC, datetime

import duckdb
import polars
import pyarrow
import pytest
from helpers import DATA, E, Read, written
from pyarrow import parquet

import sitemapconv
from sitemapconv import Entry, Limits
from sitemapconv.formats.table.parquet_pages import row_groups

ENTRIES = [Entry(f"{E}/{n}", lastmod=datetime(2024, 5, 1, 8, n, tzinfo=UTC)) for n in range(50)]


def saved(table, **options):
    parquet.write_table(table, out := io.BytesIO(), **options)
    return out.getvalue()


def flipped(data, bit):
    changed = bytearray(data)
    changed[bit // 8] ^= 1 << bit % 8
    return bytes(changed)


def is_refused_or_right(data):
    try:
        read = Read(data, format="parquet")
    except sitemapconv.FormatError:
        return True
    return read.complete and read.entries == ENTRIES


def test_no_flipped_bit_changes_our_file_unnoticed():
    data = written(ENTRIES, "parquet")[0]
    assert Read(data).entries == ENTRIES
    footer_start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    # The first page's header, the checksum itself and the start and end of the footer.
    places = [
        range(40),
        range(footer_start - 26, footer_start + 60),
        range(len(data) - 8, len(data)),
    ]
    bits = [8 * byte + byte % 8 for place in places for byte in place]
    # No checksum of a page covers the name of a column.
    bits.append(8 * data.index(b"lastmod", footer_start))
    bits += random.Random(1).sample(range(8 * len(data)), 300)
    assert [bit for bit in bits if not is_refused_or_right(flipped(data, bit))] == []


def test_the_page_checksums_of_any_file_are_checked():
    data = saved(pyarrow.table({"url": [f"{E}/a"]}), compression="none", write_page_checksum=True)
    with pytest.raises(sitemapconv.FormatError, match="checksum"):
        Read(data.replace(b"com/a", b"com/c", 1))


def test_other_programs_can_check_our_page_checksums():
    data = written([f"{E}/a"], "parquet")[0].replace(b"com/a", b"com/c", 1)
    with pytest.raises(OSError, match="checksum"):
        parquet.read_table(io.BytesIO(data), page_checksum_verification=True)


def test_other_programs_read_our_file_and_may_save_it_changed(folder):
    sitemapconv.write(ENTRIES, "a.parquet")
    assert duckdb.sql("SELECT count(loc) FROM 'a.parquet'").fetchall() == [(50,)]
    assert len(polars.read_parquet("a.parquet")) == 50
    assert Read(saved(parquet.read_table("a.parquet")[:2])).paths == ["0", "1"]


def one_list(value, count):
    return pyarrow.ListArray.from_arrays([0, count], pyarrow.repeat(value, count))


def one_map(count):
    return pyarrow.MapArray.from_arrays([0, count], *[pyarrow.repeat(1, count)] * 2)


@pytest.mark.parametrize(
    ("column", "limit"),
    [
        (lambda: one_list(True, 3_000_000), "gzip_ratio"),
        (lambda: one_list({"a": True}, 200_000), "entry_elements"),
        (lambda: one_map(200_000), "entry_elements"),
        (lambda: pyarrow.array(["a" * 2**26]), "gzip_ratio"),
        (
            lambda: one_list(pyarrow.scalar(b"a" * 2**10, pyarrow.binary(2**10)), 2**16),
            "gzip_ratio",
        ),
    ],
    ids=["list", "records", "map", "text", "fixed-length"],
)
def test_any_column_that_expands_without_bound_is_refused(column, limit):
    data = saved(pyarrow.table({"url": [E], "x": column()}), compression="zstd")
    assert len(data) < 10_000
    with pytest.raises(sitemapconv.LimitError, match=limit):
        Read(data)


def test_the_limit_on_items_is_for_one_row_and_not_for_a_batch():
    entries = [Entry(f"{E}/{n}", categories=tuple("abc")) for n in range(99)]
    assert Read(written(entries, "parquet")[0], limits=Limits(entry_elements=5)).entries == entries


def test_a_footer_that_understates_a_list_does_not_hide_it():
    data = saved(pyarrow.table({"url": [E], "x": one_list(True, 3_000_000)}), compression="zstd")
    footer_start = len(data) - 8 - int.from_bytes(data[-8:-4], "little")
    # The count as Thrift's zigzag varint, and the number 1 padded to the same length.
    footer = data[footer_start:].replace(b"\x80\x9b\xee\x02", b"\x82\x80\x80\x00")
    forged = data[:footer_start] + footer
    assert parquet.read_metadata(io.BytesIO(forged)).row_group(0).column(1).num_values == 1
    with pytest.raises(sitemapconv.LimitError, match="gzip_ratio"):
        Read(forged)


@pytest.mark.parametrize("encoding", ["PLAIN", "DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"])
@pytest.mark.parametrize("version", ["1.0", "2.0"])
def test_text_in_any_encoding_is_read(encoding, version):
    urls = [f"{E}/{n}" for n in range(3000)]
    options = {"data_page_version": version, "data_page_size": 1000, "row_group_size": 2000}
    table = pyarrow.table({"url": urls})
    assert (
        Read(saved(table, use_dictionary=False, column_encoding=encoding, **options)).locs == urls
    )


def test_a_stored_file_with_checksums_opens_whole():
    stored, first = (Read(DATA / "stored" / name) for name in ("checksums.parquet", "1.0.0.jsonl"))
    assert repr(stored.entries) == repr(first.entries)


@pytest.mark.slow
def test_damage_to_a_footer_without_our_checksum_never_aborts_the_process():
    data = (DATA / "stored" / "2.0.0.parquet").read_bytes()
    footer_bits = range(8 * (len(data) - int.from_bytes(data[-8:-4], "little")), 8 * len(data))
    refused = 0
    for bit in random.Random(1).sample(footer_bits, 500):
        try:
            Read(flipped(data, bit))
        except sitemapconv.SitemapError:
            refused += 1
    assert refused > 100


def test_a_field_of_the_wrong_type_is_damage():
    footer = b"\x41\x00"  # The row groups, which are field 4, are given as a boolean.
    with pytest.raises(ValueError, match="wrong type"):
        row_groups(io.BytesIO(footer + bytes(8)), len(footer))
