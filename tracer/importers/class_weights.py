"""A model's class weights become its rows' weights, as they did in its fit."""

from dataclasses import replace

import numpy as np

from tracer.data.dataset import Floats
from tracer.importers.evidence import Evidence
from tracer.importers.opening import Opened

_LEAST = 1e-20  # for a class of no weight, whose start would be infinite


def with_class_weights(opened: Opened) -> Opened:
    """The user's own weights may have them already. The model's first leaves show whether they do."""
    if not opened.model.class_weights:
        return opened
    given, weighted = opened.data.train.weight, _weighted(opened, opened.data.train.weight)
    if given is not None:
        already = _weighted(opened, given / np.prod(_factors(opened), axis=0))
        if Evidence(already).misfit < Evidence(weighted).misfit:
            return replace(opened, model=already.model)
    names = " and ".join(own.name for own in opened.model.class_weights)
    note = f"Each row is weighted by its class, following the model's {names}. Metrics leave that weight out."
    data = weighted.data
    data = replace(data, weight_column=data.weight_column or "class weight", notes=(*data.notes, note))
    return replace(weighted, data=data)


def _factors(opened: Opened) -> list[Floats]:
    """By each of the model's settings, and by row."""
    y = opened.data.train.y
    # As the model numbers them. To a regressor, the positive rows are those whose target is 1.
    classes = np.array(opened.order)[y] if opened.model.classes else (y == 1).astype(np.intp)
    counts = np.bincount(classes).astype(float)
    return [np.maximum(own.from_counts(counts), _LEAST)[classes] for own in opened.model.class_weights]


def _weighted(opened: Opened, own_weight: Floats | None) -> Opened:
    model, train = opened.model, opened.data.train
    weight = own = np.ones(len(train)) if own_weight is None else own_weight
    for setting, factor in zip(model.class_weights, _factors(opened), strict=True):
        if model.start is None and not setting.move_the_start:
            model = replace(model, options={**model.options, "init": float(np.average(train.y, weights=weight))})
        weight = weight * factor
    train = replace(train, weight=weight, weight_without_class=own)
    return replace(opened, model=model, data=replace(opened.data, train=train))
