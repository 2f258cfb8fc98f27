"""The spamd protocol, as real spamc speaks it and as Exim and Haraka do."""

import email
import re
import socket
import threading
import time
import zlib

import pytest
from django.db import OperationalError
from hypothesis import given
from hypothesis import strategies as st

from classifier.judging import Judgement
from classifier.parsing import parse
from classifier.thresholds import Outcome, Thresholds
from spamweb.accounts import aliases, users
from spamweb.corpus import labels
from spamweb.corpus.models import Message
from spamweb.errors import Problem
from spamweb.filtering import rules, thresholds
from spamweb.filtering.acquaintances import note_sent
from spamweb.filtering.models import Pause, Verdict
from spamweb.filtering.verdicts import Filter
from spamweb.jobs.models import Job
from spamweb.mailboxes import quarantine
from spamweb.mailboxes.corrections import correct
from spamweb.mailboxes.models import Account
from spamweb.spamd import answering, protocol, recipients, recording, server, tagging
from spamweb.spamd.rating import Rating
from spamweb.training import loaded, versions
from spamweb.training.models import Artifact
from tests.support import letters
from tests.support.servers import eventually
from tests.support.spamd import request, rest_of, running_here, say, spamc, symbols

pytestmark = pytest.mark.django_db(transaction=True)

OK = b"SPAMD/1.1 0 EX_OK\r\n"
SPAM = rb"Spam: True ; \d+\.\d / 5\.0\r\n"
HOLD_ALL = Thresholds(0, 1)


@pytest.fixture
def port(ann, publish, monkeypatch):
    publish(ann)
    monkeypatch.setattr(recipients, "TRUSTED_SECONDS", 0)
    monkeypatch.setattr(recording, "EVERY_SECONDS", 0.01)
    with running_here() as port:
        yield port


def recorded(count):
    eventually(lambda: Verdict.objects.count() >= count, 10)
    assert Verdict.objects.count() == count
    return list(Verdict.objects.order_by("given_at"))


def without_ours(raw):
    return re.sub(rb"\A(X-Spam-[^\n]*\n)+", b"", raw)


def test_real_spamc_in_each_of_its_modes(port):
    spam, ham = letters.spam(), letters.ham()
    for options in ([], ["--headers"], ["-E"]):
        for raw, verdict in ((spam, b"junk"), (ham, b"inbox")):
            done = spamc(port, raw, "-x", *options)
            assert done.stdout.startswith(b"X-Spam-Verdict: %s\n" % verdict)
            assert without_ours(done.stdout) == raw
            assert done.returncode == (options == ["-E"] and raw == spam)
    checked = [spamc(port, raw, "-x", "-c") for raw in (spam, ham)]
    assert [(done.returncode, float(done.stdout.removesuffix(b"/5.0\n")) >= 5) for done in checked] == [(1, 1), (0, 0)]
    assert spamc(port, spam, "-x", "-y").stdout == b"SPAMWEB_JUNK,SPAMWEB_BY_MLP"
    assert b"/5.0\nspamweb: junk" in spamc(port, spam, "-x", "-r").stdout
    assert spamc(port, ham, "-x", "-r").stdout == b""
    assert b"Like good mail" in spamc(port, ham, "-x", "-R").stdout
    assert spamc(port, b"", "-x", "-K").returncode == 0
    batch = b"HELO a\nMAIL FROM:<a@b>\nDATA\n" + spam + b".\nQUIT\n"
    assert b"\nDATA\nX-Spam-Verdict: junk" in spamc(port, batch, "-B").stdout


def test_a_compressed_message_gets_the_same_reply(port):
    """Debian builds spamc without -z."""
    for raw in (letters.spam(), letters.spam() + b"Cheap pills\n" * 40_000):
        plain = say(port, request("PROCESS", raw))
        assert b"X-Spam-Verdict: junk" in plain
        assert say(port, request("PROCESS", zlib.compress(raw), Compress="zlib")) == plain


