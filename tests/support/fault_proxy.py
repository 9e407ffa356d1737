"""Stands in front of a real API server on the loopback. It passes bytes through until it is given a fault."""

import contextlib
import http.client
import http.server
import json
import select
import socket
import ssl
import threading

from tests.support import pki

LOGIN_PAGE = "<!DOCTYPE html><html><body><form>Sign in</form></body></html>"


def page(code, body="<html>proxy</html>", where="", times=None):
    """A responder: answers the first `times` requests whose path holds `where`, and lets the API server do the rest."""
    answered = []

    def respond(path):
        if where in path and (times is None or len(answered) < times):
            answered.append(path)
            text = body if isinstance(body, str) else json.dumps(body)
            return code, "text/html" if isinstance(body, str) else "application/json", text.encode()
        return None

    return respond


def status(code, reason, **options):
    body = {"kind": "Status", "apiVersion": "v1", "status": "Failure", "code": code, "reason": reason}
    return page(code, {**body, "message": reason}, **options)


class FaultProxy:
    def __init__(self, api, folder):
        self.api, self.folder = api, folder
        self.fault = None
        self.requests = []
        self.connections = []
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"https://127.0.0.1:{self.listener.getsockname()[1]}"
        self.upstream = ssl.create_default_context(cadata=api.ca.cert_pem.decode())
        self.upstream.verify_flags &= ~ssl.VERIFY_X509_STRICT
        self.upstream.load_cert_chain(*api.admin.save(folder, "admin"))
        threading.Thread(target=self._accept, daemon=True).start()

    def arm(self, fault):
        """`fault` is None, "refused", "silent", "dropped", "wrong_ca", "expired", or a responder."""
        issuer = pki.issue("another cluster") if fault == "wrong_ca" else self.api.ca
        identity = pki.issue("proxy", issuer, days=-1 if fault == "expired" else 30)
        self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        self.tls.load_cert_chain(*identity.save(self.folder, "proxy"))
        self.fault = fault
        for connection in [*self.connections, *([self.listener] if fault == "refused" else [])]:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        return self

    def close(self):
        self.arm("refused")
        self.listener.close()

    def _accept(self):
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self.listener.accept()
                self.connections.append(connection)
                threading.Thread(target=self._serve, args=[connection], daemon=True).start()

    def _serve(self, connection):
        with connection, contextlib.suppress(OSError):
            if self.fault is None:
                self._pass_through(connection)
            elif self.fault == "silent":
                while connection.recv(4096):
                    pass
            elif self.fault != "dropped":
                with self.tls.wrap_socket(connection, server_side=True) as secured:
                    _Handler(secured, ("127.0.0.1", 0), self)

    def _pass_through(self, connection):
        with socket.create_connection(("127.0.0.1", self.api.port)) as upstream:
            peers = {connection: upstream, upstream: connection}
            while True:
                for source in select.select(list(peers), [], [])[0]:
                    data = source.recv(65536)
                    if not data:
                        return
                    peers[source].sendall(data)


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        proxy = self.server
        proxy.requests.append(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        code, content_type, body = proxy.fault(self.path) or self._forward(proxy, sent)
        self.send_response(code)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_GET

    def _forward(self, proxy, sent):
        upstream = http.client.HTTPSConnection("127.0.0.1", proxy.api.port, context=proxy.upstream)
        with contextlib.closing(upstream):
            upstream.request(self.command, self.path, sent, {"Content-Type": "application/json"})
            response = upstream.getresponse()
            return response.status, response.getheader("Content-Type"), response.read()

    def log_message(self, *_):
        pass
