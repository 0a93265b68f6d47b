"""Sum a score along every policy (B.30), in a tree where policies that begin alike share nodes."""

from collections.abc import Callable
from functools import partial

import numpy as np

from cookbook.engine.discrete._joint import Beliefs
from cookbook.engine.discrete._search import shortcuts
from cookbook.engine.discrete._search.lookahead import Lookahead
from cookbook.engine.discrete._search.merging import merge
from cookbook.engine.discrete._search.shortcuts import Score
from cookbook.engine.discrete.efe import sum_over_steps
from cookbook.engine.discrete.plan import Scores
from cookbook.engine.probability import Array

CHUNK = 2**19  # entries in one step's arrays: a larger level is searched in pieces
SMALL_TREE = 2**16  # entries in its beliefs: up to here, the levels are scored together
WORTH_MERGING = 400_000  # multiplications below a level


def score_policies(
    ahead: Lookahead, beliefs: Beliefs, time: int, steps: int, tracks: Beliefs | None = None
) -> Scores:
    """Score the next `steps` steps of each policy, from the present belief.

    Policies that span the trial are part of the way through, and each starts from its own belief:
    `tracks[block][policy]`.
    """
    policies = ahead.objective.policies
    total: Callable[[Score], Array]
    if tracks:
        rest = policies.sequences[:, time : time + steps]
        total = partial(_given_sequences, ahead, tracks, time, rest, np.arange(len(rest)))
    elif policies.given is not None:
        root, start = [x[None] for x in beliefs], np.zeros(policies.count, dtype=int)
        total = partial(_given_sequences, ahead, root, time, policies.given[:, :steps], start)
    else:
        total = partial(_all_policies, ahead, beliefs, time, steps)
    forbidden = total(Lookahead.forbidden) if ahead.objective.forbids else None
    return Scores(total(Lookahead.cost), forbidden, partial(total, Lookahead.parts))


def _all_policies(ahead: Lookahead, beliefs: Beliefs, time: int, steps: int, score: Score) -> Array:
    """`[policy, agent]`, where the policies are every sequence of moves."""
    if beliefs[0].ndim == 1 and ahead.unrolled:
        scores = score(ahead.unrolled, beliefs, time + 1)
        sums = sum_over_steps([scores[level] for level in ahead.levels[:steps]])
    elif beliefs[0].ndim == 1:
        sums = _every_sequence(ahead, [x[None] for x in beliefs], time, steps, score)
    else:
        search = partial(_every_sequence, time=time, depth=steps, score=score)
        sums = shortcuts.for_batch(ahead, beliefs, steps, search)
    unscored = ahead.objective.policies.depth - steps  # past the horizon
    return sums.repeat(ahead.count**unscored, axis=0) if unscored else sums


def _every_sequence(ahead: Lookahead, nodes: Beliefs, time: int, depth: int, score: Score) -> Array:
    """`[node and sequence of moves, ...]`: the sum of `depth` steps' scores, after `time`."""
    moves, count, first = ahead.count, len(nodes[0]), nodes[0]
    agents = first.shape[1] if first.ndim == 3 else 1
    large = count * agents * ahead.work * moves ** (depth - 1) >= shortcuts.WORTH_LEAPING
    if large and shortcuts.leaps_pay(ahead, nodes, depth):
        return shortcuts.by_leaps(ahead, nodes, time, depth, score)
    # Grow the tree a level at a time. Equal beliefs share a node.
    levels: list[Beliefs] = []
    merged: dict[int, tuple[int, Array]] = {}  # by level: its count, and which node is which
    rest = []  # the scores below a level that was searched in pieces
    for left in range(depth, 0, -1):
        count = len(nodes[0])
        width = ahead.outcomes if left == 1 and ahead.objective.folds else ahead.width
        if count > 1 and count * agents * moves * width > CHUNK:
            halves = [x[: count // 2] for x in nodes], [x[count // 2 :] for x in nodes]
            later = time + len(levels)
            rest = [np.concatenate([_every_sequence(ahead, x, later, left, score) for x in halves])]
            break
        levels.append(nodes)
        if left > 1:
            nodes = ahead.children(nodes)
            if count > 1 and count * agents * ahead.work * moves ** (left - 1) > WORTH_MERGING:
                nodes, which = merge(nodes)
                merged |= {} if which is None else {len(levels): (len(nodes[0]), which)}
    steps = _score_levels(ahead, levels, time, score) + rest
    # From the leaves back, give each node that was merged the scores that follow its stand-in.
    for level, (count, which) in reversed(merged.items()):
        sums = sum_over_steps(steps[level:])
        steps[level:] = [sums.reshape(count, -1)[which].reshape(-1, *sums.shape[1:])]
    return sum_over_steps(steps)


def _score_levels(ahead: Lookahead, levels: list[Beliefs], time: int, score: Score) -> list[Array]:
    """`[node and move, ...]` for each level. A small tree is scored in a single call."""
    small = len(levels) > 1 and levels[-1][0].size * ahead.count * len(levels) <= SMALL_TREE
    if not small or ahead.objective.model.preference_steps:
        each = [score(ahead, level, time + step) for step, level in enumerate(levels, 1)]
        return [x.reshape(-1, *x.shape[2:]) for x in each]
    scores = score(ahead, list(map(np.concatenate, zip(*levels, strict=True))), time + 1)
    scores, steps = scores.reshape(-1, *scores.shape[2:]), []
    for level in levels:
        steps.append(scores[: (count := len(level[0]) * ahead.count)])
        scores = scores[count:]
    return steps


def _given_sequences(
    ahead: Lookahead, nodes: Beliefs, time: int, sequences: Array, start: Array, score: Score
) -> Array:
    """`[sequence, ...]`: the same for `sequences[sequence, step]`, each from its `start` node."""
    rows = nodes[0][0].size // nodes[0].shape[-1]
    if len(sequences) > 1 and len(sequences) * rows * ahead.count * ahead.width > 8 * CHUNK:
        halves = zip(np.array_split(sequences, 2), np.array_split(start, 2), strict=True)
        return np.concatenate([_given_sequences(ahead, nodes, time, *x, score) for x in halves])
    steps, at = [], start
    for step, moves in enumerate(sequences.T, 1):
        if len(nodes[0]) > 1:
            used, at = np.unique(at, return_inverse=True)
            nodes, which = merge([x[used] for x in nodes])
            at = at if which is None else which[at]
        steps.append(score(ahead, nodes, time + step)[at, moves])
        if step < sequences.shape[1]:
            nodes, at = ahead.children(nodes), at * ahead.count + moves
    return sum_over_steps(steps)
