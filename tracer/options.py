"""Every option, once, for the command line and the Python API alike. Imports nothing heavy, so that --help is quick."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal

from tracer.data.limits import LEAST_RATE, MOST_RATE
from tracer.errors import TracerError, quoted, suggestion

Algorithm = Literal["adaboost", "gbm"]
DEFAULT_ROUNDS, ROUNDS_WITH_PATIENCE, MOST_ROUNDS = 3, 1_000, 10_000
TIDY_TABLES = ("summary", "splits", "candidates", "rows")
TABLES = (*TIDY_TABLES, "data", "vote", "weights", "final")
FIGURES = ("scores", "points", "tree", "fit", "boundary", "weights", "curves")


@dataclass(frozen=True)
class Option:
    name: str
    kind: Literal["text", "names", "source", "whole", "number", "flag"]
    metavar: str
    help: str
    choices: tuple[str, ...] = ()
    least: float = 0
    most: float = math.inf
    ends: str = "[]"  # a round bracket excludes that end of the range
    only: Algorithm | None = None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    def check(self, value: Any) -> Any:
        if self.kind == "source":
            return value
        if self.kind == "names":
            several = isinstance(value, Iterable) and not isinstance(value, str)
            return [str(name) for name in (value if several else [value])]
        if self.kind == "flag":
            if value not in (True, False):
                raise TracerError(f"{self.flag} is True or False, not {quoted(value)}.")
            return bool(value)
        return self._check_text(str(value)) if self.kind == "text" else self._check_number(value)

    def _check_text(self, text: str) -> str:
        if not self.choices:
            return text
        text = _SYNONYMS.get((self.name, text.lower()), text.lower())
        if text not in self.choices:
            raise TracerError(f"{self.flag} cannot be {quoted(text)}. Choose from {', '.join(self.choices)}.")
        return text

    def _check_number(self, value: Any) -> float:
        whole = self.kind == "whole"
        if isinstance(value, Integral if whole else Real) and not isinstance(value, bool):
            number: Any = value
            above = number >= self.least if self.ends[0] == "[" else number > self.least
            below = number <= self.most if self.ends[1] == "]" else number < self.most
            if above and below:
                return int(number) if whole else float(number)
        lower = f"{'at least' if self.ends[0] == '[' else 'above'} {self.least:,}"
        upper = "" if self.most == math.inf else f" and {'at most' if self.ends[1] == ']' else 'below'} {self.most:,}"
        raise TracerError(f"{self.flag} must be a {'whole ' * whole}number {lower}{upper}, not {quoted(value)}.")


def _choice(name: str, choices: str | tuple[str, ...], help: str, only: Algorithm | None = None) -> Option:
    listed = tuple(choices.split("|")) if isinstance(choices, str) else choices
    return Option(name, "text", "|".join(listed), help, listed, only=only)


def _rate(help: str, only: Algorithm) -> Option:
    return Option("learning_rate", "number", "RATE", help, least=LEAST_RATE, most=MOST_RATE[only], only=only)


_SYNONYMS = {
    ("loss", "gaussian"): "squared",
    ("loss", "laplace"): "absolute",
    ("loss", "bernoulli"): "log",
    ("loss", "deviance"): "log",
    ("loss", "adaboost"): "exponential",
    ("log_base", str(math.e)): "e",
    ("decimal", "."): "point",
    ("decimal", ","): "comma",
}

DATA_OPTIONS = (
    Option("example", "text", "NAME", "Use a bundled example's data and options; see `tracer examples`."),
    Option("target", "text", "COLUMN", "The column to predict. Default: the last."),
    Option("features", "names", "A,B", "The columns to split on. Default: all the others."),
    Option("drop", "names", "A,B", "Columns to leave out."),
    Option("id", "text", "COLUMN", "A column that names the rows."),
    Option("weights", "text", "COLUMN", "A column of starting row weights."),
    Option("categorical", "names", "A,B", "Columns to take as categories, even if they look like numbers or dates."),
    Option("positive", "text", "LABEL", "The class that counts as +1. Default: the later in sort order."),
    Option("sheet", "text", "NAME", "A workbook's sheet, by name or number. Default: the first with a table."),
    Option("encoding", "text", "NAME", "A text file's encoding. Default: UTF-8."),
    _choice("decimal", "point|comma", "The decimal mark, where the file leaves it in doubt."),
    _choice("missing", "fill|drop|error", "What to do about gaps. Default: fill."),
)
MODEL_OPTIONS = (
    Option("rounds", "whole", "N", "Boosting rounds. Default: 3, or 1,000 with --patience.", least=1, most=MOST_ROUNDS),
    _rate("Multiplies every α. Default: 1.", "adaboost"),
    _rate("Shrinks every tree. Default: 1.", "gbm"),
    Option("depth", "whole", "N", "Tree depth. Default: 1, a stump.", least=1, most=40, only="adaboost"),
    Option("depth", "whole", "N", "Tree depth. Default: 2.", least=1, most=40, only="gbm"),
    Option(
        "leaves", "whole", "N", "Grow best first to N leaves, at any depth unless --depth is given.", least=2, most=1024
    ),
    Option("min_leaf", "whole", "N", "The fewest rows in a leaf. Default: 1.", least=1, most=1_000_000),
    _choice("thresholds", "midpoint|observed", "Cut between values or at them. Default: midpoint."),
    _choice("ties", "first|last", "Which of equally good splits wins, by column and then threshold. Default: first."),
    _choice(
        "convention",
        "standard|textbook|sklearn",
        "Whose AdaBoost. Default: standard, or sklearn for three or more classes.",
        "adaboost",
    ),
    _choice("criterion", "error|gini|entropy", "How splits are scored. Default: the convention's.", "adaboost"),
    _choice("log_base", "e|10|2", "The logarithm in α. Default: the convention's.", "adaboost"),
    _choice("loss", "squared|absolute|log|exponential", "Default: log for two classes, else squared.", "gbm"),
    _choice("init", "constant|zero|tree", "The initial model. Default: the best constant.", "gbm"),
    Option("subsample", "number", "SHARE", "The share of rows drawn for each tree.", most=1, ends="(]", only="gbm"),
    Option("max_features", "whole", "N", "How many features are drawn for each split.", least=1, only="gbm"),
)
HELD_OUT_OPTIONS = (
    Option("holdout", "number", "SHARE", "Hold out this share of the rows.", most=1, ends="()"),
    Option("test", "source", "FILE", "Held-out rows from another file."),
    Option("seed", "whole", "N", "Seeds every random draw. Default: 0.", most=2**32 - 1),
    Option(
        "patience", "whole", "K", "Stop when the held-out loss beats none of the last K.", least=1, most=MOST_ROUNDS
    ),
    Option("tol", "number", "T", "The margin by which it must beat them. Default: 0.", most=1e300),
)
RUN_OPTIONS = (*DATA_OPTIONS, *MODEL_OPTIONS, *HELD_OUT_OPTIONS)
VIEW_OPTIONS = (
    Option("round", "whole", "N", "Export only this round."),
    _choice("table", TABLES, "Export only these tables. CSV takes the first four, by default summary."),
    _choice("figure", FIGURES, "Export only these figures, to .svg, .png or .pdf."),
    Option("digits", "whole", "N", "Decimal places shown. Default: 3, and more for small numbers.", most=15),
    Option("fractions", "flag", "", "Show exact fractions where there are any."),
    Option("fragment", "flag", "", "Write HTML or LaTeX to paste into another document."),
    Option("values_only", "flag", "", "Write a workbook of plain values, without formulas."),
    Option("max_rows", "whole", "N", "Data rows shown in a table. Default: all, or 20 on a big run.", least=1),
    Option("max_candidates", "whole", "N", "Candidates shown a node. Default: all, or 5 on a big run.", least=1),
    Option("max_nodes", "whole", "N", "Nodes shown a tree. Default: all, or 31 on a big run.", least=1),
    Option("max_rounds", "whole", "N", "Rounds shown in detail. Default: all, or 6 on a big run.", least=1),
)


def for_algorithm(options: Iterable[Option], algorithm: Algorithm | None) -> list[Option]:
    return [option for option in options if option.only in (None, algorithm)]


def checked(given: Mapping[str, Any], options: Iterable[Option]) -> dict[str, Any]:
    """The options that were given, each in range. None counts as not given."""
    known = {option.name: option for option in options}
    for name in given.keys() - known.keys():
        raise TracerError(f"There is no option {quoted(name)} here. {suggestion(name, known)}")
    return {name: known[name].check(value) for name, value in given.items() if value is not None}
