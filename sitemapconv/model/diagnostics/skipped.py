"""The entries that were skipped in one document, and the form in which a snapshot stores that."""

import re
from typing import NamedTuple, Self

from .catalogue import Diagnostic

# This is a stored format, not a message: snapshots have it in the `error` of an "unread" row, so
# it must never be reworded.
_STORED = r"([\d,]{1,20}) \w+ skipped \(checksum of their URLs: ([\da-f]{16})\)"


class Skipped(NamedTuple):
    """How many entries a document lost. Two with the same checksum lost the very same values."""

    entries: int = 0
    #: A checksum of their URLs, in any order, or None if some of those are not known.
    checksum: int | None = 0

    def adding(self, lost: Diagnostic) -> "Skipped":
        """The same, with the entries of one more diagnostic."""
        from hashlib import blake2b

        entries = self.entries + lost.count
        if self.checksum is None or not lost.code.startswith("url-"):
            return Skipped(entries, None)
        url_hash = blake2b(lost.detail.encode(errors="replace"), digest_size=8).digest()
        return Skipped(entries, (self.checksum + int.from_bytes(url_hash)) % 2**64)

    def encode(self) -> str:
        """The text that a snapshot stores."""
        text = f"{self.entries:,} {'entry' if self.entries == 1 else 'entries'} skipped"
        if self.checksum is None:
            return text
        return f"{text} (checksum of their URLs: {self.checksum:016x})"

    @classmethod
    def decode(cls, stored: str) -> Self | None:
        """What `encode` stored, if it has a checksum."""
        if not (match := re.fullmatch(_STORED, stored)):
            return None
        return cls(int(match[1].replace(",", "") or 0), int(match[2], 16))
