"""How a workbook of ours marks its data. Every later release must go on reading these.

Format 1 has the names DATA and HELD_OUT. Format 2 adds AREAS, which also take in rows that were typed later.
"""

# Defined names. A table's range holds its group headings, its headings and its rows, with the row numbers first.
DATA = "tracer_data"
HELD_OUT = "tracer_held_out"
SHORTENED = "tracer_some_data"  # in place of DATA, when rows are left out
AREAS = {DATA: "tracer_rows", HELD_OUT: "tracer_held_out_rows"}  # the headings, and every line that may hold a row
TEST_AREA = "tracer_test_rows"  # held-out rows from another file, which are not read again
POSITIVE = "tracer_positive"
OPTIONS = "tracer_options"

# Group headings, by the option that each stands for.
FEATURES = "Features"
ROLES = {"id": "Name", "target": "Target", "weights": "Weight"}
