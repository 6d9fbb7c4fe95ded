"""Which `Crawl-delay` of a robots.txt applies."""

import pytest

from sitemapconv.net.robots_rules import Robots

BROWSER_LIKE = "Mozilla/5.0 (compatible; MJ12bot/1.4)"


@pytest.mark.parametrize(
    ("text", "crawler", "seconds"),
    [
        ("User-agent: *|Crawl-delay: 2.5 # slowly", "sitemapconv", 2.5),
        ("user agent *|crawl delay 3", "sitemapconv", 3),
        ("Crawl-delay: 2|User-agent: *", "sitemapconv", 0),
        ("User-agent: *|Crawl-delay: 2|User-agent: Sitemapconv|Disallow: /a", "sitemapconv", 0),
        ("User-agent: a|Crawl-delay: 9|User-agent: *|Disallow: /a", "sitemapconv", 0),
        ("User-agent: *|Sitemap: /s.xml|User-agent: a|Crawl-delay: 9", "sitemapconv", 9),
        ("User-agent: *|Crawl-delay: 2|Crawl-delay: soon|Crawl-delay: inf", "sitemapconv", 2),
        ("User-agent: *|Crawl-delay: 2|User-agent: mj12bot|Crawl-delay: 7", BROWSER_LIKE, 7),
        ("User-agent: *|Crawl-delay: 2|User-agent: bot|Crawl-delay: 7", BROWSER_LIKE, 2),
    ],
)
def test_the_delay_of_the_crawlers_own_group_applies(text, crawler, seconds):
    assert Robots(text.replace("|", "\n").encode()).delay(crawler) == seconds
