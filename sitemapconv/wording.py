"""Wording shared by all messages. Document text in a message must stay short and inert."""

_MOST_SHOWN = 100


def printable(text: str) -> str:
    """Escape whatever a terminal would act on or hide."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shown(value: object, most: int = _MOST_SHOWN) -> str:
    """Document text, shortened and escaped."""
    text = str(value)
    return printable(text if len(text) <= most else text[: most - 3] + "...")


def counted(number: int, noun: str) -> str:
    """`1 entry`, `1,204 entries`."""
    if number != 1:
        noun = noun[:-1] + "ies" if noun.endswith("ry") else noun + "s"
    return f"{number:,} {noun}"


def sized(size: float) -> str:
    """A number of bytes, as people say it."""
    for unit, scale in (("GB", 1e9), ("MB", 1e6), ("kB", 1e3)):
        if size >= scale:
            return f"{size / scale:.1f} {unit}"
    return counted(int(size), "byte")


def share(part: int, whole: int) -> str:
    """A percentage that is 0% or 100% only when it truly is."""
    percent = round(100 * part / whole) if whole else 0
    return (
        "<1%"
        if part and not percent
        else ">99%"
        if part < whole and percent == 100
        else f"{percent}%"
    )
