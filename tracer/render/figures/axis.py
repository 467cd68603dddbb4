"""An axis: the range that leaves room for its marks, and the few ticks that its length has room for."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from tracer.document.figures import Numbers
from tracer.render.figures.lettering import Lettering
from tracer.render.figures.primitives import LINE_HEIGHT

OVERHANG = 0.6  # how far a tick's label may pass the end of a level axis
# Past these, the arithmetic of a scale could overflow. Such a value has no place, like a NaN.
_LARGEST, _MOST_POWERS = 1e307, 150
_MOST_TICKS, _MOST_WHOLE_TICKS = 7, 11
_UPRIGHT_SPACING, _LEVEL_GAP = 2.1, 1.3
_CLOSEST_LINES = 0.95  # for names, each of which a reader needs
_SHORT_NAME, _LEAST_WRAPPED = 2.6, 4.5  # widths


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    is_log: bool = False
    ticks: Mapping[float, Sequence[str]] = field(default_factory=dict, hash=False)  # each label's lines
    slant: float = 0  # of the labels, in degrees

    @classmethod
    def around(cls, values: Numbers, clearances: Numbers, length: float, is_log: bool, is_whole: bool) -> Self:
        """The least range in which each value is its clearance, in em, from both ends."""
        values = _on_scale(values, is_log)
        is_drawn = ~np.isnan(values)
        values = values[is_drawn]
        shares = np.minimum(clearances[is_drawn] / length, 0.25)
        if not len(values):
            values, shares = np.ones(1), np.zeros(1)
        low, high = float(values.min()), float(values.max())
        size = max(abs(low), abs(high))
        if high - low <= max(1e-12 * size, 1e-9 if is_log else 1e-280):  # all alike, as far as can be drawn
            room = 1 if (is_whole and size < 1e12) or is_log or size < 1e-270 else 0.1 * size
            low, high = low - room, high + room
        else:
            for _ in range(6):  # a wider range makes each clearance worth more, by less each time
                rooms = shares * (high - low)
                low, high = float((values - rooms).min()), float((values + rooms).max())
        return cls(10**low, 10**high, is_log) if is_log else cls(low, high)

    def share(self, values: Any) -> Any:
        """How far along it some values fall, from 0 to 1. It is NaN for one that has no place."""
        low, high = (math.log10(self.low), math.log10(self.high)) if self.is_log else (self.low, self.high)
        return (_on_scale(values, self.is_log) - low) / (high - low)

    def value_at(self, share: float) -> float:
        if self.is_log:
            return float(self.low ** (1 - share) * self.high**share)
        return self.low + share * (self.high - self.low)

    def with_ticks_of(self, other: "Axis") -> Self:
        return replace(self, ticks={at: lines for at, lines in other.ticks.items() if self.low <= at <= self.high})


def _on_scale(values: Any, is_log: bool) -> Any:
    if is_log:
        return np.log10(np.where((values > 10.0**-_MOST_POWERS) & (values < 10.0**_MOST_POWERS), values, np.nan))
    return np.where(abs(values) <= _LARGEST, values, np.nan)


class _Tick(NamedTuple):
    at: float
    label: str
    place: float  # along the axis, in em


@dataclass(frozen=True)
class Ticker:
    """Chooses the ticks of an axis of some length."""

    length: float
    is_level: bool
    lettering: Lettering
    decimal_mark: str

    @lru_cache(maxsize=256)  # noqa: B019
    def numbered(self, axis: Axis, is_whole: bool) -> Axis:
        """Most axes hold still from figure to figure, so their ticks are remembered."""
        choices = _powers(axis) if axis.is_log else _multiples(axis, is_whole)
        most = _MOST_WHOLE_TICKS if is_whole else _MOST_TICKS
        best: list[_Tick] = []
        for choice in filter(None, choices):  # from the fewest ticks to the most
            places = (self.length * axis.share(np.array(list(choice)))).tolist()
            ticks = list(filter(self._is_within, map(_Tick, choice, choice.values(), places)))
            if len(ticks) <= most and self._are_apart(ticks):
                best = ticks if len(ticks) >= len(best) else best
            elif len(best) > 1:
                break
            elif self._are_apart([ticks[0], ticks[-1]]):
                best = [ticks[0], ticks[-1]]  # one tick would give no scale
        signs = {ord("."): self.decimal_mark, ord(","): "," if self.decimal_mark == "." else "\u00a0", ord("-"): "−"}
        return replace(axis, ticks={at: [label.translate(signs)] for at, label, _ in best})

    def _is_within(self, tick: _Tick) -> bool:
        room = min(tick.place, self.length - tick.place) + OVERHANG
        return not self.is_level or self.lettering.width(tick.label) / 2 <= room

    def _are_apart(self, ticks: Sequence[_Tick]) -> bool:
        widest = self.lettering.width(*(tick.label for tick in ticks))
        spacing = widest + _LEVEL_GAP if self.is_level else _UPRIGHT_SPACING
        return all(after.place - before.place >= spacing for before, after in pairwise(ticks))

    def named(self, axis: Axis, names: Sequence[str], depth: float) -> Axis:
        """Names for the positions 0, 1, …, which reach at most `depth` from the axis."""
        slot = self.length / (axis.high - axis.low)
        if not self.is_level:
            lines = int(np.clip(slot / LINE_HEIGHT - 0.2, 1, 3))
            return self._every(math.ceil(_CLOSEST_LINES / slot), axis, names, depth, lines)
        widest, lines = self.lettering.width(*names), int(np.clip(depth / LINE_HEIGHT, 1, 3))
        if self._stand_level(names, slot):
            return self._every(1, axis, names, slot - 0.4, lines)
        if widest <= _SHORT_NAME:
            return self._every(math.ceil((widest + 0.6) / slot), axis, names, widest, 1)
        slant = 35 if slot >= 1.95 else 60
        rise = math.sin(math.radians(slant))
        slanted = self._every(math.ceil(1.1 / rise / slot), axis, names, (depth - 0.6) / rise, 1)
        return replace(slanted, slant=slant)

    def _stand_level(self, names: Sequence[str], slot: float) -> bool:
        """Whether they can be read side by side, with no ordinary word broken."""
        widest_word = self.lettering.width(*(word for name in names for word in name.split()))
        widest = self.lettering.width(*names)
        return widest + 0.4 <= slot or min(max(widest_word, _LEAST_WRAPPED), 1.6 * _LEAST_WRAPPED) + 0.4 <= slot

    def _every(self, step: int, axis: Axis, names: Sequence[str], width: float, lines: int) -> Axis:
        labels = self.lettering.told_apart(names[::step], width, lines)
        return replace(axis, ticks={float(step * index): label or [""] for index, label in enumerate(labels)})


def _round_steps(span: float) -> Iterator[float]:
    """From about the span down."""
    top = math.floor(math.log10(span))
    return (factor * 10.0**power for power in range(top, top - 3, -1) for factor in (5, 2, 1))


def _multiples(axis: Axis, is_whole: bool) -> Iterator[dict[float, str]]:
    size = max(abs(axis.low), abs(axis.high))
    for step in _round_steps(axis.high - axis.low):
        places = range(math.ceil(axis.low / step), math.floor(axis.high / step) + 1)
        if (is_whole and step < 1) or len(places) > 30:
            return
        yield {place * step: _label(place * step, step, size) for place in places}


def _powers(axis: Axis) -> Iterator[dict[float, str]]:
    low, high = math.log10(axis.low), math.log10(axis.high)
    for powers in _multiples(Axis(low, high), is_whole=True):
        yield {10.0**power: f"{10.0**power:g}" for power in powers}
    if high - low < 3:
        for factors in ((1, 3), (1, 2, 5)):
            values = (factor * 10.0**power for power in range(math.floor(low), math.ceil(high)) for factor in factors)
            yield {value: f"{value:g}" for value in values if axis.low <= value <= axis.high}
    if high - low < 1:
        yield from _multiples(axis, is_whole=False)


def _label(value: float, step: float, size: float) -> str:
    power = math.floor(math.log10(step) + 1e-9)
    if value == 0:
        return "0"
    if power >= -7 and size < 1e14:
        return f"{value:{',' if size >= 1e5 else ''}.{max(-power, 0)}f}"
    return f"{value:.{max(math.floor(math.log10(size)) - power + 1, 1)}g}"
