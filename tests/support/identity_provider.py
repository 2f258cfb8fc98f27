"""An OpenID Connect provider on loopback, which vouches for whoever its `claims` say."""

import base64
import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, address = self.server, urlsplit(self.path)
        if address.path == "/authorization":
            server.asked = dict(parse_qsl(address.query))
            back = urlencode({"code": "a-code", "state": server.asked["state"]})
            self._answer({}, 302, Location=f"{server.asked['redirect_uri']}?{back}")
        elif address.path == "/userinfo":
            self._answer(server.claims)
        else:
            endpoints = {f"{name}_endpoint": f"{server.url}/{name}" for name in ("authorization", "token", "userinfo")}
            self._answer({"issuer": server.url, "jwks_uri": f"{server.url}/keys", **endpoints})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        proof = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest()).rstrip(b"=")
        is_proven = proof.decode() == self.server.asked["code_challenge"]
        self._answer({"access_token": "a-token", "token_type": "Bearer"}, 200 if is_proven else 400)

    def _answer(self, body, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def identity_provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()
