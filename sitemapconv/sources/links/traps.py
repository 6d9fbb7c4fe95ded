"""Crawler traps: links that lead on for ever, and to nothing new.

A URL's form alone does not make a trap, since blogs have dates and shops have numbers. A page is
*barren* if it has no new words, and leads to no new page outside its family. A family is a trap
once many of its pages in a row have been barren, if it also shows that it has no end.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

from ...model.wording import counted, shown
from ...values.seen import Seen
from .families import (
    CALENDAR,
    FACETS,
    FEWEST_FACETS,
    Families,
    Family,
    MadeUp,
    Member,
    are_related,
    has_date,
    has_page_number,
    in_distant_years,
    is_one_choice,
    is_view_of,
    repeats_itself,
)

#: So many barren pages in a row make a family suspect.
PATIENCE = 50
_MOST_FAMILIES = 50_000
_REPEATING = "whose path repeats itself"
_DIGITS_AND_SPACES = b"0123456789 \t\r\n"
_WORD = re.compile(r"\b[^\W\d]+\b")


class Suspect(NamedTuple):
    """The place of a URL in a family."""

    family: Family
    #: Whether the family itself led to it. Only such a page can be barren.
    is_inner: bool = False
    #: Whether it need not be fetched once its family has turned out to be a trap.
    is_spare: bool = False


class Judgement(NamedTuple):
    """What is to be done with one page."""

    #: The new links to follow.
    followed: dict[str, Suspect | None]
    is_barren: bool


class Traps:
    """Decides which new links are followed. It must be told of the pages in a fixed order."""

    def __init__(self, links_at: Callable[[str], Iterable[str]]) -> None:
        """`links_at` fetches a URL, and gives those of its links that the crawl has not met."""
        self._links_at = links_at
        self._families, self._seen = Families(), Seen()
        self._barren_in_a_row: Counter[Family] = Counter()
        #: The facets that all of a family's URLs have, such as `view=list`. They are no choice.
        self._fixed_facets: dict[Family, frozenset[str]] = {}
        self._has_end: dict[Family, bool] = {}
        self._traps: set[Family] = set()
        self._left_out: Counter[str] = Counter()
        self._examples: dict[str, str] = {}

    def needs_text(self, suspect: Suspect | None) -> bool:
        """Whether a page may be barren. Once false, it stays so, and any thread may ask."""
        return bool(suspect and suspect.is_inner and not self._has_end.get(suspect.family))

    def judge(
        self, url: str, suspect: Suspect | None, text: bytes, links: list[str], has_listed: bool
    ) -> Judgement:
        """`links` are a page's new, unlisted links. `has_listed` says if it has other new ones."""
        family = suspect.family if suspect else None
        members: dict[str, Member | None] = {}
        for link in links:
            if repeats_itself(link):
                self.leave_out(_REPEATING, link)
            else:
                members[link] = self._place(link, url, family)
        self._note_combinations(each for each in members.values() if each and each.facets)
        # Each link is looked at, so that the families of all are known from now on.
        ways_out = [self._leads_out(family, *each) for each in members.items()]
        leads_out = has_listed or any(ways_out)
        is_barren = False
        if family and self.needs_text(suspect):
            is_barren = not (self._has_new_words(family, text) or leads_out)
            self._count(family, is_barren)
        is_fruitful = not is_barren and (leads_out or self.needs_text(suspect))

        followed: dict[str, Suspect | None] = {}
        for link, member in members.items():
            if not member:
                followed[link] = None
                continue
            is_facet = member.family.kind == FACETS
            is_inner = is_facet or bool(family and are_related(family, member.family, link))
            if is_barren and is_inner and self._is_exhausted(member.family, url, link):
                self._traps.add(member.family)
                self.leave_out(member.family.kind, link)
            else:
                is_spare = is_facet and not is_fruitful and not has_page_number(link)
                followed[link] = Suspect(member.family, is_inner, is_spare)
        return Judgement(followed, is_barren)

    def is_trap(self, family: Family) -> bool:
        """Whether a family has been cut off. Once true, it stays so."""
        return family in self._traps

    def leave_out(self, kind: str, url: str) -> None:
        """Count a URL that is no page of its own."""
        self._left_out[kind] += 1
        self._examples[kind] = min(self._examples.get(kind, url), url)

    def sentences(self) -> Iterator[tuple[str, str]]:
        """For each kind of trap that was met, what was left out, and an example."""
        for kind, count in sorted(self._left_out.items()):
            urls, example = counted(count, "URL"), self._examples[kind]
            yield f"the crawl left out {urls} {kind}, such as {shown(example)}", example

    def _place(self, link: str, page: str, family_of_page: Family | None) -> Member | None:
        member = self._families.place(link)
        if member and family_of_page and is_view_of(page, family_of_page, link, member.family):
            return Member(family_of_page)
        return member

    def _note_combinations(self, links: Iterable[Member]) -> None:
        """Facets have no end if they are many, and one page offers a choice in several of them."""
        if len(self._fixed_facets) > _MOST_FAMILIES:
            self._fixed_facets.clear()
        combinations = defaultdict(list)
        for family, facets in links:
            fixed = self._fixed_facets[family] = self._fixed_facets.get(family, facets) & facets
            if len(facets - fixed) >= FEWEST_FACETS:
                combinations[family].append(facets)
        for family, offered in combinations.items():
            if not is_one_choice(offered):
                self._has_end[family] = False

    def _leads_out(self, family: Family | None, link: str, member: Member | None) -> bool:
        """Whether a new link leads out of its page's family, and of those related to it."""
        if not member:
            return True
        if member.family == family or member.family.kind == FACETS:
            return False
        if not self._seen.add_all([f"family {member.family}"]):
            return True
        return not (family and are_related(family, member.family, link))

    def _has_new_words(self, family: Family, text: bytes) -> bool:
        """A list shows known things in ever new orders, so only a new word counts there.

        On a dated page, any text counts that no other has had.
        """
        if family.kind == CALENDAR:
            words = {str(crc32(text.translate(None, _DIGITS_AND_SPACES)))}
        else:
            words = set(_WORD.findall(b" ".join(set(text.split())).decode(errors="replace")))
        prefix = f"word {family} "
        return len(self._seen.add_all([prefix + word for word in words])) < len(words)

    def _count(self, family: Family, is_barren: bool) -> None:
        counts = self._barren_in_a_row
        if len(counts) > _MOST_FAMILIES:
            self._barren_in_a_row = counts = Counter(dict(counts.most_common(_MOST_FAMILIES // 2)))
        if is_barren:
            counts[family] += 1
        else:
            del counts[family]

    def _is_exhausted(self, family: Family, page: str, link: str) -> bool:
        """Whether a family has long been barren, and has no end that would be worth waiting for."""
        if self._barren_in_a_row[family] < PATIENCE:
            return False
        if family not in self._has_end and family.kind != FACETS:
            self._has_end[family] = not self._goes_on_for_ever(family, page, link)
        return not self._has_end.get(family, True)

    def _goes_on_for_ever(self, family: Family, page: str, link: str) -> bool:
        """As for a soft 404, ask for a page that cannot exist, and see whether it leads on."""
        if family.kind == CALENDAR:
            distant = in_distant_years(page)
            return not distant or any(any(map(has_date, self._links_at(url))) for url in distant)
        made_up = MadeUp.beyond(page, link)
        return any(map(made_up.is_continued_by, self._links_at(made_up.url)))
