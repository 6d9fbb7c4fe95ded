"""What must hold of XML that lxml is given whole, without the scanner having seen it."""

import re

from ...model.limits import DEFAULT_LIMITS, Limits

# lxml's line numbers have an upper limit. Below it, an element that is added at the end of a batch
# gives the batch's number of lines.
MOST_LINES = 60_000
_CDATA_END = re.compile(rb"\](?=\]>)")  # It is found in half the time that counting takes.


def most_unscanned_bytes(limits: Limits) -> int:
    """The most bytes that are sure to be within the limits, and can so be parsed unscanned."""
    if limits.depth < DEFAULT_LIMITS.depth:  # libxml2 itself holds the depth to the default.
        return 0
    return min(limits.entry_bytes, len("<a/>") * limits.entry_elements)


def may_have_unclosed_cdata(data: bytes) -> bool:
    """Whether a CDATA section may have lost its end, and swallowed the next."""
    if data.find(b"]") < 0:
        return False
    starts = data.count(b"<![CDATA[")
    return starts > 1 and starts != len(_CDATA_END.findall(data))
