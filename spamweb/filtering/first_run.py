"""What a user is asked and shown before they switch filtering on."""

from classifier.figures import Scores
from classifier.thresholds import Thresholds
from spamweb.accounts.models import User
from spamweb.filtering import effects
from spamweb.filtering.models import Receipt

QUESTIONS = 10


def questions(user: User) -> dict[int, float]:
    """Each answer brings a retrain with new doubts, so answers are counted, or the questions would never end."""
    answers = Receipt.objects.filter(
        user=user, kind__in=[Receipt.Kind.MARK_GOOD, Receipt.Kind.MARK_SPAM], undone_at=None
    )
    left = QUESTIONS - sum(answers.values_list("count", flat=True)[:QUESTIONS])
    return effects.doubted(user, left) if left > 0 else {}


def good_mail_stopped(scores: Scores, cut_offs: Thresholds) -> dict[int, float]:
    """By id, highest score first."""
    ranked = sorted(zip(scores.ham, scores.ham_ids, strict=True), reverse=True)
    return {pk: score for score, pk in ranked if score > cut_offs.quarantine}
