"""What the head of an HTML page says about the page."""

import re

from ...model import Alternate, Record
from ...values.urls import resolve
from ...xml.parsing import Element

# The head's end, unless it stands inside a comment or a script.
_END = re.compile(
    rb"(?is)<(?:!--.*?(?:-->|\Z)|script\b.*?(?:</script|\Z)|(?P<end>/head\s*>|body[\s>]))"
)
_ROBOTS = ("robots", "googlebot")
# The names under which a page gives the time of its last change, best first.
_MODIFIED = ("article:modified_time", "og:updated_time", "datemodified", "last-modified")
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
    return next((match.start() for match in _END.finditer(start) if match["end"]), None)


def is_noindex(directives: str) -> bool:
    """Whether the value of a robots meta tag or an X-Robots-Tag header forbids indexing."""
    words = (word.strip() for word in directives.lower().split(","))
    return any(word == "none" or "noindex" in word.split() for word in words)


def head_of(root: Element, address: str | None) -> Head:
    """Read the head of a parsed page that is served at `address`."""
    base = next((e.get("href", "").strip() for e in root.iter("base") if e.get("href")), "")
    base = resolve(address, base) if address else base

    def absolute(url: str | None) -> str | None:
        return (resolve(base, url.strip()) if base else url.strip()) if url else None

    metas: dict[str, str] = {}
    title, canonical, noindex, alternates = None, None, False, []
    for element in root.iter("title", "meta", "link", "script"):
        get = element.get
        if element.tag == "meta":
            name = (
                get("name") or get("property") or get("itemprop") or get("http-equiv") or ""
            ).lower()
            noindex |= name in _ROBOTS and is_noindex(get("content", ""))
            # A refresh inside <noscript> is meant only for visitors without JavaScript.
            if name != "refresh" or next(element.iterancestors("noscript"), None) is None:
                metas.setdefault(name, get("content", "").strip())
        elif element.tag == "title":
            title = title or " ".join((element.text or "").split())
        elif element.tag == "script":
            if "json" in get("type", "") and (date := re.search(_JSON_DATE, element.text or "")):
                metas.setdefault("datemodified", date[1])
        elif href := absolute(get("href")):
            rel = get("rel", "").lower().split()
            canonical = canonical or (href if "canonical" in rel else None)
            if (
                "alternate" in rel
                and (language := get("hreflang", "").strip())
                and not _is_feed(element)
            ):
                alternates.append(Alternate(href, language))
    refresh = re.match(
        r"""(?i)\d[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""", metas.get("refresh", "")
    )
    return Head(
        title or None,
        base or None,
        canonical,
        noindex,
        absolute(refresh and refresh[1]),
        tuple(alternates),
        absolute(metas.get("og:image")),
        next(filter(None, map(metas.get, _MODIFIED)), None),
    )


def _is_feed(link: Element) -> bool:
    return "html" not in link.get("type", "html")
