"""The data section: settings, classes and rows. In a live workbook these are the cells to edit."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tracer.data.formats import saved
from tracer.data.raw import LARGEST_NUMBER, LARGEST_WEIGHT
from tracer.document.model import Column, Input, Kind, Section, Table, facts, step
from tracer.errors import counted
from tracer.lessons.context import Context
from tracer.lessons.figures.rows import data_figure
from tracer.lessons.handles import CLASS_LABELS, FEATURES, SETTINGS, categories_of
from tracer.lessons.live.input_checks import Check, check_table, feature_input, first_complaint
from tracer.lessons.live.row_reader import RowReader
from tracer.lessons.live.size import SPARE_ROWS
from tracer.lessons.row_set import SET_NAMES, RowSet, row_sets
from tracer.lessons.rule_text import rule_openings, visible
from tracer.maths.expr import Expr, Ref, join, lift, listed, when
from tracer.maths.functions import COUNT, every
from tracer.maths.printed import maths
from tracer.trace.options import Option
from tracer.trace.run import Story


@dataclass(frozen=True, eq=False)
class MethodInputs:
    """What a method adds to the settings."""

    columns: Sequence[Column]
    checks: Sequence[Check]
    positive_note: str
    least_target: float = -LARGEST_NUMBER


def number_setting(cell: Ref, option: Option, value: float, heading: str, note: str) -> tuple[Column, Check]:
    """A yellow cell for an option that takes a number, and the check on it."""
    includes_most = option.ends[1] == "]"
    allowed = f"number above 0, up to {option.most}" if includes_most else f"number between 0 and {option.most}"
    if option.least == 0 and option.ends[0] == "[":
        allowed = "number, 0 or more"
    typed = Input(f"A {allowed}.", least=option.least, most=option.most)
    column = Column(cell, heading, [value], kind=Kind.VALUE, input=typed, note=note, alias=cell.column)
    column = replace(column, name=saved.SETTING + option.name)
    above = cell >= option.least if option.ends[0] == "[" else cell > option.least
    below = cell <= option.most if includes_most else cell < option.most
    return column, Check(
        f"the {heading[0].lower()}{heading[1:]} must be a {allowed}", every(COUNT(cell).eq(1), above, below)
    )


def values_of(settings: Sequence[Ref]) -> Expr:
    """As in "λ = 1, γ = 0", for a method's line."""
    return listed(join(maths(cell), " = ", cell) for cell in settings)


def data_section(context: Context, story: Story, inputs: MethodInputs) -> Section:
    typed = [_rows(context, rows.limited(context.plan.data_rows), inputs) for rows in row_sets(context)]
    tables = [*typed, *([_classes(context)] if context.labels else []), *_feature_lists(context)]
    data = context.data
    training, *held_out = (
        join(rows.count, f" {SET_NAMES[rows.name].lower()} row", when(rows.count.eq(1), "", "s"))
        if context.live
        else counted(len(rows.rows), f"{SET_NAMES[rows.name].lower()} row")
        for rows in row_sets(context)
    )
    headline = join(
        training, f", {counted(len(data.features), 'feature')}", *(join(" and ", own) for own in held_out), "."
    )
    if context.live:
        readers = [RowReader(rows, table) for rows, table in zip(row_sets(context), typed, strict=True)]
        tables += [table for reader in readers for table in reader.tables()]
        tables.append(check_table(context, readers, inputs.checks, inputs.least_target))
        headline = when(context.inputs_ok, join(headline, " Edit the yellow cells."), SETTINGS.check)
    steps = [step("settings", _settings(context, story, inputs)), step("problem", *tables, data_figure(context))]
    return Section("data", "Data", steps, headline)


def _settings(context: Context, story: Story, inputs: MethodInputs) -> Table:
    columns = list(inputs.columns)
    if len(context.labels) == 2:
        columns.append(
            Column(
                SETTINGS.positive,
                "Positive class",
                context.labels[1:],
                context.classes[1],
                Kind.LABEL,
                note=inputs.positive_note,
                name=saved.POSITIVE,
            )
        )
    if context.live:
        # The check itself is kept off this sheet, where deleting a column would take it along.
        check = Column(SETTINGS.check, "Input check", ["OK"], first_complaint(), Kind.TEXT)
        columns += [
            replace(check, working=True, alias="input_check"),
            replace(check, handle=SETTINGS["verdict"], formula=SETTINGS.check),
        ]
    columns.append(Column(SETTINGS.options, "Made with", [visible(story.command)], kind=Kind.TEXT, name=saved.OPTIONS))
    return facts(SETTINGS.table, "Settings", columns, is_given=True)


