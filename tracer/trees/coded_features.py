"""Features coded once for the whole run, so that no round has to sort values again."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tracer.data.dataset import Floats, Ints

_ROWS_A_COMBINATION = 25  # with fewer, a bundle would save too little


class CodedFeature:
    """`values` are the distinct values in order, and `codes` each row's position among them."""

    def __init__(self, column: Floats, categorical: bool) -> None:
        self.categorical = categorical
        self.bundle: Bundle | None = None
        low, high = column.min(), column.max()
        if high - low < 4 * len(column) and (np.rint(column) == column).all():
            present, self.codes = distinct((column - low).astype(np.intp))
            self.values: Floats = present + low
        else:
            self.order = np.argsort(column)
            ranked = column.take(self.order)
            is_new = np.concatenate(([True], ranked[1:] != ranked[:-1]))
            self.values = ranked[is_new]
            self.codes = np.empty(len(column), dtype=np.intp)
            self.codes[self.order] = np.cumsum(is_new) - 1

    @cached_property
    def order(self) -> Ints:
        # numpy sorts 8 and 16 bits by radix.
        return np.argsort(self.codes.astype(np.min_scalar_type(len(self.values))), kind="stable")

    @cached_property
    def ranked_codes(self) -> NDArray[np.int32]:
        return self.codes.take(self.order).astype(np.int32)


@dataclass(frozen=True, eq=False)
class Bundle:
    """Few-valued features, coded by the combinations of their values that occur. One pass over the rows serves all."""

    codes: Ints  # each row's combination
    size: int
    members: dict[CodedFeature, Ints]  # by combination, the feature's own code


def bundle_up(features: Sequence[CodedFeature]) -> None:
    most = len(features[0].codes) // _ROWS_A_COMBINATION
    bundles: list[Bundle] = []
    for feature in sorted(features, key=lambda feature: len(feature.values)):
        width = len(feature.values)
        if width > most:
            break
        if bundles and bundles[-1].size * width < 100 * most:
            present, codes = distinct(bundles[-1].codes * width + feature.codes)
            if len(present) <= most:
                members = {member: own[present // width] for member, own in bundles[-1].members.items()}
                bundles[-1] = Bundle(codes, len(present), members | {feature: present % width})
                continue
        bundles.append(Bundle(feature.codes, width, {feature: np.arange(width)}))
    for bundle in bundles:
        for member in bundle.members if len(bundle.members) > 1 else ():
            member.bundle = bundle


def distinct(numbers: Ints) -> tuple[Ints, Ints]:
    """As np.unique with its inverse, but without sorting, for small whole numbers."""
    occurs = np.zeros(numbers.max() + 1, dtype=bool)
    occurs[numbers] = True
    present, position = np.flatnonzero(occurs), np.empty(len(occurs), dtype=np.intp)
    position[present] = np.arange(len(present))
    return present, position.take(numbers)
