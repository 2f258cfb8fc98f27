"""The dashboard and the API, on a thread of the current process."""

import threading
from typing import Any

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse
from waitress import create_server

from spamweb import environment
from spamweb.accounts import first_admin
from spamweb.errors import Problem

# Only the proxy can reach our port, and only the last address in its header is its own word.
_BEHIND_A_PROXY: dict[str, Any] = {
    "url_scheme": "https",
    "trusted_proxy": "*",
    "trusted_proxy_count": 1,
    "trusted_proxy_headers": {"x-forwarded-for", "x-forwarded-proto"},
}


def start(host: str, port: int) -> tuple[threading.Thread, list[str]]:
    """Returns the thread, and what to tell the operator."""
    try:
        server = create_server(
            get_wsgi_application(),
            host=host,
            port=port,
            threads=8,
            ident="",
            asyncore_use_poll=True,  # select() fails once many mailboxes hold sockets
            max_request_body_size=settings.MAX_REQUEST_BYTES,
            **(_BEHIND_A_PROXY if settings.BEHIND_TLS else {}),
        )
    except (OSError, ValueError) as error:
        raise Problem(f"Cannot listen on {host}, port {port}: {error}. Try --port.") from error

    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    host = f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(host)
    address = f"http://{host}:{getattr(server, 'effective_port', port)}"
    if not environment.text("SPAMWEB_PUBLIC_URL"):
        settings.PUBLIC_URL = address
    news = [f"spamweb is running at {address}/ with its data in {settings.DATA_DIR}."]
    if address != settings.PUBLIC_URL:
        news.append(f"People reach it at {settings.PUBLIC_URL}.")
    if token := first_admin.issue_token():
        link = settings.PUBLIC_URL + reverse("setup", args=[token])
        news.append(f"Create the first admin with this one-time link:\n\n    {link}\n")

    thread = threading.Thread(target=server.run, name="web", daemon=True)
    thread.start()
    return thread, news
