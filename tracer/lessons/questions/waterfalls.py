"""Figures in which each bar starts where the last one ended, so that together they lead to a row's score."""

import math
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from tracer.data.dataset import Bools, Floats, Ints
from tracer.document.figures import Bars, Figure, Layer, LevelBars, Line, Plot, Points, Tone
from tracer.lessons.context import Context

_MOST_BARS = 25
_HALF_A_BAR = 0.4


def score_name(context: Context, code: int) -> str:
    return "score" if context.run.start.ndim == 1 else f"score for {class_name(context, code)}"


def class_name(context: Context, code: int) -> str:
    """A bare number would not read as a class."""
    name = context.class_names[code]
    return name if isinstance(context.labels[code], str) else f"class {name}"


def _directions(context: Context, before: Floats, after: Floats) -> list[tuple[str, Tone, Bools]]:
    up, down = "raises it", "lowers it"
    if context.labels and context.run.start.ndim == 1:
        down, up = (f"toward {class_name(context, code)}" for code in (0, 1))
    return [(up, 0, after >= before), (down, 1, after < before)]


def features_waterfall(
    context: Context, row: str, code: int, names: Sequence[str], scores: Floats, labels: Sequence[str]
) -> Figure | None:
    """`scores` has the base value, and then the score after each of the named bars. It reads from the top down."""
    if not context.figures:
        return None
    before, after = scores[:-1], scores[1:]
    heights = np.arange(len(names) + 1, -1, -1)  # of the base value, the bars and the score
    layers: list[Layer] = [
        LevelBars(
            heights[1:-1][which], before[which], after[which], tone, label, names=np.compress(which, labels).tolist()
        )
        for label, tone, which in _directions(context, before, after)
        if which.any()
    ]
    # A thread joins each line to the next, and a NaN ends it.
    tops = np.append(heights[0], heights[1:-1] + _HALF_A_BAR)
    bottoms = np.append(heights[1:-1] - _HALF_A_BAR, 0)
    ends = np.column_stack([tops, bottoms, np.full(len(tops), np.nan)])
    layers.append(Line(np.repeat(scores, 3), ends.ravel(), "quiet"))
    layers += [Points(scores[:1], heights[:1], "ink"), Points(scores[-1:], heights[-1:], "chosen")]

    base, score = context.number_text(scores[0]), context.number_text(scores[-1])
    lines = [f"base value {base}", *names, f"score {score}"]
    plot = Plot(score_name(context, code), "", layers, y_names=lines[::-1])
    description = "From the base value at the top, each feature's bar moves the score by its contribution."
    return Figure("shap", f"What each feature does for {row}", description, [plot])


def rounds_waterfall(context: Context, row: str, code: int, rounds: Ints, scores: Floats) -> Figure | None:
    """`scores` has the start, and then the score after each tree. Many rounds share a bar, which keeps it broad."""
    if not context.figures:
        return None
    span = _rounds_a_bar(int(rounds[-1]))
    groups = np.ceil(rounds / span)
    is_last = np.append(groups[1:] > groups[:-1], True)
    x, after = span * groups[is_last], scores[is_last]
    if span > 1:  # a bar stands over its rounds
        x = x - span / 2
    before, is_moved = np.append(0, after[:-1]), x > 0
    layers: list[Layer] = [
        Bars(x[own], before[own], after[own], tone, label, slot=span)
        for label, tone, which in _directions(context, before, after)
        if (own := which & is_moved).any()
    ]
    layers.append(
        Line((x[:, None] + span * np.array([-_HALF_A_BAR, 1 - _HALF_A_BAR])).ravel(), np.repeat(after, 2), "quiet")
    )
    # The start is a dot, since a bar up to it from 0 could dwarf all the others.
    layers.append(Points(x[:1] - _HALF_A_BAR * span, after[:1], "ink", "start"))
    layers.append(
        Points(x[-1:] + (1 - _HALF_A_BAR) * span, after[-1:], "chosen", f"score {context.number_text(after[-1])}")
    )
    what = "its tree's contribution" if span == 1 else f"the contributions of {span:,} rounds together"
    description = f"Each bar starts where the last one ended, and is as long as {what}."
    plot = Plot("round" if span == 1 else f"round, {span:,} to a bar", score_name(context, code), layers, whole_x=True)
    return Figure("waterfall", f"How the score of {row} builds up", description, [plot])


def _rounds_a_bar(rounds: int) -> int:
    """The least of 1, 2, 5, 10 and so on that leaves few enough bars."""
    spans: Iterator[int] = (factor * 10**power for power in count() for factor in (1, 2, 5))
    return next(span for span in spans if math.ceil(rounds / span) <= _MOST_BARS)
