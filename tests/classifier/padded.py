"""Messages that bury a pitch under about `size` bytes of padding."""

import base64

PITCH = "cheap pills today"
HEAD = b"From: vip@deals.example\nSubject: An offer\n"
MIXED = b"Content-Type: multipart/mixed; boundary=b\n\n"
HTML = b"Content-Type: text/html\n\n"
ENCODED = b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(PITCH.encode())
LAST_PART = b"\n--b\n" + ENCODED + b"--b--\n"


def fill(unit, size):
    return unit * (size // len(unit))


def numbered(unit, size):
    return b"".join(unit.replace(b"#", b"%d" % number) for number in range(size // (len(unit) + 12)))


def between(before, unit, after=None):
    after = PITCH.encode() if after is None else after
    return lambda size: before + fill(unit, size) + after


def encoded_within(size):
    layer = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: quoted-printable\n\n"
    return HEAD + layer * 40 + b"\n" + fill(b" \n", size) + PITCH.encode()


PADDED = {
    "line ends": between(HEAD + b"\n", b"\n"),
    "carriage returns": between(HEAD + b"\n", b"\r"),
    "spaces on both sides": lambda size: HEAD + b"\n." + PITCH.encode().center(size) + b".",
    "short gaps": between(HEAD + b"\n", b"." + b" " * 39),
    "zero-width characters": between(HEAD + b"\nHi", "\u200b\u2060 \xad".encode()),
    "NUL": between(HEAD + b"\n", b"\0"),
    "bad UTF-8": between(HEAD + b"Content-Type: text/plain; charset=utf-8\n\n\xf0\x9f\x98\x80", b"\xff"),
    "filler": between(HEAD + b"\n", b"lorem ipsum "),
    "quoted From lines": between(HEAD + b"\n", b">From \n"),
    "soft line breaks": between(HEAD + b"Content-Transfer-Encoding: quoted-printable\n\n", b"=\n"),
    "junk in base64": between(HEAD + b"Content-Transfer-Encoding: base64\n\n", b"=!\n", ENCODED.split(b"\n\n")[1]),
    "headers": between(b"", b"X:\n", HEAD + ENCODED),
    "folded lines": between(b"X: y\n", b" \n", HEAD + ENCODED),
    "stray header lines": between(b"X: y\n", b"stray\n", HEAD + ENCODED),
    "one long header": between(b"To: ", b"a@b, (", b"\n" + HEAD + ENCODED),
    "a long subject": between(b"From: vip@deals.example\nSubject: ", b" ", b"An offer\n" + ENCODED),
    "encoded words": between(b"To: ", b"=?utf-8?q?a?= =?big5?q?b", b"\n" + HEAD + ENCODED),
    "parameters": between(HEAD + b"Content-Type: multipart/mixed", b'; a="b"', b"; boundary=b\n" + LAST_PART),
    "a preamble": between(HEAD + MIXED, b"word\n", LAST_PART),
    "near boundaries": between(HEAD + MIXED, b"--bb\n", LAST_PART),
    "empty parts": between(HEAD + MIXED, b"--b\n\n", LAST_PART),
    "blank parts": between(HEAD + MIXED, b"--b\n\n \n", LAST_PART),
    "one-letter parts": between(HEAD + MIXED, b"--b\n\nx\n", LAST_PART),
    "parts of broken base64": between(HEAD + MIXED, b"--b\n" + ENCODED[:35] + b"QQ==" * 15_000 + b"\n", LAST_PART),
    "parts without blank lines": between(HEAD + MIXED, b"--b\nstray\n", LAST_PART),
    "an attachment": between(HEAD + MIXED + b"--b\nContent-Type: image/png\n\n", b"AAAA\n", LAST_PART),
    "attachments": between(HEAD + MIXED, b"--b\nContent-Type: image/png\n\n" + b"AAAA" * 100 + b"\n", LAST_PART),
    "a text attachment": between(HEAD + MIXED + b"--b\nContent-Disposition: attachment\n\n", b"word ", LAST_PART),
    "nested parts": lambda size: HEAD + numbered(MIXED.replace(b"=b", b"=#") + b"--#\n", size) + ENCODED,
    "nested messages": between(HEAD, b"Content-Type: message/rfc822\n\n", ENCODED),
    "nested encoded messages": encoded_within,
    "nested HTML": between(HEAD + HTML, b"<div>"),
    "nested HTML formatting": between(HEAD + HTML, b"<b><table><a>"),
    "HTML comments": between(HEAD + HTML, b"<!-- -->"),
    "HTML entities": between(HEAD + HTML, b"&nbsp;"),
    "HTML attributes": lambda size: HEAD + HTML + b"<p " + numbered(b"a#=b ", size) + b">" + PITCH.encode(),
    "HTML parts": between(HEAD + MIXED, b"--b\n" + HTML + b"<div>" * 12_000 + b"\n", LAST_PART),
}
