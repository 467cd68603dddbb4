"""Sets homework in a folder, and marks what comes back. The command line and the Python functions share this."""

import os
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from glob import glob
from pathlib import Path

import numpy as np

from tracer.data.dataset import Dataset
from tracer.data.prepare import prepare
from tracer.data.reading import ReadOptions
from tracer.data.roles import DataOptions
from tracer.errors import TracerError, quoted, suggestion
from tracer.exercises import FORMATS, SET_OPTIONS, TABLE_OPTIONS, hand_options
from tracer.exercises.marking import Marker, Verdict, feedback
from tracer.exercises.problem import Assignment
from tracer.exercises.returned import Returned, read_returned
from tracer.exercises.roster import file_stem, listed_students, numbered_students
from tracer.exercises.setting import Setter, chosen, new_assignment, set_files, student_files
from tracer.exercises.stored import RECORD, Entry, HomeworkSet, read_set
from tracer.exercises.topics import TOPICS
from tracer.files import check_destination, write_all
from tracer.methods import METHODS
from tracer.render.delimited import csv_pieces
from tracer.resolve import fields_of, read_tables
from tracer.sheets.rule_text import visible
from tracer.trace.options import Options, checked
from tracer.trace.run import Chunk, Progress


def set_homework(method: str, folder: str, given: Options, progress: Progress) -> tuple[HomeworkSet, list[str]]:
    """The whole set, and notes on it."""
    if method not in TOPICS:
        raise TracerError(f"There is no homework on {quoted(method)}. {suggestion(str(method), TOPICS)}")
    options = checked(given, (*SET_OPTIONS, *TABLE_OPTIONS, *hand_options(method)))
    formats = chosen("--format", options.get("format") or ["xlsx"], FORMATS)
    if "self_check" in options and "xlsx" not in formats:
        raise TracerError("--self-check is for a workbook. Add xlsx to --format, or leave it out.")
    model = {option.name: options[option.name] for option in hand_options(method) if option.name in options}
    assignment = new_assignment(method, model, options.get("steps"))
    table = _own_table(assignment, options)
    setter = Setter(assignment, options.get("seed", 0), options.get("rows"), table, list(table.notes if table else ()))
    drawn_with = {"seed": setter.seed, "rows": setter.rows, "own_table": table is not None}

    entries = list(_earlier_entries(Path(folder), assignment, drawn_with, "add" in options))
    known = {entry.problem.student.casefold() for entry in entries}
    students, files = [name for name in _students(options) if name.casefold() not in known], dict[str, bytes]()
    for done, problem in enumerate(setter.problems(students, entries), start=1):
        if not problem.questions:
            raise TracerError("These --steps leave nothing to ask. Add some.")
        entries.append(Entry(problem, file_stem(problem.student), problem.code, problem.answers))
        files |= student_files(entries[-1], formats, "self_check" in options)
        progress(done, len(students))
    setter.check_variety(entries)

    homework = HomeworkSet(assignment, drawn_with, entries)
    files |= set_files(homework, formats)
    write_all({os.path.join(folder, path): [content] for path, content in files.items()})
    return homework, setter.notes


def _students(options: Options) -> list[str]:
    if ("count" in options) == ("roster" in options):
        raise TracerError("Say who the students are, with either --count or --roster.")
    if "count" in options:
        return numbered_students(options["count"])
    return listed_students(options["roster"], ReadOptions(encoding=options.get("encoding", ReadOptions.encoding)))


def _own_table(assignment: Assignment, options: Options) -> Dataset | None:
    if "data" not in options:
        for option in TABLE_OPTIONS:
            if option.name in options and option.name != "encoding":
                raise TracerError(f"{option.flag} is for a table of your own. Add --data, or leave it out.")
        return None
    task = replace(METHODS[assignment.method].task(assignment.options), keeps_gaps=False)
    return prepare(read_tables(options["data"], options)[0], None, DataOptions(**fields_of(DataOptions, options)), task)


def _earlier_entries(folder: Path, assignment: Assignment, drawn_with: Options, adds: bool) -> Sequence[Entry]:
    if adds:
        earlier = read_set(folder)
        if (earlier.assignment, earlier.drawn_with) != (assignment, drawn_with):
            raise TracerError(
                f"{folder} was set with other options. To add to it, give the same ones; {RECORD} has them."
            )
        return earlier.entries
    if os.path.lexists(folder) and not (folder.is_dir() and not os.listdir(folder)):
        raise TracerError(
            f"{folder} is already there, and is never overwritten. Choose another -o, or use --add for late students."
        )
    return []


