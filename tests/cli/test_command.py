"""The command, run as a process."""

import gzip
import json
import os
import signal
import stat
import subprocess

import pytest
from helpers import COMMAND, SAMPLES, E, Read, index, item, pages, rss, run, url, urlset

from sitemapconv.cli.app import COMMANDS
from sitemapconv.cli.sources import as_source

FEED = SAMPLES / "feed.rss"


def test_a_feed_becomes_a_sitemap_and_the_losses_are_named():
    done = run(FEED, "-t", "xml")
    assert (done.returncode, len(Read(done.stdout).entries)) == (0, 3)
    assert done.err.startswith("warning: xml cannot hold title (3 entries), summary (2 entries)")
    assert done.err.count("\n") == 1
    assert (
        "feed.title" in run(FEED, "-t", "xml", "-v").err and run(FEED, "-t", "xml", "-q").err == ""
    )


def test_what_the_output_implies_is_no_loss():
    data = rss(
        item("a", f"<guid>{E}/a</guid><pubDate>Wed, 01 May 2024 09:00:00 GMT</pubDate>"), head=""
    )
    assert run("-t", "xml", "--strict", input=data).returncode == 0


def test_stdin_gzip_and_several_sources(folder):
    (folder / "b").write_bytes(pages("b"))
    assert run("-", "b", "b", input=gzip.compress(pages("a"))).out == f"{E}/a\n{E}/b\n{E}/b\n"
    assert gzip.decompress(run("convert", "b", "--gzip").stdout) == f"{E}/b\n".encode()


@pytest.mark.parametrize(
    ("name", "format"),
    [
        ("s.xml", "xml"),
        ("s.XML.gz", "xml"),
        ("atom.xml", "atom"),
        ("rss.xml", "rss"),
        ("u.txt", "txt"),
        ("f.rss", "rss"),
        ("s.jsonl.gz", "jsonl"),
        ("s.csv", "csv"),
    ],
)
@pytest.mark.slow
def test_the_name_gives_the_format_and_the_same_input_the_same_bytes(folder, name, format):
    assert run(FEED, "-o", name).err.endswith(f"wrote 3 URLs to {name}\n")
    data = (folder / name).read_bytes()
    assert (Read(data).reader.format, data[:2] == b"\x1f\x8b") == (format, name.endswith(".gz"))
    run(FEED, "-o", name)
    assert (folder / name).read_bytes() == data and os.listdir() == [name]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing.rss", "-o", "old.xml"], "missing.rss: no such file"),
        ([FEED, "missing.xml", "-o", "old.xml"], "missing.xml: no such file"),
        ([".", "-o", "old.xml"], "folder"),
        (["page.html", "-t", "xml", "-o", "old.xml"], "HTML page"),
        (["ftp://example.com/s.xml"], "only http and https"),
        ([FEED, "-o", "no/such/s.xml"], "no folder"),
        ([FEED, "-o", "."], "folder"),
        ([FEED, "-o", "feed.xml"], "-t"),
        ([FEED, "-o", "out.dat"], "-t"),
        ([FEED, "-o", "old.xml"], "holds rss"),
        ([FEED, "-t", "yaml"], "yaml"),
        ([FEED, "-f", "xml"], "is rss, not xml"),
        ([FEED, "--drop", "loc"], "cannot be dropped"),
        ([FEED, "--since", "soon"], "7d"),
        ([FEED, "--encoding", "klingon"], "unknown encoding"),
        ([FEED, "--include", "a\\"], "regular expression"),
        ([FEED, "--report", "no/r.json", "-t", "rss", "-o", "old.xml"], "no folder"),
        ([FEED, "--no-such"], "--no-such"),
        ([SAMPLES / "sitemap-index.xml", "--no-follow", "-t", "xml"], "-t index"),
    ],
)
@pytest.mark.slow
def test_what_cannot_be_done_gets_one_line_and_changes_nothing(folder, arguments, words):
    (folder / "old.xml").write_bytes(rss())
    (folder / "page.html").write_text("<html><body>")
    done = run(*arguments)
    assert (done.returncode, done.out, done.err.count("\n")) == (2, "", 1) and words in done.err
    assert (
        sorted(os.listdir()) == ["old.xml", "page.html"]
        and (folder / "old.xml").read_bytes() == rss()
    )


