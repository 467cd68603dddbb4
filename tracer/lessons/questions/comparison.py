"""What does an option do? Runs that differ in that one option, side by side."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tracer.document.figures import Chart, Figure, Line, Plot
from tracer.document.handles import Columns
from tracer.document.model import LINES_OF_AN_EXCERPT, Column, Kind, Section, Table, step
from tracer.document.staging import Exhibit, Staging
from tracer.lessons.context import Context
from tracer.lessons.figures.model import first_plot
from tracer.lessons.lesson import Lesson
from tracer.lessons.row_set import SET_NAMES
from tracer.maths.expr import lift
from tracer.trace.metrics import SAME_LOSS, Metric
from tracer.trace.options import Option
from tracer.trace.run import AnyRun, Chunk
from tracer.trace.tidy import chunks

_RUNS, _CURVES = Columns("compare"), Columns("compare.rounds")
_PANELS_A_ROW = 3


@dataclass(frozen=True, eq=False)
class Comparison:
    option: Option
    lessons: Mapping[Any, Lesson]  # by the option's value

    @property
    def _runs(self) -> list[AnyRun]:
        return [lesson.run for lesson in self.lessons.values()]

    @property
    def _labels(self) -> list[str]:
        return [self.option.words(value)[-1] for value in self.lessons]

    @property
    def _name(self) -> str:
        return self.option.name.replace("_", " ")

    @cached_property
    def _metric(self) -> Metric:
        """The main one, unless the runs disagree on that."""
        shared = set.intersection(*({metric.key for _, metric in run.metric_columns} for run in self._runs))
        first = self._runs[0]
        return next(metric for metric in (first.main_metric, *first.metrics()) if metric.key in shared)

    def chunks(self) -> Iterator[Chunk]:
        """Each run's summary, in the columns that all have."""
        summaries = [next(chunks(run, "summary", None)) for run in self._runs]
        for value, summary in zip(self.lessons, summaries, strict=True):
            values = np.full(len(summary["round"]), value, dtype=object if isinstance(value, str) else None)
            yield {self.option.name: values} | {
                name: own for name, own in summary.items() if all(name in other for other in summaries)
            }

    def _curve(self, run: AnyRun, rows: str) -> dict[int, float]:
        return {number: own[f"{rows}_{self._metric.key}"] for number, own in run.metrics_by_round.items()}

    def section(self, context: Context) -> Section:
        fits = self._fits_figure(context) if context.figures else None
        curves = self._curves_figure(context) if context.figures else None
        series = {f"run{index}": f"{self._name} {label}" for index, label in enumerate(self._labels)}
        chart = Chart(f"{self._metric.name} by round", _CURVES.table, "round", series, "line", self._metric.name)
        headline = f"The same run with {self._name} {' and '.join(self._labels)}."
        conclusion = self._conclusion(context)
        runs = Staging(
            f"Only the {self._name} differs",
            sentence=headline,
            notes="Ask the room which they expect to do best on new rows, before the next screen.",
            figures=[fits],
        )
        by_round = Staging(
            f"Which {self._name} does best?",
            sentence=f"Each line is the {self._metric.name} of one run, after each round.",
            notes="Compare the runs early on, and then at the end.",
            exhibit=Exhibit(_RUNS.table, left_out=["mishap", "stop"], spare=[["best"], ["rounds"]]),
            figures=[curves],
            figure_leads=True,
            conclusion=conclusion,
        )
        steps = [
            step("compare/fits", fits).staged(runs),
            step("compare/curves", self._runs_table(context), self._curves_table(context), curves, chart).staged(
                by_round
            ),
        ]
        return Section("compare", "Side by side", steps if fits else steps[1:], lift(f"{headline} {conclusion}"))

    def _conclusion(self, context: Context) -> str:
        rows, metric = list(context.data.row_sets)[-1], self._metric
        runs = dict(zip(self._labels, self._runs, strict=True))
        ends = {label: self._curve(run, rows)[run.final_round] for label, run in runs.items() if run.metrics_by_round}
        if not ends:
            return "None of them keeps a round."
        least = min(map(metric.as_loss, ends.values()))
        best = [label for label, end in ends.items() if metric.as_loss(end) <= least * (1 + SAME_LOSS)]
        measure = f"{SET_NAMES[rows].lower()} {metric.name}, {context.number_text(ends[best[0]])}"
        conclusion = f"With {self._name} {' or '.join(best)}, the run ends with the best {measure}."
        if len(best) == len(runs):
            conclusion = f"Every run ends with the same {measure}."
        elif not context.data.held_out:
            conclusion += " Only held-out rows could tell which does best on new ones."
        if troubled := [label for label, run in runs.items() if run.mishap]:
            conclusion += (
                f" With {', '.join(troubled)} the steps are too long at that learning rate, and the loss rises."
            )
        return conclusion

    def _runs_table(self, context: Context) -> Table:
        runs, metric = self._runs, self._metric
        columns = [
            Column(_RUNS["value"], self._name.capitalize(), self._labels, kind=Kind.TEXT),
            Column(_RUNS["rounds"], "Rounds kept", [run.final_round for run in runs], kind=Kind.COUNT),
        ]
        if any(run.stop_reason != "rounds" for run in runs):
            columns.append(Column(_RUNS["stop"], "Stop reason", [run.stop_reason for run in runs], kind=Kind.TEXT))
        for rows in context.data.row_sets:
            last = [self._curve(run, rows).get(run.final_round, "") for run in runs]
            columns.append(Column(_RUNS[rows], f"{SET_NAMES[rows]} {metric.name}", last))
        if context.data.held_out:
            best = ["" if run.best_round is None else run.best_round for run in runs]
            columns.append(Column(_RUNS["best"], "Best round", best, kind=Kind.COUNT))
        if any(run.mishap for run in runs):
            columns.append(Column(_RUNS["mishap"], "Remark", [run.mishap for run in runs], kind=Kind.TEXT))
        sentence = lift(f"Each line is a whole run. They differ only in {self._name}.")
        return Table(
            _RUNS.table, "Where each run ends", columns, range(1, len(runs) + 1), sentence=sentence, topic="compare"
        )

    def _curves_table(self, context: Context) -> Table:
        rows = list(context.data.row_sets)[-1]
        curves, what = [self._curve(run, rows) for run in self._runs], f"{SET_NAMES[rows].lower()} {self._metric.name}"
        numbers = sorted({number for curve in curves for number in curve})
        columns = [Column(_CURVES["round"], "Round", numbers, kind=Kind.COUNT)]
        for index, (label, curve) in enumerate(zip(self._labels, curves, strict=True)):
            values = [curve.get(number, "") for number in numbers]
            columns.append(Column(_CURVES[f"run{index}"], label, values, group=self._name.capitalize()))
        spread = np.linspace(0, len(numbers) - 1, min(len(numbers), LINES_OF_AN_EXCERPT)).astype(int)
        return Table(
            _CURVES.table,
            "Round by round",
            columns,
            numbers,
            sentence=lift(f"Each run's {what} after each round."),
            foremost=[numbers[place] for place in spread],
            lines_are="rounds",
            topic="compare",
        )

    def _curves_figure(self, context: Context) -> Figure | None:
        plots, name = [], self._metric.name
        for rows in context.data.row_sets:
            curves = zip(self._labels, (self._curve(run, rows) for run in self._runs), strict=True)
            layers = [
                Line(
                    np.array(list(curve)),
                    np.array(list(curve.values())),
                    tone,
                    f"{self._name} {label}",
                    len(curve) <= 15,
                )
                for tone, (label, curve) in enumerate(curves)
                if curve
            ]
            plots += (
                [Plot("round", name, layers, whole_x=True, title=f"{SET_NAMES[rows].lower()} rows")] if layers else []
            )
        return (
            Figure("compare", f"The {name} under each {self._name}", f"The {name} after each round.", plots)
            if plots
            else None
        )

    def _fits_figure(self, context: Context) -> Figure | None:
        plots, description = [], ""
        for label, lesson in zip(self._labels, self.lessons.values(), strict=True):
            if figure := lesson.fit_figure(lesson.context(context.plan, True, context.digits, context.notation)):
                plots.append(first_plot(figure, f"{self._name} {label}"))
                description = figure.description
        title, rows = f"The final ensemble under each {self._name}", 1 if len(plots) <= _PANELS_A_ROW else 2
        return Figure("fits", title, description, plots, rows=rows) if plots else None
