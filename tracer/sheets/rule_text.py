"""Users' names and labels, and split rules, as a document shows them."""

import math

from tracer.data.dataset import Dataset, Feature, Label
from tracer.document.expr import Expr, Value
from tracer.document.functions import INT, LOG10, MAX, TIDY
from tracer.document.numbers import plain, round_half_up
from tracer.trees.tree import Tree

_RULE_PLACES = 6
TOO_CLOSE = 1e-13  # values within this share of each other may compare as equal in a spreadsheet
# Control characters break XML and terminals. Their Unicode pictures keep different categories different.
_PICTURES = {code: 0x2400 + code for code in range(32)} | {127: 0x2421}
_PICTURES |= dict.fromkeys([*range(128, 160), *range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD)


def visible(text: str) -> str:
    return text.translate(_PICTURES)


def label_cell(label: Label) -> Value:
    return visible(str(label)) if isinstance(label, str | bool) else label


def rule_openings(feature: Feature) -> tuple[str, str]:
    """For the left side, and for the right."""
    name = visible(feature.name)
    return (f"{name} = ", f"{name} ≠ ") if feature.categories else (f"{name} ≤ ", f"{name} > ")


def threshold_cell(feature: Feature, threshold: float) -> Value:
    return visible(feature.categories[int(threshold)]) if feature.categories else float(threshold)


def rule_value(feature: Feature, threshold: float, gap: float, observed: bool) -> Value:
    """A midpoint to six places, or to as many as keep it between its neighbours."""
    if feature.categories:
        return threshold_cell(feature, threshold)
    if 0 < gap < TOO_CLOSE * abs(threshold):
        return repr(float(threshold))  # a spreadsheet's 15 digits are too few
    if observed:
        return float(threshold)
    return float(round_half_up(threshold, max(_RULE_PLACES, 1 - math.floor(math.log10(gap)))))


def rule_value_formula(threshold: Expr, gap: Expr) -> Expr:
    return TIDY(threshold, MAX(_RULE_PLACES, 1 - INT(LOG10(gap))))


def rules(data: Dataset, tree: Tree, node: int, observed: bool) -> tuple[str, str]:
    """A node's best split, as the conditions for its left and right child."""
    feature = data.features[tree.feature[node]]
    value = plain(rule_value(feature, tree.threshold[node], tree.gap[node], observed))
    left, right = rule_openings(feature)
    return left + value, right + value
