"""A web site on loopback, whose every answer a test can script."""

import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from helpers import index

HTML = b"<!doctype html><html><head><title>Home</title></head></html>"


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        site = self.server
        with site.lock:
            site.requests.append((self.path, self.headers, time.monotonic(), self.client_address))
            site.active += 1
            site.most_active = max(site.most_active, site.active)
            answer = site.routes.get(self.path, site.default)
            if isinstance(answer, list):  # One answer for each request, and then the last again.
                answer = answer.pop(0) if len(answer) > 1 else answer[0]
        site.closing.wait(site.latency)
        with site.lock:
            site.active -= 1
        if callable(answer):
            answer(self)
        elif isinstance(answer, int):
            self.reply(b"no", answer)
        else:
            self.reply(answer)

    def begin(self, status=200, **headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def reply(self, body, status=200, **headers):
        self.begin(status, Content_Length=len(body), **headers)
        self.wfile.write(body)

    def handle(self):
        with suppress(OSError):
            super().handle()

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """`routes` maps a path to bytes, a status, a function of the handler, or a list of those."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, host="127.0.0.1", tls=None):
        super().__init__((host, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://{host}:{self.server_port}"
        self.routes, self.requests, self.default = {}, [], 404
        self.latency = self.active = self.most_active = 0
        self.lock, self.closing = threading.Lock(), threading.Event()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def hits(self, path):
        return [request for request in self.requests if request[0] == path]

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()


def reply(body=b"", status=200, **headers):
    return lambda handler: handler.reply(body, status, **headers)


def redirect(location):
    return reply(status=302, Location=location)


def stall(handler):
    handler.server.closing.wait(30)


def drip(head):
    """Send `head`, and then a space now and again."""

    def answer(handler):
        handler.begin(Connection="close")
        handler.wfile.write(head)
        try:
            for _ in range(600):
                if handler.server.closing.wait(0.05):
                    return
                handler.wfile.write(b" ")
        except OSError:
            handler.server.dropped = True

    return answer


def raw(data):
    """Send these very bytes, and hang up."""

    def answer(handler):
        handler.wfile.write(data)
        handler.close_connection = True

    return answer


def broken(body, after):
    """Promise all of `body`, and hang up after some of it."""

    def answer(handler):
        handler.begin(Content_Length=len(body))
        handler.wfile.write(body[:after])
        handler.server.closing.wait(0.1)
        handler.close_connection = True

    return answer


def with_children(site, **children):
    """An index at /index.xml whose children answer as given."""
    site.routes |= {f"/{name}": answer for name, answer in children.items()}
    site.routes["/index.xml"] = index(*(f"{site.url}/{name}" for name in children))
    return site.url + "/index.xml"
