"""Generated inputs. Each is an iterator of text, so that five million entries need no memory."""

import json
import os
import random
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

HOST = "https://www.example.com"
WORDS = (
    "amber basket cedar delta ember fjord garden harbour indigo juniper kettle linen meadow".split()
)
START = datetime(2022, 1, 1, tzinfo=UTC)
URLSET = """<?xml version="1.0" encoding="UTF-8"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:xhtml="http://www.w3.org/1999/xhtml"
 xmlns:image="http://www.google.com/schemas/sitemap-image/1.1"
 xmlns:video="http://www.google.com/schemas/sitemap-video/1.1"
 xmlns:news="http://www.google.com/schemas/sitemap-news/0.9"
 xmlns:mobile="http://www.google.com/schemas/sitemap-mobile/1.0">
"""


def path(n):
    return f"/{WORDS[n % 7]}/{WORDS[n % 13]}/{WORDS[n % 11]}-{WORDS[n % 5]}-{n}"


def when(n):
    return START + timedelta(seconds=n * 7919 % 94_000_000)


def fields(n):
    frequency = ("daily", "weekly", "monthly")[n % 3]
    return {
        "loc": HOST + path(n),
        "lastmod": when(n).isoformat(),
        "changefreq": frequency,
        "priority": f"0.{n % 9 + 1}",
    }


def record(values, more=""):
    return (
        "  <url>\n"
        + "".join(f"    <{k}>{v}</{k}>\n" for k, v in values.items())
        + more
        + "  </url>\n"
    )


def dated(n, more):
    return record({"loc": HOST + path(n), "lastmod": when(n).isoformat()}, more)


def four_fields(n):
    return record(fields(n))


def rich(n):
    links = (
        f'    <xhtml:link rel="alternate" hreflang="{c}" href="{HOST}{p}{path(n)}"/>\n'
        for c, p in (("en", ""), ("de", "/de"), ("fr", "/fr"))
    )
    images = (
        f"    <image:image><image:loc>https://cdn.example.com{path(n)}-{k}.jpg</image:loc></image:image>\n"
        for k in range(n * 7 % 4)
    )
    return dated(n, "".join((*links, *images)))


def video(n):
    values = {
        "thumbnail_loc": f"{HOST}/t/{n}.jpg",
        "title": f"How to mend a {WORDS[n % 13]} {n}",
        "description": " ".join(WORDS),
        "content_loc": f"{HOST}/v/{n}.mp4",
        "duration": n % 900 + 1,
        "publication_date": when(n).isoformat(),
        "family_friendly": "yes",
    }
    inner = "".join(f"      <video:{k}>{v}</video:{k}>\n" for k, v in values.items())
    tags = "".join(f"      <video:tag>{word}</video:tag>\n" for word in WORDS[: n % 4])
    return dated(n, f"    <video:video>\n{inner}{tags}    </video:video>\n")


def news(n):
    publication = (
        "<news:publication><news:name>The "
        "Example</news:name><news:language>en</news:language></news:publication>"
    )
    inner = (
        f"<news:publication_date>{when(n).isoformat()}</"
        f"news:publication_date><news:title>{WORDS[n % 13]} "
        f"&amp; story {n}</news:title>"
    )
    return record({"loc": HOST + path(n)}, f"    <news:news>{publication}{inner}</news:news>\n")


def sparse(n):
    choose = random.Random(n)
    return record({k: v for k, v in fields(n).items() if k == "loc" or choose.random() < 0.6})


def broken(n):
    text = four_fields(n)
    if n % 100 != 50:
        return text
    return (
        text.replace("</loc>", "?a=1&b=2</loc>")
        if n % 200 == 50
        else text.replace("</lastmod>", "")
    )


def three_faults(n):
    if n % 100 != 50:
        return four_fields(n)
    title = "<image:title>Salt & pepper&nbsp;mills\x0b</image:title>"
    return record(
        fields(n), f"    <image:image><image:loc>{HOST}/{n}.jpg</image:loc>{title}</image:image>\n"
    )


