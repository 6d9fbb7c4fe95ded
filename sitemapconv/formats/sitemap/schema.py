"""The elements of a sitemap entry and its extensions: their order, values and constraints.

The reader, the writer and the validator all work from these tables.
"""

import re
from collections.abc import Callable

from ...model.entries import (
    Alternate,
    Entry,
    Image,
    News,
    Price,
    Record,
    Segment,
    TvShow,
    Video,
    VideoId,
)
from ...values import kinds
from ...values.fields import FIELD_KINDS
from ...values.kinds import DATE, SECONDS, TEXT, URL, YES_NO, Choice, Kind, Pattern, Whole

UNLIMITED = 10**9


class Part:
    """An element or an attribute.

    Its text goes to the model field `field`. If it has a `record`, it makes one of those, with
    its text, attributes and children as fields, and the parent holds it in `into`. Otherwise its
    attributes and children are fields of the parent's record.
    """

    def __init__(
        self,
        name: str,
        kind: Kind | None = None,
        field: str | None = None,
        *,
        attributes: tuple["Part", ...] = (),
        children: tuple["Part", ...] = (),
        record: type[Record] | None = None,
        into: str = "",
        required: bool = False,
        most: int = 1,
        deprecated: bool = False,
        fixed: str = "",
        one_of: tuple[str, ...] = (),
    ) -> None:
        self.name = name
        self.prefix, _, self.local = name.rpartition(":")
        self.kind = kind
        self.field = field or self.local
        self.attributes = {part.name: part for part in attributes}
        self.children = {part.name: part for part in children}
        self.record = record
        self.into = into
        self.required = required
        self.most = most
        self.deprecated = deprecated
        #: The one value that an attribute may have. The model does not hold it.
        self.fixed = fixed
        #: Attributes or children of which Google requires one, though the schema does not.
        self.one_of = one_of


def _only(allowed: str, separator: str) -> Callable[[str], str]:
    """Make a function that keeps only the allowed words of a list, in their official spelling."""
    words = {word.lower(): word for word in allowed.split("|")}
    return lambda text: separator.join(
        words[w] for w in re.findall(r"\w+", text.lower()) if w in words
    )


def _news_language(text: str) -> str:
    code = text.lower().replace("_", "-")
    chinese = {"zh-cn": "zh-cn", "zh-hans": "zh-cn", "zh-tw": "zh-tw", "zh-hant": "zh-tw"}
    return chinese.get(code) or code.partition("-")[0]


def _tickers(text: str) -> str:
    tickers = (ticker.replace(" ", "") for ticker in text.split(","))
    return ", ".join([ticker for ticker in tickers if re.fullmatch(_TICKER, ticker)][:5])


_GENRE = "PressRelease|Satire|Blog|OpEd|Opinion|UserGenerated"
_PLATFORM = "web|mobile|tv"
_TICKER = r"[^\W_]+:[^\W_]+"
_RELATIONSHIP = Choice("allow deny", keep=True)

COUNTRIES = Pattern(
    r"(?:[A-Z]{2}(?: +[A-Z]{2})*)?",
    "capital country codes with spaces between",
    lambda text: " ".join(text.upper().replace(",", " ").split()),
)

ALTERNATE = Part(
    "xhtml:link",
    record=Alternate,
    into="alternates",
    one_of=("hreflang", "media"),
    most=UNLIMITED,
    attributes=(
        Part("rel", fixed="alternate"),
        Part("hreflang", kinds.LANGUAGE_TAG),
        Part("media", Pattern(r"[^,]+(?:,[^,]+)*", "a media query", lambda t: t.strip(", "))),
        Part("href", URL, required=True),
    ),
)

IMAGE = Part(
    "image:image",
    record=Image,
    into="images",
    most=1000,
    children=(
        Part("image:loc", URL, required=True),
        Part("image:caption", TEXT, deprecated=True),
        Part("image:geo_location", TEXT, deprecated=True),
        Part("image:title", TEXT, deprecated=True),
        Part("image:license", URL, deprecated=True),
    ),
)

_TVSHOW = Part(
    "video:tvshow",
    record=TvShow,
    into="tvshow",
    deprecated=True,
    children=(
        Part("video:show_title", TEXT, required=True),
        Part(
            "video:video_type",
            Choice("full preview clip interview news other", keep=True),
            required=True,
        ),
        Part("video:episode_title", TEXT),
        Part("video:season_number", Whole(1)),
        Part("video:episode_number", Whole(1)),
        Part("video:premier_date", DATE),
    ),
)

