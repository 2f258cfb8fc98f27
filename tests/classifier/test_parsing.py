import base64
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.features import extract
from classifier.parsing import parse
from classifier.slimming import without_attachments
from tests.support import letters


def test_the_html_part_is_read_rather_than_the_plain_one_beside_it():
    html = "<head><title>t</title><style>p{}</style></head><p>B<b>uy</b> now</p><p><a href='http://x.example'>here</a>"
    mail = parse(letters.letter("Hi", "harmless", html=html))
    assert mail.text == "Buy now\n\nhere"
    assert mail.links == ("http://x.example",)


@pytest.mark.parametrize(
    ("charset", "body", "text"),
    [
        ("iso-8859-1", b"\x93bl\xe5\x94", "“blå”"),
        ("ks_c_5601-1987", "똠방".encode("cp949"), "똠방"),
        ("no-such-charset", "blå".encode(), "blå"),
        ("iso-2022-kr", b"still here", "still here"),
        ("utf-8", b"a\0b", "ab"),
    ],
)
def test_charsets(charset, body, text):
    assert parse(b"Content-Type: text/plain; charset=" + charset.encode() + b"\n\n" + body).text == text


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        (b"=?utf-8?b?YmzDpQ==?=\n =?iso-8859-1?q?b=E6r?= pie", "blåbær pie"),
        ("blå =?utf-8?q?b=C3=A6r?=".encode(), "blå bær"),
        (b"=?utf-8?q?one=0D=0Atwo=00?=", "one two"),
        (b"=?utf-8?b?Y?=", "=?utf-8?b?Y?="),
    ],
)
def test_subjects(header, subject):
    assert parse(b"Subject: " + header + b"\n\nx").subject == subject


@pytest.mark.parametrize(
    ("header", "sender"),
    [
        ("Ann <ANN@Example.ORG>", "ann@example.org"),
        ("=?utf-8?q?=3Cboss=40work.example=3E?= <crook@bad.example>", "crook@bad.example"),
        ("boss@work.example, crook@bad.example", ""),
        ("boss@work.example\nFrom: crook@bad.example", ""),
        ("(" * 3000, ""),
    ],
)
def test_a_sender_is_exactly_one_address(header, sender):
    assert parse(f"From: {header}\n\nx".encode()).sender == sender


def test_a_lost_boundary_does_not_blank_the_text():
    assert parse(b"Content-Type: multipart/mixed; boundary=x\n\nbuy pills").text == "buy pills"


def test_absurd_nesting_is_still_read():
    nested = b"".join(b"Content-Type: multipart/mixed; boundary=%d\n\n--%d\n" % (n, n) for n in range(1200))
    assert "buy pills" in parse(nested + b"\nbuy pills").text


def test_a_message_keeps_its_digest_as_it_travels():
    raw = letters.ham()
    travelled = b"From ann Mon Jan  4 10:00:00 2027\nStatus: RO\nX-UID: 7\n" + raw + b"\n"
    assert parse(travelled.replace(b"\n", b"\r\n")).digest == parse(raw).digest


def test_a_copied_message_id_does_not_share_a_digest():
    raw = letters.letter("Invoice", "Pay to account one")
    assert parse(raw.replace(b"account one", b"account two")).digest != parse(raw).digest


def test_other_filters_headers_are_not_features():
    raw = letters.ham()
    marked = b"X-Spam-Flag: YES\nPrecedence: junk\nX-Gmail-Labels: Spam\nStatus: RO\n" + raw
    assert (extract(parse(marked)) == extract(parse(raw))).all()


def test_cutting_out_attachments_changes_no_feature():
    message = EmailMessage()
    message.set_content("The plan is attached.")
    message.add_attachment(bytes(range(256)) * 1000, maintype="application", subtype="pdf", filename="plan.pdf")
    slim = without_attachments(message.as_bytes())
    assert len(slim) < 1000
    assert (extract(parse(slim)) == extract(parse(message.as_bytes()))).all()


FRAGMENTS = [
    *(b"\n", b"\n\n", b"\r", b"\0", b"\xff", b'"', b";", b"From: ", b"Subject: ", b"Date: ", b"=?", b"?=", b"--b\n"),
    *(b"Content-Type: multipart/alternative; boundary=b\n", b"Content-Type: message/rfc822\n", b"=?utf-16?b?2AA=?="),
    *(b"Content-Type: text/html; charset*", b"=\xff''%ff", b"; name*0=a; name*=b", b"<a href>", b"<frameset>", b"&#0;"),
    *(b"Content-Transfer-Encoding: base64\n", b"Content-Transfer-Encoding: x-uuencode\n", base64.b64encode(b"\0<p>")),
    *(b"1 Jan 0001 00:00 +2300", b"; boundary*=idna''%ff", b"Content-Type: multipart/mixed", b"&#xd800;"),
]


@given(st.lists(st.sampled_from(FRAGMENTS) | st.binary(max_size=8), max_size=30).map(b"".join))
def test_any_bytes_give_text_that_a_database_takes(raw):
    mail = parse(raw)
    for text in (mail.text, mail.sender, *(value for _, value in mail.headers)):
        assert b"\0" not in text.encode()
    assert mail.date is None or mail.date.tzinfo
    assert (extract(mail) >= 0).all()
