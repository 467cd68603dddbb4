"""The symbols, each named once by its meaning. They are spelt as given here, unless a notation spells them otherwise.

A spelling is a letter, then any subscripts after a _, then any argument in brackets, as in "D_t+1(i)" or "w_t,i".
A subscript t or m stands for the round, and i, j and k for the row, the node and the class.
"""

from dataclasses import dataclass, replace
from typing import Self

from tracer.maths.expr import Expr, Operand, lift


@dataclass(frozen=True, eq=False)
class Symbol(Expr):
    name: str  # by which a notation spells it
    spelling: str
    meaning: str = ""  # for the legend, as in "α is the learner's weight"
    round: int | None = None  # if it belongs to one round, wherever it stands
    rounds_back: int = 0
    subscripts: tuple[Expr, ...] | None = None  # in place of those of its spelling
    label: Expr | None = None  # the class that it is about

    def at(self, round: int) -> Self:
        return replace(self, round=round)

    def sub(self, *subscripts: Operand) -> Self:
        return replace(self, subscripts=tuple(map(lift, subscripts)))

    def of_class(self, label: Operand) -> Self:
        return replace(self, label=lift(label))

    def that_is(self, meaning: str) -> Self:
        return replace(self, meaning=meaning)


# Subscripts.
each_round = Symbol("round", "t")
row = Symbol("row", "i", "the row")
node = Symbol("node", "j", "the node")
each_class = Symbol("class", "k", "a class")
_SIDE = "the left or right side"
sides = {"left": Symbol("left", "L", _SIDE), "right": Symbol("right", "R", _SIDE)}

# Every method's.
rows = Symbol("rows", "n", "the number of rows")
classes = Symbol("classes", "K", "the number of classes")
target = Symbol("target", "y", "the target")
indicator = target.that_is("the row's class as 0 or 1")
given_weight = Symbol("given_weight", "w", "the row's given weight")
rate = Symbol("rate", "η", "the learning rate")
score = Symbol("score", "F_t", "the row's score after the round")
earlier_score = replace(score, rounds_back=1, meaning="the row's score so far")
final_score = score.sub().that_is("the row's final score")

# A tree's.
node_rows = rows.sub(node).that_is("the node's number of rows")
node_weight = Symbol("node_weight", "W_j", "the node's weight")
share = Symbol("share", "p", "the share of the positive class")
other_share = Symbol("other_share", "q", "the share of the other class")
impurity = Symbol("impurity", "I", "the weighted impurity")
mean = Symbol("mean", "c_j", "the node's mean")
squared_error = Symbol("squared_error", "SSE", "the total squared error")
gain = Symbol("gain", "gain")
leaf_value = Symbol("leaf_value", "v", "the leaf's value")

# Of weighted rows and a weighted vote.
weight = Symbol("weight", "w", "the row's weight")
updated_weight = Symbol("updated_weight", "u", "the updated weight")
new_weight = Symbol("new_weight", "w′", "the normalized weight")
normalizer = Symbol("normalizer", "Z_t", "the sum of the updated weights")
halved_normalizer = Symbol("halved_normalizer", "Z′_t", "the normalizer under half this convention's learner weight")
prediction = Symbol("prediction", "ŷ_t", "the learner's prediction as ±1")
ensemble = Symbol("ensemble", "H(x)", "the final prediction as ±1")
error = Symbol("error", "ε_t", "the learner's weighted error")
alpha = Symbol("alpha", "α_t", "the learner's weight")
log_base = Symbol("log_base", "b", "the logarithm's base")
times_drawn = Symbol("times_drawn", "d", "how often the row is drawn")

# Of weighted rows whose target is a number.
relative_error = Symbol("relative_error", "e", "the row's error as a share of the largest")
row_loss = Symbol("row_loss", "ℓ", "the row's loss")
average_loss = Symbol("average_loss", "L_t", "the average loss")
beta = Symbol("beta", "β_t", "the odds of the average loss")

# Of trees that are fitted to residuals.
start = score.at(0).that_is("the starting score")
prior = Symbol("prior", "π", "the positive class's share of the rows")
residual = Symbol("residual", "r", "the residual")
step = Symbol("step", "s_t", "the leaf's step")
probability = Symbol("probability", "p", "the predicted probability")
mean_count = Symbol("mean_count", "μ", "the predicted mean count")
delta = Symbol("delta", "δ_t", "the size at which residuals are clipped")
quantile = Symbol("quantile", "q", "the loss's quantile")
median = Symbol("median", "m", "the leaf's lower median")

# Of trees that are grown on two derivatives.
gradient = Symbol("gradient", "g", "the gradient")
hessian = Symbol("hessian", "h", "the hessian")
gradient_sum = Symbol("gradient_sum", "G", "the sum of the node's gradients")
cover = Symbol("cover", "H", "the node's cover (the sum of its hessians)")
similarity = Symbol("similarity", "S", "the node's similarity")
reg_lambda = Symbol("reg_lambda", "λ", "the penalty on squared leaf values")
reg_alpha = Symbol("reg_alpha", "α", "how far each sum of gradients is shrunk toward 0")
least_gain = Symbol("least_gain", "γ", "the least gain of a split that stays")

# Of a tree's SHAP values.
branch_cover = Symbol("branch_cover", "C_j", "the node's cover")
leaf_step = Symbol("leaf_step", "a_j", "what the leaf adds to the score")
expected_value = Symbol("expected_value", "E", "the tree's expected value, given the known features")
shap_value = Symbol("shap_value", "φ", "the feature's SHAP value")
