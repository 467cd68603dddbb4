"""Why this prediction? By feature, then from the score to the prediction, then by tree, and last of all by hand."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from tracer.data.dataset import Floats
from tracer.document.handles import Columns
from tracer.document.model import Column, Kind, Section, Step, Table, step
from tracer.document.staging import Exhibit, Staging
from tracer.lessons.context import Context
from tracer.lessons.figures.rows import feature_name
from tracer.lessons.questions.by_feature import NOT_A_SUM, ByFeature
from tracer.lessons.questions.by_hand import by_hand_steps
from tracer.lessons.questions.by_tree import ByTree
from tracer.lessons.questions.ensemble import Ensemble
from tracer.lessons.questions.link import link_step
from tracer.lessons.questions.row import ExplainedRow
from tracer.lessons.questions.waterfalls import score_name
from tracer.maths.expr import lift

_VALUES = Columns("explain.row")


@dataclass(frozen=True, eq=False)
class Explanation:
    ensemble: Ensemble
    row: ExplainedRow

    @cached_property
    def by_tree(self) -> ByTree:
        return ByTree(self.ensemble, self.row)

    @cached_property
    def by_feature(self) -> ByFeature:
        return ByFeature(self.ensemble, self.row)

    def section(self, context: Context, rounds: Collection[int] | None) -> Section:
        """`rounds` are those whose trees are to be worked by hand, if the user has picked any."""
        score = self.by_tree.score
        code = 0 if score.ndim == 1 else int(context.run.predictions(score)[0])
        verdict = self._verdict(context, score, code)
        if self.ensemble.is_sum:
            link = link_step(context, self.row.title, score, self.by_feature.base) if context.run.ensemble else None
            steps = [
                self.by_feature.step(context, code, verdict),
                *([link] if link else []),
                self.by_tree.step(context, code),
                *by_hand_steps(context, self.ensemble, self.row, code, rounds),
            ]
        else:
            steps = [self._values_step(context, verdict), self.by_tree.step(context, code)]
        return Section("explain", "Why this prediction", steps, lift(verdict))

    def _verdict(self, context: Context, score: Floats, code: int) -> str:
        prediction = context.run.predictions(score)[0]
        if context.labels:
            probability = context.number_text(context.run.probabilities(score)[prediction, 0])
            answer = f"called {context.class_names[prediction]}, with probability {probability}."
            if self.row.y is not None:
                answer += " That is right." if prediction == self.row.y else " That is wrong."
        else:
            answer = f"predicted to be {context.number_text(prediction)}."
            if prediction == score[0]:
                return f"It is {answer}"
        return f"Its {score_name(context, code)} comes to {context.number_text(score.ravel()[code])}, so it is {answer}"

    def _values_step(self, context: Context, verdict: str) -> Step:
        """For a model whose features have no contributions."""
        features = range(len(self.row.x))
        columns = [
            Column(_VALUES["feature"], "Feature", [feature_name(context, own) for own in features], kind=Kind.TEXT),
            Column(_VALUES["value"], "Value", list(map(self.row.cell, features)), kind=Kind.LABEL),
        ]
        title, sentence = f"The features of {self.row.truth(context)}", lift(f"{NOT_A_SUM} We follow its trees.")
        table = Table(
            _VALUES.table, title, columns, range(1, len(features) + 1), sentence=sentence, lines_are="features"
        )
        notes = "Ask why a median cannot be shared out tree by tree, as a sum can."
        staging = Staging(title, sentence=sentence, notes=notes, exhibit=Exhibit(table.key), conclusion=verdict)
        return step("explain", table).staged(staging)
