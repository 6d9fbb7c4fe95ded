"""Every reader, writer and command, through every interface, in processes of their own.

Run as a program, it is the process that uses the library: INTERFACE FILE [FORMAT].
"""

import sys

from measure import COMMAND, heading, process, row, shown


def use(interface, path, format=None):
    import sitemapconv

    if interface == "read()":
        return sum(1 for _ in sitemapconv.read(path, follow=False))
    if interface == "write()":
        with open("/dev/null", "wb") as nowhere:
            return sitemapconv.write(
                sitemapconv.read(path), nowhere, format, split=False, on_problem=id
            ).entries
    if interface == "Parser":
        parser = sitemapconv.Parser()
        with open(path, "rb") as file:
            return sum(
                len(parser.feed(chunk)) for chunk in iter(lambda: file.read(2**16), b"")
            ) + len(parser.close())
    import asyncio

    async def chunks():
        with open(path, "rb") as file:
            while chunk := file.read(2**16):
                yield chunk

    async def count():
        total = 0
        async for _ in sitemapconv.aread(chunks()):
            total += 1
        return total

    return asyncio.run(count())


def width(folder, sizes):
    import inputs

    results = {}

    def time(work, command, size):
        seconds, peak = process(command, 5 if size < 1000 else 3 if size < 100_000 else 1)
        results.setdefault(work, []).append(f"{shown(seconds)}, {peak:.0f} MB")

    for size in sizes:
        for format in reversed(inputs.FORMATS):
            path = inputs.save(inputs.FORMATS[format](size), folder / "input")
            time(f"Read {format}: command, to txt", [*COMMAND, path, "--no-follow"], size)
            for interface in ("read()", "Parser", "aread()"):
                time(
                    f"Read {format}: `{interface}`",
                    [sys.executable, __file__, interface, path],
                    size,
                )
        for format in (
            "xml",
            "index",
            "txt",
            "rss",
            "atom",
            "jsonl",
            "csv",
        ):  # The input is now XML.
            time(f"xml to {format}: command", [*COMMAND, path, "-t", format, "--no-split"], size)
            time(
                f"xml to {format}: `write()`",
                [sys.executable, __file__, "write()", path, format],
                size,
            )
        published = folder / f"set-{size}.xml.gz"
        time("Publish a gzipped set", [*COMMAND, path, "-o", published], size)
        for name in ("validate", "stats", "tree"):
            time(f"`{name}` of that set", [*COMMAND, name, published], size)
        other = inputs.save(inputs.sitemap(size, start=max(size // 100, 1)), folder / "other")
        time("`diff`, 1% added and 1% removed", [*COMMAND, "diff", published, other], size)
        time("`--unique`", [*COMMAND, path, "--unique"], size)
        time("`--rewrite`", [*COMMAND, path, "--rewrite", inputs.HOST, "https://new.example"], size)
        time(
            "`--sort lastmod --limit 50`",
            [*COMMAND, path, "--sort", "lastmod", "--limit", 50],
            size,
        )
    heading(
        "Whole processes: time and peak memory", "Work", *(f"{size:,} entries" for size in sizes)
    )
    for work, cells in results.items():
        row(work, *cells)


if __name__ == "__main__":
    assert use(*sys.argv[1:])
