"""The tables as chapter 6 of Ayyadevara's Pro Machine Learning Algorithms lays them out, under its own headings."""

from dataclasses import replace

import numpy as np

from tracer.data.dataset import Floats, Ints, Rows
from tracer.document.model import Column, Kind
from tracer.lessons.row_set import RowSet
from tracer.lessons.rule_text import visible
from tracer.lessons.tables.candidates import CandidateMaker, CandidateTable
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Operand, Pick, guard, lift, total, when
from tracer.methods.adaboost.criteria import CountedGini, ShareError
from tracer.methods.adaboost.handles import vote_cells
from tracer.methods.adaboost.tables.learner import AdaLearnerTables
from tracer.methods.adaboost.tables.round import AdaRoundTables
from tracer.methods.adaboost.tables.vote import AdaFinalTables
from tracer.trace.metrics import PredictionColumns
from tracer.trees.class_criteria import class_weights
from tracer.trees.tree import Tree

# The book's columns after X and Y, in its order.
_FIRST_ROUND = {
    "sign": "Changed Y",
    "weight": "Weights",
    "prediction": "Prediction",
    "accurate": "Accurate?",
    "yhat": "Yhat",
    "error": "error",
    "updated": "Updated weights",
    "normalized": "Normalized weight",
}
_LATER_ROUNDS = {
    "weight": "Weight",
    "prediction": "final prediction",
    "error": "error",
    "updated": "Updated weight",
    "normalized": "Normalized weight",
}


def leaf_shares(rows: Rows, tree: Tree, leaves: Ints) -> Floats:
    """By node, the unweighted share of the positive class, which the book's final score uses."""
    counts = class_weights(tree, leaves, rows.y, np.ones(len(rows)) if rows.counted is None else rows.counted * 1.0, 2)
    negatives, positives = map(tree.gather, counts)
    return positives / np.maximum(negatives + positives, 1)


class _RulesOnly(CandidateTable):
    """In print, the book gives the threshold no column of its own."""

    def _naming_columns(self) -> list[Column]:
        rule, threshold, cut = super()._naming_columns()
        return [rule, replace(threshold, working=not self._context.live), cut]


class _BesideRows(CandidateTable):
    """Where it can, the book prints each candidate beside the row whose X is its threshold."""

    def _naming_columns(self) -> list[Column]:
        cells, context, (rule, threshold, cut) = self._cells, self._context, super()._naming_columns()
        x = context.data.train.x[0]
        rows = np.argsort(x)[np.searchsorted(np.sort(x), self._engine("low"))]
        at_threshold = cells.rows.column_of(cells.goal.x(0)).eq(self.own.threshold)
        label = Pick(self._target, total(cells.rows.given.position.span(), at_threshold))
        labels = context.label_values(context.data.train.y[rows])
        formula = guard(total(None, at_threshold).eq(1), label, "several")
        columns = [
            cut,
            replace(threshold, heading=visible(context.data.features[0].name)),
            *context.aside(Column(self.own["y"], context.target_name, labels, formula, Kind.LABEL)),
        ]
        if isinstance(cells.criterion, CountedGini):
            return [*columns, replace(rule, working=True)]
        weights = cells.fit.goal.weight[rows] if cells.fit and cells.fit.goal.weight is not None else None
        return [*columns, Column(self.own["weight"], "Weight", weights, total(self._weight, at_threshold)), rule]


class BookLearnerTables(AdaLearnerTables):
    def candidate_table(self, node: int, kind: CandidateMaker | None = _RulesOnly) -> CandidateTable:
        data = self.context.data
        is_books = isinstance(self.criterion, CountedGini | ShareError) and not self.context.shape.has_midpoints
        has_one_number = len(data.features) == 1 and not data.features[0].categories
        if is_books and has_one_number and len(set(data.train.x.flat)) == len(data.train):
            kind = _BesideRows
        return super().candidate_table(node, kind)

    def node_columns(self) -> list[Column]:
        cells, node, is_positive = self.cells, self.node, self.rows.column_of(self.row.y).eq(self.context.classes[1])
        values = cells.fit and cells.by_node(leaf_shares(self.run.data.train, cells.fit.tree, cells.fit.leaves))
        formulas = cells.per_node(
            lambda number: guard(node.rows > 0, total(None, *cells.in_node(number), is_positive) / node.rows, 0)
        )
        share = Column(node.share, f"Share of class {self.context.class_names[1]}", values, formulas)
        *weights, vote, error = super().node_columns()
        return [*weights, share, vote, error]


class BookRoundTables(AdaRoundTables):
    learner_tables = BookLearnerTables
    keeps_its_columns = True

    @property
    def alpha_heading(self) -> str:
        return "alpha" if self.round.is_first else "weightage of learner"

    @property
    def shows_signs(self) -> bool:
        return self.round.is_first

    def weight_columns(self) -> list[Column]:
        verdict = when(self.is_missed, "No", "Yes")
        accurate = Column(self.row.accurate, "", None, verdict, Kind.TEXT, guard=self.round.is_kept)
        by_key = {column.key: column for column in (*super().weight_columns(), accurate)}
        layout = _FIRST_ROUND if self.round.is_first else _LATER_ROUNDS
        return [replace(by_key[key], heading=heading) for key, heading in layout.items()]

    def normalizer_columns(self) -> list[Column]:
        own = self.normalizer
        return [*super().normalizer_columns(), Column(own.multiplier, "weight multiplier", None, 1 / own.sum)]

    def vote_columns(self, rows: RowSet) -> list[Column]:
        columns = super().vote_columns(rows)
        if rows.is_training:
            share = self.learner.alpha * Pick(self.node.share.span(), self.cells.leaf_of(rows))
            handle = vote_cells(self.number, rows.name).share_step
            columns.append(Column(handle, "Its part in the book's score", None, share, working=True))
        return columns


class BookFinalTables(AdaFinalTables):
    def method(self, rows: RowSet, own: PredictionColumns) -> list[Operand]:
        books = equation(lift("the book's score"), total(vote_cells(1, rows.name).share_step, sym.each_round))
        return [*super().method(rows, own), books if rows.is_training else ""]

    def columns(self, rows: RowSet, own: PredictionColumns, score: Floats) -> list[Column]:
        *columns, mark = super().columns(rows, own, score)
        if rows.is_training:
            books = np.zeros(len(rows.rows))
            for voter in (record.voter for record in self.run.ensemble):
                leaves = voter.tree.leaves(rows.rows.x)
                books += voter.alpha * leaf_shares(rows.rows, voter.tree, leaves)[leaves]
            formula = self.sum_formula(lambda number: vote_cells(number, rows.name).share_step)
            columns.append(Column(own["book_score"], "The book's score", books[rows.index], formula))
        return [*columns, mark]
