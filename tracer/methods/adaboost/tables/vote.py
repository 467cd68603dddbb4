"""The learners' vote: after a round, at the end, and on a point that a workbook's reader types."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from tracer.data.dataset import Floats
from tracer.document.model import Column, Kind, Step, facts, step
from tracer.lessons.context import Context
from tracer.lessons.handles import FINAL_ROUND
from tracer.lessons.live.try_a_point import ANSWER, WAY, SummedPoint, TreeLine
from tracer.lessons.row_set import RowSet, training_rows
from tracer.lessons.tables.final import FinalTables
from tracer.lessons.tables.predictions import class_columns, class_score_columns, score_cells, who_wins
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Leader, Operand, Pick, Ref, guard, join, lift, total, when
from tracer.maths.functions import MAX, SUM
from tracer.maths.symbols import Symbol
from tracer.methods.adaboost.handles import HEAVIEST, VOTE, AdaNodeColumns, as_sign, learner_cells, vote_cells
from tracer.methods.adaboost.loop import Voter
from tracer.methods.adaboost.run import AdaRun
from tracer.methods.adaboost.tables.weights import weight_history
from tracer.trace.metrics import PredictionColumns
from tracer.trace.scores import LEVEL


def vote_caption(context: Context, score: Symbol) -> list[Operand]:
    if len(context.labels) == 2:
        return [equation(score, total(VOTE, sym.each_round)), who_wins(context)]
    says = sym.prediction.that_is("the class that the learner predicts")
    vote = equation(score.of_class(sym.each_class), total(sym.alpha, says.eq(sym.each_class)))
    return [vote, who_wins(context)]


def leaf_text(context: Context, voter: Voter, node: int) -> str:
    return f"predict {context.class_names[voter.votes[node]]}"


def total_columns(
    rows: RowSet, own: PredictionColumns, score: Floats | None, sums: Sequence[Expr | None]
) -> list[Column]:
    """A row's score or scores, each with its formula in `sums`, and the class that wins."""
    if len(score_cells(rows.context, own)) == 1:
        columns = [Column(own.score, "Score", score, sums[0])]
    else:
        columns = class_score_columns(rows.context, own, score, sums, "Total vote for")
    return columns + class_columns(rows, own, score)


def or_heaviest_class(columns: Sequence[Column], predicts: Ref) -> list[Column]:
    """The final model's columns. With no learner to vote, it predicts the heaviest class."""
    return [
        replace(column, formula=guard(FINAL_ROUND > 0, column.formula, HEAVIEST["class"]), guard=None)
        if column.key == predicts.column and isinstance(column.formula, Expr)
        else column
        for column in columns
    ]


def running_vote_columns(rows: RowSet, number: int, sign: Expr, score: Floats | None) -> list[Column]:
    """What this round adds, and the vote so far. Of two classes, `sign` is this learner's prediction as ±1."""
    own, before = vote_cells(number, rows.name), vote_cells(number - 1, rows.name)
    alpha, classes, cells = learner_cells(number).alpha, rows.context.classes, score_cells(rows.context, own)
    if len(cells) == 1:
        columns = [
            Column(own.step_of(own.score), rows.context.text(sym.alpha, " · ", sym.prediction), None, alpha * sign)
        ]
    else:
        columns = [
            Column(own.step_of(cell), "this round's vote", None, when(own.says.eq(label), alpha, 0), working=True)
            for cell, label in zip(cells, classes, strict=True)
        ]
    sums = [own.step_of(cell) if number == 1 else before[cell.column] + own.step_of(cell) for cell in cells]
    return columns + total_columns(rows, own, score, sums)


