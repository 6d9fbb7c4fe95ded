"""The entry that every format is read into and written from, and the records inside it."""

from collections.abc import Iterable, Iterator
from datetime import date as Date
from datetime import datetime
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct, structs

from .days import is_date_only

if TYPE_CHECKING:
    from .foreign_elements import ForeignElement

EntryKind = Literal["page", "sitemap"]
ChangeFrequency = Literal["always", "hourly", "daily", "weekly", "monthly", "yearly", "never"]


# Records hold only immutable values and so form no cycles: the collector need not track them.
class Record(Struct, frozen=True, gc=False, omit_defaults=True, repr_omit_defaults=True):
    """Immutable, hashable and picklable. An absent value is None or ()."""


class Image(Record, frozen=True):
    """An image on a page."""

    loc: str
    caption: str | None = None
    geo_location: str | None = None
    title: str | None = None
    license: str | None = None


class Alternate(Record, frozen=True):
    """The page in another language (`hreflang`) or for another device (`media`)."""

    href: str
    hreflang: str | None = None
    media: str | None = None


class Segment(Record, frozen=True):
    """One of the files that a video is cut into."""

    loc: str
    duration: int | None = None


class Price(Record, frozen=True):
    """What a video costs. `amount` is a decimal, as written."""

    amount: str | None = None
    currency: str | None = None
    type: str | None = None
    resolution: str | None = None


class TvShow(Record, frozen=True):
    """The programme that a video belongs to."""

    show_title: str | None = None
    video_type: str | None = None
    episode_title: str | None = None
    season_number: int | None = None
    episode_number: int | None = None
    premier_date: datetime | None = None


class VideoId(Record, frozen=True):
    """A video's identifier in a catalogue."""

    value: str
    type: str | None = None


class Video(Record, frozen=True):
    """A video on a page. `duration` is in seconds."""

    thumbnail_loc: str | None = None
    title: str | None = None
    description: str | None = None
    content_loc: str | None = None
    player_loc: str | None = None
    allow_embed: bool | None = None
    autoplay: str | None = None
    duration: int | None = None
    expiration_date: datetime | None = None
    rating: float | None = None
    segments: tuple[Segment, ...] = ()
    view_count: int | None = None
    publication_date: datetime | None = None
    tags: tuple[str, ...] = ()
    category: str | None = None
    family_friendly: bool | None = None
    restriction: str | None = None
    restriction_relationship: str | None = None
    gallery_loc: str | None = None
    gallery_title: str | None = None
    prices: tuple[Price, ...] = ()
    requires_subscription: bool | None = None
    uploader: str | None = None
    uploader_info: str | None = None
    tvshow: TvShow | None = None
    platform: str | None = None
    platform_relationship: str | None = None
    live: bool | None = None
    ids: tuple[VideoId, ...] = ()


class News(Record, frozen=True):
    """A page as a news article."""

    publication_name: str | None = None
    publication_language: str | None = None
    access: str | None = None
    genres: str | None = None
    publication_date: datetime | None = None
    title: str | None = None
    keywords: str | None = None
    stock_tickers: str | None = None


class Author(Record, frozen=True):
    """Who wrote an entry or a feed."""

    name: str | None = None
    email: str | None = None
    uri: str | None = None


class Enclosure(Record, frozen=True):
    """A file attached to a feed entry. `length` is in bytes."""

    url: str
    type: str | None = None
    length: int | None = None


class Extra(Record, frozen=True):
    """A foreign element, kept as XML for formats of the family that it came from."""

    name: str
    xml: str
    family: Literal["sitemap", "feed"]
    #: The field of the entry that was taken from this element, because no standard one gave it.
    fills: str | None = None


def _find(name: str, extras: tuple[Extra, ...]) -> "Iterator[ForeignElement]":
    from .foreign_elements import local_name, named, parse_foreign

    for extra in extras:
        if local_name(extra.name) == local_name(name):
            yield from named(name, parse_foreign(extra.xml))


