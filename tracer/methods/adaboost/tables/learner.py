"""The steps that find a round's learner: its candidates, and the stump or tree that wins."""

from dataclasses import replace

import numpy as np

from tracer.document.model import Column, Kind, Step, Table, Values, step
from tracer.lessons.cells import RoundCells, TreeCells
from tracer.lessons.context import Context
from tracer.lessons.handles import CandidateColumns, table_key
from tracer.lessons.row_set import RowSet
from tracer.lessons.rule_text import split_of, visible
from tracer.lessons.tables.candidates import CandidateMaker, CandidateTable
from tracer.lessons.tables.nodes import NodeWorking
from tracer.lessons.tables.routes import goes_left
from tracer.lessons.tables.tree_steps import TreeParts, tree_steps
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Pick, added, guard, join, lift, total, when
from tracer.methods.adaboost.figures import RoundFigures
from tracer.methods.adaboost.handles import AdaNodeColumns, weight_cells
from tracer.methods.adaboost.loop import Voter, WorkedAdaRound
from tracer.methods.adaboost.run import AdaRun
from tracer.methods.adaboost.tables.vote import leaf_text
from tracer.methods.adaboost.tables.weights import DrawTables
from tracer.trees.class_criteria import SPLIT_ERROR, class_weights, majority_formula, reading_order


