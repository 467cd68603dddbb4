"""The Python functions that set and mark homework."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import pandas as pd

from tracer.data.sources import Source
from tracer.errors import checked_path
from tracer.homework import mark_homework, set_homework, write_marks


def exercise(
    method: Literal["adaboost", "gbm", "xgboost"],
    output: str | os.PathLike[str] = "set",
    *,
    count: int | None = None,
    roster: Source | Sequence[str] | None = None,
    rows: int | None = None,
    seed: int | None = None,
    format: str | Sequence[str] | None = None,
    steps: str | Sequence[str] | None = None,
    data: Source | None = None,
    self_check: bool = False,
    add: bool = False,
    **options: Any,
) -> pd.DataFrame:
    """Writes a set of homework into a new folder, and gives its answers: `student`, `question` and `value`.

    The keywords are those of `tracer exercise METHOD --help`. `options` are the method's, such as `loss="log"`, and
    those that say how to read `data`. The result's `attrs["notes"]` has any remarks on the set.
    """
    named = {
        "count": count,
        "roster": roster,
        "rows": rows,
        "seed": seed,
        "format": format,
        "steps": steps,
        "data": data,
    }
    given = options | named | {"self_check": self_check, "add": add}
    homework, notes = set_homework(method, checked_path(output), given, lambda done, students: None)
    answers = pd.DataFrame(homework.answers())
    answers.attrs["notes"] = notes
    return answers


def mark(
    folder: str | os.PathLike[str],
    files: str | os.PathLike[str] | Iterable[str | os.PathLike[str]],
    output: str | os.PathLike[str] | None = None,
) -> pd.DataFrame:
    """Marks returned worksheets against the set in `folder`: `student`, `score`, `out_of`, and 1 or 0 a question.

    `files` are workbooks, or a folder of them. With `output`, the gradebook and the feedback are written too.
    The result's `attrs` has the `feedback` by student, and the `faults` of any files that could not be marked.
    """
    paths = [files] if isinstance(files, str | os.PathLike) else files
    marks = mark_homework(checked_path(folder), map(checked_path, paths), lambda done, count: None)
    if output is not None:
        write_marks(marks, checked_path(folder), checked_path(output))
    gradebook = pd.DataFrame({name: values.tolist() for name, values in marks.gradebook().items()})
    gradebook.attrs = {
        "feedback": {entry.problem.student: text for entry, text in marks.feedback()},
        "faults": marks.faults,
    }
    return gradebook