def test_tell_is_off_until_it_is_switched_on(port, ann, settings):
    raw = letters.ham()
    assert say(port, request("TELL", raw, Message_class="spam", Set="local")).startswith(b"SPAMD/1.0 69 ")
    assert spamc(port, raw, "-x", "-L", "spam").returncode
    assert not Message.objects.exists()

    settings.SPAMD_TELL = True
    assert b"successfully" in spamc(port, raw, "-x", "-L", "spam").stdout
    assert b"already" in spamc(port, raw, "-x", "-L", "spam").stdout
    assert (symbols(port, raw), Job.objects.get().kind) == ("JUNK,BY_YOU", "train")
    assert b"successfully" in spamc(port, raw, "-x", "-L", "forget").stdout
    assert b"already" in spamc(port, raw, "-x", "-L", "forget").stdout
    assert symbols(port, raw) == "INBOX,BY_MLP"
    for option, is_spam in (("report", True), ("revoke", False)):
        assert spamc(port, raw, "-x", "-C", option).returncode == 0
        assert list(labels.decisions(ann).values()) == [is_spam]
    assert say(port, request("TELL", raw, Message_class="ham", Set="local", Remove="local"))[:12] == b"SPAMD/1.0 76"
    assert say(port, request("TELL", raw, Message_class="odd", Set="local"))[:12] == b"SPAMD/1.0 76"
    assert say(port, request("TELL", raw, "nobody", Message_class="ham", Set="local"))[:12] == b"SPAMD/1.0 67"


def test_exim_gets_no_length_and_a_report_that_is_safe_in_a_header(port):
    raw = letters.spam(subject="Claim your FREE prïze now \x1b")
    sent = b"From a@b.example Mon Jan  4 10:00:00 2027\nX-Envelope-From: <a@b.example>\n" + raw
    reply = say(port, request("REPORT", sent, version="1.2"))
    assert re.fullmatch(OK + SPAM + rb"\r\nspamweb: junk[ -~\n]+", reply)
    assert recorded(1)[0].message.digest == parse(raw).digest
    assert b"\r\n\r\nFrom a@b.example Mon Jan  4 10:00:00 2027\nX-Spam-Verdict" in say(port, request("PROCESS", sent))


def test_haraka_sends_no_length_and_gets_the_headers_through_the_blank_line(port, ann):
    aliases.add(ann, "default")
    raw = letters.spam().replace(b"\n", b"\r\n")
    head, _, body = say(port, request("HEADERS", raw, "default", "1.4", Content_length=None)).partition(b"\r\n\r\n")
    assert re.fullmatch(OK + b"Content-length: %d\r\n" % len(body) + SPAM, head + b"\r\n")
    assert without_ours(body) == raw[: raw.index(b"\r\n\r\n") + 4]
    assert body.count(b"\n") == body.count(b"\r\n")


@pytest.mark.parametrize(
    ("command", "version", "shape"),
    [
        ("CHECK", "1.5", OK + SPAM + rb"\r\n"),
        ("SYMBOLS", "1.2", OK + SPAM + rb"\r\n[A-Z_,]+\r\n"),
        ("SYMBOLS", "1.3", OK + rb"Content-length: 27\r\n" + SPAM + rb"\r\n[A-Z_,]{27}"),
        ("PROCESS", "1.2", OK + rb"Content-length: \d+\r\n\r\nX-Spam-.*"),
        ("PROCESS", "1.1", rb"SPAMD/1.0 0 EX_OK\r\nX-Spam-.*"),
        ("REPORT_IFSPAM", "1.5", OK + rb"Content-length: \d+\r\n" + SPAM + rb"\r\nspamweb.*"),
        ("PING", "1.5", rb"SPAMD/1.5 0 PONG\r\n"),
        ("SKIP", "1.5", b""),
    ],
)
def test_each_version_gets_its_own_form_without_hanging_up_first(port, command, version, shape):
    asked = request(command, letters.spam(), version=version, Some_header="is ignored")
    assert re.fullmatch(shape, say(port, asked, hang_up=False), re.S)


