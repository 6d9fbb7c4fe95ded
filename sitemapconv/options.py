"""Every keyword of the library, with its type, default and help. The command's flags are made
from these.
"""

import io
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache, wraps
from inspect import Parameter, cleandoc, signature
from typing import (
    IO,
    Annotated,
    Any,
    Literal,
    Protocol,
    TypedDict,
    TypeVar,
    cast,
    get_args,
    is_typeddict,
)

from .model.diagnostics.problems import OnProblem
from .model.entries import Entry, FeedInfo, Record
from .model.errors import KeywordError
from .model.limits import DEFAULT_LIMITS, Limits
from .model.wording import option
from .values.patterns import Moment, Patterns

# A str is a path or an http(s) URL, and bytes are a document.
Source = str | os.PathLike[str] | bytes | bytearray | IO[bytes] | Iterable[bytes]
Sources = Source | Iterable[Source]


class Frame(Protocol):
    """A pandas or polars data frame, or any other Arrow stream of rows."""

    def __arrow_c_stream__(self) -> object: ...


class StoredPath(Protocol):
    """A file that is not on the local disk: a `zipfile.Path`, a `UPath` or `fsspec.open(...)`."""

    def open(self) -> Any: ...


SourcesOrEntries = Sources | Iterable[Entry | Mapping[str, Any]] | Frame
#: What `write()` takes. Here, a str is the URL of a page.
Pages = Iterable[Entry | Mapping[str, Any] | str] | Frame
Target = str | os.PathLike[str] | StoredPath | IO[bytes] | io.BufferedIOBase
DateOrder = Literal["dmy", "mdy"]
SortKey = Literal["lastmod", "loc"]
Rewrites = Mapping[str, str] | Sequence[tuple[str, str]]
Mirror = Mapping[str, str | os.PathLike[str]] | Sequence[tuple[str, str | os.PathLike[str]]]
UrlMapSource = str | os.PathLike[str] | Mapping[str, str]
Value = TypeVar("Value")
OnProgress = Callable[[int, int, int], object]
# Given a URL, it returns bytes, a binary file or an iterable of bytes, or (final URL, any of them).
Fetch = Callable[[str], Any]


class Help(Record, frozen=True):
    """What an option does. One whose default is () may be given several times."""

    text: str
    #: What `--help` calls its value. None means that only the library has the option.
    metavar: str | None = ""
    default: object = None


def _switch(text: str) -> Help:
    return Help(text, default=False)


# The smallest groups, each of which a call takes whole or not at all. A group's docstring is its
# heading in `--help`.


class LimitOptions(TypedDict, total=False):
    """Limits on input"""

    limits: Annotated[Limits, Help("The bounds on untrusted input.", None, DEFAULT_LIMITS)]


class ProblemOptions(TypedDict, total=False):
    """Messages"""

    on_problem: Annotated[OnProblem | None, Help("Is given each problem; nothing warns.", None)]


class StrictOptions(TypedDict, total=False):
    """Messages"""

    strict: Annotated[bool, _switch("Fail, and write no file, on any problem or loss.")]


class ProgressOptions(TypedDict, total=False):
    """Messages"""

    on_progress: Annotated[
        OnProgress | None, Help("Is given the documents begun and known, and the entries.", None)
    ]


class BaseUrlOptions(TypedDict, total=False):
    """Reading"""

    base_url: Annotated[
        str | None, Help("Where the source is served; relative URLs resolve against it.", "URL")
    ]


class DecodeOptions(TypedDict, total=False):
    """Reading"""

    encoding: Annotated[str | None, Help("The source's encoding, whatever it declares.", "NAME")]
    date_order: Annotated[DateOrder | None, Help("How to read a date such as 03/04/2024.")]
    url_column: Annotated[str | None, Help("The column of URLs, by heading or number.", "NAME")]
    date_column: Annotated[str | None, Help("The column of dates, by heading or number.", "NAME")]
    where: Annotated[
        str | Sequence[str],
        Help("Keep a table's rows where COLUMN=VALUE, COLUMN!=VALUE or COLUMN~TEXT.", "TEST", ()),
    ]


