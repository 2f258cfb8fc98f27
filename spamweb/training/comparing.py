"""Two versions on the mail that both were tested on."""

from typing import NamedTuple

from classifier.figures import Scores
from spamweb.training import versions
from spamweb.training.models import Artifact, ModelVersion


class Duel(NamedTuple):
    shared: int
    differing: int  # in their verdicts
    sides: list[tuple[ModelVersion, dict[str, float]]]  # each version with its figures


def on_the_same_mail(first: ModelVersion, second: ModelVersion) -> Duel | None:
    """Only mail whose label both had alike. None if either was pruned, or they share no good mail or no spam."""
    try:
        tested = [versions.held_out(version) for version in (first, second)]
    except Artifact.DoesNotExist:
        return None
    ham = _shared([dict(zip(scores.ham_ids, scores.ham, strict=False)) for scores in tested])
    spam = _shared([dict(zip(scores.spam_ids, scores.spam, strict=False)) for scores in tested])
    if not ham[0] or not spam[0]:
        return None
    pairs = zip(ham[0] + spam[0], ham[1] + spam[1], strict=True)
    ours, theirs = first.thresholds, second.thresholds
    differing = sum(ours.outcome(one) != theirs.outcome(other) for one, other in pairs)
    sides = [(one, Scores(ham[side], spam[side]).figures(one.thresholds)) for side, one in enumerate((first, second))]
    return Duel(len(ham[0] + spam[0]), differing, sides)


def _shared(scores: list[dict[int, float]]) -> list[list[float]]:
    ids = scores[0].keys() & scores[1].keys()
    return [[side[pk] for pk in ids] for side in scores]
