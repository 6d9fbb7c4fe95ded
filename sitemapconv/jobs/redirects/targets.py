"""Finds the target of each old URL: from the map, from the rules, or else by matching."""

from collections import Counter
from typing import cast

from ...filters.url_map import LONGEST_CHAIN, Move, completed
from ...run import Run
from ...values.urls import document_key, normalise, split_origin
from .chains import Chains
from .following import follow_pages
from .matching import Matcher
from .old_side import OldRun
from .rows import Match, Redirect
from .rules import Address
from .site_pages import SitePages, host_and_path
from .variants import has_route

_BY_THE_MAP = "by the map"


class Targets:
    """The row of each old page, by its number. Without `has_new_site`, nothing is inferred."""

    def __init__(self, old_run: OldRun, new_run: Run, has_new_site: bool) -> None:
        self.old, self.new = old, new = SitePages(old_run), SitePages(new_run)
        #: Each old URL whose given target is not on the new site, with that target.
        self.missing: dict[str, str] = {}
        self.chains = Chains()
        self._has_new_site = has_new_site
        self._new_is_unread = bool(new_run.report.unread)
        self._new_is_complete = new_run.report.complete
        self._is_complete = old_run.report.complete and self._new_is_complete
        self._rewriter, self._map = old_run.filters.rewriter, old_run.map
        self._by_path = {new.path(key): number for number, key in enumerate(new.keys)}
        self._new_origin = self._main_new_origin() if self._map else None
        #: The map's row for each old page.
        self.moves = [self._move_for(number) for number in range(len(old))]
        # The number of the new page of each old page that needs no guessing.
        self._known: dict[int, int] = {}
        stated = [self._stated(number) for number in range(len(old))]
        guessed = self._guessed() if has_new_site and None in stated else {}
        self.rows = [
            row or self._unreviewed(number, guessed.get(number))
            for number, row in enumerate(stated)
        ]
        follow_pages(self.rows, self.moves, old_run.implied)
        for row in self.rows:
            if row.follows or row.old in old_run.implied:
                self.missing.pop(row.old, None)
        self.chains.shorten(self.rows, old, new, self.missing, old_run.implied)

    def _main_new_origin(self) -> str | None:
        """The site of most new pages. A map that `redirects` wrote shows it too."""
        inferred = (m.named for m in self._map or () if m.match in ("same", "sure", "likely"))
        origins = Counter(split_origin(url)[0] for url in self.new.keys or inferred)
        origins.pop("", None)
        return origins.most_common(1)[0][0] if origins else None

    def _find(self, key: str) -> int | None:
        """A new page. An old path is also a path of the new site, whatever their hosts."""
        if (page := self.new.find(key)) is not None:
            return page
        side = self.old if host_and_path(key)[0] in self.old.hosts else self.new
        return self._by_path.get(side.path(key))

    def _move_for(self, number: int) -> Move | None:
        if not self._map:
            return None
        key = self.old.keys[number]
        # The row for /a says nothing about /a/ if that is a page of the new site.
        move = self._map.find(key, exactly=self.new.find(key) is not None)
        if move and move.match == "same" and self._has_left_new_site(key, move):
            move = None
        if not move and self._map.find(key):
            self.old.rewritten.pop(number, None)  # The row that moved it does not apply.
        return move

    def _has_left_new_site(self, key: str, move: Move) -> bool:
        """Whether a page that kept its path when the map was written is now gone."""
        is_known = self._has_new_site and self._new_is_complete
        if not (is_known and move.new) or self._find(key) is not None:
            return False
        target = normalise(self._on_new_site(move.new, key))
        return host_and_path(target)[1] == host_and_path(key)[1]

    def _on_new_site(self, address: str, url: str) -> str:
        """A target of the map as a URL. A path is on the new site, even if the host changed."""
        stays = host_and_path(normalise(url))[0] in self.new.hosts
        own_origin = split_origin(url)[0]
        return completed(address, own_origin if stays else self._new_origin or own_origin)

    def _stated(self, number: int) -> Redirect | None:
        """The row of a page that stays, or whose fate the map or a rule gives."""
        url, move = self.old.urls[number], self.moves[number]
        key = self.old.keys[number]
        if move and move.decision in ("gone", "disabled", "emptied"):
            target = self._on_new_site(move.named, url) or None
            return Redirect(url, target, move.decision, _BY_THE_MAP, status=move.status)
        given = self.old.rewritten.get(number)
        if move and move.new:
            return self._from_map(number, move, given or url)
        if given and self._find(document_key(given)) is None:
            given = self._end_of_chain(url, given)
        if found := self._new_page(number, given or key, may_have_anchor=bool(given)):
            if self._known[number] == self.new.find(key):
                return Redirect(url, found, "same", "same URL")
            if given:
                return Redirect(url, found, "given", "by a rule")
            return Redirect(url, found, "same", "same path")
        if given and not self._has_new_site:
            return None if move else Redirect(url, given, "given", "by a rule")
        # A rule that only changes the host does not claim that each page is there.
        if given and host_and_path(normalise(given))[1] != host_and_path(key)[1]:
            self.missing[url] = given
        return None

    def _new_page(self, number: int, target: str, may_have_anchor: bool = True) -> str | None:
        """A target as the new site spells it, if it is there. That page then needs no guessing."""
        page, fragment = self._find(normalise(target)), ""
        if page is None and may_have_anchor and "#" in target:
            page, fragment = self._find(document_key(target)), target[target.index("#") :]
        if page is None:
            return None
        self._known[number] = page
        return self.new.urls[page] + fragment

    def _from_map(self, number: int, move: Move, given: str) -> Redirect:
        """The user's target counts, whether or not the new site lists it."""
        url = self.old.urls[number]
        if given == completed(move.named, split_origin(url)[0]) or given == url:
            given = self._on_new_site(move.named, url)
        if self._find(document_key(given)) is None:
            given = self._end_of_chain(url, given)
        found = self._new_page(number, given)
        target = found or given
        key = normalise if has_route(url) else document_key
        is_missing = not found and self._has_new_site and self._new_is_complete
        if key(target) == key(url):
            if is_missing:
                return Redirect(url, target, "disabled", "the map leaves it where it is")
            return Redirect(url, target, "same", "same URL")
        if is_missing:
            self.missing[url] = target
        elif move.match == "same" and Address.of(target) == Address.of(url):
            return Redirect(url, target, "same", "same path")  # Only the scheme or `www.` changes.
        return Redirect(url, target, "given", _BY_THE_MAP, status=move.status)

    def _end_of_chain(self, url: str, given: str) -> str:
        """The rules may lead on from a target that neither site lists."""
        if not self._rewriter or self.old.find(normalise(given)) is not None:
            return given
        urls = [url, given]
        while len(urls) <= LONGEST_CHAIN:
            following = self._rewriter.url(urls[-1])
            if following == urls[-1]:
                break
            if following in urls:
                self.chains.loops.append((*urls, following))
                break
            urls.append(following)
            if self._find(document_key(following)) is not None:
                self.chains.shortened.append(tuple(urls))
                return following
        return given

    def _guessed(self) -> dict[int, Redirect]:
        rows = {}
        for number, kind, guesses in Matcher(self.old, self.new, self._known).matches():
            url, match = self.old.urls[number], cast(Match, kind)
            targets = [self.new.urls[guess.page] for guess in guesses]
            best = None if match == "none" else targets.pop(0)
            reason = guesses[0].reason if best else "nothing fits"
            if url in self.missing:
                reason = f"the given {self.missing[url]} is not on the new site; {reason}"
                match = "likely" if best else "none"
            if match == "sure" and self.moves[number]:
                match, reason = "likely", f"{reason}, but the map has not accepted it"
            if (match == "none" and not self._is_complete) or self._new_is_unread:
                match, reason = "likely", f"{reason}, in what could be read"
            rows[number] = Redirect(url, best, match, reason, tuple(targets))
        return rows

    def _unreviewed(self, number: int, guessed: Redirect | None) -> Redirect:
        """The row of a page that nobody has decided on. A guess that the map has is kept."""
        url, move = self.old.urls[number], self.moves[number]
        if not (move and move.named):
            return guessed or Redirect(url, None, "none", "the map gives no target")
        target = self._on_new_site(move.named, url)
        if guessed and self._is_complete:
            if move.guess is None and _was_edited(move, target, guessed):
                return self._from_map(number, move, target)
            if self._find(document_key(target)) is None:
                return guessed
        return Redirect(url, target, "likely", move.reason, move.runners_up)


def _was_edited(move: Move, target: str, guessed: Redirect) -> bool:
    """For a map that does not record its guesses: whether a `likely` row's target is the user's.

    It is if the row had no runners-up, and matching again gives the same row with another target.
    Among several candidates, the best may have changed without any edit.
    """
    has_one_candidate = not (move.runners_up or guessed.runners_up)
    return has_one_candidate and guessed.reason == move.reason and guessed.new != target
