"""Workbook format 1: how a workbook of ours marks its data. Every later release must go on reading these."""

# Defined names. A table's range holds its group headings, its headings and its rows, with the row numbers first.
DATA = "tracer_data"
HELD_OUT = "tracer_held_out"
SHORTENED = "tracer_some_data"  # in place of DATA, when rows are left out
POSITIVE = "tracer_positive"
OPTIONS = "tracer_options"

# Group headings, by the option that each stands for.
FEATURES = "Features"
ROLES = {"id": "Name", "target": "Target", "weights": "Weight"}
