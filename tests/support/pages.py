"""Pressing the dashboard's buttons without a browser."""

import html
import re

from spamweb.corpus.models import Message
from spamweb.filtering.models import Receipt


def words(response):
    """What a person reads on a page."""
    text = re.sub("<[^>]*>|[\u2068\u2069]", "", re.sub("</(dt|dd|li|td|th|p|h2)>", " ", response.text))
    return " ".join(html.unescape(text).split())


def press(client, url, **fields):
    return words(client.post(url, fields, follow=True))


def act(client, action, *subjects):
    ids = list(Message.objects.filter(subject__in=subjects).values_list("pk", flat=True))
    return press(client, "/messages/decide/", action=action, message=ids)


def undo(client, receipt=None):
    receipt = receipt or Receipt.objects.filter(undone_at=None).latest("pk")
    return press(client, f"/activity/{receipt.pk}/undo/")


def listed(client, url, **query):
    return [message.subject for message in client.get(url, query).context["page"]]
