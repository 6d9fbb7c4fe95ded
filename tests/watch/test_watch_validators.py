"""Conditional requests, on servers that get them wrong."""

import os
import shutil
import socket
import subprocess
import time
from pathlib import Path

import pytest
from helpers import pages
from watched import Run, pass_days, publish

pytestmark = pytest.mark.usefixtures("folder")

APACHE = shutil.which("apache2", path=os.defpath + ":/usr/sbin")
MODULES = Path("/usr/lib/apache2/modules")
CONFIGURATION = """ServerName localhost
Listen 127.0.0.1:{port}
PidFile {folder}/pid
ErrorLog {folder}/errors
CustomLog {folder}/access "%>s %{{ETag}}o"
DefaultRuntimeDir {folder}
LoadModule mpm_prefork_module {modules}/mod_mpm_prefork.so
LoadModule authz_core_module {modules}/mod_authz_core.so
LoadModule deflate_module {modules}/mod_deflate.so
DocumentRoot {folder}/www
SetOutputFilter DEFLATE
"""


@pytest.mark.parametrize(
    ("header", "condition", "value"),
    [
        ("ETag", "If-None-Match", '"stuck"'),
        ("Last-Modified", "If-Modified-Since", "Mon, 01 Jan 2024 00:00:00 GMT"),
    ],
)
def test_a_stuck_validator_is_found_out_within_a_week(site, header, condition, value):
    def after(paths):
        def answer(handler):
            if handler.headers[condition] == value:
                handler.begin(304)
            else:
                handler.reply(pages(*paths), **{header: value})

        publish(site, one=answer)
        return Run(site)

    assert after("a") == after("ab") == []
    pass_days(8)
    assert after("ab") == ["+b"]
    assert after("abc") == ["+c"]


def test_sound_validators_are_used_again_after_the_weekly_download(site):
    publish(site, one="a")
    Run(site)
    pass_days(8)
    publish(site, one="a b")
    Run(site)
    site.bodies = 0
    assert (Run(site), site.bodies) == ([], 0)


@pytest.fixture
def apache(folder):
    """Serves the folder `www` with compression, and gives its address."""
    if not APACHE or not MODULES.is_dir():
        pytest.skip("Debian's Apache is not installed")
    (folder / "www").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    (folder / "conf").write_text(CONFIGURATION.format(folder=folder, port=port, modules=MODULES))
    with subprocess.Popen([APACHE, "-X", "-f", folder / "conf"], start_new_session=True) as server:
        try:
            while not (folder / "pid").exists():
                assert server.poll() is None, "Apache refused its configuration"
                time.sleep(0.02)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.kill()


def test_apache_answers_304_for_a_sitemap_that_it_compresses(apache, folder):
    def save(count):
        path = folder / "www" / "sitemap.xml"
        path.write_bytes(pages(*(f"p{n}" for n in range(count))))
        os.utime(path, (1e9 + count,) * 2)

    address = apache + "/sitemap.xml"
    save(20)
    assert Run(address) == Run(address) == []
    save(21)
    assert Run(address) == ["+p20"]
    log = (folder / "access").read_text().splitlines()
    first, second, *_ = (line for line in log if not line.startswith("404"))
    assert first.startswith("200") and "-gzip" in first and second.startswith("304")
