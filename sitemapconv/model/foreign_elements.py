"""The elements that no field holds, as `find` gives them."""

from collections.abc import Iterable, Iterator

from lxml import etree
from msgspec import Struct

from .namespaces import WELL_KNOWN_PREFIXES, usual_prefix


class ForeignElement(Struct, frozen=True):
    """An element that no field holds. `name` has the prefix that the document gave it."""

    name: str
    namespace: str
    #: All the text inside it, without the white space around that.
    text: str | None
    attributes: dict[str, str]
    children: "tuple[ForeignElement, ...]"

    def find(self, name: str) -> "ForeignElement | None":
        """The first child with this name, or None."""
        return next(named(name, self.children), None)

    def find_all(self, name: str) -> "list[ForeignElement]":
        """The children with this name."""
        return list(named(name, self.children))


def local_name(name: str) -> str:
    """A name without its prefix or namespace, in lower case, because documents vary in case."""
    return name.rpartition("}")[2].rpartition(":")[2].lower()


def named(name: str, elements: Iterable[ForeignElement]) -> Iterator[ForeignElement]:
    """The elements that `prefix:local`, `{namespace}local` or a bare `local` stands for."""
    local = local_name(name)
    for element in elements:
        if local_name(element.name) == local and _is_in_namespace(element, name):
            yield element


def _is_in_namespace(element: ForeignElement, name: str) -> bool:
    if name.startswith("{"):
        return element.namespace == name[1:].rpartition("}")[0]
    prefix = name.rpartition(":")[0]
    if prefix in WELL_KNOWN_PREFIXES:
        return prefix == usual_prefix(element.namespace)
    return prefix in ("", element.name.rpartition(":")[0])


def parse_foreign(xml: str) -> list[ForeignElement]:
    """The element that an `Extra` holds. The list is empty if its text is not well-formed."""
    # The text may have come from untrusted JSON. Inside an element, it can hold no DOCTYPE.
    parser = etree.XMLParser(remove_comments=True, remove_pis=True)
    try:
        wrapper = etree.fromstring(f"<_>{xml}</_>".encode(errors="replace"), parser)
    except etree.XMLSyntaxError:
        return []
    return [_from_lxml(element) for element in wrapper]


def _from_lxml(element: etree._Element) -> ForeignElement:
    tag = etree.QName(element)
    return ForeignElement(
        name=f"{element.prefix}:{tag.localname}" if element.prefix else tag.localname,
        namespace=tag.namespace or "",
        text="".join(map(str, element.itertext())).strip() or None,
        attributes={str(name): str(value) for name, value in element.items()},
        children=tuple(map(_from_lxml, element)),
    )
