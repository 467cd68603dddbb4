"""A fitted model, in no library's terms."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints
from tracer.errors import TracerError
from tracer.importers.category_search import CategorySearch
from tracer.trace.options import Options
from tracer.trace.record import Record


class Nodes(NamedTuple):
    """One tree as its library stores it: an entry a node, in any order but with the root first."""

    left: Ints  # -1 for a leaf
    right: Ints
    feature: Ints
    threshold: Floats  # as it is shown
    limit: Floats  # the greatest float64 that goes left
    gaps_left: Bools
    output: NDArray[Any]  # a leaf's class, or its value before the learning rate
    gain: Floats  # NaN where it is to be worked out from the rows
    mass: Floats  # of the rows that it was fitted to; see FittedModel.mass_is
    cover: Floats  # what the library weighs a branch by, in an expected value
    group: NDArray[Any] | None = None  # of a split on categories, the set of codes that go left; else None
    column: Ints | None = None  # the model's own, once `feature` has become one of the user's
    extra_lambda: Floats | None = None  # that a split puts on its two sides


class Answers(NamedTuple):
    """The library's own calls. Each takes an X in any form that the library does, and gives a line a row."""

    numbers: Callable[[Any], Any]  # its probabilities where it has `labels`, and otherwise its raw scores
    labels: Callable[[Any], Any] | None = None


class ClassWeights(NamedTuple):
    name: str  # of the setting
    from_counts: Callable[[Floats], Floats]  # a weight for each class, from how many rows each has
    move_the_start: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Categories:
    """What a model records of its categorical columns. A list has the values that it takes as 0, 1, 2 and so on."""

    searches: Mapping[int, CategorySearch] = field(default_factory=dict)  # by column that it splits into groups
    lists: Mapping[int, Sequence[Any]] = field(default_factory=dict)  # by column; empty for pandas's own list
    unplaced_lists: Sequence[Sequence[Any]] = ()  # of the columns that pandas held as categories, whichever those were
    arrays_hold_codes: bool = True
    unseen: float | None = np.nan  # the code of a value that is not in its column's list. None if it is refused


@dataclass(frozen=True, eq=False, kw_only=True)
class FittedModel:
    name: str
    method: str  # the one of ours whose tables show it
    options: Options  # that method's, as the model has them
    rounds: Sequence[Sequence[Nodes]]  # a tree a round, or a tree a class
    feature_count: int | None  # None if it does not say
    feature_names: Sequence[str] = ()
    spelt: Callable[[str], str] = str  # how the library would spell a column's name
    classes: int = 0
    labels: Sequence[Any] = ()  # of the classes, if it records them
    class_weights: Sequence[ClassWeights] = ()
    start: Floats | None = None  # with an entry a score; None where its first leaves have the best constant in them
    alphas: Sequence[float] = ()  # each tree's α, where it has one
    takes_gaps: bool = False
    absent: float = 0.0  # what it takes an absent entry of a sparse matrix for
    rounds_whole_numbers: bool = False  # in an array, to float32, though it compares in float64
    categories: Categories = field(default_factory=Categories)
    steps: Sequence[Any] = ()  # a pipeline's transformers, which come before the trees
    base_margin_name: str = ""  # what its `fit` calls a start for each row, if it takes one
    strict: bool = False  # a value that equals a threshold goes right
    softmax_hessian: float = 2.0  # as a multiple of p(1 − p)
    mass_is: Literal["rows", "weight"] = "rows"  # the count of rows, or the sum of what weighs them in the search
    share: float | None = 1.0  # of the rows, that a tree was fitted to; None if that is not known
    own_importance: str = ""  # see Run.own_importance
    cover_is: str = ""  # see Run.cover_is; blank if it is as in our method
    restraints: Sequence[str] = ()  # why its cut need not be the best
    unknown: Sequence[str] = ()  # notes on what it does not record
    answers: Answers | None
    why_no_answers: str = ""
    tolerance: float = 1e-9
    has_usual_leaves: bool = True  # false if `options` lack something that its leaves' values depend on
    record: Record = field(default_factory=Record)
    # Where it does not record which rules it was fitted by: for each other possibility, the fields that would differ.
    alternatives: Sequence[Mapping[str, Any]] = ()


def read_class_weight(setting: Any, keys: Iterable[Any]) -> list[ClassWeights]:
    """Of scikit-learn's `class_weight`, which LightGBM has too. A dict knows the classes by these keys."""
    if setting is None:
        return []
    if setting == "balanced":
        return [ClassWeights("class_weight", lambda counts: counts.mean() / counts)]
    weights = np.array([setting.get(key, 1) for key in keys], dtype=float)
    return [ClassWeights("class_weight", lambda counts: weights)]


def read_scale_pos_weight(scale: float) -> list[ClassWeights]:
    return [ClassWeights("scale_pos_weight", lambda counts: np.array([1, scale]), move_the_start=False)] * (scale != 1)


def groups_at(count: int, groups: Mapping[int, Iterable[int]]) -> NDArray[Any] | None:
    """For `Nodes.group`, from the codes that go left at some of a tree's nodes."""
    if not groups:
        return None
    by_node = np.full(count, None)
    for node, codes in groups.items():
        by_node[node] = frozenset(map(int, codes))
    return by_node


def set_bits(words: Any) -> Ints:
    """The codes in a bit set of 32-bit words, as scikit-learn and LightGBM store a group."""
    return np.flatnonzero(np.unpackbits(np.asarray(words, dtype="<u4").view(np.uint8), bitorder="little"))


def float32_limit(greatest: NDArray[np.float32]) -> Floats:
    """The greatest float64 that is at most this once it has been rounded to float32."""
    halfway = (greatest.astype(float) + np.nextafter(greatest, np.float32(np.inf))) / 2
    return np.where(halfway.astype(np.float32) <= greatest, halfway, np.nextafter(halfway, -np.inf))  # type: ignore[no-any-return]


def refuse(model: str, what: str, way_out: str) -> NoReturn:
    raise TracerError(f"This {model} model has {what}, which cannot be traced. {way_out}")


def refuse_unfitted(model: object) -> NoReturn:
    raise TracerError(f"This {type(model).__name__} has not been fitted. Call its fit(X, y) first.")


def restraints(reasons: Mapping[str, object]) -> list[str]:
    """Those that apply."""
    return [reason for reason, applies in reasons.items() if applies]


BINS = "it tries cuts only at the edges of its bins"
CONSTRAINTS = "it has constraints"
ROWS_DRAWN = "each tree saw only a sample of the rows"
FEATURES_DRAWN = "each split could use only some of the features"
UNKNOWN_ROWS = (
    "The model does not record which rows each tree saw. Candidates and sums are worked out from all the rows given."
)
