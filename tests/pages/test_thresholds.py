import pytest

from classifier.thresholds import Thresholds
from spamweb.filtering import rules, thresholds
from spamweb.filtering.effects import Share
from spamweb.filtering.models import Verdict
from spamweb.filtering.thresholds import Preset
from spamweb.mailboxes.models import Move
from spamweb.training import versions
from spamweb.training.models import Artifact, ModelVersion
from tests.support import jobs, letters
from tests.support.pages import act, press, undo, words
from tests.support.records import decisions


def test_the_effect_comes_from_stored_scores_alone(as_ann, ann, hold, learned):
    hold(letters.doubtful("new"), 0.65)
    learned(ham=[0.1, 0.2, 0.3, 0.7], spam=[0.05, 0.9])
    thresholds.choose(ann, Thresholds(0.2, 0.8))
    Artifact.objects.update(weights=b"no model")
    response = as_ann.get("/thresholds/effect/?quarantine=20&junk=60")
    assert all(text in words(response) for text in ("Junk 1 of 4", "missed 1 of 2", "held 1 of 6, 1 of them good"))
    changes = {change.message.subject: (change.before, change.after) for change in response.context["changes"]}
    assert changes == dict.fromkeys(["new", "ham 0.7"], ("quarantine", "junk"))


def test_the_uncertainty_is_wilsons_interval():
    assert Share(0, 100).interval == pytest.approx((0, 0.0370), abs=1e-4)
    assert Share(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)


def test_saving_moves_no_delivered_mail_and_can_be_undone(as_ann, ann, hold):
    hold(letters.doubtful(), 0.45)
    press(as_ann, "/thresholds/preset/", preset="strict")
    assert "held above 12.5% and junked above 30%" in press(as_ann, "/thresholds/", quarantine="12.5", junk="30")
    assert thresholds.own(ann) == Thresholds(0.125, 0.3)
    assert not Move.objects.exists()
    undo(as_ann)
    assert thresholds.preset_of(ann) == "strict"


@pytest.mark.parametrize("suggested", [(0.001, 0.6), (0.4, 0.95), (0.99, 0.99), (0.9, 1)])
def test_presets_lie_in_order_and_follow_the_live_model(ann, publish, suggested):
    publish(ann)
    thresholds.choose_preset(ann, Preset.STRICT)
    ModelVersion.objects.update(quarantine_above=suggested[0], junk_above=suggested[1])
    cautious, balanced, strict = (preset.around(versions.live(ann).version.thresholds) for preset in Preset)
    assert thresholds.current(ann) == strict
    assert cautious.quarantine > balanced.quarantine > strict.quarantine
    assert cautious.junk >= balanced.junk >= strict.junk >= max(strict.quarantine, 0.6)


@pytest.mark.parametrize(
    ("quarantine", "junk", "complaint"),
    [("80", "20", "cannot lie above"), ("nan", "90", "Enter a number"), ("5", "101", "less than or equal to 100")],
)
def test_impossible_thresholds_are_refused(as_ann, ann, hold, quarantine, junk, complaint):
    assert complaint in press(as_ann, "/thresholds/", quarantine=quarantine, junk=junk)
    assert thresholds.own(ann) is None


def test_applying_them_stops_at_quarantine_spares_decisions_and_can_be_undone(as_ann, ann, account, mailbox):
    def places():
        assert jobs.sync(account) == ""
        return [sorted(mailbox.subjects(name)) for name in ("INBOX", "Quarantine", "Junk")]

    thresholds.choose(ann, Thresholds(0.01, 0.9))
    rules.add(ann, "allow", "subject", "ruled")
    mailbox.deliver(*(letters.ham(subject=name) for name in ("good", "ruled")), letters.doubtful("unsure"))
    mailbox.deliver(letters.spam(subject="bad"), letters.spam(1, subject="reported"))
    places()
    act(as_ann, "report", "reported")
    before = places()
    assert before == [["good", "ruled"], ["unsure"], ["bad", "reported"]]
    for subject, score in {"good": 0.99, "ruled": 0.99, "unsure": 0.2, "bad": 0.7, "reported": 0.2}.items():
        Verdict.objects.filter(message__subject=subject).update(score=score)
    thresholds.choose(ann, Thresholds(0.5, 0.8))

    assert "1 would go to the inbox, and 2 to Quarantine" in words(as_ann.get("/thresholds/sorted-mail/"))
    assert "Applied your thresholds to 3 messages" in press(as_ann, "/thresholds/sorted-mail/apply/")
    assert places() == [["ruled", "unsure"], ["bad", "good"], ["reported"]]
    assert "already where" in press(as_ann, "/thresholds/sorted-mail/apply/")
    undo(as_ann)
    assert (places(), decisions()) == (before, {"reported": True})
