"""A trace must predict what its model does."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from tracer.data.arrays import is_array, is_flat, is_sparse
from tracer.data.dataset import Floats, Rows
from tracer.data.raw import RawTable
from tracer.data.sources import read_table
from tracer.errors import TracerError, counted, first_line
from tracer.importers.fitted import Answers
from tracer.importers.opening import Opened
from tracer.importers.rows import ModelReader

_MOST_LABELS = 2_000  # they follow from the probabilities, which are compared in every row


@dataclass(frozen=True, eq=False)
class Check:
    """Compares what a trace will predict for the user's rows with what their model predicts for them.

    The library never gets our copy of an X that came from Python: a misreading would then be on both sides, and pass.
    """

    opened: Opened
    reader: ModelReader
    answers: Answers

    def of(self, rows: Rows, table: RawTable, X: Any) -> list[str]:
        """Refuses a difference, and gives a note on a mere tie. The table that `rows` are from is X's, or a file's."""
        if is_array(X):
            x = self.reader.features_of(X, self.opened.data.features, "predict")
            # The tables show the rows as they were first read, and `predict` reads them afresh.
            if not np.array_equal(x[:, rows.numbers - 1], rows.x, equal_nan=True):
                self._refuse("predictions, since the rows were read in two ways")
            X = self._as_the_model_takes(X)
        else:
            x = rows.x
            X = self.reader.for_the_model(table, rows)

        run = self.opened.predictor
        score = run.score(x)
        theirs = self._ask(self.answers.numbers, X).T
        theirs = theirs[self.opened.order] if theirs.ndim > 1 else theirs
        ours, what = (run.probabilities(score), "probabilities") if self.answers.labels else (score, "predictions")
        # Rounding goes by the size of the target, which may be far below 1.
        size = max(np.abs(ours).max(), 1 if run.data.classes else np.abs(rows.y).mean())
        if not (gap := np.abs(ours - theirs).max()) <= self.opened.model.tolerance * size:
            self._refuse(f"{what}, by up to {gap:.3g}")
        if self.answers.labels is None:
            return []
        step = math.ceil(x.shape[1] / _MOST_LABELS)
        some = X if step == 1 else (X.tocsr() if is_sparse(X) else X)[::step]
        return self._check_labels(score[..., ::step], self._ask(self.answers.labels, some))

    def _check_labels(self, score: Floats, theirs: NDArray[Any]) -> list[str]:
        model = self.opened.model
        run = self.opened.predictor
        # XGBoost records no labels: its classes are 0, 1, 2 and so on.
        labels = run.data.labels(np.arange(model.classes)) if model.labels else np.array(self.opened.order)
        probabilities = run.probabilities(score)
        is_leading = probabilities >= probabilities.max(axis=0) - model.tolerance
        agrees = (is_leading & (labels[:, None] == theirs)).any(axis=0)
        if not agrees.all():
            self._refuse(f"labels, in {counted(int((~agrees).sum()), 'row')}")
        if (labels[run.predictions(score)] == theirs).all():
            return []
        return [
            "In some rows the leading classes are level. The trace predicts the first of them, and the model another."
        ]

    def _as_the_model_takes(self, X: Any) -> Any:
        """With its values and types untouched: a DataFrame's features in the model's order, a flat X as a column."""
        import pandas as pd

        if self.opened.model.steps and is_flat(X):  # as a vectorizer takes its text
            return X
        if isinstance(X, pd.Series):
            X = X.to_frame(self.reader.names[0])
        if isinstance(X, pd.DataFrame):
            table = read_table(X, self.reader.reading)
            features = X.iloc[:, [table.find(name, "the model") for name in self.reader.names]]
            return features.set_axis(list(self.opened.model.feature_names) or features.columns, axis=1)
        return np.reshape(X, (-1, 1)) if is_flat(X) else X

    def _ask(self, call: Callable[[Any], Any], X: Any) -> NDArray[Any]:
        try:
            with warnings.catch_warnings(action="ignore"):  # such as that an array lacks the features' names
                return np.asarray(call(X))
        except Exception as error:  # each library has errors of its own
            raise TracerError(
                f"This {self.opened.model.name} model cannot predict these rows. Give them as its fit had them. "
                f"It says: {first_line(error)}"
            ) from error

    def _refuse(self, what: str) -> NoReturn:
        raise TracerError(
            f"The trees that were read from this {self.opened.model.name} model miss its own {what}. It reads these "
            "rows in another way, or has a setting or comes from a version that cannot be followed."
        )
