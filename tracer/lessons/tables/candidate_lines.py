"""The lines of a table of candidates: which cut each stands for, and the columns that name it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tracer.data.dataset import Feature
from tracer.document.model import Column, Kind
from tracer.lessons.cells import TreeCells
from tracer.lessons.handles import CandidateColumns, categories_of
from tracer.lessons.live.threshold_slots import ThresholdFormulas, slots_by_scan, tidied_formula
from tracer.lessons.rule_text import (
    OR_MISSING,
    rule_openings,
    rule_value,
    rule_value_formula,
    rules_of_cut,
    threshold_cell,
)
from tracer.maths.expr import (
    BLANK,
    OWN_GUARD,
    Const,
    Expr,
    Pick,
    Span,
    guard,
    join,
)
from tracer.trees.learner import cuts_of
from tracer.trees.shape import Scan
from tracer.trees.tree import CutValue


class CandidateLines:
    def __init__(
        self, cells: TreeCells, node: int, target: Span, weight: Span | None, first_root: CandidateColumns | None = None
    ) -> None:
        """Where every root has the same rows, and so the same thresholds, `first_root` is the one that lists them."""
        self._cells, self._context, self._node = cells, cells.context, node
        self._target, self._weight = target, weight
        self._found = cells.candidates.get(node, {})
        self._scans = list(map(Scan, self._engine("feature"), self._engine("gaps")))  # of each line
        self._slots: Mapping[Scan, Sequence[int]]
        self._slots = slots_by_scan(cells, node) if self._context.live else self._lines_by_scan()
        self.keys = sorted(key for scan, keys in self._slots.items() for key in keys[: self._scans.count(scan)])
        self.own = cells.candidates_of(node)
        self.listed = first_root if first_root and node == 1 and self._context.live else self.own
        self._reuses_thresholds = self.listed.table != self.own.table

    def _engine(self, name: str) -> list[Any]:
        return self._found[name].tolist() if self._found else []

    @property
    def _cuts(self) -> list[CutValue]:
        return cuts_of(self._found) if self._found else []

    def _lines_by_scan(self) -> dict[Scan, list[int]]:
        lines: dict[Scan, list[int]] = {}
        for key, scan in enumerate(self._scans, start=1):
            lines.setdefault(scan, []).append(key)
        return lines

    def _by_scan(self, formula: Callable[[Scan, Feature], Expr]) -> dict[int, Expr]:
        formulas = {scan: formula(scan, self._context.data.features[scan.feature]) for scan in self._slots}
        return {key: formulas[scan] for scan, keys in self._slots.items() for key in keys}

    def _unless_grouped(self, formula: Callable[[Scan, Feature], Expr]) -> dict[int, Expr]:
        """A group of categories is given, and not worked out."""
        features = self._context.data.features
        given = {key for scan, keys in self._slots.items() if features[scan.feature].is_grouped for key in keys}
        return {key: own for key, own in self._by_scan(formula).items() if key not in given}

    @property
    def _line_features(self) -> list[Feature]:
        return [self._context.data.features[scan.feature] for scan in self._scans]

    def _rule_values(self) -> list[Any]:
        lines = zip(self._line_features, self._cuts, self._engine("spacing"), strict=True)
        return [rule_value(feature, cut, spacing, self._context.shape) for feature, cut, spacing in lines]

    def _naming_columns(self) -> list[Column]:
        """The rule, and its threshold."""
        context, features = self._context, self._line_features

        def rule_formula(scan: Scan, feature: Feature) -> Expr:
            value = self.own.threshold if self._is_exact(feature) else self.listed.value
            ending = [OR_MISSING] if scan.gaps == "left" else []
            rule = join(rule_openings(feature, context.shape)[0], value, *ending)
            if not scan.gaps:
                return rule
            return guard(self.listed.parts_gaps.eq(1), rules_of_cut(feature, BLANK, scan.gaps, context.shape)[0], rule)

        lines = zip(features, self._rule_values(), self._engine("gaps"), strict=True)
        texts = [rules_of_cut(*line, context.shape)[0] for line in lines]
        rules = Column(self.own.rule, "Rule", texts, self._unless_grouped(rule_formula), Kind.TEXT)
        has_categories = any(context.data.features[scan.feature].categories for scan in self._slots)
        cut = Column(
            self.own.cut,
            "Threshold",
            list(map(threshold_cell, features, self._cuts)),
            self._unless_grouped(self._threshold_formula),
            Kind.LABEL if has_categories else Kind.VALUE,
            working=True,
            guard=OWN_GUARD if self._reuses_thresholds else None,
        )
        # The rule names the threshold too, so print leaves it out where room is short. Formulas read it.
        is_shown = context.live or not (has_categories or context.data.has_gaps or self._cells.criterion.is_wide)
        return [
            rules,
            replace(cut, handle=self.own.threshold, formula=cut.handle, working=not is_shown, guard=OWN_GUARD),
            cut,
        ]

    def _is_exact(self, feature: Feature) -> bool:
        """Whether a rule prints its threshold in full."""
        return bool(feature.categories) or not self._context.shape.has_midpoints

    def _listing_columns(self) -> list[Column]:
        """Where the thresholds come from."""
        if self._reuses_thresholds:
            return []
        context, own = self._context, self.own

        def value(scan: Scan, feature: Feature) -> Expr:
            number = own.cut if self._is_exact(feature) else rule_value_formula(own.cut, own.high - own.low)
            return guard(own.parts_gaps.eq(0), number) if scan.gaps else number

        numbers = self._by_scan(lambda scan, _: Const(scan.feature + 1))
        columns = [
            Column(
                own.feature, "Feature", [scan.feature + 1 for scan in self._scans], numbers, Kind.COUNT, working=True
            ),
            Column(own.value, "In the rule", self._rule_values(), self._by_scan(value), Kind.LABEL, working=True),
        ]
        if context.data.has_gaps:
            gaps = self._by_scan(lambda scan, _: Const(scan.gaps))
            columns.append(Column(own.gaps, "Gaps go", self._engine("gaps"), gaps, Kind.TEXT, working=True))
            columns.append(self._parts_gaps_column())
        # The workbook numbers categories from 1.
        lows = [low + bool(f.categories) for f, low in zip(self._line_features, self._engine("low"), strict=True)]
        if context.live:
            return columns + ThresholdFormulas(self._cells, self._node).columns(self._slots, lows)
        return [
            *columns,
            Column(own.low, "value", lows, kind=Kind.VALUE, working=True),
            Column(own.high, "next value", self._engine("high"), kind=Kind.VALUE, working=True),
        ]

    def _parts_gaps_column(self) -> Column:
        values = [int(math.isinf(spacing)) for spacing in self._engine("spacing")]
        thresholds = ThresholdFormulas(self._cells, self._node)
        formulas = self._by_scan(lambda scan, _: thresholds.parts_gaps(scan)) if self._context.live else None
        return Column(self.own.parts_gaps, "Parts gaps from values", values, formulas, Kind.COUNT, working=True)

    def _threshold_formula(self, scan: Scan, feature: Feature) -> Expr:
        low, high = self.own.low, self.own.high
        if self._reuses_thresholds:
            return guard(self._cells.round.runs, self.listed.cut)
        if feature.categories:
            return Pick(categories_of(scan.feature).name.span(), low)
        if not self._context.shape.has_midpoints:
            return low
        return tidied_formula((low + high) / 2, low, high)
