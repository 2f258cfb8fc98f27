from itertools import count

import pytest
from django.utils import timezone

from classifier.figures import Scores
from classifier.judging import Judgement
from classifier.storage import dump_model
from classifier.thresholds import Thresholds
from spamweb.corpus import labels
from spamweb.corpus.models import Label
from spamweb.corpus.storing import Prepared, store
from spamweb.filtering import thresholds
from spamweb.filtering.verdicts import Filter
from spamweb.mailboxes.models import Account, Copy
from spamweb.training import versions
from tests.support import jobs, letters


@pytest.fixture
def as_ann(client, ann):
    client.force_login(ann)
    return client


@pytest.fixture
def hold(ann, publish):
    """Give a message of Ann's its verdict and its place, with no server behind it."""
    publish(ann)
    account = Account.objects.create(
        user=ann, host="mail.invalid", port=993, login="private-login", sealed_password="private-key", mode="filter"
    )
    for role in ("inbox", "junk", "quarantine"):
        account.folders.create(name=role, role=role, uid_validity=1, next_uid=1)

    def hold(raw, score=0.5, outcome="quarantine", at=None):
        [message] = store(ann, [Prepared.of(raw, at)]).messages
        Copy.objects.create(
            folder=account.folder(outcome), uid=message.pk, message=message, delivered_at=timezone.now()
        )
        Filter.of(ann).record({message: Judgement(outcome, score, "mlp", ["Because."])})
        return message

    return hold


@pytest.fixture
def held(account, mailbox):
    """Have Ann's real mailbox hold messages with these subjects."""
    thresholds.choose(account.user, Thresholds(0, 1))

    def held(*subjects):
        mailbox.deliver(*map(letters.doubtful, subjects))
        assert jobs.sync(account) == ""

    return held


@pytest.fixture
def learned(ann, trained):
    """Label new mail from its folder, and publish a version with these held-out scores for all of it so far."""
    scores, numbers = {}, count()

    def learned(ham=(), spam=(), at=None, **notes):
        for is_spam, side in ((False, ham), (True, spam)):
            for score in side:
                raw = letters.letter(f"{'spam' if is_spam else 'ham'} {score}", f"text {next(numbers)}")
                [message] = store(ann, [Prepared.of(raw, at)]).messages
                labels.label(
                    ann, [message.pk], is_spam=is_spam, source=Label.Source.JUNK if is_spam else Label.Source.READ
                )
                scores[message.pk] = score
        counting = Label.objects.filter(user=ann, set_aside=False).order_by("pk").values_list("pk", flat=True)
        ids = [list(counting.filter(is_spam=is_spam)) for is_spam in (False, True)]
        tested = Scores(*([scores.get(pk, 0.5) for pk in side] for side in ids), *ids)
        return versions.publish(ann, dump_model(trained.model), tested, **notes)

    return learned
