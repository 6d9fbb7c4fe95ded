"""Parses HTML at any depth of nesting, in linear time.

libxml2 does the parsing. The patterns here only find where its tokens begin and end, as the HTML
standard defines them, so that it can be given a part of a page.
"""

import re
from functools import cache
from string import ascii_lowercase

from lxml.etree import HTMLParser, fromstring
from lxml.etree import _Element as Element

_PARSER = HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True, collect_ids=False)
# libxml2 silently stops at a depth of 2,048, which a page reaches by never closing its tags.
_MOST_DEPTH = 2000
_END_OF_PAGE = re.compile(rb"(?i)</(?:body|html)\s*>")

# Repeated groups are atomic as well as possessive, because Python before 3.11.5 keeps the part
# of a failed repetition that had matched.
_NAME_END = rb"(?=[\s/>])"
# A quote opens a value only after an equals sign, and a value may hold ">".
_REST_OF_TAG = rb"""[^>=]*+(?>=\s*+(?:"[^"]*+"|'[^']*+'|(?!["'])[^\s>]*+)[^>=]*+)*+>"""
_COMMENT = rb"!--(?:-?>|[^-]*+(?>-(?!-!?>)[^-]*+)*+--!?>)"

# After "<!--", a script may hold another one, whose end tag does not end the outer script.
_SCRIPT_CHARACTERS = rb"[^<-]++|-(?!->)|<(?!/script%b)" % _NAME_END
_INNER_SCRIPT = rb"<script%b(?>%b)*+(?:</script)?" % (_NAME_END, _SCRIPT_CHARACTERS)
_SCRIPT_COMMENT = rb"<!(?=--)(?>%b|%b)*+" % (_INNER_SCRIPT, _SCRIPT_CHARACTERS)
# These elements hold text in which "<" opens no tag.
_RAW_TEXT = b"script style title textarea xmp iframe noembed noframes".split()


def _raw_element(name: bytes) -> bytes:
    """The pattern for a whole element of raw text, after its first "<"."""
    not_the_end = rb"<(?!/%b%b)" % (name, _NAME_END)
    if name == b"script":
        not_the_end = rb"(?:%b|%b)" % (_SCRIPT_COMMENT, not_the_end)
    content = rb"[^<]*+(?>%b[^<]*+)*+" % not_the_end
    # libxml2 takes <script/> for a whole element, as XHTML and SVG do.
    return rb"%b%b%b(?:(?<=/>)|%b</[^>]*+>)" % (name, _NAME_END, _REST_OF_TAG, content)


_TAG = rb"(?:/[a-z]|(?!(?:%b)%b)[a-z])%b" % (b"|".join(_RAW_TEXT), _NAME_END, _REST_OF_TAG)
_DECLARATION = rb"(?:!(?!--)|\?|/(?![a-z]))[^>]*+>"
_MERE_TEXT = rb"(?=[^a-z!?/])"
# Whatever may follow a "<".
_MARKUP = rb"(?:%b)" % b"|".join(
    [_TAG, *map(_raw_element, _RAW_TEXT), _COMMENT, _DECLARATION, _MERE_TEXT]
)


def _tokens_before(names: bytes, repeat: bytes = b"*") -> bytes:
    """The pattern for text and whole tokens, as far as a start tag with one of these names."""
    # Most tags are told by their first letter to be neither one of those nor raw text.
    initials = bytes({name[0] for name in (*names.split(b"|"), *_RAW_TEXT)})
    others = bytes(sorted(set(ascii_lowercase.encode()) - set(initials)))
    plain_tag = rb"[/%b]\w++>|[%b]%b" % (others, others, _REST_OF_TAG)
    token = rb"(?:%b|(?!(?:%b)%b)%b)" % (plain_tag, names, _NAME_END, _MARKUP)
    return rb"[^<]*+(?><%b[^<]*+)%b+" % (token, repeat)


@cache
def _next_tag(names: bytes) -> re.Pattern[bytes]:
    """Matches up to the next such start tag, which is its group, or else up to the very end."""
    tag = rb"<(?:%b)%b%b" % (names, _NAME_END, _REST_OF_TAG)
    return re.compile(rb"(?is)%b(?:(%b)|.*)" % (_tokens_before(names), tag))


def find_tag(data: bytes, name: bytes) -> int | None:
    """Where the first start tag of this name is. One in a comment, script or value is none."""
    match = _next_tag(name).match(data)
    return match.start(1) if match and match[1] else None


def start_tags(data: bytes, names: bytes) -> list[bytes]:
    """The start tags with these names, as in b"a|link". They are quicker to parse than the page."""
    return list(filter(None, _next_tag(names).findall(data)))


def ends_inside_markup(data: bytes) -> bool:
    """Whether the last tag, comment or script is unfinished."""
    return not re.fullmatch(rb"(?i)[^<]*+(?><%b[^<]*+)*+" % _MARKUP, data)


def parse_html(data: bytes) -> Element:
    """The tree of a page or a fragment in UTF-8. What is nested too deeply is set side by side."""
    # Browsers go on after these end tags, and libxml2 does not.
    data = _END_OF_PAGE.sub(b"", data)
    root = _parse(data)
    if len(data) > _MOST_DEPTH and len(last_elements(root)) > _MOST_DEPTH:
        return _parse_in_pieces(data)
    return root


def last_elements(root: Element) -> list[Element]:
    """The last child of the root, the last child of that, and so on."""
    elements = []
    parent: Element | None = root
    while parent is not None:
        elements.append(parent)
        parent = next(parent.iterchildren(reversed=True), None)
    return elements[1:]


def _parse(data: bytes) -> Element:
    # lxml refuses a document without any element, so it is given one.
    return fromstring(b"<body>" + data, _PARSER)


def _parse_in_pieces(data: bytes) -> Element:
    """Parse a few hundred tags at a time. A piece ends before a heading or a link, if it can."""
    piece_pattern = rb"(?is)(?=.)(?:(?>[^<]*+<%b){1,200}+%b%b|.+)" % (
        _MARKUP,
        _tokens_before(b"h2|h3|li", b"{0,200}"),
        _tokens_before(b"h2|h3|li|a", b"{0,200}"),
    )
    root, lines_before = _parse(b""), 0
    for piece in re.findall(piece_pattern, data):
        body = _parse(piece)[0]
        for element in body.iter():
            # libxml2 keeps a line number in 16 bits.
            line = min((element.sourceline or 1) + lines_before, 2**16 - 1)
            element.sourceline = line  # type: ignore[misc]
        body.tag = "span"
        root[0].append(body)
        lines_before += piece.count(b"\n")
    return root
