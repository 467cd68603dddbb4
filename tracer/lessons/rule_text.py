"""Users' names and labels, and split rules, as a document shows them."""

import math
import re
from collections.abc import Iterable

from tracer.data.dataset import Feature, Label, in_braces
from tracer.lessons.handles import LEAF
from tracer.maths.expr import BLANK, Expr, Value
from tracer.maths.functions import INT, LOG10, MAX, TIDY
from tracer.maths.groups import Group
from tracer.maths.numbers import plain, round_half_up
from tracer.trace.run import AnyRun
from tracer.trees.shape import TreeShape
from tracer.trees.tree import CutValue, Tree

_RULE_PLACES = 3
_MOST_NAMED = 6  # of the categories in a group
OR_MISSING, IS_MISSING, IS_NOT_MISSING = " or missing", " is missing", " is not missing"
ALL_ROWS = "all rows"
TOO_CLOSE = 1e-13  # values within this share of each other may compare as equal in a spreadsheet
# Control characters break XML and terminals. Their Unicode pictures keep different categories different.
_PICTURES = {code: 0x2400 + code for code in range(32)} | {127: 0x2421}
_PICTURES |= dict.fromkeys([*range(128, 160), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD)


def visible(text: str) -> str:
    return text.translate(_PICTURES)


def on_one_line(text: str) -> str:
    return visible(re.sub(r"[ \t\r\n\v\f\x85\u2028\u2029]+", " ", text).strip())


def label_cell(label: Label) -> Value:
    return visible(str(label)) if isinstance(label, str | bool) else label


def rule_openings(feature: Feature, shape: TreeShape, value: Value = BLANK) -> tuple[str, str]:
    """For the left side, and for the right."""
    left, right = ("<", "≥") if shape.strict else ("≤", ">")
    if isinstance(value, Group) and len(value.members) > 1:
        left, right = "in", "not in"
    elif feature.categories:
        left, right = ("says", "does not say") if feature.is_votes else ("=", "≠")
    return f"{visible(feature.name)} {left} ", f"{visible(feature.name)} {right} "


def threshold_cell(feature: Feature, cut: CutValue) -> Value:
    if isinstance(cut, frozenset):
        return group_cell(feature, cut)
    return visible(feature.categories[int(cut)]) if feature.categories else float(cut)


def group_cell(feature: Feature, codes: Iterable[int], in_full: bool = False) -> Group:
    names = list(map(visible, feature.names_of(codes)))
    if in_full or len(names) <= _MOST_NAMED + 1:
        return Group(in_braces(names), names)
    return Group(in_braces([*names[:_MOST_NAMED], f"… {len(names) - _MOST_NAMED:,} more"]), names)


def rule_value(feature: Feature, threshold: CutValue, spacing: float, shape: TreeShape) -> Value:
    """A midpoint to three places, or to as many as keep it between its neighbours.

    It is blank for a cut that only parts the gaps from the values, whose rule is in words.
    """
    if isinstance(threshold, frozenset) or feature.categories:
        return BLANK if threshold == frozenset() else threshold_cell(feature, threshold)
    if math.isinf(spacing):
        return BLANK
    if 0 < spacing < TOO_CLOSE * abs(threshold):
        return repr(float(threshold))  # a spreadsheet's 15 digits are too few
    if not shape.has_midpoints:
        return float(threshold)
    return float(round_half_up(threshold, max(_RULE_PLACES, 1 - math.floor(math.log10(spacing)))))


def rule_value_formula(threshold: Expr, spacing: Expr) -> Expr:
    return TIDY(threshold, MAX(_RULE_PLACES, 1 - INT(LOG10(spacing))))


def rule_value_for(run: AnyRun, tree: Tree, node: int, x: float) -> Value:
    """A node's, with more digits if a row whose value is x would otherwise seem to go the wrong way."""
    feature, shape, limit = run.data.features[tree.feature[node]], run.settings.shape, float(tree.limit[node])
    value = rule_value(feature, tree.cut(node), tree.spacing[node], shape)

    def misleads(threshold: float) -> bool:
        return (x >= threshold if shape.strict else x > threshold) != (x > limit)

    if not isinstance(value, float) or not misleads(value):
        return value
    exact = math.nextafter(limit, math.inf) if shape.strict else limit
    roundings = (float(f"{exact:.{digits}g}") for digits in range(1, 18))
    return repr(next(own for own in roundings if abs(own - exact) <= abs(value - exact) and not misleads(own)))


def rules(run: AnyRun, tree: Tree, node: int, x: float = math.nan) -> tuple[str, str]:
    """A node's best split, as the conditions for its left and right child. x is a row's value, if one is followed."""
    feature, value = run.data.features[tree.feature[node]], rule_value_for(run, tree, node, x)
    return rules_of_cut(feature, value, side_of_gaps(run, tree, node), run.settings.shape)


def rules_of_cut(feature: Feature, value: Value, gaps: str, shape: TreeShape) -> tuple[str, str]:
    """`value` is the rule's, and `gaps` the side that they take."""
    if value == BLANK:
        missing, present = visible(feature.name) + IS_MISSING, visible(feature.name) + IS_NOT_MISSING
        return (missing, present) if gaps == "left" else (present, missing)
    left, right = (opening + plain(value) for opening in rule_openings(feature, shape, value))
    return left + OR_MISSING * (gaps == "left"), right + OR_MISSING * (gaps == "right")


def parts_gaps(tree: Tree, node: int) -> bool:
    """Whether a node's split only parts its rows' gaps from their values. Its threshold lies beyond them all."""
    return math.isinf(tree.spacing[node]) or tree.group[node] == frozenset()


def side_of_gaps(run: AnyRun, tree: Tree, node: int) -> str:
    """Blank for a feature that has none."""
    if not run.data.features[tree.feature[node]].has_gaps:
        return ""
    return "right" if tree.gaps_right[node] else "left"


def condition_of(run: AnyRun, tree: Tree, node: int, x: float = math.nan) -> str:
    """What the last split on the way to a node says of its rows. x is as for `rules`."""
    if node == 0:
        return ALL_ROWS
    if_left, if_right = rules(run, tree, tree.parent[node], x)
    return if_left if node == tree.left[tree.parent[node]] else if_right


def split_of(run: AnyRun, tree: Tree, node: int) -> str:
    return LEAF if tree.is_leaf[node] else rules(run, tree, node)[0]
