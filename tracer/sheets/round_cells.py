"""The cells of one round, and whether it runs."""

from functools import cached_property

from tracer.document.expr import Expr, Ref
from tracer.frozen import frozen
from tracer.sheets.context import Context
from tracer.sheets.handles import CONTINUE, KEPT, learner_of, metrics_of, table_key
from tracer.sheets.row_set import RowSet


@frozen
class RoundCells:
    context: Context
    number: int
    rows: RowSet  # the training rows that this round shows

    def key(self, name: str) -> str:
        return table_key(self.number, name)

    @property
    def sets(self) -> list[RowSet]:
        """The training and held-out rows that this round shows."""
        return [self.rows, *(rows.limited(self.context.plan.rows) for rows in self.context.sets[1:])]

    @property
    def is_first(self) -> bool:
        return self.number == self.context.run.round_numbers[0]

    @property
    def runs(self) -> Expr:
        if self.is_first or not self.context.live:
            return self.context.inputs_ok
        return metrics_of(self.number - 1).next.eq(CONTINUE)

    @property
    def outcome(self) -> Ref:
        return learner_of(self.number).outcome

    @cached_property
    def is_kept(self) -> Expr:
        return self.outcome.eq(KEPT)
