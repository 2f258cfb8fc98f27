import base64
from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from classifier.parsing import parse
from classifier.slimming import MAX_KEPT_BYTES, unwrapped, without_attachments
from tests.classifier.padded import ENCODED, HTML, LAST_PART, PADDED, PITCH
from tests.support import letters
from tests.support.training import features_of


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
        ("utf-7", b"bl+AOU-", "blå"),
        ("us-ascii", "blå".encode(), "blå"),
        ("shift_jis", "①日本".encode("cp932"), "①日本"),
        ("iso-2022-jp", "日本".encode("iso-2022-jp"), "日本"),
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
        (b"=?utf-8?q?bl=C3?= =?UTF-8?q?=A5?=", "blå"),
        (b"=?iso-8859-1?q?bl\xe5_b=E6r?=", "blå bær"),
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
    assert (features_of(parse(marked)) == features_of(parse(raw))).all()


def test_cutting_out_attachments_changes_no_feature():
    message = EmailMessage()
    message.set_content("The plan is attached.")
    message.add_attachment(bytes(range(256)) * 1000, maintype="application", subtype="pdf", filename="plan.pdf")
    slim = without_attachments(message.as_bytes())
    assert len(slim) < 1000
    assert (features_of(parse(slim)) == features_of(parse(message.as_bytes()))).all()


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
    assert (features_of(mail) >= 0).all()


@pytest.mark.parametrize("name", PADDED)
def test_padding_hides_nothing_from_the_filter_or_from_the_stored_copy(name):
    raw = PADDED[name](2_200_000)
    mail, kept = parse(raw), without_attachments(raw)
    assert (mail.sender, mail.subject, PITCH in mail.text) == ("vip@deals.example", "An offer", True)
    assert len(kept) <= MAX_KEPT_BYTES
    assert (parse(kept).sender, parse(kept).subject, parse(kept).text) == (mail.sender, mail.subject, mail.text)


@pytest.mark.parametrize(
    "page",
    [b"<p>A line of a long report.</p>" * 30_000, b'<img src="data:image/png;base64,' + b"AAA/" * 99_000 + b'">'],
)
def test_long_honest_html_passes_no_limit(page):
    mail = parse(b"Content-Type: text/html\n\n" + page + b"Regards")
    assert (mail.excess, mail.text[-7:]) == ("", "Regards")


@pytest.mark.parametrize(
    ("name", "excess"),
    [
        ("headers", "1,000 headers"),
        ("empty parts", "1,000 MIME parts"),
        ("nested parts", "50 levels"),
        ("nested HTML", "20,000 tags"),
        ("HTML attributes", "40,000 words"),
        ("filler", ""),
    ],
)
def test_the_limit_that_a_message_passes_is_named(name, excess):
    found = parse(PADDED[name](900_000)).excess
    assert excess in found if excess else not found


@pytest.mark.parametrize(
    "raw",
    [
        b"Content-Transfer-Encoding: base64\n\nY2hlYXAg*cGls\nbHMgdG9!kYXk",
        b"Content-Transfer-Encoding: base64\n\nY2hlYXAgcA==\naWxscyA=\ndG9kYXk=\n",
        b"Content-Transfer-Encoding: base64\n\nY2hlYXAgcA==\nills today",
        b"Content-Transfer-Encoding: base64\n\ncheap pills today",
        b"Subject: a\r\rb\nstray\nContent-Transfer-Encoding: Base64 \n\nY2hlYXAgcGlsbHMgdG9kYXk=",
        b"Subject: no blank line\ncheap pills today",
        b"Content-Type: nonsense\n\ncheap pills today",
        b"Content-Type: multipart/mixed; boundary=wrong\n" + LAST_PART,
        b'Content-Type: multipart/mixed; x="; boundary=a"; boundary=b\n\n--a\n\nhi\n--a--' + LAST_PART,
        b'Content-Type: multipart/mixed; boundary*0=""; boundary*1*=%62\n\n--b\n\ncheap pills today',
        b"Content-Type: multipart/alternative; boundary=b\n\n--b\n\ncheap pills today\n--b\n" + HTML + b"<p>&zwnj;",
        b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + base64.encodebytes(ENCODED),
    ],
)
def test_damage_is_read_through(raw):
    assert parse(raw).text.replace("\n", "").strip("\u200c") == PITCH


RUSSIAN = "Добрый день! Приглашаем вас на встречу в четверг, приходите всей семьёй."


@pytest.mark.parametrize(
    ("label", "codec", "text"),
    [("koi8-r", "koi8-r", "Привет"), ("gb2312", "gb18030", "朱镕基𠀀"), ("", "cp1251", RUSSIAN), ("", "cp1252", "blå")],
)
def test_a_raw_header_is_in_the_charset_of_the_body(label, codec, text):
    header = f"Content-Type: text/plain; charset={label}\n" if label else ""
    mail = parse(f"{header}Subject: {text}\n\n{text}".encode(codec))
    assert (mail.subject, mail.text) == (text, text)


@given(
    st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1), st.sampled_from(["base64", "quoted-printable"])
)
def test_what_the_standard_library_writes_is_read_back(text, encoding):
    message = EmailMessage()
    message.set_content(f"a{text}", cte=encoding)
    message.add_attachment(b"\0", maintype="image", subtype="png", filename="blå" * 30)
    mail = parse(message.as_bytes())
    assert (mail.text, mail.parts[-1]) == (f"a{text}", "image/png " + "blå" * 30)


def test_only_a_report_that_no_server_has_passed_on_is_unwrapped():
    original = letters.spam()
    report = (
        b"Received: from localhost by mx.example\n\twith SpamAssassin (version 4.0.1);\n"
        b"Content-Type: multipart/mixed; boundary=b\n\n--b\n\ncheap pills today\n"
        b"--b\nContent-Type: message/rfc822; x-spam-type=original\n\n%s\n--b--\n" % original
    )
    assert unwrapped(report) == original
    forged = b"Received: from deals.example by mx.example\n" + report
    assert unwrapped(forged) == forged
    assert PITCH in parse(report).text
