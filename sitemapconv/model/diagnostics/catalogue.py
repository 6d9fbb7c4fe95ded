"""Everything that can be wrong with a source or lost from it: one record, and its codes."""

from ..entries import Record
from ..wording import option, shown
from .code import Code, Severity
from .problem_codes import PROBLEM_CODES
from .rule_codes import RULE_CODES

CATALOGUE = PROBLEM_CODES | RULE_CODES

#: The codes that make a run incomplete.
INCOMPLETE_CODES = frozenset(
    code for code, meaning in CATALOGUE.items() if meaning.effect in ("skipped", "unread")
)


class Diagnostic(Record, frozen=True):
    """Something that happened `count` times. `Problem`, `Finding` and `Loss` are views of it."""

    code: str
    detail: str = ""
    source: str | None = None
    line: int | None = None
    count: int = 1
    #: Why a value was lost, or why a document was not read.
    reason: str = ""
    #: Set where the case is less severe than its code usually is.
    severity: Severity | None = None
    #: The page that it is about.
    url: str | None = None
    #: How many pages it concerns, if it is given once for a file.
    pages: int | None = None

    @property
    def meaning(self) -> Code:
        """The catalogue's row for the code."""
        return CATALOGUE[self.code]

    @property
    def message(self) -> str:
        """What happened, and which option helps, if any does."""
        meaning = self.meaning
        # A detail that ends the message is a sentence, and may be longer.
        detail = shown(self.detail, 1000 if meaning.message.endswith("{}") else 140)
        message = meaning.message.format(detail, url=shown(self.url, 300))
        if meaning.hint:
            message += meaning.hint.format(option=option(meaning.option))
        return message

    @property
    def fix(self) -> str:
        """What the document's owner can do about it."""
        return self.meaning.fix
