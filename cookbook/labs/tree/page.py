"""What the page calls. It keeps one tree between calls, and sends the segments that changed."""

from base64 import b64encode
from collections.abc import Sequence
from typing import Any

import numpy as np

from cookbook.engine import probing
from cookbook.engine.probability import Array
from cookbook.engine.probing import ProbeBelief
from cookbook.labs.tree import tips
from cookbook.labs.tree.budget import FINEST, MAX_ZOOM, SHARPENING
from cookbook.labs.tree.care import MAX_CARE, Change, Garden, view_of
from cookbook.labs.tree.growth import TRUNK, Tree
from cookbook.labs.tree.habitat import CELL, DEFAULT_SUN, SOIL, SUN_LIMIT
from cookbook.labs.tree.measures import shape
from cookbook.labs.tree.tips import LIMITS, Dials
from cookbook.labs.tree.wood import BUDGET, select

OPENING = {"seed": 3, "step": 24, "sun": DEFAULT_SUN, **vars(Dials())}
PRUNED = -2  # in place of a parent
_SOIL = CELL * np.stack(np.meshgrid(np.arange(-48, 48) + 0.5, -np.arange(24) - 0.5), axis=-1)

_garden: Garden | None = None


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
    seed: int, step: int | None, sun: float, care: Sequence[Change] = (), **dials: float
) -> dict[str, Any]:
    """Grow a new tree to a step, or until it rests, with all that the reader did on the way."""
    global _garden
    _garden = Garden(Tree(Dials(**dials), seed, sun), care, np.inf if step is None else step)
    return {**look(), "fresh": True}


def advance(view: Sequence[float] = (), selected: int | None = None) -> dict[str, Any]:
    """Grow one step."""
    _current().step(view)
    return look(view, selected)


def tend(change: Change, view: Sequence[float] = (), selected: int | None = None) -> dict[str, Any]:
    """Move the sun to (angle), pour water at (x, y), or cut at ("cut", x, y)."""
    _current().tend(change)
    return look(view, selected)


def look(view: Sequence[float] = (), selected: int | None = None) -> dict[str, Any]:
    """A frame: the segments that changed since the last one, the soil, and some measures."""
    garden, seen = _current(), view_of(view)
    tree = garden.tree
    wood, rows = tree.wood, np.flatnonzero(tree.changed)
    stalled = tree.stalled(seen)
    tree.changed[:] = False
    soil = tree.habitat.moisture(_SOIL)
    return {
        "fresh": False,
        "step": tree.age,
        "care": list(garden.care),
        "sun": tree.habitat.sun,
        "segments": len(wood),
        "pruned": tree.pruned,
        "growing": 0 if stalled or not garden.can_grow(view) else len(tree.growing(seen)),
        "stalled": stalled,
        "shape": shape(wood)._asdict(),
        "context": tree.context.round(6).tolist(),
        "soil": {"columns": _SOIL.shape[1], "cell": CELL, "moisture": _byte(soil / 1.5)},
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


def _current() -> Garden:
    if _garden is None:
        raise ValueError("no tree has been planted")
    return _garden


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
