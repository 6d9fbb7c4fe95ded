"""Finds a translated page by `hreflang`: it goes where the page in another language went."""

from collections import defaultdict
from collections.abc import Mapping

from .names import split_language
from .site_pages import SitePages


def follow_translations(
    olds: SitePages, news: SitePages, settled: Mapping[int, int]
) -> dict[int, int]:
    """The new page of each old page whose translations all lead to the same one.

    `settled` has the new page of each old page that is known or sure.
    """
    if not news.translations:
        return {}
    found = {}
    for page, translations in (_by_path(olds) | olds.translations).items():
        language = next((tag for tag, other in translations.items() if other == page), "")
        targets = {
            _in_language(news.translations.get(settled[other], {}), language)
            for other in translations.values()
            if other != page and other in settled
        }
        pages = [target for target in targets if target is not None]
        if len(pages) == 1:
            found[page] = pages[0]
    return found


def _by_path(site: SitePages) -> dict[int, dict[str, int]]:
    """Without `hreflang`, pages are translations if their paths differ only in the language."""
    groups: dict[str, dict[str, int]] = defaultdict(dict)
    for page, key in enumerate(site.keys):
        language, rest = split_language(site.path(key))
        groups[rest][language] = page
    return {page: group for group in groups.values() if len(group) > 1 for page in group.values()}


def _in_language(translations: Mapping[str, int], language: str) -> int | None:
    """The page with this tag, or else the only one that adds a region to it or lacks its region."""
    if language in translations:
        return translations[language]
    close = [
        page
        for tag, page in translations.items()
        if tag.startswith(f"{language}-") or language.startswith(f"{tag}-")
    ]
    return close[0] if len(close) == 1 else None
