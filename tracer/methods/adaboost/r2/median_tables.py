"""The weighted median of the trees' outputs: for the rows after a round, at the end, and for a typed point."""

from collections.abc import Mapping
from typing import cast

from tracer.data.dataset import Floats
from tracer.document.model import Column
from tracer.lessons.context import Context
from tracer.lessons.live.try_a_point import WAY, TryAPoint
from tracer.lessons.row_set import RowSet
from tracer.lessons.tables.final import MOST_ROUND_COLUMNS, FinalTables
from tracer.lessons.tables.predictions import remains_column
from tracer.maths import symbols as sym
from tracer.maths.expr import HALF, Expr, Operand, Pick, Ref, guard, join, total
from tracer.maths.functions import MIN, SUM, weighted_median
from tracer.maths.printed import maths
from tracer.methods.adaboost.r2.handles import OUTPUT, RegressionNodeColumns, median_cells, r2_learner_cells
from tracer.methods.adaboost.r2.loop import HALFWAY
from tracer.methods.adaboost.r2.run import R2Run
from tracer.trace.metrics import PredictionColumns

_ALPHAS = total(sym.alpha)
MEDIAN_METHOD = join("The prediction is the least output that has at least half of ", maths(_ALPHAS), " at or below it")


def median_columns(
    run: R2Run, rows: RowSet, own: PredictionColumns, outputs: Mapping[int, Expr], through: int | None
) -> list[Column]:
    """`outputs` has each tree's formula, by round. Many trees get no columns in view."""
    context, records = rows.context, run.ensemble if through is None else run.accepted
    trees = {record.number: record.members[0] for record in records}
    kept = {number: trees[number].values[trees[number].tree.leaves(rows.x)] for number in outputs if number in trees}
    is_long = len(outputs) > MOST_ROUND_COLUMNS
    alphas: dict[int, Expr] = {number: r2_learner_cells(number).alpha for number in outputs}
    if through is None:
        outputs = {number: context.if_in_model(number, output) for number, output in outputs.items()}
        alphas = {number: context.if_in_model(number, alpha, 0) for number, alpha in alphas.items()}
    said, reached, enough = [], [], []
    for number, formula in outputs.items() if context.live or not is_long else ():
        output = own[f"part{number}"].called(OUTPUT.at(number))
        reach = own[f"reach{number}"].called(total(sym.alpha.sub(), OUTPUT.sub() <= output))
        values = sum(trees[other].alpha * (kept[other] <= kept[number]) for other in kept) if number in kept else None
        below = SUM(*(guard(own[f"part{other}"] <= output, alpha, 0) for other, alpha in alphas.items()))
        has_half = guard(output.ne(""), guard(reach >= HALFWAY * SUM(*alphas.values()), output))
        said.append(Column(output, str(number), kept.get(number), formula, group="Output of tree", working=is_long))
        reached.append(
            Column(
                reach,
                str(number),
                cast(Floats, values),
                guard(output.ne(""), below),
                group=context.text(_ALPHAS, " at or below tree"),
                working=is_long,
            )
        )
        enough.append(Column(own[f"half{number}"], f"tree {number} if it has half", None, has_half, working=True))
    score = run.score(rows.x, through) if through is None or through in trees else None
    median = (
        weighted_median([OUTPUT.sub()], sym.alpha.sub(), MIN(*(column.handle for column in enough))) if enough else None
    )
    halves = None if score is None else [sum(trees[number].alpha for number in kept) / 2] * len(score)
    heading, formula = context.text("Half of ", _ALPHAS), HALF * SUM(*alphas.values())
    half = Column(own["half"].called(HALF * _ALPHAS), heading, halves, formula)
    return [
        *said,
        *reached,
        *([half] if reached and not is_long else []),
        *enough,
        Column(own.score, "Weighted median", score, median),
        remains_column(own, own.score),
    ]


class R2FinalTables(FinalTables):
    headline = "Each row's prediction is the weighted median of the trees' outputs."

    def __init__(self, context: Context, run: R2Run) -> None:
        super().__init__(context)
        self.run = run

    def sentence(self) -> str:
        return "Each tree's output counts as much as its weight."

    def method(self, rows: RowSet, own: PredictionColumns) -> list[Operand]:
        return [MEDIAN_METHOD]

    def columns(self, rows: RowSet, own: PredictionColumns, score: Floats) -> list[Column]:
        outputs = {number: median_cells(number, rows.name)[f"part{number}"] for number in self.numbers}
        return median_columns(self.run, rows, own, outputs, None)


class R2Point(TryAPoint):
    score_name, how_leaves_combine = "Weighted median", "the weighted median of what the leaves say is"

    def leaf_columns(self, leaf: Ref) -> list[Column]:
        values = self.by_line(lambda line: Pick(RegressionNodeColumns(line.nodes.table).value.span(), leaf))
        alphas = self.by_line(lambda line: r2_learner_cells(line.round).alpha)
        return [
            Column(WAY.says, "Output", None, values),
            Column(WAY["alpha"], self.context.text(sym.alpha), None, alphas),
        ]

    def score_columns(self) -> list[Column]:
        alphas, reach = WAY["alpha"].span(), WAY["reach"]
        return [
            Column(
                reach, self.context.text(_ALPHAS, " at or below it"), None, total(alphas, WAY.says.span() <= WAY.says)
            ),
            Column(WAY["half"], "If it has half", None, guard(reach >= HALFWAY * SUM(alphas), WAY.says), working=True),
        ]

    def score_formula(self, score: int) -> Expr:
        return MIN(WAY["half"].span())
