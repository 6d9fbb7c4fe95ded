"""What the head of an HTML page says about the page."""

import re
from collections.abc import Mapping
from string import punctuation
from urllib.parse import quote

from msgspec.structs import replace

from ...model.entries import Alternate, Record
from ...values.urls import is_encoded, normalise, resolve
from ..xml.parsing import Element

# The head's end, unless it stands inside a comment or a script.
_END = re.compile(
    rb"(?i)<(?:!--(?:[^-]++|-(?!->))*+|script\b(?:[^<]++|<(?!/script))*+"
    rb"|(?P<end>/head\s*>|body[\s>]))"
)
_ROBOTS = ("robots", "googlebot")
_CRAWLER = r"(?:\A|,)\s*(?!max-|unavailable_after)([\w-]+)\s*:"
# The names under which a page gives the time of its last change, best first.
_MODIFIED = ("article:modified_time", "og:updated_time", "datemodified", "last-modified")
_LINK = re.compile(r"<([^<>]*)>([^<]*)")
_REFRESH = re.compile(r"""(?i)\d[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""")
_KEPT = frozenset((*_MODIFIED, "refresh", "og:image"))
_JSON_DATE = r'"dateModified"\s*:\s*"([^"]{8,40})"'


class Head(Record, frozen=True):
    """URLs are resolved, as far as the page's address is known."""

    title: str | None = None
    base: str | None = None
    canonical: str | None = None
    noindex: bool = False
    #: Where the page sends its visitors at once, by a meta refresh.
    refresh: str | None = None
    alternates: tuple[Alternate, ...] = ()
    image: str | None = None
    #: The date of its last change, as it is written.
    modified: str | None = None


def head_length(start: bytes | bytearray) -> int | None:
    """How much of the start of a page is its head, or None if the head may go on."""
    for match in _END.finditer(start):
        if match["end"]:
            return match.start()
    return None


def is_noindex(directives: str) -> bool:
    """Whether the value of a robots meta tag or an X-Robots-Tag header forbids indexing."""
    words = (word.strip() for word in directives.lower().split(","))
    return any(word == "none" or "noindex" in word.split() for word in words)


def head_of(root: Element, address: str | None) -> Head:
    """Read the head of a parsed page that is served at `address`."""
    metas: dict[str, str] = {}
    base, title, canonical, noindex, languages = "", None, None, False, []
    for element in root.iter("title", "meta", "link", "script", "base"):
        get, tag = element.get, element.tag
        if tag == "meta":
            name = (
                get("name") or get("property") or get("itemprop") or get("http-equiv") or ""
            ).lower()
            if name in _ROBOTS:
                noindex |= is_noindex(get("content", ""))
            # A refresh inside <noscript> is meant only for visitors without JavaScript.
            elif name in _KEPT and not (name == "refresh" and [*element.iterancestors("noscript")]):
                metas.setdefault(name, get("content", "").strip())
        elif tag == "link":
            if "canonical" in (rel := get("rel", "").lower().split()):
                canonical = canonical or get("href")
            elif "alternate" in rel and "html" in get("type", "html"):
                languages.append((get("href"), get("hreflang", "").strip()))
        elif tag == "title":
            title = title or " ".join((element.text or "").split())
        elif tag == "base":
            base = base or get("href", "").strip()
        elif "json" in get("type", "") and (date := re.search(_JSON_DATE, element.text or "")):
            metas.setdefault("datemodified", date[1])
    base = (resolve(address, base) if base else address) if address else base

    def absolute(url: str | None) -> str | None:
        if not url or not base or url == address or (is_encoded(url) and "/." not in url):
            return url.strip() if url else None
        return resolve(base, url.strip())

    alternates = [
        Alternate(to, code) for href, code in languages if code and (to := absolute(href))
    ]
    refresh = _REFRESH.match(metas.get("refresh", ""))
    return Head(
        title or None,
        base or None,
        absolute(canonical),
        noindex,
        absolute(refresh and refresh[1]),
        tuple(alternates),
        absolute(metas.get("og:image")),
        next(filter(None, map(metas.get, _MODIFIED)), None),
    )


def with_headers(head: Head, headers: Mapping[str, list[str]], address: str) -> Head:
    """Add what `X-Robots-Tag` and `Link` say. A canonical that is another URL is the one kept."""
    for value in headers.get("x-robots-tag", ()):
        # The name of a crawler and a colon make the directives after them its own.
        parts = ["robots", *re.split(_CRAWLER, value.lower())]
        if any(name in _ROBOTS and is_noindex(text) for name, text in zip(parts[::2], parts[1::2])):
            head = replace(head, noindex=True)
    for target, rest in _LINK.findall(",".join(headers["link"])) if "link" in headers else ():
        found = re.findall(r""";\s*(\w+)\s*=\s*(?:"([^"]*)"|([^\s;,]*))""", rest.lower())
        given = {name: quoted or bare for name, quoted, bare in found}
        if not {"canonical", "alternate"}.intersection(rel := given.get("rel", "").split()):
            continue
        href = resolve(address, quote(target.strip(), punctuation, "latin-1"))
        if "canonical" in rel and (not head.canonical or normalise(href) != normalise(address)):
            head = replace(head, canonical=href)
        elif given.get("hreflang") and "html" in given.get("type", "html"):
            head = replace(head, alternates=(*head.alternates, Alternate(href, given["hreflang"])))
    return head
