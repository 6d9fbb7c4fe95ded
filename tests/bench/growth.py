"""How the time grows with input that is made to be slow. Ten times the input should take ten."""

import io
from contextlib import suppress

from measure import best, heading, row, shown

import sitemapconv

_URL = "<url><loc>https://example.com/a</loc>"
_ITEM = "<rss><channel><item><link>https://example.com/a</link>"
# The text before, the text that is repeated, and the text after.
SHAPES = {
    "Entries that never close": ("<urlset>", _URL + "<x><y>", "</urlset>"),
    "CDATA that never closes": ("<urlset>", _URL + "<x><![CDATA[</x></url>", "</urlset>"),
    "Instructions that never close": ("<urlset>", _URL + "<?x </url>", "</urlset>"),
    "False ends in a comment": (f"<urlset>{_URL}</url><!--", "</url>" * 50, "--></urlset>"),
    "Different tags in one entry": (_ITEM, "<t{0}/>", "</item></channel></rss>"),
    "Different attributes in one entry": (_ITEM, "<a b{0}='1'/>", "</item></channel></rss>"),
    "Undeclared prefixes in one entry": (_ITEM, "<p{0}:a/>", "</item></channel></rss>"),
    "Stray end tags in one entry": (_ITEM, "</a{0}>", "</item></channel></rss>"),
}


def _convert(data):
    with suppress(sitemapconv.SitemapError):
        sitemapconv.convert(data, io.BytesIO())


def growth(_):
    heading("Hostile shapes", "Shape", "2,000 times", "20,000 times", "Growth")
    for name, (head, unit, tail) in SHAPES.items():
        inputs = [
            (head + "".join(map(unit.format, range(n))) + tail).encode() for n in (2000, 20_000)
        ]
        small, large = best(*(lambda data=data: _convert(data) for data in inputs))
        row(name, shown(small), shown(large), f"{large / small:.1f}x")
