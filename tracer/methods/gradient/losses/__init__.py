"""The registry of losses. It holds each class's address and not the class, so that --help needs no numpy."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tracer.methods.gradient.losses.loss import Loss

LOSSES = {
    "squared": "numbers:Squared",
    "absolute": "numbers:Absolute",
    "huber": "numbers:Huber",
    "quantile": "numbers:Quantile",
    "poisson": "counts:Poisson",
    "log": "classes:Log",
    "exponential": "classes:Exponential",
    "softmax": "classes:Softmax",
}
OTHER_NAMES = {  # as in R's gbm
    "gaussian": "squared",
    "laplace": "absolute",
    "bernoulli": "log",
    "deviance": "log",
    "adaboost": "exponential",
    "multinomial": "softmax",
}


def loss_named(name: str) -> "type[Loss]":
    return resolve_name(f"{__name__}.{LOSSES[name]}")  # type: ignore[no-any-return]