SHAPES = {
    "four fields": four_fields,
    "hreflang and images": rich,
    "URL alone": lambda n: f"<url><loc>{HOST}{path(n)}</loc></url>\n",
    "CDATA": lambda n: record({k: f"<![CDATA[{v}]]>" for k, v in fields(n).items()}),
    "one long line": lambda n: four_fields(n).replace("\n", "").replace("  ", ""),
    "CRLF": lambda n: four_fields(n).replace("\n", "\r\n"),
    "prefixes": lambda n: four_fields(n).replace("<", "<s:").replace("<s:/", "</s:"),
    "padded values": lambda n: record({k: f"\n      {v}\n    " for k, v in fields(n).items()}),
    "fields missing at random": sparse,
    "dates alone": lambda n: record(fields(n) | {"lastmod": when(n).date()}),
    "dates without a zone": lambda n: record(fields(n) | {"lastmod": when(n).isoformat()[:19]}),
    "non-ASCII": lambda n: record(fields(n) | {"loc": f"{HOST}/книги/größe-{n}"}),
    "many hosts, queries": lambda n: record(
        fields(n) | {"loc": f"https://{WORDS[n % 13]}.example.com/?id={n}&amp;q=a%20b"}
    ),
    "comments": lambda n: f"  <!-- page {n} -->\n" + four_fields(n),
    "vendor's element": lambda n: record(fields(n), "    <mobile:mobile/>\n"),
    "video": video,
    "news": news,
    "1 in 100 broken": broken,
    "1 in 100 with three faults": three_faults,
}


def sitemap(count, shape="four fields", start=0):
    prefixed = shape == "prefixes"
    yield URLSET.replace("<urlset xmlns=", "<s:urlset xmlns:s=") if prefixed else URLSET
    yield from map(SHAPES[shape], range(start, start + count))
    yield "</s:urlset>\n" if prefixed else "</urlset>\n"


def index(count, address=lambda n: f"{HOST}/sitemap-{n}.xml"):
    yield '<sitemapindex xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">\n'
    yield from (
        f"<sitemap><loc>{address(n)}</loc><lastmod>{when(n).isoformat()}</lastmod></sitemap>\n"
        for n in range(count)
    )
    yield "</sitemapindex>\n"


def rss(count):
    yield (
        '<?xml version="1.0" encoding="UTF-8"?>\n<rss '
        f'version="2.0"><channel><title>Example</title><link>{HOST}/</link><description>Notes</description>\n'
    )
    for n in range(count):
        yield (
            f"<item>\n  <title>On {WORDS[n % 13]}, part "
            f"{n}</title>\n  <link>{HOST}{path(n)}</link>\n"
            f'  <guid isPermaLink="false">post-{n}</guid>\n  '
            f"<pubDate>{format_datetime(when(n))}</pubDate>\n"
            f"  <category>{WORDS[n % 7]}</category>\n  "
            f"<description>&lt;p&gt;{' '.join(WORDS)}&lt;/p&gt;</description>\n</item>\n"
        )
    yield "</channel></rss>\n"


def atom(count):
    yield f'<feed xmlns="http://www.w3.org/2005/Atom"><id>{HOST}/</id><title>Example</title><updated>{START.isoformat()}</updated>\n'
    for n in range(count):
        yield (
            f"<entry>\n  <id>tag:example.com,2024:{n}</id>\n  <title>On {WORDS[n % 13]}, "
            f'part {n}</title>\n  <link href="{HOST}{path(n)}"/>\n'
            f"  <updated>{when(n).isoformat()}</updated>\n  <author><name>Editors</name></author>\n"
            f'  <summary type="html">&lt;p&gt;{" ".join(WORDS)}&lt;/p&gt;</summary>\n</entry>\n'
        )
    yield "</feed>\n"


def csv(count):
    yield "loc,lastmod,changefreq,priority\r\n"
    yield from (",".join(fields(n).values()) + "\r\n" for n in range(count))


def llms(count):
    yield "# Example\n\n## Pages\n\n"
    yield from (f"- [Part {n}]({HOST}{path(n)}): On {WORDS[n % 13]}\n" for n in range(count))


FORMATS = {
    "xml": sitemap,
    "index": index,
    "txt": lambda count: (f"{HOST}{path(n)}\n" for n in range(count)),
    "rss": rss,
    "atom": atom,
    "robots": lambda count: (f"Sitemap: {HOST}/sitemap-{n}.xml\n" for n in range(count)),
    "jsonl": lambda count: (
        json.dumps(fields(n) | {"priority": (n % 9 + 1) / 10}) + "\n" for n in range(count)
    ),
    "csv": csv,
    "llms": llms,
}


def as_bytes(texts):
    return "".join(texts).encode()


def save(texts, path):
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.writelines(texts)
        file.flush()
        os.fsync(file.fileno())  # Or the disk would still be busy while the file is timed.
    return str(path)
