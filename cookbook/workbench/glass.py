"""Questions about a trace: which events, how F divides, and one event's numbers by name."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from cookbook.engine.plain import plain
from cookbook.engine.probability import Array
from cookbook.recipe.naming import Axis, Names, array_title, tabulate
from cookbook.workbench.files import Data, dumps
from cookbook.workbench.runs import KeptRun

BINS = 120
BRIEF_VALUES = 4


def contribution(F: Any) -> float:
    """An event's F as one number. An array, as of a batch, counts with its sum."""
    if isinstance(F, list):
        return sum(map(contribution, F), 0.0)
    return float(F) if isinstance(F, int | float) or F in ("inf", "-inf") else np.nan


def _coded(values: Sequence[Any]) -> tuple[list[Any], Array]:
    """The distinct values, in order of appearance, and each value's place among them."""
    places: dict[Any, int] = {}
    codes = [places.setdefault(value, len(places)) for value in values]
    return list(places), np.array(codes, dtype=np.int32)


class Index:
    """A trace as columns, so that a filter costs a few array operations."""

    def __init__(self, run: KeptRun) -> None:
        self.run, self.events = run, run.events[:]
        self._names = Names(run.labels)
        self._last: tuple[Data, tuple[Array, Data]] | None = None
        self.columns = {
            key: _coded([event.get(key) for event in self.events])
            for key in ("equation_id", "agent", "world_run_id", "trial", "step")
        }
        F = np.array([contribution(event["values"].get("F")) for event in self.events])
        self.has_F = ~np.isnan(F)
        self.F = np.where(self.has_F, F, 0.0)
        self.uncounted = sum("F" in e["values"] for e in self.events) - int(self.has_F.sum())

    def overview(self) -> Data:
        """What can be filtered by."""
        options = {
            key: [x for x in found if x is not None] for key, (found, _) in self.columns.items()
        }
        return {
            "options": options
            | {"step": [min(options["step"], default=0), max(options["step"], default=0)]},
            "total": len(self.events),
            "dropped": self.run.data["trace"]["dropped"],
            "uncounted": self.uncounted,
        }

    def filtered(self, filters: Mapping[str, str]) -> tuple[Array, Data]:
        """The places of the events that pass, and their slices of F.

        A filter is a value as text, or empty for any. Scrolling repeats the last question.
        """
        if not self._last or self._last[0] != filters:
            chosen = self._select(filters)
            self._last = dict(filters), (chosen, self._slices(chosen))
        return self._last[1]

    def _select(self, filters: Mapping[str, str]) -> Array:
        passed = np.ones(len(self.events), dtype=bool)
        for key, wanted in filters.items():
            if wanted:
                values, codes = self.columns[key]
                texts = list(map(str, values))
                passed &= codes == (texts.index(wanted) if wanted in texts else -1)
        return np.flatnonzero(passed)

    def _slices(self, chosen: Array) -> Data:
        """F by equation, in all and in up to `BINS` stretches of the chosen events."""
        names, codes = self.columns["equation_id"]
        codes, F, bins = codes[chosen], self.F[chosen], min(BINS, len(chosen))
        stretch = np.arange(len(chosen), dtype=np.int64) * bins // max(len(chosen), 1)
        cells = (codes * bins + stretch).astype(np.intp)
        table = np.bincount(cells, F, len(names) * bins).reshape(len(names), bins)
        counts = np.bincount(codes[self.has_F[chosen]], minlength=len(names))
        with np.errstate(invalid="ignore"):
            slices = [
                {
                    "equation_id": names[i],
                    "events": counts[i],
                    "F": table[i].sum(),
                    "bins": table[i],
                }
                for i in np.flatnonzero(counts)
            ]
            return plain({"count": len(chosen), "total": F.sum(), "slices": slices})

    def rows(self, chosen: Array) -> list[Data]:
        """The events, each with its first few single values."""
        events = (self.events[i] for i in chosen.tolist())
        return [event | {"values": self._brief(event)} for event in events]

    def _brief(self, event: Data) -> Data:
        """An array is only mentioned here, since its numbers mean nothing without their labels."""
        first = list(event["values"].items())[:BRIEF_VALUES]
        found = {k.replace("_", " "): "…" if isinstance(v, list | dict) else v for k, v in first}
        if "array" in found and (source := self.run.source_of(event["span_id"])):
            with suppress(LookupError, TypeError, AttributeError):
                found["array"] = array_title(source.model, found["array"])
        return found

    def lines(self, chosen: Array) -> str:
        """JSON Lines."""
        return "".join(f"{dumps(self.events[i])}\n" for i in chosen.tolist())

    def opened(self, place: int) -> Data:
        """An event, with its single values as `facts` and its arrays as named `tables`."""
        event = self.events[place]
        equation, values = event["equation_id"], event["values"]
        keyed = {key: value for key, value in values.items() if _is_named_vector(value)}
        rest = {key: value for key, value in values.items() if key not in keyed}
        try:
            shown = self._names.event(equation, rest, self.run.source_of(place))
        except (LookupError, TypeError, ValueError, AttributeError):  # values that fit no model
            shown = Names().event(equation, rest, None)
        own = tabulate(
            [(k.replace("_", " "), [*v.values()], [Axis("", tuple(v))]) for k, v in keyed.items()]
        )
        return plain({"event": event} | {part: own[part] + shown[part] for part in shown})


def _is_named_vector(value: Any) -> bool:
    """Whether it maps names to single numbers."""
    return isinstance(value, dict) and not any(isinstance(x, list | dict) for x in value.values())
