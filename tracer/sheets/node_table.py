"""A round's tree: its candidate tables, its nodes, and the way each row takes through it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from tracer.document.expr import OWN_GUARD, Choose, Const, Expr, Find, Pick, Ref, Span, guard, join, lift, total, when
from tracer.document.functions import COUNT, ISTEXT, MAX, MIN, every
from tracer.document.model import Column, Kind, Table, Values
from tracer.sheets.candidate_table import CandidateTable
from tracer.sheets.context import RowSet
from tracer.sheets.round_cells import LEAF, RoundCells
from tracer.sheets.rule_text import rules, threshold_cell


@dataclass(frozen=True)
class NodeFigures:
    """What an algorithm adds to the table of nodes. Its columns include `unsplit`, a node's score if left whole."""

    target: Span
    weight: Span | None
    columns: Sequence[Column]
    is_mixed: Expr
    tolerance: Expr
    method: Expr
    worked: Sequence[str]  # the columns written out for each leaf


def per_node(cells: RoundCells, formula: Callable[[int], Expr]) -> dict[int, Expr]:
    return {node: formula(node) for node in cells.node_slots}


def is_leaf(cells: RoundCells) -> Expr:
    return cells.node("split").eq(LEAF)


def goes_left(cells: RoundCells, value: Callable[[int], Expr], of_node: Callable[[str], Expr]) -> Expr:
    """`value` gives a row's cell for a feature, and `of_node` the split's cell in a column of the tree."""
    features, threshold = cells.context.data.features, of_node("threshold")
    chosen = value(0) if len(features) == 1 else Choose(of_node("feature"), tuple(map(value, range(len(features)))))
    kinds = {bool(feature.categories) for feature in features}
    if len(kinds) == 2:
        return guard(ISTEXT(threshold), chosen.eq(threshold), chosen <= threshold)
    return chosen.eq(threshold) if True in kinds else chosen <= threshold


def route_table(cells: RoundCells, rows: RowSet) -> Table:
    """Each row's node after every stage of growth; the last is its leaf."""
    tree, columns = cells.tree, []
    at = np.zeros(len(rows.index), dtype=np.intp)
    for stage in range(1, cells.stages + 1):
        if tree and stage <= tree.stage[-1]:
            at = tree.descend(rows.x, at, stage)
        values, formula = tree.number[at] if tree else None, _next_node(cells, rows, stage)
        heading = f"Node after {'split' if cells.context.nodes.best_first else 'level'} {stage}"
        columns.append(Column(f"stage{stage}", heading, values, formula, Kind.COUNT, symbol="node", working=True))
    title = f"Each {'training' if rows.name == 'train' else 'held-out'} row's way down the tree"
    return rows.table(cells.key(f"route.{rows.name}"), title, columns, tree is not None, guard=cells.runs)


def _next_node(cells: RoundCells, rows: RowSet, stage: int) -> Expr:
    nodes = cells.context.nodes
    at = Const(1) if stage == 1 else cells.route(rows, stage - 1)

    def of_node(column: str) -> Expr:
        # One range a stage: a range over the whole tree would make the formulas circular.
        return cells.node(column, 1) if stage == 1 else Pick(cells.node(column).span(*nodes.splittable_at(stage)), at)

    left = goes_left(cells, lambda index: rows.cell(f"x{index}"), of_node)
    if nodes.best_first:
        return guard(_picked(cells, stage).eq(at), when(left, 2 * stage, 2 * stage + 1), at)
    if stage == 1:
        return guard(of_node("feature").ne(""), when(left, 2, 3), 1)
    moved = guard(of_node("feature").ne(""), when(left, 2 * at, 2 * at + 1), at)
    return guard(at >= nodes.splittable_at(stage)[0], moved, at)


def leaf_lookup(cells: RoundCells, column: str, leaf: Expr) -> Expr:
    return Pick(cells.node(column).span(), leaf)


def _picked(cells: RoundCells, stage: int) -> Ref:
    """The node that best-first growth splits at this stage."""
    return Ref(cells.key("picks"), "node", stage)


