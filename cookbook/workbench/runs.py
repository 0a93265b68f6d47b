"""A run: a recipe's result, an episode or a bare trace. It only ever grows."""

import json
import math
import time
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

from cookbook.engine.discrete._reading import Soft
from cookbook.engine.plain import check_version, plain
from cookbook.engine.trace import MAX_EVENTS, Trace, recording
from cookbook.workbench import files, steps
from cookbook.workbench.files import Data, dumps
from cookbook.worlds import Episode, Scenario

MAX_TRACE_BYTES = 32_000_000
MAX_RECORDS = 50_000  # observations, over all trials and agents
# A run stops short of the largest file, so that whatever is exported can be imported.
FULL_BYTES = 0.9 * files.MAX_BYTES


class KeptRun:
    """A run file in memory. `data` is its contents."""

    def __init__(self, data: Data) -> None:
        self.data = data
        # A file does not hold these. They come from the recipe, when it is run again.
        self.sources: list[Any] = []
        self.labels: Sequence[Any] = ()

    @cached_property
    def _bytes(self) -> dict[str, int]:
        """About how much of the file is its trace, and how much the rest."""
        trace = sum(len(dumps(event)) for event in self.events)
        return {"trace": trace, "rest": len(dumps(self.data | {"trace": None}))}

    @classmethod
    def new(
        cls,
        name: str,
        scenario: Scenario | None = None,
        recipe: Data | None = None,
        origin: Data | None = None,
    ) -> "KeptRun":
        head = {"format": files.FORMAT, "version": files.VERSION, "name": name, "recipe": recipe}
        body: Data = {"steps": [], "checkpoint": None, "trace": {"dropped": 0, "events": []}}
        noted = {"origin": origin} if origin else {}
        return cls(head | {"scenario": scenario and scenario.to_dict()} | body | noted)

    @classmethod
    def read(cls, data: Any, name: str, origin: Data | None = None) -> "KeptRun":
        """A run file, checked; or a model file, as a run of this name that has not begun."""
        if not files.is_run(data):
            return cls.new(name, files.scenario_of(data), origin=origin)
        files.require_run(data)
        run = cls(data)
        if data["scenario"] is not None:
            steps.require_fit(data["steps"], run.episode)
        elif data["steps"] or data["checkpoint"]:
            raise ValueError("the run is damaged: it has steps, but no scenario")
        for i, event in enumerate(run.events):
            if event["span_id"] != i:
                raise ValueError(f"the run is damaged: event {i} of its trace is missing")
        return run

    @classmethod
    def joined(cls, parts: Sequence[str], checkpoint: str) -> "KeptRun":
        """A run file, and then what each `advance` added to it."""
        data, *additions = map(json.loads, parts)
        check_version(data, "run", files.VERSION)
        for added in additions:
            data["steps"] += added["steps"]
            data["trace"]["events"] += added["events"]
            data["trace"]["dropped"] = added["dropped"]
            data["scenario"]["trials"] = added["trials"]
        return cls(data | ({"checkpoint": json.loads(checkpoint)} if additions else {}))

    @property
    def events(self) -> list[Data]:
        return self.data["trace"]["events"]

    @property
    def origin(self) -> Data:
        """Where the scenario's seed and world came from."""
        if (recipe := self.data["recipe"]) and self.data["scenario"]:
            return {"card": {"seed": recipe["seed"], "drawn": self.scenario.seed}}
        return self.data.get("origin", {})

    @property
    def choices(self) -> list[Data]:
        """For each step, the arguments of `step` that would take it again."""
        return [steps.choices(step) for step in self.data["steps"]]

    @property
    def kind(self) -> str:
        """A trace has no steps. If it has a scenario, that is there to name its numbers."""
        if self.data["recipe"]:
            return "recipe"
        stepped = self.data["scenario"] and (self.data["steps"] or not self.events)
        return "episode" if stepped else "trace"

    @cached_property
    def scenario(self) -> Scenario:
        return files.scenario_of(self.data)

    @cached_property
    def episode(self) -> Episode:
        """The episode, where it has got to."""
        return self.scenario.start(self.data["checkpoint"], record=False)

    def source_of(self, place: int) -> Any:
        """What can name an event's numbers, if anything can."""
        if place < len(self.sources):
            return self.sources[place]
        if self.data["scenario"] is None:
            return None
        own = self.kind == "trace" or self.events[place]["bundle_id"] == self.scenario.model.id
        return self.episode.agent.setup if own else None

    def name_from(self, outcome: Any) -> None:
        """Take the names of a recipe's outcome, if its trace has the events that are kept here."""
        fresh = [(event.equation_id, event.bundle_id) for event in outcome.trace.events]
        if fresh[: len(self.events)] == [(x["equation_id"], x["bundle_id"]) for x in self.events]:
            self.sources, self.labels = outcome.trace.sources, outcome.labels

    def keep(self, trace: Trace, **changes: Any) -> None:
        """Append a trace. Events for which there is no room are counted."""
        kept, taken = self.data["trace"], self._bytes
        for event in trace.events:
            if taken["trace"] > MAX_TRACE_BYTES or len(self.events) >= MAX_EVENTS:
                kept["dropped"] += 1
                continue
            entry = event._asdict() | {"span_id": len(self.events)} | changes
            try:
                text = dumps(entry)
            except (ValueError, TypeError):  # an infinity; `plain` is too slow for every event
                text = dumps(entry := plain(entry))
            self.events.append(entry)
            taken["trace"] += len(text)
        kept["dropped"] += trace.dropped

    def step(self, observation: Any = None, action: Any = None) -> None:
        """Take one step, with the observation or the action that is given, if any.

        In an observation, a list holds the weights of uncertain evidence.
        """
        episode = self.episode
        self._require_room(episode.trials)
        with recording(self._trace_id) as trace:
            step = episode.step(
                observation and [Soft(x) if isinstance(x, list) else x for x in observation], action
            )
        chosen = ["observation"] * (observation is not None)
        chosen += ["action"] * (action is not None and step.action is not None)
        self.data["steps"].append(steps.record(episode, step, chosen, observation))
        self._bytes["rest"] += len(dumps(self.data["steps"][-1]))
        self.keep(trace, world_run_id=1, trial=step.trial)

    def advance(
        self, count: float = math.inf, seconds: float = math.inf, **chosen: Any
    ) -> tuple[Data, str]:
        """Take steps until either limit, or the end.

        Returns:
            What was added, and why the run could go no further, if so.
        """
        first_step, first_event = len(self.data["steps"]), len(self.events)
        deadline, problem = time.monotonic() + seconds, ""
        while len(self.data["steps"]) - first_step < count and not self.episode.done:
            try:
                self.step(**chosen)
            except ValueError as error:
                problem = str(error)
            if problem or time.monotonic() > deadline:
                break
        self.data["checkpoint"] = self.episode.save()
        added = {"steps": self.data["steps"][first_step:], "events": self.events[first_event:]}
        totals = {"dropped": self.data["trace"]["dropped"], "trials": self.episode.trials}
        return added | totals, problem

    def add_trial(self) -> None:
        longer = self.scenario.replace(trials=self.episode.trials + 1)
        longer.start(record=False)
        self._require_room(longer.trials)
        self.episode.extend()
        self.scenario, self.data["scenario"]["trials"] = longer, longer.trials

    def _require_room(self, trials: int) -> None:
        records = (self.episode.steps + 1) * trials * (self.episode.agent.batch or 1)
        if records > MAX_RECORDS:
            raise ValueError(
                f"steps, trials and agents come to {records:,} observations, and a run keeps at "
                f"most {MAX_RECORDS:,}; for more, use Scenario.run in Python"
            )
        if (size := sum(self._bytes.values())) > FULL_BYTES:
            raise ValueError(f"the run has reached {size / 1e6:.0f} MB, and can keep no more")

    @cached_property
    def _trace_id(self) -> str:
        scenario, world = self.scenario, self.episode.world
        agent = json.dumps(self.data["scenario"]["agent"], sort_keys=True)
        identity = scenario.model.id, world.process.id, agent, scenario.steps, scenario.seed
        return f"{zlib.crc32(repr(identity).encode()):08x}"


