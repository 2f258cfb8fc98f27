"""Whether a reader can see an element's text, as far as a little CSS tells."""

import re
from functools import lru_cache
from typing import NamedTuple

Colour = tuple[int, int, int]

_DECLARATION = re.compile(r"([a-z-]{3,20}) ?: ?([^;!]*)")
_LENGTH = re.compile(r"(-?\d{0,6}\.?\d{1,6}) ?([a-z%]*)")
_PIXELS = {"em": 16, "rem": 16, "%": 0.16, "pt": 1.33, "in": 96, "cm": 38, "mm": 3.8}
_NAMED = {"white": "#fff", "black": "#000", "snow": "#fffafa", "ivory": "#fffff0", "ghostwhite": "#f8f8ff"}
_HEX = re.compile(r"#([0-9a-f]{3})\b|#?\b([0-9a-f]{6})\b")
_RGB = re.compile(r"rgba?\( ?(\d{1,3})[, ]+(\d{1,3})[, ]+(\d{1,3})")
_CLEAR = re.compile(r"transparent|rgba\([^()]{0,30}[,/] ?0(\.0\d*)? ?\)")
_OFFSETS = ("left", "top", "right", "text-indent", "margin-left", "margin-top")


class Look(NamedTuple):
    """What an element hands down to its children, who may change it back."""

    ink: Colour | str = (0, 0, 0)  # a name where we do not know the colour
    paper: Colour | str = (255, 255, 255)
    tiny: bool = False
    invisible: bool = False
    is_legible: bool = True


@lru_cache(maxsize=4096)
def restyle(look: Look, style: str) -> Look | None:
    """The look under these declarations, or None if they hide the element with all that is in it."""
    rules = {name: value.strip() for name, value in _DECLARATION.findall(" ".join(style.lower().split()))}
    if _removes(rules):
        return None
    if "color" in rules and rules["color"] not in ("inherit", ""):
        look = look._replace(ink="transparent" if _CLEAR.match(rules["color"]) else _colour(rules["color"]))
    paper = rules.get("background-image") or rules.get("background-color") or rules.get("background")
    if paper and paper not in ("none", "inherit") and not _CLEAR.match(paper):
        look = look._replace(paper="a picture" if "url(" in paper or "gradient" in paper else _colour(paper))
    if size := rules.get("font-size") or rules.get("font"):
        look = look._replace(tiny=_pixels(size, 16) < 3)
    if "visibility" in rules:
        look = look._replace(invisible=rules["visibility"] in ("hidden", "collapse"))
    return look._replace(is_legible=not (look.tiny or look.invisible) and _stands_out(look.ink, look.paper))


def _stands_out(ink: Colour | str, paper: Colour | str) -> bool:
    if isinstance(ink, str) or isinstance(paper, str):
        return ink not in (paper, "transparent")
    return max(abs(one - other) for one, other in zip(ink, paper, strict=True)) > 12


def _removes(rules: dict[str, str]) -> bool:
    clipped = rules.get("overflow") == "hidden" and any(
        _pixels(rules.get(name, ""), 100) <= 1 for name in ("height", "max-height", "width", "max-width")
    )
    off_screen = any(_pixels(rules[name], 0) <= -900 for name in _OFFSETS if name in rules)
    return rules.get("display") == "none" or _pixels(rules.get("opacity", ""), 1) < 0.05 or clipped or off_screen


def _pixels(value: str, default: float) -> float:
    length = _LENGTH.match(value)
    return float(length[1]) * _PIXELS.get(length[2], 1) if length else default


def _colour(value: str) -> Colour | str:
    value = _NAMED.get(value, value)
    if rgb := _RGB.search(value):
        return int(rgb[1]), int(rgb[2]), int(rgb[3])
    if found := _HEX.search(value):
        red, green, blue = bytes.fromhex(found[2] or "".join(digit * 2 for digit in found[1]))
        return red, green, blue
    return value