class WorkerOptions(TypedDict, total=False):
    """Reading"""

    jobs: Annotated[
        int | None,
        Help("Processes that parse sitemaps and pages. With 0, they start if they save time."),
    ]


class FollowOptions(TypedDict, total=False):
    """Following indexes"""

    follow: Annotated[
        bool | None, Help("Fetch child sitemaps that are not on disk, or only list the children.")
    ]
    archive: Annotated[bool, _switch("Fetch the older pages of a feed too.")]
    feeds: Annotated[bool, _switch("Read a site's feeds even when it has sitemaps.")]


class SitemapsOptions(TypedDict, total=False):
    """Following indexes"""

    sitemaps: Annotated[Patterns, Help("Open only the child sitemaps that match.", "PATTERN", ())]


class SkipOldOptions(TypedDict, total=False):
    """Following indexes"""

    skip_old_sitemaps: Annotated[
        bool, _switch("Trust the index's dates, and skip children from before the period.")
    ]


class LinkOptions(TypedDict, total=False):
    """Following links"""

    crawl: Annotated[bool, _switch("Find a site's pages by following its links.")]
    max_pages: Annotated[
        int | None, Help("The most URLs of one site that a crawl fetches (1,000,000).")
    ]
    crawl_depth: Annotated[int | None, Help("The most links that a crawl follows in a row.")]


class PagesOptions(TypedDict, total=False):
    """Messages"""

    on_pages: Annotated[
        Callable[[int, int], object] | None,
        Help("While pages are fetched, is given how many are done, and of how many.", None),
    ]


class RewriteOptions(TypedDict, total=False):
    """Moving URLs"""

    rewrite: Annotated[Rewrites, Help("Replace a prefix in every URL.", "OLD NEW", ())]
    rewrite_regex: Annotated[
        Rewrites, Help("Replace a regular expression in every URL.", "PATTERN REPLACEMENT", ())
    ]


class MapOptions(TypedDict, total=False):
    """Moving URLs"""

    map: Annotated[
        UrlMapSource | Sequence[UrlMapSource] | None,
        Help("Move URLs by a CSV file or workbook of old and new.", "FILE", ()),
    ]


class SinceOptions(TypedDict, total=False):
    """Filters"""

    since: Annotated[
        Moment | None,
        Help("Keep entries from this date on, or of this age (30min, 12h, 7d, 6mo, 1y).", "DATE"),
    ]


class ChoiceOptions(TypedDict, total=False):
    """Filters"""

    until: Annotated[Moment | None, Help("Keep entries up to this date or age.", "DATE")]
    include: Annotated[Patterns, Help("Keep only URLs that contain or match this.", "PATTERN", ())]
    exclude: Annotated[Patterns, Help("Leave out URLs that contain or match this.", "PATTERN", ())]


class UniqueOptions(TypedDict, total=False):
    """Filters"""

    unique: Annotated[bool, _switch("Merge the entries for each URL into one.")]


class SortOptions(TypedDict, total=False):
    """Filters"""

    sort: Annotated[SortKey | None, Help("Sort by date, newest first, or by URL.")]


class CountOptions(TypedDict, total=False):
    """Filters"""

    limit: Annotated[int | None, Help("Stop after this many entries.")]


class DropOptions(TypedDict, total=False):
    """Filters"""

    drop: Annotated[
        str | Sequence[str], Help("Remove a field, which is then no loss.", "FIELD", ())
    ]


class CleanOptions(TypedDict, total=False):
    """Filters"""

    clean_html: Annotated[bool, _switch("Sanitise summaries and content, and resolve their links.")]


class LiveOptions(TypedDict, total=False):
    """Filters"""

    live: Annotated[
        bool, _switch("Fetch each page, and keep only those that a search engine may index.")
    ]