def own_dials(module: Any, given: Mapping[str, Any]) -> Data:
    """Without what others have added to a link, such as `utm_source`."""
    return {dial.name: given[dial.name] for dial in module.recipe.dials if dial.name in given}


def of_recipe(slug: str, source: str, dials: Mapping[str, Any], seed: Any, edited: bool) -> KeptRun:
    """What a card computes, with its whole trace."""
    from cookbook.recipe.page import compiled

    module = compiled(slug, source)
    outcome, title = module.cook(own_dials(module, dials), seed, traced=True), module.recipe.title
    moved = [d.name for d in module.recipe.dials if outcome.dials[d.name] != d.default]
    notes = [f"{name} {outcome.dials[name]}" for name in moved]
    notes += [f"seed {outcome.seed}"] * bool(outcome.seed) + ["edited code"] * edited
    recipe = {"title": title, "edited": edited, **outcome.report(slug)}
    run = KeptRun.new(title + f" ({', '.join(notes)})" * bool(notes), outcome.scenario, recipe)
    if outcome.trace:
        run.keep(outcome.trace)
        run.name_from(outcome)
    return run


def total(values: Iterable[Any]) -> float:
    """The sum of numbers as a file holds them, in which an infinity is text."""
    return sum(map(float, values), 0.0)
