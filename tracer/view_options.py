"""The options about what to show. Imports nothing heavy, so that --help is quick."""

from tracer.trace.options import Option, choice

TIDY_TABLES = ("summary", "splits", "candidates", "rows")
TABLES = (*TIDY_TABLES, "data", "vote", "weights", "final")
FIGURES = (
    "scores",
    "points",
    "tree",
    "fit",
    "boundary",
    "weights",
    "curves",
    "rows",
    "cut",
    "residuals",
    "outcomes",
    "progress",
)

VIEW_OPTIONS = (
    Option("round", "whole", "N", "Export only this round."),
    choice("table", TABLES, "Export only these tables. CSV takes the first four, by default summary."),
    choice("figure", FIGURES, "Export only these figures, to .svg, .png or .pdf."),
    Option("digits", "whole", "N", "Decimal places shown. Default: 3, and more for small numbers.", most=15),
    Option("fractions", "flag", "", "Show exact fractions where there are any."),
    Option("slides", "flag", "", "Make .tex a Beamer deck."),
    Option("fragment", "flag", "", "Write tables alone, to paste into another document."),
    Option("columns", "names", "A,B", "Print only the columns with these headings."),
    Option("worked", "flag", "", "Keep the worked lines in a fragment."),
    Option("no_small_print", "flag", "", "Leave the formula and the source out of a fragment."),
    Option("values_only", "flag", "", "Write a workbook of plain values, without formulas."),
    Option("max_rows", "whole", "N", "Data rows shown in a table. Default: all, or 20 on a big run.", least=1),
    Option("max_candidates", "whole", "N", "Candidates shown a node. Default: all, or 5 on a big run.", least=1),
    Option("max_nodes", "whole", "N", "Nodes shown a tree. Default: all, or 31 on a big run.", least=1),
    Option("max_rounds", "whole", "N", "Rounds shown in detail. Default: all, or 6 on a big run.", least=1),
)
