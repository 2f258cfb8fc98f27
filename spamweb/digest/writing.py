"""The digest as a message."""

import re
from collections.abc import Sequence
from email.utils import formataddr, make_msgid, parseaddr

from django.conf import settings
from django.core.mail import EmailMultiAlternatives
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils.text import Truncator

from spamweb.accounts.models import User
from spamweb.corpus import stamps
from spamweb.corpus.models import Message
from spamweb.digest import links

LISTED = 50

_LINK_START = re.compile(r"(?<=:/)(?=/)|(?<=\w)(?=\.\w)")
_CONTROLS = re.compile("[\u202a-\u202e\u2066-\u2069]")


def write(user: User, to: str, new: Sequence[Message], held: int) -> EmailMultiAlternatives:
    """No header holds anything that a sender wrote."""
    subject = f"{len(new):,} new message{'s' * (len(new) != 1)} in your quarantine"
    context = {
        "title": subject,
        "entries": [_entry(message) for message in new[:LISTED]],
        "others": held - len(new[:LISTED]),
        "days": links.VALID_FOR.days,
        "quarantine": settings.PUBLIC_URL + reverse("quarantine"),
        "stop": links.to_stop(user),
    }
    sender = parseaddr(settings.DEFAULT_FROM_EMAIL)[1]
    headers = {
        stamps.HEADER: stamps.stamp(user),
        "Message-ID": make_msgid(domain="spamweb.invalid"),
        "Auto-Submitted": "auto-generated",
    }
    text = render_to_string("digest/mail.txt", context)
    mail = EmailMultiAlternatives(subject, text, formataddr(("spamweb", sender)), [to], headers=headers)
    mail.attach_alternative(render_to_string("digest/mail.html", context), "text/html")
    return mail


def _entry(message: Message) -> dict[str, str]:
    return {
        "sender": _inert(message.sender or "(no sender)"),
        "subject": _inert(message.subject or "(no subject)"),
        "link": links.to_message(message),
    }


def _inert(text: str) -> str:
    """Mail apps make links of whatever looks like one, and here it would seem to come from us."""
    line = Truncator(" ".join(_CONTROLS.sub("", text).split())).chars(100)
    return _LINK_START.sub("\u200b", line)