@dataclass
class Marks:
    homework: HomeworkSet
    verdicts: dict[str, dict[str, Verdict]] = field(default_factory=dict)  # by student, and then by question
    files: dict[str, list[Path]] = field(default_factory=dict)  # by student, with the one that was marked first
    faults: list[str] = field(default_factory=list)  # of files that were not marked

    @property
    def absent(self) -> list[str]:
        return [entry.problem.student for entry in self.homework.entries if entry.problem.student not in self.verdicts]

    def gradebook(self) -> Chunk:
        """A student who returned nothing has a line, but no score."""
        names, lines = list(self.homework.entries[0].answers), []
        for entry in self.homework.entries:
            own = self.verdicts.get(entry.problem.student)
            marks = [int(own[name].is_right) if own else None for name in names]
            lines.append([entry.problem.student, sum(filter(None, marks)) if own else None, len(names), *marks])
        return dict(zip(["student", "score", "out_of", *names], np.array(lines, dtype=object).T, strict=True))

    def feedback(self) -> Iterator[tuple[Entry, str]]:
        for entry in self.homework.entries:
            if verdicts := self.verdicts.get(entry.problem.student):
                yield entry, feedback(entry, verdicts, self.files[entry.problem.student])


def mark_homework(folder: str, paths: Iterable[str], progress: Progress) -> Marks:
    """Of a student's files, the one with the most answers is marked; of equals, the last."""
    marks, files = Marks(read_set(Path(folder))), list(_files(paths))
    by_code = {entry.code: entry for entry in marks.homework.entries}
    handed_in: dict[str, dict[Path, Returned]] = {}
    faults: dict[Path, str] = {}
    for path in files:
        try:
            returned = _worksheet(path, by_code)
            handed_in.setdefault(returned.code, {})[path] = returned
        except TracerError as error:
            faults[path] = str(error)

    for done, (code, sheets) in enumerate(handed_in.items(), start=1):
        student = by_code[code].problem.student
        *others, fullest = sorted(sheets, key=lambda path: sheets[path].filled)
        faults |= dict.fromkeys(others, f"is a second file of {quoted(student)}. The one marked is {fullest}")
        marks.files[student] = [fullest, *others]
        marks.verdicts[student] = Marker(by_code[code]).verdicts(sheets[fullest].answers)
        progress(done, len(handed_in))
    marks.faults = [visible(f"{path} {faults[path]}.") for path in files if path in faults]
    return marks


def _worksheet(path: Path, codes: Container[str]) -> Returned:
    returned = read_returned(path)
    if returned.code not in codes:
        raise TracerError(f"is not from this set: it is problem {quoted(returned.code)}, of {quoted(returned.student)}")
    if not returned.answers:
        raise TracerError("has no answer cells. It may be a key")
    return returned


def _files(paths: Iterable[str]) -> Iterable[Path]:
    """A folder stands for the files in it. Windows leaves a pattern for the program to expand."""
    files: list[Path] = []
    for given in paths:
        matches = [given] if os.path.exists(given) else sorted(glob(given)) or [given]
        for path in map(Path, matches):
            files += sorted(filter(Path.is_file, path.rglob("[!.~]*"))) if path.is_dir() else [path]
    return dict.fromkeys(files)


def write_marks(marks: Marks, folder: str, path: str) -> str:
    """The gradebook, and beside it a folder of feedback, whose name is returned."""
    if not path.lower().endswith(".csv"):
        raise TracerError(f"-o {quoted(path)}: the gradebook is a CSV file, so end its name with .csv.")
    check_destination(path, [str(own) for pattern in ("answers.csv", "data/*") for own in Path(folder).glob(pattern)])
    beside, students = f"{path[:-4]}-feedback", [entry.problem.student for entry in marks.homework.entries]
    texts = {os.path.join(beside, f"{entry.stem}.txt"): [text.encode()] for entry, text in marks.feedback()}
    write_all({path: csv_pieces(lambda: [marks.gradebook()], students), **texts})
    return beside
