"""What a diagnostic's code means."""

from typing import Literal

from ..entries import Record

# What a problem cost:
# - note: nothing had to be changed.
# - repaired: the meaning was certain, and nothing was lost.
# - dropped: a value was lost.
# - skipped: an entry was lost.
# - unread: part of a source was not read.
Effect = Literal["note", "repaired", "dropped", "skipped", "unread"]
Severity = Literal["error", "warning"]
# What a rule needs beside the documents. address: where the sitemap is served; answer: the page's
# response; html: its head; alternates: its language links, from the sitemap or from its head.
Need = Literal["address", "robots", "min_urls", "answer", "html", "alternates", "crawl"]


class Code(Record, frozen=True):
    """What a code means."""

    #: A problem has an `Effect`. A "loss" is a field that the output lacks, and a "rule" is one
    #: that only `validate` applies.
    effect: Effect | Literal["loss", "rule"]
    #: Its name as a heading, where it stands for all its cases.
    title: str
    #: The diagnostic's detail goes where this has `{}`, and its page where it has `{url}`.
    message: str
    #: What the site's owner can do. It names no option, since the owner may never run this tool.
    fix: str = ""
    #: An ending for the message, in which `{option}` names the `option` that helps our user.
    hint: str = ""
    option: str = ""
    #: Whether its detail is an error's reason, in which advice for our user may follow a semicolon.
    quotes_an_error: bool = False
    #: How `validate` rates it.
    severity: Severity = "error"
    #: Whether it is given once for a file, however many pages it concerns.
    is_for_a_file: bool = False
    #: Whether the values in its message may change while the fault stays, as a build's date does.
    varies: bool = False
    #: A run that lacks this cannot tell whether such a fault has been fixed.
    needs: Need | None = None

    def without_advice(self, message: str) -> str:
        """One of its messages as the site's owner is to read it, with no option of ours."""
        if self.hint:
            start_of_hint = self.hint.partition("{option}")[0]
            message = message.rsplit(start_of_hint, 1)[0]
        return message.partition("; ")[0] if self.quotes_an_error else message
