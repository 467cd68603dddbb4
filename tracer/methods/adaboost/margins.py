"""Why does AdaBoost work? The bound on its training error, and its rows' margins (Schapire and Freund, 2012)."""

from collections.abc import Mapping

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.figures import Cut, Figure, Layer, Line, Plot
from tracer.document.handles import Columns
from tracer.document.model import Column, Kind, Section, Table, step
from tracer.document.staging import Exhibit, Staging
from tracer.errors import TracerError
from tracer.lessons.context import Context
from tracer.lessons.row_set import training_rows
from tracer.lessons.staging.exhibits import rows_exhibit
from tracer.lessons.staging.frame import LEAST_CURVE
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import guard, join, lift, total
from tracer.maths.functions import ABS, EXP, SQRT
from tracer.methods.adaboost.figures import errors_figure
from tracer.methods.adaboost.handles import weight_cells
from tracer.methods.adaboost.run import AdaRun
from tracer.trace.metrics import PredictionColumns

_BOUND, _MARGINS = Columns("bound"), PredictionColumns("margins")
_MOST_CURVES, _MOST_STEPS = 5, 300


def margin_section(context: Context, run: AdaRun) -> Section:
    if not run.accepted:
        raise TracerError("No learner was kept, so there are no margins to show.")
    y, counted = run.data.train.y, run.data.train.counted
    drawn = set(np.geomspace(1, len(run.accepted), _MOST_CURVES).round().astype(int).tolist())
    curves, least, median = {}, [], []
    for worked in (worked for worked in run.replay() if worked.round.kept):
        margins = worked.margins(y)
        ranked = np.sort(margins if counted is None else margins[counted])
        least.append(ranked[0])
        median.append(np.median(ranked))
        if worked.round.number in drawn:
            curves[worked.round.number] = ranked
        if worked.round.number == run.final_round:
            final = margins

    spread = [
        Column(_BOUND["least"], "least", least, group="Margin"),
        Column(_BOUND["median"], "median", median, group="Margin"),
    ]
    rounds, rows = _round_table(context, run, spread), _row_table(context, run, final)
    bound = errors_figure(context, run) if len(context.labels) == 2 else None
    distribution = _distribution_figure(context, curves)
    headline = f"In the final model the least margin is {context.number_text(least[run.final_round - 1])}."
    by_round = Staging(
        "The training error stays under its bound" if len(context.labels) == 2 else "The margins, round by round",
        sentence=rounds.sentence or "",
        notes="Ask what happens to the bound if every learner is a little better than chance.",
        exhibit=Exhibit(rounds.key, spare=[["median"], ["error"], ["least"]]),
        figures=[bound if len(run.accepted) >= LEAST_CURVE else None],
    )
    by_row = Staging(
        "A row's margin says how sure the vote is",
        sentence=rows.sentence or "",
        notes="Point to the left end of each curve: boosting works hardest on the least margins.",
        exhibit=rows_exhibit(rows, ()),
        figures=[distribution],
        conclusion=headline,
    )
    steps = [
        step("margins/bound", rounds, bound).staged(by_round),
        step("margins/rows", rows, distribution).staged(by_row),
    ]
    return Section("margins", "Why it works", steps, lift(headline))


def _training_errors(run: AdaRun) -> Floats:
    return np.array([1 - own["train_accuracy"] for own in run.metrics_by_round.values()])


def _bound_columns(context: Context, run: AdaRun) -> list[Column]:
    is_samme = run.settings.convention.samme  # whose learner weight is twice the one that the bound is about
    missed = _BOUND["missed"].called(sym.rows * sym.error if run.settings.divides_error else sym.error)
    alpha = _BOUND["alpha"].called(sym.alpha)
    Z = _BOUND["Z"].called(sym.halved_normalizer if is_samme else sym.normalizer)
    bound = _BOUND["bound"].called("bound")
    exponent = alpha / 2 if is_samme else alpha
    formula = guard(missed > 0, (1 - missed) * EXP(-exponent) + missed * EXP(exponent), EXP(-exponent))
    products = {record.number: bound.above * Z for record in run.accepted} | {1: Z}
    return [
        Column(missed, "Weight missed", run.weights_missed, working=True),
        Column(alpha, "Learner's weight", run.summary_columns()["alpha"], working=True),
        Column(Z, context.text("Normalizer ", Z), run.normalizers, formula),
        Column(bound, "Bound", run.normalizers.cumprod(), products),
    ]


def _round_table(context: Context, run: AdaRun, spread: list[Column]) -> Table:
    numbers, own = [record.number for record in run.accepted], _BOUND
    columns = [
        Column(own["round"], "Round", numbers, kind=Kind.COUNT),
        Column(own["error"], "Learner's error", [record.error for record in run.accepted]),
        Column(own["training"], "Training error", _training_errors(run)),
    ]
    sentence = "The margins can go on growing after the training error has stopped falling."
    method = []
    if len(context.labels) == 2:
        *given, normalizer, bound = _bound_columns(context, run)
        columns[2:2] = [*given, normalizer, bound]
        sentence = "The training error can never exceed the product of the normalizers"
        sentence += ", and each of those is below 1." if (run.normalizers < 1).all() else "."
        missed = given[0].handle
        method = [normalizer.equation, join("At best ", equation(normalizer.handle, 2 * SQRT(missed * (1 - missed))))]
    return Table(
        own.table,
        "The training error and the margins",
        columns + spread,
        numbers,
        sentence=lift(sentence),
        method=method,
        foremost=[*numbers[:5], *numbers[5:][-3:]],
        lines_are="rounds",
        topic="margins",
    )


def _row_table(context: Context, run: AdaRun, margins: Floats) -> Table:
    rows = training_rows(context).limited(context.plan.rows, -margins, "of the rest with the least margin")
    lead = _MARGINS["lead"].called("its own class's vote less the largest other")
    if len(context.labels) == 2:
        lead = lead.called(weight_cells(1).sign * sym.final_score)
    votes = _MARGINS["votes"].called(total(ABS(sym.alpha), sym.each_round))
    all_votes = run.ensemble[-1].alpha_sum if run.ensemble else 0
    margin = Column(_MARGINS["margin"].called("margin"), "Margin", margins[rows.index], lead / votes)
    columns = [
        *rows.copied_columns(_MARGINS.table),
        Column(lead, "Lead", margins[rows.index] * all_votes, working=True),
        Column(votes, "All the votes", [all_votes] * len(rows.index), working=True),
        margin,
    ]
    return rows.table(
        _MARGINS.table,
        "Each row's margin",
        columns,
        sentence=lift("A margin of 1 is a unanimous right vote, and one below 0 is a wrong one."),
        method=[margin.equation],
        topic="margins",
    )


def _distribution_figure(context: Context, curves: Mapping[int, Floats]) -> Figure | None:
    if not context.figures:
        return None
    layers: list[Layer] = []
    for tone, (number, ranked) in enumerate(curves.items()):
        margins = np.unique(ranked[np.linspace(0, len(ranked) - 1, min(len(ranked), _MOST_STEPS)).astype(int)])
        shares = np.append(0, np.searchsorted(ranked, margins, side="right") / len(ranked))
        layers.append(Line(np.repeat([-1, *margins, 1], 2)[1:-1], np.repeat(shares, 2), tone, f"round {number}"))
    plot = Plot("margin", "share of rows at or below it", [*layers, Cut("x", 0, "")])
    description = "A curve that lies further right has larger margins. Rows left of the dashed line are missed."
    return Figure("margins", "The margins' distribution", description, [plot])
