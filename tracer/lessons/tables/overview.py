"""The overview: what the run is, a line a round, and why it ended."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from tracer.document.figures import Chart
from tracer.document.model import LINES_OF_AN_EXCERPT, Column, Kind, Paragraph, Section, Table, facts, step
from tracer.errors import counted
from tracer.lessons.cells import tree_key
from tracer.lessons.context import Context
from tracer.lessons.figures.model import curves_figure
from tracer.lessons.handles import (
    CONTINUE,
    FINAL_ROUND,
    KEPT,
    SETTINGS,
    STATUS,
    SUMMARY,
    NodeColumns,
    learner_of,
    metrics_of,
)
from tracer.lessons.recorded import with_the_record
from tracer.lessons.row_set import SET_NAMES, row_sets
from tracer.lessons.rule_text import split_of, visible
from tracer.maths.expr import (
    ALWAYS,
    HERE,
    OWN_GUARD,
    Const,
    Expr,
    Find,
    Operand,
    Pick,
    Ref,
    cases,
    guard,
    join,
    lift,
    total,
    when,
)
from tracer.maths.functions import every
from tracer.trace.run import Story

_ROUNDING = "Numbers are rounded only for showing; a worked line holds as printed, give or take 1 in its last digit."


@dataclass(frozen=True, eq=False)
class Introduction:
    """What a method adds to the overview."""

    idea: str
    columns: Sequence[Column] = ()  # of the summary, before the metrics
    charts: Sequence[Chart] = ()
    learner: Column | None = None  # names each round's learner, if its root's split will not do
    verdict: Operand = ""  # on how the run went, after the reason why it ended


def from_rounds(context: Context, cell: Callable[[int], Expr]) -> dict[int, Expr]:
    """The formulas of a summary column."""
    return {number: cell(number) for number in context.plan.rounds}


def chart_column(context: Context, column: Ref) -> str:
    """The summary column that a chart reads in place of this one."""
    return f"chart.{column.column}" if context.live else column.column


def overview_section(context: Context, story: Story, introduction: Introduction) -> Section:
    run = context.run
    about = f"{introduction.idea} Here it predicts {context.target_name} in {visible(run.data.source)}. {_ROUNDING}"
    charts = [*introduction.charts, _curves_chart(context)] if context.live or run.metrics_by_round else []
    steps = [
        step("about", Paragraph(lift(about), "What this is")),
        replace(
            step(
                "curves",
                with_the_record(run, _summary(context, introduction)),
                curves_figure(context),
                _status(context),
                *charts,
            ),
            closes=True,
        ),
    ]
    steps += [step(name, paragraph) for name, paragraph in _remarks(context, story).items()]
    why = cases([(STATUS["reason"].eq(name), text) for name, text in context.why_stopped.items()], "")
    headline = join(_rounds_kept(context), why, introduction.verdict)
    return Section("overview", "Overview", steps, when(context.inputs_ok, headline, SETTINGS.check))


def _remarks(context: Context, story: Story) -> dict[str, Paragraph]:
    """By their steps' names."""
    numbers, remarks = context.run.round_numbers, {}
    detailed = [number for number in numbers if number in context.plan.rounds]
    if left_out := len(numbers) - len(detailed):
        text = (
            f"The steps of round{'s' * (len(detailed) > 1)} {_ranges(detailed)} are shown, and those of "
            f"{counted(left_out, 'other round')} are left out. --max-rounds shows more, and --round N shows any one."
        )
        remarks["left-out"] = Paragraph(lift(text), "What is left out")
    if not context.is_detailed(len(context.labels) - 1):
        shown = f"Of the {len(context.labels):,} classes, the tables detail the first {context.plan.classes:,}."
        remarks["classes"] = Paragraph(lift(f"{shown} --max-classes shows more."), "The classes")
    if story.notes:
        remarks["notes"] = Paragraph(lift(" ".join(map(visible, story.notes))), "Notes")
    return remarks