def _rows(context: Context, rows: RowSet, inputs: MethodInputs) -> Table:
    columns, live = _editable_columns(context, rows, inputs.least_target), context.live
    name = saved.TEST if context.data.held_out_from_file else saved.HELD_OUT
    use = "No tree sees these; they only score the model."
    if rows.is_training:
        name, use = saved.DATA, "The trees are fitted to these rows."
    if not live:
        columns.append(Column(rows.typed.position, "Position", rows.keys, kind=Kind.COUNT, working=True))
    elif not context.plan.why_rows_are_fixed:
        use += f" You may sort, insert and delete rows, or type up to {SPARE_ROWS} more directly below."
    if any(other.limited(context.plan.data_rows).picked for other in row_sets(context)):
        name = saved.SHORTENED if rows.is_training else ""
    area, title = saved.AREAS[name] if live else "", f"{SET_NAMES[rows.name]} rows"
    return rows.table(
        rows.typed.table,
        title,
        columns,
        sentence=lift(use),
        name=name,
        area=area,
        topic="data",
        is_given=True,
        folds=False,
    )


def _editable_columns(context: Context, rows: RowSet, least_target: float) -> list[Column]:
    own, number = rows.typed, Input("A number.")
    target = number
    if context.labels:
        target = Input("One of the classes.", CLASS_LABELS.span())
    elif least_target > number.least:
        target = Input(f"A number, {least_target:g} or more.", least=least_target)
    roles: dict[str, tuple[str, Input | None]] = {
        own.row.column: ("", None),
        own.name.column: (saved.ROLES["id"], None),
        own.y.column: (saved.ROLES["target"], target),
    }
    for index in range(len(context.data.features)):
        roles[own.x(index).column] = saved.FEATURES, feature_input(context, index)

    columns = []
    for column in rows.given_columns(own, features=True):
        group, allowed = roles[column.key]
        is_text = column.values is not None and column.kind is not Kind.VALUE and isinstance(column.values[0], str)
        handle = column.handle.called(column.handle.symbol or column.heading)
        columns.append(replace(column, handle=handle, group=group, input=allowed, is_text=is_text))
    if rows.rows.weight is not None:
        columns.append(
            Column(
                own.weight,
                visible(context.data.weight_column or ""),
                rows.rows.weight[rows.index],
                kind=Kind.VALUE,
                group=saved.ROLES["weights"],
                input=Input("A number, 0 or more.", least=0, most=LARGEST_WEIGHT),
            )
        )
    return columns


def _classes(context: Context) -> Table:
    names = (
        ["negative", "positive"] if len(context.labels) == 2 else [f"class_{n + 1}" for n in range(len(context.labels))]
    )
    labels = Column(
        CLASS_LABELS, "Class", context.labels, kind=Kind.LABEL, working=True, alias=dict(enumerate(names, start=1))
    )
    return Table(CLASS_LABELS.table, "Classes", [labels], range(1, len(context.labels) + 1))


def _feature_lists(context: Context) -> list[Table]:
    features = context.data.features
    left, right = zip(*(rule_openings(feature, context.shape) for feature in features), strict=True)
    openings = [
        Column(FEATURES.left, "Rule for the left", left, kind=Kind.TEXT, working=True),
        Column(FEATURES.right, "Rule for the right", right, kind=Kind.TEXT, working=True),
    ]
    if context.data.has_gaps:
        names = [visible(feature.name) for feature in features]
        openings.append(Column(FEATURES.name, "Name", names, kind=Kind.TEXT, working=True))
    tables = [Table(FEATURES.table, "Features", openings, range(1, len(features) + 1))]
    for index, feature in enumerate(features):
        if feature.categories:
            own, codes = categories_of(index), range(1, len(feature.categories) + 1)
            columns = [
                Column(own.name, "Category", list(map(visible, feature.categories)), kind=Kind.TEXT, working=True),
                Column(own.code, "Number", codes, kind=Kind.COUNT, working=True),
            ]
            tables.append(Table(own.table, f"Categories of {visible(feature.name)}", columns, codes))
    return tables
