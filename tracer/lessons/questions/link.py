"""The last step to one row's prediction: its score becomes a probability, or a mean count."""

import numpy as np

from tracer.data.dataset import Floats
from tracer.document.figures import Bars, Figure, Layer, Line, Plot, Points
from tracer.document.handles import Columns
from tracer.document.model import Column, Kind, Step, Table, facts, step
from tracer.document.staging import Exhibit, Staging
from tracer.lessons.context import Context
from tracer.lessons.questions.waterfalls import class_name
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import lift

_OWN = Columns("link")
_MOST_CLASSES_WORKED, _MOST_BARS = 12, 10
_CURVE_POINTS = 101


def link_step(context: Context, row: str, score: Floats, base: Floats) -> Step | None:
    """None where the score is the prediction itself."""
    cell = _OWN["score"].called(sym.final_score)
    if score.ndim == 1 and context.run.link_formulas([cell])[0] is cell:
        return None
    if score.ndim > 1:
        table, figure = _table_of_classes(context, row, score), _bars(context, row, score)
    else:
        table, figure = _table(context, row, score), _curve(context, row, score, base)
    staging = Staging(
        table.title,
        sentence=table.sentence or "",
        notes="Ask whether the same contribution would change the prediction as much for a row with another score.",
        exhibit=Exhibit(table.key) if score.ndim > 1 else None,
        figures=[figure if context.figures else None],
        given=table.worked,
    )
    return step("explain/link", table, *staging.figures).staged(staging)


def _name(context: Context) -> str:
    return f"probability of {class_name(context, 1)}" if context.labels else "prediction"


def _linked(context: Context, score: Floats) -> Floats:
    return context.run.probabilities(score)[1] if context.labels else context.run.predictions(score)


def _table(context: Context, row: str, score: Floats) -> Table:
    score_cell = _OWN["score"].called(sym.final_score)
    result = _OWN["result"].called(sym.probability if context.labels else sym.mean_count)
    [formula] = context.run.link_formulas([score_cell])
    name = _name(context)
    columns = [
        Column(score_cell, "Score", score),
        Column(result, name[0].upper() + name[1:], _linked(context, score), formula),
    ]
    return facts(
        _OWN.table,
        f"From the score of {row} to its {'probability' if context.labels else 'prediction'}",
        columns,
        sentence=lift(f"The contributions add up on the scale of the score. A curve turns that into the {name}."),
        method=[equation(columns[1].symbol, formula)],
        worked=[result.at(1)],
    )


def _curve(context: Context, row: str, score: Floats, base: Floats) -> Figure:
    low, high = sorted([score[0], base[0]])
    if context.labels:  # both bends of the S
        reach = 1.3 * max(-low, high, 2)
        x = np.linspace(-reach, reach, _CURVE_POINTS)
    else:
        x = np.linspace(low - 0.5, high + 0.5, _CURVE_POINTS)
    result = _linked(context, score)
    layers: list[Layer] = [
        Line(x, _linked(context, x), 0),
        Line(np.array([score[0], score[0], x[0]]), np.array([0, result[0], result[0]]), "quiet"),
        Points(base, _linked(context, base), "ink", "the base value", size=1.5),
        Points(score, result, "chosen", row),
    ]
    plot = Plot("score", _name(context), layers, y_range=(0, 1) if context.labels else None)
    description = f"The curve gives the {_name(context)} for each score. The star is {row}."
    return Figure("link", f"From the score of {row} to its {_name(context)}", description, [plot])


def _table_of_classes(context: Context, row: str, score: Floats) -> Table:
    names, probabilities = context.class_names, context.run.probabilities(score)[:, 0]
    keys = range(1, len(names) + 1)
    scores = [_OWN["score"].at(key).called(sym.final_score.of_class(names[key - 1])) for key in keys]
    is_worked = len(names) <= _MOST_CLASSES_WORKED
    formulas = dict(zip(keys, context.run.link_formulas(scores), strict=True)) if is_worked else {}
    result, leader = _OWN["result"].called(sym.probability), int(context.run.predictions(score)[0])
    columns = [
        Column(_OWN["class"], "Class", context.labels, kind=Kind.LABEL),
        Column(_OWN["score"].called(sym.final_score), "Score", score[:, 0]),
        Column(result, "Probability", probabilities, formulas),
        Column(_OWN["mark"], "", ["chosen" * (key == leader + 1) for key in keys], kind=Kind.MARK),
    ]
    return Table(
        _OWN.table,
        f"From the scores of {row} to its probabilities",
        columns,
        keys,
        sentence=lift("Each class has a score of its own. The softmax turns them into probabilities that add up to 1."),
        worked=[result.at(leader + 1)],
        foremost=(np.argsort(-probabilities, kind="stable") + 1).tolist(),
        lines_are="classes",
    )


def _bars(context: Context, row: str, score: Floats) -> Figure:
    probabilities = context.run.probabilities(score)[:, 0]
    codes = np.sort(np.argsort(-probabilities, kind="stable")[:_MOST_BARS])
    places = np.arange(len(codes))
    bars = Bars(places, np.zeros(len(codes)), probabilities[codes], 0)
    plot = Plot("class", "probability", [bars], x_names=[context.class_names[code] for code in codes], y_range=(0, 1))
    which = "each class" if len(codes) == len(probabilities) else f"the {len(codes)} likeliest classes"
    return Figure("link", f"The probabilities of {row}", f"The probability of {which}.", [plot])
