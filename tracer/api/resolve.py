"""Resolves names and options once, then reads the data and runs the method.

A run takes over the options of a bundled example or of a workbook of ours, unless others are given.
"""

import os
import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

from tracer.api.gallery import Example, load_example
from tracer.data.arrays import feature_frame, is_bare, width_of
from tracer.data.dataset import Floats
from tracer.data.prepare import new_rows, prepare
from tracer.data.raw import RawTable, ReadOptions, SavedRun
from tracer.data.roles import DataOptions
from tracer.data.sources import Source, read_table
from tracer.errors import TracerError
from tracer.lessons.lesson import Lesson
from tracer.lessons.questions.dependence import Varied, varied_feature
from tracer.methods import METHODS
from tracer.trace.method import Method
from tracer.trace.options import DATA_OPTIONS, Option, Options, checked
from tracer.trace.run import AnyRun, Progress, Story

if TYPE_CHECKING:
    from tracer.importers.lesson import ModelLesson
# By option, the inherited ones that no longer make sense when it is given another value.
_DISPLACES = {
    "test": ("holdout",),
    "holdout": ("test",),
    "draws": ("rounds",),
    "convention": ("loss", "log_base"),
    "loss": ("quantile", "leaf_step"),
}


@dataclass(frozen=True, eq=False)
class Result:
    run: AnyRun
    lesson: "Lesson | ModelLesson"
    story: Story
    inputs: tuple[str, ...]  # absolute paths that no output may replace
    reading: ReadOptions  # for further files
    decimal: str | None
    columns: Sequence[str]  # of the table as given, but for its target and weights
    comparable: Sequence[Option] = ()
    rerun: Callable[[Options], Lesson] | None = None  # on the same rows, with some options changed
    absent: float = 0.0  # what an absent entry of a sparse matrix stands for

    @property
    def needed_columns(self) -> Sequence[str]:
        """Those that a new row must have."""
        return [feature.name for feature in self.run.data.features]

    def array_columns(self, width: int) -> Sequence[str]:
        """What the columns of an array stand for: the features, or else every column that X had."""
        return self.columns if width == len(self.columns) else [feature.name for feature in self.run.data.features]

    def features_of(self, source: Any, wanted_by: str = "predict") -> Floats:
        """Of new rows, in a file, a DataFrame or an array: (features, rows)."""
        if is_bare(source):
            source = feature_frame(source, self.array_columns(width_of(source)), self.absent)
        return new_rows(read_table(source, self.reading), self.run.data.features, self.decimal, wanted_by)

    def varied(self, name: str) -> Varied:
        """A column of the training rows, and those rows with it set to one value."""
        return varied_feature(self.run.data, name)


@dataclass(frozen=True, eq=False)
class Deferred:
    """A fitted model's result. Replaying every round on every row waits until the whole of it is called for."""

    predictor: Result  # its run has all the trees and all the data, but no metrics
    whole: Callable[[], Result]


def run_method(
    name: str, source: "Source | None", given: Options, progress: Progress = lambda done, rounds: None
) -> Result:
    method = METHODS[name]
    options = checked(given, method.options)
    example = None
    if source is not None and "example" in options:
        raise TracerError("Give a data file or --example, but not both.")
    if source is None:
        example = load_example(options.get("example") or method.default_example(options))
        source = example.path
        options = _example_options(example, name, given) | options
    table, test, reading = read_tables(source, options)
    saved, notes = workbook_options(table, method, given)
    options = saved | options
    test = test or saved.get("test")
    _check_conflicts(options)
    method.check(options | {flag: False for flag, value in given.items() if value is False})

    if example:
        table = replace(table, source=f"the {example.name} example")
    data = prepare(table, test, DataOptions(**fields_of(DataOptions, options)), method.task(options))
    run = method.fit(data, options, progress)
    options = {**options, **run.settled}

    command = command_line([name] if example else [name, source], method.options, options)
    story = Story((*notes, *data.notes, *run.notes), command)
    if example:
        own_options = {option: value for option, value in options.items() if option != "example"}
        as_published = name == example.algorithm and own_options == example.options
        story = replace(story, source=example.source, differences=tuple(example.notes), as_published=as_published)

    def rerun(changes: Options) -> Lesson:
        changed = {**options, **changes}
        method.check(changed)
        method.task(changed).check_suits(data)
        return method.lesson(method.run(data, changed).fit(lambda done, rounds: None))

    columns = [name for name in table.names if name not in (data.target, data.weight_column)]
    comparable = [o for o in method.model_options + method.variant_options if o.kind not in ("flag", "rows by round")]
    inputs = input_paths(source, options.get("test"))
    return Result(run, method.lesson(run), story, inputs, reading, options.get("decimal"), columns, comparable, rerun)