def test_strict_writes_no_file_and_the_report_says_why(folder):
    assert run(FEED, "-o", "s.xml", "--strict", "--report", "r.json").returncode == 1
    assert os.listdir() == ["r.json"]
    assert json.loads((folder / "r.json").read_text())["losses"]["title"] == 3


def test_problems_are_grouped_with_their_places():
    done = run(input=urlset(url("a"), *["<url/>"] * 500))
    assert done.returncode == 3
    assert (
        done.err.splitlines()[0] == "warning: <stdin>:4: an entry has no URL, and was skipped "
        "[url-missing] (500 times, also <stdin>:5, <stdin>:6)"
    )


def test_no_entries_give_an_empty_document_that_says_so():
    done = run("-t", "xml", input=urlset())
    assert (done.returncode, Read(done.stdout).reader.format) == (
        0,
        "xml",
    ) and "no entries" in done.err


def test_the_output_may_be_the_input_and_keeps_its_permissions_and_links(folder):
    (folder / "real.xml").write_bytes(pages("a&b"))
    (folder / "real.xml").chmod(0o640)
    (folder / "s.xml").symlink_to("real.xml")
    assert run("s.xml", "-o", "s.xml").returncode == 0
    assert b"a&amp;b" in (folder / "real.xml").read_bytes() and (folder / "s.xml").is_symlink()
    assert stat.S_IMODE((folder / "real.xml").stat().st_mode) == 0o640
    run("s.xml", "-o", "new.xml", umask=0o022)
    assert stat.S_IMODE((folder / "new.xml").stat().st_mode) == 0o644


@pytest.mark.parametrize(("data", "partial"), [(pages("a", "b")[:-20], ["a"]), (urlset(), [])])
def test_a_partial_or_empty_result_does_not_replace_a_file(folder, data, partial):
    (folder / "s.xml").write_bytes(pages("old"))
    done = run("-o", "s.xml", input=data)
    assert done.returncode == 3 and "s.partial.xml" in done.err
    assert (Read("s.xml").paths, Read("s.partial.xml").paths) == (["old"], partial)
    run("-o", "s.xml", "--allow-incomplete", input=data)
    assert Read("s.xml").paths == partial


def test_skipped_entries_hold_a_file_back_even_in_place(folder):
    (folder / "s.xml").write_bytes(old := urlset(url("a"), *["<url><loc>/b</loc></url>"] * 999))
    assert run("s.xml", "-o", "s.xml").returncode == 3
    assert ((folder / "s.xml").read_bytes(), Read("s.partial.xml").paths) == (old, ["a"])


@pytest.mark.parametrize(
    ("word", "source"),
    [
        ("example.com", "https://example.com"),
        ("shop.example.co.uk/docs/", "https://shop.example.co.uk/docs/"),
        ("127.0.0.1:8000", "http://127.0.0.1:8000"),
        *(
            (w, w)
            for w in (
                "feed.rss",
                "sitemap.xml.gz",
                "urls.list",
                "sitemap.xml.1",
                "out/sitemap.xml",
                "sitemap",
            )
        ),
    ],
)
def test_a_missing_file_is_never_a_domain(folder, word, source):
    assert as_source(word) == source


