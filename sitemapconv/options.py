"""The keyword arguments of the library's calls. Each is the command's option of the same name."""

import io
import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, timedelta
from typing import IO, Any, Literal, TypedDict, TypeVar

from .diagnostics.report import OnProblem
from .limits import Limits
from .model import FeedInfo, Record
from .net.network import Fetch

# A str is a path or an http(s) URL, and bytes are a document.
Source = str | os.PathLike[str] | bytes | bytearray | IO[bytes] | Iterable[bytes]
Sources = Source | Sequence[Source]
Target = str | os.PathLike[str] | IO[bytes] | io.BufferedIOBase
Patterns = str | re.Pattern[str] | Sequence[str | re.Pattern[str]]
Moment = str | date | timedelta
# Called with the documents begun, the documents known, and the entries read so far.
OnProgress = Callable[[int, int, int], object]


class FilterOptions(TypedDict, total=False):
    """What is done to entries on their way, and what happens when something is lost."""

    include: Patterns
    exclude: Patterns
    since: Moment | None
    until: Moment | None
    unique: bool
    sort: Literal["lastmod", "loc"] | None
    limit: int | None
    drop: str | Sequence[str]
    rewrite: Mapping[str, str] | Sequence[tuple[str, str]]
    strict: bool
    on_problem: OnProblem | None


class ReadOptions(FilterOptions, total=False):
    """How sources are found, fetched and understood."""

    base_url: str | None
    encoding: str | None
    date_order: Literal["dmy", "mdy"] | None
    url_column: str | None
    date_column: str | None
    limits: Limits
    follow: bool | None
    sitemaps: Patterns
    skip_old_sitemaps: bool
    user_agent: str | None
    headers: Mapping[str, str] | None
    timeout: float | None
    concurrency: int
    delay: float
    max_time: float | None
    retries: int
    allow_private: bool
    fetch: Fetch | None
    on_progress: OnProgress | None


class WriteOptions(FilterOptions, total=False):
    """How the output is made and published."""

    gzip: bool
    split: bool | None
    max_urls: int | None
    max_bytes: int | None
    publish_url: str | None
    allow_incomplete: bool
    feed: FeedInfo | None


class ConvertOptions(ReadOptions, WriteOptions, total=False):
    """Both of those."""


R = TypeVar("R", bound=Record)


def check_names(options: Mapping[str, object], allowed: Any) -> None:
    """A misspelt option must not pass for a default."""
    if unknown := options.keys() - allowed.__optional_keys__:
        raise TypeError(f"unexpected keyword argument '{min(unknown)}'")


def pick(record: type[R], options: Mapping[str, object], **more: object) -> R:
    """The options that are fields of `record`."""
    return record(**{k: v for k, v in options.items() if k in record.__struct_fields__}, **more)