class NetworkOptions(TypedDict, total=False):
    """Network"""

    user_agent: Annotated[str | None, Help("The User-Agent to send.", "TEXT")]
    headers: Annotated[
        Mapping[str, str] | None, Help("A header for the host that you named.", "'NAME: VALUE'")
    ]
    timeout: Annotated[
        float | None, Help("The longest wait to connect (10) or for more bytes (30).", "SECONDS")
    ]
    concurrency: Annotated[int, Help("Downloads at once from one host.", default=8)]
    delay: Annotated[float, Help("The least time between requests to one host.", "SECONDS", 0)]
    max_time: Annotated[
        float | None, Help("Give each source this long, and keep what has come.", "SECONDS")
    ]
    retries: Annotated[int, Help("Further tries after a failure that may pass.", default=2)]
    allow_private: Annotated[bool, _switch("Let documents lead to private and loopback addresses.")]
    mirror: Annotated[
        Mirror,
        Help(
            "Fetch whatever is under LIVE from PREVIEW, an address or a folder.", "LIVE PREVIEW", ()
        ),
    ]
    proxy: Annotated[str | None, Help("The proxy, in place of the environment's.", "URL")]
    insecure: Annotated[bool, _switch("Accept any certificate from the hosts that you named.")]
    fetch: Annotated[Fetch | None, Help("Your own client, which is given each URL.", None)]


class DocumentOptions(TypedDict, total=False):
    """Output"""

    gzip: Annotated[bool, _switch("Compress the output, whatever its name.")]
    split: Annotated[
        bool | None, Help("Publish txt as parts with an index, or let xml pass the limits.")
    ]
    max_urls: Annotated[int | None, Help("The most entries in one file (50,000).")]
    max_bytes: Annotated[int | None, Help("The most uncompressed bytes in one file (52,428,800).")]
    feed: Annotated[FeedInfo | None, Help("Details that replace those of the source's feed.", None)]


class FileOptions(TypedDict, total=False):
    """Output"""

    publish_url: Annotated[
        str | None, Help("The folder that the files will be served from.", "URL")
    ]
    allow_incomplete: Annotated[
        bool, _switch("Replace the file even with a partial or empty result.")
    ]


# What the parts of the package need.


class ReportOptions(ProblemOptions, StrictOptions, total=False):
    """What a report does with problems."""


class ParseOptions(BaseUrlOptions, DecodeOptions, LimitOptions, total=False):
    """How one document is read."""


class FetchOptions(NetworkOptions, LimitOptions, PagesOptions, total=False):
    """How requests are sent."""


class _SourceOptions(
    ParseOptions,
    FollowOptions,
    SitemapsOptions,
    LinkOptions,
    FetchOptions,
    ProgressOptions,
    ReportOptions,
    total=False,
):
    """How sources are found and read."""


class _PageOptions(RewriteOptions, ChoiceOptions, SinceOptions, CountOptions, total=False):
    """Which pages are taken, and at which URLs."""


class FilterOptions(
    _PageOptions, MapOptions, UniqueOptions, SortOptions, DropOptions, CleanOptions, total=False
):
    """All the filters."""


class OutputOptions(DocumentOptions, FileOptions, total=False):
    """How entries are published."""


# What each call takes.


class ParserOptions(ParseOptions, ReportOptions, total=False):
    """The keywords of `Parser`."""


class DiscoverOptions(_SourceOptions, SkipOldOptions, SinceOptions, total=False):
    """The keywords of `discover()`."""


class ReadOptions(DiscoverOptions, FilterOptions, total=False):
    """The keywords of `read()` and `aread()`."""


class StreamOptions(DocumentOptions, FilterOptions, ReportOptions, total=False):
    """The keywords of `iter_bytes()`."""


class WriteOptions(StreamOptions, FileOptions, total=False):
    """The keywords of `write()`."""


class ConvertOptions(ReadOptions, WriteOptions, LiveOptions, WorkerOptions, total=False):
    """The keywords of `convert()`."""


