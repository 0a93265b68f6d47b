"""Questions about a trace: which events, how F divides, and one event's numbers by name."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from cookbook.engine.plain import plain
from cookbook.engine.probability import Array
from cookbook.engine.trace import MAX_ENTRIES
from cookbook.recipe.naming import policy_names
from cookbook.workbench.files import Data, dumps
from cookbook.workbench.runs import KeptRun

BINS = 120
MAX_TABLES = 12
BRIEF_VALUES, BRIEF_ENTRIES = 4, 3
BY_POLICY = "efe", "novelty", "sophisticated", "policy-posterior", "precision-update"
BY_STATE = "filtering", "factorised-perception"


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
        """The events, with the start of their values."""
        events = (self.events[i] for i in chosen.tolist())
        return [event | {"values": _brief(event["values"])} for event in events]

    def lines(self, chosen: Array) -> str:
        """JSON Lines."""
        return "".join(f"{dumps(self.events[i])}\n" for i in chosen.tolist())

    def opened(self, place: int) -> Data:
        """An event, with its vectors gathered into tables whose rows are named where possible."""
        event = self.events[place]
        tables: dict[tuple[tuple[int, ...], int], Data] = {}
        named, tabled = self._observation(event), []
        for key, value in event["values"].items():
            vectors = [] if key in named else list(_vectors(value))
            if 0 < len(vectors) <= MAX_TABLES:
                tabled.append(key)
                for path, vector in vectors:
                    blank = self._table(event, path, len(vector))
                    tables.setdefault((path, len(vector)), blank)["columns"][key] = vector
        rest = {key: value for key, value in event["values"].items() if key not in tabled}
        return {"event": event, "rest": rest | named, "tables": list(tables.values())}

    def _is_own(self, event: Data) -> bool:
        """Whether the event came from one agent with the run's own model."""
        if self.run.data["scenario"] is None:
            return False
        return event["bundle_id"] == self.run.scenario.model.id

    @cached_property
    def _policies(self) -> list[str]:
        agent = self.run.episode.agent
        policies = agent.setup.policies
        return policy_names(agent.model, policies) if policies.count <= MAX_ENTRIES else []

    def _observation(self, event: Data) -> Data:
        seen = event["values"].get("observation")
        if not (self._is_own(event) and event["equation_id"] in BY_STATE):
            return {}
        try:
            named = self.run.scenario.model.outcomes.describe(seen)
        except (TypeError, ValueError, IndexError):  # a batch
            return {}
        return {"observation": "; ".join(f"{k}: {v or 'not seen'}" for k, v in named.items())}

    def _table(self, event: Data, path: tuple[int, ...], size: int) -> Data:
        title, rows = "".join(f"[{i}]" for i in path) or "entry", list(map(str, range(size)))
        if self._is_own(event):
            states, equation = self.run.scenario.model.states, event["equation_id"]
            if equation in BY_POLICY and not path and len(self._policies) == size:
                title, rows = "policy", self._policies
            elif equation in BY_STATE and len(path) == 1 and states.sizes[path[0] :][:1] == (size,):
                title, rows = states.names[path[0]], list(states.labels[path[0]])
        return {"title": title, "rows": rows, "columns": {}}


def _vectors(value: Any, path: tuple[int, ...] = ()) -> Iterator[tuple[tuple[int, ...], list[Any]]]:
    """The innermost lists, each with the indices that lead to it."""
    if isinstance(value, list) and value:
        if all(isinstance(item, list) for item in value):
            for i, item in enumerate(value):
                yield from _vectors(item, (*path, i))
        else:
            yield path, value


def _brief(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _brief(item) for key, item in list(value.items())[:BRIEF_VALUES]}
    if isinstance(value, list):
        return [*map(_brief, value[:BRIEF_ENTRIES]), *["…"] * (len(value) > BRIEF_ENTRIES)]
    return value
