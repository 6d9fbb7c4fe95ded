"""Why a guess that is far ahead of its rivals may still be wrong, and so needs a review.

The odds compare the candidates with each other. They cannot tell that the true page was removed
or renamed, which leaves a look-alike as the only candidate.
"""

from collections import Counter
from collections.abc import Sequence

from .evidence import Evidence
from .moves import Moves, Path
from .names import Name

# Two pages that made the same move may both be wrong guesses. Three are a pattern.
_FEWEST_PAGES_OF_A_PATTERN = 3
# A slug of more words than this is rarely given to two different pages.
_MOST_WORDS_OF_A_COMMON_SLUG = 2


class Outline:
    """The sections of one site, and how many pages have each short slug."""

    def __init__(self, names: Sequence[Name]) -> None:
        slugs = [name for name in names if not name.is_title]
        folders = {name.folder.path for name in slugs}
        self.short_slugs = Counter(name.key for name in slugs if _is_short(name))
        self.sections = {path[:depth] for path in folders for depth in range(1, len(path) + 1)}
        #: Each page that has other pages below it, with the section that they are in.
        self.landing_pages: dict[int, Path] = {
            name.page: section
            for name in slugs
            if (section := (*name.folder.path, name.key)) in self.sections
        }


class Doubts:
    """Knows the kinds of pair that look alike on any site without being one page."""

    def __init__(self, old_site: Outline, new_site: Outline, moves: Moves) -> None:
        self._old_site, self._new_site = old_site, new_site
        self._moves = moves

    def about(self, old: Name, new: Name, evidence: Evidence) -> str | None:
        """What is doubtful about a pair, in words for its row."""
        is_usual_move = old.folder.path == new.folder.path or evidence.is_usual_move()
        if _is_another_in_series(old, new, is_usual_move):
            return "another number or date"
        if self._is_only_a_landing_page(old, new, is_usual_move):
            return "a section's landing page"
        if not is_usual_move and self._is_common_slug_elsewhere(old, new):
            return "in another section"
        return None

    def _is_only_a_landing_page(self, old: Name, new: Name, is_usual_move: bool) -> bool:
        """A section is named for a topic, and so shares its words with many pages on that topic."""
        section = self._new_site.landing_pages.get(new.page)
        if section is None:
            return False
        if section == old.folder.path:
            return True
        was, now = old.folder.path, new.folder.path
        is_pattern = self._moves.times_made(was, now) >= _FEWEST_PAGES_OF_A_PATTERN
        is_expected_place = was == now or (is_usual_move and is_pattern)
        # Any two of these show that the old page itself became the landing page.
        signs = old.key == new.key, old.page in self._old_site.landing_pages, is_expected_place
        return sum(signs) < 2

    def _is_common_slug_elsewhere(self, old: Name, new: Name) -> bool:
        """A slug such as `get-started` means something only together with its section."""
        if not _is_short(old):
            return False
        was, now = _section_words(old), _section_words(new)
        if was & now and not (was - now and now - was):
            return False  # One section is a part of the other.
        if self._old_site.short_slugs[old.key] > 1 or self._new_site.short_slugs[old.key] > 1:
            return bool(now - was)
        if not (was - now and now - was):
            return False
        # The section may have been renamed, unless one site has both, or their depths differ.
        return (
            old.folder.path in self._new_site.sections
            or new.folder.path in self._old_site.sections
            or len(_named_folders(old)) != len(_named_folders(new))
        )


def _is_short(name: Name) -> bool:
    return len(name.stems) <= _MOST_WORDS_OF_A_COMMON_SLUG


def _section_words(name: Name) -> set[str]:
    words = {word for word in name.folder.stems if not word.isdigit()}
    return words.difference(name.folder.language)


def _named_folders(name: Name) -> list[str]:
    folders = name.folder.path[1:] if name.folder.language else name.folder.path
    return [folder for folder in folders if folder != "*"]


def _is_another_in_series(old: Name, new: Name, is_usual_move: bool) -> bool:
    """Whether the pages differ in their date, in a number of their name, or in one of a folder."""
    if _disagree(old.date, new.date):
        return True
    if old.numbers != new.numbers:
        if old.numbers and new.numbers:
            return True
        # A number that only one name has may be in the other's folder, as in `/2019/report`.
        if not {*old.numbers, *new.numbers} <= old.all_stems() & new.all_stems():
            return True
    if is_usual_move or old.date or new.date:
        return False
    was = [word for word in old.folder.stems if word.isdigit()]
    now = [word for word in new.folder.stems if word.isdigit()]
    return _disagree(was, now)


def _disagree(first: Sequence[object], second: Sequence[object]) -> bool:
    """A year agrees with any day of that year, and no date agrees with every date."""
    return any(one != other for one, other in zip(first, second))
