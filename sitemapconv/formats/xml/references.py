"""Reads references to the C1 controls as HTML does: as the punctuation of Windows-1252."""

import re

from .syntax import FieldNames

# It starts after the "&", as the "#" is far rarer and so quicker to search for.
_REFERENCE = rb"#(?<=&#)(?:0*(?P<decimal>12[89]|1[3-5]\d)|[xX]0*(?P<hex>[89][0-9a-fA-F]));"
_URL_ATTRIBUTE = r"""=\s*+["'][\w+.-]++://[^\s<"']*+"""


def has_windows_reference(data: bytes) -> bool:
    """Whether `mend_references` may have something to do."""
    return data.find(b"#") >= 0 and bool(re.search(_REFERENCE, data))


def mend_references(data: bytes, found: list[tuple[int, str, object]], names: FieldNames) -> bytes:
    """Put the character that was meant in place of each such reference, and note it in `found`.

    Nothing is guessed in an element or an attribute whose value is a URL.
    """
    if not has_windows_reference(data):
        return data
    from .tokens import CDATA, COMMENT

    line = 1
    at = 0

    def mend(match: re.Match[bytes]) -> bytes:
        nonlocal line, at
        if not match[0].startswith(b"&"):
            return match[0]
        code = int(match["decimal"]) if match["decimal"] else int(match["hex"], 16)
        if not (character := bytes([code]).decode("cp1252", "ignore")):
            return match[0]
        line += data.count(b"\n", at, match.start())
        at = match.start()
        found.append((line, "reference-windows", match[0].decode()))
        return character.encode()

    url_element = rf"<(?i:{names.url_elements})(?:\s[^<>]*+)?(?<!/)>[^<]*+"
    left_alone = f"(?s:{CDATA}|{COMMENT})|{url_element}|{_URL_ATTRIBUTE}"
    return re.sub(left_alone.encode() + b"|&" + _REFERENCE, mend, data)
