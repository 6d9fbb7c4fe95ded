"""The digest says what the rows say, and what could not be read."""

import pytest
from helpers import E, item, pages, rss, run
from lxml import html
from watched import Run, pass_days, publish

import sitemapconv

pytestmark = pytest.mark.usefixtures("folder")


def digest(*sites):
    urls = [site.url for site in sites]
    return html.fromstring(sitemapconv.watch(urls, state="state.db", retries=0).html())


def rows(page, title):
    found = page.xpath(f"//section[h2='{title}']//tbody/tr")
    return [[cell.text_content().strip() for cell in row] for row in found]


def headers(page):
    return [" ".join(header.text_content().split()) for header in page.xpath("//header")]


def test_a_long_list_is_cut_late_and_the_sections_still_add_up(site):
    publish(site, one="a")
    Run(site)
    publish(site, one=pages("a", *(f"section{n}/page" for n in range(1200))))
    page = digest(site)
    assert page.findtext(".//h1").strip() == "1,200 added"
    assert len(rows(page, "Added")) == 1000
    note = page.xpath("string(//section[h2='Added'])")
    assert "first 1,000 of 1,200" in note and "--history" in note
    assert sum(int(row[1]) for row in rows(page, "By section")) == 1200


def test_the_history_is_charted_once_it_has_two_days(site):
    for paths, bars in (("a", 0), ("b", 0), ("b c", 3)):
        publish(site, one=paths)
        assert len(digest(site).xpath("//section[h2='History']//rect")) == bars
        pass_days(1)


def test_a_site_that_failed_is_counted_and_never_reads_no_changes(sites):
    sound, down = sites(), sites()
    publish(sound, one="a")
    publish(down, one="a")
    page = digest(sound, down)
    assert "First run" in headers(page)[0]
    assert [row[0].endswith(" first run") for row in rows(page, "Sites")] == [True, True]
    publish(down, one=500)
    head, failed = headers(digest(sound, down))
    assert "1 site could not be read in full" in head and "Nothing is new on the rest" in head
    assert "No changes" not in head + failed + digest(down).text_content()
    publish(sound, one="a b")
    head = headers(digest(sound, down))[0]
    assert "1 added" in head and "1 site could not be read in full" in head


def test_changed_sites_come_first_and_a_quiet_site_has_only_its_row(sites):
    quiet, down, busy = sites(), sites(), sites()
    for site in (quiet, down, busy):
        publish(site, one="a")
    Run(quiet, down, busy)
    publish(down, one=500)
    publish(busy, one="a b")
    page = digest(quiet, down, busy)
    names = [site.url.removeprefix("http://") for site in (busy, down, quiet)]
    assert [row[0].split()[0] for row in rows(page, "Sites")] == names
    assert page.xpath("//header/h2/text()") == names[:2]
    assert page.xpath("//td/a[starts-with(@href, '#')]/@href") == ["#site-1", "#site-2"]
    assert page.xpath("//header/@id") == ["site-1", "site-2"]


def test_a_change_shows_its_old_and_new_value(site):
    for word in ("old", "&lt;img src=x&gt;"):
        text = "Lorem ipsum. " * 50 + word[0]
        fields = f"<title>{word}</title><description>{text.replace('&', 'x')}</description>"
        publish(site, feed=rss(item("a", f"{fields}<category>{len(word)}</category>")))
        page = digest(site)
    title, summary, categories = (div.text_content() for div in page.xpath("//td/div"))
    assert title.startswith("title: old → ") and categories == "categories: 3 → 17"
    assert "ipsum. o → …" in summary and summary.endswith("ipsum. x")
    assert not page.xpath("//img")


@pytest.mark.slow
def test_a_final_slash_is_counted_alike_in_the_rows_and_the_digest(site, folder):
    for path in ("about", "about/"):
        publish(site, one=path)
        done = run("watch", site.url, "--state", "state.db", "--html", "digest.html")
    assert done.out == f"~ {E}/about/  (loc)  was {E}/about\n"
    assert "0 added, 0 removed, 1 changed" in done.err
    page = html.fromstring((folder / "digest.html").read_bytes())
    assert page.findtext(".//h1").strip() == "1 changed"
    assert rows(page, "Changed") == [[f"{E}/about/", f"URL: {E}/about → {E}/about/"]]
