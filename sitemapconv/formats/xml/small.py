"""Parses a small, whole, well-formed document in one go, so that it needs no scanning.

That is allowed only where the scanner would find the same elements, and have nothing to report.
"""

import re

from lxml.etree import PI, XMLSyntaxError, XPath

from ...model.entries import Record
from ...model.limits import Limits
from ...model.namespaces import XML_BASE
from .extractor import has_own_text, inner_bounds
from .parsing import LONGEST_NAMESPACE, Element, parse, split_tag
from .pieces import ERROR_HTML, VOID
from .references import has_windows_reference
from .syntax import Syntax, Vocabulary
from .unscanned import MOST_LINES, may_have_unclosed_cdata, most_unscanned_bytes

# A larger sitemap is quicker to read in batches, whose columns are selected and not walked.
_LARGEST_SITEMAP = 2**14
_LARGEST_FEED = 2**20
# What the document must start with: declarations, comments, and a root tag of modest length.
_PROLOG = re.compile(
    rb"(?P<blank>[ \t\r\n]++(?=<\?xml\s))?(?:<\?xml[\w-]*+\s[^<>]*\?>|\s++|<!--[^<>]*-->)*+"
    rb"<(?P<name>(?:\w++:)?(?P<local>\w++))(?:\s[^<>]{0,2000}+)?>"
)
_count_elements = XPath("count(//*)")
# The scanner treats these differently from lxml, so a document with any is left to it.
_HTML = ERROR_HTML | set(map(bytes.decode, VOID))


class SmallDocument(Record, frozen=True):
    """A document's tree, and what the tree does not show."""

    root: Element
    syntax: Syntax
    root_line: int
    #: The line from which the elements' lines count. It is the line of the XML declaration, if
    #: there is one.
    first_line: int
    #: Whether white space stands before the declaration, where XML allows none.
    starts_blank: bool


def parse_small(data: bytes, vocabulary: Vocabulary, limits: Limits) -> SmallDocument | None:
    """The document, if `data` is all of it, and it is small and needs no repair."""
    if not (prolog := _PROLOG.match(data)):
        return None
    if not (syntax := vocabulary.containers.get(prolog["local"].lower())):
        return None
    largest = _LARGEST_FEED if syntax.holds_prose else _LARGEST_SITEMAP
    surely_within_limits = most_unscanned_bytes(limits)
    if len(data) > min(largest, limits.entry_bytes) or not surely_within_limits:
        return None
    if (
        data.rfind(b"</" + prolog["name"]) < 0
        or may_have_unclosed_cdata(data)
        or has_windows_reference(data)
    ):
        return None
    blank = prolog["blank"] or b""
    try:
        root = parse(data[len(blank) :], keep_blanks=syntax.holds_prose, keep_instructions=True)
    except XMLSyntaxError:
        return None
    if not _is_plain(root) or any(len(uri) > LONGEST_NAMESPACE for uri in root.nsmap.values()):
        return None
    if len(data) > surely_within_limits and _count_elements(root) > limits.entry_elements:
        return None
    if len(data) >= MOST_LINES and _last_line(root) >= MOST_LINES:
        return None
    root_line = data.count(b"\n", 0, prolog.start("name")) + 1
    return SmallDocument(root, syntax, root_line, blank.count(b"\n") + 1, bool(blank))


def _is_plain(root: Element) -> bool:
    """Whether there is no processing instruction in or after a root, and no xml:base on it."""
    if root.getnext() is not None or next(root.iter(PI), None) is not None:
        return False
    return XML_BASE not in root.attrib


def _last_line(element: Element) -> int:
    while (last := next(reversed(element), None)) is not None:
        element = last
    return element.sourceline or MOST_LINES


def is_channel(element: Element, syntax: Syntax) -> bool:
    """Whether an element is the container that stands between the root and the records."""
    return bool(syntax.inner) and split_tag(element.tag)[1].encode() == syntax.inner


def has_plain_outline(document: SmallDocument, vocabulary: Vocabulary) -> bool:
    """Whether a feed holds only records and details, in its root or in one channel."""
    root = document.root
    syntax = document.syntax
    channel = next((child for child in root if is_channel(child, syntax)), None)
    containers = [root] if channel is None else [root, channel]
    for container in containers:
        children = container[:]
        if has_own_text(container, children) or XML_BASE in container.attrib:
            return False
        for tag in {child.tag for child in children if child is not channel}:
            name = split_tag(tag)[1].lower()
            if name in _HTML or name.encode() in vocabulary.containers:
                return False
    return all(bound.getparent() in containers for bound in inner_bounds(root, syntax))
