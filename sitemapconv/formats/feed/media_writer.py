"""Images and videos as Media RSS, which both RSS and Atom can carry."""

from functools import partial

from ...model.entries import Image, Video
from ...values.columns import Columns
from ...values.dates import format_w3c
from .writer import FeedWriter, each_item

# The fields of a video that Media RSS has no element for.
_VIDEO_LACKS = (
    "allow_embed autoplay segments gallery_loc gallery_title requires_subscription uploader_info "
    "tvshow platform platform_relationship ids"
).split()


class MediaWriter:
    """Writes one `media:content` for each image and video."""

    def __init__(self, writer: FeedWriter) -> None:
        self._writer = writer

    def parts(self, columns: Columns, indent: str) -> list[list[str]]:
        """The images, and the videos, of each entry."""
        return [
            each_item(partial(self._image, indent=indent), columns.get("images")),
            each_item(partial(self._video, indent=indent), columns.get("videos")),
        ]

    def _lose(self, name: str) -> None:
        self._writer.report.losses.add("field", name)

    def _tag(self, name: str, field: str, text: str | None = None, **attributes: object) -> str:
        """An element, or "" if `text` is empty, or if there is neither text nor an attribute."""
        escape = self._writer.text
        written = "".join(
            f' {k}="{escape(field, str(v), True)}"' for k, v in attributes.items() if v is not None
        )
        if text:
            return f"<{name}{written}>{escape(field, text)}</{name}>"
        return f"<{name}{written}/>" if written and text is None else ""

    def _link(self, name: str, field: str, url: str | None, attribute: str = "url") -> str:
        escaped = self._writer.url(field, url)
        return f'<{name} {attribute}="{escaped}"/>' if escaped else ""

    @staticmethod
    def _content(attributes: str, children: list[str], indent: str) -> str:
        if body := "".join(f"{indent}  {child}\n" for child in children if child):
            return f"{indent}<media:content{attributes}>\n{body}{indent}</media:content>\n"
        return f"{indent}<media:content{attributes}/>\n"

    def _image(self, image: Image, indent: str) -> str:
        if not (url := self._writer.url("images", image.loc)):
            return ""
        if image.geo_location:
            self._lose("images.geo_location")
        children = [
            self._tag("media:title", "images.title", image.title),
            self._tag("media:description", "images.caption", image.caption),
            self._link("media:license", "images.license", image.license, "href"),
        ]
        return self._content(f' url="{url}" medium="image"', children, indent)

    def _video(self, video: Video, indent: str) -> str:
        url = self._writer.url("videos.content_loc", video.content_loc)
        player = self._link("media:player", "videos.player_loc", video.player_loc)
        if not url and not player:
            self._writer.complain("videos")(
                "left out for lack of a valid content_loc or player_loc"
            )
            return ""
        for field in _VIDEO_LACKS:
            if getattr(video, field) not in (None, ()):
                self._lose(f"videos.{field}")
        if any("," in tag for tag in video.tags):
            self._writer.complain("videos.tags")("a comma splits a tag in two")
        if any(price.resolution for price in video.prices):
            self._lose("videos.prices.resolution")
        if video.live is False:
            self._lose("videos.live")

        tag = self._tag
        dates = (("start", video.publication_date), ("end", video.expiration_date))
        valid = "".join(f"{key}={format_w3c(date)}; " for key, date in dates if date)
        stars = tag("media:starRating", "videos", average=video.rating)
        views = tag("media:statistics", "videos", views=video.view_count)
        figures = stars + views
        audience = {True: "nonadult", False: "adult", None: ""}[video.family_friendly]
        scope = {"type": "country", "relationship": video.restriction_relationship}
        restriction = ""
        if video.restriction or video.restriction_relationship:
            restriction = tag("media:restriction", "videos.restriction", video.restriction, **scope)
        prices = [{"price": p.amount, "currency": p.currency, "type": p.type} for p in video.prices]
        children = [
            player,
            tag("media:title", "videos.title", video.title),
            tag("media:description", "videos.description", video.description),
            self._link("media:thumbnail", "videos.thumbnail_loc", video.thumbnail_loc),
            tag("media:keywords", "videos.tags", ", ".join(video.tags)),
            tag("media:category", "videos.category", video.category),
            tag("media:credit", "videos.uploader", video.uploader or "", role="uploader"),
            tag("media:rating", "videos", audience, scheme="urn:simple"),
            restriction,
            *(tag("media:price", "videos.prices", None, **price) for price in prices),
            figures and f"<media:community>{figures}</media:community>",
            tag("dcterms:valid", "videos", valid and valid + "scheme=W3C-DTF"),
            tag("dcterms:type", "videos", "live-video" if video.live else ""),
        ]
        attributes = (f' url="{url}"' if url else "") + ' medium="video"'
        if video.duration is not None:
            attributes += f' duration="{int(video.duration)}"'
        return self._content(attributes, children, indent)
