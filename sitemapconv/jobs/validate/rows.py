"""Findings as rows of a file, and as the annotations of a GitHub workflow."""

import re

from msgspec.structs import asdict

from ...formats.table.cells import Cell
from ...model.wording import counted, placed
from ...output.rows import ROW_FORMATS, Layout
from ...values.urls import is_absolute
from .finding import Finding, beside_its_url

_COLUMNS = (
    *("severity", "code", "url", "message", "fix", "source", "line"),
    *("status", "redirects_to", "canonical", "linked_from", "pages", "since"),
)


def as_line(finding: Finding) -> str:
    """A finding as people read it, with the count of its pages and its age."""
    notes = [counted(finding.pages, "page")] if finding.pages else []
    notes += [finding.since] if finding.since else []
    return f"{finding} ({', '.join(notes)})" if notes else str(finding)


def _cells(finding: Finding) -> list[Cell]:
    values = asdict(finding) | {"message": beside_its_url(finding.message, finding.url)}
    return [values[name] for name in _COLUMNS]


_LAYOUT = Layout[Finding](as_line, asdict, _COLUMNS, _cells)


def _escaped(text: str, special: str = "") -> str:
    return re.sub(f"[%\r\n{special}]", lambda match: f"%{ord(match[0]):02X}", text)


def _annotation(finding: Finding) -> str:
    """A finding that the baseline has too is only a notice, since it does not fail the build."""
    level = "notice" if finding.since == "known" else finding.severity
    text, place = f"{finding.message}. Fix: {finding.fix}", ""
    if finding.source and not is_absolute(finding.source):
        place = f"file={_escaped(finding.source, ':,')},line={finding.line},"
    else:
        text = placed(finding.source, finding.line, text)
    return f"::{level} {place}title={finding.code}::{_escaped(text)}"


#: The layout for each format.
LAYOUTS = dict.fromkeys(ROW_FORMATS, _LAYOUT) | {"github": _LAYOUT._replace(line=_annotation)}
