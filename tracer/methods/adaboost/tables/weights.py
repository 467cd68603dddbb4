"""The rows' weights, for classes and for numbers: at a round's start, as draws, normalized, and over time."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from tracer.data.dataset import Floats, Ints
from tracer.document.figures import Bars, Figure, Layer, Plot, Points
from tracer.document.handles import Columns, Handle
from tracer.document.model import Column, Kind, Step, Table, facts, step
from tracer.lessons.cells import RoundCells, TreeCells
from tracer.lessons.figures.rows import MOST_POINTS
from tracer.lessons.handles import RowColumns
from tracer.lessons.row_set import training_rows
from tracer.lessons.tables.final import MOST_ROUND_COLUMNS, FinalTables
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import HERE, Const, Expr, Pick, Ref, Span, guard, join, lift, total, when
from tracer.maths.functions import SUM
from tracer.methods.adaboost.figures import weights_figure
from tracer.methods.adaboost.handles import HISTORY, NormalizerColumns, weight_cells
from tracer.methods.adaboost.loop import LEAST_WEIGHT
from tracer.methods.adaboost.resampling import RandomLot, WeightingSettings, cumulative
from tracer.trace.rounds import StopReason
from tracer.trace.settings import EXACT, Settings


class DrawnColumns(RowColumns):
    weight = Handle(sym.weight)
    cumulative = Handle("cumulative weight")
    times = Handle(sym.times_drawn)


class DrawColumns(Columns):
    draw = Handle()
    number = Handle("the number")
    position = Handle()
    row = Handle()


def _weight_formula(cells: RoundCells) -> Expr:
    """A row's weight as the round opens."""
    if not cells.is_first:
        return weight_cells(cells.number - 1).normalized
    rows = cells.rows
    return cells.context.run.settings.carry.formula((1 if rows.weight is None else rows.given.weight) / rows.mass)


