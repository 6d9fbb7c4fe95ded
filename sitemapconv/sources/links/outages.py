"""Tells an outage from the broken links and private pages that every site has."""

from collections.abc import Callable, Iterator

from ...model.errors import kind_of
from ...model.wording import shown
from ...pages.verdict import UNCHECKED
from ...values.seen import Seen
from ...values.spool import Spool
from .answers import Answer
from .frontier import Target

_PRIVATE = (401, 403)
# So many refusals in a row are a block, and not a few private pages.
_LONGEST_RUN = 20


def is_private(answer: Answer) -> bool:
    """Whether an answer asks for a login."""
    return answer.verdict.status in _PRIVATE and UNCHECKED not in answer.verdict.faults


class Outages:
    """Sees each answer in the order of the crawl. It must be closed.

    A *refusal* is a 401, a 403, a redirect loop, or a temporary redirect to where another has led.
    A private page answers so, but so does every page of a site that has blocked us or is down for
    maintenance. Refusals are therefore judged together, once the crawl has ended.
    """

    def __init__(self) -> None:
        self._temporary_targets = Seen()
        self._refusals = Spool[tuple[str, str]](1000)
        self._refused = self._served = self._run = self._longest_run = 0
        self._last_served: str | None = None

    def cause(self, target: Target, answer: Answer, is_listed: bool) -> str | None:
        """Why a page may exist although it did not come, if that is plain already."""
        verdict = answer.verdict
        if refusal := self._refusal(target, answer):
            if is_listed:  # The site itself says that the page is public.
                return refusal
            self._refusals.add((target.url, refusal))
            self._refused += 1
            self._run += 1
            self._longest_run = max(self._longest_run, self._run)
        elif not verdict.is_definite and (is_listed or kind_of(answer.error) != "absent"):
            return next(iter(verdict.faults.values()))
        elif answer.is_html and not target.hops:  # A maintenance page shows nothing about the rest.
            self._served += 1
            self._run, self._last_served = 0, target.url
        return None

    def doubtful(self, is_served: Callable[[str], bool]) -> Iterator[tuple[str, str]]:
        """Each URL that was refused, with the cause, if an outage explains the refusals.

        `is_served` asks once more for a page that came before.
        """
        if self._refused < 2:
            return
        are_many = self._longest_run >= _LONGEST_RUN or self._refused > self._served
        if are_many or (self._last_served and not is_served(self._last_served)):
            yield from self._refusals

    def close(self) -> None:
        """Remove the temporary file."""
        self._refusals.close()

    def _refusal(self, target: Target, answer: Answer) -> str | None:
        if is_private(answer):
            return answer.failure
        if answer.location in (target.url, *target.hops):
            return "it redirects in a loop"
        if temporary := answer.verdict.temporary_target:
            # A maintenance or login page is often told in its query where the visitor came from.
            page = temporary.partition("?")[0]
            if self._temporary_targets.add_all([page]):
                return f"it is one of several pages that redirect temporarily to {shown(page)}"
        return None