class ValidateOptions(DiscoverOptions, _PageOptions, MapOptions, WorkerOptions, total=False):
    """The keywords of `validate()`. The filters that it lacks would hide faults."""


class StatsOptions(ValidateOptions, UniqueOptions, SortOptions, DropOptions, total=False):
    """The keywords of `stats()` and `compare()`."""


class VerifyOptions(_SourceOptions, _PageOptions, SortOptions, total=False):
    """The keywords of `verify_redirects()`."""


class RedirectsOptions(VerifyOptions, MapOptions, DropOptions, total=False):
    """The keywords of `redirects()`."""


class DiffOptions(RedirectsOptions, CleanOptions, WorkerOptions, total=False):
    """The keywords of `diff()`. If old sitemaps were skipped, a changed page would seem new."""


class WatchOptions(
    DecodeOptions,
    NetworkOptions,
    LimitOptions,
    LinkOptions,
    SitemapsOptions,
    ChoiceOptions,
    SinceOptions,
    DropOptions,
    CleanOptions,
    ProgressOptions,
    ProblemOptions,
    total=False,
):
    """The keywords of `watch()`. The others would make a setting look like a change in a site."""


class Settings(ConvertOptions, total=False):
    """Every option, each with a value. This is what a call hands to the rest of the package."""


#: The keywords that move URLs, each with the value that moves none.
NO_REWRITING: FilterOptions = {"rewrite": (), "rewrite_regex": (), "map": ()}


@cache
def described(group: type) -> dict[str, tuple[Any, Help]]:
    """The type and the help of each option in a group."""
    hints = group.__annotations__.items()
    return {name: (hint.__origin__, hint.__metadata__[0]) for name, hint in hints}


@cache
def headings() -> dict[str, str]:
    """The heading of each option in `--help`, in the order in which they are defined here."""
    groups = [value for value in globals().values() if is_typeddict(value)]
    found: dict[str, str] = {}
    for group in groups:
        found |= {name: group.__doc__ for name in group.__annotations__ if name not in found}
    return found


def pairs_of(
    rules: Mapping[str, Value] | Sequence[tuple[str, Value]],
) -> Iterable[tuple[str, Value]]:
    """The pairs of an option that takes a mapping or a list of them."""
    return rules.items() if isinstance(rules, Mapping) else rules


def defaults(group: type) -> Any:
    """The options of a group, each with its default."""
    return {name: help.default for name, (_, help) in described(group).items()}


_DEFAULTS = defaults(Settings)


def settings_of(given: Mapping[str, object]) -> Settings:
    """The options that a call was given, and the defaults of all others."""
    return cast(Settings, {**_DEFAULTS, **given})


Call = TypeVar("Call", bound=Callable[..., Any])


def with_options(function: Call) -> Call:
    """For a call with `**options`: refuse any others, fill in the defaults, and tell `help()`."""
    own = signature(function)
    *parameters, rest = own.parameters.values()
    (group,) = get_args(rest.annotation)
    filled, lines = defaults(group), [cleandoc(function.__doc__ or ""), "", "Options:"]
    for name, (hint, help) in described(group).items():
        keyword = Parameter(name, Parameter.KEYWORD_ONLY, default=help.default, annotation=hint)
        parameters.append(keyword)
        lines.append(f"    {name}: {help.text}")
    known = {parameter.name for parameter in parameters}
    title = function.__qualname__.removesuffix(".__init__")

    @wraps(function)
    def call(*arguments: Any, **given: Any) -> Any:
        if unknown := given.keys() - known:
            name = min(unknown)
            if name in _DEFAULTS:
                raise KeywordError(f"{option(name)} does not apply to {title}()")
            raise TypeError(f"unexpected keyword argument '{name}'")
        return function(*arguments, **(filled | given))

    call.__doc__ = "\n".join(lines)
    vars(call)["__signature__"] = own.replace(parameters=parameters)
    return cast(Call, call)
