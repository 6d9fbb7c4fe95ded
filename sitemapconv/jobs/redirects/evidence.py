"""What speaks for and against the guess that an old page became a certain new one."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from math import exp, fsum
from operator import mul

from msgspec import Struct
from msgspec.structs import astuple
from rapidfuzz.fuzz import ratio

from .moves import Moves
from .names import Name

# One for each field of `Evidence`. `tests/bench/redirects.py fit` prints them.
# fmt: off
WEIGHTS = (
    -3.6, 5.6, 1.5, -2.7, 0.5, 1.1, 1.4, 1.0, 1.3, -0.8, 1.4, -0.7, 0.7, -0.8, 1.9, 3.1,
    -0.5, -1.8, 0.6, -1.8, -1.7, -6.9, 0.9, -1.1, 0.5,
)
# fmt: on


class Evidence(Struct, gc=False):
    """The measures of one pair. Words count by their rarity."""

    constant: float
    same_id: float
    same_spelling: float
    same_name: float
    #: 1 if no other new page has this name, and that times the rarity of its words.
    only_namesake: float
    rare_namesake: float
    #: As for `/a.b` and `/a/b`.
    name_became_path: float
    same_path_end: float
    same_name_end: float
    same_last_word: float
    similar_letters: float
    is_sibling: float
    is_named_as_old_folder: float
    is_named_as_own_folder: float
    shared_words: float
    shared_share_of_names: float
    lost_from_name: float
    new_in_name: float
    not_from_old_name: float
    lost_from_folder: float
    new_in_folder: float
    other_language: float
    #: The square root of the share of its neighbours that made the same move.
    neighbours_went_there: float
    neighbours_went_elsewhere: float
    folder_went_there: float

    def odds(self) -> float:
        """How much more probable this pair is than that the old page has no match."""
        return exp(sum(map(mul, WEIGHTS, astuple(self))))

    def is_usual_move(self) -> bool:
        """Whether at least a quarter of the old page's neighbours made the same move."""
        return self.neighbours_went_there**2 >= 0.25


class Measurer:
    """Measures pairs, in the light of the pairs that are already known."""

    def __init__(self, known: Sequence[tuple[Name, Name]], rarity: Callable[[str], float]) -> None:
        self.moves = moves = Moves(known)

        def cost(changed: Counter[str]) -> Callable[[str], float]:
            """A word that the site often drops or adds says little when only one side has it."""

            @lru_cache(1 << 16)
            def cost_of(word: str) -> float:
                return rarity(word) / (1 + changed.get(word, 0) / (moves.kept.get(word, 0) + 3))

            return cost_of

        self._rarity, self._loss, self._gain = rarity, cost(moves.dropped), cost(moves.added)

    def measure(
        self, old: Name, news: Iterable[Name], namesakes: int, id: str | None
    ) -> Iterator[Evidence]:
        """The evidence for each candidate. `id` is the old page's, if ids count on this site."""
        loss, gain = self._loss, self._gain
        was = old.folder
        before = old.all_stems()
        own = self.moves.folder_of.get(old.page)
        end = was.key + old.key
        whole = sum(map(loss, old.stems)) or 1
        rarity = min(sum(map(self._rarity, old.stems)), 2)
        undated = [word for word in was.stems if not word.isdigit()]
        for new in news:
            now = new.folder
            after = new.all_stems()
            same_name = old.key == new.key
            old_folder = was.stems if "*" in now.path else undated
            lost = gained = foreign = only = 0.0
            if same_name:
                after.update(old.stems)
                only = 1 / namesakes
            elif new.id != id:
                lost = sum([loss(word) for word in old.stems if word not in after])
                gained = sum([gain(word) for word in new.stems if word not in before])
                foreign = sum([gain(word) for word in new.stems if word not in old.stems])
            gained_share = gained / sum(map(gain, new.stems)) if gained else 0
            lost_from_folder = sum([loss(word) for word in old_folder if word not in after])
            new_in_folder = sum([gain(word) for word in now.stems if word not in before])
            both_have_language = bool(was.language and now.language)
            went_there, went_elsewhere = self.moves.support(was.path, now.path, own)
            yield Evidence(
                constant=1.0,
                same_id=new.id == id,
                same_spelling=old.spelling == new.spelling,
                same_name=same_name,
                only_namesake=only,
                rare_namesake=only * rarity,
                name_became_path=old.key == now.key + new.key,
                same_path_end=end.endswith(now.key + new.key),
                same_name_end=old.key.endswith(new.key) or new.key.endswith(old.key),
                same_last_word=not same_name and old.stems[-1:] == new.stems[-1:],
                similar_letters=ratio(end, now.key + new.key) / 100,
                is_sibling=not same_name and was.path == now.path,
                is_named_as_old_folder=new.key == was.key,
                is_named_as_own_folder=new.key == now.key,
                shared_words=min(fsum(map(self._rarity, before & after)), 3),
                shared_share_of_names=(1 - lost / whole) * (1 - gained_share),
                lost_from_name=lost**0.5,
                new_in_name=gained**0.5,
                not_from_old_name=foreign**0.5,
                lost_from_folder=lost_from_folder**0.5,
                new_in_folder=new_in_folder**0.5,
                other_language=both_have_language and {*was.language}.isdisjoint(now.language),
                neighbours_went_there=went_there,
                neighbours_went_elsewhere=went_elsewhere,
                folder_went_there=0.0,
            )