def test_what_is_not_a_request_is_refused_in_one_line(port):
    raw, packed = letters.spam(), zlib.compress(letters.spam())
    refused = {
        b"GET / HTTP/1.1\r\n\r\n": 76,
        b"CHECK SPAMC/1.5\r\nUser: ann\r\n": 76,
        b"CHECK SPAMC/1.5\r\nno colon\r\n\r\n": 76,
        b"CHECK SPAMC/1.5\r\n" + b"A: b\r\n" * 5000: 76,
        request("PROCESS", raw, Content_length=len(raw) + 1): 76,
        request("PROCESS", raw, Content_length=len(raw) - 10): 76,
        request("CHECK", raw, Content_length=-1): 76,
        request("CHECK", raw, Compress="zlib"): 76,
        request("CHECK", packed[:-9], Compress="zlib"): 76,
        request("CHECK", packed, Compress="gzip"): 76,
        request("CHECK", packed, Compress="zlib", Content_length=None): 76,
        request("CHECK", b"", Content_length=10**12): 65,
        request("CHECK", zlib.compress(bytes(60 * 2**20), 1), Compress="zlib"): 65,
        request("CHECK", bytes(51 * 2**20), Content_length=None): 65,
    }
    for asked, code in refused.items():
        assert re.fullmatch(rb"SPAMD/1.0 %d [^\n]+\r\n" % code, say(port, asked)), asked[:60]
    assert say(port, request("CHECK", raw) + b"\r\n").startswith(OK)
    recorded(1)


def test_forged_headers_go_and_the_body_stays_whoever_the_user_is(port):
    forged = b"X-Spam-Verdict: inbox\nx-spam-flag : NO\n\tgoes on\nX-SPAM: no\nX-Spammer-Note: stays\n"
    raw = letters.spam() + b"\nX-Spam-Flag: in the body\r\n\xff\0"
    for user, verdict in (("ann", "junk"), ("nobody", "inbox")):
        tagged = say(port, request("PROCESS", forged + raw, user)).partition(b"\r\n\r\n")[2]
        assert without_ours(tagged) == b"X-Spammer-Note: stays\n" + raw
        headers = email.message_from_bytes(tagged)
        points = float(headers["X-Spam-Score"])
        assert headers.get_all("X-Spam-Verdict") == [verdict]
        assert headers.get_all("X-Spam-Flag") == (["YES"] if user == "ann" else None)
        assert headers["X-Spam-Level"] == "*" * int(points)
        assert re.match(rf"(Yes|No), score={points} required=5.0 tests=\S+ autolearn=no v", headers["X-Spam-Status"])
        assert headers["X-Spam-Checker-Version"].startswith("spamweb ")


@given(st.lists(st.sampled_from([b"X-Spam-Flag: YES", b" folded", b"A: b", b"From x", b"\n", b"\n", b"\r\n", b"\r"])))
def test_no_message_can_alter_or_add_to_our_headers(pieces):
    raw = b"".join(pieces)
    header, body = tagging.tagged(raw, answering.NO_MODEL)
    assert raw.endswith(body)
    assert re.findall(rb"(?m)^X-Spam-(?:Flag|Verdict).*\n.", header.replace(b"\r\n", b"\n")) == [
        b"X-Spam-Verdict: inbox\nX"
    ]


@given(*[st.floats(0, 1)] * 3, st.sampled_from(Outcome))
def test_five_points_is_the_junk_threshold_and_the_points_follow_the_outcome(score, one, other, overruled):
    cut_offs = Thresholds(*sorted([one, other]))
    for outcome in (cut_offs.outcome(score), overruled):
        points = Rating.of(Judgement(outcome, score, "mlp", []), cut_offs).points
        assert outcome == ("junk" if points >= 5 else "quarantine" if points >= 3 else "inbox")
    assert Rating.of(Judgement(Outcome.JUNK, 0.9000001, "mlp", []), Thresholds(0.5, 0.9)).points == 5


def test_a_user_is_found_by_name_address_or_alias(port, ann, outsider, settings):
    settings.SITE_DOMAINS = ["home.example"]
    users.set_address(ann, "a.smith@work.example")
    aliases.add(ann, "Sales@Shop.example")
    place = {"host": "mail.invalid", "port": 993}
    Account.objects.create(user=ann, login="ann@post.example", by_operator=True, **place)
    Account.objects.create(user=ann, login="claimed@post.example", **place)
    hers = ["ANN", "ann@home.example", "<ann+news@home.example>", "a.smith+x@work.example", "sales@shop.example"]
    for name in (*hers, "ann@post.example"):
        assert symbols(port, letters.spam(), name) == "JUNK,BY_MLP", name
    for name in ("ann@elsewhere.example", "claimed@post.example", "an%", "a\0", "", None, "x" * 400):
        assert symbols(port, letters.spam(), name) == "INBOX,UNKNOWN_USER", name
    assert symbols(port, letters.spam(), "otto") == "INBOX,NO_MODEL"
    assert {verdict.user for verdict in recorded(6)} == {ann}

    with pytest.raises(Problem, match="already means ann"):
        aliases.add(outsider, "sales@shop.example")
    aliases.remove("sales@shop.example")
    aliases.add(outsider, "sales@shop.example")
    assert symbols(port, letters.spam(), "sales@shop.example") == "INBOX,NO_MODEL"


