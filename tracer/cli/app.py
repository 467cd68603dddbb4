"""The `tracer` program, and its commands that trace a method or a model."""

import atexit
import gc
import io
import signal
import sys
import textwrap
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from tracer.api.formats import EXTENSIONS, TERMINAL, format_of
from tracer.api.gallery import example_names, load_example
from tracer.api.view_options import LAYOUT_OPTIONS, OWN_OPTIONS, QUESTIONS, VIEW_OPTIONS
from tracer.cli.commands import SectionedCommand, explained_errors, given_options
from tracer.cli.homework import exercise, mark
from tracer.cli.playground import playground
from tracer.errors import TracerError
from tracer.methods import METHODS
from tracer.trace.options import DATA_OPTIONS, HELD_OUT_OPTIONS, MODEL_OPTIONS, Option
from tracer.version import __version__

if TYPE_CHECKING:
    from tracer.api.request import Request
    from tracer.api.resolve import Result
    from tracer.trace.run import Progress

_MODEL_HELP = """Open up a fitted XGBoost or LightGBM model.

    MODEL_FILE is XGBoost's JSON or UBJSON, or LightGBM's text, and never a pickle. DATA is the table that it was
    fitted to, with its target. For scikit-learn's models, use tracer.from_model in Python.

    \b
      tracer model model.json train.csv -o model.html
      tracer model model.txt train.csv --target sick --explain 3 --importance
    """


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="boost-tracer")
def main() -> None:
    """Trace AdaBoost, gradient boosting and XGBoost step by step, as live workbooks and lecture tables.

    Start with `tracer adaboost`, which writes the textbook's example to output/adaboost.xlsx.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):  # Windows would redirect in cp1252, which has no α
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # unwinds, and so removes its drafts
    # A short process with many objects: frequent collections, and the last one at exit, cost a tenth of a big run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@main.command()
def examples() -> None:
    """List the bundled examples, with their sources and where those print other figures."""
    bundled = list(map(load_example, example_names()))
    for method in METHODS.values():
        click.secho(f"{method.title}\n", bold=True, underline=True)
        for example in (example for example in bundled if example.algorithm == method.name):
            click.secho(f"  tracer {method.name} --example {example.name}", bold=True)
            about = " ".join([f"{example.about}. Source: {example.source}.", *example.notes])
            click.echo(textwrap.indent(textwrap.fill(about, 74), " " * 6) + "\n")


def _trace(method: str, file: str | None, outputs: Sequence[str], **options: Any) -> None:
    from tracer.api.request import Request

    given = given_options(options)
    view = {option.name: given.pop(option.name) for option in VIEW_OPTIONS}
    paths = list(dict.fromkeys(outputs or [f"output/{method}.xlsx"]))
    with explained_errors():
        if sys.stdout is None:
            raise TracerError("Standard output is closed. To discard it, send it to /dev/null.")
        request = Request(view)
        for path in paths:
            format_of(path)
        _write(method, file, given, request, paths)


def _result(command: str, file: str | None, options: dict[str, Any], progress: "Progress") -> "Result":
    if command in METHODS:
        from tracer.api.resolve import run_method

        return run_method(command, file, options, progress)
    from tracer.api.resolve_model import open_model
    from tracer.importers.reading import read_model

    path = options.pop("model_file")
    return open_model(path, read_model(path), file or "", options).whole()


def _write(method: str, file: str | None, options: dict[str, Any], request: "Request", paths: list[str]) -> None:
    from tracer.api.export import Exporter
    from tracer.cli.console import progress_bar, show_notes, show_summary

    with progress_bar() as progress:
        result = _result(method, file, options, progress)
    show_notes(result.story.notes)
    exporter = Exporter(result, request)
    try:
        with progress_bar() as progress:
            if TERMINAL not in paths:
                progress(0, 0)
            exporter.save(paths)
    finally:
        show_notes(exporter.kept)  # even if printing the tables fails, after the files are written
    show_notes(exporter.notes)
    if TERMINAL not in paths:
        show_summary(exporter.overview(), result.run.data)
    for path in paths:
        if path != TERMINAL:
            click.echo(f"Wrote {click.format_filename(path)}", err=TERMINAL in paths)
    sys.stdout.flush()  # so that a closed pipe is met here, where click ends quietly


def _trace_command(
    name: str, help: str, arguments: Sequence[click.Argument], sections: dict[str, Sequence[Option]]
) -> click.Command:
    output_help = (
        f"Where to write; repeat for more. The extension picks the format: .{' .'.join(EXTENSIONS)}. "
        f"- prints the tables. Default: output/{name}.xlsx."
    )
    output = click.Option(["-o", "--output", "outputs"], multiple=True, metavar="PATH", help=output_help)
    sections = sections | {"Questions": QUESTIONS, "What to show": LAYOUT_OPTIONS, "Make it yours": OWN_OPTIONS}
    return SectionedCommand(name, help, partial(_trace, name), [*arguments, output], sections)


main.add_command(exercise)
main.add_command(mark)
main.add_command(playground)
for _method in METHODS.values():
    _sections: dict[str, Sequence[Option]] = {
        "Data": DATA_OPTIONS,
        "Model": _method.model_options,
        "Other books' ways": _method.variant_options,
        "Held-out rows": HELD_OUT_OPTIONS,
    }
    main.add_command(_trace_command(_method.name, _method.help, [click.Argument(["file"], required=False)], _sections))
_arguments = [click.Argument(["model_file"]), click.Argument(["file"], metavar="DATA")]
main.add_command(_trace_command("model", _MODEL_HELP, _arguments, {"Data": MODEL_OPTIONS}))
