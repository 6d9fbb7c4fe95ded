"""Generated migrations of several shapes, each with the true target of every old path."""

import random
from collections import Counter
from itertools import accumulate
from urllib.parse import quote

from sitemapconv import Entry

OLD, NEW = "https://old.example", "https://new.example"
COMMON = "overview install faq examples reference settings changelog troubleshooting".split()


class Migration:
    """A twelfth of the old pages are removed, and as many are new."""

    def __init__(self, shape, size, seed=0):
        self.random = random.Random(f"{shape} {seed}")
        syllables = [c + v for c in "bcdfghklmnprstvz" for v in "aeiou"]
        made = (self.random.choices(syllables, k=self.random.randint(2, 4)) for _ in range(20_000))
        self.vocabulary = list(dict.fromkeys(map("".join, made)))
        self._weights = list(accumulate(1 / (rank + 8) for rank in range(len(self.vocabulary))))
        self.sections = self.vocabulary[300 : 306 + int(size**0.5 / 3)]
        self.recent = [self.words(3)]
        #: Each old path with its target or None, the new paths, and the titles of both.
        self.moves, self.new, self.titles = {}, {}, {}
        while len(self.moves) < size:
            *olds, new = SHAPES[shape](self, len(self.new) + len(self.moves))
            if self.moves.keys().isdisjoint(olds) and new not in self.new:
                fate = self.random.randrange(12)
                if fate != 0:
                    self.moves |= dict.fromkeys(olds, new if fate != 1 else None)
                if fate != 1:
                    self.new[new] = None
        self.new = ["/", *self.random.sample(list(self.new), len(self.new))]

    def words(self, least, most=0):
        count = self.random.randint(least, most or least)
        return self.random.choices(self.vocabulary, cum_weights=self._weights, k=count)

    def edited(self, words, share):
        """Some slugs gain a word, lose one or have one changed."""
        if self.random.random() >= share:
            return words
        at = self.random.randrange(len(words))
        gain, lose = self.random.choice([(1, 0), (0, 1), (1, 1)] if words[2:] else [(1, 0)])
        return words[:at] + self.words(gain) + words[at + lose :]

    def similar(self):
        """A slug that often differs from a recent one in one word or number."""
        words = self.random.choice(self.recent[-20:])
        ending = self.random.choice([*self.words(1), str(self.random.randint(2, 15))])
        words = self.random.choice([self.words(2, 4), [*words[:4], ending], [*words[:-1], ending]])
        self.recent.append(words)
        return words

    def entries(self):
        sides = (OLD, self.moves), (NEW, self.new)
        return [[Entry(o + p, title=self.titles.get(p)) for p in paths] for o, paths in sides]


def tally(rows, moves):
    """How many old pages have a true target, and how many rows are right, sure, or both."""
    counts = Counter(moved=sum(map(bool, moves.values())))
    for row in rows:
        path = row.old.removeprefix(OLD)
        if path in moves:
            is_right = bool(moves[path]) and row.new == NEW + moves[path]
            is_sure = row.match == "sure"
            counts["right"] += is_right
            counts["sure"] += is_sure
            counts["sure and right"] += is_sure and is_right
    return counts


def shares(counts):
    """The shares of right guesses and of right `sure` rows, and the precision of the latter."""
    return (
        counts["right"] / counts["moved"],
        counts["sure and right"] / counts["moved"],
        counts["sure and right"] / max(counts["sure"], 1),
    )


def score(rows, moves):
    return shares(tally(rows, moves))


def dated_blog(m, n):
    words, date = m.words(2, 7), f"{m.random.randint(2009, 2024)}/{m.random.randint(1, 12):02}"
    return f"/blog/{date}/{'-'.join(words)}/", f"/articles/{'-'.join(m.edited(words, 0.15))}"


def ids_with_titles(m, n):
    if n % 20 == 0:
        return f"/?paged={n // 20}", f"/page/{n // 20}/"
    words = m.words(2, 7)
    m.titles[f"/?p={n}"] = " ".join(words).title() + " | The Daily Example"
    return f"/?p={n}", f"/{'-'.join(m.edited(words, 0.15))}/"


def shop_with_ids(m, n):
    new = f"/{m.random.choice(m.sections)}/{'-'.join(m.similar())}-{n + 1000}"
    return f"/product.php?id={n + 1000}", new


def renumbered_shop(m, n):
    slug, section = "-".join(m.words(2, 4)), m.random.choice(m.sections)
    return f"/{section}/{n + 3000}-{slug}.html", f"/products/{slug}-{n * 7 % 4001 + 3000}"


def near_duplicates(m, n):
    words, section = m.similar(), m.random.choice(m.sections)
    return f"/shop/{section}/{'_'.join(words)}", f"/products/{'-'.join(m.edited(words, 0.05))}"


def docs_tree(m, n):
    a, b = m.random.randrange(len(m.sections)), m.random.randrange(5)
    product, part = m.sections[a], m.vocabulary[900 + a * 2 + b]
    words = [m.random.choice(COMMON)] if m.random.random() < 0.4 else m.words(1, 4)
    renamed = m.vocabulary[5000 + a] if a % 3 == 0 else product
    place = f"{renamed}/{part}" if b else f"{renamed}/guides/{m.vocabulary[7000 + a]}"
    slug = "-".join(m.edited(words, 0.15))
    return f"/docs/{product}/{part}/{'-'.join(words)}.html", f"/manual/{place}/{slug}/"


def moved_many_times(m, n):
    """Each page has had several addresses, in folders that say little about where it is now."""
    words, count = m.words(2, 6), m.random.randint(1, 4)
    folders = ["/".join(m.random.sample(m.sections, m.random.randint(1, 3))) for _ in range(count)]
    olds = [f"/{folder}/{'-'.join(m.edited(words, 0.25))}" for folder in ["help", *folders[1:]]]
    return (
        *olds,
        f"/{folders[0]}/{m.random.choice(m.vocabulary[900 : 910 + n // 20])}/{'-'.join(words)}",
    )


def respelt(m, n):
    words, section = m.words(1, 4), m.random.choice(m.sections)
    slug = m.random.choice(["", "_", "%20"]).join(map(str.title, words))
    old = f"/{section.title()}/{slug.replace('e', quote('é'))}.aspx"
    return old, f"/{section}/{m.random.choice(['', '-', '-']).join(words)}"


def translations(m, n):
    if m.random.random() < 0.3:
        m.recent.append(m.words(1, 4))
    language, slug = m.random.choice(["en", "de", "fr", "es"]), "-".join(m.recent[-1])
    section = {"en": "news", "de": "aktuelles", "fr": "actualites", "es": "noticias"}[language]
    return f"/{language}/news/{slug}", f"/{language}-{language}/{section}/{slug}"


def all_reworded(m, n):
    words = m.words(4, 7)
    return (
        f"/news/{'-'.join(words)}",
        f"/{m.random.choice(m.sections)}/{'-'.join(m.edited(words, 1))}",
    )


SHAPES = {
    shape.__name__: shape
    for shape in (
        dated_blog, ids_with_titles, shop_with_ids, renumbered_shop, near_duplicates, docs_tree,
        moved_many_times, respelt, translations, all_reworded,
    )
}  # fmt: skip
