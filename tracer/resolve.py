"""Resolves names and options once, then reads the data and runs the method."""

import os
import shlex
from dataclasses import dataclass, fields, replace
from typing import Any

from tracer.data.prepare import prepare
from tracer.data.reading import ReadOptions
from tracer.data.roles import DataOptions
from tracer.data.sources import Source, read_table
from tracer.errors import TracerError
from tracer.gallery import Example, load_example
from tracer.methods import METHODS
from tracer.sheets.lesson import Lesson
from tracer.trace.options import DATA_OPTIONS, Options, checked
from tracer.trace.run import AnyRun, Progress
from tracer.trace.story import Story


@dataclass(frozen=True)
class Result:
    run: AnyRun
    lesson: Lesson
    story: Story
    inputs: tuple[str, ...]  # absolute paths that no output may replace
    reading: ReadOptions  # for further files
    decimal: str | None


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
        source, options = example.path, _example_options(example, name, options) | options
    _check_conflicts(options)
    method.check(options)

    reading, test = ReadOptions(**_fields_of(ReadOptions, options)), options.get("test")
    table, reading = read_table(source, reading), replace(reading, sheet=None, range=None)
    data = prepare(
        replace(table, source=f"the {example.name} example") if example else table,
        None if test is None else read_table(test, reading),
        DataOptions(**_fields_of(DataOptions, options)),
        method.task(options),
    )
    run = method.run(data, options).fit(progress)

    story = Story((*data.notes, *run.notes), _command_line(name, None if example else source, options))
    if example:
        own_options = {option: value for option, value in options.items() if option != "example"}
        as_published = name == example.algorithm and own_options == example.options
        story = replace(story, source=example.source, differences=tuple(example.notes), as_published=as_published)
    named = [path for path in (source, test) if isinstance(path, str | os.PathLike)]
    paths = tuple("/dev/stdin" if path == "-" else os.path.abspath(path) for path in named)
    return Result(run, method.lesson(run), story, paths, reading, options.get("decimal"))


def _fields_of(kind: type[Any], options: Options) -> dict[str, Any]:
    return {field.name: options[field.name] for field in fields(kind) if field.name in options}


def _example_options(example: Example, method: str, given: Options) -> dict[str, Any]:
    options = checked(example.options, METHODS[example.algorithm].options)
    if method != example.algorithm:
        return {option.name: options[option.name] for option in DATA_OPTIONS if option.name in options}
    if "test" in given:
        options.pop("holdout", None)
    return options


def _check_conflicts(options: Options) -> None:
    if "holdout" in options and "test" in options:
        raise TracerError("Give --holdout or --test, but not both.")
    if "patience" in options and not options.keys() & {"holdout", "test"}:
        raise TracerError("--patience needs held-out rows. Add --holdout 0.25, say, or --test FILE.")
    if "tol" in options and "patience" not in options:
        raise TracerError("--tol is the margin for --patience. Add --patience, or leave it out.")


def _command_line(method: str, source: "Source | None", options: Options) -> str:
    """What repeats the run, in the folder of its files. A folder's name has no place in a lecture."""
    words = ["tracer", method, *([] if source is None else [_file_name(source)])]
    for option in METHODS[method].options:
        if option.name in options:
            value = options[option.name]
            words += option.words(_file_name(value) if option.kind == "source" else value)
    return shlex.join(words)


def _file_name(source: Source) -> str:
    return os.path.basename(source) if isinstance(source, str | os.PathLike) else "FILE"
