"""A list of sites of which some are bad: `python tests/bench/many_sites.py [SITES]`.

Of every 100 sites, two never answer, one drips its sitemap, and two ask for an hour's wait. Each of
the others has a robots.txt, an index and two sitemaps of 100 URLs, at 50 ms of latency.
"""

import asyncio
import resource
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

sys.path.append(str(Path(__file__).parents[1]))

from helpers import COMMAND, index, pages
from measure import heading, process, row, shown

OPTIONS = ["-q", "--timeout", "3", "--max-time", "20"]
CHILD = pages(*(f"a-page-about-something-{n}" for n in range(100)))


def answer(status, body=b"", headers=""):
    return f"HTTP/1.1 {status} -\r\nContent-Length: {len(body)}\r\n{headers}\r\n".encode() + body


async def serve(number, reader, writer):
    site = "http://127.0.0.1:{}".format(writer.get_extra_info("sockname")[1])
    routes = {
        "/robots.txt": f"Sitemap: {site}/sitemap.xml\n".encode(),
        "/sitemap.xml": index(f"{site}/1.xml", f"{site}/2.xml"),
        "/1.xml": CHILD,
        "/2.xml": CHILD.replace(b"page", b"post"),
    }
    with suppress(OSError, asyncio.IncompleteReadError):
        while request := await reader.readuntil(b"\r\n\r\n"):
            path = request.split()[1].decode()
            await asyncio.sleep(0.05)
            if number % 100 in (0, 50):
                await reader.read()
            elif number % 100 in (20, 70):
                writer.write(answer(429, headers="Retry-After: 3600\r\n"))
            elif number % 100 == 30 and path == "/1.xml":
                writer.write(answer(200, CHILD)[:200])
                while not writer.is_closing():
                    writer.write(b" ")
                    await asyncio.sleep(1)
            else:
                writer.write(answer(200, routes[path]) if path in routes else answer(404))
    writer.close()


async def listen(count):
    servers = [
        await asyncio.start_server(lambda r, w, n=n: serve(n, r, w), "127.0.0.1", 0)
        for n in range(count)
    ]
    return [f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}" for server in servers]


def main(folder, count):
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 2**16), most_files))
    loop = asyncio.new_event_loop()
    (folder / "sites.txt").write_text("\n".join(loop.run_until_complete(listen(count))))
    threading.Thread(target=loop.run_forever, daemon=True).start()
    heading(f"{count:,} sites", "Command", "Time", "Memory")
    commands = {
        "watch": ["watch", "--state", folder / "sites.db"],
        "convert": ["-o", folder / "pages.txt"],
    }
    for name, words in commands.items():
        command = [*COMMAND, *words, "--sites", folder / "sites.txt", *OPTIONS]
        seconds, peak = process(command, statuses=("3",))
        row(name, shown(seconds), f"{peak:.0f} MB")
    healthy = sum(number % 100 not in (0, 20, 30, 50, 70) for number in range(count))
    print(f"\n{len((folder / 'pages.txt').read_bytes().split()):,} URLs; {healthy:,} sound sites")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 2000)
