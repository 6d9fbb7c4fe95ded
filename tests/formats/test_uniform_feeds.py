"""Items that are read a column at a time give what they give one by one."""

import random

import pytest
from helpers import MODULES, E, rss

import sitemapconv
from sitemapconv.formats.feed import dialect

ITUNES = 'xmlns:itunes="http://www.itunes.com/dtds/podcast-1.0.dtd"'
TEXTS = ["Plain", " padded\n", "", "a &amp; b", "&amp;amp;", "&lt;p&gt;a&lt;/p&gt;", "a<b>c</b>"]
TEXTS += ["&lt;![CDATA[a]]&gt;", "<![CDATA[<a href='/b'>c</a>]]>", "a [b]"]
TYPES = ["", ' type="html"', ' type="text"', ' type="xhtml"', ' src="a"', f' xml:base="{E}/"']
URLS = [f"{E}/a", f" {E}/é\n", "/relative", "", "nonsense", f"{E}/a b", f"{E}/<b/>"]
W3C = ["2024-05-01T10:00:00+02:00", "2024-05-01", " 2024-05-01 ", "0001-01-01", "", "soon"]
RFC822 = ["Wed, 01 May 2024 10:00:00 GMT", "Wed, 1 May 2024 10:00 EST", "2024-05-01", ""]


def spellings(tag, texts, attributes=("",)):
    return [f"<{tag}{more}>{text}</{tag}>" for more in attributes for text in texts]


# For each child of an item, its spellings. The first is the plain one.
CHILDREN = {
    "item": [
        spellings("link", URLS, ["", f' href="{E}/b"']),
        spellings("title", TEXTS, TYPES),
        spellings("description", TEXTS, TYPES) + spellings("summary", TEXTS[:1]),
        spellings("content:encoded", TEXTS) + spellings("atom:summary", TEXTS),
        spellings("guid", TEXTS + URLS, ["", ' isPermaLink="false"', ' odd="1"']),
        spellings("pubDate", RFC822) + spellings("dc:date", W3C),
        spellings("atom:updated", W3C),
        spellings("category", TEXTS, ["", ' term="t"', ' domain="d"']),
        spellings("dc:creator", ["Ann", "ann@example.com (Ann)", ""]),
        spellings("enclosure", [""], [f' url="{E}/a.mp3" length="1"', ' length="long"']),
        spellings("dc:rights", TEXTS) + spellings("itunes:summary", ["Text"], [f" {ITUNES}"]),
    ],
    "entry": [
        [
            f'<link href="{url}"{more}/>'
            for more in ("", ' rel="alternate" type="text/html"', ' rel="self"', ' hreflang="fr"')
            for url in URLS[:-1]
        ],
        spellings("title", TEXTS, TYPES),
        spellings("summary", TEXTS, TYPES[1:] + TYPES[:1]),
        spellings("content", TEXTS, TYPES),
        spellings("id", ["tag:a", "urn:x-guid:a%20b", *TEXTS]),
        spellings("updated", W3C),
        spellings("published", W3C),
        spellings("category", ["", "a"], [' term="t"', ""]),
        spellings("author", ["<name>Ann</name>", "<name/>", "<name>A<b>nn</b></name>", "Ann"])
        + spellings("author", ["<name>Ann</name><age>3</age>", "<name>A</name><name>B</name>"]),
    ],
}


def feed(tag, count, choose):
    """Items that are alike, but for a few children that are respelt, repeated or left out."""
    kinds = CHILDREN[tag]
    usual = [choose.choice(kind) if choose.random() < 0.1 else kind[0] for kind in kinds]
    items = [list(usual) for _ in range(count)]
    for _ in range(choose.randrange(3)):
        item, index = choose.choice(items), choose.randrange(len(kinds))
        other = choose.choice(kinds[index])
        item[index] = choose.choice(["", other, other, item[index] + other])
    body = [f"<{tag}>{''.join(item)}</{tag}>" for item in items]
    if tag == "item":
        return rss(*body)
    return f'<feed xmlns="http://www.w3.org/2005/Atom" {MODULES}>{"".join(body)}</feed>'.encode()


def outcome(source):
    try:
        reader = sitemapconv.read(source, on_problem=lambda problem: None)
        return list(reader), reader.report.as_dict()
    except sitemapconv.SitemapError as error:
        return str(error)


@pytest.mark.parametrize("tag", CHILDREN)
@pytest.mark.parametrize(("count", "feeds"), [(10, 300), (300, 25)], ids=["whole", "in batches"])
def test_columns_change_nothing(monkeypatch, tag, count, feeds):
    read_uniform, by_column = dialect.read_uniform, []

    def watched(*arguments):
        by_column.append(entries := read_uniform(*arguments))
        return entries

    monkeypatch.setattr(dialect, "_FEWEST_FOR_COLUMNS", 10)
    choose = random.Random(count)
    for _ in range(feeds):
        data = feed(tag, count, choose)
        # A document that comes in pieces is cut into batches, whose columns are selected.
        pieces = [data] if count == 10 else [data[:100], data[100:]]
        monkeypatch.setattr(dialect, "read_uniform", watched)
        quick = outcome(iter(pieces))
        monkeypatch.setattr(dialect, "read_uniform", lambda *_: None)
        assert quick == outcome(iter(pieces)), data
    assert sum(map(bool, by_column)) > feeds / 4 and None in by_column
