"""The parameters of a URL's query."""

import re

_TRACKING = re.compile(
    r"(?i)(?:(?:utm|mtm|pk|hsa|gad|mc)_\w+|(?:g|d|fb|y|tw|tt)clid|msclkid|[gw]braid|gclsrc"
    r"|srsltid|igshid|mkt_tok|li_fat_id|_ga|_gl|_hsenc|_hsmi|phpsessid|jsessionid)(?:=|\Z)"
)


def is_tracking(parameter: str) -> bool:
    """Whether a `name=value` of a query says where the visitor came from, and not what to show."""
    return bool(_TRACKING.match(parameter))


def split_query(url: str) -> tuple[str, list[str]]:
    """What precedes the query, and each `name=value` of the query. The fragment is left out."""
    start, _, query = url.partition("#")[0].partition("?")
    return start, [parameter for parameter in query.split("&") if parameter]
