"""llms.txt: a Markdown file whose sections list a site's pages, each with a title and a note."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from ...model.entries import Entry, FeedInfo
from ...values.kinds import PAGE_LINK
from ..context import Found
from ..lines import LineReader
from .sections import SectionWriter

_BULLET = r"\s*(?:[-*+]|\d{1,9}[.)])\s+"
# A title may hold one level of brackets, and a URL one level of parentheses.
_LINK = (
    r"(?:\*\*)?\[(?P<title>(?:[^\[\]\\]++|\\.|\[[^\[\]]*+\])*+)\]"
    r"\(\s*+(?:<(?P<quoted>[^<>]*+)>|(?P<url>(?:[^()\s]++|\([^()\s]*+\))*+))"
    r"""(?:\s++(?:"[^"]*+"|'[^']*+'))?\s*+\)(?:\*\*)?"""
)
_ITEM = re.compile(rf"{_BULLET}(?:{_LINK}|<?(?P<bare>https?://[^\s<>]*[^\s<>:])>?)(?P<note>.*)")
_MARKUP = re.compile(r"[\\\[\]<>*_`&#]")
_PUNCTUATION = r"[!-/:-@\[-`{-~]"


def _unescaped(text: str) -> str:
    return re.sub(rf"\\({_PUNCTUATION})", r"\1", text).strip()


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text) if _MARKUP.search(text) else text


class LlmsReader(LineReader):
    """A link's section becomes its category. Links in running text are no entries."""

    _section: tuple[str, ...] = ()
    _in_code = False

    def read(self, lines: list[str], first: int) -> Iterator[Found]:
        entries, numbers = [], []
        for number, line in enumerate(lines, first):
            if line.lstrip().startswith(("```", "~~~")):
                self._in_code = not self._in_code
            elif not self._in_code and (entry := self._line(line, number)):
                entries.append(entry)
                numbers.append(number)
        yield Found(entries, numbers)

    def _line(self, line: str, number: int) -> Entry | None:
        context, feed = self.context, self.context.feed or FeedInfo()
        if item := _ITEM.match(line):
            url = _unescaped(item["quoted"] or item["url"] or item["bare"] or "")
            if url.startswith(("#", "mailto:")):
                context.lose("minor", "<link to no page>")
            elif loc := context.value(PAGE_LINK, "the link", url, number):
                title = _unescaped(item["title"] or "") or None
                note = _unescaped(re.sub(r"\A\s*(?::|[-–—]\s)", "", item["note"])) or None
                return Entry(
                    loc, title=title, summary=note, categories=self._section, source=context.source
                )
        elif re.match(_BULLET + r"\[[^\]]*+(?:\]\(|\Z)", line):
            context.problem("entry-unreadable", number, "its link is not closed, or has a space")
        elif heading := re.match(r"(#{1,6})\s+(.*)", line):
            if heading[1] == "#" and not feed.title:
                context.feed = replace(feed, title=_unescaped(heading[2]))
            else:
                self._section = tuple(filter(None, [_unescaped(heading[2])]))
        elif line.startswith(">") and not self._section:
            description = f"{feed.description or ''} {_unescaped(line[1:])}".strip()[:10_000]
            context.feed = replace(feed, description=description or None)
        elif line.strip():
            context.lose("minor", "<link in running text>" if "](" in line else "<running text>")
        return None


class LlmsWriter(SectionWriter):
    """Writes llms.txt."""

    def line(self, entry: Entry, url: str, title: str, note: str) -> str:
        url = url.replace("(", "%28").replace(")", "%29")
        return f"- [{_escaped(title)}]({url}){note and ': ' + _escaped(note)}\n"

    def around_section(self, name: str) -> tuple[str, str]:
        return f"\n## {_escaped(name)}\n\n", ""

    def around(self, feed: FeedInfo) -> tuple[str, str]:
        title = _escaped(self.one_line("feed.title", feed.title))
        summary = _escaped(self.one_line("feed.description", feed.description))
        return f"# {title}\n" + (summary and f"\n> {summary}\n"), ""
