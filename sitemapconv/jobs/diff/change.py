"""The former home of these names."""

from ...model.changes import Change, ChangeKind
from ...output.changes import CHANGE_LAYOUT

__all__ = ["CHANGE_LAYOUT", "Change", "ChangeKind"]
