"""What a source hands to the crawl."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ..model.entries import Record
from ..options import ParseOptions
from ..parse.events import Document
from ..values.urls import without_credentials
from .local_children import LocalChildren

if TYPE_CHECKING:
    from ..net.messages import Response


class Reference(Record, frozen=True):
    """A document that is to be read. Its bytes are in one of `path`, `download` and `chunks`."""

    document: Document
    path: str | None = None
    download: "Response | None" = None
    chunks: Iterable[bytes] = ()
    #: Its format, if that is not to be recognised from its bytes.
    format: str | None = None
    #: For a file: what finds its children, and the folder that they must stay inside.
    folder: tuple[LocalChildren, str] | None = None
    #: Whether its children are read. If not, they are entries.
    follows: bool = True
    #: Whether `sitemaps` has chosen it. If not, it is opened only in case it is an index.
    is_chosen: bool = True
    #: Whether its source looks at its entries, and its children's, so that no worker may have them.
    needs_entries: bool = False


def base_address(options: ParseOptions) -> str | None:
    """`base_url`, without any password."""
    return options["base_url"] and without_credentials(options["base_url"])


def root_document(name: str | None, number: int, options: ParseOptions, **known: Any) -> Document:
    """A document of the source with this number, which no index lists."""
    address = base_address(options)
    return Document(name, address, is_served=bool(address), source_number=number, **known)
