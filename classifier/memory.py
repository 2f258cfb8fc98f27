"""Recent releases and reports, which apply to near-duplicates before any retrain."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple

from classifier.authentication import authentication
from classifier.parsing import Mail
from classifier.resemblance import Sketches, sketch
from classifier.thresholds import Outcome
from classifier.wording import Wording


class Correction(NamedTuple):
    sketch: bytes
    is_spam: bool
    proven_sender: str


def proven_sender(mail: Mail) -> str:
    """The sender and the server that vouches for them, or "" if none does."""
    result = authentication(mail)
    return f"{mail.sender} by {result.server}" if result and result.passed else ""


class Memory:
    def __init__(
        self, corrections: Sequence[Correction] = (), good_mail: Callable[[], Sequence[bytes]] = tuple
    ) -> None:
        """`corrections` come newest first. `good_mail` gives sketches, and is called only when a report matches."""
        self._corrections = [correction for correction in corrections if correction.sketch]
        self._sketches = Sketches([correction.sketch for correction in self._corrections])
        self._good_mail = good_mail

    def recall(self, mail: Mail, wording: Wording) -> tuple[Outcome, str] | None:
        """Phishing clones real mail, so neither kind of correction may carry over on the text alone."""
        own = sketch(wording) if self._corrections else b""
        for position in self._sketches.near(own):
            correction = self._corrections[position]
            if correction.is_spam and len(self._good.near(own)):
                return Outcome.QUARANTINE, "It resembles a message that you reported, but also your good mail."
            if correction.is_spam:
                return Outcome.JUNK, "It is nearly the same as a message that you reported."
            if correction.proven_sender and correction.proven_sender == proven_sender(mail):
                return Outcome.INBOX, "It is nearly the same as a message that you released, from the same sender."
        return None

    @cached_property
    def _good(self) -> Sketches:
        released = [correction.sketch for correction in self._corrections if not correction.is_spam]
        return Sketches([*released, *filter(None, self._good_mail())])
