"""Holds a candidate against the live model, on recent mail that neither had trained on when it was scored."""

from classifier.figures import Scores
from classifier.gate import Trial, objection
from classifier.parsing import parse
from classifier.thresholds import Thresholds
from spamweb.accounts.models import User
from spamweb.corpus.models import Content
from spamweb.errors import Problem
from spamweb.training import versions

RECENT_PER_CLASS = 300


def judge_candidate(user: User, candidate: Scores, thresholds: Thresholds) -> str:
    """The objection to it, or ""."""
    live = versions.live(user)
    if live is None:
        return ""
    try:
        model = versions.load(live.version)
    except Problem:  # anything is better than a model that cannot be read
        return ""
    before, now = versions.held_out(live.version).by_id(), candidate.by_id()
    # Bad new labels would vouch for the model that learned them, so the labels that stand are also tried alone.
    standing = _recent(now, [pk for pk in now if pk in before and before[pk][0] == now[pk][0]])
    newest = _recent(now, list(now))
    live_outcomes = {pk: live.version.thresholds.outcome(score) for pk, (_, score) in before.items()}
    for content in Content.objects.filter(pk__in=[pk for pk in newest if pk not in before]).iterator(50):
        live_outcomes[content.pk] = model.thresholds.outcome(model.score(parse(content.raw)))
    for ids in (standing, newest):
        trials = [
            Trial(now[pk][0], live_outcomes[pk], thresholds.outcome(now[pk][1])) for pk in ids if pk in live_outcomes
        ]
        if found := objection(trials):
            return found
    return ""


def _recent(scores: dict[int, tuple[bool, float]], ids: list[int]) -> list[int]:
    by_class = ([pk for pk in ids if scores[pk][0] == is_spam] for is_spam in (False, True))
    return [pk for members in by_class for pk in members[-RECENT_PER_CLASS:]]