class TreeTables:
    def __init__(self, cells: RoundCells, figures: NodeFigures) -> None:
        self._cells, self._figures, self._nodes = cells, figures, cells.context.nodes
        searched = cells.searchable if cells.context.live else list(cells.candidates)
        self._candidates = {node: CandidateTable(cells, node, figures.target, figures.weight) for node in searched}

    def candidates(self, step: str) -> list[Table]:
        return [table for node, found in self._candidates.items() for table in found.tables(step if node == 1 else "")]

    def tree(self, step: str) -> list[Table]:
        cells, tree = self._cells, self._cells.tree
        columns = [*self._place_columns(), *self._figures.columns, *self._search_columns(), self._split_column()]
        if self._nodes.best_first and cells.context.live:
            columns += self._offer_columns()
        leaves = [node for index, node in enumerate(cells.node_keys) if tree and tree.is_leaf[index]]
        omitted = ""
        if tree and len(cells.node_keys) < len(tree):
            omitted = (
                f"These are the first {len(cells.node_keys):,} of {len(tree):,} nodes. --max-nodes shows more, and "
                "--table splits -o splits.csv writes every split."
            )
        table = Table(
            cells.key("tree"),
            step + ("The stump" if cells.context.shape.is_stump else "The tree"),
            columns,
            cells.node_keys,
            cells.node_slots,
            guard=cells.node("node").ne(""),
            sentence=self._sentence(),
            method=self._figures.method,
            worked=[(column, leaf) for leaf in leaves[:4] for column in self._figures.worked],
            omitted=omitted,
            topic="splits",
        )
        return [table, self._picks()] if self._nodes.best_first else [table]

    def _sentence(self) -> Expr:
        cells, shape = self._cells, self._cells.context.shape
        rest = ""
        if shape.leaves:
            rest = f" Each later split is the one that gains most, up to {shape.leaves} leaves."
        elif not shape.is_stump:
            rest = " Each node is split in turn by its own best candidate."
        split = join("Rows with ", cells.node("rule", 1), f" go left to node 2, and the others right to node 3.{rest}")
        return guard(
            cells.runs,
            when(cells.node("count", 1) > 0, split, "The root is not split."),
        )

    def _from_tree(self, value: Callable[[Any, int], Any]) -> Values:
        return [value(self._cells.tree, index) for index in range(len(self._cells.node_keys))]

    def _parent(self, node: int) -> Expr:
        return _picked(self._cells, node // 2) if self._nodes.best_first else Const(node // 2)

    def _of_parent(self, column: str, node: int) -> Expr:
        if self._nodes.best_first:
            return Pick(self._cells.node(column).span(*self._nodes.splittable_at(node // 2)), self._parent(node))
        return self._cells.node(column, node // 2)

    def _rules(self, tree: Any, index: int) -> tuple[str, str]:
        context = self._cells.context
        return rules(context.data, tree, index, context.shape.observed) if tree.feature[index] >= 0 else ("", "")

    def _place_columns(self) -> list[Column]:
        cells = self._cells
        children = cells.node_slots[1:]

        def exists(node: int) -> Expr:
            made = self._parent(node) if self._nodes.best_first else self._of_parent("feature", node)
            return guard(cells.runs if node == 1 else made.ne(""), node)

        def count(node: int) -> Expr:
            return total(None, *cells.in_node(node)) if cells.in_node(node) else cells.rows.mass

        sizes = None
        if cells.step and (tree := cells.tree):
            fitted = cells.context.run.grower.rows_fitted(cells.draws)
            sizes = cells.by_node(tree.gather(np.bincount(cells.step.leaves, fitted, len(tree))).astype(int))
        conditions = self._from_tree(lambda t, i: self._rules(t, t.parent[i])[1 - i % 2] if i else "all rows")
        return [
            Column("node", "Node", cells.node_keys, per_node(cells, exists), Kind.COUNT, guard=OWN_GUARD),
            Column(
                "parent",
                "From node",
                self._from_tree(lambda tree, index: tree.number[tree.parent[index]] if index else ""),
                {node: self._parent(node) for node in children},
                Kind.COUNT,
                working=cells.context.shape.is_stump,
            ),
            Column(
                "condition",
                "Condition",
                conditions,
                {1: lift("all rows")}
                | {node: self._of_parent("other" if node % 2 else "rule", node) for node in children},
                Kind.TEXT,
            ),
            Column("rows", "Rows", sizes, per_node(cells, count), Kind.COUNT, symbol="rows"),
        ]

    def _search_columns(self) -> list[Column]:
        """What the search of each node came to. All but the last level have these."""
        cells, node, found = self._cells, self._cells.node, self._candidates
        features = cells.context.data.features

        def column(key: str, heading: str, kind: Kind, formula: Callable[[int], Expr], value: Any = None) -> Column:
            def value_at(tree: Any, index: int) -> Any:
                return value(tree, index) if tree.feature[index] >= 0 else ""

            formulas = {number: guard(node("count") > 0, formula(number)) for number in found}
            return Column(key, heading, value and self._from_tree(value_at), formulas, kind, working=True)

        def winning(number: int, column: str) -> Expr:
            return Pick(Span(found[number].thresholds_key, column), node("winner"))

        def rule(side: str) -> Callable[[int], Expr]:
            return lambda number: join(Pick(Span("features", side), node("feature")), winning(number, "value"))

        def scores(number: int) -> Span:
            return cells.candidate(number, "score").span()

        def of_table(name: str) -> Callable[[Any, int], Any]:
            return lambda _, index: getattr(found[cells.node_keys[index]], name)

        may_split = self._figures.is_mixed
        columns = []
        if self._nodes.best_first and cells.context.shape.depth:
            depths = {number: self._of_parent("depth", number) + 1 for number in cells.node_slots[1:]} | {1: Const(0)}
            columns.append(Column("depth", "Depth", None, depths, Kind.COUNT, working=True))
            may_split = every(may_split, node("depth") < cells.context.shape.depth)
        counts = self._from_tree(
            lambda t, i: t.candidate_count[i] if t.number[i] <= self._nodes.searchable_count else ""
        )
        return [
            *columns,
            Column(
                "open", "May be split", None, dict.fromkeys(found, guard(may_split, 1, 0)), Kind.COUNT, working=True
            ),
            Column("count", "Candidates", counts, {n: COUNT(scores(n)) for n in found}, Kind.COUNT, working=True),
            column("tolerance", "Tie tolerance", Kind.NUMBER, lambda _: self._figures.tolerance),
            column("best", "Least score", Kind.NUMBER, lambda number: MIN(scores(number))),
            column(
                "limit", "the least, give or take rounding", Kind.NUMBER, lambda _: node("best") + node("tolerance")
            ),
            column(
                "winner",
                "Winning line",
                Kind.COUNT,
                lambda n: Find("chosen", found[n].standing),
                of_table("winner"),
            ),
            column("ties", "Ties", Kind.COUNT, lambda n: total(None, found[n].standing.eq("tied")), of_table("ties")),
            column("feature", "Feature", Kind.COUNT, lambda n: winning(n, "feature"), lambda t, i: t.feature[i] + 1),
            column(
                "threshold",
                "the split's value" if any(feature.categories for feature in features) else "threshold",
                Kind.LABEL if any(feature.categories for feature in features) else Kind.VALUE,
                lambda number: Pick(cells.candidate(number, "threshold").span(), node("winner")),
                lambda tree, index: threshold_cell(features[tree.feature[index]], tree.threshold[index]),
            ),
            column("rule", "Left rule", Kind.TEXT, rule("left"), lambda tree, index: self._rules(tree, index)[0]),
            column("other", "Right rule", Kind.TEXT, rule("right"), lambda tree, index: self._rules(tree, index)[1]),
        ]

    def _split_column(self) -> Column:
        cells, made = self._cells, self._cells.node("count") > 0
        if self._nodes.best_first:
            made = total(None, Span(cells.key("picks"), "node").eq(cells.node("node"))) > 0
        formula = guard(made, cells.node("rule"), LEAF)
        formulas = per_node(cells, lambda node: formula if node in self._candidates else lift(LEAF))
        values = self._from_tree(lambda tree, index: LEAF if tree.is_leaf[index] else self._rules(tree, index)[0])
        return Column("split", "Split", values, formulas, Kind.TEXT)

    def _offer_columns(self) -> list[Column]:
        """For each stage of best-first growth, what every node not yet split would gain, and the best of them."""
        cells, node, columns = self._cells, self._cells.node, []
        for stage in range(1, cells.stages + 1):
            last, offer = self._nodes.splittable_at(stage)[1], node(f"offer{stage}")
            offers = dict.fromkeys(range(1, last + 1), guard(node("count") > 0, node("unsplit") - node("best")))
            if stage > 1:
                still = guard(_picked(cells, stage - 1).ne(node("node")), node(f"offer{stage - 1}"))
                offers |= dict.fromkeys(range(1, last - 1), still)
            is_best = offer >= MAX(offer.span(1, last)) - node("tolerance", 1)
            bests = dict.fromkeys(offers, guard(offer.ne(""), guard(is_best, node("node"))))
            columns += [
                Column(offer.column, f"Gain on offer at split {stage}", None, offers, working=True),
                Column(f"best{stage}", f"Best at split {stage}", None, bests, Kind.COUNT, working=True),
            ]
        return columns

    def _picks(self) -> Table:
        cells, tree = self._cells, self._cells.tree
        stages = range(1, cells.stages + 1)
        made = tree.number[tree.parent[1::2]].tolist() if tree else []
        formulas = {}
        for stage in stages if cells.context.live else ():
            best = cells.node(f"best{stage}").span(*self._nodes.splittable_at(stage))
            formulas[stage] = guard(COUNT(best) > 0, MIN(best))
        column = Column("node", "Node split", made, formulas, Kind.COUNT, working=True)
        return Table(cells.key("picks"), "The order of the splits", [column], stages[: len(made)], stages)
