"""The data section: settings, classes and rows. In a live workbook these are the cells to edit."""

from dataclasses import replace

from tracer.data import saved
from tracer.data.limits import LARGEST_WEIGHT, LEAST_RATE, MOST_RATE
from tracer.document.expr import Expr, Find, Pick, Ref, cases, guard, join, lift, total, when
from tracer.document.functions import COUNT, EXP, MAX, MIN, OR, SUM, every
from tracer.document.model import Block, Column, Input, Kind, Section, Table
from tracer.errors import counted
from tracer.methods.adaboost.conventions import LOG_BASES
from tracer.methods.adaboost.loop import AdaRun
from tracer.methods.gradient import loop as gbm
from tracer.sheets.context import CHECK, RATE, Context, RowSet, fact, facts
from tracer.sheets.rule_text import rule_openings, visible
from tracer.trace.story import Story


def data_section(context: Context, story: Story) -> Section:
    blocks: list[Block] = [_settings(context, story)]
    blocks += [_rows(context, rows.limited(context.plan.data_rows)) for rows in context.sets]
    if context.labels:
        blocks.append(_classes(context))
    blocks += _feature_lists(context)
    if context.live:
        blocks.append(_checks(context))
    data = context.data
    size = f"{counted(len(data.train), 'training row')}, {counted(len(data.features), 'feature')}"
    size += f" and {counted(len(data.held_out), 'held-out row')}." if data.held_out else "."
    headline = when(context.inputs_ok, size + " Edit the yellow cells.", CHECK) if context.live else lift(size)
    return Section("data", "Data", blocks, headline)


def _most_rate(context: Context) -> int:
    return MOST_RATE["adaboost" if isinstance(context.run, AdaRun) else "gbm"]


def _rows_are_drawn(context: Context) -> bool:
    return isinstance(context.run, gbm.GbmRun) and context.run.settings.sampling.subsample < 1


def _settings(context: Context, story: Story) -> Table:
    run, most = context.run, _most_rate(context)
    rate = Input(f"A number above 0, up to {most}.", least=LEAST_RATE, most=most)
    effect = "Multiplies every α" if isinstance(run, AdaRun) else "Shrinks every tree"
    columns = [
        Column(
            "rate", "Learning rate", [run.settings.learning_rate], None, Kind.VALUE, "", "rate", input=rate, note=effect
        )
    ]
    if isinstance(run, AdaRun):
        name, typed = run.settings.convention.log_base, fact("settings", "log_base")
        choices = Input("Choose e, 10 or 2.", choices=tuple(LOG_BASES))
        as_text = join(typed)
        columns += [
            Column(
                "log_base",
                "Log base",
                [name if name == "e" else int(name)],
                None,
                Kind.LABEL,
                input=choices,
                note="Of the logarithm in α: e, 10 or 2",
            ),
            Column(
                "base",
                "The base as a number",
                None,
                cases([(as_text.eq("10"), 10), (as_text.eq("2"), 2)], EXP(1)),
                Kind.VALUE,
                working=True,
            ),
            Column(
                "log",
                "The logarithm's name",
                None,
                cases([(as_text.eq("10"), "log₁₀"), (as_text.eq("2"), "log₂")], "ln"),
                Kind.TEXT,
                working=True,
            ),
        ]
    else:
        y = context.train.cell("y").span()
        size = 1 if context.labels else MAX(MAX(y), -MIN(y))
        columns.append(
            Column("noise", "Rounding noise", [gbm.noise_level(context.data)], lift(size) * gbm.NOISE, working=True)
        )
    if context.labels and len(context.labels) == 2:
        sign = "+1" if isinstance(run, AdaRun) else "1"
        note = f"Counts as {sign}"
        columns.append(
            Column(
                "positive",
                "Positive class",
                context.labels[1:],
                context.classes[1],
                Kind.LABEL,
                note=note,
                name=saved.POSITIVE,
            )
        )
    if context.live:
        first_bad = Pick(Ref("checks", "advice").span(), Find("bad", Ref("checks", "state").span()))
        check = when(total(None, Ref("checks", "state").span().eq("bad")).eq(0), "OK", first_bad)
        columns.append(Column("check", "Input check", ["OK"], check, Kind.TEXT))
    columns.append(Column("options", "Made with", [story.command], kind=Kind.TEXT, name=saved.OPTIONS))
    return facts("settings", "Settings", columns)


