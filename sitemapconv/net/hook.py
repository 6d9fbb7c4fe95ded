"""`fetch=`: gets a document from the caller's own client."""

import asyncio
from collections.abc import Iterable

from ..model.errors import SitemapError, SourceError, fetch_error
from ..model.wording import shown
from ..values.streams import chunks_of
from ..values.urls import without_credentials
from .client import Client
from .failures import kind_of_status, seconds_to_wait
from .guard import Guard, check_name, origin_of
from .loop import in_thread
from .messages import Response

_BYTES = bytes | bytearray | memoryview


async def fetch_with_hook(client: Client, guard: Guard, response: Response, url: str) -> None:
    """Put what the caller's function gives for `url` into `response`. Raises if it fails."""
    limits = client.options["limits"]
    try:
        async with asyncio.timeout(limits.download_seconds):
            await in_thread(lambda: _call(client, guard, response, url))
    except TimeoutError:
        raise limits.refusal("download_seconds", "the download") from None


def _call(client: Client, guard: Guard, response: Response, url: str) -> None:
    fetch, limits = client.options["fetch"], client.options["limits"]
    assert fetch
    _check(guard, url)
    try:
        body = fetch(url)
        if isinstance(body, tuple) and len(body) == 2 and isinstance(body[0], str):
            final_url, body = without_credentials(body[0]), body[1]
            _check(guard, final_url)
            response.final_url = client.mirrors.live_address(final_url, response.url)
        if hasattr(body, "raise_for_status") and hasattr(body, "content"):
            # A response of requests or httpx. Its bytes may be those of an error page.
            body.raise_for_status()
            body = body.content
        if isinstance(body, str) or not (isinstance(body, Iterable) or hasattr(body, "read")):
            raise _wrong_type(body)
        response.status = 200
        response.begin()
        for chunk in chunks_of(body):
            if not isinstance(chunk, _BYTES):
                response.status = 0
                raise _wrong_type(body)
            response.add(bytes(chunk))  # The caller may use its buffer again.
            if response.size > limits.document_bytes:
                raise limits.refusal("document_bytes", "the document")
    except SitemapError:
        raise
    except Exception as error:
        raise _failure(error) from error


def _check(guard: Guard, url: str) -> None:
    origin = origin_of(url)
    if not guard.may_be_private(origin):
        check_name(origin[1])


def _wrong_type(body: object) -> SourceError:
    wanted = "it must return bytes, a binary file or an iterable of bytes"
    return fetch_error("unreachable", f"fetch= returned {type(body).__name__}; {wanted}")


def _failure(error: Exception) -> SourceError:
    """An exception is an answer of the site only if it carries an HTTP status."""
    reason = f"fetch= raised {type(error).__name__}: {shown(error, 300)}"
    for holder in (getattr(error, "response", None), error):
        for name in ("status_code", "status"):
            if isinstance(status := getattr(holder, name, None), int):
                failure = fetch_error(kind_of_status(status), reason, status)
                headers = getattr(holder, "headers", None) or {}
                failure.retry_after = seconds_to_wait(str(headers.get("Retry-After", "")))
                return failure
    return fetch_error("unreachable", reason)
