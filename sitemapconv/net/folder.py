"""Answers requests from a folder, as a static host would. Nothing outside the folder is read."""

import asyncio
import os
from functools import cache
from mimetypes import MimeTypes
from urllib.parse import unquote_to_bytes

from ..model.errors import fetch_error
from ..model.limits import Limits
from ..values.streams import CHUNK
from .failures import status_error
from .messages import Response


async def serve_from_folder(response: Response, folder: str, path: str, limits: Limits) -> None:
    """Put the file for a URL's path into `response`, or raise. `folder` is a real path."""
    response.headers = {}
    if not (file_path := _file_for(folder, path)):
        response.status = 404
        raise status_error(response)
    response.status = 200
    url = response.final_url.partition("?")[0]
    if file_path.endswith("/index.html") and not url.endswith(("/", "/index", "/index.html")):
        response.link_base = url + "/"  # Most hosts redirect there, so that relative links work.
    if content_type := _content_type(file_path):
        response.headers["content-type"] = [content_type]
    response.begin()
    until = response.request.until
    try:
        with open(file_path, "rb") as file:
            while chunk := file.read(CHUNK):
                response.add(chunk)
                if response.size > limits.document_bytes:
                    raise limits.refusal("document_bytes", "the document")
                if until and until(response):
                    return
                if len(chunk) == CHUNK:
                    await asyncio.sleep(0)  # A large file must not hold up the other requests.
    except OSError as error:
        raise fetch_error("unreachable", f"{file_path} cannot be read: {error.strerror}") from None


def _file_for(folder: str, path: str) -> str | None:
    """`/a` is the file a, a.html or a/index.html, and `/a/` is only the last of these."""
    name = os.fsdecode(unquote_to_bytes(path.partition("?")[0]))
    if "\0" in name:
        return None
    names = [f"{name}/index.html"]
    if name and not name.endswith("/"):
        names = [name, f"{name}.html", *names]
    for name in names:
        file_path = f"{folder}/{name}"
        if os.path.isfile(file_path):
            is_inside = os.path.realpath(file_path).startswith(os.path.join(folder, ""))
            return file_path if is_inside else None
    return None


def _content_type(file_path: str) -> str | None:
    """A file without a suffix gets no type, since it may well be a page."""
    suffix = os.path.splitext(file_path)[1].lower()
    if suffix in (".shtml", ".xhtml"):
        return "text/html"
    return _types().get(suffix, "application/octet-stream") if suffix else None


@cache
def _types() -> dict[str, str]:
    """Python's own table, which unlike the system's is the same on every machine."""
    return MimeTypes().types_map[True]
