"""Makes broken XML well-formed, without guessing inside a URL.

Where a URL cannot be restored with certainty it is marked with U+FFFD, and the reader then skips
it. Repairs keep every line break, so that line numbers stay true.
"""

import re
from html.entities import html5

from ...values.text import FORBIDDEN
from .syntax import FieldNames, Syntax
from .tokens import ATTRIBUTES, BADLY_QUOTED_ATTRIBUTES, CDATA, COMMENT, stretch_with

# Problems as (line within the piece, code, detail).
Repairs = list[tuple[int, str, object]]

_DAMAGED = "\ufffd"
_UNPARSED = f"(?s:{CDATA}|{COMMENT})".encode()
_AMPERSAND = (
    rb"&(?:#(?P<control>0*+(?:[1-8]|1[124-9]|2[0-9]|3[01])|x0*+(?i:[1-8bcef]|1[0-9a-f]));"
    rb"|(?!(?:amp|lt|gt|quot|apos|#[0-9]+|#x[0-9a-fA-F]+);)"
    rb"(?:(?P<entity>[A-Za-z]\w{0,31};)|#X(?P<hex>[0-9a-fA-F]+;))?)"
)
_CONTROLS = bytes(set(range(0x20)) - set(b"\t\n\r"))
_CONTROLS_TO_NUL = bytes.maketrans(_CONTROLS, bytes(len(_CONTROLS)))
# An element that holds only text.
_LEAF = re.compile(rb"<(?P<name>[\w.:-]++)(?:\s[^<>\0]*+)?(?<!/)>(?P<text>[^<]*+)</(?P=name)>")
_NAME = r"[^\W\d][\w.-]*"
_TOKEN = re.compile(
    rf"{CDATA}|{COMMENT}|<\?[A-Za-z][^<]*?\?>|<(?P<slash>/?)(?P<name>{_NAME}(?::{_NAME})?)"
    rf"(?P<rest>{ATTRIBUTES}|{BADLY_QUOTED_ATTRIBUTES})>",
    re.DOTALL,
)
_ATTRIBUTE = re.compile(r"""([^\s=/"']++)(?:\s*+=\s*+(?:"([^"]*)"|'([^']*)'|(\S*)))?""")
# What follows a quote that ends a value. Any other quote was a part of the value.
_AFTER_VALUE = re.compile(r"""[,;]?(?:\s*+\Z|\s++[\w:.-]++(?:[\s=]|\Z)|[\w:.-]++=["'])""")
_SURROGATES = r"(?ai)&#(55\d{3}|56[0-3]\d\d|xd[89ab][\da-f]{2});&#(5[67]\d{3}|xd[c-f][\da-f]{2});"
_BAD_CHARACTER = re.compile(rf"{FORBIDDEN}|&#(?:([0-9]+)|x([0-9a-fA-F]+));")


def mend_text(data: bytes, found: Repairs, names: FieldNames, has_dtd: bool) -> bytes:
    """Mend the faults that leave the tags alone. This is quick enough for a whole batch."""
    return _mend_controls(_mend_ampersands(data, found, has_dtd), found, names)


def _mend_controls(data: bytes, found: Repairs, names: FieldNames) -> bytes:
    """Remove control characters from the text of fields. Those elsewhere are left to `rebuild`."""
    marked = data.translate(_CONTROLS_TO_NUL)
    if b"\0" in marked and b"!" in marked:
        marked = re.sub(_UNPARSED, lambda match: b" " * len(match[0]), marked)
    parts: list[bytes] = []
    line = 1
    done = 0
    while (control := marked.find(b"\0", done)) >= 0:
        leaf = _LEAF.match(marked, max(marked.rfind(b"<", done, control), done))
        if not leaf or leaf.end("text") < control:
            break
        start, end = leaf.span("text")
        line += data.count(b"\n", done, start)
        for _ in range(marked.count(b"\0", start, end)):
            found.append((line, "character-forbidden", ""))
        is_url = re.fullmatch(names.url_elements, leaf["name"].decode(), re.IGNORECASE)
        text = data[start:end].translate(_CONTROLS_TO_NUL)
        parts += (data[done:start], text.replace(b"\0", _DAMAGED.encode() if is_url else b""))
        line += text.count(b"\n")
        done = end
    return b"".join((*parts, data[done:]))


