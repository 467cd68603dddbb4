"""A model's class weights become its rows' weights, as they did in its fit."""

from dataclasses import replace

import numpy as np

from tracer.importers.evidence import Evidence
from tracer.importers.fitted import ClassWeights
from tracer.importers.opening import Opened


def with_class_weights(opened: Opened) -> Opened:
    """Unless the user's own weights have them already."""
    if not opened.model.class_weights:
        return opened
    weighted = opened
    for class_weights in opened.model.class_weights:
        weighted = _weighted(weighted, class_weights)
    if opened.data.train.weight is None:
        return weighted
    return min(opened, weighted, key=lambda own: (bool(Evidence(own).doubts()), not Evidence(own).gives_its_values))


def _weighted(opened: Opened, class_weights: ClassWeights) -> Opened:
    model, data, train = opened.model, opened.data, opened.data.train
    if model.start is None and not class_weights.move_the_start:
        model = replace(model, options={**model.options, "init": float(np.average(train.y, weights=train.weight))})
    classes = np.array(opened.order)[train.y]  # as the model numbers them
    weight = class_weights.from_counts(np.bincount(classes).astype(float))[classes]
    train = replace(train, weight=weight if train.weight is None else weight * train.weight)
    note = f"Each row is weighted by its class, as the model's {class_weights.name} says."
    data = replace(data, train=train, weight_column=data.weight_column or "class weight", notes=(*data.notes, note))
    return replace(opened, model=model, data=data)
