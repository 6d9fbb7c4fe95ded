"""What `validate` finds: the catalogue of rules, and the result."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Literal

from ..diagnostics.problems import CATALOGUE, Problem
from ..diagnostics.report import Report
from ..errors import OptionError, place
from ..model import Record
from ..wording import shown

Severity = Literal["error", "warning"]

# For each rule: its severity, its message, and how to fix it.
RULES: dict[str, tuple[Severity, str, str]] = {
    # Form
    "element-missing": ("error", "{}", "add it, or leave out its parent"),
    "element-order": ("error", "{}", "put the elements in the schema's order, as -t xml does"),
    "element-unknown": ("error", "{}", "remove it, or check its spelling and prefix"),
    "element-count": ("error", "{}", "remove the extra ones"),
    "element-text": ("error", "<{}> holds text outside any field", "remove the text"),
    "attribute-unknown": ("error", "{}", "remove it"),
    "value-refused": ("error", "{}", "correct it, or let -t xml mend it"),
    "date-no-seconds": ("warning", "{} has no seconds, which the schema wants", "add :00"),
    "element-foreign": (
        "warning",
        "no official schema covers <{}>",
        "keep it only if a consumer needs it",
    ),
    "element-deprecated": ("warning", "{} is no longer used by Google", "it can be removed"),
    "url-unescaped": (
        "error",
        "'{}' has characters that must be percent-encoded",
        "encode them, as -t xml does",
    ),
    "url-not-ascii": ("warning", "'{}' is not ASCII", "percent-encode it, as the protocol asks"),
    "url-size": ("error", "'{}' is not 12 to 2,047 characters long", "use a URL of that length"),
    # Files and sets
    "sitemap-empty": (
        "warning",
        "the sitemap has no entries",
        "stop publishing it until it has some",
    ),
    "too-many-entries": ("error", "the file has more than {}", "split it: -o sitemap.xml does"),
    "too-large": (
        "error",
        "the file is {} bytes, over the limit of 52,428,800",
        "split it: -o sitemap.xml does",
    ),
    "index-nested": (
        "error",
        "this index is listed by another index",
        "list its sitemaps in the outer index",
    ),
    "sitemap-format": ("error", "search engines do not read {}", "convert it with -t xml"),
    "url-duplicate": ("error", "'{}' is listed more than once", "keep one: --unique does"),
    "url-other-site": (
        "error",
        "{}",
        "list only the sitemap's own scheme and host, or "
        "name the sitemap in that site's robots.txt",
    ),
    "url-outside-folder": ("error", "{}", "move the sitemap up to the site's root"),
    "url-disallowed": (
        "error",
        "robots.txt disallows '{}'",
        "remove it from the sitemap, or allow it",
    ),
    "robots-unread": ("warning", "robots.txt could not be read: {}", "pass a copy with --robots"),
    "mixed-schemes": ("warning", "{}", "list each page only under the scheme that it is served on"),
    "mixed-hosts": ("warning", "{}", "give each host its own sitemap"),
    "date-future": (
        "warning",
        "the date {} is in the future",
        "give the time of the last real change",
    ),
    "lastmod-uniform": (
        "warning",
        "{}",
        "give each page its own date, or none: search engines ignore dates that they cannot trust",
    ),
    # Extensions
    "video-same-as-page": (
        "error",
        "a video's file or player is the page itself, '{}'",
        "give the address of the video",
    ),
    "video-duration": (
        "error",
        "a video's duration is 0",
        "give 1 to 28,800 seconds, or leave it out",
    ),
    "video-detail": ("warning", "{}", "correct it, or leave it out"),
    "price-incomplete": (
        "error",
        "a video's price says too little",
        "give an amount with its currency, or else a type",
    ),
    "news-old": ("warning", "the article is from {}, over two days ago", "remove its news element"),
    "hreflang-code": (
        "error",
        "'{}' is not an hreflang code",
        "use a language and perhaps a region, such as en or en-GB, or x-default",
    ),
    "hreflang-conflict": (
        "error",
        "{}",
        "give one link for each language, and media on links of its own",
    ),
    "hreflang-no-self": (
        "error",
        "the language links of '{}' leave out the page itself",
        "add a link to the page",
    ),
    "hreflang-no-return": ("error", "{}", "list every version on every version's entry"),
    # Feeds
    "feed-missing": ("error", "{}", "add it: -t rss and -t atom do"),
    "feed-value": ("error", "{}", "correct it: -t rss and -t atom do"),
    "feed-id-repeated": ("warning", "the id '{}' is used again", "give each entry its own"),
    "feed-no-self": ("warning", "the feed has no link to itself", "add one: --self-url does"),
}

_PROBLEM_WARNINGS = ("date-no-zone", "document-repeated", "list-like-table", "gzip-trailing")
# How to fix the reader's problems, by the start of their code.
_PROBLEM_FIXES: dict[str | tuple[str, ...], str] = {
    "gzip": "compress the file once, and append nothing",
    ("encoding", "bytes"): "save the file as UTF-8, and declare that",
    ("text", "line"): "remove it",
    "list": "list nothing but the URLs",
    "root": "put all entries inside one root element",
    ("namespace", "prefix"): "declare the official namespace on the root element",
    "ampersand": "write &amp;",
    "entity": "write the character itself",
    "date": (
        "write 2024-05-01 or 2024-05-01T09:30:00+02:00 (in RSS: Wed, 01 May 2024 09:30:00 +0200)"
    ),
    "value": "use a value that the format allows, or remove the element",
    "url": "give the whole URL, starting with https://",
    "document": "list each sitemap once",
    (
        "truncated",
        "unreadable",
        "limit",
        "snapshot",
    ): "see that the whole file is written and served",
    "": "correct the markup; converting the file writes a valid one",
}
_EXAMPLES_FOR_EACH_CODE = 100


class Finding(Record, frozen=True):
    """One fault, where it is, and how to fix it."""

    source: str | None
    line: int | None
    severity: Severity
    code: str
    message: str
    fix: str

    def __str__(self) -> str:
        where = place(self.source and shown(self.source, 300), self.line)
        return f"{where}{': ' if where else ''}{self.severity}: {self.message} [{self.code}]"


class Validation:
    """The result of `validate()`. Iterate it for the first hundred findings of each code."""

    report: Report

    def __init__(
        self, ignore: Iterable[str], on_finding: Callable[[Finding], object] | None, strict: bool
    ) -> None:
        self._ignored = frozenset(code.strip() for codes in ignore for code in codes.split(","))
        if unknown := self._ignored.difference(RULES, CATALOGUE):
            raise OptionError(f"there is no code '{min(unknown)}' to ignore")
        self._on_finding = on_finding
        self._strict = strict
        self.findings: list[Finding] = []
        self.counts: Counter[str] = Counter()
        self.errors = self.warnings = self.entries = self.sitemaps = 0

    @property
    def ok(self) -> bool:
        """Whether there is no error and, in strict mode, no warning."""
        return not self.errors and not (self._strict and self.warnings)

    def add(
        self,
        code: str,
        source: str | None,
        line: int | None,
        detail: object = "",
        severity: Severity | None = None,
    ) -> None:
        """Record that a rule is broken."""
        usual, template, fix = RULES[code]
        if self._count(code, severity or usual):
            message = template.format(shown(detail, 400 if template == "{}" else 140))
            self._keep(Finding(source, line, severity or usual, code, message, fix))

    def add_problem(self, problem: Problem) -> None:
        """Record something that the reader had to repair or skip."""
        severity: Severity = "warning" if problem.code in _PROBLEM_WARNINGS else "error"
        if self._count(problem.code, severity):
            fix = next(
                fix for start, fix in _PROBLEM_FIXES.items() if problem.code.startswith(start)
            )
            self._keep(
                Finding(
                    problem.source, problem.line or 1, severity, problem.code, problem.message, fix
                )
            )

    def _count(self, code: str, severity: Severity) -> bool:
        """Count a finding, and say whether anyone wants to see it."""
        if code in self._ignored:
            return False
        self.counts[code] += 1
        self.errors += severity == "error"
        self.warnings += severity == "warning"
        return bool(self._on_finding) or self.counts[code] <= _EXAMPLES_FOR_EACH_CODE

    def _keep(self, finding: Finding) -> None:
        if self.counts[finding.code] <= _EXAMPLES_FOR_EACH_CODE:
            self.findings.append(finding)
        if self._on_finding:
            self._on_finding(finding)

    def __iter__(self) -> Iterator[Finding]:
        return iter(self.findings)

    def __repr__(self) -> str:
        return (
            f"Validation(errors={self.errors}, warnings={self.warnings}, "
            f"counts={dict(self.counts)})"
        )


# Records a broken rule in the current document: code, line, detail.
Flag = Callable[[str, int | None, object], None]
