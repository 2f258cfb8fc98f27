"""Keeps blank space and sheer length from pushing words out of the filter's sight."""

import re

MAX_TEXT_CHARS = 100_000
_TAIL_CHARS = 20_000
_SHORTEST_GAP = 40

# White space, control characters, and those that draw nothing: joiners, direction marks, fillers, selectors and tags.
_BLANK = (
    r"[\s\0-\x1f\x7f-\x9f\xad\u034f\u061c\u115f\u1160\u17b4\u17b5\u180b-\u180f\u200b-\u200f\u202a-\u202e\u2060-\u206f"
    r"\u2800\u3164\ufe00-\ufe0f\ufeff\uffa0\U000e0000-\U000e0fff]"
)
_GAP = re.compile(f"{_BLANK}{_BLANK}{{{_SHORTEST_GAP - 1}}}")
_SAMPLED_GAP = re.compile(f"{_BLANK}{{{_SHORTEST_GAP // 8}}}")  # a gap shows in every eighth character too
_BLANKS = re.compile(f"{_BLANK}*+")


def condense(text: str) -> str:
    """The text with its long gaps closed. Of one that is still too long, the start and the end."""
    if len(text) <= MAX_TEXT_CHARS and not _SAMPLED_GAP.search(text[::8]):
        return text[_past_blanks(text, 0) :].strip()
    head, used = _head(text, MAX_TEXT_CHARS)
    if used == len(text):
        return head.strip()
    tail = _head(text[::-1], _TAIL_CHARS)[0][::-1]
    return f"{head[: MAX_TEXT_CHARS - _TAIL_CHARS - 1].strip()}\n{tail.strip()}"


def is_blank(text: str) -> bool:
    return _past_blanks(text, 0) == len(text)


def _head(text: str, room: int) -> tuple[str, int]:
    """As much as fits, and how far into the text that reaches."""
    kept = []
    position = _past_blanks(text, 0)
    while gap := _GAP.search(text, position, position + room):
        end = _past_blanks(text, gap.end())
        kept += [text[position : gap.start()], "\n" if text.find("\n", gap.start(), end) >= 0 else " "]
        room -= gap.start() - position + 1
        position = end
    kept.append(text[position : position + room])
    return "".join(kept), position + len(kept[-1])


def _past_blanks(text: str, position: int) -> int:
    return _BLANKS.match(text, position).end()  # type: ignore[union-attr]  # it matches the empty string
