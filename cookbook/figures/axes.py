"""An axis: its limits, its ticks and the room that its labels need."""

import json
import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from cookbook.figures.records import Axis

FONT_SIZE = 13
LINE_HEIGHT = 15


@lru_cache(maxsize=4096)
def text_width(text: str) -> float:
    """Roughly how many pixels the text takes."""
    narrow = sum(letter in "iljtfrI.,:;' ()|" for letter in text)
    wide = sum(letter in "mwMW%→" or letter.isupper() for letter in text)
    return 7.1 * len(text) - 3.4 * narrow + 2.6 * wide


def wrap(text: str, width: float) -> list[str]:
    """Break text between words into lines of at most `width` pixels."""
    lines: list[str] = []
    for word in text.split(" "):
        if lines and text_width(f"{lines[-1]} {word}") <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def fit_limits(axis: Axis, data: Sequence[Any], tight: bool = False) -> list[float]:
    """Limits that hold the data: the axis's own where they do, and otherwise round ones."""
    values = np.concatenate([np.ravel(column) for column in data] or [np.zeros(0)])
    values = values[np.isfinite(values) & ((values > 0) | (not axis.log))]
    if axis.limits is None:
        low, high = (float(values.min()), float(values.max())) if values.size else (1.0, 1.0)
        return _rounded(low, high, axis.log, tight)
    given = sorted(map(float, axis.limits))
    if values.size and not axis.crop:
        low, high = min(given[0], float(values.min())), max(given[1], float(values.max()))
        wider = _rounded(low, high, axis.log, tight)
        slack = [1e-3 * (end if axis.log else given[1] - given[0]) for end in given]  # under 1 px
        given = [
            wider[0] if low < given[0] - slack[0] else given[0],
            wider[1] if high > given[1] + slack[1] else given[1],
        ]
    return given if axis.limits[0] <= axis.limits[1] else given[::-1]


def _rounded(low: float, high: float, log: bool, tight: bool) -> list[float]:
    if log:
        return [low / 1.25, high * 1.25]
    if high - low <= 1e-9 * max(1.0, abs(high)):
        return [min(0.0, round(low, 6)), max(1.0, 1.25 * round(high, 6))]
    # Ticks round a nearly constant value would need many digits, and would magnify a trifle.
    least = 0.005 * min(abs(high), 10.0)
    if high - low < least:
        low, high = low - least, high + least
    elif tight:
        return [low, high]
    step = 10.0 ** math.floor(math.log10((high - low) / 2) + 1e-9) / 2
    return [math.floor(low / step + 1e-6) * step, math.ceil(high / step - 1e-6) * step]


def tick_lines(axis: Axis, width: float) -> dict[float, list[str]]:
    """Each named tick's label, wrapped."""
    return {float(at): wrap(str(name), width) for at, name in (axis.ticks or {}).items()}


def log_ticks(limits: Sequence[float]) -> list[float]:
    """Round numbers that span a logarithmic axis."""
    low, high = (math.log10(limit) for limit in sorted(limits))
    every = math.ceil((high - low) / 6) or 1
    powers = range(math.floor(low / every) * every, math.ceil(high) + 1, every)
    leads = (1, 2, 5) if high - low < 2.4 else (1,)
    return [float(f"{lead}e{power}") for power in powers for lead in leads]


def axis_spec(axis: Axis, ticks: str, width: float, whole: bool) -> dict[str, Any]:
    """The Vega-Lite axis. `whole` keeps ticks on whole numbers; labels wrap at `width`.

    `ticks` names the parameter that holds the ticks of a logarithmic axis.
    """
    spec: dict[str, Any] = {"title": axis.title or None, "tickCount": 5}
    if axis.ticks is not None:
        lines = tick_lines(axis, width)
        label = f"{json.dumps(list(lines.values()))}[indexof({list(lines)}, datum.value)]"
        spec |= {"values": list(lines), "tickCount": len(lines)}  # Vega thins them to the count
        spec["labelOverlap"] = False  # a number can be left out and guessed; a name cannot
        return (
            spec
            | {"labelExpr": label, "grid": False, "ticks": False}
            | ({} if lines else {"domain": False})
        )
    if axis.log:
        spec |= {"values": {"expr": ticks}, "tickCount": {"expr": f"length({ticks})"}}
    elif whole:
        spec["tickMinStep"] = 1
    small = "abs(datum.value) < 1e-3 && datum.value != 0 || abs(datum.value) >= 1e5"
    number = f"format(datum.value, {small} ? '.1~e' : '.6~r')"
    return spec | {"labelExpr": "format(datum.value, '.4~p')" if axis.percent else number}
