"""Reads references to the C1 controls as HTML does: as the punctuation of Windows-1252."""

import re

from .tokens import CDATA, COMMENT

# It starts after the "&", as the "#" is far rarer and so quicker to search for.
_REFERENCE = rb"#(?<=&#)(?:0*(?P<decimal>12[89]|1[3-5]\d)|x0*(?P<hex>[89][0-9a-fA-F]));"
# Nothing is guessed inside a URL.
_LEFT_ALONE = rf"""(?s:{CDATA}|{COMMENT})|://[^\s<"']*+""".encode()


def mend_references(data: bytes, found: list[tuple[int, str, object]]) -> bytes:
    """Put the character that was meant in place of each such reference, and note it in `found`."""
    if data.find(b"#") < 0 or not re.search(_REFERENCE, data):
        return data
    line, at = 1, 0

    def mend(match: re.Match[bytes]) -> bytes:
        nonlocal line, at
        if not match[0].startswith(b"&"):
            return match[0]
        code = int(match["decimal"]) if match["decimal"] else int(match["hex"], 16)
        if not (character := bytes([code]).decode("cp1252", "ignore")):
            return match[0]
        line, at = line + data.count(b"\n", at, match.start()), match.start()
        found.append((line, "reference-windows", match[0].decode()))
        return character.encode()

    return re.sub(_LEFT_ALONE + b"|&" + _REFERENCE, mend, data)