class AdaFinalTables(FinalTables):
    def __init__(self, context: Context, run: AdaRun) -> None:
        super().__init__(context)
        self.run = run
        self._voters = {record.number: record.voter for record in run.ensemble}

    def sentence(self) -> Expr:
        left_out = self.left_out(self.shown_singly) if len(self.context.labels) > 2 else ""
        no_vote = "No learner is kept, so every row gets the class with the most weight."
        return guard(
            FINAL_ROUND > 0,
            join("Each learner's vote counts as much as its weight ", sym.alpha, ".", left_out),
            no_vote,
        )

    def method(self, rows: RowSet, own: PredictionColumns) -> list[Operand]:
        return vote_caption(self.context, sym.final_score)

    def columns(self, rows: RowSet, own: PredictionColumns, score: Floats) -> list[Column]:
        def step_of(cell: Ref, number: int) -> Ref:
            return vote_cells(number, rows.name).step_of(cell)

        if score.ndim == 1:
            parts = self.part_columns(
                rows, own, "Round", self.context.text(sym.alpha, " · ", sym.prediction), partial(step_of, own.score)
            )
            sums: list[Expr | None] = [SUM(*(part.handle for part in parts)) if parts else lift(0)]
        else:
            parts = [self._prediction_column(rows, own, number) for number in self.shown_singly]
            cells = score_cells(self.context, own)
            sums = [self.sum_formula(partial(step_of, cell)) for cell in cells]
        return parts + or_heaviest_class(total_columns(rows, own, score, sums), own.predicts)

    def heaviest_class_step(self) -> Step:
        context, rows = self.context, training_rows(self.context)
        shares = []
        for code, label in enumerate(context.classes):
            formula = total(rows.weight, rows.given.y.span().eq(label)) / rows.mass
            value, heading = self.run.class_shares[code], f"share of {context.class_names[code]}"
            shares.append(Column(HEAVIEST[f"share{code}"], heading, [value], formula, working=True))
        cells = [share.handle for share in shares]
        enough = Column(HEAVIEST["enough"], "Enough to lead", None, MAX(*cells) - LEVEL, working=True)
        found, choice = context.labels[self.run.heaviest_class], Leader(cells, context.classes, enough.handle)
        heaviest = Column(HEAVIEST["class"], "The heaviest class", [found], choice, Kind.LABEL, working=True)
        return step(
            "heaviest-class",
            facts(HEAVIEST.table, "The classes' weights", [*shares, enough, heaviest], guard=context.inputs_ok),
        )

    def _prediction_column(self, rows: RowSet, own: PredictionColumns, number: int) -> Column:
        voter = self._voters.get(number)
        said = voter and self.context.label_values(voter.predict(rows.x))
        says = self.context.if_in_model(number, vote_cells(number, rows.name).says)
        return Column(own[f"part{number}"], f"Round {number}", said, says, Kind.LABEL, "Each learner's prediction")

    def weight_step(self) -> Step:
        sentence = "A row's weight rises each time it is missed, and falls each time it is not."
        if self.run.settings.reverses:
            sentence += " Under a learner of negative weight it is the other way round."
        return weight_history(self, self.run.settings, sentence)


class AdaPoint(SummedPoint):
    score_name = "Score"

    def leaf_columns(self, leaf: Ref) -> list[Column]:
        votes = self.by_line(lambda line: Pick(AdaNodeColumns(line.nodes.table).vote.span(), leaf))
        alphas = self.by_line(lambda line: learner_cells(line.round).alpha)
        return [
            Column(WAY.says, "Votes for", None, votes, Kind.LABEL),
            Column(WAY["alpha"], self.context.text(sym.alpha), None, alphas),
        ]

    def class_columns(self, scores: Sequence[Ref]) -> list[Column]:
        return or_heaviest_class(super().class_columns(scores), ANSWER.predicts)

    def step_of(self, line: TreeLine, score: int) -> Expr:
        alpha, classes = WAY["alpha"], self.context.classes
        return alpha * as_sign(WAY.says, classes) if len(classes) == 2 else when(WAY.says.eq(classes[score]), alpha, 0)

    def start(self, score: int) -> None:
        return None
