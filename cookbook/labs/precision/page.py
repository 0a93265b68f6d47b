"""What the page calls. Each answer follows from its arguments; what is kept only saves time."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from cookbook.engine import checks
from cookbook.engine.plain import plain
from cookbook.labs.precision import setting as limits
from cookbook.labs.precision.claims import CLAIMS
from cookbook.labs.precision.setting import DRAWINGS, Dials, Setting
from cookbook.labs.precision.sweep import CELLS, EPISODES, HELD, LEVELS, Sweep, step_limit
from cookbook.labs.precision.walk import MAX_STEPS, Walk

# The agent drifts until this step, and then its temperature falls.
BREAKTHROUGH = {"step": 24, "hot": 10, "cold": 0.25}

_walk = lru_cache(maxsize=1)(Walk)
_sweep = lru_cache(maxsize=1)(Sweep)
_setting = lru_cache(maxsize=2)(Setting)


def opening() -> dict[str, Any]:
    """The first picture, the defaults and limits, and the sweep before it has begun."""
    setting = Setting()
    frame = walk({}, {"temperature": BREAKTHROUGH["hot"]}, int(BREAKTHROUGH["step"]))
    return {
        "dials": vars(Dials()),
        "setting": {name: getattr(setting, name) for name in Setting.__dataclass_fields__},
        "mazes": DRAWINGS,
        "limits": {
            "dial": limits.DIAL_RANGE,
            "depth": limits.MAX_DEPTH,
            "shape": limits.MAX_SHAPE,
            "steps": MAX_STEPS,
        },
        "truth": Dials().meaning(),
        "breakthrough": BREAKTHROUGH,
        "design": {
            "levels": LEVELS,
            "held": {dial: vars(held) for dial, held in HELD.items()},
            "episodes": EPISODES,
        },
        "frame": plain(frame),
        "findings": _findings(Sweep(setting)),
    }


def walk(
    setting: dict[str, Any],
    dials: dict[str, float],
    step: int,
    earlier: Sequence[Sequence[float]] = (),
) -> dict[str, Any]:
    """The run at a step, or at its end if that comes first.

    `earlier` lists the dials that came before the last ones, in order, each as
    (the step at which they were changed, senses, actions, temperature).
    """
    count = checks.whole_number("step", step, 0, MAX_STEPS) + 1
    schedule: list[Dials] = []
    for until, *values in earlier:
        until = checks.whole_number("the step of a turn", until, len(schedule) + 1, MAX_STEPS)
        schedule += [Dials(*values)] * (until - len(schedule))
    schedule += [Dials(**dials)] * count
    chosen = _setting(**setting)
    return {**_walk(chosen).frame(schedule[:count]), "sweepSteps": step_limit(chosen)}


def sweep(setting: dict[str, Any], batches: int) -> dict[str, Any]:
    """The findings once at least so many batches have run."""
    return _findings(_sweep(_setting(**setting)).run(checks.whole_number("batches", batches, 0)))


def _findings(sweep: Sweep) -> dict[str, Any]:
    estimates = sweep.estimates()
    return {
        "batches": sweep.finished,
        "episodes": sum(size for _, size in sweep.batches[: sweep.finished]),
        "total": EPISODES * len(CELLS),
        "cells": [
            {**cell._asdict(), "episodes": len(sweep.samples[cell]["steps"]), "measures": measures}
            for cell, measures in estimates.items()
        ],
        "claims": [claim.report(estimates) for claim in CLAIMS.values()],
    }
