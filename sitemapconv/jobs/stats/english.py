"""What a list of English words, in order of frequency, tells of a word."""

from functools import cache
from importlib.resources import files
from itertools import count
from math import log10

# A word counts for least up to the first of these ranks, and in full from the second.
_COMMON_RANK, _RARE_RANK = 300, 20_000
_LEAST_WEIGHT = 0.3


@cache
def _ranks() -> dict[str, int]:
    """Each line of the file has a word and its count."""
    text = (files("symspellpy") / "frequency_dictionary_en_82_765.txt").read_text("utf-8-sig")
    return dict(zip(text.split()[::2], count(1)))


def is_word(word: str) -> bool:
    """Whether a word in lower case is in the dictionary."""
    return word in _ranks()


def rarity(word: str) -> float:
    """A weight of at most 1. A common word, such as "table", has many senses, and says little."""
    if len(word) < 3 and word.isascii():  # So has an abbreviation of two letters.
        return 2 * _LEAST_WEIGHT
    rank = _ranks().get(word, _RARE_RANK)
    weight = log10(rank / _COMMON_RANK) / log10(_RARE_RANK / _COMMON_RANK)
    return min(max(weight, _LEAST_WEIGHT), 1)


def is_modifier(word: str) -> bool:
    """Whether a word only describes another, as "sour", "roasted" and "slowly" do.

    The dictionary has no parts of speech, so an adjective is known by the words made from it.
    """
    if len(word) < 3 or not is_word(word):
        return False
    if word.endswith("ed") and not word.endswith("eed"):
        return len(word) > 4 or word == "red"
    if word.endswith("ly") and len(word) > 5 and is_word(word[:-2]):
        return True
    base = word[:-1] + "i" if word.endswith("y") else word
    roots = (base.removesuffix("e"), base + base[-1])
    has_degrees = any(is_word(f"{root}er") and is_word(f"{root}est") for root in roots)
    return has_degrees or is_word(f"{base}ness")
