"""A tree as a table, with a line a node. A tree that grows best first also has the order of its splits."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from tracer.document.model import Column, Kind, Table, Values
from tracer.lessons.cells import TreeCells
from tracer.lessons.handles import FEATURES, LEAF
from tracer.lessons.rule_text import (
    ALL_ROWS,
    IS_MISSING,
    IS_NOT_MISSING,
    OR_MISSING,
    condition_of,
    parts_gaps,
    rules,
    side_of_gaps,
    split_of,
    threshold_cell,
)
from tracer.lessons.tables.candidates import CandidateTable
from tracer.maths.expr import OWN_GUARD, Const, Expr, Find, Operand, Pick, Ref, Span, guard, join, lift, total, when
from tracer.maths.functions import COUNT, MAX, MIN, every
from tracer.trees.level import quotient
from tracer.trees.tree import Tree

_OfNode = Callable[[Tree, int], Any]  # from a tree and a position in its arrays


@dataclass(frozen=True, eq=False)
class NodeWorking:
    """What a method adds to the table of nodes. Its columns include `unsplit`."""

    columns: Sequence[Column]
    is_mixed: Expr
    tolerance: Expr
    method: Sequence[Operand]
    worked: Sequence[Ref] = ()  # the columns written out for each leaf
    title: str = ""  # if not just the stump or the tree
    sentence: Expr | None = None  # if not how the root parts the rows
    closing: Sequence[Column] = ()  # after the split


class NodeTable:
    def __init__(self, cells: TreeCells, candidates: Mapping[int, CandidateTable], working: NodeWorking) -> None:
        self._cells, self._candidates, self._working = cells, candidates, working
        self._context, self._slots, self._node = cells.context, cells.context.nodes, cells.node

    def tables(self, step: int) -> list[Table]:
        cells, tree = self._cells, self._cells.tree
        columns = [
            *self._place_columns(),
            *self._working.columns,
            *self._opening_columns(),
            *self._winner_columns(),
            self._split_column(),
            *self._working.closing,
        ]
        if self._slots.best_first and self._context.live:
            columns += offer_columns(cells)
        leaves = [node for index, node in enumerate(cells.node_keys) if tree and tree.is_leaf[index]]
        table = Table(
            self._node.table,
            cells.title(self._working.title or ("The stump" if self._context.shape.is_stump else "The tree"), step),
            columns,
            cells.node_keys,
            cells.node_slots,
            guard=self._node.node.ne(""),
            sentence=self._sentence(),
            method=self._working.method,
            worked=[column.at(leaf) for leaf in leaves[:4] for column in self._working.worked],
            omitted=cells.nodes_omitted,
            count=len(tree) if tree else 0,
            lines_are="nodes",
            topic="splits",
        )
        return [table, order_table(cells)] if self._slots.best_first else [table]

    def _sentence(self) -> Expr:
        shape, root = self._context.shape, self._node.at(1)
        rest = ""
        if shape.leaves:
            rest = f" Each later split is the one that gains most, up to {shape.leaves} leaves."
        elif not shape.is_stump:
            rest = "" if shape.ranks_cuts else " Each node is split in turn by its own best candidate."
        split = join("Rows with ", root.rule, f" go left to node 2, and the others right to node 3.{rest}")
        return guard(
            self._cells.round.runs, when(root.found.eq(1), self._working.sentence or split, "The root is not split.")
        )

    def _from_tree(self, value: _OfNode) -> Values:
        tree = self._cells.tree
        return [value(tree, index) for index in range(len(self._cells.node_keys))] if tree else []

    def _rules(self, tree: Tree, index: int) -> tuple[str, str]:
        return rules(self._context.run, tree, index)

    def _place_columns(self) -> list[Column]:
        cells, node, best_first = self._cells, self._node, self._slots.best_first
        children = cells.node_slots[1:]

        def parent(number: int) -> Expr:
            return cells.picked(number // 2) if best_first else Const(number // 2)

        def exists(number: int) -> Expr:
            if number == 1:
                return guard(cells.round.runs, number)
            made = parent(number) if best_first else cells.of_parent(node.feature, number)
            return guard(made.ne(""), number)

        def condition(number: int) -> Expr:
            return lift(ALL_ROWS) if number == 1 else cells.of_parent(node.other if number % 2 else node.rule, number)

        def count(number: int) -> Expr:
            return total(None, *cells.in_node(number)) if cells.in_node(number) else cells.rows.mass

        sizes = None
        if fit := cells.fit:
            sizes = cells.by_node(fit.node_sums(None).astype(int))
        return [
            Column(node.node, "Node", cells.node_keys, cells.per_node(exists), Kind.COUNT, guard=OWN_GUARD),
            Column(
                node.parent,
                "From node",
                self._from_tree(lambda tree, index: tree.number[tree.parent[index]] if index else ""),
                {number: parent(number) for number in children},
                Kind.COUNT,
                working=self._context.shape.is_stump,
            ),
            Column(
                node.condition,
                "Condition",
                self._from_tree(partial(condition_of, self._context.run)),
                cells.per_node(condition),
                Kind.TEXT,
            ),
            Column(node.rows, "Rows", sizes, cells.per_node(count), Kind.COUNT),
        ]

    def _scores(self, number: int) -> Span:
        return self._candidates[number].own.score.span()

    def _opening_columns(self) -> list[Column]:
        """Whether each node may be split, and how many candidates it has. All but the last level have these."""
        cells, node, most_depth = self._cells, self._node, self._context.shape.depth
        columns, may_split = [], self._working.is_mixed
        if self._slots.best_first and most_depth:
            depths = cells.per_node(lambda number: cells.of_parent(node.depth, number) + 1 if number > 1 else Const(0))
            columns.append(Column(node.depth, "Depth", None, depths, Kind.COUNT, working=True))
            may_split = every(may_split, node.depth < most_depth)

        def count(tree: Tree, index: int) -> Any:
            if table := self._candidates.get(tree.number[index]):
                return table.count
            return 0 if tree.number[index] <= self._slots.searchable_count else ""

        def is_found(tree: Tree, index: int) -> Any:
            return int(tree.feature[index] >= 0) if tree.number[index] <= self._slots.searchable_count else ""

        is_open = dict.fromkeys(self._candidates, guard(may_split, 1, 0))
        counts = {number: COUNT(table.merits) for number, table in self._candidates.items()}
        tolerances = dict.fromkeys(self._candidates, guard(node.count > 0, self._working.tolerance))
        found = {number: self._is_found(number) for number in self._candidates}
        return [
            *columns,
            Column(node.open, "May be split", None, is_open, Kind.COUNT, working=True),
            Column(node.count, "Candidates", self._from_tree(count), counts, Kind.COUNT, working=True),
            Column(node.tolerance, "Tie tolerance", None, tolerances, working=True),
            Column(node.found, "Has a winner", self._from_tree(is_found), found, Kind.COUNT, working=True),
        ]

    def _is_found(self, number: int) -> Expr:
        node, scores, least_gain = self._node, self._scores(number), self._context.shape.least_gain
        if least_gain is None:
            return guard(node.count > 0, 1, 0)
        gain = self._cells.criterion.gain_formula(MIN(scores), node.unsplit)
        return guard(COUNT(scores) > 0, guard(gain > least_gain + node.tolerance, 1, 0), 0)

    def _searched(
        self, handle: Ref, heading: str, kind: Kind, formula: Callable[[int], Expr], value: _OfNode | None = None
    ) -> Column:
        """A column that is blank for a node with no winner."""
        values = value and self._from_tree(lambda tree, index: value(tree, index) if tree.feature[index] >= 0 else "")
        formulas = {number: guard(self._node.found.eq(1), formula(number)) for number in self._candidates}
        return Column(handle, heading, values, formulas, kind, working=True)

    def _winner_columns(self) -> list[Column]:
        node, found, column = self._node, self._candidates, self._searched
        features, has_gaps = self._context.data.features, self._context.data.has_gaps
        has_words = any(feature.categories for feature in features)

        def of_table(value: Callable[[CandidateTable], Any], tree: Tree, index: int) -> Any:
            """A given tree may split a node in which these rows have no candidate."""
            return value(found[tree.number[index]]) if tree.number[index] in found else ""

        def of_winner(candidates: Ref) -> Expr:
            return Pick(candidates.span(), node.winner)

        def rule(side: str, number: int) -> Expr:
            tree, index = (
                self._cells.tree,
                self._cells.node_keys.index(number) if number in self._cells.node_keys else 0,
            )
            if tree and tree.group[index] is not None:  # a fitted model's, which no edit can change
                return lift(self._rules(tree, index)[side == "right"])
            opening, value = Pick(FEATURES[side].span(), node.feature), of_winner(found[number].listed.value)
            if not has_gaps:
                return join(opening, value)
            takes_gaps = node.gaps.eq(side)
            in_words = join(Pick(FEATURES.name.span(), node.feature), guard(takes_gaps, IS_MISSING, IS_NOT_MISSING))
            return guard(node.parts_gaps.eq(1), in_words, join(opening, value, guard(takes_gaps, OR_MISSING)))

        gaps = column(
            node.gaps,
            "Gaps go",
            Kind.TEXT,
            lambda number: join(of_winner(found[number].listed.gaps)),
            partial(side_of_gaps, self._context.run),
        )

        parts = column(
            node.parts_gaps,
            "Parts gaps from values",
            Kind.COUNT,
            lambda number: of_winner(found[number].listed.parts_gaps),
            lambda tree, index: int(parts_gaps(tree, index)),
        )
        threshold = column(
            node.threshold,
            "the split's value" if has_words else "threshold",
            Kind.LABEL if has_words else Kind.VALUE,
            lambda number: of_winner(found[number].own.threshold),
            lambda tree, index: threshold_cell(features[tree.feature[index]], tree.cut(index)),
        )
        feature = column(
            node.feature,
            "Feature",
            Kind.COUNT,
            lambda number: of_winner(found[number].listed.feature),
            lambda tree, index: tree.feature[index] + 1,
        )
        return [
            column(node.best, "Least score", Kind.NUMBER, lambda number: MIN(self._scores(number))),
            column(node.limit, "the least, give or take rounding", Kind.NUMBER, lambda _: node.best + node.tolerance),
            column(
                node.winner,
                "Winning line",
                Kind.COUNT,
                lambda number: Find("chosen", found[number].standing),
                partial(of_table, lambda table: table.winner or ""),
            ),
            column(
                node.ties,
                "Ties",
                Kind.COUNT,
                lambda number: total(None, found[number].standing.eq("tied")),
                partial(of_table, lambda table: table.ties),
            ),
            replace(feature, alias={1: self._cells.alias("feature")}),
            replace(threshold, alias={1: self._cells.alias("threshold")}),
            *([gaps, parts] if has_gaps else []),
            column(
                node.rule,
                "Left rule",
                Kind.TEXT,
                lambda number: rule("left", number),
                lambda tree, index: self._rules(tree, index)[0],
            ),
            column(
                node.other,
                "Right rule",
                Kind.TEXT,
                lambda number: rule("right", number),
                lambda tree, index: self._rules(tree, index)[1],
            ),
        ]

    def _split_column(self) -> Column:
        cells, node = self._cells, self._node
        is_made = node.found.eq(1)
        if self._slots.best_first:
            is_made = total(None, cells.picked(1).span().eq(node.node)) > 0
        formula = guard(is_made, node.rule, LEAF)
        formulas = cells.per_node(lambda number: formula if number in self._candidates else lift(LEAF))
        values = self._from_tree(partial(split_of, self._context.run))
        return Column(node.split, "Split", values, formulas, Kind.TEXT)


def offer_columns(cells: TreeCells) -> list[Column]:
    """For each stage of growth, what every node not yet split would gain, and the best of them."""
    node, columns = cells.node, []
    for stage in range(1, cells.stages + 1):
        last, offer = cells.context.nodes.splittable_at(stage)[1], node[f"offer{stage}"]
        offers = dict.fromkeys(range(1, last + 1), guard(node.count > 0, node.unsplit - node.best))
        if stage > 1:
            still = guard(cells.picked(stage - 1).ne(node.node), node[f"offer{stage - 1}"])
            offers |= dict.fromkeys(range(1, last - 1), still)
        is_best = offer >= MAX(offer.span(1, last)) - node.tolerance.at(1)
        bests = dict.fromkeys(offers, guard(offer.ne(""), guard(is_best, node.node)))
        columns += [
            Column(offer, f"Gain on offer at split {stage}", None, offers, working=True),
            Column(node[f"best{stage}"], f"Best at split {stage}", None, bests, Kind.COUNT, working=True),
        ]
    return columns


def order_table(cells: TreeCells) -> Table:
    tree, stages = cells.tree, range(1, cells.stages + 1)
    made = tree.number[tree.parent[1::2]].tolist() if tree else []
    formulas = {}
    for stage in stages if cells.context.live else ():
        best = cells.node[f"best{stage}"].span(*cells.context.nodes.splittable_at(stage))
        formulas[stage] = guard(COUNT(best) > 0, MIN(best))
    column = Column(cells.picked(1), "Node split", made, formulas, Kind.COUNT, working=True)
    return Table(column.handle.table, cells.title("The order of the splits"), [column], stages[: len(made)], stages)


def node_sums(cells: TreeCells) -> dict[str, Values]:
    """Each shown node's `weight`, the `sum` of what they were fitted to, and as `unsplit` its squared error."""
    fit = cells.fit
    if fit is None:
        return {}
    tree, target = fit.tree, fit.goal.target
    mass = fit.node_sums(fit.goal.weight)
    weighted_sum = fit.node_sums(target if fit.goal.weight is None else fit.goal.weight * target)
    mean = quotient(weighted_sum, mass)
    # A node's squared error is its leaves' own, plus that of the means below it about their parents' means.
    within = fit.node_sums((target - mean[fit.leaves]) ** 2 * (1 if fit.goal.weight is None else fit.goal.weight))
    about_parent = mass * (mean - mean[tree.parent]) ** 2
    between = np.bincount(tree.parent[1:], about_parent[1:], len(tree))
    sums = {"weight": mass, "sum": weighted_sum, "unsplit": within + tree.gather(between)}
    return {key: cells.by_node(values) for key, values in sums.items()}
