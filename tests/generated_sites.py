"""Sites about coffee, in the shapes that real platforms give them, with topics planted in them."""

import random
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from sitemapconv import Alternate, Entry, Image, News

NOW = datetime.now(UTC)
SHARED = (
    "espresso machine,coffee grinder,french press,arabica,milk frother,dark roast,moka pot,"
    "cappuccino,water temperature,single origin,travel mug,caffeine"
).split(",")
FRAMES = (
    "how to choose {},the best {} for {},{} guide,{} and {},why {} is great for {},"
    "10 {} tips,what is {},{} vs {},a beginners guide to {},{} on a {}"
).split(",")
SETTINGS = "camping offices budget students winter mornings gifts kitchens weekends summer".split()


def headlines(seed, topics):
    """`topics` gives the number of pages on each planted topic, and perhaps their greatest age."""
    choose = random.Random(seed)
    counts = {topic: choose.randint(15, 90) for topic in SHARED} | topics
    for topic, count in counts.items():
        count, days = count if isinstance(count, tuple) else (count, 1100)
        for _ in range(count):
            text = choose.choice(FRAMES).format(topic, choose.choice(SETTINGS))
            yield text, NOW - timedelta(days=days * choose.random() ** 1.3)


def slug(text):
    return text.replace(" ", "-")


def wordpress(host, topics):
    """Flat, with tag and paging URLs."""
    site = f"https://{host}"
    entries = [
        Entry(f"{site}/{slug(text)}-{n}/", lastmod=when, source=f"{site}/post-sitemap.xml")
        for n, (text, when) in enumerate(headlines(host, topics))
    ]
    lists = [f"tag/teapots-{n}" for n in range(20)] + [f"teapots/page/{n}" for n in range(20)]
    return entries + [Entry(f"{site}/{p}/", source=f"{site}/post_tag-sitemap.xml") for p in lists]


def shopify(host, topics):
    """Stamped products and a dated blog, in two languages."""
    site, entries = f"https://{host}", []
    for n, (text, when) in enumerate(headlines(host, topics)):
        kind, folder = ("blogs", "blogs/journal") if n % 3 else ("products", "products")
        path = f"{folder}/{slug(host.partition('.')[0] + ' ' + text)}-{n}"
        links = Alternate(f"{site}/{path}", "en"), Alternate(f"{site}/de/{path}", "de")
        more = {"alternates": links, "images": (Image(f"{site}/{n}.jpg"),)}
        more |= {"lastmod": when if n % 3 else NOW, "source": f"{site}/sitemap_{kind}_1.xml"}
        entries += [Entry(link.href, **more) for link in links]
    return sorted(entries, key=lambda entry: entry.source)


def news(host, topics):
    """Dates and ids in the paths, and the words only in the titles."""
    site, sections = f"https://{host}", ("business", "health", "reviews")
    return [
        Entry(
            f"{site}/{when:%Y/%m/%d}/{sections[n % 3]}/{900_000 + n}.html",
            news=News("The Daily", "en", publication_date=when, title=text.title()),
            source=f"{site}/news.xml",
        )
        for n, (text, when) in enumerate(headlines(host, topics))
    ]


def market():
    """A client and three competitors. The gaps are, in order, the keys of `GAPS`."""
    client = wordpress("beanhouse.example", {"latte art": 1, "cold weather": 12, "home brew": 9})
    edited = NOW - timedelta(days=200)
    for n in range(0, 600, 2):  # A plugin saved these again.
        client[n] = replace(client[n], lastmod=edited + timedelta(seconds=n))
    return [
        client,
        wordpress("slowpour.example", {"cold brew": 46, "latte art": 22, "pour over": 30}),
        shopify("roastworks.example", {"cold brew": 31, "latte art": 18, "decaf": 25}),
        news(
            "dailycup.example",
            {"cold brew": 38, "latte art": 9, "pour over": 21, "decaf": 14, "matcha": (33, 80)},
        ),
    ]


GAPS = {"cold brew": 115, "latte art": 49, "pour over": 51, "decaf": 39, "matcha": 33}
