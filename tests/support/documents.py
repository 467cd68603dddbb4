"""A run's document, before any format has it."""

from pytest import approx  # noqa: PT013

from tracer.api.resolve import run_method
from tracer.api.view_options import VIEW_OPTIONS
from tracer.document.display import Display
from tracer.lessons.plan import Plan, View, printed_plan, workbook_plan
from tracer.maths.notation import PLAIN
from tracer.trace.options import checked


def live_display(method, data, options, notation=PLAIN):
    result = run_method(method, data, options)
    plan = workbook_plan(result.lesson.live_size, View())
    assert plan.live, plan.why_not_live
    return Display(result.lesson.document(result.story, plan, figures=False, notation=notation))


def printed_display(method, data, options, figures=False, notation=PLAIN, **view):
    result = run_method(method, data, options)
    document = result.lesson.document(
        result.story, printed_plan(result.run, View(**checked(view, VIEW_OPTIONS))), figures, notation=notation
    )
    return Display(document, view.get("digits"), view.get("fractions", False))


def model_display(trace):
    """Whole, however big it is."""
    result = trace._result
    return Display(result.lesson.document(result.story, Plan(tuple(result.run.round_numbers)), figures=False))


def check_formulas_against_the_engine(display, within=1e-9):
    """Counts only the cells that have both. A cell without the engine's value would be compared with itself."""
    evaluator, compared = display.evaluator, 0
    for table in display.document.tables.values():
        for column in table.shown:
            for key, expected in zip(table.keys, () if column.values is None else column.values, strict=False):
                if (formula := column.formula_at(key)) and expected != "" and expected == expected:
                    found = evaluator.value(formula, key)
                    assert found == (
                        expected if isinstance(expected, str) else approx(expected, rel=within, abs=within)
                    ), (
                        table.key,
                        column.key,
                        key,
                    )
                    compared += 1
    return compared
