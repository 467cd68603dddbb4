"""The four tidy tables, complete at any size. They come in chunks, so that a CSV needs little memory."""

from collections.abc import Collection, Iterator

import numpy as np

from tracer.data.dataset import Dataset, Floats, Ints, in_braces
from tracer.errors import TracerError
from tracer.trace.rounds import Member, is_among
from tracer.trace.run import AnyRun, Chunk
from tracer.trees.learner import Candidates, Draws, Fit, cuts_of
from tracer.trees.tree import Tree


def check_rounds(run: AnyRun, wanted: Collection[int] | None) -> None:
    numbers = run.round_numbers
    if absent := [number for number in wanted or () if number not in numbers]:
        raise TracerError(f"--round {absent[0]}: this run has rounds {numbers[0]} to {numbers[-1]}.")


def chunks(run: AnyRun, table: str, only: Collection[int] | None) -> Iterator[Chunk]:
    """At least one chunk, so that even an empty table has its columns."""
    check_rounds(run, only)
    makers = {"summary": _summary, "splits": _splits, "candidates": _candidates}
    found = run.row_chunks(only) if table == "rows" else makers[table](run, only)
    if not run.settings.returns_to_best:
        return found
    return (chunk | {"kept": chunk["round"] <= run.final_round} for chunk in found)


def row_chunk(data: Dataset, number: int, member: Member, leaves: Ints, own: Chunk, kept: bool) -> Chunk:
    """One tree's lines of the table `rows`: the columns that every method has, and then its `own`."""
    rows = data.train
    chunk = _place_columns(data, number, member, len(rows)) | {"row": rows.numbers}
    if rows.names is not None:
        chunk["id"] = np.array(rows.names, dtype=object)
    chunk["target"] = data.labels(rows.y) if data.classes else rows.y
    chunk |= {"leaf": member.tree.number[leaves], **own}
    return chunk if kept else {name: values[:0] for name, values in chunk.items()}


def features_drawn(data: Dataset, draws: Draws, nodes: Ints) -> list[str]:
    names = np.array([feature.name for feature in data.features], dtype=object)
    return [", ".join(names[drawn]) for drawn in draws.features(nodes)]


def _summary(run: AnyRun, only: Collection[int] | None) -> Iterator[Chunk]:
    by_round = run.metrics_by_round
    columns = {"round": np.array(list(by_round), dtype=np.intp), **run.summary_columns()}
    for rows, metric in run.metric_columns:
        name = f"{rows}_{metric.key}"
        columns[name] = np.array([measured[name] for measured in by_round.values()])
    if run.data.held_out:
        columns["best"] = columns["round"] == run.best_round
    columns = run.settings.record.beside(columns | run.closing_columns())
    yield (
        columns
        if only is None
        else {name: values[np.isin(columns["round"], list(only))] for name, values in columns.items()}
    )


def _place_columns(data: Dataset, number: int, member: Member, lines: int) -> Chunk:
    chunk: Chunk = {"round": np.full(lines, number)}
    if member.for_class is not None:
        chunk["class"] = data.labels(np.full(lines, member.for_class))
    return chunk


def _split_columns(data: Dataset, number: int, member: Member, splits: Candidates) -> Chunk:
    """Takes the columns that name them out of `splits`."""
    cuts = cuts_of(splits)
    splits.pop("group", None)
    nodes, features, thresholds, gaps = map(splits.pop, ("node", "feature", "threshold", "gaps"))
    category = np.full(len(nodes), None)
    is_category = np.array([bool(feature.categories) for feature in data.features])[features]
    for index in np.flatnonzero(is_category):
        cut = cuts[index]
        codes = cut if isinstance(cut, frozenset) else [int(cut)]
        category[index] = in_braces(data.features[features[index]].names_of(codes))
    chunk = _place_columns(data, number, member, len(nodes)) | {
        "node": nodes,
        "feature": np.array([feature.name for feature in data.features], dtype=object)[features],
        "threshold": np.where(is_category, np.nan, thresholds),
        "category": category,
    }
    if data.keeps_gaps:
        has_none = np.array([bool(own.categories) and not own.is_grouped for own in data.features])[features]
        chunk["gaps"] = np.where(has_none, None, np.where(gaps == "right", "right", "left"))  # type: ignore[call-overload]
    return chunk


def _splits_at(tree: Tree, nodes: Ints) -> Candidates:
    rule = {"feature": tree.feature[nodes], "threshold": tree.threshold[nodes], "group": tree.group[nodes]}
    return {"node": tree.number[nodes], **rule, "gaps": np.where(tree.gaps_right[nodes], "right", "left")}


def _splits(run: AnyRun, only: Collection[int] | None) -> Iterator[Chunk]:
    sampling = run.settings.sampling
    fits = (fit for worked in run.replay(only) for fit in worked.fits)  # only if ranks are wanted
    # Every tree gives a chunk, if an empty one, so that the table always has its columns.
    for record in run.rounds:
        is_wanted = record.kept and is_among(record.number, only)
        draws = sampling.draws(run.data, record.number, len(record.members))
        for member, drawn in zip(record.members, draws, strict=True):
            tree = member.tree
            nodes = np.flatnonzero(~tree.is_leaf & is_wanted)
            chunk = _split_columns(run.data, record.number, member, _splits_at(tree, nodes))
            chunk["left_node"] = tree.number[tree.left[nodes]]
            chunk["right_node"] = chunk["left_node"] + 1
            chunk |= {name: values[nodes] for name, values in member.split_columns().items()}
            if run.settings.shape.ranks_cuts:
                chunk["rank"] = _own_ranks(run, next(fits) if is_wanted else None, nodes)
            if drawn and sampling.max_features:
                chunk["features_drawn"] = np.array(features_drawn(run.data, drawn, chunk["node"]), dtype=object)
            yield chunk


def _own_ranks(run: AnyRun, fit: Fit | None, nodes: Ints) -> Floats:
    """NaN for a split that is not among the rows' candidates."""
    ranks = np.full(len(nodes), np.nan)
    for found in run.learner.candidates(fit, pick=lambda cost: np.zeros(0, dtype=np.intp)) if fit else ():
        ranks[np.searchsorted(nodes, found["node"])] = found["rank"]
    return ranks


def _candidates(run: AnyRun, only: Collection[int] | None) -> Iterator[Chunk]:
    found_any = False
    for worked in run.replay(only):
        for member, fit in zip(worked.round.members, worked.fits, strict=True):
            for found in run.learner.candidates(fit):
                found_any = True
                yield _candidate_chunk(run.data, worked.round.number, member, found)
    if not found_any:
        none = np.zeros(0, dtype=np.intp)
        member = run.rounds[0].members[0]
        empty = _split_columns(run.data, 0, member, _splits_at(member.tree, none))
        yield empty | {"score": none * 1.0, "chosen": none > 0, "tied": none > 0}


def _candidate_chunk(data: Dataset, number: int, member: Member, found: Candidates) -> Chunk:
    nodes = found["node"]
    found["node"] = member.grown.number[nodes]
    chunk = _split_columns(data, number, member, found)
    # Under best-first growth a node's own split may never be made.
    chunk |= {"score": found.pop("score"), "chosen": found.pop("own") & ~member.grown.is_leaf[nodes]}
    del found["low"], found["high"], found["spacing"], found["count"]
    for name, values in found.items():
        chunk[name] = data.labels(values) if name.endswith("prediction") else values
    return chunk | {name: values[nodes] for name, values in member.candidate_columns().items()}
