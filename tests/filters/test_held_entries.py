"""Entries that wait on disk for sorting or merging come back exactly as they were."""

import pytest
from helpers import SAMPLES, E, Read, url, urlset

from sitemapconv.filters import sorting, unique

DATES = ["2024-05-01", "2024-05-01T00:00:00Z", "2024-05-01T09:30:00.25+02:00"]
DATED = [urlset(url(f"{n}", f"<lastmod>{d}</lastmod>"), url("again")) for n, d in enumerate(DATES)]


@pytest.mark.parametrize("options", [{"unique": True}, {"sort": "loc"}, {"sort": "lastmod"}])
def test_the_result_does_not_depend_on_what_fits_in_memory(monkeypatch, folder, options):
    sources = [SAMPLES / name for name in ("sitemap.xml", "feed.rss", "feed.atom")]
    for number, data in enumerate(DATED):
        sources.append(path := folder / f"{number}.xml")
        path.write_bytes(data)
    options = options | {"rewrite": {E: "https://new.example"}}
    in_memory = Read(sources, **options).entries
    monkeypatch.setattr(sorting, "_ROWS_IN_MEMORY", 1)
    monkeypatch.setattr(unique, "_ROWS_IN_MEMORY", 1)
    # Equality does not tell a day from midnight, or one offset from another.
    assert repr(Read(sources, **options).entries) == repr(in_memory)
    assert len(in_memory) > 6
