"""Dates, numbers and URLs."""

import pickle
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from helpers import E, Read, run, url, urlset

import sitemapconv
from sitemapconv.values.dates import format_w3c
from sitemapconv.values.text import html_to_text
from sitemapconv.values.urls import clean_url, encode_url, encode_urls, normalise, normalise_all


@pytest.mark.parametrize(
    ("text", "expected", "code"),
    [
        ("2024-05-01", "2024-05-01", None),
        ("2024-05-01T14:30:05.1234567-03:30", "2024-05-01T14:30:05.123456-03:30", None),
        ("2024-05-01T00:00:00Z", "2024-05-01T00:00:00+00:00", None),
        ("2024-05", "2024-05-01", "date-form"),
        ("2024-03-09+01:00", "2024-03-09", "date-form"),
        ("2024-5-1", "2024-05-01", "date-form"),
        ("2024/05/01", "2024-05-01", "date-form"),
        ("20240501", "2024-05-01", "date-form"),
        ("2024-05-01 14:30:05", "2024-05-01T14:30:05+00:00", "date-no-zone"),
        ("2024-05-01 14:30:05+02", "2024-05-01T14:30:05+02:00", "date-form"),
        ("2024-05-01 14:30:05 UTC", "2024-05-01T14:30:05+00:00", "date-form"),
        ("2024-05-01 14:30:05.5 +0200 CEST", "2024-05-01T14:30:05.500000+02:00", "date-form"),
        ("2024-05-01t9:05:00z", "2024-05-01T09:05:00+00:00", "date-form"),
        ("2024-05-01T14:30:05+02:00[Europe/Paris]", "2024-05-01T14:30:05+02:00", "date-form"),
        ("2024-05-01T24:00:00Z", "2024-05-02T00:00:00+00:00", "date-form"),
        ("2016-12-31T23:59:60Z", "2016-12-31T23:59:59+00:00", "date-form"),
        ("Wed, 01 May 2024 09:00:00 -0000", "2024-05-01T09:00:00+00:00", "date-form"),
        ("Wednesday, 1 September 24 9:00 CEST", "2024-09-01T09:00:00+02:00", "date-form"),
        ("Mi, 01 May 2024 09:00:00 PDT", "2024-05-01T09:00:00-07:00", "date-form"),
        ("Wed May  1 09:00:00 EDT 2024", "2024-05-01T09:00:00-04:00", "date-form"),
        ("May 1st, 2024 at 12:15 AM GMT+5:30", "2024-05-01T00:15:00+05:30", "date-form"),
        ("1 March 2024", "2024-03-01", "date-form"),
        ("01-Mar-2024", "2024-03-01", "date-form"),
        ("25.12.2024", "2024-12-25", "date-form"),
        ("12/25/2024 3:00:00 PM", "2024-12-25T15:00:00+00:00", "date-no-zone"),
        ("04/04/2024", "2024-04-04", "date-form"),
        ("1714573805", "2024-05-01T14:30:05+00:00", "date-form"),
        ("Wed, 01 May 2024 09:00:00 IST", "2024-05-01", "date-zone-unknown"),
        ("2024-05-01 09:00 America/New_York", "2024-05-01T09:00:00-04:00", "date-form"),
        ("2024-01-01T09:00:00[Europe/Paris]", "2024-01-01T09:00:00+01:00", "date-form"),
        ("2024-01-01T09:00:00+05:00[Europe/Paris]", "2024-01-01T09:00:00+05:00", "date-form"),
        ("2024-01-01 09:00 Etc/GMT+5", "2024-01-01T09:00:00-05:00", "date-form"),
        ("2024-01-01 09:00 America/Port-au-Prince", "2024-01-01T09:00:00-05:00", "date-form"),
        ("2024-10-27 02:30 Europe/Berlin", "2024-10-27", "date-zone-unknown"),
        ("2024-05-01 09:00 Europe/Atlantis", "2024-05-01", "date-zone-unknown"),
        ("Dienstag, 5. März 2024 um 10:30 Uhr", "2024-03-05T10:30:00+00:00", "date-no-zone"),
        ("Di, 05 Mrz 2024 10:30:00 MEZ", "2024-03-05T10:30:00+01:00", "date-form"),
        ("jeudi 1er août 2024 à 10h30", "2024-08-01T10:30:00+00:00", "date-no-zone"),
        ("mié., 04 dic. 2024 10:30:00 +0100", "2024-12-04T10:30:00+01:00", "date-form"),
        ("terça-feira, 5 de março de 2024", "2024-03-05", "date-form"),
        ("gio, 06 giu 2024 10.30.00 +0200", "2024-06-06T10:30:00+02:00", "date-form"),
        ("Sáb, 05 Out 2024 10:30:00 -0300", "2024-10-05T10:30:00-03:00", "date-form"),
        ("di, 05 mrt 2024 10:30:00 +0100", "2024-03-05T10:30:00+01:00", "date-form"),
        ("5 juil. 2024", "2024-07-05", "date-form"),
        ("Вт, 06 фев 2024 10:30:00 +0300", "2024-02-06T10:30:00+03:00", "date-form"),
        ("5 мая 2024 г., 10:30", "2024-05-05T10:30:00+00:00", "date-no-zone"),
        ("Çar, 07 Şub 2024 10:30:00 +0300", "2024-02-07T10:30:00+03:00", "date-form"),
        ("5 KASIM 2024", "2024-11-05", "date-form"),
        ("Τρί, 06 Φεβ 2024 10:30:00 +0200", "2024-02-06T10:30:00+02:00", "date-form"),
        ("火, 05 3月 2024 10:30:00 +0900", "2024-03-05T10:30:00+09:00", "date-form"),
        ("2024年3月5日", "2024-03-05", "date-form"),
        ("2024년 3월 5일 10:30", "2024-03-05T10:30:00+00:00", "date-no-zone"),
        ("2024. március 5.", "2024-03-05", "date-form"),
        ("5 मार्च 2024", "2024-03-05", "date-form"),
        ("5. maaliskuuta 2024", "2024-03-05", "date-form"),
        ("wtorek, 5 listopada 2024", "2024-11-05", "date-form"),
        ("subota, 5. listopada 2024", "2024-10-05", "date-form"),
        ("5 listopada 2024", None, "date-invalid"),
        ("5 jui 2024", None, "date-invalid"),
        ("25.03.2024 9.26", "2024-03-25T09:26:00+00:00", "date-no-zone"),
        ("2024-03-14T09.26.53.250+02.00", "2024-03-14T09:26:53.250000+02:00", "date-form"),
        ("2024-03-05T1030Z", "2024-03-05T10:30:00+00:00", "date-form"),
        ("Di, 05.03.2024 10.30.00", None, "date-ambiguous"),
        ("2024-05-01UTC10:00:00", "2024-05-01T10:00:00+00:00", "date-form"),
        ("2024-05-01CEST10:00:00", "2024-05-01T10:00:00+02:00", "date-form"),
        ("2024-05-01IST10:00:00+05:30", "2024-05-01T10:00:00+05:30", "date-form"),
        ("May 1, 2024, 10 p.m.", "2024-05-01T22:00:00+00:00", "date-no-zone"),
        ("Sept. 1, 2024, noon", "2024-09-01T12:00:00+00:00", "date-no-zone"),
        ("03/04/2024", None, "date-ambiguous"),
        ("13/04/24", None, "date-ambiguous"),
        ("0001-01-01T00:00:00Z", None, "date-zero"),
        ("0000-00-00 00:00:00", None, "date-zero"),
        ("Mon, 30 Nov -0001 00:00:00 +0000", None, "date-zero"),
        ("2024-02-30", None, "date-invalid"),
        ("2024-W18-3", None, "date-invalid"),
        ("2024-05-01T25:00:00Z", None, "date-invalid"),
        ("Invalid Date", None, "date-invalid"),
    ],
)
def test_date(text, expected, code):
    read = Read(urlset(url("a", f"<lastmod>{text}</lastmod>")))
    lastmod = read.entries[0].lastmod
    assert (lastmod and format_w3c(lastmod), read.codes) == (expected, {code} - {None})


