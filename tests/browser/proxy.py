"""A reverse proxy on loopback that ends TLS, as a school's web server would."""

import select
import socket
import socketserver
import ssl
import threading
from contextlib import suppress

FORWARDED = b"X-Forwarded-For: 192.0.2.7\r\nX-Forwarded-Proto: https\r\n"


class Proxy(socketserver.ThreadingTCPServer):
    """Passes each request on to the loopback port `upstream`."""

    daemon_threads = True
    request_queue_size = 64  # a browser asks for many scripts at once

    def __init__(self, certificate, key):
        super().__init__(("127.0.0.1", 0), _Forwarder)
        self.port, self.upstream = self.server_address[1], None
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(certificate, key)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Forwarder(socketserver.BaseRequestHandler):
    def handle(self):
        with (
            suppress(OSError),
            self.server.tls.wrap_socket(self.request, server_side=True) as browser,
            socket.create_connection(("127.0.0.1", self.server.upstream)) as app,
        ):
            app.sendall(_marked(browser.recv(1 << 16)))
            _relay(browser, app)


def _marked(request):
    """With the proxy's headers. Only a connection's first request is marked, so it is the last."""
    if b"websocket" not in request:
        request = request.replace(b"Connection: keep-alive", b"Connection: close")
    return request.replace(b"\r\n", b"\r\n" + FORWARDED, 1)


def _relay(browser, app):
    """In one thread, since a TLS socket may not be read and written at once."""
    while True:
        ready = [browser] if browser.pending() else select.select([browser, app], [], [])[0]
        for source in ready:
            if not (data := source.recv(1 << 16)):
                return
            (app if source is browser else browser).sendall(data)
