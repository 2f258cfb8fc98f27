from datetime import timedelta

from django.utils import timezone

from spamweb.filtering import thresholds
from spamweb.mailboxes.models import Move
from spamweb.training.models import ModelVersion
from tests.support.pages import act, listed, press, words


def test_the_questions_are_ten_however_often_the_model_retrains(as_ann, learned):
    learned(ham=[number / 100 for number in range(80, 95)], spam=[0.99])
    assert "Answer 10 questions" in words(as_ann.get("/"))
    asked = listed(as_ann, "/start/review/")
    assert (asked[0], len(asked)) == ("ham 0.94", 10)
    act(as_ann, "good", *asked[:4])
    learned()
    assert listed(as_ann, "/start/review/") == asked[4:]
    act(as_ann, "spam", *asked[4:])
    assert "No more questions" in words(as_ann.get("/start/review/"))


def test_the_trial_takes_last_months_held_out_scores_and_todays_labels(as_ann, learned):
    learned(ham=[0.999], spam=[0.001], at=timezone.now() - timedelta(days=40))
    learned(ham=[0.01, 0.3, 0.9999], spam=[0.6, 0.93])
    ModelVersion.objects.update(quarantine_above=0.5, junk_above=0.9)
    act(as_ann, "spam", "ham 0.9999")
    page = as_ann.get("/start/trial/")
    assert {name: [list(side.values()) for side in effect] for name, effect in page.context["presets"]} == {
        "cautious": [[2, 0, 0], [1, 1, 1]],
        "balanced": [[2, 0, 0], [0, 1, 2]],
        "strict": [[1, 1, 0], [0, 1, 2]],
    }
    assert [(message.subject, outcomes[-1]) for message, outcomes in page.context["stopped"]] == [
        ("ham 0.3", "quarantine")
    ]


def test_switching_on_keeps_the_preset_and_moves_no_old_mail(as_ann, ann, mailbox, connect, publish):
    mailbox.fill(2)
    account = connect(mailbox)
    publish(ann)
    page = press(as_ann, "/start/trial/", preset="cautious", account=account.pk)
    assert "Your mail is being filtered" in page
    assert (thresholds.preset_of(ann), Move.objects.count()) == ("cautious", 0)