@pytest.mark.parametrize(("order", "month"), [("dmy", 4), ("mdy", 3)])
def test_date_order_settles_an_ambiguous_date(order, month):
    assert (
        Read(urlset(url("a", "<lastmod>03/04/2024</lastmod>")), date_order=order)
        .entries[0]
        .lastmod.month
        == month
    )


def test_dates_do_not_depend_on_the_machine():
    data = urlset(url("a", "<lastmod>1 May 2024 14:30</lastmod>"))
    done = run("-t", "rss", input=data, env={"TZ": "Pacific/Auckland", "LC_ALL": "de_DE.UTF-8"})
    assert "<pubDate>Wed, 01 May 2024 14:30:00 +0000</pubDate>" in done.out


def test_a_day_stays_a_day_through_pickling_and_compares_with_times():
    (entry,) = pickle.loads(
        pickle.dumps(Read(urlset(url("a", "<lastmod>2024-05-01</lastmod>"))).entries)
    )
    assert sitemapconv.is_date_only(entry.lastmod)
    assert entry.lastmod < datetime(2024, 5, 1, 0, 1, tzinfo=UTC)
    with pytest.raises(AttributeError):
        entry.loc = "other"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (".5", 0.5),
        ("1", 1.0),
        ("0,80", 0.8),
        ("1e-1", 0.1),
        ("\xa00.3", 0.3),
        ("1.1", None),
        ("-1", None),
        ("NaN", None),
        ("1_0", None),
        ("high", None),
    ],
)
def test_priority(text, expected):
    assert Read(urlset(url("a", f"<priority>{text}</priority>"))).entries[0].priority == expected


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("95", 95),
        ("4:12", 252),
        ("01:04:12", 3852),
        ("PT4M12S", 252),
        ("95.4", 95),
        ("long", None),
        ("9" * 5000, None),
    ],
)
def test_duration(text, seconds):
    video = (
        "<video:video><video:title>t</video:title><video:duration>"
        f"{text}</video:duration></video:video>"
    )
    assert Read(urlset(url("a", video))).entries[0].videos[0].duration == seconds


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        (f"{E}/a b/ü?q=%C3%BC&x=%fc", f"{E}/a%20b/%C3%BC?q=%C3%BC&x=%fc"),
        (f"{E}/100%/%zz", f"{E}/100%25/%25zz"),
        (f'{E}/a[1]?b=<c>"|#x#y', f"{E}/a%5B1%5D?b=%3Cc%3E%22%7C#x%23y"),
        ("https://straße.example/", "https://xn--strae-oqa.example/"),
        ("http://[2001:db8::1]:8080/a", "http://[2001:db8::1]:8080/a"),
        ("https://exam\xadple.com/", f"{E}/"),
        ("https://ＥXAMPLE。com/", f"{E}/"),
        ("https://a_b.bücher.example/", "https://a_b.xn--bcher-kva.example/"),
        ("http://example.com:/a", "http://example.com/a"),
    ],
)
def test_a_url_is_encoded_once(given, expected):
    assert encode_url(given) == encode_url(expected) == expected
    assert list(encode_urls([given, E])) == [expected, E]


