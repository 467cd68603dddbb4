"""The command line. Heavy imports wait until a command runs, so that --help is quick."""

import atexit
import gc
import io
import sys
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import click

from tracer.errors import TracerError
from tracer.formats import TERMINAL, format_of
from tracer.gallery import example_names, load_example
from tracer.options import (
    DATA_OPTIONS,
    HELD_OUT_OPTIONS,
    MODEL_OPTIONS,
    VIEW_OPTIONS,
    Algorithm,
    Option,
    checked,
    for_algorithm,
)
from tracer.version import __version__

_SECTIONS = {
    "Data": DATA_OPTIONS,
    "Model": MODEL_OPTIONS,
    "Held-out rows": HELD_OUT_OPTIONS,
    "What to show": VIEW_OPTIONS,
}
_TYPES = {"whole": click.INT, "number": click.FLOAT}


class _BadInput(click.ClickException):
    exit_code = 2


class _TraceCommand(click.Command):
    """Lists its many options under headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        records = {param.name: record for param in self.get_params(ctx) if (record := param.get_help_record(ctx))}
        sections = {
            title: [records.pop(option.name) for option in options if option.name in records]
            for title, options in _SECTIONS.items()
        }
        for title, rows in {"Options": list(records.values()), **sections}.items():
            with formatter.section(title):
                formatter.write_dl(rows, col_max=24)


def _click_option(option: Option) -> click.Option:
    if option.kind == "flag":
        return click.Option([option.flag], is_flag=True, help=option.help)
    kind, repeats = _TYPES.get(option.kind), option.kind == "names"
    return click.Option([option.flag], type=kind, multiple=repeats, metavar=option.metavar, help=option.help)


def _trace_command(algorithm: Algorithm) -> Callable[[Callable[..., None]], click.Command]:
    output_help = (
        "Where to write; repeat for more. The extension picks the format: .xlsx .html .tex .md .csv .svg .png .pdf. "
        f"- prints the tables. Default: output/{algorithm}.xlsx."
    )
    params = [
        click.Argument(["file"], required=False),
        click.Option(["-o", "--output", "outputs"], multiple=True, metavar="PATH", help=output_help),
        *(_click_option(option) for options in _SECTIONS.values() for option in for_algorithm(options, algorithm)),
    ]
    return main.command(algorithm, cls=_TraceCommand, params=params)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__, prog_name="boost-tracer")
def main() -> None:
    """Trace AdaBoost and gradient boosting step by step, as live workbooks and lecture tables.

    Start with `tracer adaboost`, which writes the textbook's example to output/adaboost.xlsx.
    """
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # not every console has α
    # A short process with many objects: frequent collections, and the last one at exit, cost a tenth of a big run.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


@_trace_command("adaboost")
def adaboost(file: str | None, outputs: Sequence[str], **options: Any) -> None:
    """Trace AdaBoost.

    FILE is a CSV, TSV, gzipped CSV or .xlsx table, or - for standard input. Without it, the textbook's ten rows are
    traced as the book does it.

    \b
      tracer adaboost
      tracer adaboost data.csv --target sick --rounds 5 -o trace.xlsx -o trace.html
      tracer adaboost --convention standard --fractions -o -
    """
    _trace("adaboost", file, outputs, options)


@_trace_command("gbm")
def gbm(file: str | None, outputs: Sequence[str], **options: Any) -> None:
    """Trace gradient (residual) boosting.

    FILE is a CSV, TSV, gzipped CSV or .xlsx table, or - for standard input. Without it, the quadratic example is
    traced.

    \b
      tracer gbm
      tracer gbm data.csv --learning-rate 0.1 --holdout 0.25 --patience 5 -o trace.html
      tracer gbm --example li-hang-8-2 --round 1 --table candidates -o notes.tex
    """
    _trace("gbm", file, outputs, options)


@main.command()
def examples() -> None:
    """List the bundled examples, with their sources."""
    for example in map(load_example, example_names()):
        click.secho(f"tracer {example.algorithm} --example {example.name}", bold=True)
        click.echo(textwrap.indent(textwrap.fill(f"{example.about}. Source: {example.source}.", 76), "    "))


def _trace(algorithm: Algorithm, file: str | None, outputs: Sequence[str], options: dict[str, Any]) -> None:
    given = {name: value for name, value in options.items() if value != ()}
    view = {option.name: given.pop(option.name) for option in VIEW_OPTIONS}
    paths = list(dict.fromkeys(outputs or [f"output/{algorithm}.xlsx"]))
    try:
        checked(view, VIEW_OPTIONS)
        for path in paths:
            format_of(path)
        _run_and_write(algorithm, file, given, view, paths)
    except TracerError as error:
        raise _BadInput(str(error)) from None
    except MemoryError:
        raise _BadInput("This run needs more memory than there is. Use fewer rows, features or levels.") from None


def _run_and_write(
    algorithm: Algorithm, file: str | None, options: dict[str, Any], view: dict[str, Any], paths: list[str]
) -> None:
    from tracer.console import progress_bar, show_notes, show_summary
    from tracer.export import Exporter
    from tracer.resolve import run_algorithm

    with progress_bar() as progress:
        result = run_algorithm(algorithm, file, options, progress)
    show_notes(result.story.notes)
    exporter = Exporter(result, view)
    with progress_bar() as progress:
        if TERMINAL not in paths:
            progress(0, 0)
        exporter.save(paths)
    show_notes(exporter.notes)
    if TERMINAL not in paths:
        show_summary(exporter.overview())
    for path in paths:
        if path != TERMINAL:
            click.echo(f"Wrote {click.format_filename(path)}", err=TERMINAL in paths)
    sys.stdout.flush()  # so that a closed pipe is met here, where click ends quietly
