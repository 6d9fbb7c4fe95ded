"""A crawl leaves crawler traps quickly, and loses no page of an honest site that looks like one."""

import re
import secrets
from datetime import date, datetime, timedelta
from hashlib import md5
from itertools import product
from random import Random
from urllib.parse import parse_qsl, urlencode

import pytest
from test_crawl import crawl, html

import sitemapconv

PRODUCTS = [f"/product/{name}" for name in ("kettle", "teapot", "mug", "spoon", "tray", "jug")]
FACETS = {
    "color": ("red", "blue", "green", "black"),
    "size": ("s", "m", "l", "xl"),
    "brand": ("acme", "bolt", "crux", "dyne"),
    "fit": ("slim", "wide", "loose", "tall"),
    "cloth": ("wool", "silk", "linen", "hemp"),
    "sort": ("price", "name", "age", "stars"),
}


def serve(site, entrance, make):
    def answer(handler):
        page = make(handler.path) if handler.path.startswith(entrance[:3]) else None
        handler.reply(page or b"no", 200 if page else 404)

    site.routes = {"/": html(entrance), **{path: html(text=path) for path in PRODUCTS}}
    site.default = answer


def number_in(path):
    return int(re.findall(r"\d+", path)[-1])


def some_products(path):
    return [f'<a href="{each}">{each}</a>' for each in Random(path).sample(PRODUCTS, 3)]


def endless(form, step=1, shows=lambda path: PRODUCTS, also=()):
    def make(path):
        number = number_in(path)
        links = [form.format(number + step), *(each.format(number) for each in also)]
        return html(*shows(path), *links, title=f"Page {number}", text=secrets.token_hex())

    return form.format(step), make


def facets_in_path(form, joint, is_sorted=True):
    def make(path):
        words = re.findall("[a-z]+", path)
        chosen = {name: word for word in words for name in FACETS if word in FACETS[name]}
        choices = [chosen | {name: value} for name in FACETS for value in FACETS[name]]
        order = sorted if is_sorted else list
        links = [joint.join(form.format(*pair) for pair in order(c.items())) for c in choices]
        menu = [f'<a href="/shop/{link}">{link}</a>' for link in links]
        return html(*menu, *some_products(path), title=" ".join(chosen.values()))

    return "/shop/", make


def facets_in_query(start, with_pages=False):
    def make(path):
        chosen = dict(parse_qsl(path.partition("?")[2]))
        choices = [chosen | {name: value} for name in FACETS for value in FACETS[name]]
        if with_pages:
            choices.append(chosen | {"page": int(chosen.get("page", 1)) + 1})
        links = ["/shop?" + urlencode(sorted(choice.items())) for choice in choices]
        return html(*links, *some_products(path), text=str(FACETS), title=str(chosen))

    return start, make


def calendar(form, days, first=date.min, last=date.max):
    def make(path):
        day = datetime.strptime(path, form).date()
        if not first <= day <= last:
            return None
        near = [(day + timedelta(days)).strftime(form), (day - timedelta(1)).strftime(form)]
        return html(*PRODUCTS, *near, title=f"{day:%B %Y}")

    return date(2026, 5, 1).strftime(form), make


def months_with_empty_days(path):
    year, month, *day = map(int, re.findall(r"\d+", path))
    if day:
        return html(title=f"Nothing on {path}")
    after = f"/cal/{year + month // 12}/{month % 12 + 1}"
    return html(*PRODUCTS, after, *(f"{path}/{n}" for n in range(1, 29)))


def many_lists(path):
    lists = [f"/tag/{name}/page/1" for name in ("tea", "mugs", "gifts")]
    after = re.sub(r"\d+", str(number_in(path) + 1), path)
    return html(*PRODUCTS, *lists, after, title=path)


def numbered_facets(path):
    chosen = dict(re.findall(r"f(\d)-v(\d)", path))
    choices = [sorted((chosen | {f: v}).items()) for f in "012345" for v in "01234"]
    links = ["/c/" + "".join(f"f{f}-v{v}/" for f, v in choice) for choice in choices]
    return html(*PRODUCTS, *links, title=path)


def tags(path):
    chosen = set(re.findall(r"t\d+", path))
    choices = [sorted(chosen ^ {f"t{n}"}) for n in range(20)]
    return html(*PRODUCTS, *("/find?tags=" + ",".join(each) for each in choices), title=path)


def cursor(path):
    return html(*PRODUCTS, "/more/" + md5(path.encode()).hexdigest())


def session_in_path(path):
    token = secrets.token_hex(16)
    return html(*PRODUCTS, f"/s/{token}/home", f"/s/{token}/about", title=path.split("/")[-1])


