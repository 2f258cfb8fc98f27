"""Real Postfix and Dovecot, set up from docs/mail-server.md."""

import os
import re
import signal
from contextlib import contextmanager

import pytest

from tests.support import letters, servers
from tests.support.browsing import Visitor
from tests.support.mail_server import MASTER_PASSWORD, mail_server
from tests.support.mailbox import Mailbox
from tests.support.servers import eventually
from tests.support.spamd import symbols

pytestmark = pytest.mark.once

EVEN_ODDS = {"quarantine": 0.5, "junk": 0.5}  # a model of sixty messages is too wary to junk much by itself


def delivered(mailbox, subject, folder="INBOX"):
    eventually(lambda: subject in mailbox.subjects(folder), 30)
    [raw] = [raw for raw, *_ in mailbox.contents(folder).values() if subject.encode() in raw]
    return raw


@contextmanager
def frozen(site):
    pids = list(map(int, site.processes()))
    try:
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        yield
    finally:
        for pid in pids:
            os.kill(pid, signal.SIGCONT)


def test_each_recipient_gets_their_own_verdict_and_mail_flows_without_us(site):
    port = servers.free_port()
    with mail_server(port) as server:
        site.environment |= server.environment
        ann, bob, cleo = (Mailbox(server.dovecot) for _ in range(3))
        ann.fill()
        bob.deliver(*map(letters.spam, range(30)), flags=["\\Seen"])  # he likes offers, and not people
        bob.deliver(*map(letters.ham, range(30)), folder="Junk")
        everyone = [ann.login, bob.login, cleo.login]

        with site.serving("--spamd-port", port):
            browser = Visitor(site.url).sign_in(ann.login, servers.PASSWORD)
            site.run("user", "enrol", bob.login)
            eventually(lambda: all("BY_" in symbols(port, letters.ham(), one.login) for one in (ann, bob)), 120)

            api = site.program(ann.login)
            api.call("PUT", "/thresholds", json=EVEN_ODDS)
            offer = letters.spam(subject="One offer for all", X_Spam_Verdict="inbox")
            server.send(offer, *everyone)
            places = {ann: "Junk", bob: "INBOX", cleo: "INBOX"}
            copies = [delivered(mailbox, "One offer for all", folder) for mailbox, folder in places.items()]
            assert [re.findall(rb"X-Spam-Verdict: (\w+)", raw) for raw in copies] == [[b"junk"], [b"inbox"], [b"inbox"]]
            assert b"UNKNOWN_USER" in copies[2]
            assert all(raw.replace(b"\r\n", b"\n").endswith(offer.partition(b"\n\n")[2]) for raw in copies)

            api.call("PUT", "/thresholds", json={"quarantine": 0, "junk": 1})
            server.send(letters.doubtful("Held for now"), ann.login)
            held = delivered(ann, "Held for now", "Quarantine")
            [listed] = eventually(lambda: api.call("GET", "/quarantine")["items"])
            eventually(lambda: "Held for now" in browser.open("/quarantine/").text)
            assert browser.submit("/messages/decide/", message=listed["id"], action="release").ok
            assert delivered(ann, "Held for now") == held
            assert ann.subjects("Quarantine") == []
            api.call("PUT", "/thresholds", json=EVEN_ODDS)

            with frozen(site):
                server.send(letters.ham(subject="While it hangs"), ann.login)
                assert b"X-Spam" not in delivered(ann, "While it hangs")
        assert MASTER_PASSWORD not in site.output

        server.send(letters.spam(subject="While it is down"), *everyone)
        assert all(b"X-Spam" not in delivered(mailbox, "While it is down") for mailbox in (ann, bob, cleo))
        with site.serving("--spamd-port", port):
            delivered(ann, "While it is down", "Junk")
