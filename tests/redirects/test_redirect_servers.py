"""The server formats, loaded into real nginx and Apache on loopback."""

import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import quote, unquote

import pytest

from sitemapconv import OptionError
from sitemapconv.jobs.redirects.rows import Redirect
from sitemapconv.jobs.redirects.servers import ServerFile
from sitemapconv.values.urls import encode_url, normalise

OLD, NEW = "https://old.example", "https://new.example"
MODULES = Path("/usr/lib/apache2/modules")
NGINX = """daemon off; master_process off; pid {0}/pid; error_log {0}/log; events {{}}
http {{ access_log off; client_body_temp_path {0}/t; proxy_temp_path {0}/t; scgi_temp_path {0}/t;
fastcgi_temp_path {0}/t; uwsgi_temp_path {0}/t;
server {{ listen 127.0.0.1:{1}; include {0}/rules; location / {{ return 404; }} }} }}"""
APACHE = """ServerName localhost
Listen 127.0.0.1:{1}
PidFile {0}/pid
ErrorLog {0}/log
DefaultRuntimeDir {0}
LoadModule mpm_prefork_module {2}/mod_mpm_prefork.so
LoadModule authz_core_module {2}/mod_authz_core.so
LoadModule rewrite_module {2}/mod_rewrite.so
DocumentRoot {0}/site
<Directory {0}/site>
AllowOverride All
</Directory>
IncludeOptional {0}/rules
"""
ODD = [
    *(f"/a{c}b" for c in " \"'$;{}\\()[]*+.^|<>&=:@,!~`%"),
    *"/$uri /${HOME} /$1 /%25{HTTP_HOST} /end\\ /café /%E6%9D%B1 /caf%E9 /%2541 /a%3Fb".split(),
    *"/a%23b /a%3Bb /a%2Bb /a%26b /a%0Ab /a%09b /a//b /a/b /a/b/ /A/b /a\\nb".split(),
    *"/?p=1 /?p=12 /?p=1&q=$x /q?a=%22;b /q?a=é /q?a=b+c /q?a=b%20c /q /?p='".split(),
    '/x"; } location /added { return 200; } location = "/y',
    '/x" [R]%0ARewriteRule ^ /added',
]


def file_for(server, moves, new=()):
    rows = [Redirect(OLD + o if o[0] == "/" else o, NEW + n, "given", "") for o, n in moves.items()]
    return ServerFile.of(server, rows, [*new, *(row.new for row in rows)])


@pytest.fixture(params=["nginx", "apache", "htaccess"])
def serve(request, tmp_path):
    """Starts a server with the rules for some moves, and gives a function that asks it."""
    name = "nginx" if request.param == "nginx" else "apache"
    program = shutil.which(name.replace("apache", "apache2"), path=os.defpath + ":/usr/sbin")
    if not program or (name == "apache" and not MODULES.is_dir()):
        pytest.skip(f"Debian's {name} is not installed")

    @contextmanager
    def started(moves, new=()):
        file = file_for(name, moves, new)
        (tmp_path / "site").mkdir()
        rules = "site/.htaccess" if request.param == "htaccess" else "rules"
        (tmp_path / rules).write_text(file.text, encoding="utf-8")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        template, flags = (
            (NGINX, ["-e", "stderr", "-c"]) if name == "nginx" else (APACHE, ["-X", "-f"])
        )
        (tmp_path / "conf").write_text(template.format(tmp_path, port, MODULES))
        server = subprocess.Popen([program, *flags, tmp_path / "conf"], start_new_session=True)

        def ask(path, host="old.example"):
            connection = HTTPConnection("127.0.0.1", port, timeout=20)
            connection.request("GET", path, headers={"Host": host})
            response = connection.getresponse()
            connection.close()
            return response.getheader("Location") if response.status == 301 else response.status

        try:
            # Each server writes this file once it listens.
            while not (tmp_path / "pid").exists():
                assert server.poll() is None, "the server refused its configuration"
                time.sleep(0.02)
            ask.unwritten = file.unwritten
            yield ask
        finally:
            server.kill()
            server.wait()

    return started


