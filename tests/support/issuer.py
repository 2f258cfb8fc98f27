"""An OAuth 2 token server on loopback. Like Microsoft's, it replaces a refresh token each time it is used."""

import base64
import hashlib
import json
import secrets
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

CLIENT = ("our-id", "our-secret")


class Issuer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.codes, self.refresh_tokens, self.access_tokens, self.refreshes = {}, {}, {}, 0

    def consent(self, url):
        """What the provider's page does once the user agrees: returns the query of its redirect."""
        asked, code = dict(parse_qsl(urlsplit(url).query)), secrets.token_hex()
        self.codes[code] = asked
        return {"code": code, "state": asked["state"]}

    def grant(self, form):
        if (form.get("client_id"), form.get("client_secret")) != CLIENT:
            return 401, {"error": "invalid_client"}
        if form["grant_type"] == "refresh_token":
            self.refreshes += 1
            login = self.refresh_tokens.pop(form["refresh_token"], None)
        else:
            asked = self.codes.pop(form["code"], {})
            challenge = base64.urlsafe_b64encode(hashlib.sha256(form["code_verifier"].encode()).digest())
            login = asked.get("code_challenge") == challenge.decode().rstrip("=") and asked["login_hint"]
        if not login:
            return 400, {"error": "invalid_grant"}
        access, refresh = secrets.token_hex(), secrets.token_hex()
        self.access_tokens[access] = self.refresh_tokens[refresh] = login
        return 200, {"access_token": access, "refresh_token": refresh, "expires_in": 3600, "token_type": "Bearer"}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self._answer(*self.server.grant(dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))))

    def do_GET(self):
        """Dovecot asks whose token this is."""
        login = self.server.access_tokens.get(self.path.rpartition("=")[2])
        self._answer(*((200, {"email": login}) if login else (401, {"error": "invalid_token"})))

    def _answer(self, status, document):
        body = json.dumps(document).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def issuing():
    with Issuer() as issuer:
        threading.Thread(target=issuer.serve_forever, args=(0.02,), daemon=True).start()
        yield issuer
        issuer.shutdown()
