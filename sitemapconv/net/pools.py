"""Connections on urllib3: guarded, through the user's proxy, and open to interruption."""

import os
import socket
import ssl
from base64 import b64encode
from contextlib import suppress
from threading import Lock, local
from typing import Any
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import getproxies, proxy_bypass

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.util.connection import create_connection

from ..errors import SourceError
from ..values.urls import without_credentials
from .guard import Guard, Origin

_current = local()


class Line:
    """The socket that this thread's request is using. Another thread may cut it."""

    def __init__(self, guard: Guard) -> None:
        #: None while the connection goes to the user's own proxy.
        self.guard: Guard | None = guard
        self.is_cut = False
        self._socket: socket.socket | None = None
        _current.line = self

    def hold(self, sock: socket.socket | None) -> None:
        """This is the socket from now on."""
        self._socket = sock
        if self.is_cut:
            self.cut()

    def cut(self) -> None:
        """Make whatever waits on the socket return at once."""
        self.is_cut = True
        if self._socket:
            with suppress(OSError, TypeError):
                socket.socket.shutdown(self._socket, socket.SHUT_RDWR)


class _Guarded(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        guard, host = _current.line.guard, self._dns_host.strip("[]")
        if guard is None:
            return super()._new_conn()
        failure: OSError = ConnectionError()
        for address in guard.addresses(host, self.port):
            try:
                return create_connection(
                    (address, self.port), self.timeout, socket_options=self.socket_options
                )
            except OSError as error:
                failure = error
        raise failure

    def getresponse(self) -> Any:
        _current.line.hold(self.sock)
        return super().getresponse()


class _GuardedSecure(_Guarded, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _Guarded


class _SecurePool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _GuardedSecure


class Pools:
    """Kept-alive connections: one manager for direct requests, and one for each proxy."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._proxies = getproxies()
        self._managers: dict[tuple[str | None, bool], urllib3.PoolManager] = {}
        self._lock = Lock()

    def manager_for(self, origin: Origin) -> tuple[urllib3.PoolManager, bool]:
        """The manager for a target, and whether it goes through a proxy."""
        scheme, host, port = origin
        proxy = self._proxies.get(scheme) or self._proxies.get("all")
        if proxy and proxy_bypass(f"{host}:{port}"):
            proxy = None
        key = (proxy, scheme == "https")
        with self._lock:
            if key not in self._managers:
                self._managers[key] = self._new_manager(*key)
            return self._managers[key], bool(proxy)

    def _new_manager(self, proxy: str | None, secure: bool) -> urllib3.PoolManager:
        options: dict[str, Any] = {"num_pools": 32, "maxsize": self._size}
        if secure:  # OpenSSL itself reads SSL_CERT_FILE and SSL_CERT_DIR.
            bundle = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
            try:
                options["ssl_context"] = ssl.create_default_context(cafile=bundle or None)
            except OSError as error:
                raise SourceError(f"the CA bundle {bundle} cannot be loaded: {error}") from error
        if proxy is None:
            manager = urllib3.PoolManager(**options)
        else:
            proxy = proxy if "://" in proxy else f"http://{proxy}"
            if not proxy.startswith(("http://", "https://")):
                raise SourceError("the proxy in the environment is not an http or https proxy")
            if login := urlsplit(proxy).netloc.rpartition("@")[0]:
                options["proxy_headers"] = {
                    "Proxy-Authorization": "Basic " + b64encode(unquote_to_bytes(login)).decode()
                }
            manager = urllib3.ProxyManager(without_credentials(proxy), **options)
        manager.pool_classes_by_scheme = {"http": _Pool, "https": _SecurePool}
        return manager

    def close(self) -> None:
        """Close the idle connections."""
        with self._lock:
            for manager in self._managers.values():
                for key in manager.pools.keys():  # noqa: SIM118
                    manager.pools[key].close()
                manager.clear()
