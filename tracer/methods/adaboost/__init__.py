"""AdaBoost. Start with loop.py; its tables are in round_tables.py.

This file has only the command and its options, and imports the rest late, so that --help is quick.
"""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from tracer.trace.method import Method
from tracer.trace.options import ROUNDS, Options, choice, rate_option, tree_options

if TYPE_CHECKING:
    from tracer.data.dataset import Dataset
    from tracer.data.target import Task
    from tracer.methods.adaboost.run import AdaRun
    from tracer.sheets.lesson import Lesson

RATE = rate_option("Multiplies every α. Default: 1.", most=10)


class AdaBoost(Method["Lesson"]):
    name, default_example = "adaboost", "textbook"
    help = """Trace AdaBoost.

    FILE is a text, workbook or ARFF table, or - for standard input. Without it, the textbook's ten rows are
    traced as the book does it.

    \b
      tracer adaboost
      tracer adaboost data.csv --target sick --rounds 5 -o trace.xlsx -o trace.html
      tracer adaboost --convention standard --fractions -o -
    """
    model_options = (
        ROUNDS,
        RATE,
        *tree_options(default_depth="1, a stump"),
        choice(
            "convention",
            "standard|textbook|sklearn",
            "Whose AdaBoost. Default: standard, or sklearn for three or more classes.",
        ),
        choice("criterion", "error|gini|entropy", "How splits are scored. Default: the convention's."),
        choice("log_base", "e|10|2", "The logarithm in α. Default: the convention's.", {str(math.e): "e"}),
    )

    def task(self, options: Options) -> Task:
        from tracer.data.target import Task

        return Task("classes", "AdaBoost", otherwise="tracer gbm")

    def run(self, data: Dataset, options: Options) -> AdaRun:
        from tracer.methods.adaboost.run import new_run

        return new_run(data, options)

    def lesson(self, run: AdaRun) -> Lesson:
        from tracer.methods.adaboost.lesson import lesson_for

        return lesson_for(run)
