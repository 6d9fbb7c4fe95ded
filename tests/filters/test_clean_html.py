import pytest
from helpers import E, Read, written

from sitemapconv import Entry


def cleaned(html, **fields):
    entry = Entry(f"{E}/blog/a?x=1&y=2", summary=html, html=["summary"], **fields)
    data, report = written([entry], "jsonl", clean_html=True)
    return Read(data).entries[0], dict(report.losses)


def test_links_become_absolute_and_nothing_else_changes():
    entry, losses = cleaned('<a href="b">é &amp; ]]></a><img src="/i.png" />', content="<script>")
    assert entry.summary == f'<a href="{E}/blog/b">é &amp; ]]&gt;</a><img src="{E}/i.png" />'
    assert (entry.content, entry.loc, losses) == ("<script>", f"{E}/blog/a?x=1&y=2", {})


@pytest.mark.parametrize(
    "html",
    [
        "<script>alert(1)</script>",
        '<img src=x onerror="alert(1)">',
        '<a href="javascript:alert(1)">a</a>',
        '<a href=" java\tscript:alert(1)">a</a>',
        '<iframe src="https://example.com/alert"></iframe>',
        '</summary><summary type="html"><svg onload=alert(1)>',
        '<svg><a xlink:href="javascript:alert(1)"><set to="javascript:alert(1)"/></a></svg>',
        '<form action="javascript:alert(1)"><button>a</button></form>',
    ],
)
def test_what_could_run_is_removed_and_counted(html):
    entry, losses = cleaned(f"<p>Text</p>{html}")
    assert entry.summary.startswith("<p>Text</p>") and "alert" not in entry.summary
    assert losses["summary"] >= 1


def test_text_that_looks_wrongly_decoded_stays_as_it_is():
    entry, losses = cleaned("<p>Ã©</p><!-- <!--")
    assert (entry.summary, losses) == ("<p>Ã©</p>", {})


def test_nothing_is_lost_after_the_end_tag_of_a_page():
    assert cleaned("<p>a</p></body></html><p>b</p>")[0].summary == "<p>a</p><p>b</p>"


def test_text_that_names_a_file_stays_text(folder):
    (folder / "a.txt").write_text("secret")
    assert cleaned("a.txt")[0].summary == "a.txt"
    assert cleaned("<script>x</script>")[0].html == ()