TRAPS = {
    "the same list": (endless("/blog/page/{}/"), "pagination"),
    "an empty list": (endless("/l/{}", shows=lambda p: PRODUCTS * (p == "/l/1")), "pagination"),
    "a shuffled list": (endless("/news/seite-{}.html", shows=some_products), "pagination"),
    "an offset": (endless("/list?skip={}", step=24), "pagination"),
    "print views": (endless("/list/{}", also=["/list/print/{}"]), "pagination"),
    "sorted pages": (endless("/l?sort=a&page={}", also=["/l?sort=b&page={}"]), "pagination"),
    "many lists": (("/tag/tea/page/1", many_lists), "pagination"),
    "months by name": (calendar("/events/%Y/%B", 31), "calendar"),
    "empty days": (("/cal/2026/5", months_with_empty_days), "calendar"),
    "the day first": (calendar("/on/%d-%m-%Y", 1), "calendar"),
    "a century": (calendar("/on/%Y/%m/%d", 1, date(1970, 1, 1), date(2070, 1, 1)), "calendar"),
    "only the past": (calendar("/on?d=%Y-%m-%d", 1, last=date(2026, 5, 9)), "calendar"),
    "numbered facets": (("/c/", numbered_facets), "facets"),
    "a cursor": (("/more/start", cursor), "tokens"),
    "a session in the path": (("/s/new/home", session_in_path), "session ids"),
    "name-value": (facets_in_path("{}-{}", "/"), "facets"),
    "name/value": (facets_in_path("{}/{}", "/"), "facets"),
    "values in any order": (facets_in_path("{1}", "/", is_sorted=False), "facets"),
    "values in one name": (facets_in_path("{1}", "+"), "facets"),
    "one facet with many values": (("/find?tags=", tags), "facets"),
    "a query": (facets_in_query("/shop"), "facets"),
    "a query with a fixed part": (facets_in_query("/shop?view=list"), "facets"),
    "a query with pages": (facets_in_query("/shop", with_pages=True), "facets"),
    "a full query": (facets_in_query("/shop?" + "&".join(f"{n}=any" for n in FACETS)), "facets"),
}


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_ends_soon_and_few_of_its_pages_are_listed(site, name):
    trap, word = TRAPS[name]
    serve(site, *trap)
    read = crawl(site, max_pages=6000)
    assert read.complete and read.codes == {"crawl-trap"} and word in read.messages
    assert set(PRODUCTS) <= set(read.paths)
    assert len(site.requests) < 700 and len(read.paths) < (70 if "with pages" in name else 45)


def test_a_trap_gives_the_same_at_any_pace(site):
    serve(site, *facets_in_path("{}-{}", "/"))
    fast, slow = crawl(site), crawl(site, concurrency=1)
    assert (fast.paths, fast.messages) == (slow.paths, slow.messages)


def test_an_audit_does_not_miss_the_pages_of_a_trap_in_the_sitemap(site):
    serve(site, *endless("/blog/page/{}/"))
    found = []
    sitemapconv.validate(site.url, crawl=True, on_finding=found.append)
    assert 0 < sum(each.code == "page-not-listed" and "/page/" in each.url for each in found) < 4


def chain(paths):
    """Pages that differ only in a number, and each link to the next."""
    pairs = zip(paths, [*paths[1:], paths[0]])
    return {path: html(after, title=f"Page {n}") for n, (path, after) in enumerate(pairs)}


def grid(form, *axes):
    """Each page links to those that differ from it in one respect."""
    return {
        form.format(*point): html(
            *(
                form.format(*point[:n], value, *point[n + 1 :])
                for n, axis in enumerate(axes)
                for value in axis
            )
        )
        for point in product(*axes)
    }


def hierarchy(url, *levels):
    """Each page links to those that have one more parameter."""
    if not levels:
        return {url: html(title=url)}
    (name, count), *rest = levels
    children = [f"{url}&{name}={n}" for n in range(count)]
    below = [hierarchy(child, *rest) for child in children]
    return {url: html(*children)} | {path: page for each in below for path, page in each.items()}


CHAPTERS = ["", *("".join(pair) + "/" for pair in product("abcdefg", repeat=2))]
HONEST = {
    "numbers": chain([f"/item/{n}" for n in range(150)]),
    "pages": chain([f"/list?page={n}" for n in range(150)]),
    "a countdown": chain([f"/page/{n}/" for n in range(150, 0, -1)]),
    "hashes": chain([f"/commit/{md5(bytes(n)).hexdigest()}" for n in range(150)]),
    "dated posts": chain([f"/2024/{n // 20 + 1}/post-{n}" for n in range(150)]),
    "daily figures": chain([f"/rates/{date(2024, 1, 1) + timedelta(n)}" for n in range(150)]),
    "verses": grid("/read?view=text&book={}&chapter={}", range(14), range(14)),
    "a hierarchy": hierarchy("/show?view=tree", ("group", 10), ("shelf", 10), ("item", 2)),
    "manuals": grid("/{}docs/{}{}", ["", "de/"], ["", "old/", "next/"], CHAPTERS),
}


@pytest.mark.parametrize("name", HONEST)
def test_an_honest_site_loses_nothing(site, name):
    pages = HONEST[name]
    site.routes = {"/": html(next(iter(pages))), **pages}
    read = crawl(site)
    assert (sorted(read.paths), read.codes) == (sorted(site.routes), set())


def test_a_server_may_answer_every_number_if_its_links_end(site):
    def make(path):
        number = number_in(path)
        return html(f"/page/{max(number - 1, 1)}", f"/page/{min(number + 1, 150)}", text=path)

    serve(site, "/page/1", make)
    read = crawl(site)
    assert (len(read.paths), read.codes) == (151, set())


@pytest.mark.parametrize("form", ["/list/{}/", "/list?page={}"])
def test_real_pages_before_an_endless_tail_are_kept(site, form):
    def make(path):
        number = number_in(path)
        if "item" in path:
            return html(title=f"Item {number}")
        items = [f"/list?item={2 * number + n}" for n in range(2) if number <= 90]
        return html(*items, form.format(number + 1))

    serve(site, form.format(1), make)
    read = crawl(site)
    assert (len(read.paths), read.codes) == (1 + 90 + 180, {"crawl-trap"})
