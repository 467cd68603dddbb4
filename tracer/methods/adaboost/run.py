"""A run of AdaBoost: its settings from the options, its metrics and its tidy columns."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Dataset, Floats
from tracer.errors import TracerError
from tracer.maths import symbols as sym
from tracer.maths.expr import Expr, Ref
from tracer.maths.functions import EXP, over_classes
from tracer.methods.adaboost.conventions import CONVENTIONS, Convention
from tracer.methods.adaboost.handles import learner_cells
from tracer.methods.adaboost.loop import AdaRound, AdaSettings, WorkedAdaRound, adaboost, no_votes
from tracer.methods.adaboost.resampling import drawn_columns, weighting_settings
from tracer.trace import scores
from tracer.trace.metrics import ACCURACY, AUC, LogLoss, Metric, ScoredCells
from tracer.trace.options import Options
from tracer.trace.rounds import Rounds
from tracer.trace.run import Chunk, Run
from tracer.trace.tidy import row_chunk
from tracer.trees.grow import Grower
from tracer.trees.learner import Learner

_BEYOND_THE_BOOK = {"pool", "resample", "draws", "constant_learner"}


def new_run(data: Dataset, options: Options) -> "AdaRun":
    convention, notes = _convention(data, options)
    settings = AdaSettings(
        **weighting_settings(data, {"thresholds": convention.thresholds, **options}, depth=1),
        convention=convention,
        pick=options.get("pick", "lowest") if "pool" in options else None,
        divides_error=options.get("error_scale") == "rows",
    )
    shape = replace(convention.shaped(settings.shape), least_gain=0 if "constant_learner" in options else None)
    return AdaRun(data, replace(settings, shape=shape), Grower(data, shape), notes)


def _convention(data: Dataset, options: Options) -> tuple[Convention, list[str]]:
    """With notes on what was chosen for the user."""
    classes, notes = len(data.classes), []
    convention = CONVENTIONS[options.get("convention", "standard" if classes == 2 else "sklearn")]
    if classes > 2 and not convention.samme:
        raise TracerError(
            f"The {convention.name} convention is for two classes, but the target has {classes}. "
            "Use --convention sklearn, which is SAMME."
        )
    if classes > 2 and "convention" not in options:
        notes.append(f"The target has {classes} classes, so the sklearn convention (SAMME) is used.")
    if convention.book_tables and (options.keys() & _BEYOND_THE_BOOK or options.get("thresholds") == "grid"):
        convention = replace(convention, book_tables=False, stump_votes="opposite")
        notes.append("The book has no tables for this variant, so the usual ones are shown. Its formulas still hold.")
    if criterion := options.get("criterion", "error" if "constant_learner" in options else None):
        convention = replace(convention, first_criterion=criterion, later_criterion=criterion)
    return replace(convention, log_base=options.get("log_base", convention.log_base)), notes


class AdaRun(Run[AdaRound, WorkedAdaRound]):
    title = "AdaBoost"
    importance_method = "Each learner shares its weight among its splits, by how much each lowers the impurity"
    settings: AdaSettings

    @property
    def start(self) -> Floats:
        return no_votes(len(self.data.classes), 1)

    def loop(self, learner: Learner) -> Iterator[WorkedAdaRound]:
        return adaboost(self.data, self.settings, learner)

    @property
    def main_metric(self) -> Metric:
        return ACCURACY

    def metrics(self, number: int = 0) -> Sequence[Metric]:
        return LogLoss(self._sharpness(number), self._logit_formulas), AUC, ACCURACY

    @property
    def class_shares(self) -> Floats:
        """Of the training rows' weight. A model with no learner has nothing else to go by."""
        weights = np.bincount(self.data.train.y, self.data.train.weight, len(self.data.classes))
        return weights / weights.sum()  # type: ignore[no-any-return]

    @property
    def heaviest_class(self) -> int:
        return int(scores.winners(self.class_shares[:, None])[0])

    def predictions(self, score: Floats) -> NDArray[Any]:
        return super().predictions(score) if self.ensemble else np.full(score.shape[-1], self.heaviest_class)

    def probabilities(self, score: Floats) -> Floats:
        if not self.ensemble:
            return np.repeat(self.class_shares[:, None], score.shape[-1], axis=1)
        return scores.probabilities(self._sharpness(self.final_round) * score)

    def link_formulas(self, scores: Sequence[Ref]) -> Sequence[Expr]:
        alpha_sum = learner_cells(self.final_round).alpha_sum
        sharpness = self.settings.convention.sharpness_formula(alpha_sum, len(self.data.classes))
        if len(scores) == 1:
            return [1 / (1 + EXP(-(sharpness * scores[0])))]
        all_odds = over_classes(lambda score: EXP(sharpness * score), scores, sym.final_score)
        return [EXP(sharpness * score) / all_odds for score in scores]

    def _sharpness(self, number: int) -> float:
        alpha_sum = self.rounds[number - 1].alpha_sum if number else 0
        return self.settings.convention.sharpness(alpha_sum, len(self.data.classes))

    def _logit_formulas(self, cells: ScoredCells) -> list[Expr]:
        alpha_sum = learner_cells(cells.round).alpha_sum
        sharpness = self.settings.convention.sharpness_formula(alpha_sum, len(cells.classes))
        return [sharpness * score for score in cells.scores]

    def summary_columns(self) -> Chunk:
        return {
            "error": np.array([record.error for record in self.accepted]),
            "alpha": np.array([record.voter.alpha for record in self.accepted]),
        }

    def closing_columns(self) -> Chunk:
        return {"bound": self.normalizers.cumprod()} if len(self.data.classes) == 2 else {}

    @cached_property
    def normalizers(self) -> Floats:
        """Of two classes, each round's Σ w · exp(−α · ŷ · y). Their product bounds the training error.

        SAMME's α is twice that α, and its sum of updated weights is not this sum.
        """
        missed = self.weights_missed
        alpha = self.summary_columns()["alpha"] / (2 if self.settings.convention.samme else 1)
        return (1 - missed) * np.exp(-alpha) + missed * np.exp(np.where(missed > 0, alpha, 0))

    @property
    def weights_missed(self) -> Floats:
        """In each round. That is its error, unless the error is also divided by the number of rows."""
        return self.summary_columns()["error"] * (len(self.data.train) if self.settings.divides_error else 1)

    def row_chunks(self, only: Rounds) -> Iterator[Chunk]:
        data, y = self.data, self.data.train.y
        for worked in self.replay(only):
            record, missed = worked.round, worked.predictions != y
            own = {
                "weight": worked.weights,
                **drawn_columns(worked.weights, worked.sample),
                "prediction": data.labels(worked.predictions),
                "missed": missed,
                "error": worked.weights * missed,
                "updated_weight": worked.updated,
                "normalized_weight": worked.normalized,
            }
            if worked.score.ndim == 1:
                own |= {"target_sign": 2 * y - 1, "prediction_sign": 2 * worked.predictions - 1, "score": worked.score}
            else:
                own |= {f"score_{code}": votes for code, votes in enumerate(worked.score)}
            own["ensemble_prediction"] = data.labels(self.predictions(worked.score))
            own["margin"] = worked.margins(y)
            yield row_chunk(data, record.number, record.voter, worked.fits[0].leaves, own, record.kept)
