"""What the protocol allows in a file, and what we accept from untrusted input."""

from .entries import Record
from .errors import LimitError
from .wording import option

# sitemaps.org, and Google for news. The size is counted after decompression.
MAX_URLS = 50_000
MAX_BYTES = 52_428_800
MAX_NEWS = 1_000
# The schema asks for 12 to 2,048 characters, and the protocol's text for fewer than 2,048.
MIN_URL_LENGTH = 12
MAX_URL_LENGTH = 2_047

# A small file can have any compression ratio and do no harm, so it is checked only past this size.
GZIP_RATIO_FROM = 64 * 2**20


class Limits(Record, frozen=True):
    """Bounds on untrusted input, set above what real sites serve."""

    document_bytes: int = 512 * 2**20
    gzip_layers: int = 3
    gzip_ratio: int = 500
    entry_bytes: int = 10_000_000
    entry_elements: int = 100_000
    depth: int = 256
    index_depth: int = 10
    documents: int = 200_000
    redirects: int = 10
    download_seconds: float = 600
    whole_bytes: int = 64 * 2**20

    def passed(self, name: str, what: str) -> str:
        """Say that `what` passed a limit, and how to raise it."""
        return (
            f"{what} passed the limit of {getattr(self, name):,} {UNITS[name]}; "
            f"raise it with {option('limits.' + name)}"
        )

    def refusal(self, name: str, what: str, line: int | None = None) -> LimitError:
        """The error for `what` having passed a limit."""
        return LimitError(self.passed(name, what), line=line)

    def check_ratio(self, plain: int, compressed: int, what: str = "the decompressed size") -> None:
        """Refuse a decompression bomb: data that has expanded by more than `gzip_ratio`."""
        if plain > max(GZIP_RATIO_FROM, compressed * self.gzip_ratio):
            raise self.refusal("gzip_ratio", what)


UNITS = {
    "document_bytes": "bytes in one document",
    "gzip_layers": "gzip layers",
    "gzip_ratio": "times the compressed size",
    "whole_bytes": "bytes in a JSON Feed, OPML or an HTML page",
    "entry_bytes": "bytes in one entry, line, comment or prolog",
    "entry_elements": "elements in one entry",
    "depth": "nested elements",
    "index_depth": "nested indexes",
    "documents": "documents in one run",
    "redirects": "redirects",
    "download_seconds": "seconds for one download",
}

DEFAULT_LIMITS = Limits()
