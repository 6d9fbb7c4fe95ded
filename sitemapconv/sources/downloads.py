"""The downloads of one run. Nothing of the HTTP client is imported until the first starts."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ..net.checks import check_fetch_options
from ..options import ReadOptions

if TYPE_CHECKING:
    from ..net.client import Client
    from ..net.messages import Response


class Downloads:
    """Starts and stops downloads. `named` are the addresses that the user gave.

    Several may share a `client`. Otherwise each makes its own.
    """

    def __init__(
        self, options: ReadOptions, named: Iterable[str], client: "Client | None" = None
    ) -> None:
        check_fetch_options(options)
        self._options = options
        self._named = list(named)
        self._client = client
        #: Downloads that were begun before the reader asked for them, by their URL.
        self.early: dict[str, Response] = {}
        self.is_closed = False

    @property
    def client(self) -> "Client":
        """The client, which the reader's thread makes when it is first needed."""
        if self._client is None:
            from ..net.client import Client

            self._client = Client(self._options, self._named)
            if self.is_closed:
                self._client.close()
        return self._client

    @property
    def is_used(self) -> bool:
        """Whether anything has been fetched."""
        return self._client is not None

    def start(self, url: str, depth: int = 0, retries: int | None = None) -> "Response":
        """Begin a download. Deeper documents are needed sooner, and go first."""
        from ..net.messages import Request

        request = Request(url, priority=depth, retries=retries)
        return self.early.pop(url, None) or self.client.send(request)

    def release(self, response: "Response | None") -> None:
        """Give a download up, whether or not it has ended."""
        if response:
            self.client.release(response)

    def close(self) -> None:
        """Stop all downloads. Any thread may call this."""
        self.is_closed = True
        if self._client:
            self._client.close()