def test_a_closed_pipe_ends_quietly(folder):
    (folder / "big").write_bytes(pages(*map(str, range(50_000))))
    with subprocess.Popen(
        [*COMMAND, "big"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.readline()
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_output_flows_before_the_input_ends_and_ctrl_c_is_quiet():
    pipe = subprocess.PIPE
    with subprocess.Popen(
        COMMAND,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        bufsize=0,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdin.write(pages("a")[:-10])
        assert process.stdout.readline() == f"{E}/a\n".encode()
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == (b"", 130)


def test_a_closed_stdout_is_an_error_only_if_it_is_needed(folder):
    def without_stdout(*arguments):
        return run(FEED, *arguments, preexec_fn=lambda: os.close(1))

    assert without_stdout("-o", "out.txt").returncode == 0 and (folder / "out.txt").read_text()
    assert without_stdout().returncode == 2


def test_a_full_stdout_is_an_error():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([*COMMAND, FEED], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)


@pytest.mark.slow
def test_version_and_completion():
    assert run("--version").out.startswith("sitemapconv 3.")
    assert "complete" in run(env={"_SITEMAPCONV_COMPLETE": "bash_source"}).out
    for words, expected in (
        ("val", "validate"),
        ("feed.rss -t at", "atom"),
        ("stats --ht", "--html"),
        ("--stri", "--strict"),
    ):
        env = {
            "_SITEMAPCONV_COMPLETE": "bash_complete",
            "COMP_WORDS": f"sitemapconv {words}",
            "COMP_CWORD": str(len(words.split())),
        }
        assert run(env=env).out == f"plain,{expected}\n"


@pytest.mark.parametrize("name", COMMANDS)
def test_the_help_fits_one_screen_and_begins_with_an_example(name):
    lines = run(name, "--help", env={"COLUMNS": "80"}).out.splitlines()
    assert len(lines) <= 40 and lines[2].strip() == "Examples:"


def test_the_list_of_sites_names_sources_each_with_its_own_header(sites, folder):
    one, two = sites(), sites()
    one.routes["/sitemap.xml"], two.routes["/sitemap.xml"] = pages("a"), pages("b")
    (folder / "sites.txt").write_text(f"# Shops\n{one.url} X-Key: hush\n\n{two.url[7:]}\n")
    assert run("--sites", "sites.txt").out == f"{E}/a\n{E}/b\n"
    assert "2 documents, 2 URLs" in run("tree", "--sites", "sites.txt").out
    assert len(json.loads(run("stats", "--sites", "sites.txt", "--json").out)) == 2
    assert "2 URLs of 2 documents" in run("validate", "--sites", "sites.txt").err
    sent = [{request[1]["X-Key"] for request in site.requests} for site in (one, two)]
    assert sent == [{"hush"}, {None}]
    assert "secret to all" in run("--sites", "sites.txt", "-H", "X-Key: hush").err


def test_twice_verbose_logs_each_request(site):
    site.routes["/s.xml"] = pages("a")
    logs = [run(site.url + "/s.xml", flag).err for flag in ("-v", "-vv")]
    assert [f"GET {site.url}/s.xml" in log for log in logs] == [False, True]


def test_a_command_has_only_the_options_that_act_on_it():
    texts = {name: run(name, "--help-all").out for name in ("convert", "diff", "tree")}
    assert ["--unique" in text for text in texts.values()] == [True, False, False]
    assert all("Network:" in text for text in texts.values())
    assert run("diff", "--help-limits").out.count("--max-") == 11
    done = run("tree", FEED, "--unique")
    assert done.returncode == 2 and "--unique does not apply to tree" in done.err


@pytest.mark.parametrize(
    "command",
    [
        ["diff", FEED, "-", "-o", "old.csv"],
        ["diff", FEED, "-", "--html", "old.html"],
        ["stats", "-", "--html", "old.html"],
    ],
)
@pytest.mark.slow
def test_no_incomplete_result_replaces_a_file_unless_that_is_allowed(folder, command):
    (old := folder / command[-1]).write_text("kept")
    data = urlset(url("a"), "<url/>")
    assert (run(*command, input=data).returncode, old.read_text()) == (3, "kept")
    assert old.with_stem("old.partial").exists()
    assert run(*command, "--allow-incomplete", input=data).returncode == 3
    assert old.read_text("utf-8") != "kept"


@pytest.mark.parametrize("child", ["a.xml", "b.csv"])
@pytest.mark.parametrize(
    "command",
    [
        ["i.xml", "--report"],
        ["tree", "i.xml", "--report"],
        ["validate", "i.xml", "--report"],
        ["diff", FEED, "i.xml", "--html"],
        ["stats", "i.xml", "--html"],
        ["diff", FEED, "i.xml", "-t", "csv", "-o"],
    ],
)
@pytest.mark.slow
def test_no_report_replaces_the_child_of_an_index(folder, command, child):
    children = {"a.xml": pages("a"), "b.csv": f"url,title\n{E}/b,B\n".encode()}
    for name, data in {**children, "i.xml": index(*(f"{E}/{n}" for n in children))}.items():
        (folder / name).write_bytes(data)
    assert run(*command, child).returncode == 2
    assert (folder / child).read_bytes() == children[child]


def test_a_report_replaces_no_part_of_the_output(folder):
    assert run(FEED, "-o", "s.xml", "--max-urls", 2, "--report", "s-1.xml").returncode == 2
    assert len(Read("s.xml").entries) == 3


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (["diff", FEED, "big", "--html", "out"], 1),
        (["validate", "big", "--json", "--report", "out"], 1),
        (["big", "--report", "out"], 0),
    ],
)
def test_a_closed_pipe_costs_no_file_and_no_status(folder, command, status):
    (folder / "big").write_bytes(pages(*(f"{n}&" for n in range(9000))))
    with subprocess.Popen([*COMMAND, *command, "-q"], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.wait() == status
    assert (folder / "out").stat().st_size


@pytest.mark.parametrize("command", ["tree", "stats", "validate"])
def test_a_pipe_gets_utf8_whatever_the_systems_encoding_is(folder, command):
    (folder / "i.xml").write_bytes(index(f"{E}/a.xml"))
    (folder / "a.xml").write_bytes(pages("地図/a"))
    done = run(command, "i.xml", env={"PYTHONIOENCODING": "cp1252"})
    assert done.returncode == 0 and not done.stdout.decode().isascii()


def test_a_pattern_that_the_shell_left_alone_names_its_files(folder):
    for name in "ba":
        (folder / f"{name}.xml").write_bytes(pages(f"{name}.xml"))
    assert run("*.xml", "--include", "*.xml").out == f"{E}/a.xml\n{E}/b.xml\n"
    assert "no such file" in run("*.rss").err


@pytest.mark.parametrize("password", ["s3cret", "s3/cret", "s3'cr\\et"])
@pytest.mark.parametrize("before", [["diff", FEED, FEED], [FEED, "-t"], [FEED, "--since"]])
@pytest.mark.slow
def test_no_error_shows_a_password(before, password):
    done = run(*before, f"https://me:{password}@example.com/")
    assert done.returncode == 2 and "example.com" in done.err and "s3" not in done.err


@pytest.mark.parametrize(
    "command", [[FEED], ["diff", FEED, "a"], ["validate", "a"], ["redirects", FEED, "a"]]
)
@pytest.mark.slow
def test_a_dash_is_stdout_and_gets_what_a_file_would(folder, command):
    (folder / "a").write_bytes(pages("a", "a"))
    for format, chosen in (("txt", []), ("csv", ["-t", "csv"])):
        assert f"out.{format}\n" in run(*command, "-o", f"out.{format}").err
        data = (folder / f"out.{format}").read_bytes()
        assert data and run(*command, *chosen, "-o", "-").stdout == data
    assert sorted(os.listdir()) == ["a", "out.csv", "out.txt"]


def test_a_dash_is_stdout_for_the_report_too(folder):
    assert json.loads(run(FEED, "-o", "s.xml", "--report", "-").out)["entries"] == 3
    assert os.listdir() == ["s.xml"]


def test_a_value_or_a_source_may_look_like_a_flag(folder):
    (folder / "-q").write_bytes(pages("a"))
    assert "<title>-t</title>" in run("--title", "-t", "-t", "rss", "--", "-q").out


@pytest.mark.slow
def test_a_terminal_shows_how_many_pages_are_checked(site):
    site.default, site.latency = b"<html>", 0.3
    site.routes["/s.xml"] = pages(*(f"{site.url}/{name}" for name in "abcd"))
    ours, theirs = os.openpty()
    arguments = ["validate", site.url + "/s.xml", "--pages", "--concurrency", "1"]
    subprocess.run([*COMMAND, *arguments], stderr=theirs, env=os.environ | {"TERM": "xterm"})
    screen = os.read(ours, 2**16)
    for end in (ours, theirs):
        os.close(end)
    assert b"of 4 pages checked" in screen and b" left" in screen


def test_a_plain_conversion_spares_what_click_imports_for_its_errors():
    imports = run(FEED, "-t", "xml", env={"PYTHONPROFILEIMPORTTIME": "1"}).err.split()
    assert "click" in imports and "difflib" not in imports
