"""What counts as a URL, and how one is resolved, encoded and compared."""

import re
from collections.abc import Sequence
from functools import lru_cache
from urllib.parse import quote, urljoin

from .text import without_cdata

# Scheme, user, host and port. A host holds no ASCII punctuation but . _ ~ % and -.
_ORIGIN = re.compile(
    r"((?i:https?|ftp))://(?:([^/?#\s\\]*)@)?"
    r"(\[[0-9a-fA-F:.]+\]|[^\s\x00-$&-,/:-@\[-^`{-}\x7f]{1,255}|[A-Za-z0-9._~%-]+)"
    r"(?::(?!//)([0-9]{0,5}))?(?=[/?#]|\Z)"
)
_ENCODED = re.compile(
    r"https?://[A-Za-z0-9_.-]+(?::[0-9]{1,5})?"
    r"(?:/(?:[A-Za-z0-9_\-.~!$&'()*+,;=:/?@]++|%[0-9A-Fa-f]{2})*+)?"
)
_DEFAULT_PORTS = {"http": "80", "https": "443", "ftp": "21"}
# A base is copied into every URL that resolves against it.
_LONGEST_BASE = 8192
_UNRESERVED = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~"
_NEVER_ENCODED = (_UNRESERVED + "!$&'()*+,;=:/?").encode()
# Encoders disagree about this punctuation, and servers treat both spellings alike. The escapes
# of / ? # & = + and ; do change what a URL means.
_SAME_WHEN_ESCAPED = _UNRESERVED + "!$'()*,:@"
_VISIBLE = bytes(range(0x21, 0x7F)).translate(None, b"<\\")
_INVISIBLE = "\u200b\u200e\u200f\u202a\u202c\u2060\ufeff \t\r\n\xa0"

# Patterns that clean input never needs are compiled on first use, by the `re` module's cache.
_DAMAGE = r"[\x00-\x1f\x7f-\x9f\ufffd\ud800-\udfff\ufffe\uffff]|\s(?i:https?|ftp)://|</|<!\["
_PLAIN_ORIGIN = r"(?a)https?://[\w.:-]+(?![^/?#])"
_PLAIN_PATH = r"(?a)(?:/[\w%~-][\w%~.-]*+)++/?"
_OTHER_SCHEME = (
    r"(?!(?i:https?|ftp|file|javascript|vbscript|data):)[A-Za-z][\w+.-]*://[\w.-]+(?:[:/?#]|\Z)"
)
_NOT_RELATIVE = (
    r"(?i)[^/?#]*(?::|//)|www\.|[\w.-]+\.(?:com|org|net|io)(?:/"
    r"|\Z)|(?:none|null|undefined|false|#)\Z|.*\s"
)
# A template that expects a path may put a slash before an absolute URL, as in /https://a.example/.
# Resolving that as a relative URL would invent a page.
_BEFORE_WHOLE_URL = r"(?:\.{0,2}/)++(?=(?i:https?|ftp):/)"
# Browsers read a backslash before the query as a slash. Two at the start name a Windows share.
_WITH_BACKSLASH = r"(?:(?i:https?|ftp):|(?!\\\\|[^/?#]*:))[^?#\\]*+\\[^?#]*"
_TO_ENCODE = r"%(?![0-9A-Fa-f]{2})|[^A-Za-z0-9\-._~!$&'()*+,;=:/?@%]+"


def all_plain(texts: Sequence[str]) -> bool:
    """Whether every text is an absolute URL that `clean_url` would return as it is."""
    joined = "".join(texts)
    if joined.isascii():
        if joined.encode().translate(None, _VISIBLE):
            return False
    elif any(odd in joined for odd in " <\\\ufffd") or not joined.isprintable():
        return False
    # If the first and the last URL in sorted order share an origin, all the others have it too.
    least = min(texts)
    if origin := _ORIGIN.match(least):
        root = origin[0] + "/"
        if least.startswith(root) and max(texts).startswith(root):
            return True
    return all(map(_ORIGIN.match, texts))


def clean_url(
    text: str, base: str | None, *, any_relative: bool = False, any_scheme: bool = False
) -> tuple[str | None, str | None]:
    """The URL that `text` means, or None, and the code of the problem if there is one.

    Without `any_relative`, only a value that starts with /, ./ or ../ is relative. `any_scheme`
    also admits media and app addresses, such as rtmp: and android-app:.
    """
    url = text.strip().strip(_INVISIBLE)
    if len(url) > 1 and url[0] in '"“' and url[-1] in '"”':
        url = url[1:-1].strip()
    code = None if url == text.strip(" \t\r\n") else "url-padded"
    if is_encoded(url):
        return url, code
    if (inner := without_cdata(url)) != url:
        url = inner
        code = "cdata-escaped"
    if not url:
        return None, "url-missing"
    if "\\" in url and (path := re.match(_WITH_BACKSLASH, url)):
        url = path[0].replace("\\", "/") + url[path.end() :]
        code = "url-backslash"
    if re.search(_DAMAGE, url):
        return None, "url-damaged"
    if prefix := re.match(_BEFORE_WHOLE_URL, url):
        url = url[prefix.end() :]
        return (url, "url-prefixed") if _ORIGIN.match(url) else (None, "url-invalid")
    if _ORIGIN.match(url) or (any_scheme and re.match(_OTHER_SCHEME, url)):
        return url, code
    is_clearly_relative = url.startswith(("/", "./", "../"))
    if not is_clearly_relative and (not any_relative or re.match(_NOT_RELATIVE, url)):
        return None, "url-invalid"
    if base is None:
        return None, "url-unresolved"
    url = resolve(base, url)
    if re.search(_DAMAGE, url):
        return None, "url-damaged"
    return (url, "url-relative") if _ORIGIN.match(url) else (None, "url-invalid")


