"""The geometry of the charts, in percent of their box, so that they stretch while their text does not."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from classifier.figures import Scores

LOGIT_RANGE = math.log(9_999)  # the score axis runs from 0.01% to 99.99%
BINS = 48
LEAST_FALSE_RATE = 1e-4


class Bar(NamedTuple):
    series: str
    x: float
    y: float
    width: float
    height: float
    title: str


class Tick(NamedTuple):
    at: float
    label: str


class Daily(NamedTuple):
    series: Mapping[str, str]  # labels by name
    bars: list[Bar]
    days: list[Tick]
    levels: list[Tick]
    totals: list[tuple[str, str, int]]
    rows: list[tuple[date, list[int]]]


class Roc(NamedTuple):
    lines: list[str]
    across: list[Tick]
    up: list[Tick]


def daily(counts: dict[date, Counter[str]], series: Mapping[str, str]) -> Daily | None:
    """Stacked bars. None if there is nothing to show."""
    if not (most := max(day.total() for day in counts.values())):
        return None
    top = 2 * _round_up(most / 2)
    slot, bars = 100 / len(counts), []
    for position, (day, by_series) in enumerate(counts.items()):
        floor = 100.0
        for name in filter(by_series.get, series):
            height = 100 * by_series[name] / top
            floor -= height
            title = f"{day.day} {day:%b}: {by_series[name]:,} {series[name].lower()}"
            bars.append(_bar(name, slot * (position + 0.15), floor, slot * 0.7, height, title))
    days = [Tick(round(slot * (at + 0.5), 2), f"{day.day} {day:%b}") for at, day in enumerate(counts) if at % 7 == 4]
    levels = [Tick(0, f"{top:,}"), Tick(50, f"{top // 2:,}"), Tick(100, "0")]
    totals = [(name, label, sum(day[name] for day in counts.values())) for name, label in series.items()]
    rows = [(day, [by_series[name] for name in series]) for day, by_series in counts.items() if by_series.total()]
    return Daily(series, bars, days, levels, totals, rows)


def score_position(score: float) -> float:
    """On a log-odds scale, since nearly all scores crowd at the two ends."""
    return round(float(_positions([score])[0]), 2)


def histogram(scores: Scores) -> list[Bar]:
    """Good mail rises from the middle line and spam hangs from it. Heights are logarithmic, so one message shows."""
    sides = {"inbox": ("good", scores.ham), "junk": ("spam", scores.spam)}
    counts = {name: np.histogram(_positions(side), BINS, (0, 100))[0].tolist() for name, (_, side) in sides.items()}
    tallest, slot, bars = math.log1p(max(map(max, counts.values()))), 100 / BINS, []
    for name, (word, _) in sides.items():
        for position, count in enumerate(counts[name]):
            if count:
                height = 46 * math.log1p(count) / tallest
                y = 50 - height if name == "inbox" else 50
                bars.append(_bar(name, slot * (position + 0.08), y, slot * 0.84, height, f"{count:,} {word}"))
    return bars


def score_ticks() -> list[Tick]:
    return [Tick(score_position(score), f"{100 * score:g}%") for score in (0.001, 0.02, 0.5, 0.98, 0.999)]


def roc(*curves: Sequence[Sequence[float]]) -> Roc:
    """The corner that matters: false positives on a log scale, and only the recall that the curves span."""
    lowest = min((true for curve in curves for _, true in curve), default=0)
    span = next(span for span in (0.02, 0.1, 0.2, 0.5, 1) if 1 - lowest <= span)

    def x(rate: float) -> float:
        return round(100 - 100 * math.log(max(rate, LEAST_FALSE_RATE)) / math.log(LEAST_FALSE_RATE), 2)

    def steps(curve: Sequence[Sequence[float]]) -> str:
        moves = [(x(false), round(100 * (1 - true) / span, 2)) for false, true in curve]
        return " ".join(f"H{left} V{top}" if at else f"M{left} {top}" for at, (left, top) in enumerate(moves))

    across = [Tick(x(rate), f"{100 * rate:g}%") for rate in (0.001, 0.01, 0.1)]
    return Roc(list(map(steps, curves)), across, [Tick(at, f"{100 - span * at:g}%") for at in (0, 50, 100)])


def _positions(scores: Sequence[float]) -> np.ndarray:
    clipped = np.clip(scores, 1e-4, 1 - 1e-4)
    return np.asarray(np.clip(50 + 50 * np.log(clipped / (1 - clipped)) / LOGIT_RANGE, 0, 100))


def _bar(series: str, x: float, y: float, width: float, height: float, title: str) -> Bar:
    return Bar(series, round(x, 2), round(y, 2), round(width, 2), round(height, 2), title)


def _round_up(number: float) -> int:
    power: int = 10 ** max(math.floor(math.log10(number)), 0)
    return next(step * power for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * power >= number)
