"""These tests share one `spamweb demo` and one browser. Each brings the mail that it acts on."""

import re
import subprocess
from pathlib import Path

import pytest
from imapclient import IMAPClient

from tests.support import letters
from tests.support.browser import chromium, strict_page
from tests.support.mailbox import subject_of
from tests.support.servers import eventually
from tests.support.site import Site

MAILBOX = """
from spamweb.filtering import rules
from spamweb.mailboxes import credentials, models
account = models.Account.objects.get()
rules.add(account.user, "hold", "header", "X-Hold")
result = account.port, credentials.unseal(account.sealed_password)
"""


class Demo:
    def __init__(self, site):
        self.url, self.folder = re.search(r"(http://\S+)/ with its data in (\S+)\.", site.output).groups()
        self.site = site
        site.environment["SPAMWEB_DATA_DIR"] = self.folder
        port, password = site.ask(MAILBOX)
        self.client = IMAPClient("127.0.0.1", port, ssl=False)
        self.client.login("demo", password)

    def hold(self, *messages):
        for message in messages:
            raw = letters.doubtful(message) if isinstance(message, str) else message
            self.client.append("INBOX", b"X-Hold: yes\n" + raw)
            self.comes_to("Quarantine", subject_of(raw))
            # The dashboard lists it only once the folder has been read again.
            self.site.wait_for("SELECT landed_id IS NOT NULL FROM mailboxes_move ORDER BY id DESC LIMIT 1")

    def mail(self, folder):
        """The newest in it."""
        end = self.client.select_folder(folder, readonly=True)[b"UIDNEXT"]
        uids = self.client.search(["UID", f"1:{end}"])[-60:]
        return [item[b"BODY[]<0>"] for item in self.client.fetch(uids, ["BODY.PEEK[]"]).values()]

    def comes_to(self, folder, subject):
        eventually(lambda: subject in map(subject_of, self.mail(folder)))
        self.site.wait_for("SELECT count(*) = 0 FROM mailboxes_move WHERE state IN ('started', 'copied')")


@pytest.fixture(scope="package")
def demo(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("demo"), DATABASE_URL="postgresql://127.0.0.1:1/a-real-installation")
    with (site.folder / "serve.log").open("w") as log:
        process = subprocess.Popen([*site.command, "demo", "--port", "0"], env=site.environment, stdout=log, stderr=log)
    try:
        eventually(lambda: "Ctrl-C" in site.output or process.poll() is not None, 300)
        assert process.poll() is None, site.output
        site.environment["DATABASE_URL"] = ""
        yield (running := Demo(site))
    finally:
        process.terminate()
        process.wait(20)
    assert "Traceback" not in site.output, site.output
    assert not site.data.exists()
    eventually(lambda: not Path(running.folder).exists())


@pytest.fixture(scope="package")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(demo, browser):
    with strict_page(browser, base_url=demo.url) as page:
        page.goto("/")
        yield page


@pytest.fixture
def phone(demo, browser):
    """In the dark, and signed out."""
    options = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark", "timezone_id": "Asia/Tokyo"}
    with strict_page(browser, base_url=demo.url, **options) as page:
        yield page
