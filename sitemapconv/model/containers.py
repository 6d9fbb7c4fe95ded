"""Other libraries' objects that calls take. None of those libraries is imported."""

import sys
from collections.abc import AsyncIterable, Iterable, Mapping
from typing import Any, Protocol

from .entries import Entry


class Frame(Protocol):
    """A pandas or polars data frame, or any other Arrow stream of rows."""

    def __arrow_c_stream__(self) -> object: ...


class StoredPath(Protocol):
    """A file in an archive or object storage: a `zipfile.Path`, a `UPath` or `fsspec.open(...)`."""

    def open(self) -> Any: ...


#: What `write()` takes. Here a str is the URL of a page.
Pages = Iterable[Entry | Mapping[str, Any] | str] | Frame
AsyncPages = AsyncIterable[Entry | Mapping[str, Any] | str]


def is_instance(value: object, module: str, name: str) -> bool:
    """`isinstance` without an import: nothing is of a class whose module is not loaded."""
    return isinstance(value, getattr(sys.modules.get(module), name, ()))
