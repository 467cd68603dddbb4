"""An XGBoost file does not record the learning rate, λ or α. They are solved for from its nodes' own values."""

from typing import Any, NamedTuple

import numpy as np

from tracer.data.dataset import Floats, Ints

_TREES_READ = 10


class Penalties(NamedTuple):
    learning_rate: float = 0.3
    reg_lambda: float = 1.0
    reg_alpha: float = 0.0
    cap: float = 0.0  # on a leaf's value, or 0 for none


class _Nodes(NamedTuple):
    left: Ints
    right: Ints
    cover: Floats
    w: Floats  # of a split, and 0 for a leaf
    shrunk: Floats  # a leaf's w times the learning rate, and 0 for a split

    @classmethod
    def of(cls, tree: dict[str, Any], leaves_field: str) -> "_Nodes":
        left, right, cover = (np.array(tree[name]) for name in ("left_children", "right_children", "sum_hessian"))
        w, shrunk = np.where(left < 0, 0, tree["base_weights"]), np.where(left < 0, tree[leaves_field], 0)
        return cls(left, right, cover, w, shrunk)


def solved_penalties(trees: list[dict[str, Any]], claimed: Penalties, is_renewed: bool) -> Penalties | None:
    """None if the trees do not settle them. A leaf that a quantile renewed also stores its earlier value."""
    trees = trees[:_TREES_READ]
    nodes = [_Nodes.of(tree, "base_weights" if is_renewed else "split_conditions") for tree in trees]
    if not nodes:
        return claimed
    if not claimed.cap and (found := _solution([_terms(own, np.inf, np.inf) for own in nodes], claimed)):
        return found

    # Under a cap, the nodes with the largest values may have been held to it.
    largest_w = max(np.abs(own.w).max() for own in nodes)
    largest_leaf = max(np.abs(own.shrunk).max() for own in nodes)
    terms = [_terms(own, claimed.cap or largest_w, largest_leaf) for own in nodes]
    if claimed.cap:
        return _solution(terms, claimed)
    found = _solution(terms, claimed) if any(own.size for own in terms) else None
    return found and found._replace(cap=_as_typed(max(largest_w, largest_leaf / found.learning_rate)))


def _as_typed(estimate: float) -> float:
    return max(round(float(f"{estimate:.4g}"), 4), 0.0)


def _solution(terms_by_tree: list[Floats], claimed: Penalties) -> Penalties | None:
    """A node's G is −(w · (H + λ) + α · sign w), for its weight w, and is the sum of its children's.

    A leaf stores its w times the learning rate. So each split gives one equation in 1 / rate, λ / rate, λ and α.
    """
    terms = np.concatenate(terms_by_tree, axis=1)
    if not terms.size or _solves(terms, claimed):
        return claimed
    solution, *_ = np.linalg.lstsq(terms[:, :, 1:].sum(axis=0), -terms[:, :, 0].sum(axis=0))
    per_rate, lambda_per_rate, _, alpha = solution
    if terms.shape[1] <= len(solution) or per_rate <= 0:
        return None
    found = Penalties(_as_typed(1 / per_rate), _as_typed(lambda_per_rate / per_rate), _as_typed(alpha), claimed.cap)
    return found if found.learning_rate and _solves(terms, found) else None


def _terms(nodes: _Nodes, cap: float, shrunk_cap: float) -> Floats:
    """(3, splits, 5): for a split's node and its children, the constant and the factors of the four unknowns."""
    left, right, cover, w, shrunk = nodes
    of_node = np.column_stack([w * cover, shrunk * cover, shrunk, w, np.sign(w + shrunk)])
    splits = np.flatnonzero(left >= 0)
    # α hides a small G, and a cap hides a large one.
    shows_its_sum = (w + shrunk != 0) & (np.abs(w) < cap * (1 - 1e-6)) & (np.abs(shrunk) < shrunk_cap * (1 - 1e-6))
    splits = splits[shows_its_sum[np.array([splits, left[splits], right[splits]])].all(axis=0)]
    return np.array([-of_node[splits], of_node[left[splits]], of_node[right[splits]]])


def _solves(terms: Floats, penalties: Penalties) -> bool:
    rate, reg_lambda, alpha, _ = penalties
    gradients = terms @ [1, 1 / rate, reg_lambda / rate, reg_lambda, alpha]
    return bool((np.abs(gradients.sum(axis=0)) <= 1e-4 * np.abs(gradients).sum(axis=0)).all())
