"""Entries that wait on disk for sorting or merging come back exactly as they were."""

import pytest
from helpers import SAMPLES, E, converted, index, url, urlset

from sitemapconv.filters import sorting, unique

DATES = ["2024-05-01", "2024-05-01T00:00:00Z", "2024-05-01T09:30:00.25+02:00"]
DATED = [urlset(url(f"{n}", f"<lastmod>{d}</lastmod>"), url("again")) for n, d in enumerate(DATES)]
MIXED = index(f"{E}/child.xml").replace(b"</sitemap>", b"</sitemap>" + url("beside").encode())


@pytest.mark.parametrize("options", [{"unique": True}, {"sort": "loc"}, {"sort": "lastmod"}])
def test_the_result_does_not_depend_on_what_fits_in_memory(monkeypatch, folder, options):
    sources = [SAMPLES / name for name in ("sitemap.xml", "feed.rss", "feed.atom")]
    for number, data in enumerate([*DATED, MIXED]):
        sources.append(path := folder / f"{number}.xml")
        path.write_bytes(data)
    options = options | {"rewrite": {E: "https://new.example"}, "follow": False}
    in_memory = converted(sources, "jsonl", **options)[0]
    monkeypatch.setattr(sorting, "_ROWS_IN_MEMORY", 1)
    monkeypatch.setattr(unique, "_ROWS_IN_MEMORY", 1)
    assert converted(sources, "jsonl", **options)[0] == in_memory
    assert in_memory.count(b"\n") > 6 and b'"page"' not in in_memory
