"""Turning bytes into text."""

import pytest
from helpers import E, Read, item, pages, read_every_way, rss
from server import reply


@pytest.mark.parametrize(
    ("label", "codec", "word"),
    [
        ("UTF-8", "utf-8-sig", "größe"),
        ("UTF-16", "utf-16", "größe😀"),
        ("UTF-16", "utf-16-be", "größe"),
        ("UTF-8", "utf-16-le", "größe"),
        ("UTF-8", "utf-32", "größe"),
        ("ISO-8859-1", "cp1252", "año’s"),
        ("windows-874", "cp874", "ข่าว/1"),
        ("ISO-8859-8-I", "iso8859_8", "חדשות"),
        ("ISO-8859-1", "utf-8", "größe"),
        ("us-ascii", "utf-8", "größe"),
        ("windows-1251", "cp1251", "новости"),
        ("windows-1251", "utf-8", "новости"),
        ("Shift_JIS", "cp932", "表示ゾ"),
        ("ISO-2022-JP", "iso2022_jp", "地図です"),
        ("cp850", "cp850", "größe"),
        ("gb2312", "gbk", "今日新闻"),
        ("no-such", "utf-8", "größe"),
        ("unicode_escape", "utf-8", "?\\x41"),
        ("zlib", "utf-8", "größe"),
    ],
)
def test_encodings(label, codec, word):
    text = pages("a", word, "z").decode().replace("UTF-8", label)
    assert read_every_way(text.encode(codec)).paths == ["a", word, "z"]


def test_one_bad_byte_garbles_no_other_entry():
    read = read_every_way(pages("größe", "gr\udcf6\udcdfe", "half\udcd0", "новости"))
    assert read.paths == ["größe", "новости"]
    codes = ("bytes-invalid", "url-damaged")
    assert {(p.code, p.line) for p in read.problems} == {(c, n) for c in codes for n in (4, 5)}


@pytest.mark.parametrize("codec", ["cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-8-sig"])
@pytest.mark.parametrize("word", ["Ñu", "é", "ação", "Þórður", "ÉTÉ", "l’œuvre"])
@pytest.mark.parametrize("head", ["", "URL;Title\n"])
@pytest.mark.slow
def test_unlabelled_lists_and_tables(head, word, codec):
    paths = [*map(str, range(3)), word, *map(str, range(3, 120)), word + "/2"]
    read = read_every_way((head + "".join(f"{E}/{path}\n" for path in paths)).encode(codec))
    assert (read.paths, read.complete) == (paths, True)


@pytest.mark.parametrize(
    ("codec", "name", "words"),
    [
        ("cp1252", "Windows-1252", "l’été à-la-mer"),
        ("cp1252", "Windows-1252", "€ ® «é»"),
        ("cp1251", "Windows-1251", "новости о-нас доставка"),
        ("gbk", "GBK", "今日新闻 关于我们"),
        ("cp932", "Shift_JIS", "ニュース 会社概要 お問い合わせ"),
    ],
)
@pytest.mark.parametrize("times", [1, 100])
def test_a_list_without_a_label_is_read_in_a_guessed_encoding(codec, name, words, times):
    paths = ["a", *words.split() * times]
    read = Read("".join(f"{E}/{path}\n" for path in paths).encode(codec))
    assert read.paths == paths
    (guess,) = [problem for problem in read.problems if problem.code == "encoding-guessed"]
    assert guess.line == 2
    assert name in guess.message


def test_the_callers_encoding_replaces_the_guess():
    read = Read(f"{E}/ειδήσεις\n".encode("cp1253"), encoding="cp1253")
    assert read.paths == ["ειδήσεις"]
    assert "encoding-guessed" not in read.codes


@pytest.mark.parametrize(("codec", "charset"), [("utf-16", "koi8-r"), ("koi8-r", "koi8-r")])
def test_a_byte_order_mark_beats_http_which_beats_the_declaration(site, codec, charset):
    body = pages("новости").decode().replace("UTF-8", "windows-1251").encode(codec)
    site.routes["/s.xml"] = reply(body, Content_Type=f"text/xml; charset={charset}")
    assert Read(site.url + "/s.xml").paths == ["новости"]


def test_a_replacement_character_that_the_document_holds_is_no_bad_byte():
    assert Read(rss(item("a", "<title>\ufffd</title>"))).codes == set()


@pytest.mark.parametrize("emoji", [b"\xed\xa0\xbd\xed\xb8\x89", b"\xed\xa0\xbd", b"\xf0\x9f\x98"])
def test_one_bad_emoji_garbles_no_letters(emoji):
    read = read_every_way(rss(item("a", "<title>Grüße * 한국</title>")).replace(b"*", emoji))
    assert read.entries[0].title.replace("\ufffd", "") == "Grüße  한국"
    assert read.codes == {"bytes-invalid"}


@pytest.mark.parametrize("padding", ["", "a", "aa"])
@pytest.mark.parametrize("codec", ["utf-8", "gbk"])
def test_the_sample_may_end_inside_a_character(padding, codec):
    title = f"地{padding}{'图' * 2000}"
    text = rss(item("a", f"<title>{title}</title>")).decode().replace("UTF-8", "gb2312")
    assert Read(text.encode(codec)).entries[0].title == title
