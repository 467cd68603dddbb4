"""A small tree's SHAP values from their definition: every subset of its features, and every weighted difference."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, islice
from math import factorial
from typing import Any

import numpy as np

from tracer.data.dataset import Bools, Floats, Ints
from tracer.document.figures import Branch, Figure
from tracer.document.handles import Columns
from tracer.document.model import Column, Kind, Step, Table, step
from tracer.document.staging import Exhibit, Staging
from tracer.errors import counted
from tracer.lessons.context import Context
from tracer.lessons.questions.ensemble import Ensemble
from tracer.lessons.questions.row import ExplainedRow
from tracer.lessons.rule_text import condition_of, rules, visible
from tracer.maths import symbols as sym
from tracer.maths.expr import BLANK, Expr, Ref, added, join, lift, listed
from tracer.maths.functions import SUM, shown_as
from tracer.trees.tree import Tree

_MOST_FEATURES, _MOST_LEAVES = 3, 8  # of a tree that is worked by hand
_MOST_TREES, _MOST_TERMS = 3, 3
Subset = tuple[int, ...]  # of the model's columns


def by_hand_steps(
    context: Context, ensemble: Ensemble, row: ExplainedRow, code: int, rounds: Collection[int] | None
) -> list[Step]:
    """For the first small trees that move the score which `code` picks, or for those of some rounds.

    Unless the rounds are picked, a lecture works only the first, and the rest are in the full working.
    """
    steps: list[Step] = []
    trees = (own for own in _small_trees(context, ensemble, row, code) if rounds is None or own.number in rounds)
    for place, tree in enumerate(islice(trees, len(rounds) if rounds else _MOST_TREES)):
        steps += [replace(own, is_aside=place > 0 and rounds is None) for own in tree.steps()]
    return steps


def _small_trees(context: Context, ensemble: Ensemble, row: ExplainedRow, code: int) -> Iterator["SmallTree"]:
    turns = ensemble.forest.turns(row.x)
    for place, member in enumerate(ensemble.members):
        output, tree = code - ensemble.first_scores[place], member.tree
        nodes = ensemble.forest.roots[place] + np.arange(len(tree))
        if 0 <= output < len(ensemble.steps) and tree.is_leaf.sum() <= _MOST_LEAVES:
            covers, values = ensemble.covers[nodes], ensemble.steps[output, nodes]
            number = int(ensemble.numbers[place])
            small = SmallTree(context, row, number, tree, ensemble.columns[nodes], covers, values, turns[nodes])
            if 1 <= len(small.players) <= _MOST_FEATURES and covers[~tree.is_leaf].all():
                yield small


@dataclass(frozen=True, eq=False)
class SmallTree:
    """Each array has an entry a node."""

    context: Context
    row: ExplainedRow
    number: int  # of its round
    tree: Tree
    columns: Ints
    covers: Floats
    values: Floats  # what a leaf adds to the score
    turns: Bools  # whether its parent's rule sends the row there

    @cached_property
    def players(self) -> dict[int, str]:
        """The columns that it tests, each with its name."""
        names = {}
        for node in np.flatnonzero(~self.tree.is_leaf):
            column, feature = int(self.columns[node]), self.row.data.features[self.tree.feature[node]]
            names[column] = visible(feature.parts[column] if feature.parts else feature.name)
        return dict(sorted(names.items()))

    @cached_property
    def subsets(self) -> list[Subset]:
        return [subset for size in range(len(self.players) + 1) for subset in combinations(self.players, size)]

    def _cells(self, table: str) -> Columns:
        return Columns(f"shap{self.number}.{table}")

    def _in_words(self, subset: Subset) -> str:
        return ", ".join(self.players[column] for column in subset) or "no feature"

    def steps(self) -> list[Step]:
        nodes, subsets = self._nodes_table(), self._subsets_table()
        differences, totals = self._differences_table(), self._totals_table()
        figure = self._figure() if self.context.figures else None
        showing = Staging(
            nodes.title,
            sentence=nodes.sentence or "",
            notes="Follow the row to its leaf. Then ask where it would go if we did not know one of its features.",
            figures=[figure],
        )
        expecting = Staging(
            subsets.title,
            f"What should we expect of tree {self.number}, if we know only some features?",
            subsets.sentence or "",
            "Take the first line together, and then ask the room for the next.",
            exhibit=Exhibit(subsets.key, ["expected"]),
            figures=[figure],
            before=[figure],
            worked=subsets.worked,
        )
        sums = [join(name, " gets ", self._total(key)) for key, name in enumerate(self.players.values(), start=1)]
        weighing = Staging(
            differences.title,
            f"What does each feature add in tree {self.number}?",
            differences.sentence or "",
            "Ask why a feature's difference depends on what is known already.",
            exhibit=Exhibit(differences.key, ["difference", "weight", "weighted"], spare=[["orders"]]),
            conclusion=join("Each feature's lines add up to its SHAP value in this tree: ", listed(sums), "."),
        )
        name = f"explain/tree-{self.number}"
        return [
            step(f"{name}/nodes", nodes, figure).staged(showing),
            step(f"{name}/subsets", subsets).staged(expecting),
            step(f"{name}/differences", differences, totals).staged(weighing),
        ]

    def _of_node(self, key: str, symbol: sym.Symbol, node: int) -> Expr:
        number = int(self.tree.number[node])
        return shown_as(symbol.sub(number), self._cells("nodes")[key].at(number))

    def _cover(self, node: int) -> Expr:
        return self._of_node("cover", sym.branch_cover, node)

    def _tested(self, node: int) -> float:
        """The row's value of the feature that a node tests."""
        return float(self.row.x[self.tree.feature[node]])

    def _nodes_table(self) -> Table:
        own, tree = self._cells("nodes"), self.tree
        order = np.argsort(tree.number).tolist()
        conditions = [condition_of(self.context.run, tree, node, self._tested(tree.parent[node])) for node in order]
        values = [self.values[node] if tree.is_leaf[node] else BLANK for node in order]
        answers = [BLANK if node == 0 else "yes" if self.turns[node] else "no" for node in order]
        columns = [
            Column(own["node"], "Node", tree.number[order], kind=Kind.COUNT),
            Column(own["condition"], "Condition", conditions, kind=Kind.TEXT),
            Column(own["holds"], "The row meets it", answers, kind=Kind.TEXT),
            Column(own["cover"].called(sym.branch_cover), "Cover", self.covers[order], kind=self._cover_kind),
            Column(own["value"].called(sym.leaf_step), "Adds to the score", values),
        ]
        given = ", ".join(map(self.row.statement, np.unique(tree.feature[~tree.is_leaf]).tolist()))
        sentence = lift(f"Here a node's cover is the {self.context.run.cover_is} of its rows. Our row has {given}.")
        title = f"Tree {self.number} by hand: its nodes and their covers"
        keys = tree.number[order].tolist()
        return Table(own.table, title, columns, keys, sentence=sentence, topic="shap")

    @property
    def _cover_kind(self) -> Kind:
        return Kind.COUNT if (self.covers == self.covers.round()).all() else Kind.NUMBER

    def _ways(self, known: Subset, node: int) -> list[int]:
        """At a split on a known feature the row goes its own way. At any other it goes both ways."""
        children = self.tree.left[node], self.tree.left[node] + 1
        return [child for child in children if self.turns[child] or self.columns[node] not in known]

    def _expectation(self, known: Subset, node: int = 0) -> Expr:
        if self.tree.is_leaf[node]:
            return self._of_node("value", sym.leaf_step, node)
        children = self._ways(known, node)
        if len(children) == 1:
            return self._expectation(known, children[0])
        return added(self._cover(child) / self._cover(node) * self._expectation(known, child) for child in children)

    def _expected(self, known: Subset) -> Ref:
        return self._cells("subsets")["expected"].at(self.subsets.index(known) + 1)

    def _leaves_reached(self, known: Subset, node: int = 0) -> int:
        if self.tree.is_leaf[node]:
            return 1
        return sum(self._leaves_reached(known, child) for child in self._ways(known, node))

    @property
    def _example(self) -> Subset:
        """The first subset whose arithmetic is an average, and is short enough for one line."""
        return next((known for known in self.subsets if 1 < self._leaves_reached(known) <= _MOST_TERMS), ())

    def _subsets_table(self) -> Table:
        own = self._cells("subsets")
        formulas = {key: self._expectation(subset) for key, subset in enumerate(self.subsets, start=1)}
        expected = own["expected"].called(sym.expected_value)
        columns = [
            Column(own["known"], "Known features", list(map(self._in_words, self.subsets)), kind=Kind.TEXT),
            Column(expected, "Expected value", None, formulas),
        ]
        sentence = "At a split on a known feature, follow the row. At any other, average the two sides by their cover."
        return Table(
            own.table,
            f"Tree {self.number} by hand: its expected value for each subset of features",
            columns,
            list(formulas),
            sentence=lift(sentence),
            method=["The start is left out. It would raise every line alike, and so change no difference"],
            worked=[self._expected(self._example)],
            topic="shap",
        )

    @cached_property
    def _pairs(self) -> list[tuple[int, Subset]]:
        """Each column, with each subset of the others."""
        return [(column, subset) for column in self.players for subset in self.subsets if column not in subset]

    def _differences_table(self) -> Table:
        own, count = self._cells("differences"), len(self.players)
        keys = range(1, len(self._pairs) + 1)

        def column(key: str, heading: str, formula: Any) -> Column:
            formulas = dict(zip(keys, formula, strict=True)) if isinstance(formula, list) else formula
            return Column(own[key].called(heading.lower()), heading, None, formulas)

        with_it = column(
            "with", "With it", [self._expected(tuple(sorted((*known, new)))) for new, known in self._pairs]
        )
        without = column("without", "Without it", [self._expected(known) for _, known in self._pairs])
        difference = column("difference", "Difference", with_it.handle - without.handle)
        # The known ones may come before it in any order, and the rest after it.
        counts = [factorial(len(known)) * factorial(count - len(known) - 1) for _, known in self._pairs]
        orders = Column(own["orders"].called("orders"), "Orders", counts, kind=Kind.COUNT)
        weight = column("weight", "Weight", orders.handle / factorial(count))
        columns = [
            Column(own["feature"], "Feature", [self.players[new] for new, _ in self._pairs], kind=Kind.TEXT),
            Column(
                own["known"], "Known before it", [self._in_words(known) for _, known in self._pairs], kind=Kind.TEXT
            ),
            replace(with_it, heading="Expected value", group="With it"),
            replace(without, heading="Expected value", group="Without it"),
            difference,
            orders,
            weight,
            column("weighted", "Weighted difference", weight.handle * difference.handle),
        ]
        sentence = (
            f"The features could become known in {counted(factorial(count), 'order')}. "
            "A line's weight is the share of those in which its feature comes just after the known ones."
        )
        if count == 1:
            sentence = "The tree has only one feature, so the whole difference is that feature's."
        title = f"Tree {self.number} by hand: what each feature adds to each subset"
        return Table(own.table, title, columns, keys, sentence=lift(sentence), topic="shap")

    def _total(self, key: int) -> Ref:
        return self._cells("totals")["value"].at(key).called(sym.shap_value)

    def _totals_table(self) -> Table:
        own, weighted = self._cells("totals"), self._cells("differences")["weighted"].called("weighted difference")
        lines = len(self._pairs) // len(self.players)  # for each feature
        keys = range(1, len(self.players) + 1)
        formulas = {key: SUM(weighted.span((key - 1) * lines + 1, key * lines)) for key in keys}
        columns = [
            Column(own["feature"], "Feature", list(self.players.values()), kind=Kind.TEXT),
            Column(own["value"].called(sym.shap_value), "SHAP value", None, formulas),
        ]
        sentence = lift("A feature's contribution to the score is the sum of its SHAP values in all the trees.")
        title = f"The SHAP values in tree {self.number}"
        return Table(own.table, title, columns, keys, sentence=sentence, worked=[self._total(1)], topic="shap")

    def _figure(self) -> Figure:
        context, tree = self.context, self.tree

        def branch(node: int, is_reached: bool) -> Branch:
            heading = f"node {tree.number[node]}, cover {context.number_text(self.covers[node])}"
            if tree.is_leaf[node]:
                text = f"{heading}\nadds {context.number_text(self.values[node])}"
                return Branch(text, tone=0 if is_reached else None)
            sides = tree.left[node], tree.left[node] + 1
            children = [branch(child, is_reached and self.turns[child]) for child in sides]
            return Branch(f"{heading}\n{rules(context.run, tree, node, self._tested(node))[0]}", children)

        description = f"Each node has its cover. The shaded leaf is the one that {self.row.title} ends in."
        return Figure("covers", f"Tree {self.number}, with its covers", description, branch(0, True))