class AdaLearnerTables:
    """`worked` is None for a round that did not run, whose cells a live workbook keeps blank."""

    def __init__(self, run: AdaRun, cells: RoundCells, draws: DrawTables, worked: WorkedAdaRound | None) -> None:
        self.run, self.round, self.draws, self.worked = run, cells, draws, worked
        self.context, self.rows, self.row = cells.context, cells.rows, weight_cells(cells.number)
        self.criterion = run.settings.criterion(run.data, cells.number)
        self.cells = TreeCells(cells, self.criterion, worked.fits[0] if worked else None, draws.sample.draws)
        self.node = AdaNodeColumns(self.cells.node.table)
        self.y = self.rows.column_of(self.row.y.called(self.context.target_name))

    def steps(self, figures: RoundFigures) -> list[Step]:
        parts = TreeParts(self.candidate_table, self.node_working(), self._leaf_text, figures.scatter)
        *searches, tree = tree_steps(self.cells, 1, parts)
        constants = [step("constants", self._constant_table())] if self.context.shape.least_gain is not None else []
        return [*searches, *constants, tree]

    @property
    def name(self) -> Expr:
        return learner_name_formula(self.context, self.round.number)

    def says(self, rows: RowSet, table: str) -> Expr:
        """This learner's prediction, for a row of this table."""
        if not self.context.shape.is_stump or self.run.settings.keeps_constants:
            return Pick(self.node.vote.span(), self.cells.leaf_of(rows))
        left = goes_left(self.context, self.node, lambda index: rows.feature(table, index), lambda column: column.at(1))
        return when(left, self.node.vote.at(2), self.node.vote.at(3))

    def _constant_table(self) -> Table:
        context, root, own = self.context, self.node.at(1), CandidateColumns(self.cells.key("constants"))
        codes = {code + 1: code for code in range(len(context.labels))}
        rules = {key: join("always ", context.classes[code]) for key, code in codes.items()}
        errors = {key: root.mass - root.weight_of(code) for key, code in codes.items()}
        marks = {key: guard(root.vote.eq(context.classes[code]), "chosen") for key, code in codes.items()}
        verdict = when(root.found.eq(1), "The best stump has less error than any of these.", "No stump has less error.")
        return Table(
            own.table,
            "The constant learners",
            [
                Column(own.rule, "Rule", None, rules, Kind.TEXT),
                Column(own.score.called(SPLIT_ERROR), "Error", None, errors),
                Column(own.mark, "", None, marks, Kind.MARK),
            ],
            list(codes) if self.worked else (),
            list(codes),
            guard=self.round.runs,
            sentence=guard(self.round.runs, join("A constant learner gives every row the same class. ", verdict)),
            topic="candidates",
        )

    def candidate_table(self, node: int, kind: CandidateMaker | None = None) -> CandidateTable:
        first_root = None if self.run.settings.resamples else CandidateColumns(table_key(1, "node1"))
        kind = kind or self.context.candidate_table
        return kind(self.cells, node, self.y, self.draws.fitted_weights, first_root)

    def _leaf_text(self, node: int) -> str:
        assert self.worked is not None
        return leaf_text(self.context, self.worked.round.voter, node)

    def node_working(self) -> NodeWorking:
        node = self.node
        weights = [node.weight_of(code) for code in range(len(self.context.labels))]
        votes_by = "the class that its candidate gave it" if self.criterion.votes_in_pairs else "its heaviest class"
        if self.criterion.votes_in_pairs and self.run.settings.keeps_constants:
            votes_by += ", or with no split its heaviest"
        drawn_or_not = "Its error counts every row that reaches it, drawn or not" * self.run.settings.resamples
        unsplit = self.criterion.unsplit_formula(weights, node.mass)
        return NodeWorking(
            columns=[
                *self.node_columns(),
                Column(node.mass, "Weight", None, added(weights), working=True),
                Column(node.unsplit, "Score if left whole", None, unsplit, working=True),
            ],
            is_mixed=added(guard(of_class > 0, 1, 0) for of_class in weights) > 1,
            tolerance=self.criterion.tolerance_formula(node.mass, node.rows),
            method=[f"A leaf predicts {votes_by}", self.error_equation, drawn_or_not],
        )

    def _error_formula(self, *in_leaf: Expr) -> Expr:
        return total(self.row.weight.span(), *in_leaf, self.y.ne(self.node.vote))

    @property
    def error_equation(self) -> Expr:
        return equation(self.node.error, self._error_formula(lift("node").eq("leaf")))

    def node_columns(self) -> list[Column]:
        """Each class's weight, and a leaf's vote and error."""
        cells, context, node, worked = self.cells, self.context, self.node, self.worked
        y, weight, classes = self.y, self.draws.fitted_weights, len(context.labels)
        by_class: list[Values | None] = [None] * classes
        votes = errors = None
        if worked:
            voter = worked.round.voter
            fitted, found = (
                class_weights(voter.tree, worked.fits[0].leaves, context.data.train.y, weights, classes)
                for weights in (worked.sample.weights, worked.weights)
            )
            outvoted = np.arange(classes)[:, None] != voter.votes
            by_class = [cells.by_node(voter.tree.gather(of_class)) for of_class in fitted]
            votes = cells.by_node(context.label_values(voter.votes), leaves_only=True)
            errors = cells.by_node((found * outvoted).sum(axis=0), leaves_only=True)

        def weight_column(code: int) -> Column:
            name = context.class_names[code]
            formulas = cells.per_node(lambda n: total(weight, *cells.in_node(n), y.eq(context.classes[code])))
            handle = node.weight_of(code).called(sym.node_weight.of_class(name))
            group = "Draws of class" if self.run.settings.resamples else "Weight of class"
            return Column(handle, name, by_class[code], formulas, group=group)

        def vote(number: int) -> Expr:
            if number == 1 or not self.criterion.votes_in_pairs:
                return majority_formula([node.weight_of(code) for code in range(classes)], context.classes)
            side = cells.candidates_of(1)["left_prediction" if number == 2 else "right_prediction"]
            return Pick(side.span(), node.winner.at(1))

        wrong = cells.per_node(lambda number: self._error_formula(*cells.reaching(number)))
        is_leaf, formulas = cells.is_leaf, cells.per_node(vote)
        predicts = Column(node.vote, "Predicts", votes, formulas, Kind.LABEL, guard=is_leaf)
        return [
            *map(weight_column, reading_order(classes)),
            *context.aside(
                replace(
                    predicts, alias={2: cells.alias("left"), 3: cells.alias("right")} if context.shape.is_stump else ""
                )
            ),
            Column(node.error, "Error", errors, wrong, guard=is_leaf),
        ]


def learner_name(context: Context, voter: Voter) -> str:
    tree = voter.tree
    if len(tree) == 1:
        return f"always {context.class_names[voter.votes[0]]}"
    feature = context.data.features[tree.feature[0]]
    return visible(feature.name) if feature.is_votes else split_of(context.run, tree, 0)


def learner_name_formula(context: Context, round_number: int) -> Expr:
    root = AdaNodeColumns(table_key(round_number, "tree"), 1)
    if context.data.features[0].is_votes:
        return Pick(CandidateColumns(table_key(round_number, "node1")).rule.span(), root.winner)
    return guard(root.found.eq(1), root.rule, join("always ", root.vote))
