"""A tree as a table, with a line a node."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tracer.document.expr import OWN_GUARD, Const, Expr, Find, Pick, Ref, Span, guard, join, lift, total, when
from tracer.document.functions import COUNT, MIN, every
from tracer.document.model import Column, Kind, Table, Values
from tracer.sheets.best_first import offer_columns, order_table
from tracer.sheets.candidate_table import CandidateTable
from tracer.sheets.handles import FEATURES, LEAF
from tracer.sheets.rule_text import rules, threshold_cell
from tracer.sheets.tree_cells import TreeCells
from tracer.trees.tree import Tree

_OfNode = Callable[[Tree, int], Any]  # from a tree and a position in its arrays


@dataclass(frozen=True)
class NodeWorking:
    """What a method adds to the table of nodes. Its columns include `unsplit`."""

    columns: Sequence[Column]
    is_mixed: Expr
    tolerance: Expr
    method: Expr
    worked: Sequence[Ref] = ()  # the columns written out for each leaf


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
        ]
        if self._slots.best_first and self._context.live:
            columns += offer_columns(cells)
        leaves = [node for index, node in enumerate(cells.node_keys) if tree and tree.is_leaf[index]]
        omitted = ""
        if tree and len(cells.node_keys) < len(tree):
            omitted = (
                f"These are the first {len(cells.node_keys):,} of {len(tree):,} nodes. --max-nodes shows more, and "
                "--table splits -o splits.csv writes every split."
            )
        table = Table(
            self._node.table,
            cells.title("The stump" if self._context.shape.is_stump else "The tree", step),
            columns,
            cells.node_keys,
            cells.node_slots,
            guard=self._node.node.ne(""),
            sentence=self._sentence(),
            method=self._working.method,
            worked=[column.at(leaf) for leaf in leaves[:4] for column in self._working.worked],
            omitted=omitted,
            topic="splits",
        )
        return [table, order_table(cells)] if self._slots.best_first else [table]

    def _sentence(self) -> Expr:
        shape, root = self._context.shape, self._node.at(1)
        rest = ""
        if shape.leaves:
            rest = f" Each later split is the one that gains most, up to {shape.leaves} leaves."
        elif not shape.is_stump:
            rest = " Each node is split in turn by its own best candidate."
        split = join("Rows with ", root.rule, f" go left to node 2, and the others right to node 3.{rest}")
        return guard(self._cells.round.runs, when(root.count > 0, split, "The root is not split."))

    def _from_tree(self, value: _OfNode) -> Values:
        tree = self._cells.tree
        return [value(tree, index) for index in range(len(self._cells.node_keys))] if tree else []

    def _rules(self, tree: Tree, index: int) -> tuple[str, str]:
        return rules(self._context.data, tree, index, self._context.shape.observed)

    def _condition(self, tree: Tree, index: int) -> str:
        if index == 0:
            return "all rows"
        parent = tree.parent[index]
        if_left, if_right = self._rules(tree, parent)
        return if_left if index == tree.left[parent] else if_right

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
            return lift("all rows") if number == 1 else cells.of_parent(node.other if number % 2 else node.rule, number)

        def count(number: int) -> Expr:
            return total(None, *cells.in_node(number)) if cells.in_node(number) else cells.rows.mass

        sizes = None
        if fit := cells.fit:
            sizes = cells.by_node(fit.tree.gather(np.bincount(fit.leaves, fit.seen, len(fit.tree))).astype(int))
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
            Column(node.condition, "Condition", self._from_tree(self._condition), cells.per_node(condition), Kind.TEXT),
            Column(node.rows, "Rows", sizes, cells.per_node(count), Kind.COUNT, symbol="rows"),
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
            return tree.candidate_count[index] if tree.number[index] <= self._slots.searchable_count else ""

        is_open = dict.fromkeys(self._candidates, guard(may_split, 1, 0))
        counts = {number: COUNT(self._scores(number)) for number in self._candidates}
        return [
            *columns,
            Column(node.open, "May be split", None, is_open, Kind.COUNT, working=True),
            Column(node.count, "Candidates", self._from_tree(count), counts, Kind.COUNT, working=True),
        ]

    def _searched(
        self, handle: Ref, heading: str, kind: Kind, formula: Callable[[int], Expr], value: _OfNode | None = None
    ) -> Column:
        """A column that is blank for a node with no candidate."""
        values = value and self._from_tree(lambda tree, index: value(tree, index) if tree.feature[index] >= 0 else "")
        formulas = {number: guard(self._node.count > 0, formula(number)) for number in self._candidates}
        return Column(handle, heading, values, formulas, kind, working=True)

    def _winner_columns(self) -> list[Column]:
        node, found, column = self._node, self._candidates, self._searched
        features = self._context.data.features
        has_words = any(feature.categories for feature in features)

        def of_winner(candidates: Ref) -> Expr:
            return Pick(candidates.span(), node.winner)

        def rule(opening: Ref, number: int) -> Expr:
            return join(Pick(opening.span(), node.feature), of_winner(found[number].listed.value))

        threshold = column(
            node.threshold,
            "the split's value" if has_words else "threshold",
            Kind.LABEL if has_words else Kind.VALUE,
            lambda number: of_winner(found[number].own.threshold),
            lambda tree, index: threshold_cell(features[tree.feature[index]], tree.threshold[index]),
        )
        feature = column(
            node.feature,
            "Feature",
            Kind.COUNT,
            lambda number: of_winner(found[number].listed.feature),
            lambda tree, index: tree.feature[index] + 1,
        )
        return [
            column(node.tolerance, "Tie tolerance", Kind.NUMBER, lambda _: self._working.tolerance),
            column(node.best, "Least score", Kind.NUMBER, lambda number: MIN(self._scores(number))),
            column(node.limit, "the least, give or take rounding", Kind.NUMBER, lambda _: node.best + node.tolerance),
            column(
                node.winner,
                "Winning line",
                Kind.COUNT,
                lambda number: Find("chosen", found[number].standing),
                lambda tree, index: found[tree.number[index]].winner,
            ),
            column(
                node.ties,
                "Ties",
                Kind.COUNT,
                lambda number: total(None, found[number].standing.eq("tied")),
                lambda tree, index: found[tree.number[index]].ties,
            ),
            replace(feature, alias={1: self._cells.alias("feature")}),
            replace(threshold, alias={1: self._cells.alias("threshold")}),
            column(
                node.rule,
                "Left rule",
                Kind.TEXT,
                lambda number: rule(FEATURES.left, number),
                lambda tree, index: self._rules(tree, index)[0],
            ),
            column(
                node.other,
                "Right rule",
                Kind.TEXT,
                lambda number: rule(FEATURES.right, number),
                lambda tree, index: self._rules(tree, index)[1],
            ),
        ]

    def _split_column(self) -> Column:
        cells, node = self._cells, self._node
        is_made = node.count > 0
        if self._slots.best_first:
            is_made = total(None, cells.picked(1).span().eq(node.node)) > 0
        formula = guard(is_made, node.rule, LEAF)
        formulas = cells.per_node(lambda number: formula if number in self._candidates else lift(LEAF))
        values = self._from_tree(lambda tree, index: LEAF if tree.is_leaf[index] else self._rules(tree, index)[0])
        return Column(node.split, "Split", values, formulas, Kind.TEXT)
