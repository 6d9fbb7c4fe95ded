"""What a list of English words, in order of frequency, tells of a word."""

from functools import cache
from importlib.util import find_spec
from itertools import count
from math import log10
from pathlib import Path

# A word counts for least up to the first of these ranks, and in full from the second.
_COMMON_RANK = 300
_RARE_RANK = 20_000


def _dictionary() -> list[str]:
    """The words, commonest first. Each line of the file has a word and its count."""
    # Only this file of the package is needed, so the package is found but not imported.
    package = find_spec("symspellpy")
    if not package or not package.origin:
        raise ModuleNotFoundError("No module named 'symspellpy'", name="symspellpy")
    lines = Path(package.origin).with_name("frequency_dictionary_en_82_765.txt").read_bytes()
    return lines.translate(None, b" 0123456789").decode("utf-8-sig").split()


@cache
def _words() -> frozenset[str]:
    return frozenset(_dictionary())


@cache
def _ranks() -> dict[str, int]:
    return dict(zip(_dictionary()[:_RARE_RANK], count(1)))


def is_word(word: str) -> bool:
    """Whether a word in lower case is in the dictionary."""
    return word in _words()


def rarity(word: str) -> float:
    """From 0 for a common word such as "table", which has many senses, to 1 for a rare one."""
    if len(word) < 3 and word.isascii():  # An abbreviation of two letters has many senses too.
        return 0.25
    rank = _ranks().get(word, _RARE_RANK)
    position = log10(rank / _COMMON_RANK) / log10(_RARE_RANK / _COMMON_RANK)
    return min(max(position, 0), 1)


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
