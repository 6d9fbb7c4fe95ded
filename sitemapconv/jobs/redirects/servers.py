"""Redirects as the configuration of a web server. No character of a URL is read as syntax."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from typing import Literal, NamedTuple, Self
from urllib.parse import unquote

from ...model.errors import OptionError
from ...values.urls import encode_url, normalise, normalise_all, split_origin
from .rows import Redirect
from .site_pages import host_and_path

ServerName = Literal["nginx", "apache", "netlify"]

# nginx reads its configuration through a buffer of 4,096 bytes.
_LONGEST_LINE = 4000
# Servers decode a path and merge its slashes before they match it, which would confuse these with
# other paths. A query is no part of what they match.
_NOT_PLAIN = r"\?|//|%(?:2[6BF]|3[BDF])"


class _CannotExpress(Exception):
    """The format has no rule for this redirect. The argument says why."""


class _Rule(NamedTuple):
    #: Empty if the old site has only one host.
    origin: str
    path: str
    target: str
    #: Whether the request must be matched as it was sent, query and all.
    is_exact: bool

    @property
    def host(self) -> str:
        """A pattern for the host, or an empty one if any will do."""
        return self.origin and r"(?:www\.)?" + _literal(host_and_path(self.origin + "/")[0])

    @property
    def passes_query(self) -> bool:
        return not self.is_exact and not re.search("[?#]", self.target)


def _literal(text: str) -> str:
    """A pattern for the bytes of a text, in which no server sees a quote, space or variable."""
    escaped = re.sub(rb"[^\w/=&~.?-]", lambda match: b"\\x%02x" % match[0][0], text.encode())
    return escaped.decode().replace(".", r"\.").replace("?", r"\?")


def _as_sent(rule: _Rule) -> str:
    """A pattern for the path and query, whichever of their characters a client encodes."""

    def spellings(character: str) -> str:
        code = int(character[1:], 16) if character[0] == "%" else ord(character)
        encoded = f"(?i:%{code:02x})"
        return encoded if chr(code) in "/?#&=+;" else rf"(?:\x{code:02x}|{encoded})"

    parts = re.split(r"(%..|[!$'()*,:@])", rule.path)
    return "".join(spellings(part) if i % 2 else _literal(part) for i, part in enumerate(parts))


def _nginx(rule: _Rule) -> str:
    # nginx has no escape for the $ of a variable, and %24 means the same in a URL.
    target = rule.target.replace("$", "%24") + ("$is_args$args" if rule.passes_query else "")
    answer = f'{{ return 301 "{target}"; }}'
    if rule.is_exact or rule.host:
        host, end = rule.host or "[^/]*", "$" if rule.is_exact else r"(?:\?|$)"
        return f'if ($sitemapconv_url ~ "^{host}{_as_sent(rule)}{end}") {answer}'
    path = unquote(rule.path).replace("\\", "\\\\").replace('"', '\\"')
    return f'location = "{path}" {answer}'


def _apache(rule: _Rule) -> str:
    if "%2F" in rule.path.partition("?")[0]:
        raise _CannotExpress("Apache refuses an encoded slash before it looks at any rule")
    lines, pattern = [], "^"
    if rule.host:
        lines.append(f'RewriteCond %{{HTTP_HOST}} "^{rule.host}(?::|$)" [NC]')
    if rule.is_exact:
        lines.append(rf'RewriteCond %{{THE_REQUEST}} "^\S+\s{_as_sent(rule)}\s"')
    else:
        pattern = f"^/?{_literal(unquote(rule.path[1:]))}$"
    target = re.sub("[$%]", r"\\\g<0>", rule.target)
    flags = "R=301,L,NE" if rule.passes_query else "R=301,L,NE,QSD"
    return "\n".join([*lines, f'RewriteRule "{pattern}" "{target}" [{flags}]'])


def _netlify(rule: _Rule) -> str:
    path, has_query, query = rule.path.partition("?")
    pairs = query.split("&") if has_query else []
    if re.search(r"\*|[/=]:", rule.path):
        raise _CannotExpress("Netlify reads * and a leading : as patterns")
    if not all(re.fullmatch("[^=/]+=[^=]+", pair) for pair in pairs):
        raise _CannotExpress("Netlify matches a query only as pairs of name=value")
    origin, rest = split_origin(rule.target)
    target = origin + rest.replace(":", "%3A")
    # Without the !, the page at the bare path would hide a rule for its query.
    return " ".join([rule.origin + path, *pairs, target, "301!" if pairs else "301"])


class _Server(NamedTuple):
    head: str
    write: Callable[[_Rule], str]
    ignores_last_slash: bool = False


SERVERS = {
    "nginx": _Server(
        "# Include this in the old site's server block.\n"
        'set $sitemapconv_url "$host$request_uri";',
        _nginx,
    ),
    "apache": _Server(
        "# Include this in the old site's virtual host, or at the top of its .htaccess.\n"
        "RewriteEngine On",
        _apache,
    ),
    "netlify": _Server("# Publish this as _redirects.", _netlify, ignores_last_slash=True),
}


class ServerFile(NamedTuple):
    """A server's configuration. `unwritten` has each old URL that it cannot express, and why."""

    text: str
    written: int
    unwritten: dict[str, str]

    @classmethod
    def of(cls, name: str, rows: Sequence[Redirect], new_urls: Iterable[str]) -> Self:
        """The rules for the rows that are served. None may hide a page of the new site."""
        if not (server := SERVERS.get(name)):
            raise OptionError(f"'{name}' is no server; choose one of {', '.join(SERVERS)}")

        def place(key: str) -> str:
            """One configuration usually serves http and https, with and without `www.`."""
            rest = key.partition("//")[2].removeprefix("www.")
            return rest.rstrip("/") if server.ignores_last_slash else rest

        olds, news = normalise_all([row.old for row in rows]), normalise_all(list(new_urls))
        has_hosts = len({host_and_path(key)[0] for key in olds}) > 1
        odd = (path for _, path in map(host_and_path, chain(olds, news)) if _is_odd(path))
        shared = set(map(_as_decoded, odd))
        targets = {place(key): "" for key in news}
        exact, others, unwritten = list[str](), list[str](), {}
        for row, key in zip(rows, olds):
            if not (row.new and row.is_served):
                continue
            origin, path = split_origin(key)
            try:
                if re.search(r"#|\A[^?]*(?:%00|/\.\.?(?![^/?]))", path):
                    raise _CannotExpress("no server receives this URL as it is written")
                if (earlier := targets.get(place(key))) not in (None, normalise(row.new)):
                    other = "another old URL" if earlier else "a page of the new site"
                    raise _CannotExpress(f"the rule would also match {other}")
                is_exact = _is_odd(path) or _as_decoded(path) in shared
                text = server.write(
                    _Rule(origin if has_hosts else "", path, encode_url(row.new), is_exact)
                )
                if len(text.encode()) > _LONGEST_LINE:
                    raise _CannotExpress("the rule would be too long")
            except _CannotExpress as error:
                unwritten[row.old] = str(error)
                continue
            if earlier is None:
                targets[place(key)] = normalise(row.new)
                (exact if "?" in path else others).append(text)
        lines = [server.head, *exact, *others]
        return cls("\n".join(lines) + "\n", len(lines) - 1, unwritten)


def _as_decoded(path: str) -> str:
    return re.sub("//+", "/", unquote(path.partition("?")[0]))


def _is_odd(path: str) -> bool:
    text = unquote(path)
    return bool(re.search(_NOT_PLAIN, path)) or not text.isprintable() or "\ufffd" in text
