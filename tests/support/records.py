"""What the database has made of a test's mail."""

from django.db.models import F

from spamweb.corpus.models import Label
from spamweb.mailboxes.models import Copy


def decisions():
    decided = Label.objects.filter(source=Label.Source.DECISION)
    return dict(decided.values_list("message__subject", "is_spam"))


def all_labels():
    return dict(Label.objects.values_list("message__subject", "is_spam"))


def let_pass(time):
    Copy.objects.update(seen_at=F("seen_at") - time)