def test_spellings_of_one_url_are_one():
    spellings = [f"{E}/ü~", "HTTPS://Example.COM:443/%c3%bc%7e"]
    assert set(normalise_all(spellings)) == {f"{E}/%C3%BC~"}
    assert normalise(E) == f"{E}/" and normalise(f"{E}/a%2Fb") != normalise(f"{E}/a/b")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ('<img alt="1 > 0">Hi', "Hi"),
        ("<p>One</p><p>t<b>w</b>o<br>three", "One two three"),
        ("a<script>if (x<y) z()</script>b<!-- c -->d", "abd"),
        ("1 < 2 &amp; Q&A &#146;", "1 < 2 & Q&A ’"),
        ("", ""),
    ],
)
def test_the_text_of_html(markup, text):
    assert html_to_text(markup) == text


@pytest.mark.parametrize("base", [None, "https://example.org/"])
@pytest.mark.parametrize("prefix", ["/", "//", "./", "../../"])
def test_a_slash_before_a_whole_url_is_no_relative_path(prefix, base):
    assert clean_url(prefix + "https://example.com/a", base) == (
        "https://example.com/a",
        "url-prefixed",
    )
    assert clean_url(prefix + "https:/example.com/a", base) == (None, "url-invalid")


def test_a_url_further_on_in_a_path_stays_there():
    path = "/web/2024/https://example.org/"
    assert clean_url(path, "https://example.com/") == ("https://example.com" + path, "url-relative")


def test_english_months_need_no_locale_data():
    code = (
        "import sys; from sitemapconv.values.kinds import DATE;"
        "assert DATE.read('5 Sept. 2024')[0].month == 9 and 'babel' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
