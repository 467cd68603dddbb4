"""What the split search asks of a criterion. The criteria themselves are in class_criteria and squared_error."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, Self

from numpy.typing import NDArray

from tracer.data.dataset import Bools, Floats, Ints
from tracer.document.handles import Columns, Handle
from tracer.maths import symbols as sym
from tracer.maths.captions import equation
from tracer.maths.expr import Expr, Operand, Ref, Span, lift
from tracer.maths.symbols import Symbol
from tracer.trees.level import Level

Side = Literal["left", "right"]
# On a screen, a column is given to the room; or is worked out, but can be spared; or can be spared, but has its
# arithmetic written out; or is a score, which has that too and stays.
Role = Literal["given", "detail", "step", "score"]
SIDES: tuple[Side, Side] = ("left", "right")


@dataclass(frozen=True, eq=False)
class NodeTotals:
    """A level's nodes before any cut. Each array but `channels` has one entry a node."""

    channels: Sequence[Floats]  # in level order: what to add up on each side of a cut
    mixed: Bools  # not pure, and so worth searching
    cost: Floats  # of leaving the node whole
    tolerance: Floats  # costs this close are a tie
    unit: Floats  # turns a cost into the criterion's own units
    details: Mapping[str, Floats]
    uneven: bool = False  # the cost would go wrong if a light side's sums were found by differences


@dataclass(frozen=True, eq=False)
class Sums:
    """One side of some cuts."""

    rows: Floats
    channels: Sequence[Floats]
    extra_lambda: float = 0.0  # a further penalty on these cuts, as a fitted model may put on groups of categories

    @property
    def mass(self) -> Floats:
        """For a criterion whose second channel, if it has one, weighs the rows."""
        return self.channels[1] if len(self.channels) > 1 else self.rows

    def take(self, which: Ints) -> "Sums":
        return Sums(self.rows[which], [channel[which] for channel in self.channels], self.extra_lambda)


class SideColumns(Columns):
    """One side's columns in a table of candidates. Their symbols take the side as a subscript."""

    rows = Handle(sym.rows.that_is("a side's number of rows"))
    weight = Handle(sym.node_weight.that_is("a side's weight"))

    def __init__(self, terms: "Terms", side: Side) -> None:
        super().__init__(terms.table)
        self.side = side
        self.where = terms.where[side]
        self.group = f"{side.capitalize()} node"

    def cell(self, column: str, symbol: Expr | None) -> Ref:
        sided = symbol.sub(sym.sides[self.side]) if isinstance(symbol, Symbol) else symbol
        return super().cell(f"{self.side}_{column}", sided)

    @classmethod
    def both(cls, terms: "Terms") -> tuple[Self, Self]:
        return cls(terms, "left"), cls(terms, "right")


@dataclass(frozen=True, eq=False)
class Terms:
    """The cells that a criterion's formulas are written in."""

    table: str  # the candidates
    where: Mapping[Side, tuple[Expr, ...]]  # which rows fall on each side
    target: Span
    weight: Span | None
    unsplit: Ref  # what the criterion makes of the node left whole
    rows: Expr  # how many the node has
    classes: Sequence[Expr] = ()
    class_names: Sequence[str] = ()
    extra_lambda: float = 0.0  # as in Sums

    def own(self, column: str, symbol: Operand) -> Ref:
        return Ref(self.table, column).called(symbol)


@dataclass(frozen=True, eq=False)
class Working:
    """A column of a candidate table. Its handle names the array in `Criterion.working` that holds its values."""

    handle: Ref
    heading: Operand
    formula: Expr
    group: str = ""
    holds: Literal["number", "count", "class"] = "number"
    has_tolerance: bool = False  # in its formula
    is_shown: bool = True
    role: Role = "detail"


class Criterion(ABC):
    """Scores candidate splits. The least score wins, and a cut that is ruled out has none."""

    score_name: str
    # The column that readers judge by, if it is not the score itself, and which of its values is the best.
    merit, best_is = "score", "least"
    remark = ""  # opens the caption
    in_caption: tuple[str, ...]  # the columns whose formulas follow that

    @property
    def bounding_channels(self) -> int:
        """How many of the first channels put a floor under costs, so that a big search can skip most cuts.

        Halve any bucket of rows by whether the first channel is positive. No cut among them may cost less than the best
        of these: all go left; all go right; or the halves go different ways, and count only in those channels.
        """
        return 0

    @property
    def is_wide(self) -> bool:
        """Whether its columns leave little room for others."""
        return False

    @abstractmethod
    def totals(self, target: NDArray[Any], weight: Floats | None, level: Level) -> NodeTotals:
        """`target` and `weight` are in level order."""

    @abstractmethod
    def cost(self, left: Sums, right: Sums) -> Floats:
        """The score up to a per-node offset and scale. It is infinite if ruled out. The search's inner loop."""

    @abstractmethod
    def node_costs(
        self, sums: Callable[[Floats | None], Floats], target: NDArray[Any], weight: Floats | None
    ) -> Floats:
        """What splits lower, and so how their importance is measured. `sums` adds up rows' values by node."""

    def extra_channels(self, totals: NodeTotals) -> Sequence[Floats]:
        """What `working` needs summed besides the search's own channels."""
        return ()

    @abstractmethod
    def working(self, left: Sums, right: Sums, totals: NodeTotals, node: Ints) -> dict[str, NDArray[Any]]:
        """Every figure behind each candidate's `score`."""

    @abstractmethod
    def columns(self, terms: Terms) -> list[Working]:
        """The same figures as formulas, one of them `score`."""

    def gain_formula(self, score: Expr, unsplit: Expr) -> Expr:
        return unsplit - score

    @property
    def why_excluded(self) -> Expr | None:
        """Of a criterion that rules some cuts out, the reason."""
        return None

    def caption(self, terms: Terms) -> list[Operand]:
        """It is true of every candidate, whatever its feature and its threshold."""
        where = {side: (lift("side").eq(sym.sides[side]),) for side in SIDES}
        columns = [own for own in self.columns(replace(terms, where=where)) if own.handle.column in self.in_caption]
        return [self.remark, *(equation(column.handle, column.formula) for column in columns)]
