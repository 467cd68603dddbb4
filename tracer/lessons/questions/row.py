"""The row that is explained: its values, its true label if it has one, and what the model makes of it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tracer.data.dataset import UNSEEN, Dataset, Floats, Rows
from tracer.lessons.context import Context
from tracer.lessons.rule_text import visible
from tracer.maths.expr import GAP, Value
from tracer.maths.numbers import plain

_LONGEST_AS_TYPED, _DIGITS = 10, 6  # a longer number is rounded to these digits


@dataclass(frozen=True, eq=False)
class ExplainedRow:
    data: Dataset
    x: Floats  # by feature
    name: str  # as in "row 3"
    base_margin: Floats | None = None
    y: Any = None  # as in Rows. A new row has none.
    unseen: Mapping[int, str] = field(default_factory=dict)  # by feature, a category that training never met

    @classmethod
    def among(cls, data: Dataset, rows: Rows, place: int, name: str) -> "ExplainedRow":
        own = rows.take(np.array([place]))
        unseen = {feature: word for (feature, row), word in rows.unseen.items() if row == place}
        return cls(data, own.x[:, 0], name, own.base_margin, own.y[0], unseen)

    @property
    def title(self) -> str:
        return visible(self.name)

    def value(self, feature: int) -> float | str:
        """A number or a category. A gap is NaN."""
        value, categories = float(self.x[feature]), self.data.features[feature].categories
        if not categories or np.isnan(value):
            return value
        return categories[int(value)] if value >= 0 else self.unseen.get(feature, "an unseen category")

    def cell(self, feature: int) -> Value:
        """A row's features are on different scales, so each number has its own digits."""
        value = self.value(feature)
        if isinstance(value, str):
            return visible(value) + " (unseen)" * bool(self.x[feature] == UNSEEN)
        return GAP if np.isnan(value) else _shortened(value)

    def statement(self, feature: int) -> str:
        """As in "age = 40"."""
        name = visible(self.data.features[feature].name)
        return f"{name} is missing" if np.isnan(self.x[feature]) else f"{name} = {plain(self.cell(feature))}"

    def truth(self, context: Context) -> str:
        """As in "row 3, whose diagnosis is benign"."""
        if self.y is None:
            return self.title
        label = context.class_names[self.y] if context.labels else plain(_shortened(float(self.y)))
        return f"{self.title}, whose true {context.target_name} is {label}"


def _shortened(number: float) -> float:
    if len(plain(number)) <= _LONGEST_AS_TYPED:
        return number
    return float(round(number) if abs(number) >= 10**_DIGITS else f"{number:.{_DIGITS}g}")