def test_every_odd_url_reaches_its_own_odd_target(serve):
    moves = {old: f"/to/{n}{old}" for n, old in enumerate(ODD)}
    with serve(moves) as ask:
        assert not ask.unwritten
        answers = {old: normalise(str(ask(encode_url(old)))) for old in moves}
        assert answers == {old: normalise(NEW + new) for old, new in moves.items()}
        for other in "/added /y / /axb /?p=123 /a/b/c /x/a/b /a/B".split():
            assert ask(other) == 404


def test_any_spelling_of_a_url_matches(serve):
    with serve({"/caf%c3%a9,s": "/a", "/?q=é,": "/b"}) as ask:
        assert ask("/caf%C3%A9%2Cs") == ask("/caf%c3%a9,s") == NEW + "/a"
        assert ask("/?q=%c3%a9%2C") == ask("/?q=%C3%A9,") == NEW + "/b"


def test_a_visitors_query_is_passed_on_unless_the_target_has_its_own(serve):
    with serve({"/a": "/x", "/b": "/y?n=1", "/c": "/z#part"}) as ask:
        assert ask("/a?utm=1%202") == NEW + "/x?utm=1%202"
        assert ask("/b?utm=1") == NEW + "/y?n=1"
        assert ask("/c?utm=1") == NEW + "/z#part"


def test_no_rule_hides_a_page_of_the_new_site(serve):
    with serve({"/shop": "/x", "/Page": "/y"}, [OLD + "/shop?page=2", OLD + "/page"]) as ask:
        assert (ask("/shop"), ask("/shop?page=2"), ask("/page")) == (NEW + "/x", 404, 404)


def test_each_old_host_has_its_own_rules(serve):
    with serve({"https://a.example/p": "/a", "https://b.example/p": "/b"}) as ask:
        assert ask("/p", "a.example") == ask("/p", "www.a.example:80") == NEW + "/a"
        assert (ask("/p?x", "b.example"), ask("/p", "c.example")) == (NEW + "/b?x", 404)


def test_what_cannot_be_expressed_is_named_and_the_rest_still_loads(serve):
    bad = ["/#!/app", "/a/../b", "/a/%2e/b", "/nul%00", "/" + "x" * 5000, "http://old.example/ok"]
    moves = {"/ok": "/fine", "/a%2Fb": "/slash"} | {old: f"/{n}" for n, old in enumerate(bad)}
    with serve(moves) as ask:
        named = {url.removeprefix(OLD) for url in ask.unwritten}
        assert named - {"/a%2Fb"} == set(bad)
        assert ask("/ok") == NEW + "/fine"
        assert ask("/a%2Fb") == (404 if "/a%2Fb" in named else NEW + "/slash")


@pytest.mark.parametrize("server", ["nginx", "apache", "netlify"])
def test_a_change_of_scheme_alone_would_loop_and_is_not_written(server):
    file = file_for(server, {"http://new.example/a": "/a"})
    assert (file.written, list(file.unwritten)) == (0, ["http://new.example/a"])


def test_netlify_has_one_line_of_plain_fields_for_each_redirect():
    file = file_for("netlify", {"/a b#": "/1", '/é $;"': "/t/:id", "/?p=1&q=2": "/x", "/a": "/y"})
    assert file.text.splitlines()[1:] == [
        f"/ p=1 q=2 {NEW}/x 301!",
        f"/{quote('é ')}$;%22 {NEW}/t/%3Aid 301",
        f"/a {NEW}/y 301",
    ]
    moves = {old: f"/to/{n}{old}" for n, old in enumerate(ODD)}
    file = file_for("netlify", moves)
    lines = [line.split(" ") for line in file.text.splitlines()[1:]]
    assert len(lines) + len(file.unwritten) == len(ODD)
    targets = {unquote(NEW + new) for old, new in moves.items() if OLD + old not in file.unwritten}
    assert {unquote(line[-2]) for line in lines} == targets


@pytest.mark.parametrize("old", ["/a*", "/a/:b", "/a?flag", "/a?b=:c", "/live"])
def test_netlify_names_what_it_would_misread(old):
    file = file_for("netlify", {old: "/x"}, [OLD + "/live/"])
    assert (file.written, list(file.unwritten)) == (0, [OLD + old])


def test_an_unknown_server_is_refused():
    with pytest.raises(OptionError, match="nginx, apache, netlify"):
        file_for("iis", {})
