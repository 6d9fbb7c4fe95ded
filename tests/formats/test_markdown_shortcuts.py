"""The patterns that spare markdown-it the usual items change no result."""

import random
import re

from sitemapconv.formats.links import markdown

LINE_STARTS = ["- "] * 12 + ["* ", "+ ", "  - ", "    ", "1. ", "- - ", "-", "> ", "## ", "", "\t"]
OTHER_LINES = ["", "", "```", "<!--", "-->", "---", "===", "- ", "- - -", "text", "[a]: /b"]
MARKUP = [*"\\[]()<>*_`&;!#\"' \t\x7f\0", "&amp;", "https://a.example/b", "**a**", "[a]", "  "]


def line(choose):
    if choose.random() < 0.2:
        return choose.choice(OTHER_LINES)
    text = choose.choice(["[Title](https://example.com/a_b?c&d)", "[](/a)"])
    text += choose.choice(["", ": A note"])
    for _ in range(choose.choice([0, 0, 1, 2])):
        at = choose.randrange(len(text) + 1)
        text = text[:at] + choose.choice(MARKUP) + text[at:]
    return choose.choice(LINE_STARTS) + text


def blocks_of(lines):
    reader = markdown.MarkdownBlocks()
    numbered = ((text, number) for number, text in enumerate(lines, 1) if text.strip())
    return [block for pair in numbered for block in reader.add(*pair)] + list(reader.close())


def test_the_library_alone_gives_the_same_blocks(monkeypatch):
    choose = random.Random(1)
    documents = [[line(choose) for _ in range(8)] for _ in range(800)]
    quick = list(map(blocks_of, documents))
    for pattern in "_ONE_LINE_ITEM", "_PLAIN_LINK":
        monkeypatch.setattr(markdown, pattern, re.compile("(?!)"))
    for lines, blocks in zip(documents, quick):
        assert blocks_of(lines) == blocks, lines
