"""The overview: what the run is, a line a round, and why it ended."""

from collections.abc import Callable
from dataclasses import replace

from tracer.document.expr import ALWAYS, HERE, OWN_GUARD, Const, Expr, Ref, cases, guard, join, lift, total, when
from tracer.document.figures import Chart
from tracer.document.functions import MAX, MIN
from tracer.document.model import Block, Column, Kind, Paragraph, Section, Table
from tracer.errors import counted
from tracer.methods.adaboost.loop import AdaRun
from tracer.methods.adaboost.round_tables import alpha_text
from tracer.methods.gradient.loop import GbmRun
from tracer.sheets.context import BASE, CHECK, RATE, Context, fact, facts
from tracer.sheets.final_table import WEIGHTS
from tracer.sheets.metric_table import metric_heading, shown_metrics
from tracer.sheets.round_cells import CONTINUE, KEPT, LEAF, table_key
from tracer.sheets.rule_text import ranges, rules, visible
from tracer.trace.run import SAME_LOSS
from tracer.trace.story import METRIC_NAMES, Story, main_metric, stop_explanations
from tracer.trace.tidy import round_numbers

SUMMARY = "summary"
_ROUNDING = "Numbers are rounded only for showing, so a line worked by hand may differ in its last digit."


def method_line(context: Context) -> Expr:
    run = context.run
    if isinstance(run, GbmRun):
        loss = run.settings.loss
        return join(
            f"Gradient boosting, {loss.name} loss: residual r = {loss.residual_text}; leaf value = {loss.leaf_text}; ",
            "new F = F + ", RATE, " · leaf value.",
            f" {context.target_name} = {context.class_names[1]} counts as 1." if context.labels else "",
        )  # fmt: skip
    convention = run.settings.convention
    first, later = (run.settings.criterion(run.data, number).score_name for number in (1, 2))
    criteria = first if first == later else f"{first} in round 1, then {later}"
    line = join(f"AdaBoost, {convention.name} convention: ", alpha_text(run), f"; splits by {criteria}.")
    if len(context.labels) == 2:
        line = join(line, f" {context.target_name} = {context.class_names[1]} counts as +1.")
    return join(line, when(BASE.eq(10), f" {convention.remark}", "")) if convention.remark else line


def overview_section(context: Context, story: Story, weight_columns: dict[str, str]) -> Section:
    run, data = context.run, context.data
    learners = "stumps" if context.shape.is_stump else "trees"
    idea = f"Gradient boosting adds up small {learners}, each fitted to what the ones before it left unexplained."
    if isinstance(run, AdaRun):
        idea = (
            f"AdaBoost lets simple {learners} vote, each fitted with more weight on the rows that the last one missed."
        )
    about = f"{idea} Here it predicts {context.target_name} in {visible(data.source)}. {_ROUNDING}"
    blocks: list[Block] = [Paragraph(lift(about), "What this is"), _summary(context), _status(context)]
    blocks += _charts(context, weight_columns)
    detailed = [number for number in round_numbers(run) if number in context.plan.rounds]
    if left_out := len(round_numbers(run)) - len(detailed):
        text = (
            f"The steps of round{'s' * (len(detailed) > 1)} {ranges(detailed)} are shown, and those of "
            f"{counted(left_out, 'other round')} are left out. --max-rounds shows more, and --round N shows any one."
        )
        blocks.append(Paragraph(lift(text), "What is left out"))
    if story.notes:
        blocks.append(Paragraph(lift(" ".join(map(visible, story.notes))), "Notes"))

    count, reason = fact("status", "count"), fact("status", "reason")
    why = cases([(reason.eq(name), text) for name, text in stop_explanations(run).items()], "")
    headline = join(count, when(count.eq(1), " round", " rounds"), " kept. ", why, " (Stop reason: ", reason, ".)")
    return Section("overview", "Overview", blocks, when(context.inputs_ok, headline, CHECK))


