"""Holds each request for a page until its site's robots.txt is known, and applies the rules."""

from ..model.errors import SourceError, fetch_error
from ..values.urls import split_origin
from .messages import Response
from .robots_rules import CRAWLER, Robots
from .session import Session


class DisallowedError(SourceError):
    """robots.txt does not let this client fetch a URL."""

    kind = "refused"


class GooglebotDisallowedError(DisallowedError):
    """robots.txt does not let Googlebot fetch a URL, so there is no need for us to."""


class RobotsGate:
    """Its `admit`, with a session, is the `gate` of a `Request`."""

    def __init__(self, given: Robots | None = None) -> None:
        """`given` stands in for the robots.txt of the first page's site."""
        self._given = given
        self._given_for: str | None = None
        # Pages come in long runs from one site.
        self._latest: tuple[Session, str, Robots] | None = None

    async def admit(self, session: Session, for_googlebot: bool, response: Response) -> None:
        """Raise unless the response's next hop may be asked for."""
        url = response.final_url
        rules = await self._rules(session, split_origin(url)[0])
        if for_googlebot and not response.hops and not rules.allows(url, "googlebot"):
            raise GooglebotDisallowedError("robots.txt does not let Googlebot fetch it")
        if not rules.allows(url, CRAWLER):
            raise DisallowedError(f"robots.txt does not let {CRAWLER} fetch it")

    async def _rules(self, session: Session, origin: str) -> Robots:
        if self._latest and self._latest[:2] == (session, origin):
            return self._latest[2]
        if self._given and self._given_for is None:
            self._given_for = origin
            session.client.keep_crawl_delay(origin, self._given.delay())
        if self._given and origin == self._given_for:
            return self._given
        file = session.robots(origin)
        await file.arrival()
        if file.forbids_crawling and file.failure:
            raise fetch_error("refused", f"robots.txt could not be read: {file.failure.reason}")
        session.client.obey(file)
        self._latest = session, origin, file.rules
        return file.rules
