"""What is said about a run besides its numbers: where it came from, and why it ended."""

from dataclasses import dataclass

from tracer.methods.adaboost.loop import AdaRun
from tracer.methods.gradient.loop import GbmRun
from tracer.trace.run import StopReason

AnyRun = AdaRun | GbmRun

METRIC_NAMES = {
    "mse": "MSE",
    "mae": "MAE",
    "exp_loss": "exponential loss",
    "log_loss": "log loss",
    "auc": "AUC",
    "accuracy": "accuracy",
}
SET_NAMES = {"train": "Training", "holdout": "Held-out"}


@dataclass(frozen=True)
class Story:
    notes: tuple[str, ...]
    command: str  # the options of the run, without its data
    source: str = ""  # of a bundled example
    differences: tuple[str, ...] = ()  # between the source's printed figures and the exact ones
    as_published: bool = True

    @property
    def credit(self) -> str:
        if not self.source:
            return ""
        if self.as_published:
            return " ".join([f"Source: {self.source}.", *self.differences])
        return f"Data from {self.source}. The options differ from the example's own, so the figures may too."


def algorithm_name(run: AnyRun) -> str:
    return "AdaBoost" if isinstance(run, AdaRun) else "Gradient boosting"


def main_metric(run: AnyRun) -> str:
    """What early stopping and the best round go by."""
    return "accuracy" if isinstance(run, AdaRun) else run.settings.loss.metric


def stop_explanations(run: AnyRun) -> dict[StopReason, str]:
    settings = run.settings
    shared: dict[StopReason, str] = {
        "rounds": "That is as many as were asked for.",
        "no_split": "There is no candidate split: every feature is constant"
        + (f", or no cut leaves {settings.shape.min_leaf:,} rows a side." if settings.shape.min_leaf > 1 else "."),
    }
    if settings.patience:
        margin = f" by more than {settings.tol:g}" if settings.tol else ""
        shared["early_stopping"] = (
            f"The held-out {METRIC_NAMES[main_metric(run)]} beat none of the previous {settings.patience} "
            f"round{'s' * (settings.patience > 1)}{margin}."
        )
    if isinstance(run, GbmRun):
        return shared | {
            "perfect": "The model fits every training row exactly.",
            "underflow": "The predictions have grown so extreme that the next step cannot be computed. "
            "Lower the learning rate, or raise --min-leaf.",
        }
    alpha = (
        "α = 1, as in scikit-learn" if run.settings.convention.samme else "α = 1 plus the earlier αs, to outvote them"
    )
    deeper = "a greater --depth" if not settings.shape.is_stump else "--depth 2"
    return shared | {
        "perfect": f"A learner made no mistakes. The formula for α has no finite value then, so it gets {alpha}.",
        "chance": f"The best learner was no better than chance, so it was not kept. Try {deeper}.",
        "underflow": "The weights have become too uneven to compute with reliably. Lower the learning rate.",
    }
