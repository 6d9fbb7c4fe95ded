"""A finding: a diagnostic as `validate` shows it."""

from collections.abc import Callable
from typing import Literal, NamedTuple

from ...model.diagnostics.catalogue import Diagnostic
from ...model.diagnostics.code import Severity
from ...model.entries import Record
from ...model.wording import placed, shown
from ...values.urls import normalise

Since = Literal["new", "known"]
# The lengths to which messages shorten a URL.
_SHOWN_LENGTHS = (100, 140, 300)


class Finding(Record, frozen=True):
    """One fault, where it is, and how to fix it."""

    source: str | None
    line: int | None
    severity: Severity
    code: str
    message: str
    fix: str
    #: The page that it is about. If it is about several, this is the first of them.
    url: str | None = None
    #: The HTTP status of the page's first answer, if the page was fetched.
    status: int | None = None
    #: Where the page's redirects end.
    redirects_to: str | None = None
    #: The URL that the page names as its canonical.
    canonical: str | None = None
    #: A page that links to it, if the site was crawled.
    linked_from: str | None = None
    #: How many pages it concerns, if it is given once for a whole file.
    pages: int | None = None
    #: Whether the baseline has it too. It is None if there is no baseline.
    since: Since | None = None

    def __str__(self) -> str:
        return placed(self.source, self.line, f"{self.severity}: {self.message} [{self.code}]")


class PageFacts(NamedTuple):
    """What fetching a page adds to the findings about it."""

    status: int | None = None
    redirects_to: str | None = None
    canonical: str | None = None
    linked_from: str | None = None


NOT_FETCHED = PageFacts()
OnFinding = Callable[[Finding], object]
# Records a rule that an entry of the current batch breaks: its position, the code and the detail.
Flag = Callable[[int, str, object], None]


def severity_of(case: Diagnostic) -> Severity:
    """How `validate` rates a diagnostic."""
    return case.severity or case.meaning.severity


def as_finding(case: Diagnostic, facts: PageFacts, since: Since | None) -> Finding:
    """A finding about a whole file is put on its first line. One from a crawl is in no file."""
    is_from_a_crawl = case.meaning.needs in ("crawl", "answer")
    line = case.line or (None if is_from_a_crawl else 1)
    return Finding(
        case.source,
        line,
        severity_of(case),
        case.code,
        case.message,
        case.fix,
        case.url,
        pages=case.pages,
        since=since,
        **facts._asdict(),
    )


def beside_its_url(message: str, url: str | None) -> str:
    """A message as it reads in a row that has the URL in a column of its own."""
    if not url:
        return message
    spellings = {shown(form, most) for form in (url, normalise(url)) for most in _SHOWN_LENGTHS}
    for spelling in spellings:
        if message.startswith(spelling + " "):
            message = "this URL" + message.removeprefix(spelling)
        message = message.replace(f"'{spelling}'", "this URL")
    return message
