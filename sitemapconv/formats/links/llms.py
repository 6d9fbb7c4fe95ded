"""llms.txt: a Markdown file whose sections list a site's pages, each with a title and a note."""

import re
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from ...model.entries import Entry, FeedInfo
from ...values.kinds import PAGE_LINK
from ..context import Found, ReadContext
from ..lines import LineReader
from .markdown import Block, MarkdownBlocks, Span
from .sections import SectionWriter

_MARKUP = re.compile(r"[\\\[\]<>*_`&#]")
_NOTE_START = re.compile(r"\s*(?:[:：]|[-–—]\s)")
_BEFORE_NOTE = re.compile(r"\A[)\]]?\s*(?:[:：，。]|[-–—.,;!?]+(?:\s|\Z))?")
_LISTED_LINK = re.compile(r"^[ \t]*+(?:[-*+]|\d{1,9}[.)]) .*(?:\]\(|https?://)", re.MULTILINE)
_NO_PAGE = ("#", "mailto:", "tel:")
_LONGEST_DESCRIPTION = 10_000
# With its escapes and its URL, a longer title could pass what the reader takes for a link.
_LONGEST_TITLE = 1000


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text) if _MARKUP.search(text) else text


def _plain(spans: list[Span]) -> str:
    """The text of some spans. A link's URL follows its text, in parentheses."""
    parts = (
        f"{span.text} ({span.url})" if span.text and span.url else span.text or span.url or ""
        for span in spans
    )
    return "".join(parts).strip()


class LlmsReader(LineReader):
    """A link's section becomes its category. Links in running text are not entries."""

    def __init__(self, context: ReadContext) -> None:
        super().__init__(context)
        self._markdown = MarkdownBlocks()
        self._section: tuple[str, ...] = ()
        self._links_in_code = 0

    def read(self, lines: list[str], first: int) -> Iterator[Found]:
        for number, line in enumerate(lines, first):
            if line.strip() and (blocks := list(self._markdown.add(line, number))):
                yield self._found(blocks)

    def may_be_cut_off(self, line: str) -> bool:
        last_word = line.split()[-1]
        return "://" in last_word and "](" not in last_word

    def close(self, cut_off: bool) -> Iterator[Found]:
        yield from super().close(cut_off)
        yield self._found(self._markdown.close())

    def _found(self, blocks: Iterable[Block]) -> Found:
        entries = []
        numbers = []
        for block in blocks:
            if block.kind == "item":
                for entry in self._entries(block):
                    entries.append(entry)
                    numbers.append(block.line)
            elif block.kind == "code":
                self._pass_over_code(block)
            elif block.kind == "unclosed fence":
                self._report_unclosed_fence(block)
            else:
                self._read_text(block)
        return Found(entries, numbers)

    def _entries(self, item: Block) -> Iterator[Entry]:
        """An item is a label, one or more links, and a note. Only a link is required."""
        context = self.context
        label, links, note = _split_item(item.spans)
        if item.spans[0].has_broken_link:
            reason = "its link is not closed, has a space, is very long, or is not Markdown"
            context.log.problem("entry-unreadable", item.line, reason)
            return
        # The label of a bare URL is its title.
        label = label.strip(" :：-–—(")
        if label and (not links or links[0].text):
            context.log.lose("minor", "<running text>")
        for link in links:
            url = (link.url or "").strip()
            if url.startswith(_NO_PAGE):
                context.log.lose("minor", "<link to no page>")
            elif loc := context.values.read(PAGE_LINK, "the link", url, item.line):
                yield Entry(
                    loc,
                    title=link.text.strip() or label or None,
                    summary=note or None,
                    categories=self._section,
                    source=context.settings.source,
                )

    def _read_text(self, block: Block) -> None:
        context = self.context
        feed = self.context.facts.feed or FeedInfo()
        text = _plain(block.spans)
        if block.kind == "title" and not feed.title:
            context.facts.feed = replace(feed, title=text)
        elif block.kind in ("title", "heading"):
            self._section = (text,) if text else ()
        elif block.kind == "quote" and not self._section:
            description = f"{feed.description or ''} {text}".strip()[:_LONGEST_DESCRIPTION]
            context.facts.feed = replace(feed, description=description or None)
        elif links := sum(span.url is not None for span in block.spans):
            context.log.lose("minor", "<link in running text>", links)
        else:
            context.log.lose("minor", "<running text>")

    def _pass_over_code(self, block: Block) -> None:
        if links := len(_LISTED_LINK.findall(_plain(block.spans))):
            self._links_in_code += links
            self.context.log.lose("minor", "<link in code or a comment>", links)

    def _report_unclosed_fence(self, block: Block) -> None:
        """Report an unclosed fence, and any links that were skipped as code before it.

        If the missing end belongs to an earlier fence, those links were really part of a list.
        """
        self.context.log.problem("markup-malformed", block.line, "a code fence is not closed")
        if self._links_in_code:
            self.context.log.problem("fence-unclosed", block.line, self._links_in_code)
            self._links_in_code = 0


def _split_item(spans: list[Span]) -> tuple[str, list[Span], str]:
    """The text before an item's first link, its links, and the note after them.

    Text and links alternate in `spans`. A note starts with a colon or a dash, or after the last
    link, and any link in it is a part of the note.
    """
    links = spans[1::2]
    texts = spans[2::2]
    starts_note = (count for count, text in enumerate(texts, 1) if _NOTE_START.match(text.text))
    count = next(starts_note, len(links))
    note = _plain(spans[2 * count :]) if links else ""
    return spans[0].text, links[:count], _BEFORE_NOTE.sub("", note).strip()


class LlmsWriter(SectionWriter):
    """Writes llms.txt."""

    def line(self, entry: Entry, url: str, title: str, note: str) -> str:
        url = url.replace("(", "%28").replace(")", "%29")
        if ";" in url:  # Markdown would read &copy; as a character.
            url = re.sub(r"&(?=\w+;|#)", r"\\&", url)
        if len(title) > _LONGEST_TITLE:
            self.complain("title")(f"it was cut to {_LONGEST_TITLE:,} characters")
            title = title[:_LONGEST_TITLE].rstrip()
        suffix = f": {_escaped(note)}" if note else ""
        return f"- [{_escaped(title)}]({url}){suffix}\n"

    def around_section(self, name: str) -> tuple[str, str]:
        return f"\n## {_escaped(name)}\n\n", ""

    def around(self, feed: FeedInfo) -> tuple[str, str]:
        title = _escaped(self.one_line("feed.title", feed.title))
        summary = _escaped(self.one_line("feed.description", feed.description))
        return f"# {title}\n" + (summary and f"\n> {summary}\n"), ""