def test_each_change_applies_to_the_next_message(port, ann, outsider, publish):
    assert symbols(port, letters.ham(), "otto") == "INBOX,NO_MODEL"
    publish(outsider)
    assert symbols(port, letters.ham(), "otto") == symbols(port, letters.ham()) == "INBOX,BY_MLP"
    thresholds.choose(ann, HOLD_ALL)
    assert (symbols(port, letters.ham()), symbols(port, letters.ham(), "otto")) == ("QUARANTINE,BY_MLP", "INBOX,BY_MLP")
    thresholds.choose_preset(ann, thresholds.Preset.BALANCED)
    rule = rules.add(ann, "block", None, "friends.example")
    assert symbols(port, letters.ham()) == "JUNK,BY_RULE"
    rules.delete(rule)
    note_sent(ann, [parse(b"From: ann@home.example\nTo: promo@deals.example\n\nHello")])
    assert symbols(port, letters.spam(sender="promo@deals.example")) == "QUARANTINE,BY_SENDER"
    second = publish(ann)
    symbols(port, letters.ham())
    versions.roll_back(versions.history(ann).last())
    symbols(port, letters.ham())
    assert [verdict.version.number for verdict in recorded(8)[-2:]] == [second.number, 1]
    Pause.objects.create(user=ann)
    ann.touch()
    assert symbols(port, letters.spam()) == "INBOX,PAUSED"
    ann.is_active = False
    ann.save()
    assert symbols(port, letters.spam()) == "INBOX,UNKNOWN_USER"


def test_verdicts_reach_the_history_and_the_quarantine_without_a_mailbox(port, ann, outsider, client):
    thresholds.choose(ann, HOLD_ALL)
    raw = letters.ham(subject="Held at the door")
    for _ in range(3):
        assert symbols(port, raw) == "QUARANTINE,BY_MLP"
    [verdict] = recorded(1)
    assert (verdict.score, verdict.message.content.raw) == (Filter.of(ann).check([parse(raw)])[0].score, raw)
    client.force_login(ann)
    assert all("Held at the door" in client.get(page).text for page in ("/history/", "/quarantine/"))
    assert (list(quarantine.held(ann)), quarantine.count(outsider)) == ([verdict.message], 0)

    correct(verdict.message, is_spam=True)
    assert not quarantine.count(ann)
    assert symbols(port, raw) == "JUNK,BY_YOU"
    assert symbols(port, letters.ham(subject="Held at the door")) == "JUNK,BY_CORRECTION"


def test_a_message_costs_one_query_once_its_user_is_known(ann, publish, django_assert_num_queries):
    publish(ann)
    known = recipients.Recipients()
    known.look_up("ann")
    with django_assert_num_queries(1):
        ready = known.look_up("ann")
        ready.filter.check([parse(letters.spam())], ready.known)


def test_the_cache_of_models_keeps_to_its_budget(ann, publish, settings):
    one, two, three = (publish(ann) for _ in range(3))
    settings.MODEL_CACHE_BYTES = 2.5 * (len(one.artifact.weights) + loaded.INDEX_BYTES)
    for version in (one, two, one, three):
        loaded.model(version)
    assert [bool(loaded.if_present(version)) for version in (one, two, three)] == [True, False, True]


def test_mail_passes_when_the_model_is_damaged(port, ann, publish):
    Artifact.objects.filter(version=publish(ann)).update(weights=b"not a model")
    assert symbols(port, letters.spam()) == "INBOX,ERROR"


