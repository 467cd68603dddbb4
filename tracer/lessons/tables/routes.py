"""The way that each row takes down a tree."""

from collections.abc import Callable

import numpy as np

from tracer.document.model import Column, Kind, Table
from tracer.lessons.cells import TreeCells
from tracer.lessons.context import Context
from tracer.lessons.handles import CandidateColumns, NodeColumns
from tracer.lessons.row_set import SET_NAMES, RowSet
from tracer.lessons.rule_text import IS_MISSING, IS_NOT_MISSING
from tracer.maths.expr import GAP, Choose, Const, Expr, Pick, Ref, Span, guard, join, when
from tracer.maths.functions import AND, ISTEXT, NOT_GAP, OR_GAP, in_words
from tracer.maths.groups import AMONG, NOT_AMONG
from tracer.trees.shape import Scan, TreeShape


def goes_left(context: Context, node: NodeColumns, value: Callable[[int], Ref], of_node: Callable[[Ref], Expr]) -> Expr:
    """`value` gives a row's cell for a feature, and `of_node` the split's cell in a column of the tree."""
    features, threshold = context.data.features, of_node(node.threshold)
    values = tuple(map(value, range(len(features))))
    tested = values[0] if len(values) == 1 else Choose(of_node(node.feature), values)
    is_below = below(context.shape, tested, threshold)
    if context.data.has_gaps:
        side = of_node(node.gaps)
        gaps_go_left = side.eq("left")
        if not context.live:  # a workbook prints no reasons
            gaps_go_left = in_words(gaps_go_left, tested, join(IS_MISSING, ", and gaps go ", side))
            is_with_values = AND(of_node(node.parts_gaps).eq(1), is_below.eq(side.eq("right")))
            is_below = guard(is_with_values, in_words(is_below, tested, IS_NOT_MISSING), is_below)
        is_below = guard(tested.eq(GAP), gaps_go_left, is_below)
    is_same = tested.eq(threshold)
    if any(feature.is_grouped for feature in features):
        is_among = AMONG(tested, threshold, False)
        words = join(" is ", tested, ", and the rule names ", threshold)
        is_same = in_words(is_among, tested, words)
        if context.data.has_gaps:
            is_same = guard(tested.eq(GAP), gaps_go_left, is_same)
    are_words = [bool(feature.categories) for feature in features]
    if all(are_words):
        return is_same
    return guard(ISTEXT(threshold), is_same, is_below) if any(are_words) else is_below


def below(shape: TreeShape, value: Expr, threshold: Expr) -> Expr:
    return value < threshold if shape.strict else value <= threshold


def sides(context: Context, scan: Scan, x: Span, cut: CandidateColumns) -> tuple[Expr, Expr]:
    """Which rows a cut puts on the left, and which on the right."""
    if context.data.features[scan.feature].is_grouped:
        return AMONG(x, cut.threshold, scan.gaps == "left"), NOT_AMONG(x, cut.threshold, scan.gaps == "left")
    left, right = _sides(context, scan, x, cut.threshold)
    if context.live or not scan.gaps:
        return left, right
    words = (IS_MISSING, IS_NOT_MISSING) if scan.gaps == "left" else (IS_NOT_MISSING, IS_MISSING)
    parts_gaps = cut.parts_gaps.eq(1)
    return in_words(left, x, words[0], parts_gaps), in_words(right, x, words[1], parts_gaps)


def _sides(context: Context, scan: Scan, x: Span, threshold: Expr) -> tuple[Expr, Expr]:
    if context.data.features[scan.feature].categories:
        return x.eq(threshold), x.ne(threshold)
    left, right = below(context.shape, x, threshold), x >= threshold if context.shape.strict else x > threshold
    if scan.gaps == "left":
        return OR_GAP(left, x), NOT_GAP(right, x)
    return left, OR_GAP(right, x) if scan.gaps else right


def route_table(cells: TreeCells, rows: RowSet) -> Table:
    """Each row's node after every stage of growth; the last is its leaf."""
    tree, columns = cells.tree, []
    at = np.zeros(len(rows.index), dtype=np.intp)
    for stage in range(1, cells.stages + 1):
        if tree and stage <= tree.stages:
            at = tree.descend(rows.x, at, stage)
        values, before = tree.number[at] if tree else None, Const(1) if stage == 1 else cells.route(rows, stage - 1)
        formula = next_node(cells.context, cells.node, cells.picked(stage), rows.given.x, before, stage)
        heading = f"Node after {'split' if cells.context.nodes.best_first else 'level'} {stage}"
        route, alias = cells.route(rows, stage), rows.alias(cells.alias(f"{cells.prefix}node{stage}"))
        columns.append(Column(route, heading, values, formula, Kind.COUNT, working=True, alias=alias))
    title = cells.title(f"Each {SET_NAMES[rows.name].lower()} row's way down the tree")
    return rows.table(route.table, title, columns, tree is not None, guard=cells.round.runs)


def next_node(
    context: Context, node: NodeColumns, picked: Ref, value: Callable[[int], Ref], at: Expr, stage: int
) -> Expr:
    """Where a row that is `at` a node goes in this stage. Best first, only the node that is `picked` splits."""
    nodes = context.nodes

    def of_node(column: Ref) -> Expr:
        # One range a stage: a range over the whole tree would make the formulas circular.
        return column.at(1) if stage == 1 else Pick(column.span(*nodes.splittable_at(stage)), at)

    left = goes_left(context, node, value, of_node)
    if nodes.best_first:
        return guard(picked.eq(at), when(left, 2 * stage, 2 * stage + 1), at)
    is_split = of_node(node.feature).ne("")
    if stage == 1:
        return guard(is_split, when(left, 2, 3), 1)
    moved = guard(is_split, when(left, 2 * at, 2 * at + 1), at)
    return guard(at >= nodes.splittable_at(stage)[0], moved, at)
