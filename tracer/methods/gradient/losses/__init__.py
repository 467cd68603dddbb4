"""The registry of losses. It holds each class's address and not the class, so that --help needs no numpy."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING, NamedTuple

from tracer.trace.options import Option, choice

if TYPE_CHECKING:
    from tracer.methods.gradient.losses.loss import Loss


class Entry(NamedTuple):
    address: str
    options: Sequence[Option] = ()  # the loss's own. One that takes a number sets the field of that name


_QUANTILE = Option(
    "quantile",
    "number",
    "Q",
    "The quantile that quantile loss fits; for Huber's, that of |y − F| which sets δ. Default: 0.9.",
    most=1,
    ends="()",
)
_LEAF_STEP = choice("leaf_step", "exact|newton", "A Poisson leaf's value: ln(Σy / Σμ), or Σr / Σμ. Default: exact.")

LOSSES = {
    "squared": Entry("numbers:Squared"),
    "absolute": Entry("numbers:Absolute"),
    "huber": Entry("numbers:Huber", [_QUANTILE]),
    "quantile": Entry("numbers:Quantile", [_QUANTILE]),
    "poisson": Entry("counts:Poisson", [_LEAF_STEP]),
    "log": Entry("classes:Log"),
    "exponential": Entry("classes:Exponential"),
    "softmax": Entry("classes:Softmax"),
}
LOSS_OPTIONS = {option.name: option for entry in LOSSES.values() for option in entry.options}
OTHER_NAMES = {  # as in R's gbm
    "gaussian": "squared",
    "laplace": "absolute",
    "bernoulli": "log",
    "deviance": "log",
    "adaboost": "exponential",
    "multinomial": "softmax",
}


def loss_named(name: str) -> "type[Loss]":
    return resolve_name(f"{__name__}.{LOSSES[name].address}")  # type: ignore[no-any-return]


def parameters_of(name: str) -> list[Option]:
    """The options of a loss that a workbook's reader can edit. A loss that only fitted models have has none."""
    options = LOSSES[name].options if name in LOSSES else ()
    return [option for option in options if option.kind == "number"]