def _mend_ampersands(data: bytes, found: Repairs, has_dtd: bool) -> bytes:
    """Escape bare ampersands and spell out HTML entities, outside comments and CDATA.

    A reference to a control character becomes that character, and is mended as one.
    """
    line = 1
    at = 0

    def mend(match: re.Match[bytes]) -> bytes:
        nonlocal line, at
        if match[0].startswith(b"<"):
            return match[0]
        if number := match["control"]:
            return bytes([int(number[1:], 16) if number.startswith(b"x") else int(number[-2:])])
        line += data.count(b"\n", at, match.start())
        at = match.start()
        if match["hex"]:
            found.append((line, "markup-malformed", "&#X for &#x"))
            return b"&#x" + match["hex"]
        if match["entity"] and ((text := html5.get(match["entity"].decode())) or has_dtd):
            found.append((line, "entity-html", match[0].decode()))
            # With a DTD, which is never read, an unknown name stands for text that we lack.
            return b"".join(b"&#%d;" % ord(character) for character in text or _DAMAGED)
        found.append((line, "ampersand-bare", ""))
        return b"&amp;" + match[0][1:]

    start, end = stretch_with(b"&", data)
    if not re.compile(_AMPERSAND).search(data, start, end):
        return data
    if b"!" in data and b"<!" in data:
        return re.sub(_UNPARSED + b"|" + _AMPERSAND, mend, data)
    before = data[:start]
    after = data[end:]
    data = data[start:end]
    line += before.count(b"\n")
    return b"".join((before, re.sub(_AMPERSAND, mend, data), after))


def mend_cdata(data: bytes, found: Repairs, names: FieldNames) -> bytes:
    """Where one CDATA section fills a field of prose, any "]]>" before its last is text."""

    def mend(match: re.Match[bytes]) -> bytes:
        inner, end, space = match["inner"].rpartition(b"]]>")
        is_stray = b"]]>" in re.sub(_UNPARSED, b"", b"<![CDATA[" + match["inner"])
        if space.strip() or not (match["end"] and is_stray):
            return match[0]
        found.append((1, "markup-malformed", "a CDATA section holds ]]>"))
        inner = inner.replace(b"]]>", b"]]]]><![CDATA[>")
        return b"".join((match["start"], inner, end, space, match["end"]))

    if b"]]>" not in data:
        return data
    start = rf"<(?P<name>(?:\w++:)?(?:{'|'.join(names.prose)}))(?:\s[^<>]*+)?>\s*+<!\[CDATA\["
    field = rf"(?s)(?P<start>{start})(?P<inner>.*?)(?P<end></(?P=name)>|\Z)"
    return re.sub(field.encode(), mend, data)


def prefixes_in(data: bytes) -> list[str]:
    """The prefixes that a piece uses and does not declare."""
    bare = re.sub(_UNPARSED, b"", data)
    used = []
    for tag in re.findall(rb"<[A-Za-z_][^<>:]*+:[^<>]*", bare):
        tag = re.sub(rb""""[^"]*"|'[^']*'""", b"", tag)
        used += re.findall(rb"[<\s]([A-Za-z_][\w.-]*+):[A-Za-z_][\w.-]*+(?=[\s=/]|\Z)", tag)
    declared = set(re.findall(rb"""xmlns:([\w.-]+)\s*=\s*["'][^"']""", bare)) | {b"xml", b"xmlns"}
    return [prefix.decode() for prefix in dict.fromkeys(used) if prefix not in declared]


