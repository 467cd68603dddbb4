"""Students who work a problem from its table alone, without any of our code, and fill in its worksheet."""

import math

import numpy as np
import openpyxl
import pandas as pd


def answers_of(folder, student):
    lines = pd.read_csv(folder / "answers.csv", dtype=str).query("student == @student")
    return {
        name: value if name.startswith("split") else float(value)
        for name, value in zip(lines.question, lines.value, strict=True)
    }


def hand_in(folder, student, answers, path):
    book = openpyxl.load_workbook(folder / "sheets" / f"{student}.xlsx")
    for name, value in answers.items():
        sheet, cell = next(book.defined_names[f"answer_{name}"].destinations)
        book[sheet][cell] = value
    book.save(path)
    return path


def _cuts(data):
    for name in data.columns[:-1]:
        values = np.unique(data[name])
        yield from ((f"{name}<={cut}", (data[name] <= cut).to_numpy()) for cut in (values[1:] + values[:-1]) / 2)


def adaboost_by_hand(data, slip="", places=12):
    y, w, answers = data.y.to_numpy(), np.full(len(data), round(1 / len(data), places)), {}
    for t in (1, 2, 3):
        stumps = [
            (w[h != y].sum(), rule, h)
            for rule, left in _cuts(data)
            for h in (np.where(left, 1, -1), np.where(left, -1, 1))
        ]
        error, rule, h = sorted(stumps, key=lambda stump: stump[0])[slip == "split" and t == 1]
        error = round(error + 0.05 * (slip == "error" and t == 1), places)
        alpha = round(
            (1 if slip == "half" else 0.5) * (math.log10 if slip == "log" else math.log)((1 - error) / error), places
        )
        w = (w * np.exp((alpha if slip == "sign" else -alpha) * y * h)).round(places)
        total = round(w.sum(), places)
        w = (w if slip == "unnormalized" else w / total).round(places)
        answers |= {f"split_{t}": rule, f"error_{t}": error, f"alpha_{t}": alpha}
        answers |= {f"sum_{t}": total, **{f"weight_{t}_{row}": own for row, own in enumerate(w, 1)}} if t < 3 else {}
    return answers


def log_loss_by_hand(data, slip="", places=12):
    y = data.y.to_numpy()
    F = np.full(len(y), round(math.log(y.mean() / (1 - y.mean())), places))
    answers = {"start": F[0]}
    for t in (1, 2, 3):
        p = (1 / (1 + np.exp(-F))).round(places)
        r, curvature = y - p, np.ones(len(y)) if slip == "mean" else (p * (1 - p)).round(places)
        rule, left = max(
            _cuts(data), key=lambda cut: sum(r[side].sum() ** 2 / side.sum() for side in (cut[1], ~cut[1]))
        )
        values = [round(r[side].sum() / curvature[side].sum(), places) for side in (left, ~left)]
        F = (F + {"rate": 1, "sign": -0.5}.get(slip, 0.5) * np.where(left, *values)).round(places)
        answers |= {f"split_{t}": rule, f"left_{t}": values[0], f"right_{t}": values[1]}
        answers |= {
            f"{name}_{t}_{row}": own
            for name, column in (("residual", r), ("prediction", F))
            for row, own in enumerate(column, 1)
        }
    return answers


def xgboost_by_hand(data, slip=""):
    y, penalty = data.y.to_numpy(), 0 if slip == "lambda" else 1
    F, answers = np.full(len(y), y.mean()), {"start": y.mean()}
    for t in (1, 2, 3):
        g = F - y

        def gain(left, penalty, g=g):
            sides = sum(g[side].sum() ** 2 / (side.sum() + penalty) for side in (left, ~left))
            return sides - g.sum() ** 2 / (len(g) + penalty)

        rule, left = max(_cuts(data), key=lambda cut: gain(cut[1], 1))
        values = [-g[side].sum() / (side.sum() + penalty) for side in (left, ~left)]
        F = F + 0.5 * np.where(left, *values)
        answers |= {
            f"split_{t}": rule,
            f"gain_{t}": gain(left, penalty),
            f"left_{t}": values[0],
            f"right_{t}": values[1],
        }
        answers |= {f"gradient_{t}_{row}": own for row, own in enumerate(g, 1)}
        answers |= {f"prediction_{t}_{row}": own for row, own in enumerate(F, 1)}
    return answers
