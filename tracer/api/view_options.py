"""The options about what to show. Imports nothing heavy, so that --help is quick."""

from tracer.trace.options import NOTATION, Option, choice

TIDY_TABLES = ("summary", "splits", "candidates", "rows")
ANSWER_TABLES = ("explain", "shap", "dependence", "importance", "compare")  # those that CSV can hold too
TABLES = (*TIDY_TABLES, "data", "vote", "weights", "final", "margins", *ANSWER_TABLES)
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
    "order",
    "residuals",
    "outcomes",
    "progress",
    "together",
    "losses",
    "waterfall",
    "shap",
    "link",
    "covers",
    "dependence",
    "importance",
    "margins",
    "bound",
    "compare",
    "fits",
)


def _listed(name: str, choices: tuple[str, ...], help: str) -> Option:
    return Option(name, "text", "NAME", f"{help} One of {', '.join(choices)}.", choices)


QUESTIONS = (
    Option(
        "explain", "source", "ROW", "Explain one row by feature and by tree: its number, name or values, as in a=1,b=2."
    ),
    Option("dependence", "text", "FEATURE", "Show how the score depends on one feature."),
    Option("importance", "flag", "", "Show which features mattered."),
    Option("margins", "flag", "", "Show AdaBoost's margins, and the bound on its training error."),
    Option("compare", "text", "NAME=A,B", "Set an option's values side by side, as in learning-rate=0.1,0.5,1."),
)
ROUND = Option("round", "rounds", "1,3", "Export only these rounds, as in 2 or 1,3 or 1-3.")
LAYOUT_OPTIONS = (
    ROUND,
    _listed("table", TABLES, "Export only these tables. For CSV, the default is summary."),
    _listed("figure", FIGURES, "Export only these figures, to .svg, .png or .pdf."),
    Option("digits", "whole", "N", "Decimal places shown. Default: 3, and more for small numbers.", most=15),
    Option("fractions", "flag", "", "Show exact fractions where there are any."),
    NOTATION,
    Option("slides", "flag", "", "Make .tex a Beamer deck."),
    Option("fragment", "flag", "", "Write tables alone, to paste into another document."),
    Option("columns", "names", "A,B", "Print only the columns with these headings."),
    Option("worked", "flag", "", "Keep the worked lines in a fragment."),
    Option("no_small_print", "flag", "", "Leave the formula and the source out of a fragment."),
    Option("values_only", "flag", "", "Write a workbook of plain values, without formulas."),
    Option("max_rows", "whole", "N", "Data rows shown in a table. Default: all, or 20 on a big run.", least=1),
    Option("max_candidates", "whole", "N", "Candidates shown a node. Default: all, or 5 on a big run.", least=1),
    Option("max_nodes", "whole", "N", "Nodes shown a tree. Default: all, or 31 on a big run.", least=1),
    Option("max_classes", "whole", "N", "Classes shown in detail. Default: all, or 3 on a big run.", least=1),
    Option("max_rounds", "whole", "N", "Rounds shown in detail. Default: all, or 6 on a big run.", least=1),
)
OWN_OPTIONS = (
    Option("title", "text", "TEXT", "The title. Default: the method's name."),
    Option("template", "path", "FILE", "A .pptx or .potx whose look the PowerPoint deck takes."),
    Option(
        "lesson", "path", "FILE", "Your own steps, remarks, symbols and headings. -o lesson.toml writes one to edit."
    ),
    choice("decimal_mark", "point|comma", "In printed numbers. Default: point.", {".": "point", ",": "comma"}),
)
VIEW_OPTIONS = (*QUESTIONS, *LAYOUT_OPTIONS, *OWN_OPTIONS)