def _summary(context: Context) -> Table:
    run, metrics = context.run, context.run.metrics_by_round
    records = {record.number: record for record in run.kept}
    slots = context.plan.rounds if context.live else list(metrics)

    def from_rounds(formula: Callable[[int], Expr], first: int = 0) -> dict[int, Expr]:
        return {number: formula(number) for number in context.plan.rounds if number >= first}

    def copies(table: str, column: str, first: int = 0) -> dict[int, Expr]:
        return from_rounds(lambda number: fact(table_key(number, table), column), first)

    def root(number: int) -> str:
        if number not in records:
            return ""
        tree = records[number].tree
        return rules(run.data, tree, 0, context.shape.observed)[0] if len(tree) > 1 else LEAF

    ran = from_rounds(lambda number: guard(fact(table_key(number, "learner"), "outcome").eq(KEPT), number))
    heading = "Split" if context.shape.is_stump else "Root split"
    columns = [
        Column("round", "Round", list(metrics), ran, Kind.COUNT, guard=OWN_GUARD),
        Column("split", heading, list(map(root, metrics)), copies("tree", "split", run.rounds[0].number), Kind.TEXT),
    ]
    if isinstance(run, AdaRun):
        columns += [
            Column("error", "Error", [record.error for record in run.kept], copies("learner", "error"), symbol="error"),
            Column("alpha", "α", [record.alpha for record in run.kept], copies("learner", "alpha"), Kind.LOGARITHM),
        ]
    for name in shown_metrics(context):
        group, heading = (
            metric_heading(name) if len(shown_metrics(context)) > 1 else ("", " ".join(metric_heading(name)))
        )
        columns.append(
            Column(
                name,
                heading,
                [own[name] for own in metrics.values()],
                copies("fit", name),
                group=group,
                symbol=f"{group} {heading}".strip(),
            )
        )
    sentence = "The model after each round." + " Round 0 is the initial model." * isinstance(run, GbmRun)
    if run.data.held_out:
        columns.append(_best_mark(context))
        sentence += f" The best round is the first with the best held-out {METRIC_NAMES[main_metric(run)]}."
    if context.live:
        columns += _chart_columns(context)
    return Table(
        SUMMARY,
        "The rounds",
        columns,
        list(metrics),
        slots,
        guard=Ref(SUMMARY, "round").ne(""),
        sentence=lift(sentence),
        topic="summary",
    )


def _best_mark(context: Context) -> Column:
    run = context.run
    metric = Ref(SUMMARY, f"holdout_{main_metric(run)}")

    def is_best(cells: Expr) -> Expr:
        if isinstance(run, AdaRun):
            return cells >= MAX(metric.span()) - SAME_LOSS
        return cells <= MIN(metric.span()) * (1 + SAME_LOSS)

    formula = when(is_best(metric), guard(total(None, is_best(metric.span(None, HERE))).eq(1), "best"), "")
    best = run.best_round
    return Column("mark", "", ["best" if number == best else "" for number in run.metrics_by_round], formula, Kind.MARK)


def _curve_names(context: Context) -> list[str]:
    return [f"{rows.name}_{main_metric(context.run)}" for rows in context.sets]


def _chart_columns(context: Context) -> list[Column]:
    """A chart would draw a blank as 0. After a stop the model stays as it is, so its curves stay level."""
    numbers = context.plan.rounds
    columns = [
        Column("chart.round", "Round", None, {n: Const(n) for n in numbers}, Kind.COUNT, working=True, guard=ALWAYS)
    ]
    for name in _curve_names(context):
        own, above = Ref(SUMMARY, name), Ref(SUMMARY, f"chart.{name}", shift=-1)
        formulas = dict.fromkeys(numbers, guard(own.ne(""), own, above)) | {numbers[0]: own}
        columns.append(Column(f"chart.{name}", metric_heading(name)[0], None, formulas, working=True, guard=ALWAYS))
    return columns


def _charts(context: Context, weight_columns: dict[str, str]) -> list[Chart]:
    prefix, metric = "chart." * context.live, METRIC_NAMES[main_metric(context.run)]
    series = {prefix + name: metric_heading(name)[0] for name in _curve_names(context)}
    charts = [Chart(f"{metric[0].upper()}{metric[1:]} by round", SUMMARY, f"{prefix}round", series, "line", metric)]
    if isinstance(context.run, AdaRun):
        charts[:0] = [
            Chart("Each row's weight", WEIGHTS, "row", weight_columns, "column", "weight"),
            Chart("Each learner's error", SUMMARY, f"{prefix}round", {"error": "Error"}, "column", "weighted error"),
        ]
    return charts if context.live or context.run.metrics_by_round else []


def _status(context: Context) -> Table:
    run, endings = context.run, []
    for number in context.plan.rounds if context.live else ():
        outcome, following = fact(table_key(number, "learner"), "outcome"), fact(table_key(number, "fit"), "next")
        endings.append(guard(outcome.eq(KEPT), guard(following.ne(CONTINUE), following), outcome))
    keys = range(1, len(endings) + 1)
    count = len([record for record in run.kept if record.number])
    columns = [
        Column(
            "count",
            "Rounds kept",
            [count],
            total(None, Ref(SUMMARY, "round").span() > 0, Ref(SUMMARY, "round").span().ne("")),
            Kind.COUNT,
        ),
        Column(
            "reason", "Stop reason", [run.stop_reason], join(*(fact("status", f"end{key}") for key in keys)), Kind.TEXT
        ),
        *(
            Column(f"end{key}", f"Ending {key}", None, ending, Kind.TEXT)
            for key, ending in zip(keys, endings, strict=True)
        ),
    ]
    return facts("status", "How the run ends", [replace(column, working=True) for column in columns])
