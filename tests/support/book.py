"""The worked example of V Kishore Ayyadevara, Pro Machine Learning Algorithms (Apress, 2018), chapter 6.

Each table is a list of (group, heading, values), restated from the book's figures at full precision.
"""

import pandas as pd

X, Y = list(range(1, 11)), [1, 1, 1, 1, 0, 0, 0, 1, 0, 0]
BOOK = pd.DataFrame({"X": X, "Y": Y})
ALPHAS = [0.47712125471966244, 0.26991012659615715, 0.2711046946951752]
ERRORS = [0.1, 0.22391734023249985, 0.22296280467370616]
MULTIPLIER = 1.3895577432954171


def _by_row(others, eighth):
    return [others] * 7 + [eighth] + [others] * 2


_LEFT = [1, 1, 1, 1, 4 / 5, 2 / 3, 4 / 7, 5 / 8, 5 / 9, 1 / 2]
_RIGHT = [4 / 9, 3 / 8, 2 / 7, 1 / 6, 1 / 5, 1 / 4, 1 / 3, 0, 0, 0]
_FIRST_FOUR = [1] * 4 + [0] * 6
_SECOND_WEIGHTS, _THIRD_WEIGHTS = (0.08623140664083336, ERRORS[1]), (0.07432093489123538, 0.33111158597888174)


def _later_candidates(light, heavy):
    left = [count * light for count in (0, 0, 0, 0, 1, 2, 3, 3, 4, 5)]
    right = [heavy + count * light for count in (3, 2, 1, 0, 0, 0, 0)] + [0, 0, 0]
    return [
        ("", "X", X),
        ("", "Y", Y),
        ("", "Weight", _by_row(light, heavy)),
        ("", "Rule", [f"X ≤ {x}" for x in X]),
        ("", "left node", _LEFT),
        ("", "right node", _RIGHT),
        ("Prediction", "left node", [1] * 10),
        ("Prediction", "right node", [0] * 10),
        ("error", "left node", left),
        ("error", "right node", right),
        ("", "overall error", [a + b for a, b in zip(left, right, strict=True)]),
    ]


TABLES = {
    (1, "candidates"): [
        ("", "X", X),
        ("", "Y", Y),
        ("Left node", "p", _LEFT),
        ("Left node", "q", [1 - p for p in _LEFT]),
        ("Left node", "impurity", [0, 0, 0, 0, 8 / 25, 4 / 9, 24 / 49, 15 / 32, 40 / 81, 1 / 2]),
        ("Right node", "p", _RIGHT),
        ("Right node", "q", [1 - p for p in _RIGHT]),
        ("Right node", "impurity", [40 / 81, 15 / 32, 20 / 49, 5 / 18, 8 / 25, 3 / 8, 4 / 9, 0, 0, 0]),
        ("# of observations", "left node", X),
        ("# of observations", "right node", [10 - x for x in X]),
        ("", "Weighted impurity", [40 / 9, 15 / 4, 20 / 7, 5 / 3, 16 / 5, 25 / 6, 100 / 21, 15 / 4, 40 / 9, 5]),
    ],
    (1, "weights"): [
        ("", "X", X),
        ("", "Y", Y),
        ("", "Changed Y", [2 * y - 1 for y in Y]),
        ("", "Weights", [0.1] * 10),
        ("", "Prediction", _FIRST_FOUR),
        ("", "Accurate?", _by_row("Yes", "No")),
        ("", "Yhat", [1] * 4 + [-1] * 6),
        ("", "error", _by_row(0, 0.1)),
        ("", "Updated weights", _by_row(0.062056727801991556, 0.1611428825559036)),
    ],
    (2, "candidates"): _later_candidates(*_SECOND_WEIGHTS),
    (2, "weights"): [
        ("", "final prediction", _FIRST_FOUR),
        ("", "error", _by_row(0, ERRORS[1])),
        ("", "Updated weight", _by_row(0.06583320398569605, 0.293297394787558)),
        ("", "Normalized weight", _by_row(*_THIRD_WEIGHTS)),
    ],
    (3, "candidates"): _later_candidates(*_THIRD_WEIGHTS),
}

# The book stops before these; they follow from its rules.
_LIGHT, _RAISED = 0.0640427654158726, 0.11014090044070018
LAST_WEIGHTS = [_LIGHT] * 4 + [_RAISED] * 3 + [0.2853207061826638] + [_LIGHT] * 2
SCORES = [1.0181360760109948] * 4 + [-0.4759266866206444] * 4 + [-1.0181360760109948] * 2
LEAF_SHARE_SCORES = [0.9164718155003041] * 4 + [0.2939456644037877] * 4 + [0.12450523021930325] * 2
