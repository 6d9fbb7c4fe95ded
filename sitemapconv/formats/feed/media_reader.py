"""Media RSS, read as images and videos. What is neither, such as audio, is kept as it is."""

import re
from typing import Any

from ...model.entries import Extra, Image, Price, Video
from ...values.kinds import COUNT, DATE, LINK, RATING, SECONDS
from ...values.text import without_cdata
from ..xml.batch import Batch, as_extra
from ..xml.parsing import Element, split_tag, written_name
from .text import plain, read_text

_SUFFIXES = {"image": r"jpe?g|png|gif|webp|avif|svg", "video": r"mp4|m4v|webm|mov|ogv|m3u8|flv|wmv"}
_PLAYER_TYPES = ("application/x-shockwave-flash", "text/html")
_UNDERSTOOD = frozenset(("url", "medium", "duration", "isDefault"))


def _name(element: Element) -> str:
    return split_tag(element.tag)[1]


def _medium(content: Element) -> str | None:
    kind = (content.get("type") or "").lower()
    if medium := content.get("medium"):
        return medium.strip().lower()
    if kind in _PLAYER_TYPES or "mpegurl" in kind:
        return "video"
    if kind:
        return kind.partition("/")[0]
    path = (content.get("url") or "").partition("?")[0].lower()
    for medium, suffixes in _SUFFIXES.items():
        if re.search(rf"\.(?:{suffixes})\Z", path):
            return medium
    return "video" if content.find("{*}player") is not None else None


class _Details:
    """The elements that describe an image or a video, by name.

    `levels` goes from media:content out to the item. As Media RSS says, an inner element overrides
    an outer one of the same name. Each element that is read is added to `used`.
    """

    def __init__(self, levels: list[list[Element]], batch: Batch, used: set[Element]) -> None:
        self.batch = batch
        self.used = used
        self.by_name: dict[str, list[Element]] = {}
        for level in reversed(levels):
            here: dict[str, list[Element]] = {}
            for element in level:
                here.setdefault(_name(element), []).append(element)
            self.by_name |= here

    def one(self, name: str, **wanted: str) -> Element | None:
        for element in self.by_name.get(name, ())[:20]:
            if all(element.get(key, value) == value for key, value in wanted.items()):
                self.used.add(element)
                return element
        return None

    def text(self, name: str, **wanted: str) -> str | None:
        element = self.one(name, **wanted)
        return None if element is None else plain(read_text(element, self.batch))

    def url(self, name: str, attribute: str = "url") -> Any:
        element = self.one(name)
        return None if element is None else self.batch.value(LINK, element, element.get(attribute))


def read_media(
    elements: list[Element], batch: Batch
) -> tuple[tuple[Image, ...], tuple[Video, ...], tuple[Extra, ...]]:
    """The images, the videos and the rest, from one item's Media RSS elements."""
    images = []
    videos = []
    used: set[Element] = set()
    shared = [e for e in elements if _name(e) not in ("content", "group")][:100]
    for element in elements:
        if _name(element) not in ("content", "group"):
            continue
        # A group holds renditions of one piece of media, of which one is taken.
        group = list(element) if _name(element) == "group" else []
        renditions = [e for e in group if _name(e) == "content"] or [element]
        content = next((e for e in renditions if e.get("isDefault") == "true"), renditions[0])
        medium = _medium(content)
        if medium not in ("image", "video"):
            continue
        details = _Details([list(content), group, shared], batch, used)
        url = batch.value(LINK, content, content.get("url"))
        if medium == "video":
            videos.append(_video(content, url, details))
        elif url:
            caption = details.text("description")
            title = details.text("title")
            images.append(Image(url, caption, None, title, details.url("license", "href")))
        used |= {element, content}
        batch.unknown([e for e in dict.fromkeys((*content, *group)) if e not in used])
        batch.losses += [
            (f"<{written_name(content)} {split_tag(a)[1]}>", 1)
            for a in content.attrib
            if a not in _UNDERSTOOD
        ]
    if not images and not videos:
        details = _Details([shared], batch, used)
        if "player" in details.by_name:
            videos.append(_video(None, None, details))
        elif url := details.url("thumbnail"):
            images.append(Image(url))
    extra = tuple(as_extra(element, "feed") for element in elements if element not in used)
    return tuple(images), tuple(videos), extra


def media_title(elements: list[Element], batch: Batch) -> str | None:
    """The title among an item's Media RSS elements: its own, or else that of a piece of media."""
    titles = [title for element in elements for title in element.iter("{*}title")]
    if not titles:
        return None
    element = next((e for e in elements if _name(e) == "title"), titles[0])
    # What is wrong with the element is reported when it is read as media.
    text = (element.text or "").strip()
    if title := plain((without_cdata(text), element.get("type") == "html")):
        batch.problem(element, "title-missing")
    return title or None


def _video(content: Element | None, url: str | None, details: _Details) -> Video:
    batch = details.batch
    fields: dict[str, Any] = {"content_loc": url, "player_loc": details.url("player")}
    if content is not None:
        fields["duration"] = batch.value(
            SECONDS, content, content.get("duration") or None, "duration"
        )
        if content.get("type") in _PLAYER_TYPES and not fields["player_loc"]:
            fields["content_loc"] = None
            fields["player_loc"] = url
    if (valid := details.one("valid")) is not None:
        for key, field in (("start", "publication_date"), ("end", "expiration_date")):
            if match := re.search(rf"\b{key}\s*=([^;]*)", valid.text or ""):
                fields[field] = batch.value(DATE, valid, match[1])
    if (restriction := details.one("restriction", type="country")) is not None:
        fields["restriction"] = (restriction.text or "").strip().upper() or None
        fields["restriction_relationship"] = restriction.get("relationship")
    if (community := details.one("community")) is not None:
        for name, attribute, field, kind in (
            ("starRating", "average", "rating", RATING),
            ("statistics", "views", "view_count", COUNT),
        ):
            if (figure := community.find("{*}" + name)) is not None:
                fields[field] = batch.value(kind, figure, figure.get(attribute), attribute)
    prices = details.by_name.get("price", [])
    details.used.update(prices)
    audience = details.text("rating", scheme="urn:simple")
    return Video(
        thumbnail_loc=details.url("thumbnail"),
        title=details.text("title"),
        description=details.text("description"),
        tags=tuple(filter(None, map(str.strip, (details.text("keywords") or "").split(",")))),
        category=details.text("category"),
        uploader=details.text("credit", role="uploader"),
        family_friendly=None if audience is None else audience != "adult",
        prices=tuple(Price(e.get("price"), e.get("currency"), e.get("type")) for e in prices),
        live=details.text("type") == "live-video" or None,
        **fields,
    )
