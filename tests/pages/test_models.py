import pytest

from classifier.figures import Scores
from classifier.thresholds import Thresholds
from spamweb.training import versions
from spamweb.training.reports import Rates, roc_curve
from tests.support.pages import press, words

SCORES = Scores(ham=[0.1] * 7 + [0.6, 0.7, 0.95], spam=[0.2, 0.65, 0.97, 0.98, 0.99])


def test_rates_count_held_mail_either_way():
    figures = SCORES.figures(Thresholds(0.5, 0.9))
    assert Rates.of(figures, held_counts=True) == pytest.approx((11 / 15, 4 / 7, 4 / 5, 2 / 3))
    assert Rates.of(figures, held_counts=False) == pytest.approx((12 / 15, 3 / 4, 3 / 5, 2 / 3))
    assert Rates.of(SCORES.figures(Thresholds(1, 1)), held_counts=True).precision is None


def test_the_roc_curve_steps_at_each_good_message():
    assert roc_curve(SCORES) == [(0, 0.6), (0.1, 0.6), (0.2, 0.8), (0.3, 1), (1, 1)]


def test_a_version_shows_what_bert_adds_and_why_the_gate_refused_it(as_ann, ann, learned):
    learned(ham=[0.001], spam=[0.99999])
    refused = learned(objection="It junked 9 good.", details={"mlp_alone": SCORES.figures(Thresholds(0.5, 0.9))})
    refused.stages = "bert"
    refused.save()
    assert "Version 2 did not go live. It junked 9 good." in words(as_ann.get("/models/"))
    page = words(as_ann.get(f"/models/{refused.pk}/"))
    assert all(text in page for text in ("gate refused it", "MLP alone 1 1 3 0.90000", "MLP + BERT 0 0 0 1.00000"))
    press(as_ann, f"/models/{refused.pk}/use/")
    assert versions.live(ann).version == refused


def test_training_shows_its_progress_and_then_the_new_list(as_ann, learned):
    learned(ham=[0.1] * 20, spam=[0.9] * 20)
    assert as_ann.get("/models/progress/")["HX-Refresh"] == "true"
    assert "Training About to start" in press(as_ann, "/models/train/")