def small_print(context: Context, story: Story) -> list[Paragraph]:
    """For a lecture's last screen, after the method and the credit."""
    command = Paragraph(lift(visible(story.command)), "Made with")
    return [*_remarks(context, story).values(), Paragraph(lift(_ROUNDING), "Rounding"), command]


def _rounds_kept(context: Context) -> Expr:
    kept = join(FINAL_ROUND, when(FINAL_ROUND.eq(1), " round", " rounds"), " kept")
    if not context.run.settings.returns_to_best:
        return join(kept, ". ")
    return join(kept, ", up to the best, of ", STATUS["tried"], " tried. ")


def _ranges(numbers: Sequence[int]) -> str:
    """1, 2, 3, 7 reads "1–3, 7"."""
    starts = [n for n in numbers if n - 1 not in numbers]
    ends = [n for n in numbers if n + 1 not in numbers]
    return ", ".join(str(a) if a == b else f"{a}–{b}" for a, b in zip(starts, ends, strict=True))


def _summary(context: Context, introduction: Introduction) -> Table:
    run, numbers = context.run, list(context.run.metrics_by_round)
    ran = from_rounds(context, lambda number: guard(learner_of(number).outcome.eq(KEPT), number))
    columns = [
        Column(SUMMARY.round, "Round", numbers, ran, Kind.COUNT, guard=OWN_GUARD),
        *(
            introduction.learner or _root_column(context, for_class)
            for for_class in filter(context.is_detailed, run.tree_classes)
        ),
        *introduction.columns,
        *_metric_columns(context),
    ]
    sentence, foremost = lift("The model after each round."), numbers
    if run.scores_its_start:
        sentence = join(sentence, " Round 0 is the initial model.")
    if run.data.held_out and not run.goes_by_its_record:
        columns += context.aside(_best_mark(context))
        sentence = join(sentence, _why_best(context))
        foremost = sorted(numbers, key=lambda number: abs(number - (run.best_round or 0)))
    if context.live:
        columns += _chart_columns(context)
    return Table(
        SUMMARY.table,
        "The rounds",
        columns,
        numbers,
        context.plan.rounds if context.live else numbers,
        guard=SUMMARY.round.ne(""),
        sentence=sentence,
        foremost=sorted(foremost[:LINES_OF_AN_EXCERPT]) if run.data.held_out else [*numbers[:5], *numbers[5:][-3:]],
        lines_are="rounds",
        topic="summary",
        folds=False,
    )


def _why_best(context: Context) -> Expr:
    metric, marks = context.run.main_metric, SUMMARY.mark.span()
    line = Find("best", marks)
    best, value = (Pick(column.span(), line) for column in (SUMMARY.round, SUMMARY[f"holdout_{metric.key}"]))
    why = join(" Round ", best, f" is the best: no round has a better held-out {metric.name} than its ", value, ".")
    if context.run.settings.returns_to_best:
        why = join(why, " The model ends there; any later round was tried, and is not kept.")
    return guard(total(None, marks.eq("best")) > 0, why)


def _root_column(context: Context, for_class: int | None) -> Column:
    run, listed = context.run, context.plan.listed_rounds
    trees = {record.number: record.members[for_class or 0].tree for record in run.accepted}
    roots = {number: split_of(run, tree, 0) for number, tree in trees.items() if listed is None or number in listed}
    values = [roots.get(number, "") for number in run.metrics_by_round]
    formulas = {
        number: NodeColumns(tree_key(number, for_class, "tree"), 1).split
        for number in context.plan.rounds
        if number in run.settings.numbers
    }
    heading = "Split" if context.shape.is_stump else "Root split"
    if for_class is None:
        return Column(SUMMARY["split"], heading, values, formulas, Kind.TEXT)
    name = context.class_names[for_class]
    return Column(SUMMARY[f"split{for_class}"], name, values, formulas, Kind.TEXT, f"{heading} of the tree for")


