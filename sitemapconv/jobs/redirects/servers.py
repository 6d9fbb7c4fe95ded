"""Rules as the configuration of a web server. No character of a URL is read as syntax.

nginx and Apache match their rules again after each internal rewrite, such as that of `/` to
`/index.html`. So these rules test the request as the visitor sent it, which never changes.
"""

import re
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Literal, NamedTuple, Self
from urllib.parse import unquote, unquote_plus

from ...model.errors import OptionError
from ...model.wording import option
from ...values.urls import split_origin
from .rows import Redirect
from .rules import CannotExpress, Rule, Rules

ServerName = Literal["nginx", "apache", "netlify"]

# nginx reads each word of its configuration through a buffer of 4,096 bytes.
_LONGEST_WORD = 4000
# Clients differ in whether they encode these.
_OFTEN_ENCODED = "!$'()*,:@~"
# The escape of one of these means something else than the character does.
_DELIMITERS = "/?#&=+;%"
# A run of bytes outside ASCII, another escape, or one character.
_URL_PIECE = re.compile(r"(?:%[89A-F][0-9A-F])+|%..|.")
_UNLESS_FOLDER = "$sitemapconv_unless_folder"
_NGINX_FOLDER_TEST = f"""\
# nginx adds the final slash of a folder, so a rule that drops it there would loop.
set {_UNLESS_FOLDER} "";
if ($uri ~ "/$") {{ set {_UNLESS_FOLDER} $sitemapconv_url; }}
if (-d $request_filename) {{ set {_UNLESS_FOLDER} ""; }}"""


def _literal(text: str) -> str:
    """A pattern for ASCII text, in which no server sees a quote, a space or a variable."""
    escaped = re.sub(r"[^\w/=&~.-]", lambda match: f"\\x{ord(match[0]):02x}", text)
    return escaped.replace(".", r"\.")


def _any_spelling(text: str, also_encoded: Container[str]) -> str:
    """A pattern for part of a normalised URL, whichever of its characters a client encodes."""

    def spellings(match: re.Match[str]) -> str:
        piece, character = match[0], unquote(match[0])
        if not piece.startswith("%"):
            if piece in _DELIMITERS or not (piece in _OFTEN_ENCODED or piece in also_encoded):
                return _literal(piece)
            return f"(?:{_literal(piece)}|(?i:%{ord(piece):02X}))"
        cannot_be_sent = character == " " or "\ufffd" in character or not character.isprintable()
        if cannot_be_sent or character in _DELIMITERS:
            return f"(?i:{piece})"
        return f"(?i:{piece}|{_literal(character) if character.isascii() else character})"

    return _URL_PIECE.sub(spellings, text)


def _request_pattern(rule: Rule) -> str:
    """A pattern for the path and the query, which a space or the end of the text follows."""
    encoded = {unquote(escape) for old in rule.olds for escape in re.findall("%..", old)}
    path = rule.address.path
    if rule.takes_either_slash:
        pattern = _any_spelling(path.removesuffix("/"), encoded) + "/?"
    else:
        pattern = _any_spelling(path, encoded)
    for parameter in sorted(rule.address.parameters):
        pattern += rf"(?=\?(?:\S*&)?{_any_spelling(parameter, encoded)}(?![^&\s]))"
    for parameter in rule.spared_parameters:
        end = r"(?![^&\s])" if "=" in parameter else r"(?![^=&\s])"
        pattern += rf"(?!\?(?:\S*&)?{_any_spelling(parameter, encoded)}{end})"
    return _within_limit(pattern + r"(?![^?\s])")


def _hosts_pattern(hosts: Iterable[str]) -> str:
    return rf"(?:www\.)?(?:{'|'.join(map(_literal, hosts))})"


def _within_limit(word: str) -> str:
    if len(word.encode()) > _LONGEST_WORD:
        raise CannotExpress("the rule would be too long")
    return word


def _nginx(rule: Rule) -> str:
    if rule.tests_host:
        host = _hosts_pattern([rule.address.host])
    elif rule.spared_hosts:
        host = f"(?!{_hosts_pattern(rule.spared_hosts)}/)[^/]*"
    else:
        host = "[^/]*"
    test = _within_limit(f'"^{host}{_request_pattern(rule)}"')
    if rule.status == 410:
        return f"if ($sitemapconv_url ~ {test}) {{ return 410; }}"
    # nginx has no escape for the $ of a variable, and %24 means the same in a URL.
    target = rule.target.replace("$", "%24") + ("$is_args$args" if rule.passes_query else "")
    variable = _UNLESS_FOLDER if rule.only_drops_slash else "$sitemapconv_url"
    return f'if ({variable} ~ {test}) {{ return {rule.status} "{_within_limit(target)}"; }}'


