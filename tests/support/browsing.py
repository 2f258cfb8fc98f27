"""A person at a running dashboard, without a browser."""

import base64
import time

import requests
from cryptography.hazmat.primitives.hashes import SHA1
from cryptography.hazmat.primitives.twofactor.totp import TOTP


def totp_code(secret, steps_ahead=0):
    """As an authenticator app works it out."""
    return TOTP(base64.b32decode(secret), 6, SHA1(), 30).generate(int(time.time()) + 30 * steps_ahead).decode()


class Visitor(requests.Session):
    def __init__(self, url):
        super().__init__()
        self.url, self.trust_env = url, False

    def open(self, path):
        return self.get(self.url + path)

    def submit(self, path, **fields):
        if "spamweb_csrf" not in self.cookies:
            self.open("/login/")
        return self.post(self.url + path, fields | {"csrfmiddlewaretoken": self.cookies["spamweb_csrf"]})

    def sign_in(self, name, password):
        assert self.submit("/login/", login=name, password=password).url == self.url + "/"
        return self


class Program(requests.Session):
    """A caller of the API."""

    def __init__(self, url, token):
        super().__init__()
        self.url, self.trust_env = url, False
        self.headers["Authorization"] = f"Bearer {token.strip()}"

    def call(self, method, path, **options):
        response = self.request(method, f"{self.url}/api/v1{path}", **options)
        assert response.ok, response.text
        return response.json()
