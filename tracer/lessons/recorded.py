"""Shows what a fitted model's library recorded: in the summary of the rounds, and beside our own curves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tracer.document.figures import Figure, Layer, Line, Plot, Points
from tracer.document.model import LINES_OF_AN_EXCERPT, Column, Kind, Table
from tracer.errors import counted
from tracer.lessons.handles import SUMMARY
from tracer.lessons.rule_text import visible
from tracer.maths.expr import Expr, Ref, join, lift
from tracer.maths.numbers import places_to_tell_apart
from tracer.trace.record import Curve, Record
from tracer.trace.run import AnyRun

_MOST_DOTTED = 30  # rounds
_OUR_TONES = 2  # of the training and the held-out rows, with which it may share a legend


def recorded_cell(record: Record, curve: Curve) -> Ref:
    return SUMMARY[f"recorded{record.curves.index(curve) + 1}"]


def with_the_record(run: AnyRun, summary: Table) -> Table:
    """A round whose trees the library threw away gets a line too, with only the library's figures in it."""
    record = run.settings.record
    if not record.curves and not run.goes_by_its_record:
        return summary
    later = range(summary.keys[-1] + 1, record.last_round + 1)
    numbers = [*summary.keys, *later]
    rounds, *others = summary.columns
    columns = [replace(rounds, values=numbers)]
    columns += [own if own.values is None else replace(own, values=[*own.values, *[""] * len(later)]) for own in others]
    marks = [own for own in columns if own.kind is Kind.MARK]
    columns = [own for own in columns if own not in marks] + [_column(record, own, numbers) for own in record.curves]

    sentence, foremost = summary.sentence or lift(""), summary.foremost
    if run.goes_by_its_record and (best := record.best) is not None:
        after = "not kept" if record.keeps_best else ""
        values = ["" if number < best else "best" if number == best else after for number in numbers]
        marks = [Column(SUMMARY.mark, "", values, kind=Kind.MARK)]
        sentence = join(sentence, _why_best(record, thrown_away=len(later)))
        foremost = sorted(sorted(numbers, key=lambda number: abs(number - best))[:LINES_OF_AN_EXCERPT])
    return replace(
        summary, columns=[*columns, *marks], keys=numbers, slots=numbers, sentence=sentence, foremost=foremost
    )


def _column(record: Record, curve: Curve, numbers: Sequence[int]) -> Column:
    places = None
    if curve is record.watched and record.best is not None and np.isfinite(best := curve.at([record.best])[0]):
        places = places_to_tell_apart(best, curve.values[np.isfinite(curve.values)].tolist())
    return Column(recorded_cell(record, curve), visible(curve.name), curve.at(numbers), group="Recorded", places=places)


def _why_best(record: Record, thrown_away: int) -> str:
    why = f" Round {record.best} does best on {visible(record.best_by)}."
    if record.keeps_best:
        why += " The model ends there; any later round was tried, and is not kept."
    if thrown_away:
        why += f" The library threw away the trees of the last {counted(thrown_away, 'round')}."
    return why


def recorded_finding(record: Record) -> Expr:
    """A screen's heading."""
    if record.watched is None or record.best is None:
        return lift(f"The library found round {record.best} the best")
    value = recorded_cell(record, record.watched).at(record.best)
    return join(f"The {visible(record.watched.name)} is best at round {record.best}: ", value)


def curves_to_draw(record: Record) -> list[Curve]:
    """Those of one metric, since another would need an axis of its own."""
    drawable = [curve for curve in record.curves if np.isfinite(curve.values).any()]
    return [curve for curve in drawable if curve.metric == (record.watched or drawable[-1]).metric]


def recorded_plot(record: Record, curves: Sequence[Curve]) -> Plot:
    layers: list[Layer] = []
    for tone, curve in enumerate(curves[::-1], start=_OUR_TONES):
        is_known = np.isfinite(curve.values)
        is_dotted = len(curve.values) <= _MOST_DOTTED
        layers.append(Line(curve.rounds[is_known], curve.values[is_known], tone, visible(curve.rows), is_dotted))
    if (watched := record.watched) in curves and watched and record.best is not None:
        is_best = (watched.rounds == record.best) & np.isfinite(watched.values)
        is_later = (watched.rounds > record.best) & np.isfinite(watched.values)
        if record.keeps_best and is_later.any():
            layers.append(Points(watched.rounds[is_later], watched.values[is_later], "quiet", "tried, not kept"))
        layers.append(Points(watched.rounds[is_best], watched.values[is_best], "chosen", f"best: round {record.best}"))
    return Plot("round", visible(curves[0].metric), layers, whole_x=True)


def recorded_figure(record: Record) -> Figure | None:
    """For a screen, which has room for only one panel."""
    if not (curves := curves_to_draw(record)):
        return None
    plot = recorded_plot(record, curves)
    description = f"The {plot.y_label} that the library recorded while it fitted the model."
    return Figure("curves", f"The recorded {plot.y_label} by round", description, [plot])
