"""Which features mattered? Each one's share of what all the splits gained, and the libraries' other measures."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracer.data.dataset import Floats, Ints
from tracer.document.figures import Bars, Chart, Figure, Plot
from tracer.document.handles import Columns
from tracer.document.model import Column, Kind, Section, Table, step
from tracer.document.staging import Exhibit, Staging
from tracer.errors import counted
from tracer.lessons.context import Context
from tracer.lessons.figures.rows import feature_name
from tracer.lessons.questions.ensemble import Ensemble
from tracer.maths.expr import join, lift
from tracer.maths.numbers import Precision
from tracer.trace.run import Chunk

_OWN = Columns("importance")
_MOST_BARS = 10
# By each measure that a fitted model's `feature_importances_` may have, what to call it beside our table.
_MEASURES = {
    "total gain": "the same measure",
    "mean gain": "the mean gain",
    "count of splits": "the count of splits",
    "mean cover": "the mean cover of a feature's splits",
    "total cover": "the total cover of a feature's splits",
}


@dataclass(frozen=True, eq=False)
class Importance:
    """Each array has an entry a feature."""

    ensemble: Ensemble

    @cached_property
    def shares(self) -> Floats:
        """As scikit-learn reckons them. They add up to 1, unless no split has any say."""
        return _as_shares(_credit(self.ensemble))

    @cached_property
    def splits(self) -> Ints:
        return _summed(self.ensemble, np.ones(len(self.ensemble.forest))).astype(np.intp)

    @cached_property
    def mean_gains(self) -> Floats:
        """0 for a feature that no split uses."""
        return _summed(self.ensemble, self.ensemble.gains) / np.maximum(self.splits, 1)

    @cached_property
    def own_shares(self) -> Floats:
        """A fitted model's `feature_importances_`, as shares. They count even the trees that were only tried."""
        run = self.ensemble.run
        held = Ensemble(run, run.accepted) if self._rounds_only_tried else self.ensemble
        how, _, what = run.own_importance.partition(" ")
        if run.own_importance == "total gain":
            return _as_shares(_credit(held))
        by_node = {"gain": held.gains, "cover": held.covers}.get(what, np.ones(len(held.forest)))
        if how == "mean":  # over the splits on one of the model's own columns
            columns, splits = held.columns, held.forest.splits
            by_node = by_node.copy()
            by_node[splits] /= np.bincount(columns[splits])[columns[splits]]
        return _as_shares(_summed(held, by_node))

    @property
    def _rounds_only_tried(self) -> int:
        return len(self.ensemble.run.accepted) - len(self.ensemble.run.ensemble)

    def chunk(self) -> Chunk:
        run = self.ensemble.run
        names = np.array([feature.name for feature in run.data.features], dtype=object)
        chunk: Chunk = {
            "feature": names,
            "importance": self.shares,
            "splits": self.splits,
            "mean_gain": self.mean_gains,
        }
        if run.own_importance:
            chunk["own_measure"] = np.full(len(names), run.own_importance, dtype=object)
            chunk["own_share"] = self.own_shares
        return chunk

    @property
    def _differs_from_its_own(self) -> bool:
        measure = self.ensemble.run.own_importance
        return bool(measure) and (measure != "total gain" or self._rounds_only_tried > 0)

    def _about_its_own(self) -> str:
        run = self.ensemble.run
        if not run.own_importance:
            return ""
        remark = f" The model's own feature_importances_ use {_MEASURES[run.own_importance]}"
        if self._rounds_only_tried:
            remark += f", and also count the {counted(self._rounds_only_tried, 'round')} after its best"
        if any(feature.parts for feature in run.data.features):
            remark += ". They have an entry for each part of an encoded feature, and those are added up here"
        return remark + "."

    def section(self, context: Context) -> Section:
        order = np.argsort(-self.shares, kind="stable")
        names = [feature_name(context, feature) for feature in order]
        table, figure = self._table(context, names, order), self._figure(names, order) if context.figures else None
        chart = Chart("Importance", _OWN.table, "feature", {"importance": "Importance"}, "column", "importance")
        headline = self._headline(context, order[0])
        method = "" if context.run.own_importance else join(" ", context.run.importance_method, ".")
        staging = Staging(
            "Which features mattered?",
            sentence=join(table.sentence or "", method),
            notes="Ask whether a feature that no split uses must be useless.",
            exhibit=Exhibit(table.key),
            figures=[figure],
            conclusion=headline,
        )
        steps = [step("importance", table, figure, chart).staged(staging)]
        return Section("importance", "Importance", steps, lift(headline))

    def _headline(self, context: Context, first: int) -> str:
        if not self.shares[first]:
            return "No split has any say in the predictions."
        name, percent = feature_name(context, first), Precision(0).text(100 * self.shares[first])
        headline = f"{name} matters most, with {percent}% of the total."
        if self._differs_from_its_own and self.own_shares[first] < self.own_shares.max():
            theirs = feature_name(context, int(self.own_shares.argmax()))
            headline += f" By the model's own measure, the {context.run.own_importance}, {theirs} comes first."
        return headline

    def _table(self, context: Context, names: list[str], order: Ints) -> Table:
        columns = [
            Column(_OWN["feature"], "Feature", names, kind=Kind.TEXT),
            Column(_OWN["importance"], "Importance", self.shares[order]),
            Column(_OWN["splits"], "Splits", self.splits[order], kind=Kind.COUNT),
            Column(_OWN["mean_gain"], "Mean gain", self.mean_gains[order]),
        ]
        if self._differs_from_its_own:
            columns.append(Column(_OWN["own_share"], "Model's own share", self.own_shares[order]))
        sentence = f"A feature's importance is its share of the credit for all the splits.{self._about_its_own()}"
        return Table(
            _OWN.table,
            "The features' importance",
            columns,
            range(1, len(names) + 1),
            sentence=lift(sentence),
            method=[context.run.importance_method],
            lines_are="features",
            topic="importance",
        )

    def _figure(self, names: list[str], order: Ints) -> Figure:
        places = np.arange(min(len(names), _MOST_BARS))
        bars = Bars(places, 0.0 * places, self.shares[order[places]], 0)
        plot = Plot("feature", "importance", [bars], x_names=names[: len(places)])
        is_all = len(places) == len(names)
        description = "The importance of each feature." if is_all else f"The {len(places)} most important."
        return Figure("importance", "Which features mattered", description, [plot])


def _summed(ensemble: Ensemble, by_node: Floats) -> Floats:
    """By feature, over the splits on it."""
    splits = ensemble.forest.splits
    features = ensemble.forest.nodes.feature[splits]
    return np.bincount(features, by_node[splits], len(ensemble.run.data.features)).astype(float)


def _credit(ensemble: Ensemble) -> Floats:
    """By feature. Each tree has its own way to turn what its splits gained into credit."""
    totals = np.zeros(len(ensemble.run.data.features))
    for member, root in zip(ensemble.members, ensemble.forest.roots, strict=True):
        splits = np.flatnonzero(~member.tree.is_leaf)
        gains = np.bincount(member.tree.feature[splits], ensemble.gains[root + splits], len(totals))
        totals += member.importance(gains.astype(float))
    return totals


def _as_shares(totals: Floats) -> Floats:
    return totals / (totals.sum() or 1)
