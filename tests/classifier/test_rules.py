import pytest

from classifier.judging import Judge
from classifier.parsing import parse
from classifier.rules import Action, matching_pattern, pattern
from tests.support import letters


@pytest.mark.parametrize(
    ("typed", "stored"),
    [
        (" Ann@Example.ORG ", "ann@example.org"),
        ("Ann Lee <ann@example.org>", "ann@example.org"),
        ("mailto:ann@example.org", "ann@example.org"),
        ("@example.org", "example.org"),
        ("*@example.org", "example.org"),
        ("*.Example.org.", "example.org"),
        ("bücher.example", "xn--bcher-kva.example"),
    ],
)
def test_patterns_match_however_they_are_typed(typed, stored):
    assert pattern(typed) == stored


@pytest.mark.parametrize("typed", ["", "ann", "ann@", "a@x.example, b@x.example", "two words.example", "a*@x.example"])
def test_what_could_never_match_is_refused(typed):
    with pytest.raises(ValueError, match="one address"):
        pattern(typed)


@pytest.mark.parametrize(
    ("sender", "match"),
    [
        ("ann@shop.example", "ann@shop.example"),
        ("bob@news.shop.example", "shop.example"),
        ("bob@myshop.example", None),
        ("shop.example@bad.example", None),
        ("", None),
    ],
)
def test_the_narrowest_rule_wins(sender, match):
    assert matching_pattern({"shop.example": Action.BLOCK, "ann@shop.example": Action.ALLOW}, sender) == match


def test_a_decision_beats_a_rule_which_beats_the_model(trained):
    mail, model = parse(letters.spam()), trained.model
    allowing = Judge(model, model.thresholds, {"deals.example": Action.ALLOW})
    assert Judge(model, model.thresholds)(mail).outcome == "junk"
    assert allowing(mail).outcome == "inbox"
    assert allowing(mail, reported=True).outcome == "junk"