_PRICE = Part(
    "video:price",
    Pattern(
        r"(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)?", "a decimal", lambda t: re.sub(r",(?=\d\d?$)", ".", t)
    ),
    "amount",
    record=Price,
    into="prices",
    most=UNLIMITED,
    deprecated=True,
    attributes=(
        Part("currency", Pattern("[A-Z]{3}", "three capital letters", str.upper)),
        Part("type", Choice("purchase rent", keep=True, upper_too=True)),
        Part("resolution", Choice("sd hd", keep=True, upper_too=True)),
    ),
)

_ID_TYPE = Choice("tms:series tms:program rovi:series rovi:program freebase url", keep=True)

VIDEO = Part(
    "video:video",
    record=Video,
    into="videos",
    one_of=("video:content_loc", "video:player_loc"),
    most=UNLIMITED,
    children=(
        Part("video:thumbnail_loc", URL, required=True),
        Part("video:title", Kind(100), required=True),
        Part("video:description", Kind(2048), required=True),
        Part("video:content_loc", URL),
        Part(
            "video:player_loc",
            URL,
            attributes=(
                Part("allow_embed", YES_NO, deprecated=True),
                Part("autoplay", TEXT, deprecated=True),
            ),
        ),
        Part("video:duration", SECONDS),
        Part("video:expiration_date", DATE),
        Part("video:rating", kinds.RATING),
        Part(
            "video:content_segment_loc",
            URL,
            "loc",
            record=Segment,
            into="segments",
            most=UNLIMITED,
            attributes=(Part("duration", SECONDS),),
        ),
        Part("video:view_count", kinds.COUNT),
        Part("video:publication_date", DATE),
        Part("video:tag", TEXT, "tags", most=32),
        Part("video:category", Kind(256), deprecated=True),
        Part("video:family_friendly", YES_NO),
        Part(
            "video:restriction",
            COUNTRIES,
            attributes=(
                Part("relationship", _RELATIONSHIP, "restriction_relationship", required=True),
            ),
        ),
        Part(
            "video:gallery_loc",
            URL,
            deprecated=True,
            attributes=(Part("title", TEXT, "gallery_title"),),
        ),
        _PRICE,
        Part("video:requires_subscription", YES_NO),
        Part("video:uploader", Kind(255), attributes=(Part("info", URL, "uploader_info"),)),
        _TVSHOW,
        Part(
            "video:platform",
            Pattern(
                f"(?:(?:{_PLATFORM})(?: (?:{_PLATFORM}))*)?",
                "web, mobile or tv",
                _only(_PLATFORM, " "),
            ),
            attributes=(
                Part("relationship", _RELATIONSHIP, "platform_relationship", required=True),
            ),
        ),
        Part("video:live", YES_NO),
        Part(
            "video:id",
            TEXT,
            "value",
            record=VideoId,
            into="ids",
            most=UNLIMITED,
            attributes=(Part("type", _ID_TYPE, required=True),),
        ),
    ),
)

NEWS = Part(
    "news:news",
    record=News,
    into="news",
    children=(
        Part(
            "news:publication",
            required=True,
            children=(
                Part("news:name", TEXT, "publication_name", required=True),
                Part(
                    "news:language",
                    Pattern("zh-cn|zh-tw|[a-z]{2,3}", "a code such as en or zh-cn", _news_language),
                    "publication_language",
                    required=True,
                ),
            ),
        ),
        Part("news:access", Choice("Subscription Registration", keep=True), deprecated=True),
        Part(
            "news:genres",
            Pattern(
                f"(?:{_GENRE})(?:, *(?:{_GENRE}))*",
                "a list of " + _GENRE.replace("|", ", "),
                _only(_GENRE, ", "),
            ),
            deprecated=True,
        ),
        Part("news:publication_date", DATE, required=True),
        Part("news:title", TEXT, required=True),
        Part("news:keywords", TEXT, deprecated=True),
        Part(
            "news:stock_tickers",
            Pattern(
                f"(?:{_TICKER}(?:, *{_TICKER}){{0,4}})?",
                "up to five EXCHANGE:SYMBOL pairs",
                _tickers,
            ),
            deprecated=True,
        ),
    ),
)

_LOC = Part("loc", FIELD_KINDS["loc"], required=True)
_LASTMOD = Part("lastmod", FIELD_KINDS["lastmod"])
_HINTS = (Part("changefreq", FIELD_KINDS["changefreq"]), Part("priority", FIELD_KINDS["priority"]))

PAGE = Part("url", record=Entry, children=(_LOC, _LASTMOD, *_HINTS, ALTERNATE, IMAGE, VIDEO, NEWS))
CHILD_SITEMAP = Part("sitemap", record=Entry, children=(_LOC, _LASTMOD))

# The prefixes of the extensions that the model holds.
EXTENSIONS = ("xhtml", "image", "video", "news")
