import gzip
import zipfile
from io import BufferedReader, BytesIO
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier import limits
from classifier.files import Found, messages_in, messages_of
from classifier.formats import mbox, streams
from classifier.formats.entries import Place
from classifier.formats.names import kind_of_folder
from classifier.parsing import parse
from tests.classifier import saved
from tests.support import letters
from tests.support.training import features_of

TRICKY = b"From: a@b.example\nSubject: Films\n\nBl\xc3\xa5.\n\nFrom Russia with love\nYear: 1963\n\nFrom here on\n"
MESSAGES = [letters.ham(1), TRICKY, letters.letter("Hi", "plain", html="<p>Buy <a href='http://x.example'>it</a>")]
NUMBERED = {f"{number}.eml": raw for number, raw in enumerate(MESSAGES)}


def read(data, name="file"):
    stream = BufferedReader(BytesIO(data), streams.CHUNK_BYTES)
    return list(messages_of(Place(Path(name), (), name), stream))


def outcomes(items):
    return [item.mail.subject if isinstance(item, Found) else item.reason for item in items]


def essence(mail):
    return mail.digest, mail.text, features_of(mail).tolist()


FORMS = {
    **{kind: {"box": saved.mbox(MESSAGES, kind)} for kind in ("mboxo", "mboxrd", "mboxcl", "mboxcl2")},
    "CRLF": {"box": saved.mbox(MESSAGES, "mboxcl2").replace(b"\n", b"\r\n")},
    "CR": {"box": saved.mbox(MESSAGES).replace(b"\n", b"\r")},
    "UTF-16": {"box": saved.mbox(MESSAGES).decode().encode("utf-16")},
    "marked": {name: b"\xef\xbb\xbf\r\n" + raw for name, raw in NUMBERED.items()},
    "Takeout": {"All mail.mbox": saved.takeout(("Inbox", raw) for raw in MESSAGES)},
    "Maildir": {f"cur/170000000{n}.host:2,S": raw for n, raw in enumerate(MESSAGES)} | {"tmp/1700000009.host": TRICKY},
    "emlx": {f"{name}x": saved.emlx(raw) for name, raw in NUMBERED.items()},
    "zip": {"a.zip": saved.zipped(NUMBERED | {"__MACOSX/._0.eml": b"\0\5"})},
    "tar.gz": {"a.tgz": gzip.compress(saved.tarred(NUMBERED))},
    "nested": {"a.tar": saved.tarred({"b.zip": saved.zipped({"c.gz": gzip.compress(saved.mbox(MESSAGES))})})},
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_messages(form, tmp_path):
    found = messages_in([saved.write(tmp_path, FORMS[form])])
    assert [essence(item.mail) for item in found] == [essence(parse(raw)) for raw in MESSAGES]


LINES = [b"", b"From me", b">From me", b">>From me", saved.ENVELOPE.strip(), b"Subject: inner", b"text", b"--"]


@given(
    st.lists(st.lists(st.sampled_from(LINES), max_size=8), min_size=1, max_size=4),
    st.sampled_from(["mboxo", "mboxrd", "mboxcl", "mboxcl2"]),
    st.sampled_from([b"\n", b"\r\n"]),
    st.integers(1, 200),
)
def test_an_mbox_gives_back_its_messages_wherever_its_chunks_end(bodies, kind, line_end, chunk_bytes):
    messages = [b"Subject: %d\n\n%s\nend\n" % (number, b"\n".join(body)) for number, body in enumerate(bodies)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "CHUNK_BYTES", chunk_bytes)
        found = [entry.raw for entry in mbox.read_mbox(BytesIO(saved.mbox(messages, kind).replace(b"\n", line_end)))]
    assert [parse(raw).digest for raw in found] == [parse(raw).digest for raw in messages]
    assert kind != "mboxrd" or found == messages


@pytest.mark.parametrize(
    "envelope", ["From -", "From ", "From 17@xxx", "From nobody", "From a@b 2027-01-04T10:00:00Z", "From a 4 Jan 2027"]
)
def test_separators(envelope):
    assert outcomes(read(f"{envelope}\nSubject: a\n\nx\n{envelope}\nSubject: b\n\ny\n".encode())) == ["a", "b"]


def test_a_false_length_swallows_nothing():
    assert outcomes(read(saved.mbox([b"Subject: a\nContent-Length: 40\n\nx\n", b"Subject: b\n\ny\n"]))) == ["a", "b"]


def test_deleted_mail_is_left_out(tmp_path):
    marks = [b"X-Mozilla-Status: 0009\n", b"X-Mozilla-Status2: 00200000\n", b"X-Mozilla-Status: 0001\n"]
    files = {"Inbox": saved.mbox(mark + TRICKY for mark in marks), "Inbox.msf": b"// index"}
    files |= {"cur/1700000000.host:2,ST": TRICKY, "x.emlx": saved.emlx(TRICKY, flags=3)}
    deleted = "deleted in the mail program"
    assert outcomes(messages_in([saved.write(tmp_path, files)])) == [deleted, deleted, "Films", deleted, deleted]


@pytest.mark.parametrize(
    ("labels", "kind"),
    [
        ("Spam,Unread", "junked"),
        ("Inbox,Opened", "kept"),
        ("Inbox,Unread", "unread"),
        ("Archived,Unread,Spam reports,Bulk", "kept"),
        ("=?UTF-8?Q?Archiv=C3=A9s,Envoy=C3=A9?=", "sent"),
        ("Papierkorb,Geöffnet", "trash"),
        ("Beérkező levelek", None),
    ],
)
def test_takeout_labels(labels, kind):
    assert read(saved.takeout([(labels, TRICKY)]))[0].entry.kind == kind


def test_a_sender_cannot_write_takeout_labels():
    assert read(saved.mbox([b"Received: by mx\nX-Gmail-Labels: Inbox\n" + TRICKY]))[0].entry.kind is None


@pytest.mark.parametrize(
    ("path", "kind"),
    [
        *(
            (path, "spam")
            for path in ("Junk E-mail", "Maildir/.INBOX.Spam/cur", "spam_2", "Spam.mbox/mbox", "spam.zip")
        ),
        *((path, "ham") for path in ("easy_ham", "Inbox.sbd/Bills", "Maildir/new", "Archives/2024", "not spam")),
        *(
            (path, None)
            for path in ("mail", "spam-filter", "Inbox/Maybe spam", "Archive.zip", "spam and ham", "spam.csv")
        ),
        (".&BCEEPwQwBDw-/cur", "spam"),
        ("Sent Items", "sent"),
        ("Trash.sbd/Inbox", "trash"),
    ],
)
def test_folder_names(path, kind):
    assert kind_of_folder(tuple(path.split("/"))) == kind


def test_the_folder_that_one_works_in_tells_nothing(tmp_path, monkeypatch):
    monkeypatch.chdir(saved.write(tmp_path / "spam", {"a.eml": TRICKY, "b.zip": saved.zipped({"c": TRICKY})}))
    found = messages_in(map(Path, ["a.eml", "../spam/b.zip", "../spam/a.eml"]))
    assert [kind_of_folder(item.place.folders) for item in found] == [None, None, "spam"]


ROWS = [["id", "subject", "email", "spam"], [1, "Café; €5", 'He said "hi",\nthen left', 0], [2, "Win", "Now", 1]]


@pytest.mark.parametrize(
    "data",
    [
        saved.table(ROWS).encode(),
        saved.table(ROWS, ";").encode("cp1252"),
        saved.table(ROWS, "\t").encode("utf-16"),
        saved.table([["My mail", ""], [], *ROWS[:2], ["", "", "", ""], ROWS[2], []], ";").encode("utf-8-sig"),
        saved.table([[" Label", "SUBJECT ", "Body"], ["Ham", *ROWS[1][1:3]], ["SPAM ", *ROWS[2][1:3]]]).encode(),
        saved.table(ROWS).replace("\r\n", "\r").encode(),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(data):
    found = [(item.mail.subject, item.mail.text, item.entry.kind) for item in read(data, "mail.csv")]
    assert found == [("Café; €5", 'He said "hi",\nthen left', "ham"), ("Win", "Now", "spam")]


def test_a_bad_row_is_named_and_never_guessed_at():
    assert outcomes(read(b'subject,body,label\na,x,2\nb,x,y,1\nc,x,1\nd,"x,1\ne,x,1\n')) == [
        "line 2 has the label '2': write spam or ham, or 1 or 0",
        "line 3 has 4 cells, where the header has 3",
        "c",
        "line 5 and all below it: a quotation mark is out of place (unexpected end of data)",
    ]


def test_a_cell_cannot_add_a_header():
    [found] = read(saved.table([["subject", "body"], ["Hi\nFrom: boss@work.example", "x"]]).encode())
    assert (found.mail.sender, found.mail.subject) == ("", "Hi From: boss@work.example")


NOTE = {
    0x1A: "IPM.Note",
    0x37: "Blåbær",
    0xC1A: "Ann, B.",
    0xC1F: "/o=Exchange",
    0x5D01: "ann@x.example",
    0x1000: "Hej",
}


@pytest.mark.parametrize(
    ("properties", "expected"),
    [
        ({}, ("ann@x.example", "Blåbær", "Hej")),
        ({0x7D: "From: bo@x.example\r\nContent-Transfer-Encoding: base64\r\n"}, ("bo@x.example", "Blåbær", "Hej")),
        ({0x1013: "<p>Привет".encode("cp1251"), 0x3FDE: 1251}, ("ann@x.example", "Blåbær", "Привет")),
        ({0x1000: bytearray("本文".encode("cp932")), 0x3FF1: 0x411}, ("ann@x.example", "Blåbær", "本文")),
    ],
)
def test_outlook(properties, expected):
    [found] = read(saved.msg(NOTE | properties))
    assert (found.mail.sender, found.mail.subject, found.mail.text) == expected


def gzipped(data, times):
    return gzipped(gzip.compress(data), times - 1) if times else data


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "empty"),
        (b"\x89PNG\r\n", "not a mail message"),
        (b"!BDN", ".pst"),
        (saved.zipped({}), "no messages"),
        (saved.zipped(NUMBERED)[:-30], "damaged"),
        (gzip.compress(TRICKY)[:-12], "damaged"),
        (saved.zipped({"a": TRICKY}, zipfile.ZIP_BZIP2), "other than Deflate"),
        (saved.tarred({"a" * 20_000: TRICKY}), "16 KB"),
        (gzipped(TRICKY, 5), "more than 4 deep"),
        (saved.msg(NOTE)[:600], "damaged Outlook"),
        (b"X: y\n" * 20_000 + TRICKY, "more than 1,000 headers"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_its_cause(data, reason):
    [refusal] = read(data)
    assert reason in refusal.reason


def test_an_archive_bomb_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION_BYTES", 2**20)
    bomb = saved.zipped({f"{number}.eml": TRICKY + bytes(2**20) for number in range(20)})
    *before, refusal = outcomes(read(bomb))
    assert len(before) < 3
    assert "250 times its size" in refusal


@pytest.mark.parametrize("pack", [saved.zipped, saved.tarred])
def test_an_archive_of_too_many_files_is_stopped(pack, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ARCHIVE_FILES", 2)
    *before, refusal = outcomes(read(pack(NUMBERED)))
    assert (len(before), "it holds more than" in refusal) == (2, True)


def test_a_huge_message_costs_only_itself():
    huge = TRICKY + b"x" * limits.MAX_MESSAGE_BYTES + b"\n"
    data = b"".join(saved.ENVELOPE + raw for raw in (TRICKY, huge, TRICKY))
    assert outcomes(read(data)) == ["Films", "larger than 50 MB", "Films"]
    assert outcomes(read(huge)) == ["larger than 50 MB"]


@pytest.mark.parametrize("pack", [saved.zipped, saved.tarred])
def test_archive_paths_never_reach_the_file_system(pack, tmp_path, monkeypatch):
    folder = saved.write(tmp_path / "in", {"a": pack({"../out.eml": TRICKY, f"{tmp_path}/abs.eml": TRICKY})})
    monkeypatch.chdir(folder)
    assert outcomes(messages_in([folder])) == ["Films", "Films"]
    assert sorted(tmp_path.rglob("*")) == [folder, folder / "a"]


SAMPLES = [data for files in FORMS.values() for data in files.values()] + [saved.msg(NOTE), saved.table(ROWS).encode()]


@given(
    st.sampled_from(SAMPLES), st.lists(st.tuples(st.integers(0, 3000), st.binary(min_size=1, max_size=4)), max_size=5)
)
def test_a_damaged_file_still_gets_an_answer(sample, changes):
    data = bytearray(sample)
    for position, new in changes:
        data[position % len(data) : position % len(data) + len(new)] = new
    assert read(bytes(data))
