"""Arbitrary entries, with every field, and with values that the schemas refuse among them."""

from datetime import UTC, date, datetime, timedelta, timezone

from hypothesis import strategies as st

import sitemapconv as s
from sitemapconv.values.dates import day

_AWKWARD = [
    "&",
    "<b>",
    "]]>",
    "</url>",
    "</item>",
    "&amp;",
    '"',
    "'",
    "=1+1",
    "é",
    "😀",
    "\x07",
    "\r\n",
    "\t",
    ",",
    ";",
    " ",
]
text = (
    st.lists(st.sampled_from([*_AWKWARD, "a", "word", "x" * 120]), min_size=1, max_size=4)
    .map("".join)
    .map(str.strip)
    .filter(bool)
)
urls = st.lists(
    st.sampled_from(
        ["a", "b/", "é", "%C3%A9", "?x=1&copy=2", "%", "[1]", "'", "#f", "a,b", "a b", "<"]
    ),
    max_size=4,
).map(lambda parts: "https://example.com/" + "".join(parts))
zones = st.sampled_from(
    [UTC, timezone(timedelta(hours=5, minutes=30)), timezone(timedelta(hours=-15))]
)
dates = st.one_of(
    st.dates(date(1990, 1, 1), date(2030, 1, 1)).map(day),
    st.datetimes(datetime(1990, 1, 1), datetime(2030, 1, 1), timezones=zones),
)


def maybe(strategy):
    return st.none() | strategy


def words(choices):
    return maybe(st.sampled_from(choices.split("|")))


def few(strategy):
    return st.lists(strategy, max_size=2).map(tuple)


flags, counts = maybe(st.booleans()), maybe(st.sampled_from([0, 1, 95, 99_999]))
videos = st.builds(
    s.Video,
    thumbnail_loc=urls | maybe(urls),
    title=text,
    description=text | maybe(text),
    content_loc=maybe(urls),
    player_loc=maybe(urls),
    allow_embed=flags,
    duration=counts,
    expiration_date=maybe(dates),
    rating=maybe(st.sampled_from([0.0, 4.5, 5.0])),
    segments=few(st.builds(s.Segment, urls, counts)),
    view_count=counts,
    publication_date=maybe(dates),
    tags=few(text),
    category=maybe(text),
    family_friendly=flags,
    restriction=words("DE FR|de,fr|Germany"),
    restriction_relationship=words("allow|deny|maybe"),
    gallery_title=maybe(text),
    prices=few(
        st.builds(
            s.Price,
            st.sampled_from(["1.99", "1,99", "free"]),
            words("EUR|eur|€"),
            words("rent|own"),
        )
    ),
    uploader=maybe(text),
    tvshow=maybe(st.builds(s.TvShow, text, words("clip|film"), season_number=counts)),
    platform=words("web tv|TV,console"),
    platform_relationship=words("allow|deny"),
    live=flags,
    ids=few(st.builds(s.VideoId, text, words("url|isbn"))),
)
news = st.builds(
    s.News,
    text,
    words("en|en-US|english"),
    words("Subscription|Free"),
    words("Blog, Satire|blog,Sport"),
    maybe(dates),
    maybe(text),
    maybe(text),
    words("EX:A|NYSE:BRK.B"),
)
extras = st.sampled_from(
    [
        s.Extra("v:x", '<v:x xmlns:v="urn:v" a="1">&amp;</v:x>', family)
        for family in ("sitemap", "feed")
    ]
)
entries = st.builds(
    s.Entry,
    loc=urls,
    lastmod=maybe(dates),
    changefreq=words("daily|never"),
    priority=maybe(st.sampled_from([0.0, 0.5, 1.0, 1e-7])),
    title=maybe(text),
    summary=maybe(text),
    content=maybe(text),
    published=maybe(dates),
    id=maybe(text | urls),
    authors=few(
        st.builds(
            s.Author, st.sampled_from(["Desk", "A & B"]), words("ed@example.com"), maybe(urls)
        )
    ),
    categories=few(text),
    enclosures=few(st.builds(s.Enclosure, urls, words("audio/mpeg"), maybe(st.just(9)))),
    images=few(st.builds(s.Image, urls, maybe(text), maybe(text), maybe(text), maybe(urls))),
    videos=few(videos),
    alternates=few(st.builds(s.Alternate, urls, words("en|fr_CA|x-default|?"), words("print"))),
    news=maybe(news),
    extra=few(extras),
)
entry_lists = st.lists(entries, min_size=1, max_size=3)