class _Token:
    """A start tag, an end tag, text or a comment."""

    __slots__ = ("kind", "line", "local", "name", "partner", "raw", "rest")

    def __init__(self, kind: str, raw: str, line: int, name: str = "", rest: str = "") -> None:
        self.kind = kind
        self.raw = raw
        self.line = line
        self.name = name
        self.local = name.rpartition(":")[2].lower()
        self.rest = rest
        self.partner: int | None = None


def rebuild(data: bytes, found: Repairs, syntax: Syntax, names: FieldNames) -> bytes:
    """Write one element again as well-formed XML. Its ampersands have been mended."""
    tokens = _tokenise(data.decode(), found)
    _pair(tokens)
    return _Builder(tokens, found, syntax, names).build().encode()


def _tokenise(text: str, found: Repairs) -> list[_Token]:
    tokens: list[_Token] = []
    at = 0
    line = 1

    def add_text(raw: str) -> None:
        if tokens and tokens[-1].kind == "text":
            tokens[-1].raw += raw
        elif raw:
            tokens.append(_Token("text", raw, line))

    while match := _TOKEN.search(text, at):
        add_text(text[at : match.start()])
        line += text.count("\n", at, match.start())
        raw = match[0]
        at = match.end()
        if match["name"]:
            rest = match["rest"]
            if match["slash"]:
                kind = "end"
            elif rest.rstrip().endswith("/"):
                kind = "empty"
            else:
                kind = "start"
            tokens.append(_Token(kind, raw, line, match["name"], rest))
        elif match["cdata"] is None:
            if "--" in (match["comment"] or "") or (raw.endswith("--->") and raw != "<!---->"):
                found.append((line, "comment-malformed", ""))
            add_text(_BREAK * raw.count("\n"))
        elif match["closed"]:
            add_text(match["cdata"].replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
        else:
            found.append((line, "markup-malformed", "a CDATA section is not closed"))
            # No later section can close either. The mark makes a URL invalid, and is removed from
            # other text.
            inner = raw.replace("<![CDATA[", _MARK)
            text = _mend_ampersands(inner.encode(), [], False).decode()
            at = 0
            raw = ""
        line += raw.count("\n")
    add_text(text[at:])
    return tokens


# Stand-ins, from the code points that Unicode keeps for a program's own use: for a line break
# that is not text, and for a spot where a value may have been cut.
_BREAK = "\ufdd0"
_MARK = "\ufdd1"


def _pair(tokens: list[_Token]) -> None:
    """Match each end tag with the nearest open start tag of its name, in any letter case."""
    stack: list[tuple[str, int]] = []
    open_count: dict[str, int] = {}
    for index, token in enumerate(tokens):
        name = token.name.lower()
        if token.kind == "start":
            stack.append((name, index))
            open_count[name] = open_count.get(name, 0) + 1
        elif token.kind == "end" and open_count.get(name):
            while True:
                popped, start = stack.pop()
                open_count[popped] -= 1
                if popped == name:
                    break
            token.partner = start
            tokens[start].partner = index


class _Builder:
    """Writes tokens out so that every element closes."""

    def __init__(
        self, tokens: list[_Token], found: Repairs, syntax: Syntax, names: FieldNames
    ) -> None:
        self.tokens = tokens
        self.found = found
        self.holds_prose = syntax.holds_prose
        self.names = names
        self.is_url = re.compile(names.url_elements, re.IGNORECASE).fullmatch
        self.out: list[str] = []
        self.open: list[_Token] = []

    def build(self) -> str:
        index = 0
        while index < len(self.tokens) and (self.open or not index):
            index = self._write(index)
        if self.open:
            self._note(self.open[0], "is not closed")
            if (
                self.is_url(self.open[-1].name)
                and self.tokens[-1].raw.strip()
                and self.tokens[-1].kind == "text"
            ):
                self.out.append(_DAMAGED)
        while self.open:
            self._close()
        return "".join(self.out).replace(_BREAK, "<!--\n-->")

    def _note(self, token: _Token, what: str) -> None:
        slash = "/" if token.kind == "end" else ""
        self.found.append((token.line, "markup-malformed", f"<{slash}{token.name}> {what}"))

    def _close(self) -> None:
        self.out.append(f"</{self.open.pop().name}>")

    def _write(self, index: int) -> int:
        """Write the token at `index`, and give the index of the next that is unwritten."""
        token = self.tokens[index]
        if token.kind == "text":
            self._text(token.raw, token.line, self.open[-1].name if self.open else "")
        elif token.kind == "end":
            self._end(token)
        else:
            # A container that was left open ends where its next sibling starts.
            while (
                len(self.open) > 1
                and self.open[-1].partner is None
                and not self._may_hold(self.open[-1], token)
            ):
                self._close()
            self._start(token)
            if token.kind == "empty":
                self._close()
            elif (
                token.local in self.names.prose
                and (len(self.open) > 1 or self.holds_prose)
                and (end := self._prose_end(index))
            ):
                return self._prose(index, end)
            elif token.partner is None and index:
                return self._unclosed(index)
        return index + 1

    def _start(self, token: _Token) -> None:
        attributes: dict[str, str] = {}
        rest = token.rest.rstrip().removesuffix("/")
        for match in _ATTRIBUTE.finditer(rest):
            name = match[1]
            value = next((v for v in match.groups()[1:] if v is not None), None)
            if (
                value is None
                or name in attributes
                or not re.fullmatch(rf"{_NAME}(?::{_NAME})?", name)
            ):
                self._note(token, "has a malformed or repeated attribute")
                continue
            if match[4] is not None:
                self._note(token, "has an attribute without quotes")
                # A final slash may be the URL's or the tag's.
                if re.search("[\"']", value) or (
                    token.kind == "empty" and match.end() == len(rest)
                ):
                    value = value.strip("\"'") + _MARK
            elif not _AFTER_VALUE.match(rest, match.end()):
                self._note(token, "has a quote inside an attribute")
                value += _MARK
            if name.startswith("xmlns"):
                value = re.sub(r"[^!#$&-;=?-Z_a-z~]", "", value)
                if ":" in name and not value:
                    continue
            value = self._characters(value, token.line, name in self.names.url_attributes)
            if name in self.names.url_attributes:  # A line break in it must not become a space.
                value = re.sub(r"[\t\r\n]", "&#10;", value.strip())
            attributes[name] = re.sub(r"\s", " ", value).replace('"', "&quot;")
        written = "".join(f' {name}="{value}"' for name, value in attributes.items())
        self.out.append(f"<{token.name}{written}" + "\n" * token.raw.count("\n") + ">")
        self.open.append(token)

    def _end(self, token: _Token) -> None:
        start = None if token.partner is None else self.tokens[token.partner]
        if start is None or start not in self.open:
            self._note(token, "closes nothing")
            if self.is_url(self.open[-1].name) and len(self.open) > 1:
                self.out.append(_DAMAGED)
        else:
            if start.name != token.name or token.rest.strip():
                self._note(token, "does not match its start tag")
            while self.open[-1] is not start:
                self._close()
            self._close()
        if self.open:
            self.out.append(_BREAK * token.raw.count("\n"))

    def _text(self, raw: str, line: int, inside: str) -> None:
        is_url = bool(self.is_url(inside))
        if "<" in raw or "]]>" in raw:
            self.found.append((line, "markup-malformed", "a bare < or ]]> in text"))
            if is_url and re.search(r"<[/!?]|<\s*\Z|\]\]>", raw):
                raw += _DAMAGED
        self.out.append(
            self._characters(raw, line, is_url).replace("<", "&lt;").replace(">", "&gt;")
        )

    def _characters(self, text: str, line: int, is_url: bool) -> str:
        def mend(match: re.Match[str]) -> str:
            digits = (match[1] or match[2] or "").lstrip("0") or "0"
            code = int(digits[:8], 10 if match[1] else 16)
            if 0 < code <= 0x10FFFF and not re.match(FORBIDDEN, chr(code)):
                return match[0]
            self.found.append((line, "character-forbidden", ""))
            return _DAMAGED if is_url or 0xD800 <= code <= 0xDFFF else ""

        if "&#" not in text and text.isprintable():
            return text
        # Programs with UTF-16 strings write an emoji as two references, a surrogate pair.
        text = re.sub(_SURROGATES, _join_surrogates, text)
        return _BAD_CHARACTER.sub(mend, text).replace(_MARK, _DAMAGED if is_url else "")

    def _prose_end(self, index: int) -> int | None:
        """Where a field ends that holds raw HTML which is not well-formed."""
        tokens = self.tokens
        end = self.tokens[index].partner
        if end is None:
            end = index + 1
            while end < len(tokens) and not self._ends_prose(tokens[end], index):
                end += 1
        tags = [token for token in tokens[index + 1 : end] if token.kind != "text"]
        if tokens[index].name.lower() in self.names.not_prose or not tags:
            return None
        xhtml = "xhtml" in tokens[index].rest
        balanced = all(token.partner is not None or token.kind == "empty" for token in tags)
        return None if xhtml and balanced else end

    def _prose(self, index: int, end: int) -> int:
        token = self.tokens[index]
        self._note(token, "holds raw HTML")
        for inner in self.tokens[index + 1 : end]:
            # The field now holds HTML as text, so what was escaped once must be escaped twice.
            text = self._characters(inner.raw, inner.line, False)
            text = text.replace("<", "&lt;") if inner.kind == "text" else text
            self.out.append(text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"))
        self._close()
        return end if token.partner is None else end + 1

    def _unclosed(self, index: int) -> int:
        """Close an element that has no end tag: after its text, at once, or after its children."""
        token = self.tokens[index]
        self._note(token, "is not closed")
        after = index + 1
        text = self.tokens[after] if after < len(self.tokens) else None
        if text is None or text.kind != "text" or not text.raw.strip():
            if token.rest.strip() and "xmlns" not in token.rest:
                self._close()
            return after
        self._text(text.raw, text.line, token.name)
        after += 1
        then = self.tokens[after] if after < len(self.tokens) else None
        beyond = self.tokens[after + 1] if after + 1 < len(self.tokens) else None
        mistyped = (
            then is not None
            and then.partner is None
            and _resembles(then, token)
            and not (beyond and beyond.kind == "text" and beyond.raw.strip())
        )
        # The text is known to be whole only if a tag that makes sense there follows it.
        if then is None:
            whole = False
        elif then.kind == "end":
            whole = mistyped or then.partner is not None
        else:
            whole = mistyped or then.local in self.names.fields
        if self.is_url(token.name) and (not whole or re.search("[<>]", text.raw)):
            self.out.append(_DAMAGED)
        self._close()
        return after + 1 if mistyped else after

    def _may_hold(self, parent: _Token, child: _Token) -> bool:
        """An extension's container holds other elements of its own prefix."""
        if (children := self.names.children.get(parent.local)) is not None:
            return child.local in children
        prefix = parent.name.rpartition(":")[0]
        return bool(prefix) and child.name.startswith(prefix + ":") and child.name != parent.name

    def _ends_prose(self, token: _Token, start: int) -> bool:
        if token.kind == "end":
            return token.partner is not None and token.partner < start
        return token.kind != "text" and (token.local in self.names.fields or ":" in token.name)


def _resembles(then: _Token, start: _Token) -> bool:
    """Whether a tag is a mistyped end tag: without its slash, or with a letter or two wrong."""
    if then.kind != "end":
        return then.name.lower() == start.name.lower() and "=" not in then.rest
    return len(set(then.local) ^ set(start.local)) <= 2


def _join_surrogates(match: re.Match[str]) -> str:
    high, low = (int(n) if n.isdigit() else int(n[1:], 16) for n in match.groups())
    high -= 0xD800
    low -= 0xDC00
    return chr(0x10000 + high * 0x400 + low) if 0 <= high < 0x400 and 0 <= low < 0x400 else match[0]
