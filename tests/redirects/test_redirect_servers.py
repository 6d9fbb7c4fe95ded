"""The server formats, loaded into real nginx and Apache on loopback."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path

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
server {{ listen 127.0.0.1:{1}; root {0}/site; include {0}/rules; {3} }} }}"""
APACHE = """ServerName localhost
Listen 127.0.0.1:{1}
PidFile {0}/pid
ErrorLog {0}/log
DefaultRuntimeDir {0}
LoadModule mpm_prefork_module {2}/mod_mpm_prefork.so
LoadModule authz_core_module {2}/mod_authz_core.so
LoadModule rewrite_module {2}/mod_rewrite.so
LoadModule dir_module {2}/mod_dir.so
LoadModule mime_module {2}/mod_mime.so
LoadModule negotiation_module {2}/mod_negotiation.so
TypesConfig /dev/null
ErrorDocument 410 /gone.html
DocumentRoot {0}/site
<Directory {0}/site>
AllowOverride All Options=FollowSymLinks,MultiViews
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


FILES = "index.html", "index.php", "about/index.html", "team.html", "gone.html"


def file_for(server, moves, new=(), statuses=None):
    rows = [
        Redirect(
            OLD + old if old[0] == "/" else old,
            NEW + target if target[0] == "/" else target,
            "given",
            "",
            status=(statuses or {}).get(old, 301),
        )
        for old, target in moves.items()
    ]
    return ServerFile.of(server, rows, new)


@pytest.fixture
def tmp_path():
    """A folder that a server can still read once it has given up its privileges."""
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o755)
        yield Path(name)


@pytest.fixture(params=["nginx", "apache", "htaccess"])
def serve(request, tmp_path):
    """Starts a server with the rules for some moves, and gives a function that asks it."""
    name = "nginx" if request.param == "nginx" else "apache"
    program = shutil.which(name.replace("apache", "apache2"), path=os.defpath + ":/usr/sbin")
    if not program or (name == "apache" and not MODULES.is_dir()):
        pytest.skip(f"Debian's {name} is not installed")

    @contextmanager
    def started(moves, new=(), statuses=None, settings=None):
        """With `settings`, the site has `FILES`, each of which holds its own name."""
        file = file_for(name, moves, new, statuses)
        (tmp_path / "site" / "about").mkdir(parents=True)
        for page in FILES if settings else ():
            (tmp_path / "site" / page).write_text(page)
        for_nginx, for_htaccess = settings or ("location / { return 404; }", "")
        rules = "site/.htaccess" if request.param == "htaccess" else "rules"
        (tmp_path / rules).write_text(file.text, encoding="utf-8")
        with open(tmp_path / "site/.htaccess", "a") as htaccess:
            htaccess.write(f"RewriteEngine On\n{for_htaccess}\n")
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        template, flags = (
            (NGINX, ["-e", "stderr", "-c"]) if name == "nginx" else (APACHE, ["-X", "-f"])
        )
        (tmp_path / "conf").write_text(template.format(tmp_path, port, MODULES, for_nginx))
        server = subprocess.Popen([program, *flags, tmp_path / "conf"], start_new_session=True)

        def ask(path, host="old.example"):
            """The text of a page, the target of a 301, or else the status."""
            connection = HTTPConnection("127.0.0.1", port, timeout=20)
            connection.request("GET", path, headers={"Host": host})
            response = connection.getresponse()
            ask.body = response.read().decode()
            connection.close()
            answers = {200: ask.body, 301: response.getheader("Location")}
            return answers.get(response.status, response.status)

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


# Each has the settings for nginx, those for .htaccess, and what a visitor sees at some paths.
SITES = {
    "index files": (
        "index index.html;",
        "DirectoryIndex index.html",
        {"/": "index.html", "/about/": "about/index.html"},
    ),
    "no extensions": (
        "location / { try_files $uri $uri.html $uri/ =404; }",
        "DirectoryIndex index.html\nRewriteCond %{REQUEST_FILENAME}.html -f\n"
        "RewriteRule ^(.+)$ $1.html [L]",
        {"/": "index.html", "/about/": "about/index.html", "/team": "team.html"},
    ),
    "a rewrite": (
        "rewrite ^/(team)$ /$1.html last;",
        "Options +MultiViews\nAddType text/html .html",
        {"/team": "team.html"},
    ),
    "a front controller": (
        "index index.php; location / { try_files $uri /index.php?$args; }",
        "DirectoryIndex index.php\nRewriteCond %{REQUEST_FILENAME} !-f\n"
        "RewriteRule . /index.php [L]",
        {"/": "index.php", "/any/page?x=1": "index.php", "/caf%C3%A9": "index.php"},
    ),
}


@pytest.mark.parametrize("site", SITES)
def test_a_rule_never_fires_on_what_the_server_itself_looks_up(serve, site):
    *settings, pages = SITES[site]
    moves = {"/index.html": "/", "/about/index.html": "/about/", "/team.html": "/team"}
    moves["/index.php"] = "/"
    with serve({old: OLD + new for old, new in moves.items()}, settings=settings) as ask:
        assert {old: ask(old) for old in moves} == {old: OLD + new for old, new in moves.items()}
        assert {path: ask(path) for path in pages} == pages


def test_no_rule_drops_the_slash_that_the_server_adds_to_a_folder(serve):
    moves = {"/about/": OLD + "/about", "/team/": OLD + "/team"}
    with serve(moves, settings=("", "")) as ask:
        assert ask("/about").endswith("/about/")
        assert (ask("/about/"), ask("/team/")) == ("about/index.html", OLD + "/team")


def test_each_status_and_the_sites_own_page_for_a_410(serve):
    statuses = {f"/{status}": status for status in (302, 307, 308, 410)}
    settings = "error_page 410 /gone.html;", ""
    with serve(dict.fromkeys(statuses, "/x"), statuses=statuses, settings=settings) as ask:
        assert {path: ask(path) for path in statuses} == statuses
        assert ask.body == "gone.html"


def test_long_paths_and_needless_escapes(serve):
    olds = ["/abc" * 65, encode_url("/статья" * 40), "/u?name=%7Eann", "/u?name=a%2Db%5F%41"]
    with serve({old: f"/{n}{old[:700]}" for n, old in enumerate(olds)}) as ask:
        assert [ask(old) for old in olds] == [f"{NEW}/{n}{o[:700]}" for n, o in enumerate(olds)]
        assert ask("/abc") == 404


def test_the_variants_of_a_page_follow_it(serve):
    moves = dict.fromkeys(["/shoes.html", "/shoes.html?utm_source=mail", "/shoes.html#red"], "/s")
    with serve(moves | {"/shoes.html?utm_source=tv": "/tv", "/?p=1": "/one"}) as ask:
        assert not ask.unwritten
        for query in "", "?gclid=1", "?utm_source=mail", "?page=2":
            assert ask("/shoes.html" + query) == ask("/shoes.html/" + query) == f"{NEW}/s{query}"
        assert ask("/shoes.html?utm_source=tv") == NEW + "/tv"
        assert ask("/?gclid=1&p=1") == ask("/?p=1&gclid=1") == NEW + "/one"


def test_a_variant_that_is_another_page_is_left_alone(serve):
    moves = {"/a": OLD + "/a/", "/p.php": "/all", "/p.php?id=1": "/one", "/?utm_source=tv": "/tv"}
    with serve(moves) as ask:
        assert ask("/a") == OLD + "/a/"
        assert ask("/p.php?gclid=1") == NEW + "/all?gclid=1"
        assert ask("/a/") == ask("/p.php?id=2") == ask("/") == 404


def test_a_server_that_has_both_hosts_does_not_loop(serve):
    with serve({"/a": "/a"}) as ask:
        assert (ask("/a"), ask("/a", "new.example")) == (NEW + "/a", 404)


def test_an_unknown_server_is_refused():
    with pytest.raises(OptionError, match="nginx, apache, netlify"):
        file_for("iis", {})
