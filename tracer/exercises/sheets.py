"""A problem's worksheet and key: its lesson's cells, gathered on one page, and blanked or filled in."""

from collections.abc import Sequence
from dataclasses import replace

from tracer.document.arithmetic import Arithmetic
from tracer.document.display import Display
from tracer.document.expr import If, Pick, Ref
from tracer.document.form import Blank, Field, Form, FormTable
from tracer.document.model import Cell
from tracer.document.numbers import Precision, without_trailing_zeros
from tracer.errors import counted
from tracer.exercises.problem import Problem, Question
from tracer.exercises.rounding import PLACES, Leeway, tolerance
from tracer.sheets.rule_text import rule_openings, visible

STUDENT, CODE = "tracer_student", "tracer_problem"  # defined names, which every later release must go on reading
_MOST_EXACT_DIGITS, _MOST_WORKED = 6, 13


def number_text(number: float) -> str:
    return without_trailing_zeros(Precision(PLACES).text(number))


def worksheet(problem: Problem, checks_itself: bool) -> Form:
    def emptied(blank: Blank) -> Blank:
        """All that is left to tell is whether the answer is text."""
        return Blank(blank.name, "", choices=[""] * bool(blank.choices))

    return _with_tolerances(problem) if checks_itself else _form(problem).with_blanks(emptied)


def _with_tolerances(problem: Problem) -> Form:
    """Marking against the key alone must allow for all the rounding that came before."""
    questions = {own.name: own for own in problem.questions}
    leeway = Leeway(problem.document, problem.display.evaluator)

    def with_tolerance(blank: Blank) -> Blank:
        if not isinstance(blank.answer, float):
            return blank
        question = questions[blank.name]
        return replace(blank, tolerance=tolerance(blank.answer) + leeway.of(question.ask.cell, question.cell.key))

    return _form(problem).with_blanks(with_tolerance)


def quiz(problem: Problem) -> Form:
    """For a site that marks by itself, and so needs the answers and what to say of wrong ones."""
    questions = {own.name: own for own in problem.questions}
    evaluator, arithmetic = problem.display.evaluator, Arithmetic(problem.display)

    def with_feedback(blank: Blank) -> Blank:
        question = questions[blank.name]
        if isinstance(blank.answer, str) or blank.answer is None:
            return replace(blank, feedback=f"The best split is {blank.answer}.")
        wrong = [(evaluator.value(slip.formula, question.cell.key), slip.advice) for slip in question.ask.slips]
        apart = {
            round(value, PLACES): (value, advice)
            for value, advice in reversed(wrong)
            if abs(value - blank.answer) > 2 * blank.tolerance
        }
        return replace(blank, slips=list(apart.values()), feedback=str(arithmetic.of(_source(problem, question.cell))))

    return replace(_with_tolerances(problem).with_blanks(with_feedback), worked=_worked(problem, problem.display))


def key(problem: Problem) -> Form:
    exact, cells = Display(problem.document, fractions=True), {own.name: own.cell for own in problem.questions}

    def filled(blank: Blank) -> str:
        if isinstance(blank.answer, str) or blank.answer is None:
            return str(blank.answer)
        decimal, closed = number_text(blank.answer), exact.closed_form(cells[blank.name])
        is_short = 0 < sum(map(str.isdecimal, closed)) <= _MOST_EXACT_DIGITS
        is_needless = abs(float(decimal) - blank.answer) < 1e-12 or not is_short
        return decimal if is_needless else f"{closed} ≈ {decimal}"

    form = _form(problem).with_blanks(filled)
    return replace(form, title=f"{form.title}: key", paragraphs=form.paragraphs[:1], worked=_worked(problem, exact))


def _worked(problem: Problem, display: Display) -> list[str]:
    """The arithmetic of the rounds' own figures, without the symbols, which the method's line has."""
    arithmetic, lines = Arithmetic(display), []
    remarks = problem.assignment.topic.remarks(problem.run)
    for question in problem.questions:
        if question.is_split and question.round in remarks:
            lines.append(f"Round {question.round}: {remarks[question.round]}")
        is_a_figure = question.ask.cell.row and question.ask.name not in ("split", "sum")
        if is_a_figure and (worked := arithmetic.of(_source(problem, question.cell))) and worked.numbers:
            lines.append(f"{question.prompt} = {worked.numbers} = {worked.result}")
    return lines[:_MOST_WORKED]


def _source(problem: Problem, cell: Cell) -> Cell:
    """Where a figure is worked out, if this cell only picks it from another table."""
    evaluator = problem.display.evaluator
    formula = evaluator.column(cell).formula_at(cell.key)
    while isinstance(formula, If):
        formula = evaluator.branch(formula, cell.key)
    return _source(problem, evaluator.locate(formula, cell.key)) if isinstance(formula, Ref | Pick) else cell


def _form(problem: Problem) -> Form:
    run, questions = problem.run, problem.questions
    cuts = "midway between neighbouring values" if run.settings.shape.has_midpoints else "at each value that occurs"
    example = rule_openings(problem.data.features[0], run.settings.shape)[0] + "threshold"
    task = (
        f"Work {counted(run.settings.rounds, 'round')}, each with one stump. Try every cut of every feature, {cuts}. "
        f"Write a split as “{example}”; the rows that meet it are the left leaf. "
        f"Give numbers as fractions, or to {PLACES} decimal places."
    )
    paragraphs = [problem.display.sentence(problem.document.method), *problem.assignment.topic.rules(run), task]
    tables = [_rows_table(problem, [own for own in questions if not own.ask.cell.row])]
    if singles := [own for own in questions if own.ask.cell.row]:
        tables.append(_rounds_table(problem, singles))
    fields = [Field(STUDENT, "Student", visible(problem.student)), Field(CODE, "Problem", problem.code)]
    return Form(f"{run.title} by hand", fields, paragraphs, tables)


def _blank(problem: Problem, question: Question) -> Blank:
    answer = problem.answers[question.name]
    if question.is_split:
        return Blank(
            question.name,
            question.prompt,
            answer,
            choices=list(problem.candidates(question.round).by_key["rule"].values or ()),
        )
    return Blank(question.name, question.prompt, float(answer))


def given_table(problem: Problem) -> FormTable:
    """The lesson's table of training rows."""
    table = problem.document.tables["data.train"]
    rows = [
        [problem.display.evaluator.cell(Cell(table.key, column.key, key)) for column in table.shown]
        for key in table.keys
    ]
    return FormTable("The rows", [column.heading for column in table.shown], rows)


def _rows_table(problem: Problem, questions: Sequence[Question]) -> FormTable:
    given = given_table(problem)
    rows = [
        [*row, *(_blank(problem, own) for own in questions if own.cell.key == key)]
        for key, row in enumerate(given.rows, start=1)
    ]
    return FormTable(given.title, [*given.headings, *(own.ask.heading for own in questions if own.cell.key == 1)], rows)


def _rounds_table(problem: Problem, questions: Sequence[Question]) -> FormTable:
    headings = list(dict.fromkeys(own.ask.heading for own in questions))
    blanks = {(own.round, own.ask.heading): _blank(problem, own) for own in questions}
    rounds = dict.fromkeys(own.round for own in questions)
    return FormTable(
        "The rounds",
        ["Round", *headings],
        [[number, *(blanks.get((number, heading), "–") for heading in headings)] for number in rounds],
    )