def _metric_columns(context: Context) -> list[Column]:
    columns = []
    for rows, metric in context.shown_metrics:
        name, symbol = f"{rows}_{metric.key}", f"{SET_NAMES[rows]} {metric.name}"
        group, heading = (SET_NAMES[rows], metric.name) if len(context.shown_metrics) > 1 else ("", symbol)
        values = [measured[name] for measured in context.run.metrics_by_round.values()]
        formulas = {number: metrics_of(number)[name] for number in context.plan.rounds}
        columns.append(
            Column(
                SUMMARY[name].called(symbol),
                heading,
                values,
                formulas,
                group=group,
                places=context.places_of(rows, metric),
            )
        )
    return columns


def _best_mark(context: Context) -> Column:
    run, metric = context.run, context.run.main_metric
    held_out = SUMMARY[f"holdout_{metric.key}"]
    is_best = metric.is_best_formula(held_out, held_out.span())
    best_so_far = total(None, metric.is_best_formula(held_out.span(None, HERE), held_out.span()))
    later = "not kept" if run.settings.returns_to_best else ""
    formula = guard(best_so_far.eq(0), "", when(every(is_best, best_so_far.eq(1)), "best", later))
    best = run.best_round or 0
    marks = ["" if number < best else "best" if number == best else later for number in run.metrics_by_round]
    return Column(SUMMARY.mark, "", marks, formula, Kind.MARK)


def _curves(context: Context) -> dict[str, Ref]:
    return {SET_NAMES[rows.name]: SUMMARY[f"{rows.name}_{context.run.main_metric.key}"] for rows in row_sets(context)}


def _chart_columns(context: Context) -> list[Column]:
    """A chart would draw a blank as 0. After a stop the model stays as it is, so its curves stay level."""
    numbers, handle = context.plan.rounds, SUMMARY[chart_column(context, SUMMARY.round)]
    columns = [Column(handle, "Round", None, from_rounds(context, Const), Kind.COUNT, working=True, guard=ALWAYS)]
    for heading, own in _curves(context).items():
        handle = SUMMARY[chart_column(context, own)]
        formulas = dict.fromkeys(numbers, guard(own.ne(""), own, handle.above)) | {numbers[0]: own}
        columns.append(Column(handle, heading, None, formulas, working=True, guard=ALWAYS))
    return columns


def _curves_chart(context: Context) -> Chart:
    name, rounds = context.run.main_metric.name, chart_column(context, SUMMARY.round)
    series = {chart_column(context, column): heading for heading, column in _curves(context).items()}
    return Chart(f"{name[0].upper()}{name[1:]} by round", SUMMARY.table, rounds, series, "line", name)


def _status(context: Context) -> Table:
    run, endings = context.run, []
    for place, number in enumerate(context.plan.rounds if context.live else (), start=1):
        outcome, following = learner_of(number).outcome, metrics_of(number).next
        ending = guard(outcome.eq(KEPT), guard(following.ne(CONTINUE), following), outcome)
        endings.append(Column(STATUS[f"end{place}"], f"Ending {place}", None, ending, Kind.TEXT, working=True))
    rounds = SUMMARY.round.span()
    tried, counting = sum(record.number > 0 for record in run.accepted), total(None, rounds > 0, rounds.ne(""))
    tried = max(tried, run.settings.record.last_round)
    kept: Expr = STATUS["tried"]
    if run.settings.returns_to_best:
        kept = kept - total(None, SUMMARY.mark.span().eq("not kept"))
    reason = join(*(column.handle for column in endings))
    columns = [
        Column(STATUS["tried"], "Rounds tried", [tried], counting, Kind.COUNT, working=True),
        Column(FINAL_ROUND, "Rounds kept", [run.final_round], kept, Kind.COUNT, working=True),
        Column(STATUS["reason"], "Stop reason", [run.stop_reason], reason, Kind.TEXT, working=True),
    ]
    return facts(STATUS.table, "How the run ends", columns + endings)
