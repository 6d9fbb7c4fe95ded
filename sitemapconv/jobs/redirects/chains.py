"""Sends a redirect that leads to another one straight to its end, and finds those with no end."""

from collections.abc import Container

from msgspec.structs import replace

from ...filters.url_map import LONGEST_CHAIN
from ...values.urls import document_key
from .rows import Redirect
from .site_pages import SitePages

_TEMPORARY = (302, 307)


class Chains:
    """The URLs of each chain that was shortened, and of each loop up to its first repeated URL."""

    def __init__(self) -> None:
        self.shortened: list[tuple[str, ...]] = []
        self.loops: list[tuple[str, ...]] = []
        #: The chains that end at a page which the map says is gone. They are gone too.
        self.to_gone: list[tuple[str, ...]] = []

    def shorten(
        self,
        rows: list[Redirect],
        old: SitePages,
        new: SitePages,
        missing: dict[str, str],
        implied: Container[str],
    ) -> None:
        """Change the rows. A target that is `missing` from the new site may be an old URL too."""
        targets = {}
        for number, row in enumerate(rows):
            target = missing.get(row.old) or (row.new if row.is_redirected else None)
            if target and row.old not in implied:
                targets[number] = target
        following = {number: old.find(document_key(url)) for number, url in targets.items()}
        changed = {}
        for first in targets:
            passed = [first]
            step = following[first]
            while step in targets and step not in passed and len(passed) <= LONGEST_CHAIN:
                passed.append(step)
                step = following[step]
            is_loop = step in targets
            while not is_loop and passed and not rows[passed[-1]].is_redirected:
                passed.pop()
            end = following[passed[-1]] if passed else None
            is_gone = end is not None and rows[end].match == "gone"
            is_gone = is_gone and new.find(document_key(targets[passed[-1]])) is None
            if len(passed) < 2 and not is_gone:
                continue
            urls = rows[first].old, *(targets[number] for number in passed)
            if is_loop:
                self.loops.append(urls)
                changed[first] = replace(
                    rows[first], match="likely", reason="its redirects never end"
                )
            elif is_gone:
                self.to_gone.append(urls)
                reason = f"it leads to {urls[-1]}, which is gone"
                changed[first] = replace(rows[first], match="gone", reason=reason, status=410)
            else:
                self.shortened.append(urls)
                changed[first] = _joined([rows[number] for number in passed], urls[1])
        # A shortened row has the target of its last step, and is missing only if that is.
        unlisted = set(missing.values())
        for number, row in changed.items():
            rows[number] = row
            missing.pop(row.old, None)
            if row.is_redirected and row.new in unlisted:
                missing[row.old] = row.new


def _joined(steps: list[Redirect], first_target: str) -> Redirect:
    """One redirect for several. It is temporary if any of them is."""
    first, last = steps[0], steps[-1]
    status = next((step.status for step in steps if step.status in _TEMPORARY), first.status)
    match = "sure" if first.match == "sure" else last.match
    reason = f"by way of {first_target}"
    return replace(first, new=last.new, match=match, reason=reason, runners_up=(), status=status)
