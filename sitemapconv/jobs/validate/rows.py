"""Findings as rows of a file, and as the annotations of a GitHub workflow."""

import re
from operator import attrgetter

from msgspec.structs import asdict

from ...model.wording import placed
from ...output.rows import ROW_FORMATS, Layout
from ...values.urls import is_absolute
from .findings import Finding

_COLUMNS = ("severity", "code", "url", "message", "fix", "source", "line")
_LAYOUT = Layout[Finding](str, asdict, _COLUMNS, attrgetter(*_COLUMNS))


def _escaped(text: str, special: str = "") -> str:
    return re.sub(f"[%\r\n{special}]", lambda match: f"%{ord(match[0]):02X}", text)


def _annotation(finding: Finding) -> str:
    source, text, place = finding.source, f"{finding.message}. Fix: {finding.fix}", ""
    if source and not is_absolute(source):
        place = f"file={_escaped(source, ':,')},line={finding.line},"
    else:
        text = placed(source, finding.line, text)
    return f"::{finding.severity} {place}title={finding.code}::{_escaped(text)}"


#: The layout for each format.
LAYOUTS = dict.fromkeys(ROW_FORMATS, _LAYOUT) | {"github": _LAYOUT._replace(line=_annotation)}
