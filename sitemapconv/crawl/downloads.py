"""The downloads of one run. Nothing of the HTTP client is imported until the first starts."""

from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from ..errors import SourceError
from ..net.checks import check_fetch_options
from ..options import ReadOptions

if TYPE_CHECKING:
    from ..net.download import Download
    from ..net.fetcher import Fetcher


class Downloads:
    """Starts and stops downloads. `named` are the addresses that the user gave."""

    def __init__(self, options: ReadOptions, named: Iterable[str]) -> None:
        check_fetch_options(options)
        self._options = options
        self._named = list(named)
        self._fetcher: Fetcher | None = None
        self.is_closed = False

    def start(self, url: str, depth: int = 0) -> "Download":
        """Begin a download. Deeper documents are needed sooner, and go first."""
        if self._fetcher is None:
            from ..net.fetcher import Fetcher

            self._fetcher = Fetcher(self._options, self._options["limits"])
            for address in self._named:
                with suppress(SourceError):  # A malformed address fails when its turn comes.
                    self._fetcher.guard.trust(address)
            if self.is_closed:
                self._fetcher.close()
        return self._fetcher.start(url, depth)

    def release(self, download: "Download | None") -> None:
        """Give a download up, whether or not it has ended."""
        if download and self._fetcher:
            self._fetcher.release(download)

    def close(self) -> None:
        """Stop all downloads. Any thread may call this."""
        self.is_closed = True
        if self._fetcher:
            self._fetcher.close()
