"""Tells a bot challenge from the page that was asked for."""

import re
from collections.abc import Collection

from .page import WebPage

#: The headers that mark an answer as a bot challenge.
CHALLENGE_HEADERS = frozenset(("cf-mitigated", "x-amzn-waf-action", "x-vercel-mitigated"))
_ERROR_STATUSES = (401, 403, 405, 503)
_WORDS = (
    rb"(?i)just a moment|attention required|captcha|cf-chl|challenge-platform"
    rb"|checking your browser|are you (?:a )?human|incapsula|datadome"
)


def has_challenge_words(text: bytes) -> bool:
    """Whether text has the words of a bot challenge, as an ordinary page with a form may too."""
    return bool(re.search(_WORDS, text))


def is_challenge_answer(status: int, header_names: Collection[str], error_page: bytes) -> bool:
    """Whether an answer's status and headers, and the body of an error, show a bot challenge."""
    if status == 202 or not CHALLENGE_HEADERS.isdisjoint(header_names):
        return True
    return status in _ERROR_STATUSES and has_challenge_words(error_page)


def is_challenge_page(page: WebPage) -> bool:
    """Whether a page that came with the status 200 is a bot challenge."""
    # An article about challenges has such words too, but has a canonical or may be indexed.
    if page.canonicals or not page.title:
        return False
    words = re.search(_WORDS, page.title.encode())
    return bool(words and (page.noindex or words.start() == 0))
