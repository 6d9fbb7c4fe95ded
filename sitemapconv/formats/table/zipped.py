"""ZIP archives that hold tables: a workbook, or CSV files such as Search Console exports."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from ...model.errors import FormatError
from ...values.streams import chunks_of
from .binary import CheckSize


@contextmanager
def opened(file: IO[bytes]) -> Iterator[zipfile.ZipFile]:
    """The archive, or an error that says why it cannot be read."""
    if not zipfile.is_zipfile(file):
        raise FormatError("the workbook or ZIP archive is damaged or cut off")
    with zipfile.ZipFile(file) as archive:
        if any(part.flag_bits & 1 for part in archive.infolist()):
            raise FormatError("the ZIP archive has a password; unpack it")
        if not all(archive.namelist()):
            raise FormatError("the workbook or ZIP archive is damaged: a file in it has no name")
        yield archive


def is_workbook(archive: zipfile.ZipFile) -> bool:
    """Whether the archive is an xlsx file."""
    return any(name.endswith("workbook.xml") for name in archive.namelist())


def csv_files(archive: zipfile.ZipFile, check_size: CheckSize) -> list[zipfile.ZipInfo]:
    """The CSV files of an archive that is not a workbook."""
    parts = [part for part in files_of(archive) if part.filename.lower().endswith((".csv", ".tsv"))]
    if not parts:
        raise FormatError("not a sitemap: it is a ZIP archive, but no xlsx or CSV; unpack it")
    # Python unpacks no more than a file claims to hold, and then fails on its checksum. That bounds
    # memory only with deflate, because it unpacks each piece of bzip2 or LZMA whole.
    if any(part.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for part in parts):
        raise FormatError("the ZIP archive is compressed by an unusual method; unpack it")
    check_size(sum(part.file_size for part in parts))
    return parts


def files_of(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """The files of an archive, without the hidden ones that macOS adds."""
    files = (part for part in archive.infolist() if not part.is_dir())
    return [part for part in files if not PurePosixPath(part.filename).name.startswith(".")]


def content_of(archive: zipfile.ZipFile, part: zipfile.ZipInfo) -> Iterator[bytes]:
    """The bytes of one file, a piece at a time."""
    with archive.open(part) as content:
        yield from chunks_of(content)
