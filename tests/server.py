"""A web site on loopback, whose every answer a test can script."""

import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from helpers import index

HTML = b"<!doctype html><html><head><title>Home</title></head></html>"
NGINX = shutil.which("nginx", path=os.environ["PATH"] + os.pathsep + "/usr/sbin")
needs_nginx = pytest.mark.skipif(not NGINX, reason="needs nginx")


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


@contextmanager
def nginx(folder, server="", http=""):
    """Serve `folder`/www with a real nginx, and give its address. The others are its directives."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ {http} "
        + "".join(f"{kind}_temp_path temp; " for kind in kinds)
        + "access_log off; default_type text/html; sendfile on; keepalive_requests 1000000; "
        f"server {{ listen 127.0.0.1:{port}; root www; {server} }} }}"
    )
    with subprocess.Popen([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "error.log"]) as process:
        try:
            while process.poll() is None:
                with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.01)
            assert process.poll() is None, (folder / "error.log").read_text()
            yield f"http://127.0.0.1:{port}"
        finally:
            process.terminate()
