"""Marks one worksheet. An answer is right if it matches the key, or follows from the student's own earlier answers."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from tracer.data.dataset import Dataset
from tracer.document.expr import Expr
from tracer.document.functions import MIN
from tracer.document.model import Table
from tracer.document.recompute import Recomputed
from tracer.errors import counted, quoted
from tracer.exercises.problem import Question
from tracer.exercises.returned import readings
from tracer.exercises.rounding import HELD, Leeway, tolerance, value_in
from tracer.exercises.sheets import number_text
from tracer.exercises.stored import Entry
from tracer.exercises.typed import parting, rounding_room
from tracer.sheets.handles import CandidateColumns
from tracer.sheets.rule_text import visible

_TIED = 0.002  # splits this close in a student's own figures are equally good
_TIMES_A_FILLER = 3  # a number that is wrong this often only fills cells, though 0 may well follow from 0
_MOST_REMARKS = 8


class Verdict(NamedTuple):
    is_right: bool
    remark: str = ""
    follows: bool = False  # it is not the key's, but is right after what came before


class Marker:
    """It works the lesson twice over: from the answers as written, and from what each was a rounding of."""

    def __init__(self, entry: Entry) -> None:
        self._problem, self._key = entry.problem, entry.answers
        self._meant, self._written = self._workings = [Recomputed(entry.problem.document, HELD) for _ in range(2)]
        self._leeway = Leeway(entry.problem.document, self._written)
        self._slips_made: set[str] = set()
        self._wrong = Counter[float]()  # how often each number has lost a mark

    def verdicts(self, answers: Mapping[str, Any]) -> dict[str, Verdict]:
        verdicts = {}
        for question in self._problem.questions:
            cell = answers.get(question.name)
            if cell is None or not str(cell).strip():
                verdicts[question.name] = Verdict(False)
            else:
                verdicts[question.name] = (self._split if question.is_split else self._number)(question, cell)
        return verdicts

    def _values(self, formula: Expr, key: int) -> list[float]:
        return [value for working in self._workings if (value := value_in(working, formula, key)) is not None]

    def _number(self, question: Question, cell: Any) -> Verdict:
        expected, key, written = self._key[question.name], question.cell.key, readings(cell)
        if not written:
            return Verdict(False, f"{quoted(cell)} cannot be read as a number. It is {number_text(expected)}.")
        own = self._values(question.ask.cell, key)
        explanations = [(expected, "", 0.0)]
        for reason, formula in [("", question.ask.cell), *question.ask.slips]:
            leeway = self._leeway.of(formula, key)
            explanations += [(value, reason, leeway) for value in self._values(formula, key)]
        fits = [
            (number, value, advice)
            for value, advice, leeway in explanations
            for number in written
            if _is_close(number, value, leeway)
        ]
        number, meant, advice = min(fits, key=self._credit, default=(written[0], written[0], None))
        self._meant.change(question.cell, meant)
        self._written.change(question.cell, number)
        self._leeway.change(question.cell, number)

        is_key = _is_close(number, expected)
        if is_key or ((advice == "" or advice in self._slips_made) and self._wrong[number] < _TIMES_A_FILLER):
            return Verdict(True, follows=not is_key)
        self._wrong[number] += 1
        self._slips_made |= {advice} if advice else set()
        should_be = f"It is {number_text(expected)}"
        if own and not _is_close(own[0], expected):
            should_be = f"From your earlier answers it is {number_text(own[0])}"
        return Verdict(False, f"{should_be}, and you have {number_text(number)}. {advice or ''}".strip())

    def _credit(self, fit: tuple[float, float, str | None]) -> tuple[bool, float]:
        """What costs nothing comes first, and of that the nearest."""
        number, value, advice = fit
        return bool(advice) and advice not in self._slips_made, abs(number - value)

    def _split(self, question: Question, cell: Any) -> Verdict:
        problem, best = self._problem, self._key[question.name]
        table = problem.candidates(question.round)
        line = _line_of(str(cell), problem.data, table)
        if line is None:
            return Verdict(False, f"{quoted(cell)} is not one of the candidate splits. The best is {best}.")
        scores, rules = CandidateColumns(table.key).score, table.by_key["rule"].values or ()
        is_key, behind = rules[table.position[line]] == best, self._values(scores.at(line) - MIN(scores.span()), line)
        for working in self._workings:
            working.change(question.cell._replace(column="winner"), line)
        if is_key or min(behind, default=math.inf) <= _TIED:
            return Verdict(True, follows=not is_key)
        return Verdict(False, f"{rules[table.position[line]]} is not the best split. The key has {best}.")


def _is_close(written: float, value: float, leeway: float = 0.0) -> bool:
    return abs(written - value) <= max(tolerance(value), rounding_room(written), leeway)


def _line_of(text: str, data: Dataset, candidates: Table) -> int | None:
    """The candidate that parts the rows as this rule does."""
    if (rule := parting(text, data)) is None:
        return None
    feature, meets = rule
    for line, (own, cut) in (candidates.cuts or {}).items():
        left = data.train.x[own] == cut if data.features[own].categories else data.train.x[own] <= cut
        if own == feature and ((left == meets).all() or (data.features[own].categories and (left != meets).all())):
            return line
    return None


def feedback(entry: Entry, verdicts: Mapping[str, Verdict], files: Sequence[Path]) -> str:
    """Of the student's `files`, the first is the one that was marked."""
    prompts = {question.name: question.prompt for question in entry.problem.questions}
    remarks = [f"{prompts[name]}. {verdict.remark}" for name, verdict in verdicts.items() if verdict.remark]
    empty = [prompts[name] for name, verdict in verdicts.items() if not (verdict.is_right or verdict.remark)]
    score = sum(verdict.is_right for verdict in verdicts.values())
    lines = [f"{entry.problem.student}: {score} out of {len(verdicts)}.", *remarks[:_MOST_REMARKS]]
    if len(remarks) > _MOST_REMARKS:
        lines.append(f"{counted(len(remarks) - _MOST_REMARKS, 'more answer')} did not follow from what came before.")
    if empty:
        lines.append(f"{counted(len(empty), 'answer')} left empty, starting at {empty[0]}.")
    followed = sum(verdict.follows for verdict in verdicts.values())
    if followed and remarks:  # without a slip they differ from the key only by rounding
        lines.append(f"{counted(followed, 'answer')} not in the key followed from your own working, and so counted.")
    if len(files) > 1:
        lines.append(f"Of your {len(files)} files, the fullest was marked: {files[0].name}.")
    return "".join(f"{visible(line)}\n" for line in lines)
