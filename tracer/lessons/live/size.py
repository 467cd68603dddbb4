"""The room that a live workbook keeps for edits, and whether it then fits under the ceiling."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tracer.data.dataset import Floats
from tracer.lessons.live.node_slots import NodeSlots
from tracer.lessons.rule_text import TOO_CLOSE
from tracer.trace.run import AnyRun
from tracer.trace.settings import Settings
from tracer.trees.shape import Scan, scans_of

MOST_FORMULAS = 160_000
SPARE_ROWS = 10
MOST_FEATURES_REPEATED = 4  # more than this stay on the data sheet, to keep a round's tables narrow
_SPARE_VALUES = 10  # of each feature, so that every spare row can bring a new one
_FEW_ROWS = 40  # in so small a table, every value may differ
_MOST = {"rows": 1_000, "features": 100, "classes": 20}


def why_rows_are_fixed(run: AnyRun) -> str:
    """The option that draws rows by their places, if there is one."""
    if run.data.held_out and not run.data.held_out_from_file:
        return "--holdout"
    return run.settings.draws_by_place


def most_cuts(run: AnyRun, scan: Scan, values: int) -> int:
    shape = run.settings.shape
    if run.data.features[scan.feature].categories:
        return 1 if values == 2 else values  # the second of two categories is the same split again
    if shape.thresholds == "grid":
        return shape.grid_steps + 2
    return values if shape.empty_right or scan.gaps else values - 1


@dataclass(frozen=True, eq=False)
class LiveSize:
    run: AnyRun
    # The further columns that the method needs, each with a line a row:
    columns_a_leaf: int = 0
    columns_a_round: int = 0
    most_rounds: int = 200

    @property
    def _spare_rows(self) -> int:
        return 0 if why_rows_are_fixed(self.run) else SPARE_ROWS

    @cached_property
    def most_values(self) -> tuple[int, ...]:
        """For each feature, how many different values it has room for."""
        rows = self.run.data.train
        capacity = len(rows) + self._spare_rows

        def of_numbers(values: Floats) -> int:
            return capacity if len(rows) <= _FEW_ROWS else min(len(set(values.tolist())) + _SPARE_VALUES, capacity)

        pairs = zip(self.run.data.features, rows.x, strict=True)
        return tuple(len(feature.categories) or of_numbers(values) for feature, values in pairs)

    def formulas(self, settings: Settings) -> int:
        """About how many the workbook would have under these settings, erring upward."""
        data, nodes, trees = self.run.data, NodeSlots(settings.shape), len(self.run.tree_classes)
        features, classes, weighted = len(data.features), max(len(data.classes), 2), data.train.weight is not None
        training = len(data.train) + self._spare_rows
        rows = sum(len(own) + self._spare_rows for own in data.row_sets.values())
        copied = 3 + (features if features <= MOST_FEATURES_REPEATED else 0)  # the columns that open a table of rows

        cuts = sum(most_cuts(self.run, scan, self.most_values[scan.feature]) for scan in scans_of(data.features))
        a_candidate = 9 + 4 * classes if trees == 1 and classes > 2 else 18
        root_is_masked = weighted or bool(settings.draws_by_place)
        masked = features * (nodes.searchable_count - 1) + (features if root_is_masked else self._word_features)
        share_drawn = (settings.sampling.max_features or features) / features
        searching = share_drawn * (nodes.searchable_count * cuts * a_candidate + masked * training)
        ranking = self.columns_a_leaf * nodes.count * training * (2 if weighted else 1)
        a_tree = searching + ranking + training * (copied + 6) + rows * (copied + 4 + nodes.stages) + 30 * nodes.count

        a_round = trees * a_tree + rows * (self.columns_a_round + 2 * classes + (copied if trees > 1 else 0)) + 40
        once = rows * (features + 2 * self._word_features + 3 * copied + 2 * classes + 20) + 300
        return int(a_round * len(settings.numbers) + once)

    @property
    def _word_features(self) -> int:
        return sum(bool(feature.categories) for feature in self.run.data.features)

    def why_not_live(self) -> str:
        data, settings = self.run.data, self.run.settings
        sizes = {
            "rows": sum(map(len, data.row_sets.values())),
            "features": len(data.features),
            "classes": len(data.classes),
        }
        for name, size in sizes.items():
            if size > _MOST[name]:
                return f"a live workbook takes at most {_MOST[name]:,} {name}, and this run has {size:,}"
        for feature, values in zip(data.features, np.sort(data.train.x), strict=True):
            steps = np.diff(values)
            if ((steps > 0) & (steps < TOO_CLOSE * np.abs(values[1:]))).any():
                return f"values of {feature.name} differ only in digits that a spreadsheet does not compare"
        if self._fits(settings):
            return ""
        too_much = f"a live workbook takes at most {self.most_rounds} rounds"
        if settings.rounds <= self.most_rounds:
            needed = round(self.formulas(settings), -3)
            too_much = f"it would need about {needed:,} formulas, and the ceiling is {MOST_FORMULAS:,}"
        smaller = " or ".join(self._smaller_settings())
        return f"{too_much}. " + (
            f"It would be live with {smaller}" if smaller else "Even one stump would need fewer rows or features"
        )

    def _fits(self, settings: Settings) -> bool:
        return settings.rounds <= self.most_rounds and self.formulas(settings) <= MOST_FORMULAS

    def _most_rounds(self, settings: Settings) -> int:
        fewer = range(min(settings.rounds, self.most_rounds), 0, -1)
        return next((rounds for rounds in fewer if self._fits(replace(settings, rounds=rounds))), 0)

    def _smaller_settings(self) -> Iterator[str]:
        """Fewer rounds of the same trees; and smaller trees, for as many rounds as then fit."""
        settings, shape = self.run.settings, self.run.settings.shape
        if rounds := self._most_rounds(settings):
            yield f"--rounds {rounds}"
        if shape.leaves:
            smaller = {f"--leaves {n}": replace(shape, leaves=n) for n in range(min(shape.leaves, 64) - 1, 1, -1)}
        else:
            smaller = {f"--depth {n}": replace(shape, depth=n) for n in range((shape.depth or 1) - 1, 0, -1)}
        most_rounds = {option: self._most_rounds(replace(settings, shape=own)) for option, own in smaller.items()}
        best = max(most_rounds, key=most_rounds.__getitem__, default="")
        if best and most_rounds[best] > rounds:
            yield best if most_rounds[best] == settings.rounds else f"{best} --rounds {most_rounds[best]}"
