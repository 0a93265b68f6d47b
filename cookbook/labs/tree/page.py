"""What the page calls. It keeps one tree between calls, and sends the segments that changed."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np

from cookbook.engine import probing
from cookbook.engine.probability import Array
from cookbook.engine.probing import ProbeBelief
from cookbook.labs.tree import tips
from cookbook.labs.tree.budget import FINEST, MAX_ZOOM, SHARPENING, View
from cookbook.labs.tree.growth import TRUNK, Tree
from cookbook.labs.tree.habitat import CELL, DEFAULT_SUN, SOIL, SUN_LIMIT
from cookbook.labs.tree.measures import shape
from cookbook.labs.tree.tips import LIMITS, Dials
from cookbook.labs.tree.wood import BUDGET, select

OPENING = {"seed": 3, "step": 24, "sun": DEFAULT_SUN, **vars(Dials())}
MAX_CARE = 12
PRUNED = -2  # in place of a parent
_SOIL_X, _SOIL_Y = (np.arange(-48, 48) + 0.5) * CELL, -(np.arange(24) + 0.5) * CELL

_tree: Tree | None = None


def opening() -> dict[str, Any]:
    """The first picture, with the settings that give it and the limits of each."""
    return {
        "settings": OPENING,
        "limits": {**LIMITS, "sun": (-SUN_LIMIT, SUN_LIMIT), "soil": SOIL},
        "budget": BUDGET,
        "maxCare": MAX_CARE,
        "maxZoom": MAX_ZOOM,
        "finest": FINEST,
        "sharpening": SHARPENING,
        "trunk": TRUNK,
        "frame": plant(**OPENING),
    }


def plant(
    seed: int, step: int | None, sun: float, care: Sequence[Sequence[float]] = (), **dials: float
) -> dict[str, Any]:
    """Grow a new tree to a step, or until it rests.

    `care` is what the reader did on the way: (step, sun's angle) or (step, x, y) for water.
    """
    global _tree
    if len(care) > MAX_CARE:
        raise ValueError(f"a tree replays at most {MAX_CARE} changes, not {len(care)}")
    tree = Tree(Dials(**dials), seed, sun)
    for when, *change in care:
        # Steps that grew only detail, under the reader's zoom, are not replayed.
        tree.age = max(tree.grow(until=when).age, int(when))
        _apply(tree, change)
    _tree = tree.grow(until=np.inf if step is None else step)
    return {**look(), "fresh": True}


def advance(view: dict[str, float], selected: int | None = None) -> dict[str, Any]:
    """Grow one step."""
    _current().step(View(**view))
    return look(view, selected)


def tend(change: Sequence[float]) -> dict[str, Any]:
    """Move the sun to (angle), or pour water at (x, y)."""
    _apply(_current(), change)
    return look()


def look(view: dict[str, float] | None = None, selected: int | None = None) -> dict[str, Any]:
    """A frame: the segments that changed since the last one, the soil, and some measures."""
    tree = _current()
    wood, rows = tree.wood, np.flatnonzero(tree.changed)
    seen = View(**view or {})
    stalled = tree.stalled(seen)
    tree.changed[:] = False
    soil = tree.habitat.moisture(np.stack(np.meshgrid(_SOIL_X, _SOIL_Y), axis=-1))
    return {
        "fresh": False,
        "step": tree.age,
        "sun": tree.habitat.sun,
        "segments": len(wood),
        "pruned": tree.pruned,
        "growing": 0 if stalled else len(tree.growing(seen)),
        "stalled": stalled,
        "shape": shape(wood)._asdict(),
        "context": tree.context.round(6).tolist(),
        "soil": {"columns": len(_SOIL_X), "cell": CELL, "moisture": _byte(soil / 1.5)},
        "changes": {
            "row": _packed(rows, "<u2"),
            "parent": _packed(np.where(wood.alive[rows], wood.parent[rows], PRUNED), "<i2"),
            "born": _packed(wood.born[rows], "<u4"),
            "end": _packed(wood.end[rows], "<f4"),
            "vigour": _packed(np.where(wood.spent, 0.0, wood.vigour)[rows], "<f4"),
            "charge": _byte(wood.charge[rows]),
            "supply": _byte(wood.supply[rows]),
        },
        "tip": None if selected is None else _describe(tree, selected),
    }


def _current() -> Tree:
    if _tree is None:
        raise ValueError("no tree has been planted")
    return _tree


def _apply(tree: Tree, change: Sequence[float]) -> None:
    match change:
        case [degrees]:
            tree.move_sun(degrees)
        case [x, y]:
            tree.water(x, y)
        case _:
            raise ValueError(f"a change is the sun's angle or a place to water, not {change}")


def _packed(values: Array, dtype: str) -> str:
    return b64encode(values.astype(dtype).tobytes()).decode()


def _byte(fractions: Array) -> str:
    return _packed((255 * fractions.clip(0, 1)).round(), "u1")


def _ellipse(belief: ProbeBelief) -> dict[str, Any]:
    """The mean, and the axes of the ellipse that lies one standard deviation from it."""
    variances, axes = np.linalg.eigh(belief.covariance[0])
    return {
        "mean": belief.mean[0].tolist(),
        "radii": np.sqrt(variances).tolist(),
        "angle": float(np.arctan2(axes[1, 0], axes[0, 0])),
    }


def _describe(tree: Tree, row: int) -> dict[str, Any] | None:
    """The tip that a segment leads to, by its stoutest children. None if it was pruned."""
    wood = tree.wood
    if not (0 <= row < BUDGET and wood.alive[row]):
        return None
    while len(children := np.flatnonzero(wood.alive & (wood.parent == row))):
        row = int(children[wood.size[children].argmax()])
    rows = np.array([row])
    prior, belief, reading = select(wood.prior, rows), select(wood.belief, rows), wood.reading[rows]
    u = tips.direction(wood.heading[rows])
    before = probing.free_energy(prior, prior, u, reading, tips.SENSORY_PRECISION)
    after = probing.free_energy(belief, prior, u, reading, tips.SENSORY_PRECISION)
    predicted, _ = probing.predict(prior, u)
    numbers = {
        "heading": wood.heading[rows],
        "charge": wood.charge[rows],
        "predicted": predicted,
        "reading": reading,
        "error": reading - predicted,
        "before": before.F,
        "F": after.F,
        **after._asdict(),
    }
    return {
        "row": row,
        "root": bool(wood.root[row]),
        "truth": tree.habitat.resource(wood.end[rows], wood.root[rows])[0][0].tolist(),
        "prior": _ellipse(prior),
        "belief": _ellipse(belief),
        "plan": {name: values[0].tolist() for name, values in tree.outlook(row)._asdict().items()},
        **{name: value.item() for name, value in numbers.items()},
    }
