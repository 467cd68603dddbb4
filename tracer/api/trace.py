"""A finished run, as Python hands it out. boosting.py has the functions that make one."""

import os
import warnings
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import NDArray

from tracer.api.docstrings import with_options
from tracer.api.export import Exporter
from tracer.api.keywords import notes_in_python
from tracer.api.questions import dependence, explained_row, new_base_margin
from tracer.api.request import Request
from tracer.api.resolve import Deferred, Result
from tracer.api.view_options import ROUND, VIEW_OPTIONS
from tracer.data.dataset import Floats
from tracer.data.sources import Source
from tracer.errors import TracerError, checked_path, counted, quoted
from tracer.lessons.questions.ensemble import Ensemble
from tracer.lessons.questions.explanation import Explanation
from tracer.lessons.questions.importance import Importance
from tracer.trace import tidy
from tracer.trace.run import AnyRun, Chunk

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure
    from numpy.typing import ArrayLike


class Trace:
    """A finished run, as `adaboost`, `gbm`, `xgboost` and `from_model` return it.

    Examples
    --------
    >>> import tracer
    >>> tracer.adaboost()
    <Trace of AdaBoost: 3 rounds, stop reason rounds>
    """

    def __init__(self, result: Result | Deferred) -> None:
        self._source = result

    @cached_property
    def _result(self) -> Result:
        return self._source.whole() if isinstance(self._source, Deferred) else self._source

    @property
    def _predictor(self) -> Result:
        """Enough for a question that needs only the trees. A fitted model need not be replayed for that."""
        return self._source.predictor if isinstance(self._source, Deferred) else self._source

    @property
    def _run(self) -> AnyRun:
        return self._result.run

    @cached_property
    def _ensemble(self) -> Ensemble:
        return Ensemble(self._predictor.run, whole=lambda: self._run)

    @property
    def stop_reason(self) -> str:
        """Why the run ended: rounds, perfect, chance, no_split, underflow or early_stopping.

        Examples
        --------
        >>> import tracer
        >>> tracer.adaboost([[1], [2]], ["no", "yes"]).stop_reason
        'perfect'
        """
        return self._run.stop_reason

    @property
    def notes(self) -> list[str]:
        """What was done to the data, such as gaps filled and columns left out.

        Examples
        --------
        >>> import tracer
        >>> tracer.adaboost([[1], [None], [3]], ["no", "no", "yes"]).notes
        ["Filled 1 gap in 'x1' of the DataFrame with the training median, 2."]
        """
        return notes_in_python(self._predictor)

    def summary(self, round: int | Iterable[int] | None = None) -> "pd.DataFrame":
        """Gives a DataFrame with a line for each round, and its metrics.

        Parameters
        ----------
        round : int or list of int, optional
            Only these rounds. Default: all.

        Examples
        --------
        >>> import tracer
        >>> tracer.adaboost().summary(round=1)[["error", "train_accuracy"]]
           error  train_accuracy
        0    0.1             0.9
        """
        return self._table("summary", round)

    def splits(self, round: int | Iterable[int] | None = None) -> "pd.DataFrame":
        """Gives a DataFrame with a line for each split that was made.

        Parameters
        ----------
        round : int or list of int, optional
            Only these rounds. Default: all.

        Examples
        --------
        >>> import tracer
        >>> tracer.gbm([[1], [2], [3]], [1, 2, 9], depth=1).splits(round=1)[["node", "feature", "threshold"]]
           node feature  threshold
        0     1      x1        2.5
        """
        return self._table("splits", round)

    def candidates(self, round: int | Iterable[int] | None = None) -> "pd.DataFrame":
        """Gives a DataFrame with a line for each split that was considered, and its working.

        Parameters
        ----------
        round : int or list of int, optional
            Only these rounds. Default: all.

        Examples
        --------
        >>> import tracer
        >>> tracer.gbm([[1], [2], [3]], [1, 2, 9], depth=1).candidates(round=1)[["threshold", "score", "chosen"]]
           threshold  score  chosen
        0        1.5   24.5   False
        1        2.5    0.5    True
        """
        return self._table("candidates", round)

    def rows(self, round: int | Iterable[int] | None = None) -> "pd.DataFrame":
        """Gives a DataFrame with a line for each training row in each round.

        Parameters
        ----------
        round : int or list of int, optional
            Only these rounds. Default: all.

        Examples
        --------
        >>> import tracer
        >>> trace = tracer.adaboost(convention="standard")
        >>> trace.rows(round=1).query("missed")[["row", "weight", "normalized_weight"]]
           row  weight  normalized_weight
        7    8     0.1                0.5
        """
        return self._table("rows", round)

    def predict(self, data: "Source | ArrayLike", *, base_margin: "ArrayLike | None" = None) -> NDArray[Any]:
        """Predicts with the whole ensemble.

        Parameters
        ----------
        data : path, DataFrame, array-like or sparse matrix
            New rows, with the feature columns.
        base_margin : array-like, optional
            Each row's starting score, in a trace that `from_model` made with one.

        Returns
        -------
        ndarray of shape (rows,)
            Each row's label, as y had them, or for a numeric target its number.

        Examples
        --------
        >>> import tracer
        >>> tracer.adaboost([[1], [2]], ["no", "yes"]).predict([[0], [5]]).tolist()
        ['no', 'yes']
        """
        run = self._predictor.run
        predictions = run.predictions(self._score(data, base_margin))
        return run.data.labels(predictions) if run.data.classes else predictions

    def predict_proba(self, data: "Source | ArrayLike", *, base_margin: "ArrayLike | None" = None) -> Floats:
        """Gives each row's probability of each class.

        Parameters
        ----------
        data : path, DataFrame, array-like or sparse matrix
            New rows, with the feature columns.
        base_margin : array-like, optional
            Each row's starting score, in a trace that `from_model` made with one.

        Returns
        -------
        ndarray of shape (rows, classes)
            The classes are in sorted order.

        Examples
        --------
        >>> import tracer
        >>> trace = tracer.gbm([[1], [2]], ["no", "yes"], rounds=1, learning_rate=0.5)
        >>> trace.predict_proba([[5]]).round(2)
        array([[0.27, 0.73]])
        """
        run = self._predictor.run
        if not run.data.classes:
            raise TracerError("predict_proba is for classes, but this trace fits a number. Use predict.")
        return run.probabilities(self._score(data, base_margin))[list(run.data.sorted_classes)].T

    def explain(
        self, row: Any, *, by: Literal["tree", "feature"] = "tree", base_margin: "ArrayLike | None" = None
    ) -> "pd.DataFrame":
        """Shows why one row gets its prediction: what each tree adds to its score, or what each feature does.

        Parameters
        ----------
        row : int, str, list, dict, Series or one-row DataFrame
            A row's number from 1, or its name, or the values of a new row.
        by : {"tree", "feature"}, default="tree"
            By feature, the contributions are exact path-dependent SHAP values.
        base_margin : array-like, optional
            A new row's starting score, in a trace that `from_model` made with one.

        Returns
        -------
        DataFrame
            By tree, a line for the start and for each tree, with the row's `path`, its `contribution` and the running
            `score`. By feature, a line for the base value and for each `feature`, with the row's `value` and its
            `contribution`. The contributions add up to the raw score; with several classes, those of each `class` do.

        References
        ----------
        Lundberg, Erion and Lee, "Consistent individualized feature attribution for tree ensembles", 2018.

        Examples
        --------
        >>> import tracer
        >>> trace = tracer.gbm([[1], [2], [3]], [1, 2, 9], rounds=1, depth=1)
        >>> trace.explain(3)[["round", "contribution", "score"]]
           round  contribution  score
        0      0           4.0    4.0
        1      1           5.0    9.0
        >>> trace.explain(3, by="feature")
                  feature  value  contribution
        0  the base value    NaN           4.0
        1              x1    3.0           5.0
        """
        if by not in ("tree", "feature"):
            raise TracerError(f'explain goes by="tree" or by="feature", not {quoted(by)}.')
        explanation = Explanation(self._ensemble, explained_row(self._predictor, row, base_margin))
        return _frame([(explanation.by_tree if by == "tree" else explanation.by_feature).chunk()])

    def dependence(self, feature: str) -> "pd.DataFrame":
        """Gives the partial dependence of the raw score on one feature.

        Parameters
        ----------
        feature : str
            Its name. An array's columns are called x1, x2 and so on.

        Returns
        -------
        DataFrame
            A line for each `value` on scikit-learn's grid, with the `average` raw score of the training rows if they
            all had that value. With several classes, each `class` has such lines.

        Examples
        --------
        >>> import tracer
        >>> tracer.gbm([[1], [2], [3]], [1, 2, 9], rounds=1, depth=1).dependence("x1")
           value  average
        0    1.0      1.5
        1    2.0      1.5
        2    3.0      9.0
        """
        return _frame([dependence(self._predictor, feature).chunk()])

    def importance(self) -> "pd.DataFrame":
        """Gives each feature's importance, by several measures.

        Returns
        -------
        DataFrame
            Each `feature`, in the data's order, with its `importance`, its count of `splits` and their `mean_gain`. The
            importances add up to 1. If a fitted model has `feature_importances_`, `own_measure` says what they measure,
            and `own_share` gives them as shares.

        Examples
        --------
        >>> import tracer
        >>> tracer.gbm([[1, 5], [2, 5], [3, 5]], [1, 2, 9], rounds=1, depth=1).importance()
          feature  importance  splits  mean_gain
        0      x1         1.0       1       12.5
        1      x2         0.0       0        0.0
        """
        return _frame([Importance(self._ensemble).chunk()])

    def plot(
        self,
        name: str = "curves",
        *,
        round: int | None = None,
        row: Any = None,
        compare: str | None = None,
        feature: str | None = None,
    ) -> "Figure":
        """Draws one figure, and gives it as a matplotlib Figure.

        Parameters
        ----------
        name : str, default="curves"
            Of the run: curves, fit, boundary, outcomes, weights, importance, margins and bound.
            Of a round: rows, residuals, scores, order, cut, tree, points and progress; of several, the last.
            Of a `row`: shap, which is its waterfall by feature, link, waterfall, which goes by tree, and covers.
            Of a `feature`: dependence. With `compare`: compare and fits.
        round : int, optional
            The round to draw. Default: the run as it ends.
        row : int, str, list, dict, Series or one-row DataFrame, optional
            The row to follow, as for `explain`.
        compare : str, optional
            An option and its values, as in "learning_rate=0.1,0.5,1".
        feature : str, optional
            The feature to vary, as for `dependence`.

        Examples
        --------
        >>> import tracer
        >>> figure = tracer.adaboost().plot("points", round=2)
        >>> figure.axes[0].get_xlabel()
        'X'
        >>> figure.savefig("round-2.png")
        """
        options = {"figure": name, "round": round, "explain": row, "compare": compare, "dependence": feature}
        return Exporter(self._result, Request(options)).canvas()

    @with_options(VIEW_OPTIONS)
    def save(self, path: "str | os.PathLike[str]", **options: Any) -> None:
        """Writes the trace to a file.

        A file of that name which may hold your edits is kept under another name, and a UserWarning says which.

        Parameters
        ----------
        path : str or path
            Its extension picks the format: .xlsx, .html, .pptx, .docx, .tex, .md, .csv, .svg, .png or .pdf.
            .toml writes a lesson file to edit, and .sty and .yml the values for LaTeX and Quarto to quote. None of
            those three replaces a file that a person wrote or edited. "-" prints the tables.
        **options
            What to show. They are the command line's options, with _ for -.

        Examples
        --------
        >>> import tracer
        >>> trace = tracer.adaboost()
        >>> trace.save("lecture.html")
        >>> trace.save("round-2.tex", round=2, table="candidates", fragment=True)
        """
        exporter = Exporter(self._result, Request(options))
        exporter.save([checked_path(path)])
        for note in exporter.kept:
            warnings.warn(note, stacklevel=2)

    def __repr__(self) -> str:
        rounds = counted(self._run.final_round, "round")
        return f"<Trace of {self._run.title}: {rounds}, stop reason {self.stop_reason}>"

    def _repr_html_(self) -> str:
        return Exporter(self._result, Request({})).notebook()

    def _table(self, name: str, round: int | Iterable[int] | None) -> "pd.DataFrame":
        return _frame(tidy.chunks(self._run, name, None if round is None else ROUND.check(round)))

    def _score(self, data: Any, base_margin: Any) -> Floats:
        run, x = self._predictor.run, self._predictor.features_of(data)
        return run.score(x, base_margin=new_base_margin(run, base_margin, x.shape[1]))


def _frame(chunks: Iterable[Chunk]) -> "pd.DataFrame":
    import pandas as pd

    parts = list(chunks)
    columns = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    return pd.DataFrame(columns, copy=False)
