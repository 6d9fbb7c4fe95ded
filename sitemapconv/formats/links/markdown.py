"""Reads Markdown with markdown-it-py, a window of lines at a time, so that memory stays flat.

CommonMark lets an unclosed code fence, a block of HTML or an indent swallow the lines below it.
Those lines may be a list of links, so only a closed fence or a closed comment hides them here.
"""

import re
from collections.abc import Iterator
from typing import Literal

from markdown_it import MarkdownIt, rules_block
from markdown_it.common.utils import unescapeAll
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markdown_it.utils import EnvType

from ...model.entries import Record
from ...model.errors import FormatError

_WINDOW_LINES = 5000
_WINDOW_CHARACTERS = 2**20
# The library drops whatever is nested deeper than this. A list takes two levels.
_MOST_LEVELS = 100
# The library takes quadratic time on some markup, so the rest of a longer block is plain text.
_MOST_MARKED_UP = 10_000
_CAN_INTERRUPT = ["paragraph", "reference", "list"]
# What is left of a link that Markdown did not take for one.
_BROKEN_LINK = re.compile(r"\]\(|\A\[[^\]]*+(?:\]\[|\Z)|<a\s[^<>]*href")
# The library takes 50 µs for an item, so the two patterns below are a fast path for usual items.
# An item that starts with a link, and that ends with its line because the next item follows.
_ONE_LINE_ITEM = re.compile(r"[-*+] (\[.*)\n\n?[-*+] ")
# A link and the text after it, with no character that Markdown could take for markup.
_PLAIN_TEXT = r"[^\\\[\]<*_`&\n]*+"
_PLAIN_LINK = re.compile(rf"\[({_PLAIN_TEXT})\]\(([^\0- \x7f()<\\;]++)\)({_PLAIN_TEXT})")

BlockKind = Literal["title", "heading", "item", "quote", "paragraph", "code", "unclosed fence"]


class Span(Record, frozen=True):
    """Plain text, and the URL that it links to, if any. A bare URL has no text."""

    text: str
    url: str | None = None
    has_broken_link: bool = False


class Block(Record, frozen=True):
    """A heading, the first paragraph of a list item, or other text. Code is not parsed."""

    kind: BlockKind
    line: int
    spans: list[Span]


class MarkdownBlocks:
    """Takes lines, and gives each block once the lines below it cannot change it."""

    def __init__(self) -> None:
        self._lines: list[str] = []
        self._numbers: list[int] = []
        self._characters = 0

    def add(self, line: str, number: int) -> Iterator[Block]:
        """Take a line that is not blank. A gap in the numbers stands for blank lines."""
        if self._numbers and number > self._numbers[-1] + 1:
            self._lines.append("")
            self._numbers.append(number - 1)
        self._lines.append(line)
        self._numbers.append(number)
        self._characters += len(line)
        if len(self._lines) >= _WINDOW_LINES or self._characters >= _WINDOW_CHARACTERS:
            yield from self._parse_window(is_last=False)

    def close(self) -> Iterator[Block]:
        """The blocks that remain."""
        return self._parse_window(is_last=True)

    def _parse_window(self, is_last: bool) -> Iterator[Block]:
        text = "\n".join(self._lines) + "\n"
        env: EnvType = {"last_comment_end": text.rfind("-->")}
        tokens = [token for token in _BLOCKS.parse(text, env) if token.map]
        end = len(self._lines) if is_last else self._settled_lines(tokens)
        parents: list[Token] = []
        for token in tokens:
            if _start(token) >= end:
                break
            line = self._numbers[_start(token)]
            if token.level >= _MOST_LEVELS - 1:
                raise FormatError("its lists are nested too deeply", line=line)
            del parents[token.level :]
            if token.type in ("fence", "html_block"):
                yield Block("code", line, [Span(token.content)])
            elif token.type == "unclosed_fence":
                yield Block("unclosed fence", line, [])
            elif token.type == "quoted_line":
                yield Block("quote", line, _spans(token.content, env))
            elif token.type == "one_line_item":
                yield Block("item", line, _spans(token.content, env))
            elif token.type == "inline":
                yield Block(_kind(parents), line, _spans(token.content, env))
            parents.append(token)
        del self._lines[:end], self._numbers[:end]
        self._characters = sum(map(len, self._lines))

    def _settled_lines(self, tokens: list[Token]) -> int:
        """Where to cut the window: before its last block, or a fence that may yet be closed.

        At least half is used up, so that no line is parsed more than twice.
        """
        half = len(self._lines) // 2
        late = [token for token in tokens if _start(token) > half]
        fences = [token for token in late if token.type == "unclosed_fence"]
        blocks = [token for token in late if token.level == 0 or token.type == "list_item_open"]
        candidates = fences or blocks
        return _start(candidates[-1]) if candidates else len(self._lines)


def _start(token: Token) -> int:
    assert token.map
    return token.map[0]


def _kind(parents: list[Token]) -> BlockKind:
    """The kind of block that a text is in, given its enclosing tokens, outermost first."""
    *containers, own = parents
    # An item's own text starts on the line of its bullet, or on the next.
    if containers and containers[-1].type == "list_item_open":
        return "item" if _start(own) <= _start(containers[-1]) + 1 else "paragraph"
    if own.type == "heading_open":
        return "title" if own.tag == "h1" else "heading"
    return "paragraph"


