"""The words of slugs and titles, the language that they are in, and those that say nothing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from sys import intern

from stop_words import LANGUAGE_MAPPING, safe_get_stop_words

from ...values.paths import ID

#: No phrase reaches across this, or across the end of a page.
BREAK, PAGE_END = "|", "\0"
# What headlines say whatever their subject is. No topic has one of these.
FILLER = frozenset(
    """guide tip trick best ultimate complete essential review vs versus way thing beginner
    introduction introducing overview tutorial explained everything mistake reason announcing
    announce announced untitled uncategorized faq www http https anleitung tipp ratgeber guia
    consejo mejor mejore conseil meilleur meilleure guida migliori dica melhore""".split()
)
# No topic starts or ends with one of these, but for the particles.
GRAMMAR = frozenset(
    """about after against all also am an and any are as at be because been before being between
    both but by can could did do does doing don dont down during each every few for from had has
    have having he her here him his how if in into is isn it its just let ll me more most must my
    no nor not now of off on only or other our out over own re she should so some such than that
    the their them then there these they this those through to too under until up us using ve very
    via was we were what whats when where which while who why will with without would you
    your""".split()
)
# The library's English list is wide. Like these, its words are no topic by themselves, but may be
# part of one, as in "open source" or "day trading".
_VAGUE = """easy simple quick step started intro update idea perfect common avoid choose choosing
    day week time learn meet create creating blog post article amp print contact login"""
# These are in that list, and yet are subjects.
_SUBJECTS = "ad ai ar auth computer fire hr microsoft ml mug novel pr qa ring shed shell tv uk web"
_LISTED_AS = {"no": "nb", "nn": "nb"}
# These stop words often end a name: "pour over", "sit up".
PARTICLES = frozenset("over up out off down".split())
_HAN, _KATAKANA, _OTHERS = (
    "\u3005\u3400-\u9fff",
    "\u30a1-\u30ff",
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff",
)
#: A run of a script that is written without spaces.
UNSPACED = re.compile(f"[{_HAN}]+|[{_KATAKANA}]+|[{_OTHERS}]+")
_ACCENTS = re.compile("[\u0300-\u036f]")
_NAME_LIKE = re.compile(f"[{_HAN}]{{2,6}}|[{_KATAKANA}]{{2,14}}|[{_OTHERS}]{{3,16}}")


class _Separators(dict[int, str]):
    """A table for `str.translate` that keeps letters, marks and digits."""

    def __missing__(self, point: int) -> str:
        character = chr(point)
        if "\u3041" <= character <= "\u309f":  # Hiragana spell the grammar between the nouns.
            self[point] = f" {BREAK} "
        else:
            self[point] = character if unicodedata.category(character)[0] in "LMN" else " "
        return self[point]


_SEPARATORS = _Separators({ord(c): c for c in f"{BREAK}\n"})
_PUNCTUATION = re.compile(r"[,:;!?()–—、。]|[-.] ")


def spaced(text: str) -> str:
    """Text in lower case, with spaces between its words, and breaks between its clauses."""
    text = unicodedata.normalize("NFKC", text).lower()
    if not text.isascii():
        text = UNSPACED.sub(rf" {BREAK} \g<0> {BREAK} ", text)
    return text.translate(_SEPARATORS).replace(BREAK, f" {BREAK} ")


def clauses(title: str) -> str:
    """A title or a list of keywords, with a break at each punctuation mark."""
    return _PUNCTUATION.sub(BREAK, title.replace("\n", " "))


def split(text: str) -> list[str]:
    """The words of spaced text that has a line for each page."""
    lines = text.split("\n")
    words: list[str] = []
    for start in range(0, len(lines), 2000):  # Only one copy of each word stays in memory.
        words += map(intern, f" {PAGE_END} ".join([*lines[start : start + 2000], ""]).split())
    return words


def stem(word: str) -> str:
    """One spelling for a word, whatever its accents and its number. An id is a break."""
    if not word.isalpha() and ID.fullmatch(word):
        return BREAK
    word = _unaccented(word)
    if len(word) < 4 or word[-1] != "s" or word.endswith(("ss", "us", "is", "news")):
        return word.removesuffix("e") if word.endswith(("ie", "che")) and len(word) > 4 else word
    return stem(word[:-2] if word.endswith(("sses", "shes", "xes")) else word[:-1])


def _unaccented(word: str) -> str:
    if word.isascii():
        return word
    plain = _ACCENTS.sub("", unicodedata.normalize("NFD", word))
    return plain if plain.isascii() else word


def is_wordlike(word: str) -> bool:
    """Whether this could name something. A long run without spaces is a sentence."""
    return bool(_NAME_LIKE.fullmatch(word)) if UNSPACED.match(word) else 1 < len(word) < 30


@cache
def stop_words(language: str) -> frozenset[str]:
    """A language's stop words, as titles and as slugs spell them."""
    listed = " ".join(
        safe_get_stop_words(_LISTED_AS.get(code := language.partition("-")[0], code))
    ).lower()
    german = listed.replace("ä", "ae").replace("ö", "oe").replace("ü", "ue").replace("ß", "ss")
    plain = _ACCENTS.sub("", unicodedata.normalize("NFD", listed))
    words = f"{listed} {plain} {german} {listed.replace(chr(39), '')}".replace("'", " ").split()
    return frozenset(words)


@cache
def vague_stems() -> frozenset[str]:
    """The English words that are no topic by themselves."""
    return frozenset(map(stem, [*stop_words("en"), *_VAGUE.split()])).difference(_SUBJECTS.split())


def guess_language(words: Iterable[str]) -> str | None:
    """The language whose stop words are most used, if enough of them are."""
    counts = Counter(word for word in words if len(word) > 1 and not word.isdigit())
    if sum(counts[word] for word in ("the", "and", "with", "how", "your")) * 30 > counts.total():
        return "en"  # This spares loading the other lists.
    codes = sorted(code for code in LANGUAGE_MAPPING if len(code) == 2)
    found = {
        code: counts.keys() & (GRAMMAR if code == "en" else stop_words(code))
        for code in ("en", *codes)
    }
    uses = {
        code: sum(counts[word] for word in used) for code, used in found.items() if len(used) > 2
    }
    best = max(uses, key=uses.__getitem__, default=None)
    return best if best and uses[best] * 50 >= counts.total() else None
