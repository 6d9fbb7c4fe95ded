"""The strict lxml parser that all XML goes through, and the names of its elements."""

from threading import local

from lxml import etree

Element = etree._Element

_parsers = local()


def parse(data: bytes, *, keep_blanks: bool = True, huge: bool = False) -> Element:
    """Parse UTF-8 that starts with an element, so that it can hold no DOCTYPE.

    Raises `XMLSyntaxError` for any error. `huge` lifts libxml2's own limits, for input that has
    passed ours. A parser locks while it works, so each thread has its own.
    """
    parsers = vars(_parsers)
    key = f"{keep_blanks}{huge}"
    if (parser := parsers.get(key)) is None:
        parser = parsers[key] = etree.XMLParser(
            encoding="utf-8",
            resolve_entities="internal",  # False would hide the error of an undefined entity.
            remove_blank_text=not keep_blanks,
            remove_comments=True,
            remove_pis=True,
            collect_ids=False,  # A repeated xml:id in two entries is no concern of ours.
            huge_tree=huge,
        )
    root: Element = etree.fromstring(data, parser)
    # lxml judges by the last message alone, so a later warning can hide a namespace error.
    for error in parser.error_log:
        if error.level >= etree.ErrorLevels.ERROR:
            raise etree.XMLSyntaxError(error.message, error.type, error.line, error.column)
    return root


def split_tag(tag: object) -> tuple[str, str]:
    """The namespace and the local name of an lxml tag."""
    namespace, _, name = str(tag).rpartition("}")
    return namespace[1:], name


def written_name(element: Element) -> str:
    """An element's name with the prefix that the document gave it."""
    name = split_tag(element.tag)[1]
    return f"{element.prefix}:{name}" if element.prefix else name
