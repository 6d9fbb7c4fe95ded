"""A URL's section, slug and stems."""

import pytest
from helpers import E

import sitemapconv
from sitemapconv.values.locales import is_locale
from sitemapconv.values.paths import places, singular, split_slug


@pytest.mark.parametrize(
    ("path", "section", "heading"),
    [
        ("it/networks/router", "/it/", "It"),
        ("de/networks/router", "/networks/", "Networks"),
        ("no-cook/salads/greek", "/no-cook/", "No cook"),
        ("tv/shows/news", "/tv/", "Tv"),
        ("2024/may/health/sleep", "/health/", "Health"),
        ("b%C3%BCcher/neu", "/bücher/", "Bücher"),
    ],
)
def test_a_url_has_one_section_in_every_job(path, section, heading, folder):
    entries = [sitemapconv.Entry(f"{E}/{path}")]
    sitemapconv.write(entries, "llms.txt")
    assert f"## {heading}\n" in (folder / "llms.txt").read_text("utf-8")
    assert sitemapconv.stats(entries).top_sections[0].name == section
    assert sitemapconv.diff(iter(()), entries).sections[0].name == section


@pytest.mark.parametrize("path", ["/a/tea", "/a/tea/", "/a/tea.HTML", "/a/tea/index.php"])
def test_the_slug_is_without_its_ending(path):
    assert split_slug(path) == ("/a", "tea")


def test_a_plural_is_spelt_like_its_singular():
    for pair in ("berry berries", "cookie cookies", "potato potatoes", "box boxes", "day days"):
        assert len(set(map(singular, pair.split()))) == 1
    assert singular("cookie") != singular("cook")


def test_words_with_the_form_of_a_language_code_are_no_locale():
    assert all(map(is_locale, ["de", "pt_BR", "zh-Hant", "en-ae", "ja-jp", "pl-pl"]))
    assert not any(map(is_locale, ["no-cook", "hi-fi", "to-do", "my-tv", "de-luxe"]))


@pytest.mark.parametrize(
    ("url", "place"),
    [
        ("https://page/", "page"),
        ("https://page/blog/page/2", "page/blog"),
        ("https://2024/may/sleep", "2024/may"),
    ],
)
def test_a_host_is_never_taken_for_paging_or_a_year(url, place):
    assert places([url]) == [place]
