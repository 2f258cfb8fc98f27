from datetime import timedelta

import pytest
from django.utils import timezone

from classifier.parsing import parse
from spamweb.corpus import labels
from spamweb.corpus.models import Label
from spamweb.corpus.storing import Prepared, store
from spamweb.filtering.acquaintances import note_sent
from spamweb.filtering.corrections import learn
from spamweb.filtering.verdicts import Filter
from spamweb.jobs.models import Job
from spamweb.training import fine_tuning, retraining, versions
from spamweb.training.models import ModelVersion, Trace, Tuning
from spamweb.training.retraining import request_training
from tests.support import jobs, letters


def add(user, messages, is_spam):
    stored = store(user, [Prepared.of(raw) for raw in messages]).messages
    labels.label(user, [message.pk for message in stored], is_spam=is_spam, source=Label.Source.FILE)
    return stored


def retrain(user):
    request_training(user)
    assert jobs.work("train") == ""
    return versions.history(user)[0]


def verdict(user, raw):
    return Filter.of(user).check([parse(raw)])[0]


@pytest.fixture
def corpus(ann):
    add(ann, map(letters.ham, range(60)), False)
    add(ann, map(letters.spam, range(60)), True)


def test_the_gate_refuses_a_poisoned_model_until_its_owner_insists(client, ann, corpus):
    good = retrain(ann)
    add(ann, map(letters.ham, range(100, 250)), True)  # two folders, imported the wrong way round
    add(ann, map(letters.spam, range(100, 250)), False)
    poisoned = retrain(ann)
    assert "where the live version junked 0 good" in poisoned.objection
    versions.roll_back(good)
    versions.lift_rollback(ann)
    assert versions.live(ann).version == good
    client.force_login(ann)
    assert "Version 2 did not go live" in client.get("/models/").text
    client.post(f"/models/{poisoned.pk}/use/")
    assert versions.live(ann).version == poisoned


def test_a_correction_works_at_once_and_the_next_version_learns_it(ann, outsider, corpus, publish):
    retrain(ann)
    publish(outsider)
    text = "Dear colleague, our journal invites your esteemed manuscript for the forthcoming special issue"
    first, second = (letters.letter(f"Invitation {number}", text) for number in (1, 2))
    before = verdict(ann, second)
    learn(store(ann, [Prepared.of(first)]).messages[0], is_spam=True)
    assert (verdict(ann, second).outcome, verdict(ann, second).decided_by) == ("junk", "correction")
    assert verdict(outsider, second).decided_by == "mlp"
    assert retrain(ann) == versions.live(ann).version
    assert verdict(ann, second).score > max(before.score, 0.5)


def test_sent_mail_vouches_for_its_recipients_and_threads_but_not_for_its_author(ann, outsider, publish):
    publish(ann)
    note_sent(
        ann, [parse(b"From: me@deals.example\nTo: vip@deals.example, me@deals.example\nMessage-ID: <id@home>\n\nx")]
    )
    note_sent(ann, [parse(b"To: promo@deals.example\nAuto-Submitted: auto-replied\n\nI am away")])
    note_sent(outsider, [parse(b"To: winner@deals.example\n\nx")])
    senders = {"vip": "quarantine", "me": "junk", "promo": "junk", "winner": "junk"}
    assert {name: verdict(ann, letters.spam(sender=f"{name}@deals.example")).outcome for name in senders} == senders
    assert verdict(ann, letters.spam(sender="new@deals.example", In_Reply_To="<id@home>")).outcome == "quarantine"


def test_without_the_encoder_the_mlp_filters_alone_and_the_dashboard_says_so(client, ann, corpus, settings, tmp_path):
    settings.ENCODER = str(tmp_path)
    assert retrain(ann).stages == "mlp"
    assert verdict(ann, letters.spam(99)).outcome == "junk"
    client.force_login(ann)
    assert f"The MLP filters alone.</strong> The encoder {tmp_path} could not be loaded" in client.get("/").text


def test_a_first_model_of_much_mail_does_not_wait_for_bert(ann, corpus, settings, monkeypatch, tiny_bert_folder):
    settings.ENCODER = str(tiny_bert_folder)
    monkeypatch.setattr(retraining, "SLOW_TO_ENCODE", 100)
    assert retrain(ann) == versions.live(ann).version
    assert [version.stages for version in versions.history(ann)] == ["bert", "mlp"]


def test_fine_tuning_is_scheduled_served_and_kept_by_later_retrains(ann, corpus, settings, tiny_bert_folder):
    settings.ENCODER = str(tiny_bert_folder)
    assert retrain(ann).stages == "bert"
    assert Trace.objects.exclude(embedding=b"").count() == 120
    frozen = verdict(ann, letters.doubtful())
    assert frozen.decided_by == "bert"
    assert not Job.objects.filter(kind="tune")

    ModelVersion.objects.update(created_at=timezone.now() - timedelta(days=8))
    fine_tuning.tune_if_due(ann)
    assert jobs.work("tune") == ""
    assert len(Tuning.objects.get().losses) == 12
    add(ann, [letters.spam(99)], True)
    assert jobs.work("train") == ""
    assert versions.live(ann).version.stages == "tuned"
    assert verdict(ann, letters.doubtful()).score != frozen.score
    assert len(Tuning.objects.get().margins) == 121
    assert not Job.objects.filter(kind="tune", state="waiting")

    settings.ENCODER = "none"
    assert verdict(ann, letters.doubtful()).decided_by == "mlp"
    assert "encoder has changed" in versions.live(ann).without_bert