def _spans(source: str, env: EnvType) -> list[Span]:
    """The text and the links of a block, in order, without other markup."""
    rest = ""
    if len(source) > _MOST_MARKED_UP:
        end = max(0, *(source.rfind(space, 0, _MOST_MARKED_UP) for space in " \n"))
        rest = unescapeAll(source[end:])
        source = source[:end]
    elif (plain := _PLAIN_LINK.fullmatch(source)) and "://" not in plain[3]:
        return [Span(""), Span(plain[1], plain[2]), Span(plain[3])]
    spans: list[Span] = []
    tokens: list[Token] = []
    link = None
    for token in _INLINE.parseInline(source, env)[0].children or ():
        if token.type not in ("link_open", "link_close", "bare_url"):
            tokens.append(token)
            continue
        spans.append(_span(tokens, link))
        tokens = []
        link = token if token.type == "link_open" else None
        if token.type == "bare_url":
            spans.append(Span("", token.content))
    last = _span(tokens, None)
    has_broken_link = last.has_broken_link or "](" in rest or "://" in rest
    return [*spans, Span(last.text + rest, has_broken_link=has_broken_link)]


def _span(tokens: list[Token], link: Token | None) -> Span:
    shown = [t for t in tokens if not (t.type == "html_inline" and t.content.startswith("<!--"))]
    text = "".join(" " if t.type in ("softbreak", "hardbreak") else t.content for t in shown)
    if link:
        return Span("" if link.markup == "autolink" else text, str(link.attrs["href"]))
    without_code = "".join(t.content for t in shown if t.type != "code_inline")
    return Span(text, has_broken_link=bool(_BROKEN_LINK.search(without_code)))


def _text_of(state: StateBlock, line: int) -> str:
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A fence is unclosed if no line closes it, or if another one opens first."""
    opens = rules_block.fence(state, start, end, True)
    if silent or not opens:
        return opens
    opening = _text_of(state, start)
    marker = opening.removesuffix(opening.lstrip(opening[0]))
    below = (_text_of(state, line) for line in range(start + 1, end))
    closing = next((text for text in below if text.startswith(marker)), None)
    if closing and not closing.lstrip(marker[0]).strip():
        return rules_block.fence(state, start, end, False)
    state.line = start + 1
    state.push("unclosed_fence", "", 0).map = [start, state.line]
    return True


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Replaces the rule for HTML blocks, so that only a closed comment counts as one."""
    is_closed = state.env["last_comment_end"] > state.bMarks[start]
    text = _text_of(state, start)
    # A comment with text after it on the same line is left to the inline rules.
    is_comment = is_closed and text.startswith("<!--") and not text.partition("-->")[2].strip()
    return is_comment and rules_block.html_block(state, start, end, silent)


def _quoted_line(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Each line of a quotation is a block, as the library's own rule can take quadratic time."""
    text = _text_of(state, start)
    if text.startswith(">") and not silent:
        state.line = start + 1
        token = state.push("quoted_line", "", 0)
        token.map = [start, state.line]
        token.content = text[1:]
    return text.startswith(">")


def _one_line_item(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Make a single token of an item that matches `_ONE_LINE_ITEM` in an outermost list."""
    match = _ONE_LINE_ITEM.match(state.src, state.bMarks[start])
    if not match or silent:
        return bool(match)
    if state.level:
        return False
    state.line = start + 1
    token = state.push("one_line_item", "", 0)
    token.map = [start, state.line]
    token.content = match[1].rstrip(" \t")
    return True


def _definition(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """In a list, `[Name]: URL` is an item, and does not define a reference."""
    return state.level == 0 and rules_block.reference(state, start, end, silent)


def _bare_url(state: StateInline, silent: bool) -> bool:
    """Take a URL in plain text whole, before a * or an _ in it can pass for emphasis."""
    if silent or state.linkLevel or not state.src.startswith("://", state.pos):
        return False
    scheme = re.search(r"(?i)https?\Z", state.pending[-5:])
    rest = re.compile(r"://[^\s<>`\"“”，。、；：（）]+").match(state.src, state.pos, state.posMax)
    if not (scheme and rest):
        return False
    if "](" in rest[0]:  # It is the text of a link that is broken.
        state.pending += rest[0]
        state.pos = rest.end()
        return True
    state.pending = state.pending.removesuffix(scheme[0])
    url = _without_punctuation(rest[0], state.src[: state.pos - len(scheme[0])][-1:])
    state.push("bare_url", "", 0).content = scheme[0] + unescapeAll(url)
    state.pos += len(url)
    return True


def _without_punctuation(url: str, before: str) -> str:
    """Strip trailing punctuation, unmatched closing brackets, and the * _ or ' in `before`."""
    closing = ".,:;!?" + (before if before in "*_'" else "")
    unopened = {right: url.count(right) - url.count(left) for left, right in ("()", "[]")}
    while url[-1] in closing or unopened.get(url[-1], 0) > 0:
        if url[-1] in unopened:
            unopened[url[-1]] -= 1
        url = url[:-1]
    return url


class _Markdown(MarkdownIt):
    """Gives each link as it is written, for the reader to judge."""

    def normalizeLink(self, url: str) -> str:
        return url

    def normalizeLinkText(self, link: str) -> str:
        return link

    def validateLink(self, url: str) -> bool:
        return True


_BLOCKS = _Markdown("commonmark", {"maxNesting": _MOST_LEVELS}).disable(["inline", "code"])
_BLOCKS.block.ruler.at("fence", _fence, {"alt": _CAN_INTERRUPT})
_BLOCKS.block.ruler.at("html_block", _comment, {"alt": _CAN_INTERRUPT})
_BLOCKS.block.ruler.at("blockquote", _quoted_line, {"alt": _CAN_INTERRUPT})
_BLOCKS.block.ruler.before("fence", "one_line_item", _one_line_item, {"alt": ["list"]})
_BLOCKS.block.ruler.at("reference", _definition)
_INLINE = _Markdown("commonmark")
_INLINE.inline.ruler.after("text", "bare_url", _bare_url)
