"""Reads a web page: its head, the directives in its body and headers, and its links."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime

from ...model.entries import Alternate, Record
from ...values.html import find_tag, parse_html, start_tags
from ...values.urls import is_encoded, resolve
from ..xml.parsing import Element
from . import directives
from .decoding import PageBytes

#: So much of a page is read.
PAGE_BYTES = 2**21
#: The values of each header, by its name in lower case.
Headers = Mapping[str, Sequence[str]]

# The names under which a page gives the time of its last change, best first.
_MODIFIED = ("article:modified_time", "og:updated_time", "datemodified", "last-modified")
_JSON_DATE = r'"dateModified"\s*:\s*"([^"]{8,40})"'
# Most bodies have no directive, and this finds that out faster than parsing them would.
_DIRECTIVE = re.compile(rb"(?i)<meta\s[^<>]*?(?:robots|googlebot|refresh)")
_DIRECTIVE_NAMES = (*directives.CRAWLERS, "refresh")
_MOST_KNOWN_ANCHORS = 20_000
_SCRIPT = re.compile(rb"(?i)<script[\s>]")


class Link(Record, frozen=True):
    """An <a>, a <link>, or a link in a header."""

    #: As it is written. It is relative to the page's `base`.
    href: str
    #: The words of `rel`, in lower case.
    rel: tuple[str, ...] = ()
    type: str = ""

    @property
    def nofollow(self) -> bool:
        """Whether crawlers are asked not to follow it."""
        return "nofollow" in self.rel


_known_anchors: dict[bytes, Link] = {}


class WebPage(Record, frozen=True):
    """What a page says. URLs are resolved as far as its address is known, except those of links."""

    title: str | None = None
    #: What its relative URLs are resolved against: its <base>, or else its address.
    base: str | None = None
    #: Each URL that the head or a header names as canonical. There should be one at most.
    canonicals: tuple[str, ...] = ()
    noindex: bool = False
    nofollow: bool = False
    unavailable_after: datetime | None = None
    #: Where a meta refresh or a `Refresh` header sends every visitor.
    refresh: str | None = None
    refresh_is_delayed: bool = False
    #: Where a meta refresh inside <noscript> sends the visitors who run no JavaScript.
    noscript_refresh: str | None = None
    alternates: tuple[Alternate, ...] = ()
    image: str | None = None
    #: The date of its last change, as it is written.
    modified: str | None = None
    #: Whether a <body> tag was found. If not, all that was read counts as the head.
    has_body: bool = False
    #: The last three are filled in only `with_links`. These are the <a href>, in their order.
    links: tuple[Link, ...] = ()
    #: The links of the `Link` headers, and then the <link> elements.
    related: tuple[Link, ...] = ()
    has_scripts: bool = False

    def forbids_indexing(self, now: datetime) -> bool:
        """Whether it has noindex, or an `unavailable_after` that has passed."""
        return self.noindex or bool(self.unavailable_after and self.unavailable_after < now)


def is_html_type(headers: Headers) -> bool:
    """Whether an answer's body is HTML. One without a Content-Type may be."""
    types = headers.get("content-type")
    return not (types and types[0]) or "html" in types[0].lower()


def read_page(
    body: bytes, address: str | None, headers: Headers | None = None, *, with_links: bool = False
) -> WebPage:
    """Read the page that is served at `address`. It is several times faster without its links."""
    headers = headers or {}
    page = PageBytes(body, _first(headers, "content-type"))
    body_start = find_tag(page.data, b"body")
    reader = _PageReader(address, with_links)
    reader.read_headers(headers)
    reader.read_head(page.as_utf8(page.data[:body_start]))
    if body_start is not None and (with_links or _DIRECTIVE.search(page.data, body_start)):
        reader.read_body(page.as_utf8(page.data[body_start:]))
    has_scripts = with_links and bool(_SCRIPT.search(page.data))
    return reader.page(body_start is not None, has_scripts)


def _first(headers: Headers, name: str) -> str:
    values = headers.get(name)
    return values[0] if values else ""


