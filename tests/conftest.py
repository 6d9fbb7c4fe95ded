import os
import re
from urllib.parse import urlsplit

import pytest
from hypothesis import HealthCheck, settings
from server import Site

from sitemapconv import SourceError
from sitemapconv.net.curl import Curl

# The last three are other spellings of 127.0.0.2, which the tests of the guard use.
LOOPBACK = r"127\.[\d.]+|::1|localhost|2130706434|0x7f\.2|::ffff:127\.0\.0\.2"

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile(
    "long", settings.get_profile("quick"), derandomize=False, max_examples=1500
)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """No test connects anywhere but to its own servers, or looks up another host's name."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    exchange, strays = Curl.exchange, []

    async def checked(curl, response, url, *arguments):
        is_proxied = any(name.lower().endswith("_proxy") for name in os.environ)
        if not is_proxied and not re.fullmatch(LOOPBACK, urlsplit(url).hostname):
            strays.append(url)
            raise SourceError("this is no server of the test's own")
        await exchange(curl, response, url, *arguments)

    monkeypatch.setattr(Curl, "exchange", checked)
    yield
    assert strays == []


@pytest.fixture
def sites(monkeypatch):
    """Makes servers, and closes them after the test. Retries come sooner than they really do."""
    monkeypatch.setattr("sitemapconv.net.hosts.FIRST_BACK_OFF", 0.02)
    made = []

    def make(*arguments, **options):
        made.append(Site(*arguments, **options))
        return made[-1]

    yield make
    for site in made:
        site.close()


@pytest.fixture
def site(sites):
    return sites()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path
