"""The phrases and headers that weighed most with the MLP, in words."""

from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from classifier import phrasing
from classifier.disguises import without_accents
from classifier.features import AUTHOR, MARKUP, ROUTE, TEXT, TEXT_CHARS, View, folded, grams, header_lines
from classifier.mlp import Mlp
from classifier.model import Assessment
from classifier.parsing import Mail

PHRASES, PHRASE_WORDS, HEADERS = 3, 3, 3
_NOTABLE = 0.02  # of the margin


def evidence(mlp: Mlp, mail: Mail, assessment: Assessment, *, for_spam: bool) -> str:
    """A sentence on what points one way, or "" if nothing does."""
    features = assessment.features.ids
    side = 1 if for_spam else -1
    pulls = side * mlp.pulls(features)

    def by_piece(text: str, separator: str, view: View) -> NDArray[np.float64]:
        """A feature's pull is shared between the places where it occurs. A gram belongs to its second byte's piece."""
        wanted = grams(text, view)
        order = wanted.argsort()  # searching in order is several times quicker
        at = features.searchsorted(wanted := wanted.take(order))
        shares = pulls.take(at, mode="clip") * (features.take(at, mode="clip") == wanted) / np.bincount(at).take(at)
        owners = _owners(text.encode(), separator)
        return np.asarray(np.bincount(owners.take(order), shares, text.count(separator) + 1), np.float64)

    text = " ".join(filter(None, assessment.wording))[:TEXT_CHARS]
    plain = without_accents(text)
    word_pulls, data = by_piece(plain, " ", TEXT), folded(plain)
    word_pulls += side * np.bincount(_owners(data, " "), phrasing.pulls(mlp.phrases, data), len(word_pulls))
    found = [f"“{phrase[:60]}”" for phrase in _phrases(text.split(" "), word_pulls)]

    headers: dict[str, float] = defaultdict(float)
    for view in (AUTHOR, ROUTE):
        if not (lines := header_lines(mail, view)):
            continue
        line_pulls = by_piece("\n".join([line for _, line in lines]), "\n", view).tolist()
        for (name, _), pull in zip(lines, line_pulls, strict=True):
            headers[name] += pull
    weightiest = sorted((name for name in headers if headers[name] > _NOTABLE), key=lambda name: -headers[name])
    found += [f"the {name.title()} header" for name in weightiest[:HEADERS]]
    if pulls[slice(*features.searchsorted(np.array([MARKUP.start, MARKUP.end], np.int32)))].sum() > _NOTABLE:
        found.append("its links and layout")
    return f"Like {'spam' if for_spam else 'good mail'}: {', '.join(found)}." if found else ""


def _owners(data: bytes, separator: str) -> NDArray[np.intp]:
    """The number of the piece that each byte is in."""
    return np.cumsum(np.frombuffer(data, np.uint8) == ord(separator))


def _phrases(words: list[str], word_pulls: NDArray[np.float64]) -> list[str]:
    windows = np.convolve(word_pulls, np.ones(PHRASE_WORDS))[PHRASE_WORDS - 1 :]
    phrases = []
    for _ in range(PHRASES):
        start = int(windows.argmax())
        if windows[start] <= _NOTABLE / 20:
            break
        phrases.append(" ".join(words[start : start + PHRASE_WORDS]))
        windows[max(start - PHRASE_WORDS + 1, 0) : start + PHRASE_WORDS] = 0
    return list(dict.fromkeys(phrases))