def read_tables(source: Source, options: Options) -> tuple[RawTable, RawTable | None, ReadOptions]:
    """The data, any held-out rows, and how to read further files."""
    reading = ReadOptions(**fields_of(ReadOptions, options))
    table = read_table(source, reading)
    reading = replace(reading, sheet=None, range=None)
    test = read_table(options["test"], reading) if "test" in options else None
    if test and test.frame is not None:  # which has no name to tell it from the training rows
        test = replace(test, source="the held-out DataFrame")
    return table, test, reading


def input_paths(*sources: object) -> tuple[str, ...]:
    named = [path for path in sources if isinstance(path, str | os.PathLike)]
    return tuple("/dev/stdin" if path == "-" else os.path.abspath(path) for path in named)


def fields_of(kind: type[Any], options: Options) -> dict[str, Any]:
    return {field.name: options[field.name] for field in fields(kind) if field.name in options}


def _check_conflicts(options: Options) -> None:
    if "holdout" in options and "test" in options:
        raise TracerError("Give --holdout or --test, but not both.")
    if "patience" in options and not options.keys() & {"holdout", "test"}:
        raise TracerError("--patience needs held-out rows. Add --holdout 0.25, say, or --test FILE.")
    if "tol" in options and "patience" not in options:
        raise TracerError("--tol is the margin for --patience. Add --patience, or leave it out.")
    if "keep" in options and "patience" not in options:
        raise TracerError("--keep says which rounds --patience keeps. Add --patience, or leave it out.")


def command_line(arguments: Sequence[Any], known: Sequence[Option], options: Options) -> str:
    """What repeats the run, in the folder of its files. A folder's name has no place in a lecture."""
    words = ["tracer", *map(_file_name, arguments)]
    for option in known:
        if option.name in options and not isinstance(options[option.name], RawTable):  # a workbook's own rows
            value = options[option.name]
            words += option.words(_file_name(value) if option.kind == "source" else value)
    return shlex.join(words)


def _file_name(source: Source) -> str:
    return os.path.basename(source) if isinstance(source, str | os.PathLike) else "FILE"


def _example_options(example: Example, method: str, given: Options) -> dict[str, Any]:
    options = checked(example.options, METHODS[example.algorithm].options)
    if method != example.algorithm:
        return {option.name: options[option.name] for option in DATA_OPTIONS if option.name in options}
    return _not_displaced(options, given)


def workbook_options(table: RawTable, method: Method[Any, Any], given: Options) -> tuple[dict[str, Any], list[str]]:
    """The options of the model that it shows, and a note that says so. Any other table has none."""
    if (saved := table.saved_run) is None:
        return {}, []
    try:
        words = shlex.split(saved.command)
        if words[:2] != ["tracer", method.name]:
            note = f"Read the workbook's rows but not its settings, since it shows another method: {saved.command}"
            return _not_displaced({"test": saved.test} if saved.test else {}, given), [note]
        options = _shown_options(saved, words, method)
    except (TracerError, ValueError) as error:
        raise TracerError(f"{table.source} has a setting on its Data sheet that will not do. {error}") from None
    # Its rows are read as they stand, so that options about the first file are spent. Only numbers cannot show
    # that they are categories.
    categorical = [part for names in options.get("categorical", ()) for part in (names, *names.split(","))]
    options = {name: value for name, value in options.items() if name not in [own.name for own in DATA_OPTIONS]}
    if columns := [name for name in dict.fromkeys(categorical) if table.matches(name)]:
        options["categorical"] = columns
    return _not_displaced(options, given), ["Read the workbook's data and settings. Any option given overrides them."]


def _shown_options(saved: SavedRun, words: list[str], method: Method[Any, Any]) -> dict[str, Any]:
    flags = {option.flag: option for option in method.options}
    typed: dict[str, Any] = {}
    for word, following in zip(words, [*words[1:], ""], strict=True):
        if (option := flags.get(word)) is None:
            continue
        if option.kind in ("names", "rows by round"):
            typed.setdefault(option.name, []).append(following)
        else:
            typed[option.name] = True if option.kind == "flag" else option.parsed(following)
    # An emptied cell is a mistake, and must not pass for an option that was not given.
    typed |= {name: "" if value is None else value for name, value in saved.settings.items()}
    if saved.is_before_format_3:  # these were not choices then
        if typed.get("loss") == "poisson":
            typed["leaf_step"] = "newton"
        if "patience" in typed:
            typed["keep"] = "all"
        # A saturated leaf then ended the run.
        if ended := re.match(r"([1-9]\d*) rounds? kept\. The predictions have grown so extreme", saved.headline):
            typed["rounds"] = int(ended[1])
    return checked(typed | {"test": saved.test}, method.options)


def _not_displaced(options: Options, given: Options) -> dict[str, Any]:
    turned_off = {name for name, value in given.items() if value is False}
    changed = {name for name, value in given.items() if value is not None and not _is_same(value, options.get(name))}
    displaced = {own for name in changed for own in _DISPLACES.get(name, ())}
    return {name: value for name, value in options.items() if name not in turned_off | displaced}


def _is_same(given: object, inherited: object) -> bool:
    return isinstance(given, str) and given.lower() == inherited
