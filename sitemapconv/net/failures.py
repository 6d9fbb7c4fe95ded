"""Says what kind of failure a status or an exception is, and what may help."""

import re
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from http.client import responses
from time import time

import pycurl

from ..model.errors import FailureKind, SourceError, fetch_error
from ..model.wording import option, shown
from .messages import Response

_PASSING_STATUSES = (408, 429, 500, 502, 503, 504, 520, 522, 524)
_DROPPED = (pycurl.E_GOT_NOTHING, pycurl.E_PARTIAL_FILE, pycurl.E_RECV_ERROR, pycurl.E_SEND_ERROR)
_HTTP2_ERRORS = (16, 92)


class TransientError(SourceError):
    """A failure to reach a server, which another try may not meet."""

    kind = "unreachable"


class SilenceError(TransientError):
    """A server took too long to connect or to answer."""


def may_pass(error: SourceError) -> bool:
    """Whether it is worth trying again."""
    return isinstance(error, TransientError) or error.status in _PASSING_STATUSES


def asks_to_wait(error: SourceError) -> bool:
    """Whether the server wants all requests to slow down."""
    return error.status == 429 or (may_pass(error) and bool(error.retry_after))


def kind_of_status(status: int) -> FailureKind:
    """The kind of failure that an HTTP status stands for."""
    if status in (202, 401, 402, 403, 405, 406, 407, 451):  # 202 and 405 carry bot challenges.
        return "blocked"
    if status == 429:
        return "rate-limited"
    return "absent" if status == 204 or (400 <= status < 500 and status != 408) else "server-error"


def status_error(response: Response) -> SourceError:
    """The error for an answer that is not the document."""
    status, headers, delay = response.status, option("headers"), option("delay")
    reason = f"HTTP {status} {responses.get(status, '')}".strip() + {
        401: f"; the site wants a login: put user:password@ in the address, or use {headers}",
        403: f"; the site refused this client: {option('user_agent')}, {headers} (a cookie or "
        f"token) or {delay} may help",
        429: f"; the site wants fewer requests: try {delay} or a lower {option('concurrency')}",
    }.get(status, "")
    error = fetch_error(kind_of_status(status), reason, status)
    error.retry_after = seconds_to_wait(response.header("retry-after"))
    return error


def seconds_to_wait(retry_after: str) -> float | None:
    """What a Retry-After header asks for, as a number or as a date."""
    with suppress(ValueError, OverflowError):
        if re.fullmatch(r"\d{1,9}(\.\d+)?", retry_after):
            return float(retry_after)
        if date := parsedate_tz(retry_after):
            return max(mktime_tz(date) - time(), 0)
    return None


def curl_error(code: int, text: str, is_proxied: bool) -> SourceError:
    """The error for a transfer that libcurl could not finish."""
    via, text = "through the proxy: " if is_proxied else "", shown(text, 200)
    if code == pycurl.E_OPERATION_TIMEDOUT:
        reason = f"timed out waiting for the server; {option('timeout')} allows longer"
        return SilenceError(via + reason)
    if code == pycurl.E_COULDNT_CONNECT:
        reason = "the connection was refused, or there is no route to the host"
    elif code in _DROPPED + _HTTP2_ERRORS:
        reason = "the connection was dropped"
    elif code in (pycurl.E_COULDNT_RESOLVE_HOST, pycurl.E_COULDNT_RESOLVE_PROXY):
        reason = "the host name was not found"
    elif code == pycurl.E_PEER_FAILED_VERIFICATION:
        ways = f"SSL_CERT_FILE can name your own CA, and {option('insecure=True')} skips the check"
        return fetch_error(
            "unreachable", f"{via}the TLS certificate is not trusted ({text}); {ways}"
        )
    else:
        reason = f"the download failed: {text}"
        if code != pycurl.E_SSL_CONNECT_ERROR:
            return fetch_error("unreachable", via + reason)
    return TransientError(via + reason)
