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

    @property
    def meaning(self) -> Code:
        """The catalogue's row for the code."""
        return CATALOGUE[self.code]

    @property
    def message(self) -> str:
        """What happened. A detail that ends the message is a sentence, and may be longer."""
        template = self.meaning.message
        return self._filled(template, shown(self.detail, 1000 if template.endswith("{}") else 140))

    @property
    def fix(self) -> str:
        """What the document's owner can do about it."""
        return self._filled(self.meaning.fix)

    def _filled(self, template: str, detail: str = "") -> str:
        named = self.meaning.option and option(self.meaning.option)
        return template.format(detail, option=named, url=shown(self.url, 300))


def title_of(code: str) -> str:
    """What a code is called where it stands for all its cases, as in the audit and the manual."""
    meaning = CATALOGUE[code]
    if meaning.title or meaning.message == "{}":
        return meaning.title or code
    return Diagnostic(code, "…").message
