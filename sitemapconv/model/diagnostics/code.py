"""What a diagnostic's code means."""

from typing import Literal

from ..entries import Record

# note: nothing was wrong enough to change; repaired: the meaning was certain and came out whole;
# dropped: a value was lost; skipped: an entry was lost; unread: part of a source was not read.
Effect = Literal["note", "repaired", "dropped", "skipped", "unread"]
Severity = Literal["error", "warning"]


class Code(Record, frozen=True):
    """What a code means. In the message and the fix, `{option}` names the option that helps."""

    #: A problem has an `Effect`. A "loss" is a field that the output lacks, and a "rule" is one
    #: that only `validate` applies.
    effect: Effect | Literal["loss", "rule"]
    #: The diagnostic's detail goes where this has `{}`, and its page where it has `{url}`.
    message: str
    fix: str = "correct the markup; converting the file writes a valid one"
    option: str = ""
    #: How `validate` rates it.
    severity: Severity = "error"
    #: What it is called where it stands for all its cases. Without one, the message serves.
    title: str = ""


def error(message: str, fix: str, option: str = "", title: str = "") -> Code:
    """A rule whose breach fails `validate`."""
    return Code("rule", message, fix, option, "error", title)


def warning(message: str, fix: str, option: str = "", title: str = "") -> Code:
    """A rule whose breach `validate` only warns of."""
    return Code("rule", message, fix, option, "warning", title)
