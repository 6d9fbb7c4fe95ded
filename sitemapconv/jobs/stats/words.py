"""The words of slugs and titles, the language that they are in, and those that say nothing."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from sys import intern

from stop_words import LANGUAGE_MAPPING, safe_get_stop_words

from ...values.paths import ID, singular
from . import english

#: A topic, as the `key` of each of its words.
Phrase = tuple[str, ...]

#: No phrase reaches across either of these marks.
BREAK = "|"
PAGE_END = "\0"
# What headlines say whatever their subject is. No topic has one of these.
FILLER = frozenset(
    """guide tip trick best ultimate complete essential review vs versus way thing beginner
    introduction introducing overview tutorial explained everything mistake reason announcing
    announce announced announcement ii iii iv vol untitled uncategorized faq www http https
    anleitung tipp ratgeber guia consejo mejor mejore conseil meilleur meilleure guida migliori
    dica melhore""".split()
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
    day week time learn meet create creating blog post article amp print contact login
    recipe product collection docs documentation archive preview version concept demo action
    add set part type style homemade classic favorite inspired release support feature improvement
    instruction document practice howto stable application behavior behaviour misc"""
# These are in that list, and yet are subjects.
_SUBJECTS = "ad ai ar auth computer fire hr microsoft ml mug novel pr qa ring shed shell tv uk web"
# A language is not guessed from fewer different words, or stop words, than this.
_FEWEST_WORDS = 15
_FEWEST_STOP_WORDS = 3
_LISTED_AS = {"no": "nb", "nn": "nb"}
# These stop words often end a name: "pour over", "sit up".
PARTICLES = frozenset("over up out off down".split())
_HAN = "\u3005\u3400-\u9fff"
_KATAKANA = "\u30a1-\u30ff"
_OTHERS = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"
#: A run of a script that is written without spaces.
UNSPACED = re.compile(f"[{_HAN}]+|[{_KATAKANA}]+|[{_OTHERS}]+")
_VERSION = re.compile(r"(?:v|rc)\d+")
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
    text = unicodedata.normalize("NFKC", text.replace("™", " ")).lower()  # NFKC makes it "TM".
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


def key(word: str) -> str:
    """One spelling for a word, whatever its accents and number. Ids and versions are breaks."""
    if not word.isalpha() and (ID.fullmatch(word) or _VERSION.fullmatch(word)):
        return BREAK
    return singular(word if word.isascii() else _unaccented(word))


def phrase_of(text: str) -> Phrase:
    """The phrase for a topic's name, as it is shown or as a user types it."""
    return tuple(key(word) for word in spaced(text).split() if word != BREAK)


def _unaccented(word: str) -> str:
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
def vague_keys() -> frozenset[str]:
    """The English words that are no topic by themselves."""
    return frozenset(map(key, stop_words("en").union(_VAGUE.split()) - set(_SUBJECTS.split())))


def stop_word_uses(counts: Counter[str]) -> Counter[str]:
    """For each language, how many of some counted words are its stop words."""
    uses: Counter[str] = Counter()
    for code in sorted(code for code in LANGUAGE_MAPPING if len(code) == 2):
        listed = GRAMMAR if code == "en" else stop_words(code)
        used = [word for word in counts.keys() & listed if len(word) > 1 and word.isalpha()]
        if len(used) >= _FEWEST_STOP_WORDS:
            uses[code] = sum(counts[word] for word in used)
    return uses


def guess_language(words: Iterable[str]) -> str | None:
    """The language of some words, if there is good evidence of it."""
    counts = Counter(word for word in words if len(word) > 1 and word.isalpha())
    total = counts.total()
    if len(counts) < _FEWEST_STOP_WORDS:
        return None
    if sum(counts[word] for word in ("the", "and", "with", "how", "your")) * 30 > total:
        return "en"  # This spares loading the other lists.
    # Short words are in every dictionary, so only longer ones show that slugs are English.
    longer = [word for word in counts if len(word) > 3]
    in_english = sum(counts[word] for word in longer if english.is_word(word))
    if len(longer) >= _FEWEST_WORDS and in_english > 0.7 * sum(counts[word] for word in longer):
        return "en"

    uses = stop_word_uses(counts)
    if not uses:
        return None
    best = max(uses, key=uses.__getitem__)
    most = uses.pop(best)
    second = max(uses.values(), default=0)
    # Many slugs leave out most stop words. The few that remain must then point one way.
    is_frequent = most >= 0.06 * total and most > 1.3 * second
    is_unrivalled = most >= max(0.02 * total, 20) and most > 4 * second
    return best if is_frequent or is_unrivalled else None
