"""The strict lxml parser that all XML goes through, and the names of its elements."""

import re
from collections.abc import Callable
from functools import lru_cache
from threading import local
from typing import Any

from lxml import etree

Element = etree._Element

_parsers = local()
# Every tag holds a copy of its namespace, so a long one would take gigabytes.
LONGEST_NAMESPACE = 1000
_LONG_DECLARATION = re.compile(
    rb"""xmlns[^\s=<]{0,99}+(?:[^\s=<]|\s*+=\s*+(?:"[^"<]{%d}|'[^'<]{%d}))"""
    % (LONGEST_NAMESPACE, LONGEST_NAMESPACE)
)


class _NoTree:
    """A parser with this target builds nothing."""

    def close(self) -> None:
        pass


def _parser(keep_blanks: bool, keep_instructions: bool, huge: bool, target: Any = None) -> Any:
    """A parser locks while it works, so each thread has its own."""
    parsers: dict[Any, Any] = _parsers.__dict__
    key = (keep_blanks, keep_instructions, huge, target)
    if key not in parsers:
        parsers[key] = etree.XMLParser(
            encoding="utf-8",
            resolve_entities="internal",  # False would hide the error of an undefined entity.
            remove_blank_text=not keep_blanks,
            remove_comments=True,
            remove_pis=not keep_instructions,
            collect_ids=False,  # A repeated xml:id in two entries is no concern of ours.
            huge_tree=huge,
            target=target and target(),
        )
    return parsers[key]


def check(data: bytes) -> None:
    """Raise as `parse` would for most errors, in half its time."""
    etree.fromstring(data, _parser(True, False, False, _NoTree))


def parse(
    data: bytes, *, keep_blanks: bool = True, keep_instructions: bool = False, huge: bool = False
) -> Element:
    """Parse UTF-8 that starts with an element, so that it can hold no DOCTYPE.

    Raises `XMLSyntaxError` for any error. `huge` lifts libxml2's own limits, for input that has
    passed ours.
    """
    parser = _parser(keep_blanks, keep_instructions, huge)
    root: Element = etree.fromstring(data, parser)
    # lxml judges by the last message alone, so a later warning can hide a namespace error.
    for error in parser.error_log:
        if error.level >= etree.ErrorLevels.ERROR:
            raise etree.XMLSyntaxError(error.message, error.type, error.line, error.column)
    if _has_long_namespace(data, root):
        reason = f"a namespace is longer than {LONGEST_NAMESPACE:,} characters"
        raise etree.XMLSyntaxError(reason, 0, 1, 1)
    return root


def _has_long_namespace(data: bytes, root: Element) -> bool:
    """The quickest tests come first. They skip the first tag, which was checked before."""
    first_tag = data.find(b"<", 1) if data.startswith(b"<?") else 0
    start = data.find(b">", first_tag)
    is_quoted = data.find(b'"', start) >= 0 or data.find(b"'", start) >= 0
    if not is_quoted or (start := data.find(b"xmlns", start)) < 0:
        return False
    if not _LONG_DECLARATION.search(data, start):
        return False
    declared: Any = etree.iterwalk(root, ("start-ns",))
    return any(len(uri) > LONGEST_NAMESPACE for _, (_, uri) in declared)


def _split_tag(tag: object) -> tuple[str, str]:
    namespace, _, name = str(tag).rpartition("}")
    return namespace[1:], name


#: The namespace and the local name of an lxml tag.
split_tag: Callable[[Any], tuple[str, str]] = lru_cache(maxsize=1024)(_split_tag)


def text_of(element: Element) -> str:
    """All the text in an element, without any markup."""
    return "".join(map(str, element.itertext())) if len(element) else element.text or ""


def written_name(element: Element) -> str:
    """An element's name with the prefix that the document gave it."""
    name = split_tag(element.tag)[1]
    return f"{prefix}:{name}" if (prefix := element.prefix) else name