def _plain(value: Any) -> Any:
    """A value as JSON holds it. A record leaves out the fields that have their defaults."""
    if isinstance(value, Record):
        fields = structs.asdict(value)
        defaults = value.__struct_defaults__
        for name, default in zip(reversed(value.__struct_fields__), reversed(defaults)):
            if type(fields[name]) is type(default) and fields[name] == default:
                del fields[name]
        return {name: _plain(inner) for name, inner in fields.items()}
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    if isinstance(value, datetime) and is_date_only(value):
        return value.date().isoformat()
    if isinstance(value, Date):
        return value.isoformat().replace("+00:00", "Z")
    return value


class Entry(Record, frozen=True):
    """One page, or one child sitemap that was not followed.

    `html` names those of `title`, `summary` and `content` that hold HTML; the rest is plain text.
    """

    loc: str
    kind: EntryKind = "page"
    lastmod: datetime | None = None
    changefreq: ChangeFrequency | None = None
    priority: float | None = None
    title: str | None = None
    summary: str | None = None
    content: str | None = None
    html: tuple[str, ...] = ()
    published: datetime | None = None
    id: str | None = None
    authors: tuple[Author, ...] = ()
    categories: tuple[str, ...] = ()
    enclosures: tuple[Enclosure, ...] = ()
    images: tuple[Image, ...] = ()
    videos: tuple[Video, ...] = ()
    alternates: tuple[Alternate, ...] = ()
    news: News | None = None
    extra: tuple[Extra, ...] = ()
    source: str | None = None

    if TYPE_CHECKING:
        # A caller may give more types than a reader does. Each call converts them to those above.
        def __init__(
            self,
            loc: str,
            kind: EntryKind = "page",
            lastmod: Date | str | None = None,
            changefreq: ChangeFrequency | None = None,
            priority: float | None = None,
            title: str | None = None,
            summary: str | None = None,
            content: str | None = None,
            html: Iterable[str] = (),
            published: Date | str | None = None,
            id: str | int | None = None,
            authors: Iterable[Author | str] = (),
            categories: Iterable[str] = (),
            enclosures: Iterable[Enclosure] = (),
            images: Iterable[Image | str] = (),
            videos: Iterable[Video] = (),
            alternates: Iterable[Alternate] = (),
            news: News | None = None,
            extra: Iterable[Extra] = (),
            source: str | None = None,
        ) -> None: ...

    def as_dict(self) -> dict[str, Any]:
        """The entry's row of JSON Lines: dates are text, and absent fields are left out."""
        row: dict[str, Any] = _plain(self)
        return row

    @property
    def date(self) -> datetime | None:
        """The best date known: `lastmod`, `published`, or that of the news item or a video."""
        if date := self.lastmod or self.published or (self.news and self.news.publication_date):
            return date
        return next((v.publication_date for v in self.videos if v.publication_date), None)

    def find(self, name: str) -> "ForeignElement | None":
        """The first foreign element with a name such as "itunes:duration", or None."""
        return next(_find(name, self.extra), None)

    def find_all(self, name: str) -> "list[ForeignElement]":
        """Every foreign element with this name."""
        return list(_find(name, self.extra))


class FeedInfo(Record, frozen=True):
    """What a feed says about itself. `link` is its site and `self_url` its own address."""

    title: str | None = None
    link: str | None = None
    description: str | None = None
    self_url: str | None = None
    language: str | None = None
    authors: tuple[Author, ...] = ()
    id: str | None = None
    updated: datetime | None = None
    rights: str | None = None
    logo: str | None = None
    extra: tuple[Extra, ...] = ()
    #: Where its older entries are.
    next_url: str | None = None

    def find(self, name: str) -> "ForeignElement | None":
        """The first foreign element with a name such as "itunes:owner", or None."""
        return next(_find(name, self.extra), None)

    def find_all(self, name: str) -> "list[ForeignElement]":
        """Every foreign element with this name."""
        return list(_find(name, self.extra))


# The fields that say something about a page, and that a format may therefore lose.
CONTENT_FIELDS = tuple(
    name for name in Entry.__struct_fields__ if name not in ("loc", "kind", "html", "source")
)