def _apache(rule: Rule) -> str:
    if "%2F" in rule.address.path:
        raise CannotExpress("Apache refuses an encoded slash before it looks at any rule")
    conditions = [rf'%{{THE_REQUEST}} "^\S+\s{_request_pattern(rule)}"']
    if rule.tests_host:
        conditions.append(f'%{{HTTP_HOST}} "^{_hosts_pattern([rule.address.host])}(?::|$)" [NC]')
    elif rule.spared_hosts:
        conditions.append(f'%{{HTTP_HOST}} "!^{_hosts_pattern(rule.spared_hosts)}(?::|$)" [NC]')
    if rule.only_drops_slash:
        conditions += ['%{REQUEST_URI} "/$"', '"%{DOCUMENT_ROOT}%{REQUEST_URI}" !-d']
    if rule.status == 410:
        # Without this, the rule would also refuse the site's own ErrorDocument.
        conditions.append('%{ENV:REDIRECT_STATUS} "^$"')
        answer = '"-" [G]'
    else:
        target = _within_limit(re.sub("[$%]", r"\\\g<0>", rule.target))
        answer = f'"{target}" [R={rule.status},L,NE{"" if rule.passes_query else ",QSD"}]'
    lines = [f"RewriteCond {condition}" for condition in conditions]
    return "\n".join([*lines, f'RewriteRule "^" {answer}'])


def _netlify(rule: Rule) -> str:
    address = rule.address
    if re.search(r"\*|/:", address.path):
        raise CannotExpress("Netlify reads * and a leading : as patterns")
    if "//" in address.path or address.path.startswith("/.netlify"):
        raise CannotExpress("Netlify matches no path that has // or begins with /.netlify")
    if caught := [other for other in rule.neighbours if other.host in (address.host, "")]:
        query = "&".join(sorted(caught[0].parameters))
        page = caught[0].path + (f"?{query}" if query else "")
        raise CannotExpress(f"Netlify would apply the rule to {page} too")
    parameters = _netlify_parameters(address.parameters)
    origin, rest = split_origin(rule.target)
    # A 410 shows the page that the site has for a 404.
    target = origin + rest.replace(":", "%3A") if rule.target else "/404.html"
    # Without the !, the page that is published at the same path would hide the rule.
    status = f"{rule.status}!" if parameters or rule.spared_hosts else str(rule.status)
    origins = [""]
    if rule.tests_host or rule.spared_hosts or rule.neighbours:
        if not address.host:
            raise CannotExpress(f"the new site has this path too; give {option('base_url')}")
        starts = ("https://", "http://", "https://www.", "http://www.")
        origins = [start + address.host for start in starts]
    lines = ([origin + address.path, *parameters, target, status] for origin in origins)
    return "\n".join(map(" ".join, lines))


def _netlify_parameters(parameters: Iterable[str]) -> list[str]:
    """Netlify decodes the visitor's query, and compares it with the rule's as that is written."""
    decoded = sorted(map(unquote_plus, parameters))
    for parameter in decoded:
        is_plain = parameter.isprintable() and not re.search("[ %\ufffd]", parameter)
        if not (is_plain and re.fullmatch(r"[A-Za-z_][^=]*=[^=:][^=]*", parameter)):
            raise CannotExpress("Netlify matches a query only as name=value, without spaces")
    if len({parameter.partition("=")[0] for parameter in decoded}) < len(decoded):
        raise CannotExpress("Netlify matches only one value of each parameter")
    return decoded


class _Server(NamedTuple):
    head: str
    write: Callable[[Rule], str]
    #: What follows the head if a rule only drops a final slash.
    folder_test: str = ""


SERVERS = {
    "nginx": _Server(
        "# Include this in the old site's server block, before any rewrite or return.\n"
        'set $sitemapconv_url "$host$request_uri";\n'
        "# The site's own error_page for a 410 must not be refused in its turn.\n"
        'if ($status = 410) { set $sitemapconv_url ""; }',
        _nginx,
        _NGINX_FOLDER_TEST,
    ),
    "apache": _Server(
        "# Include this in the old site's virtual host, or at the top of its .htaccess.\n"
        "RewriteEngine On",
        _apache,
    ),
    "netlify": _Server("# Publish this as _redirects.", _netlify),
}


class ServerFile(NamedTuple):
    """A server's configuration. `unwritten` has each old URL that it cannot express, and why."""

    text: str
    written: int
    unwritten: dict[str, str]

    @classmethod
    def of(
        cls,
        name: str,
        rows: Sequence[Redirect],
        new_urls: Iterable[str],
        inferred: Container[str] = (),
    ) -> Self:
        """The rules for the rows that are served. None may hide a page of the new site."""
        if not (server := SERVERS.get(name)):
            raise OptionError(f"'{name}' is no server; choose one of {', '.join(SERVERS)}")
        planned = Rules(rows, new_urls, inferred)
        rules, head = list(planned), [server.head]
        if server.folder_test and any(rule.only_drops_slash for rule in rules):
            head.append(server.folder_test)
        texts, unwritten = [], dict(planned.unwritten)
        for rule in rules:
            try:
                texts.append(server.write(rule))
            except CannotExpress as error:
                unwritten |= dict.fromkeys(rule.olds, str(error))
        return cls("\n".join([*head, *texts]) + "\n", len(texts), unwritten)
