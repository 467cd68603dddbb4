"""Gradient boosting's own figure: a tree's fit to the residuals, beside the ensemble's to the target."""

from dataclasses import replace

from tracer.document.figures import Branch, Figure, Layer
from tracer.methods.gradient.losses.loss import Loss
from tracer.methods.gradient.rounds import WorkedGradientRound
from tracer.sheets.context import Context
from tracer.sheets.model_figures import FitScale, model_figure, row_points, sampled_rows, staircase


def prediction_scale(context: Context, loss: Loss) -> FitScale:
    label = f"probability of {context.class_names[1]}" if context.labels else context.target_name
    return FitScale(label, loss.inverse_link, context.target_name)


def fit_figure(context: Context, loss: Loss, kept: WorkedGradientRound | None) -> Figure | None:
    if kept is None:
        return None
    figure = model_figure(context, kept.round.number, prediction_scale(context, loss))
    if figure is None or figure.topic != "fit" or isinstance(figure.content, Branch):
        return figure
    (rows, remark), (member,), (ensemble,) = sampled_rows(context), kept.round.members, figure.content
    layers: list[Layer] = [
        row_points(rows, kept.fits[0].goal.target[rows.index], "residuals"),
        staircase(rows, kept.round.number, lambda x: member.values[member.tree.leaves(x)], 1, "this tree"),
    ]
    tree = replace(ensemble, title="This tree's fit to the residuals", y_label="residual", layers=layers)
    description = (
        "Left, the residuals and the tree that is fitted to them. Right, the ensemble once that tree is added."
    )
    return replace(
        figure, description=description + remark, content=[tree, replace(ensemble, title="The ensemble's fit")]
    )
