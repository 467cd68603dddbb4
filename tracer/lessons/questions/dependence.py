"""What does a feature do? Partial dependence: give all the training rows one value of it, and average their scores."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Dataset, Feature, Floats, Ints
from tracer.document.figures import Chart, Figure, Layer, Line, Plot, Points
from tracer.document.handles import Columns
from tracer.document.model import LINES_OF_AN_EXCERPT, Column, Kind, Section, Table, step
from tracer.document.staging import Exhibit, Staging
from tracer.errors import TracerError, counted, quoted, suggestion
from tracer.lessons.context import Context
from tracer.lessons.questions.sweep import Curves, sweep
from tracer.lessons.questions.waterfalls import class_name
from tracer.lessons.rule_text import visible
from tracer.maths.expr import GAP, lift
from tracer.trace.run import AnyRun, Chunk

_OWN = Columns("dependence")
_GRID_POINTS, _PERCENTILES = 100, (0.05, 0.95)  # scikit-learn's
_MOST_ROWS_DRAWN, _MOST_PANELS, _MOST_DOTS = 30, 3, 20


class Varied(NamedTuple):
    """A column of the training rows. A category is its code, and a gap is NaN."""

    feature: Feature
    values: Floats
    rows_at: Callable[[float], Floats]  # the rows as the trees see them, (features, rows), if all had this value


def varied_feature(data: Dataset, name: str) -> Varied:
    place = position_of(name, [feature.name for feature in data.features])

    def rows_at(value: float) -> Floats:
        x = data.train.x.copy()
        x[place] = value
        return x

    return Varied(data.features[place], data.train.x[place], rows_at)


def position_of(name: str, names: list[str]) -> int:
    """As it is spelt, or else in any case."""
    if name in names:
        return names.index(name)
    folded = [own.casefold() for own in names]
    if (wanted := name.strip().casefold()) not in folded:
        raise TracerError(f"--dependence: there is no feature {quoted(name)}. {suggestion(name, names)}")
    return folded.index(wanted)


def grid_of(varied: Varied) -> Floats:
    """By scikit-learn's rule: every value if there are few, or else even steps. A gap, if any row has one, is last."""
    is_gap = np.isnan(varied.values)
    present = varied.values[~is_gap]
    grid = np.unique(present)
    if varied.feature.categories:
        grid = grid[grid >= 0]  # a category that the model never met has no name here
    elif len(grid) >= _GRID_POINTS:
        # Cunnane's plotting positions, which are the default of SciPy's mquantiles.
        positions = (np.arange(1, len(present) + 1) - 0.4) / (len(present) + 0.2)
        low, high = np.interp(_PERCENTILES, positions, np.sort(present))
        grid = np.linspace(low, high, _GRID_POINTS) if low < high else np.linspace(grid[0], grid[-1], _GRID_POINTS)
    return np.append(grid, np.nan) if is_gap.any() else grid


