import pytest

from classifier.thresholds import Thresholds
from spamweb.filtering import thresholds
from spamweb.mailboxes.models import Move
from spamweb.training.models import Artifact
from tests.support import letters


def test_the_effect_comes_from_stored_scores_alone(as_ann, hold):
    hold(letters.doubtful(), 0.45)
    Artifact.objects.update(weights=b"no model", held_out={"ham": [0.1, 0.3, 0.7], "spam": [0.5, 0.9]})
    effect = as_ann.get("/thresholds/effect/?quarantine=20&junk=60").context["effect"]
    assert [list(row.values()) for row in effect] == [[1, 1, 1], [0, 1, 1]]


def test_saving_moves_no_delivered_mail(as_ann, ann, hold):
    hold(letters.doubtful(), 0.45)
    as_ann.post("/thresholds/", {"quarantine": "12.5", "junk": "30"})
    assert thresholds.own(ann) == Thresholds(0.125, 0.3)
    assert not Move.objects.exists()


@pytest.mark.parametrize(
    ("quarantine", "junk", "complaint"),
    [("80", "20", "cannot lie above"), ("nan", "90", "Enter a number"), ("5", "101", "less than or equal to 100")],
)
def test_impossible_thresholds_are_refused(as_ann, ann, hold, quarantine, junk, complaint):
    assert complaint in as_ann.post("/thresholds/", {"quarantine": quarantine, "junk": junk}).text
    assert thresholds.own(ann) is None
