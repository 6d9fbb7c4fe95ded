"""The findings that are given once for a file. They wait until its pages have been counted."""

from msgspec.structs import replace

from ...model.diagnostics.catalogue import Diagnostic
from ...parse.events import Document
from .findings import Validation


class FileFindings:
    """Holds the findings of the document that is being read."""

    def __init__(self, result: Validation) -> None:
        self._result = result
        self._waiting: dict[tuple[str, str], Diagnostic] = {}

    def add(self, case: Diagnostic) -> None:
        """A case that has no count of pages concerns them all. Other counts are added up."""
        key = case.code, case.detail
        if first := self._waiting.get(key):
            case = replace(first, pages=(first.pages or 0) + (case.pages or 0) or None)
        self._waiting[key] = case

    def release(self, document: Document | None = None) -> None:
        """Record the findings. `document` is given if it was read to its end."""
        lists_pages = document and not (document.format.is_index or document.lists_sitemaps)
        for case in self._waiting.values():
            # The wrong namespace of an extension concerns only the pages that use it.
            is_about_some = case.code == "namespace-wrong" and ":" in case.detail
            if document and lists_pages and case.pages is None and not is_about_some:
                case = replace(case, pages=document.entries or None)
            self._result.record(case)
        self._waiting.clear()