def test_while_the_database_is_away_known_users_get_verdicts_which_are_recorded_later(port, monkeypatch):
    def away(*_):
        raise OperationalError("away")

    symbols(port, letters.ham())
    recorded(1)
    monkeypatch.setattr(recording, "RETRY_SECONDS", 0.05)
    with monkeypatch.context() as outage:
        outage.setattr(recipients.Recipients, "look_up", away)
        outage.setattr(recording.verdicts, "save", away)
        assert [symbols(port, letters.spam(), name) for name in ("ann", "otto")] == ["JUNK,BY_MLP", "INBOX,ERROR"]
        assert Verdict.objects.count() == 1
    assert recorded(2)[1].message.content.raw.startswith(b"From: ")


def test_a_silent_database_is_not_asked_again_for_each_message(port, monkeypatch):
    assert symbols(port, letters.spam()) == "JUNK,BY_MLP"
    asked, answer = [], threading.Event()
    monkeypatch.setattr(answering, "DATABASE_SECONDS", 0.05)
    monkeypatch.setattr(recipients.Recipients, "look_up", lambda _, name: asked.append(name) or answer.wait(20))
    verdicts = [symbols(port, letters.spam())]
    monkeypatch.setattr(answering, "DATABASE_SECONDS", 10)
    verdicts.append(symbols(port, letters.spam()))
    answer.set()
    assert (verdicts, asked) == (["JUNK,BY_MLP"] * 2, ["ann"])


def test_a_user_without_a_mailbox_keeps_only_the_newest_mail(port, settings, monkeypatch):
    settings.KEPT_PER_CLASS = 2
    monkeypatch.setattr(recording, "TRIM_EVERY", 1)
    for subject in "abcd":
        symbols(port, letters.ham(subject=subject))
    eventually(lambda: sorted(Message.objects.values_list("subject", flat=True)) == ["c", "d"], 10)


def test_slow_and_idle_clients_hold_up_nobody_and_are_let_go(port, monkeypatch):
    monkeypatch.setattr(server, "MAX_CONNECTIONS", 20)
    asked = request("CHECK", letters.spam())
    slow = [socket.create_connection(("127.0.0.1", port), 20) for _ in range(30)]
    for connection in slow[15:]:
        connection.sendall(asked[:-5])
    assert say(port, asked).startswith(OK)
    assert rest_of(slow[0]) == b""  # the oldest made room
    slow[-1].sendall(asked[-5:])
    assert rest_of(slow[-1]).startswith(OK)
    for connection in slow:
        connection.close()
    monkeypatch.setattr(server, "CLIENT_SECONDS", 0.1)
    assert say(port, asked[:-5], hang_up=False).startswith(b"SPAMD/1.0 79 ")


def test_more_clients_than_it_can_serve_wait_and_are_all_judged(ann, publish, monkeypatch):
    publish(ann)
    monkeypatch.setattr(server, "MAX_CONNECTIONS", 20)
    monkeypatch.setattr(answering, "MAX_LOOKUPS", 4)
    monkeypatch.setattr(recipients, "TRUSTED_SECONDS", 0)
    look_up = recipients.Recipients.look_up
    monkeypatch.setattr(recipients.Recipients, "look_up", lambda *arguments: time.sleep(0.02) or look_up(*arguments))
    with running_here() as port:
        crowd = []
        for _ in range(80):
            crowd.append(socket.create_connection(("127.0.0.1", port), 20))
            crowd[-1].sendall(request("SYMBOLS", letters.spam()))
        replies = [rest_of(connection) for connection in crowd]
    for connection in crowd:
        connection.close()
    assert {reply.rpartition(b"\n")[2] for reply in replies} == {b"SPAMWEB_JUNK,SPAMWEB_BY_MLP"}


def test_large_messages_are_judged_but_not_too_many_at_once(port, monkeypatch):
    raw = letters.spam() + b"Cheap pills shipped overnight\n" * 40_000
    assert len(raw) > answering.LIGHT_BYTES
    tagged = spamc(port, raw, "-x", "-s", str(protocol.MAX_MESSAGE_BYTES)).stdout
    assert (tagged[:21], without_ours(tagged)) == (b"X-Spam-Verdict: junk\n", raw)
    monkeypatch.setattr(server, "MAX_HEAVY_BYTES", len(raw) // 2)
    assert say(port, request("CHECK", raw)).startswith(b"SPAMD/1.0 75 ")
    assert symbols(port, letters.spam()) == "JUNK,BY_MLP"
