import pytest
from django.utils import timezone

from classifier.judging import Judgement
from spamweb.corpus.storing import Prepared, store
from spamweb.filtering.verdicts import Filter
from spamweb.mailboxes.models import Account, Copy


@pytest.fixture
def as_ann(client, ann):
    client.force_login(ann)
    return client


@pytest.fixture
def hold(ann, publish):
    """Put a message in Ann's quarantine, with no server behind it."""
    publish(ann)
    account = Account.objects.create(user=ann, host="mail.invalid", port=993, login="private-login", mode="filter")
    for role in ("inbox", "junk", "quarantine"):
        folder = account.folders.create(name=role, role=role, uid_validity=1, next_uid=1)

    def hold(raw, score=0.5):
        [message] = store(ann, [Prepared.of(raw)]).messages
        Copy.objects.create(folder=folder, uid=message.pk, message=message, delivered_at=timezone.now())
        Filter.of(ann).record({message: Judgement("quarantine", score, "mlp", ["Because."])})
        return message

    return hold