@dataclass(frozen=True, eq=False)
class Dependence:
    run: AnyRun
    varied: Varied

    @cached_property
    def grid(self) -> Floats:
        return grid_of(self.varied)

    @cached_property
    def curves(self) -> Curves:
        return sweep(self.run, self.varied.rows_at, self.grid, self._rows_drawn)

    @cached_property
    def _rows_drawn(self) -> Ints:
        """Spread evenly over those that have any weight."""
        train = self.run.data.train
        rows = np.arange(len(train)) if train.counted is None else np.flatnonzero(train.counted)
        return rows[_evenly(len(rows), _MOST_ROWS_DRAWN)]

    def _values(self) -> NDArray[Any]:
        if categories := self.varied.feature.categories:
            return np.array([code if np.isnan(code) else categories[int(code)] for code in self.grid], dtype=object)
        return self.grid

    def chunk(self) -> Chunk:
        average = self.curves.average
        chunk = {"value": np.tile(self._values(), len(average)), "average": average.ravel()}
        if len(average) > 1:
            chunk["class"] = self.run.data.labels(np.repeat(np.arange(len(average)), len(self.grid)))
        return chunk

    @property
    def _name(self) -> str:
        return visible(self.varied.feature.name)

    def section(self, context: Context) -> Section:
        table, figure, headline = self._table(context), self._figure(context), self._headline(context)
        series = {column.key: column.full_heading for column in table.shown[1:]}
        style: Any = "column" if self.varied.feature.categories else "line"
        chart = Chart(table.title, table.key, "value", series, style, "average score")
        staging = Staging(
            f"How does the score depend on {self._name}?",
            sentence=table.sentence or "",
            notes="Ask whether the single rows' lines run parallel. Where they do not, the feature acts with another.",
            exhibit=Exhibit(table.key),
            figures=[figure],
            figure_leads=True,
            conclusion=headline,
        )
        steps = [step("dependence", table, figure, chart).staged(staging)]
        return Section("dependence", "Dependence", steps, lift(headline))

    def _value_cells(self) -> list[Any]:
        return [GAP if own != own else visible(own) if isinstance(own, str) else own for own in self._values().tolist()]

    @property
    def _has_even_steps(self) -> bool:
        """Rather than the rows' own values."""
        return not self.varied.feature.categories and np.count_nonzero(~np.isnan(self.grid)) == _GRID_POINTS

    def _table(self, context: Context) -> Table:
        kind = Kind.TEXT if self.varied.feature.categories else Kind.NUMBER if self._has_even_steps else Kind.VALUE
        columns = [Column(_OWN["value"], self._name, self._value_cells(), kind=kind)]
        if len(average := self.curves.average) == 1:
            columns.append(Column(_OWN["average"], "Average score", average[0]))
        else:
            for code, name in enumerate(context.detailed_names):
                columns.append(Column(_OWN[f"average{code}"], name, average[code], group="Average score of"))
        rows = counted(len(self.run.data.train), "training row")
        sentence = f"Set {self._name} to one value in all {rows}, keep the rest, and average their scores."
        if context.labels and len(average) == 1:
            sentence += f" A higher score favours {class_name(context, 1)}."
        return Table(
            _OWN.table,
            f"The partial dependence on {self._name}",
            columns,
            range(1, len(self.grid) + 1),
            sentence=lift(sentence),
            method=["The values are even steps over the middle 90% of the rows"] if self._has_even_steps else (),
            foremost=(_evenly(len(self.grid), LINES_OF_AN_EXCERPT) + 1).tolist(),
            lines_are="values",
            topic="dependence",
        )

    @cached_property
    def _by_effect(self) -> Ints:
        """The scores, from the one whose average moves most."""
        return np.argsort(-np.ptp(self.curves.average, axis=1), kind="stable")

    def _headline(self, context: Context) -> str:
        code = self._by_effect[0]
        average, cells = self.curves.average[code], self._value_cells()
        whose = "The average score" + ("" if self.run.start.ndim == 1 else f" for {class_name(context, code)}")
        if np.ptp(average) <= 1e-12 * np.abs(average).max():
            return f"{whose} is {context.number_text(average[0])}, whatever {self._name} is."

        def at(place: np.intp) -> str:
            value = cells[place] if isinstance(cells[place], str) else context.number_text(cells[place])
            value = "missing" if np.isnan(self.grid[place]) else value
            return f"{context.number_text(average[place])} where {self._name} is {value}"

        return f"{whose} runs from {at(average.argmin())}, to {at(average.argmax())}."

    def _figure(self, context: Context) -> Figure | None:
        if not context.figures:
            return None
        codes = np.sort(self._by_effect[:_MOST_PANELS]).tolist()
        marks = "The dots are" if self.varied.feature.categories else "The bold line is"
        description = (
            f"{marks} the average score as {self._name} changes. "
            f"Each faint line is one row's score, for {counted(len(self._rows_drawn), 'row')}."
        )
        if len(codes) < self.run.start.size:
            description += f" These are the {len(codes)} classes whose scores move most."
        plots = [self._plot(context, code) for code in codes]
        return Figure("dependence", f"How the score depends on {self._name}", description, plots)

    def _plot(self, context: Context, code: int) -> Plot:
        names = self._value_cells() if self.varied.feature.categories else []
        x = np.arange(len(names)) if names else self.grid
        of_rows = self.curves.of_rows[code].T
        # A NaN after each row's line parts it from the next.
        across = np.tile(np.append(x, np.nan), len(of_rows))
        up = np.column_stack([of_rows, np.full(len(of_rows), np.nan)]).ravel()
        average = self.curves.average[code]
        layers: list[Layer] = [
            Line(across, up, "faint", "single rows"),
            # There is nothing between two categories for an average to pass through.
            Points(x, average, 0, "average", size=2) if names else Line(x, average, 0, "average", len(x) <= _MOST_DOTS),
        ]
        title = "" if self.run.start.ndim == 1 else class_name(context, code)
        return Plot(self._name, "score", layers, x_names=names, title=title)


def _evenly(count: int, most: int) -> Ints:
    """Some positions, with the first and the last among them."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
