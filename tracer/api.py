"""The Python interface. Its options are the command line's, with _ for -."""

import os
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Floats
from tracer.data.prepare import new_rows
from tracer.data.sources import Source, read_table
from tracer.errors import TracerError, checked_path, counted
from tracer.export import Exporter
from tracer.resolve import Result, run_method
from tracer.trace import tidy

if TYPE_CHECKING:
    import pandas as pd


def adaboost(data: "Source | None" = None, **options: Any) -> "Trace":
    """Traces AdaBoost on a file or a DataFrame, by default the textbook's ten rows.

    `tracer adaboost --help` lists the options, such as `target="sick", rounds=5`. Bad input raises TracerError.
    """
    return Trace(run_method("adaboost", data, options))


def gbm(data: "Source | None" = None, **options: Any) -> "Trace":
    """Traces gradient boosting on a file or a DataFrame, by default the quadratic example.

    `tracer gbm --help` lists the options, such as `loss="log", learning_rate=0.1`. Bad input raises TracerError.
    """
    return Trace(run_method("gbm", data, options))


def xgboost(data: "Source | None" = None, **options: Any) -> "Trace":
    """Traces XGBoost's exact method on a file or a DataFrame, by default StatQuest's regression example.

    `tracer xgboost --help` lists the options, such as `reg_lambda=0, gamma=130`. Bad input raises TracerError.
    """
    return Trace(run_method("xgboost", data, options))


class Trace:
    """A finished run, as `adaboost` and `gbm` return it. Each table covers all rounds unless one is named."""

    def __init__(self, result: Result) -> None:
        self._result, self._run = result, result.run

    @property
    def stop_reason(self) -> str:
        """One of rounds, perfect, chance, no_split, underflow and early_stopping."""
        return self._run.stop_reason

    @property
    def notes(self) -> list[str]:
        """What was done to the data, such as gaps filled and columns left out."""
        return list(self._result.story.notes)

    def summary(self, round: int | None = None) -> "pd.DataFrame":
        """A line a round, with its metrics."""
        return self._frame("summary", round)

    def splits(self, round: int | None = None) -> "pd.DataFrame":
        """A line for each split that was made."""
        return self._frame("splits", round)

    def candidates(self, round: int | None = None) -> "pd.DataFrame":
        """A line for each split that was considered, with its working."""
        return self._frame("candidates", round)

    def rows(self, round: int | None = None) -> "pd.DataFrame":
        """A line for each training row in each round."""
        return self._frame("rows", round)

    def predict(self, data: Source) -> NDArray[Any]:
        """The label, or for a numeric target the number, that the whole ensemble gives each row."""
        predictions = self._run.predictions(self._score(data))
        return self._run.data.labels(predictions) if self._run.data.classes else predictions

    def predict_proba(self, data: Source) -> Floats:
        """A row for each row, and a column for each class, in sorted order."""
        if not self._run.data.classes:
            raise TracerError("predict_proba is for classes, but this trace fits a number. Use predict.")
        return self._run.probabilities(self._score(data))[list(self._run.data.sorted_classes)].T

    def save(self, path: "str | os.PathLike[str]", **options: Any) -> None:
        """Writes the format that the extension names, or for "-" prints the tables. Takes options such as `round=1`."""
        Exporter(self._result, options).save([checked_path(path)])

    def __repr__(self) -> str:
        rounds = counted(sum(bool(record.number) for record in self._run.kept), "round")
        return f"<Trace of {self._run.title}: {rounds}, stop reason {self.stop_reason}>"

    def _repr_html_(self) -> str:
        return Exporter(self._result, {"fragment": True}).html()

    def _score(self, data: Source) -> Floats:
        table = read_table(data, self._result.reading)
        return self._run.score(new_rows(table, self._run.data.features, self._result.decimal))

    def _frame(self, table: str, only: int | None) -> "pd.DataFrame":
        import pandas as pd

        chunks = list(tidy.chunks(self._run, table, only))
        columns = {name: np.concatenate([chunk.pop(name) for chunk in chunks]) for name in list(chunks[0])}
        return pd.DataFrame(columns, copy=False)