def _rows(context: Context, rows: RowSet) -> Table:
    features = {f"x{index}": feature for index, feature in enumerate(context.data.features)}
    number, columns = Input("A number."), []
    for column in rows.given_columns(features=True):
        if feature := features.get(column.key):
            choices = Input("One of this column's categories.", Ref(f"categories.{column.key}", "name").span())
            column = replace(column, group=saved.FEATURES, input=choices if feature.categories else number)
        elif column.key == "y":
            choices = Input("One of the classes.", Ref("classes", "label").span())
            column = replace(column, group=saved.ROLES["target"], input=choices if context.labels else number)
        elif column.key == "name":
            column = replace(column, group=saved.ROLES["id"])
        columns.append(replace(column, symbol=column.heading))
    if rows.rows.weight is not None:
        heading, weight = (
            visible(context.data.weight_column or ""),
            Input("A number, 0 or more.", None, 0, LARGEST_WEIGHT),
        )
        columns.append(
            Column(
                "weight",
                heading,
                rows.rows.weight[rows.index],
                None,
                Kind.VALUE,
                saved.ROLES["weights"],
                "w",
                input=weight,
            )
        )
    if rows.name == "train":
        columns.append(Column("position", "Position", rows.keys, kind=Kind.COUNT, working=True))
        if context.live and rows.rows.weight is not None and _rows_are_drawn(context):
            in_draw = (rows.rows.weight > 0).astype(int)
            columns.append(Column("in_draw", "Could be drawn", in_draw, kind=Kind.COUNT, working=True))
        for key in (key for key, feature in features.items() if feature.categories and context.live):
            listed = Ref(f"categories.{key}", "name").span().eq(rows.cell(key))
            code = total(Ref(f"categories.{key}", "code").span(), listed)
            columns.append(
                Column(f"code.{key}", f"{visible(features[key].name)}: number", None, code, Kind.COUNT, working=True)
            )

    name = saved.DATA if rows.name == "train" else "" if context.data.held_out_from_file else saved.HELD_OUT
    if any(other.limited(context.plan.data_rows).picked for other in context.sets):
        name = saved.SHORTENED if rows.name == "train" else ""
    title = "Training rows" if rows.name == "train" else "Held-out rows"
    use = (
        "The trees are fitted to these rows."
        if rows.name == "train"
        else "No tree sees these; they only score the model."
    )
    return rows.table(f"data.{rows.name}", title, columns, sentence=lift(use), name=name, topic="data")


def _classes(context: Context) -> Table:
    labels = Column("label", "Class", context.labels, kind=Kind.LABEL, working=True)
    return Table("classes", "Classes", [labels], range(1, len(context.labels) + 1))


def _feature_lists(context: Context) -> list[Table]:
    features = context.data.features
    sides = zip(("left", "right"), zip(*map(rule_openings, features), strict=True), strict=True)
    openings = [Column(side, f"Rule for the {side}", texts, kind=Kind.TEXT, working=True) for side, texts in sides]
    tables = [Table("features", "Features", openings, range(1, len(features) + 1))]
    for index, feature in enumerate(features):
        if feature.categories:
            codes = range(1, len(feature.categories) + 1)
            columns = [
                Column(
                    "name", "Category", [visible(name) for name in feature.categories], kind=Kind.TEXT, working=True
                ),
                Column("code", "Number", codes, kind=Kind.COUNT, working=True),
            ]
            tables.append(Table(f"categories.x{index}", f"Categories of {visible(feature.name)}", columns, codes))
    return tables


def _checks(context: Context) -> Table:
    """A blank compares as 0 and text above every number, so a bad input would give plausible wrong results."""
    most = _most_rate(context)
    passes: list[tuple[str, Expr]] = [
        (
            f"the learning rate must be a number above 0, up to {most}",
            every(COUNT(RATE).eq(1), RATE >= LEAST_RATE, most >= RATE),
        )
    ]
    if isinstance(context.run, AdaRun):
        typed = join(fact("settings", "log_base"))
        passes.append(("the log base must be e, 10 or 2", OR(*(typed.eq(base) for base in LOG_BASES))))
    for rows in context.sets:
        passes += _row_checks(context, rows)
    y = context.train.cell("y").span()
    if context.labels:
        varies = every(*(total(None, y.eq(label), *context.train.counted) > 0 for label in context.classes))
    else:
        varies = MAX(y) > MIN(y)
    passes.append(
        (f"{context.target_name} must have {'every class' if context.labels else 'more than one value'}", varies)
    )

    keys = range(1, len(passes) + 1)
    advice = [f"Check the inputs: {text}." for text, _ in passes]
    states = {key: guard(condition, "good", "bad") for key, (_, condition) in zip(keys, passes, strict=True)}
    columns = [
        Column("state", "State", ["good"] * len(keys), states, Kind.TEXT, working=True),
        Column("advice", "If bad", advice, kind=Kind.TEXT, working=True),
    ]
    return Table("checks", "Input checks", columns, keys)


def _row_checks(context: Context, rows: RowSet) -> list[tuple[str, Expr]]:
    count = len(rows.rows)

    def all_numbers(column: str) -> Expr:
        return COUNT(rows.cell(column).span()).eq(count)

    checks = []
    for index, feature in enumerate(context.data.features):
        if not feature.categories:
            checks.append((f"every {visible(feature.name)} must be a number", all_numbers(f"x{index}")))
        elif rows.name == "train":
            listed = MIN(rows.cell(f"code.x{index}").span()) > 0
            checks.append((f"every {visible(feature.name)} must be picked from its cell's list", listed))
    y = rows.cell("y").span()
    if context.labels:
        labelled = SUM(*(total(None, y.eq(label), y.ne("")) for label in context.classes)).eq(count)
        checks.append((f"every {context.target_name} must be one of the classes", labelled))
    else:
        checks.append((f"every {context.target_name} must be a number", all_numbers("y")))
    if rows.weight is not None:
        good = every(all_numbers("weight"), MIN(rows.weight) >= 0, MAX(rows.weight) > 0)
        checks.append(("every weight must be 0 or more, and some above 0", good))
        if rows.name == "train" and _rows_are_drawn(context):
            in_draw = rows.cell("in_draw").span()
            kept = (total(None, rows.weight > 0, in_draw.eq(0)) + total(None, rows.weight.eq(0), in_draw.eq(1))).eq(0)
            checks.append(("no weight may change to or from 0, since the rows drawn are fixed", kept))
    return checks