class _PageReader:
    """Gathers what the parts of one page say. Of two values for one thing, the first counts."""

    def __init__(self, address: str | None, with_links: bool) -> None:
        self._address, self._with_links = address, with_links
        self._title = self._base = self._refresh = self._noscript_refresh = ""
        self._refresh_is_delayed = False
        self._metas: dict[str, str] = {}
        self._robots: list[str] = []
        self._canonicals: list[str] = []
        self._alternates: list[Alternate] = []
        self._links: list[Link] = []
        self._related: list[Link] = []

    def read_headers(self, headers: Headers) -> None:
        if "x-robots-tag" in headers:
            self._robots += directives.directives_for_google(headers["x-robots-tag"])
        # A URL in a header is relative to the address, and never to <base>.
        if "refresh" in headers:
            target = directives.header_url(directives.refresh_target(headers["refresh"][0]))
            self._refresh = _absolute(target, self._address)
            self._refresh_is_delayed = directives.is_delayed(headers["refresh"][0])
        if "link" in headers:
            for link in directives.header_links(headers["link"]):
                link["href"] = _absolute(link["href"], self._address)
                self._relation(link)
                if self._with_links:
                    self._related.append(_link(link))

    def read_head(self, head: bytes) -> None:
        root = parse_html(head)
        for element in root.iter("meta", "link", "title", "script", "base"):
            tag = element.tag
            if tag == "meta":
                name = _meta_name(element)
                if name in _MODIFIED or name == "og:image":
                    self._metas.setdefault(name, element.get("content", "").strip())
                elif name in _DIRECTIVE_NAMES:
                    self._directive(name, element)
            elif tag == "link":
                self._relation(element)
            elif tag == "title":
                self._title = self._title or " ".join((element.text or "").split())
            elif tag == "base":
                self._base = self._base or element.get("href", "").strip()
            elif "json" in element.get("type", ""):
                date = re.search(_JSON_DATE, element.text or "")
                if date:
                    self._metas.setdefault("datemodified", date[1])
        if self._with_links:
            self._links += _links_in(root, "a")
            self._related += _links_in(root, "link")

    def read_body(self, body: bytes) -> None:
        """Google obeys a robots tag or a refresh in the body, but no canonical or hreflang link."""
        tags = start_tags(body, b"a|meta|link|base")
        anchors = [tag for tag in tags if tag[1] in b"aA"]
        if self._with_links:
            self._links += _links_of(anchors)
        if len(anchors) == len(tags):
            return
        root = parse_html(b"".join(tag for tag in tags if tag[1] not in b"aA"))
        if any(_meta_name(meta) == "refresh" for meta in root.iter("meta")):
            root = parse_html(body)  # Only the whole tree shows whether it is inside <noscript>.
        for element in root.iter("meta"):
            self._directive(_meta_name(element), element)
        if self._with_links:
            for element in root.iter("base"):
                self._base = self._base or element.get("href", "").strip()
            self._related += _links_in(root, "link")

    def page(self, has_body: bool, has_scripts: bool) -> WebPage:
        base = _absolute(self._base, self._address) or self._address
        robots = ",".join(self._robots)
        canonicals = dict.fromkeys(_absolute(href, base) for href in self._canonicals)
        alternates = [
            Alternate(_absolute(link.href, base), link.hreflang, link.media)
            for link in self._alternates
        ]
        return WebPage(
            title=self._title or None,
            base=base,
            canonicals=tuple(canonicals),
            noindex=directives.has_directive(robots, "noindex"),
            nofollow=directives.has_directive(robots, "nofollow"),
            unavailable_after=directives.unavailable_after(robots) if ":" in robots else None,
            refresh=_absolute(self._refresh, base) or None,
            refresh_is_delayed=self._refresh_is_delayed,
            noscript_refresh=_absolute(self._noscript_refresh, base) or None,
            alternates=tuple(alternates),
            image=_absolute(self._metas.get("og:image", ""), base) or None,
            modified=next(filter(None, map(self._metas.get, _MODIFIED)), None),
            has_body=has_body,
            links=tuple(self._links),
            related=tuple(self._related),
            has_scripts=has_scripts,
        )

    def _directive(self, name: str, meta: Element) -> None:
        if name in directives.CRAWLERS:
            self._robots.append(meta.get("content", ""))
        elif name == "refresh":
            target = directives.refresh_target(meta.get("content", ""))
            if next(meta.iterancestors("noscript"), None) is None:
                if not self._refresh:
                    self._refresh_is_delayed = directives.is_delayed(meta.get("content", ""))
                self._refresh = self._refresh or target
            else:
                self._noscript_refresh = self._noscript_refresh or target

    def _relation(self, link: Element | dict[str, str]) -> None:
        """Note a canonical or an hreflang link."""
        rel = link.get("rel", "").lower().split()
        if "canonical" not in rel and "alternate" not in rel:
            return
        href, language = link.get("href", "").strip(), link.get("hreflang", "").strip()
        media = link.get("media") or None
        # Google ignores a canonical that is said to be for one language or device.
        if href and "canonical" in rel and not (language or media):
            self._canonicals.append(href)
        elif href and "alternate" in rel and language and "html" in link.get("type", "html"):
            self._alternates.append(Alternate(href, language, media))


def _links_in(root: Element, tag: str) -> list[Link]:
    return [link for link in map(_link, root.iter(tag)) if link.href]


def _links_of(anchors: list[bytes]) -> list[Link]:
    """The links of <a> start tags. A site's pages share most of them, so each is parsed once."""
    links = list(map(_known_anchors.get, anchors))
    if new := [tag for tag, link in zip(anchors, links) if link is None]:
        elements = parse_html(b"</a>".join(new)).iter("a")
        parsed = dict(zip(new, map(_link, elements)))
        links = [link or parsed.get(tag) for tag, link in zip(anchors, links)]
        if len(_known_anchors) > _MOST_KNOWN_ANCHORS:
            _known_anchors.clear()
        _known_anchors.update((tag, link) for tag, link in parsed.items() if len(tag) < 300)
    return [link for link in links if link and link.href]


def _meta_name(meta: Element) -> str:
    get = meta.get
    return (get("name") or get("property") or get("itemprop") or get("http-equiv") or "").lower()


def _link(attributes: Element | dict[str, str]) -> Link:
    href, rel = attributes.get("href", "").strip(), attributes.get("rel")
    if not rel:
        return Link(href)
    return Link(href, tuple(rel.lower().split()), attributes.get("type", ""))


def _absolute(url: str, base: str | None) -> str:
    if not (url and base) or (is_encoded(url) and "/." not in url):
        return url
    return resolve(base, url)