def resolve(base: str, reference: str) -> str:
    """RFC 3986 resolution. A reference that cannot be resolved comes back as it is."""
    if len(base) > _LONGEST_BASE:
        return reference
    # Most references are a plain path from the root, which takes urljoin five times as long.
    if re.fullmatch(_PLAIN_PATH, reference) and (origin := re.match(_PLAIN_ORIGIN, base)):
        return origin[0] + reference
    try:
        return urljoin(base, reference)
    except ValueError:
        return reference


#: How WordPress numbers the pages of a feed.
WORDPRESS_PAGE = r"[?&]paged=([0-9]{1,9})"


def is_absolute(url: str) -> bool:
    """Whether this is an http, https or ftp URL with a host."""
    return bool(_ORIGIN.match(url))


def split_origin(url: str) -> tuple[str, str]:
    """The normalised `scheme://host[:port]` without a user, and the rest as it is."""
    if not (match := _ORIGIN.match(url)):
        return "", url
    return _normal_origin(match[0]), url[match.end() :]


@lru_cache(maxsize=1024)
def _normal_origin(origin: str) -> str:
    match = _ORIGIN.match(origin)
    assert match
    scheme = match[1].lower()
    port = (match[4] or "").lstrip("0")
    shown_port = "" if port in ("", _DEFAULT_PORTS[scheme]) else f":{port}"
    return f"{scheme}://{_encode_host(match[3]).lower()}{shown_port}"


def with_encoded_login(url: str) -> str:
    """An address as a person typed it, with the / ? # [ ] of its password percent-encoded."""
    login = (
        r"\A(\w+://[^/?#:\[]*:)(?!\d+[/?#])(.*?)(?=@(?:[\w.-]+|\[[\w:.]+\])(?::\w*)?(?:[/?]|\Z))"
    )
    return re.sub(login, lambda m: m[1] + quote(m[2], safe="%", errors="surrogateescape"), url)


def without_credentials(url: str) -> str:
    """The URL with any user and password taken out."""
    return re.sub(r"^(\w+://)[^/?#]*@", r"\1", url) if "@" in url else url


def _encode_host(host: str) -> str:
    if host.isascii():
        return host if host[0] == "[" else _escape(host)
    import idna

    # idna.encode would refuse the underscores that real hosts have, so only its mapping is used.
    try:
        labels = idna.uts46_remap(host, std3_rules=False).split(".")
    except idna.IDNAError:  # The name is invalid. Escaping it cannot yield another host.
        return _escape(host)
    ascii_labels = (x if x.isascii() else "xn--" + x.encode("punycode").decode() for x in labels)
    return quote(".".join(ascii_labels), safe="")


def _escape(text: str) -> str:
    return re.sub(_TO_ENCODE, lambda match: quote(match[0], safe="", errors="surrogatepass"), text)


def encode_url(url: str) -> str:
    """Percent-encode what a URI cannot hold, once: an existing %XX is left alone."""
    if is_encoded(url):
        return url
    origin = ""
    if match := _ORIGIN.match(url):
        scheme, user, host, port = match.groups()
        login = "" if user is None else _escape(user).replace("@", "%40") + "@"
        origin = f"{scheme}://{login}{_encode_host(host)}{':' + port if port else ''}"
        url = url[match.end() :]
    path, mark, fragment = url.partition("#")
    return origin + _escape(path) + mark + _escape(fragment)


def is_encoded(url: str) -> bool:
    """A quick test that most http(s) URLs pass: they are valid, and need no encoding."""
    return bool(_ENCODED.fullmatch(url))


def encode_urls(urls: Sequence[str]) -> Sequence[str]:
    """`encode_url` for a column. Most columns need nothing, which is quick to see."""
    joined = "".join(urls)
    odd = joined.encode(errors="replace").translate(None, _NEVER_ENCODED) or not joined.isascii()
    if not odd and joined.count(":") == len(urls):
        return urls
    return list(map(encode_url, urls))


def _normal_escape(match: re.Match[str]) -> str:
    character = chr(int(match[0][1:], 16))
    return character if character in _SAME_WHEN_ESCAPED else match[0].upper()


def normalise(url: str) -> str:
    """The normal form of a URL. Two URLs count as the same if their normal forms are equal."""
    origin, rest = split_origin(encode_url(url))
    if "%" in rest:
        rest = re.sub(r"%[0-9A-Fa-f]{2}", _normal_escape, rest)
    return origin + rest if rest.startswith("/") or not origin else f"{origin}/{rest}"


def document_key(url: str) -> str:
    """What identifies the document at a URL. A fragment never reaches the server."""
    return normalise(url).partition("#")[0]


def normalise_all(urls: Sequence[str]) -> Sequence[str]:
    """`normalise` for a column."""
    if not urls:
        return urls
    # The fast path: all the URLs share one normal origin, and none has a character to encode.
    least = min(urls)
    most = max(urls)
    root = split_origin(least)[0] + "/"
    if least.startswith(root) and most.startswith(root):
        joined = "".join(urls)
        if joined.isascii() and not joined.encode().translate(None, _NEVER_ENCODED):
            return urls
    normal = re.compile(r"https?://[a-z0-9.-]+/[\w\-.~!$&'()*+,;=:/?@]*", re.ASCII).fullmatch
    return [url if normal(url) else normalise(url) for url in urls]
