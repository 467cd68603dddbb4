"""What each feature adds to one row's score: its SHAP value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from tracer.data.dataset import Floats, Ints
from tracer.document.handles import Columns
from tracer.document.model import Column, Kind, Step, Table, step
from tracer.document.staging import Exhibit, Staging
from tracer.errors import TracerError, counted
from tracer.lessons.context import Context
from tracer.lessons.figures.rows import feature_name
from tracer.lessons.questions.ensemble import Ensemble
from tracer.lessons.questions.row import ExplainedRow
from tracer.lessons.questions.waterfalls import features_waterfall, score_name
from tracer.lessons.rule_text import visible
from tracer.maths.expr import BLANK, Value, lift
from tracer.maths.numbers import Precision, precision_for
from tracer.trace.run import Chunk

BASE_VALUE = "the base value"
NOT_A_SUM = "This model predicts a weighted median of its trees, and not their sum, so it has no SHAP values."
_LEADING, _ALL = Columns("shap"), Columns("shap.all")
_MOST_BARS, _MOST_LINES = 7, 200


def check_is_a_sum(ensemble: Ensemble) -> None:
    if not ensemble.is_sum:
        raise TracerError(f"{NOT_A_SUM} Explain the row by tree, or see a feature's partial dependence.")


@dataclass(frozen=True, eq=False)
class ByFeature:
    ensemble: Ensemble
    row: ExplainedRow

    def __post_init__(self) -> None:
        check_is_a_sum(self.ensemble)

    @cached_property
    def base(self) -> Floats:
        """By score, what is expected of a row whose features are all unknown."""
        ensemble = self.ensemble
        base = ensemble.run.start_score(1, self.row.base_margin).ravel()
        for output, steps in enumerate(ensemble.steps):
            np.add.at(base, ensemble.first_scores + output, ensemble.game.expected(steps))
        return base

    @cached_property
    def values(self) -> Floats:
        """(scores, features). A feature has the credit of all the splits on it, whichever of its columns they test."""
        ensemble, forest = self.ensemble, self.ensemble.forest
        features = forest.nodes.feature[forest.splits]
        scores = ensemble.first_scores[forest.tree_of[forest.splits]]
        values = np.zeros((len(self.base), len(self.row.x)))
        for output, steps in enumerate(ensemble.steps):
            np.add.at(values, (scores + output, features), ensemble.game.credits(self.row.x, steps))
        return values

    def chunk(self) -> Chunk:
        data, scores = self.row.data, len(self.base)
        names = np.array([BASE_VALUE, *(feature.name for feature in data.features)], dtype=object)
        values = [np.nan, *map(self.row.value, range(len(data.features)))]
        kind = object if any(feature.categories for feature in data.features) else float
        chunk = {
            "feature": np.tile(names, scores),
            "value": np.tile(np.array(values, dtype=kind), scores),
            "contribution": np.column_stack([self.base, self.values]).ravel(),
        }
        if scores > 1:
            chunk["class"] = data.labels(np.repeat(np.arange(scores), len(names)))
        return chunk

    def step(self, context: Context, code: int, verdict: str) -> Step:
        """The screen is about the score that `code` picks."""
        order = np.argsort(-np.abs(self.values[code]), kind="stable")
        leading = _all_or_the_first(order, _MOST_BARS)
        table = self._table(context, code, _LEADING, leading)
        whole = None
        if len(leading) < len(order):
            whole = self._table(context, code, _ALL, _all_or_the_first(order, _MOST_LINES))
            whole = replace(whole, title=f"All the features of {self.row.title}", sentence=None, method=())

        added = self._contributions(code, leading)
        names = [*map(self.row.statement, leading), *self._others(leading)]
        precision = precision_for(added.tolist()) if context.digits is None else Precision(context.digits)
        labels = ["+" * bool(own > 0) + precision.text(own) for own in added[1:]]
        figure = features_waterfall(context, self.row.title, code, names, added.cumsum(), labels)
        staging = Staging(
            table.title,
            sentence=table.sentence or "",
            notes="Read the bars from the top. Ask which feature mattered most, and in which direction.",
            exhibit=Exhibit(table.key, spare=[["score"]]),
            figures=[figure],
            figure_leads=True,
            conclusion=verdict,
        )
        return step("explain", table, figure, whole).staged(staging)

    def _others(self, shown: Ints) -> list[str]:
        """The name of the line that the rest share, if any are left."""
        rest = len(self.row.x) - len(shown)
        return [counted(rest, "other feature")] if rest else []

    def _contributions(self, code: int, shown: Ints) -> Floats:
        """Of the base value, of these features, and of the rest together."""
        values = self.values[code]
        rest = [np.delete(values, shown).sum()] if self._others(shown) else []
        return np.array([self.base[code], *values[shown], *rest])

    def _table(self, context: Context, code: int, own: Columns, shown: Ints) -> Table:
        others, added = self._others(shown), self._contributions(code, shown)
        names = [BASE_VALUE, *(feature_name(context, feature) for feature in shown), *others]
        values: Sequence[Value] = [BLANK, *map(self.row.cell, shown), *[BLANK] * len(others)]
        keys = range(1, len(names) + 1)
        contribution, score = own["contribution"].called("contribution"), own["score"].called("score so far")
        columns = [
            Column(own["feature"], "Feature", names, kind=Kind.TEXT),
            Column(own["value"], "Value", values, kind=Kind.LABEL),
            Column(contribution, "Contribution", added),
            Column(score, "Score so far", added.cumsum(), dict.fromkeys(keys[1:], score.above + contribution)),
        ]
        sentence = (
            f"The base value is the expected {score_name(context, code)}, with no feature known. "
            f"Each feature adds its SHAP value.{self._remark_on_parts()}"
        )
        return Table(
            own.table,
            f"What each feature does for {self.row.truth(context)}",
            columns,
            keys,
            sentence=lift(sentence),
            method=["The contributions are exact path-dependent SHAP values"],
            topic="shap",
        )

    def _remark_on_parts(self) -> str:
        encoded = [visible(feature.name) for feature in self.row.data.features if feature.parts]
        if not encoded:
            return ""
        if len(encoded) == 1:
            return f" {encoded[0]} is encoded as several columns, and its contribution is the sum of its parts'."
        return f" An encoded feature, such as {encoded[0]}, has the sum of its parts' contributions."


def _all_or_the_first(order: Ints, most: int) -> Ints:
    """One feature left over might as well have its own line."""
    return order if len(order) <= most + 1 else order[:most]
