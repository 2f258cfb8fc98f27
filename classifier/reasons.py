"""The phrases and headers that weighed most with the MLP, in words."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from classifier.disguises import without_accents
from classifier.features import AUTHOR, MARKUP, ROUTE, TEXT, TEXT_CHARS, Ids, grams, header_lines
from classifier.mlp import Mlp
from classifier.model import Assessment
from classifier.parsing import Mail

PHRASES, PHRASE_WORDS, HEADERS = 3, 3, 3
_NOTABLE = 0.02  # of the margin


def evidence(mlp: Mlp, mail: Mail, assessment: Assessment, *, for_spam: bool) -> str:
    """A sentence on what points one way, or "" if nothing does."""
    features = assessment.features.ids
    pulls = mlp.pulls(features) * (1 if for_spam else -1)

    def pull_of(wanted: Ids) -> NDArray[np.float32]:
        """A feature's pull is shared between the places where it occurs."""
        at = features.searchsorted(wanted).clip(max=len(features) - 1)
        return np.asarray(pulls[at] * (features[at] == wanted) / np.bincount(at, minlength=1)[at], np.float32)

    text = " ".join(filter(None, assessment.wording))[:TEXT_CHARS]
    plain = without_accents(text)
    found = [f"“{phrase[:60]}”" for phrase in _phrases(text, plain, pull_of(grams(plain, TEXT)))]

    headers: dict[str, float] = defaultdict(float)
    for view in (AUTHOR, ROUTE):
        lines = header_lines(mail, view)
        line_pulls = _by_piece([line for _, line in lines], pull_of(grams("\n".join(line for _, line in lines), view)))
        for (name, _), pull in zip(lines, line_pulls, strict=True):
            headers[name] += pull
    weightiest = sorted((name for name in headers if headers[name] > _NOTABLE), key=lambda name: -headers[name])
    found += [f"the {name.title()} header" for name in weightiest[:HEADERS]]
    if pulls[slice(*features.searchsorted([MARKUP.start, MARKUP.end]))].sum() > _NOTABLE:
        found.append("its links and layout")
    return f"Like {'spam' if for_spam else 'good mail'}: {', '.join(found)}." if found else ""


def _phrases(text: str, plain: str, gram_pulls: NDArray[np.float32]) -> list[str]:
    words = text.split(" ")
    windows = np.convolve(_by_piece(plain.split(" "), gram_pulls), np.ones(PHRASE_WORDS))[PHRASE_WORDS - 1 :]
    phrases = []
    for _ in range(PHRASES):
        start = int(windows.argmax())
        if windows[start] <= _NOTABLE / 20:
            break
        phrases.append(" ".join(words[start : start + PHRASE_WORDS]))
        windows[max(start - PHRASE_WORDS + 1, 0) : start + PHRASE_WORDS] = 0
    return list(dict.fromkeys(phrases))


def _by_piece(pieces: list[str], gram_pulls: NDArray[np.float32]) -> NDArray[np.float64]:
    """Sum the pulls of the grams of pieces that were joined by one character. A gram belongs to its second byte."""
    ends = np.cumsum([len(piece.encode()) + 1 for piece in pieces])
    owners = ends.searchsorted(np.arange(len(gram_pulls)) + 1, "right")
    return np.asarray(np.bincount(owners, gram_pulls, len(pieces)), np.float64)