class DrawTables:
    """`weights` is None for a round that did not run, whose cells a live workbook keeps blank."""

    def __init__(self, cells: RoundCells, settings: WeightingSettings, weights: Floats | None) -> None:
        self._cells, self._weights, self._rows, data = cells, weights, cells.rows, cells.context.data
        self._lot = next(islice(settings.lots(data), cells.number - 1, None))
        self.sample = self._lot.sample(data, settings.starting_weights(data) if weights is None else weights)
        self.own, self.draw = DrawnColumns(cells.key("opening")), DrawColumns(cells.key("draws"))

    @property
    def fitted_weights(self) -> Span:
        """Those that the learner sees."""
        return (weight_cells(self._cells.number).weight if self.sample.rows is None else self.own.times).span()

    @property
    def opening_weight(self) -> Expr:
        """A lecture has shown it already, and so the tree's sums can point back to there."""
        context = self._cells.context
        return self.own.weight if context.figures and not context.live else _weight_formula(self._cells)

    def sampled_columns(self, handle: Ref) -> list[Column]:
        """For the table that the tree's formulas look at."""
        if self.sample.rows is None:
            return []
        flags = (self.sample.weights[self._rows.index] > 0).astype(int)
        return [Column(handle, "Drawn", flags, guard(self.own.times > 0, 1, 0), Kind.COUNT, working=True)]

    def steps(self, figure: Figure | None) -> list[Step]:
        """Without draws or a picture to go beside, the table of new weights shows the rows soon enough."""
        if self.sample.rows is not None:
            rows = self._rows_table(self._drawn_columns())
            return [step("draws", self._draws_table(self.sample.rows)), step("rows", rows, figure)]
        return [step("rows", self._rows_table([]), figure)] if self._cells.context.figures else []

    def _rows_table(self, more: Sequence[Column]) -> Table:
        cells, rows, own = self._cells, self._rows, self.own
        sentence = "Each row comes with the weight that the last round left it."
        if cells.is_first:
            start = "the same weight" if rows.weight is None else "its share of the given weights"
            sentence = f"Every row starts with {start}."
        if more:
            sentence += " The learner sees only the rows that are drawn, each weighing as many times as it is drawn."
        weights = None if self._weights is None else self._weights[rows.index]
        weight = Column(own.weight, "Weight", weights, _weight_formula(cells))
        columns = [*rows.copied_columns(own.table, numbered=bool(more)), weight, *more]
        present = self._weights is not None
        return rows.table(
            own.table,
            "The weighted rows",
            columns,
            present,
            guard=cells.runs,
            sentence=lift(sentence),
            topic="rows" if more else "",
        )

    def _drawn_columns(self) -> list[Column]:
        own, rows = self.own, self._rows
        count = total(None, self.draw.position.span().eq(rows.given.position))
        times = Column(own.times, "Times drawn", self.sample.weights[rows.index].astype(int), count, Kind.COUNT)
        if not isinstance(self._lot, RandomLot):
            return [times]
        running = SUM(own.weight.span(None, HERE))
        if self._cells.context.run.settings.carry != EXACT:  # rounded weights need not add up to 1
            running /= SUM(own.weight.span())
        values = None if self._weights is None else cumulative(self._weights)[rows.index]
        return [Column(own.cumulative, "Cumulative weight", values, running), times]

    def _stretch_columns(self, drawn: Ints) -> list[Column]:
        """The stretch from 0 to 1 that belongs to each row drawn."""
        own, ends, group = self.draw, self.own.cumulative.span(), "Its stretch of the cumulative weight"
        edges = np.append(0, cumulative(self.sample.weights if self._weights is None else self._weights))
        start = guard(own.position > 1, Pick(ends, own.position - 1), 0)
        return [
            Column(own["from"], "from", edges[drawn], start, group=group),
            Column(own["to"], "up to", edges[drawn + 1], Pick(ends, own.position), group=group),
        ]

    def stretches_figure(self, with_draws: bool) -> Figure | None:
        """Each row's stretch of the cumulative weight, and where the random numbers fall."""
        if not isinstance(self._lot, RandomLot) or self._weights is None or self.sample.rows is None:
            return None
        rows = training_rows(self._cells.context).limited(MOST_POINTS)
        ends, x = cumulative(self._weights)[rows.index], rows.rows.numbers[rows.index]
        layers: list[Layer] = [Bars(x, np.append(0, ends[:-1]), ends, "quiet", "its stretch")]
        if with_draws:
            is_drawn = self.sample.rows < len(x)
            layers.append(Points(x[self.sample.rows[is_drawn]], self._lot.numbers[is_drawn], 1, "random number", 2.0))
        plot = Plot("row", "cumulative weight", layers, whole_x=True)
        return Figure("rows", "The draws", "A random number draws the row in whose stretch it falls.", [plot])

    def _draws_table(self, drawn: Ints) -> Table:
        own, lot, rows, shown = self.draw, self._lot, self._rows, drawn[: self._cells.context.plan.rows]
        keys = range(1, len(shown) + 1)

        def constants(values: Iterable[float]) -> dict[int, Expr]:
            return dict(zip(keys, map(Const, values), strict=False))

        columns = [Column(own.draw, "Draw", keys, constants(keys), Kind.COUNT)]
        position: Expr | dict[int, Expr] = constants((shown + 1).tolist())
        sentence = "These are the rows that were given as this round's draw."
        if isinstance(lot, RandomLot):
            numbers = lot.numbers[: len(shown)].tolist()
            columns.append(Column(own.number, "Random number", numbers, constants(numbers)))
            position = total(None, self.own.cumulative.span() <= own.number) + 1
            sentence = "A random number from 0 to 1 draws the first row whose cumulative weight exceeds it."
        row: Expr = Pick(rows.given.row.span(), own.position)
        if isinstance(lot, RandomLot) and not self._cells.context.live:  # so that its arithmetic gives the reason
            row = when(own.number >= own["from"], when(own.number < own["to"], row, ""), "")
        columns += [
            Column(own.position, "Place in the table", shown + 1, position, Kind.COUNT, working=True),
            Column(own.row, "Row drawn", rows.rows.numbers[shown], row, Kind.COUNT),
        ]
        if isinstance(lot, RandomLot):
            columns += self._stretch_columns(shown)
        omitted = f"These are the first {len(shown):,} of {len(drawn):,} draws. --max-rows shows more."
        return Table(
            own.table,
            "The draws",
            columns,
            () if self._weights is None else keys,
            keys,
            guard=self._cells.runs,
            sentence=lift(sentence),
            omitted=omitted if len(shown) < len(drawn) else "",
            count=len(drawn),
            lines_are="draws",
            topic="rows",
        )


def _sum(cells: RoundCells) -> tuple[Ref, Expr]:
    """The cell that holds the sum of the updated weights, and its formula."""
    return NormalizerColumns(cells.key("normalizer"), 1).sum, SUM(weight_cells(cells.number).updated.span())


def sum_column(cells: TreeCells, updated: Floats | None) -> Column:
    handle, formula = _sum(cells.round)
    values = None if updated is None else [updated.sum()]
    return Column(handle, "Sum of updated weights", values, formula, alias=cells.alias("Z"))


def _normalized_formula(cells: RoundCells) -> Expr:
    return cells.context.run.settings.carry.formula(weight_cells(cells.number).updated / _sum(cells)[0])


def updating_columns(cells: TreeCells, draws: DrawTables, worked: Any, update: Expr) -> list[Column]:
    """A row's weight, its updated weight and its normalized weight. `worked` is the round, if it ran."""
    own, shown, is_kept = weight_cells(cells.round.number), cells.rows.index, cells.round.is_kept
    weights = updated = normalized = None
    if worked:
        weights = worked.weights[shown]
    if worked and worked.round.kept:
        updated = worked.updated[shown]
        normalized = worked.normalized[shown]
    return [
        Column(own.weight, "Weight", weights, draws.opening_weight, alias=cells.alias("w")),
        Column(own.updated, "Updated weight", updated, update, guard=is_kept),
        Column(own.normalized, "Normalized weight", normalized, _normalized_formula(cells.round), guard=is_kept),
    ]


def normalizing(cells: RoundCells) -> list[Expr]:
    """For a caption."""
    return [equation(*_sum(cells)), equation(weight_cells(cells.number).normalized, _normalized_formula(cells))]


def normalizer_table(cells: RoundCells, columns: Sequence[Column], present: bool) -> Table:
    """The first column is the sum."""
    total_weight = columns[0].handle
    sentence = when(cells.is_kept, join("Dividing by ", total_weight, " makes the weights add up to 1 again."), "")
    return facts(
        total_weight.table, "Normalizing", columns, present, guard=cells.is_kept, sentence=sentence, topic="rows"
    )


def underflow_stop(cells: RoundCells) -> tuple[Expr, StopReason]:
    faint = total(None, weight_cells(cells.number).normalized.span() < LEAST_WEIGHT, *cells.rows.counted)
    return faint > 0, "underflow"


def why_underflow(settings: Settings) -> str:
    if settings.carry != EXACT:
        return "The weights have become too uneven for so few digits. Carry more."
    return "The weights have become too uneven to compute with reliably. Lower the learning rate."


def weight_history(final: FinalTables, settings: WeightingSettings, sentence: str) -> Step:
    context, rows, numbers = final.context, final.sets[0], final.numbers
    replay: Iterable[Any] = context.run.replay()
    after = [worked.normalized for worked in replay if worked.round.kept]
    history = np.array([weights[rows.index] for weights in (settings.starting_weights(context.data), *after)])
    if len(numbers) > MOST_ROUND_COLUMNS:
        numbers = [*numbers[:4], numbers[-1]]
    columns = [Column(HISTORY["start"], "Start", history[0], weight_cells(1).weight)]
    for number in numbers:
        values, formula = history[number] if number < len(history) else None, weight_cells(number).normalized
        columns.append(Column(HISTORY[f"after{number}"], f"After round {number}", values, formula))
    table = rows.table(
        HISTORY.table,
        "The weights from round to round",
        rows.copied_columns(HISTORY.table, numbered=True) + [replace(column, group="Weight") for column in columns],
        guard=context.inputs_ok,
        sentence=lift(sentence + final.left_out(numbers)),
        method=["Each column adds up to 1" + ("" if context.run.settings.carry == EXACT else ", but for rounding")],
        topic="weights",
    )
    return step("weights", table, weights_figure(rows, history) if context.figures and len(history) > 1 else None)
