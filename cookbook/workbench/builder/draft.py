"""A model file being edited. It may be invalid for a while, and the engine says where."""

import operator
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from cookbook.engine.discrete.agent import Agent
from cookbook.engine.discrete.model import Model
from cookbook.engine.discrete.options import (
    STORED_DEFAULT,
    left_open,
    settings_from_dict,
    settings_to_dict,
)
from cookbook.engine.plain import check_version, fields
from cookbook.recipe.naming import policy_names
from cookbook.workbench import settings
from cookbook.workbench.builder import cells, controls, notes, problems, reshaping
from cookbook.workbench.builder.design import Design
from cookbook.workbench.builder.tables import Key, Table, as_form, plain_table
from cookbook.workbench.files import Data
from cookbook.worlds import Scenario, World
from cookbook.worlds.scenario import VERSION

MAX_HABITS = 4096
SETTINGS = "agent", "steps", "trials", "seed"


@dataclass(frozen=True, eq=False)
class Draft:
    """Every edit returns a new draft, which shares the arrays that it left alone.

    Attributes:
        model: What the agent believes.
        world: The arrays that the world has of its own. The others follow the model's.
        extras: The world's changes, stopping states and map, where it has them.
        rest: The agent's settings, and the steps, trials and seed.
        origin: Where the seed and the world came from, as in a run file.
        checked: The last world that was checked, and what from. Later drafts share it.
    """

    model: Design
    world: Design
    extras: Data
    rest: Data
    origin: Data
    checked: list[Any] = field(default_factory=list)

    @classmethod
    def read(cls, data: Data, noted: Data | None = None) -> "Draft":
        """From a whole model file, and from what `notes` gave for it, if that was kept."""
        check_version(data, "scenario", VERSION)
        fields(data, "the scenario", ("version", "model", "world", *SETTINGS))
        noted, given = noted or {}, dict(data["world"] or {})
        model = notes.with_typed(Design.read(data["model"]), noted.get("typed"))
        world = Design.read(given.pop("process")).process() if given else model.only(())
        if given := {name: value for name, value in given.items() if value and any(value)}:
            given = fields(given, "the world", (), ("changes", "stop", "layout"))
        if world.alike(model):
            own = noted.get("own") or ()
            world = world.only(
                key
                for key, table in world.tables.items()
                if notes.name_of(key) in own
                or ("own" not in noted and model.tables[key].learned)
                or not np.array_equal(table.values, as_form(model.tables[key], key[0]).values)
            )
        world = notes.with_typed(world, noted.get("typed in the world"))
        rest = _saying_inference(model, {name: data[name] for name in SETTINGS}, STORED_DEFAULT)
        return cls(model, world, given, rest, noted.get("origin") or {})

    def write(self) -> Data:
        """The model file, with NumPy arrays in it."""
        needed = self.world.tables or self.extras
        world = {"process": self.truth.write(), **self.extras} if needed else None
        rest = _saying_inference(self.model, self.rest, "exact")
        return {"version": VERSION, "model": self.model.write(), "world": world, **rest}

    def notes(self) -> Data:
        return {
            "typed": notes.typed_cells(self.model),
            "typed in the world": notes.typed_cells(self.world),
            "own": list(map(notes.name_of, self.world.tables)),
            "origin": self.origin,
        }

    @cached_property
    def truth(self) -> Design:
        """All of the world's arrays."""
        if not self.world.alike(self.model):
            return self.world
        following = self.model.process().tables.items()
        tables = {key: Table.untyped(x.form, x.values) for key, x in following}
        return replace(self.world, tables=tables | self.world.tables)

    @cached_property
    def problem(self) -> Data | None:
        """The engine's first objection, and the array and place that it is about."""
        side = "model"
        try:
            controls.require_used(self.model)
            model, side = Model.from_dict(self.model.write()), "world"
            world = self._checked_world()
            world.require_fit(model)
            side = "settings"
            given: Data = self.rest | {"agent": settings_from_dict(self.rest["agent"])}
            Scenario(model, world, **given).start(record=False)
        except ValueError as error:
            policies = self.policies if ("E", 0) in self.model.tables else []
            return problems.described(error, side, self.design(side), policies)
        return None

    def _checked_world(self) -> World:
        """A world to check the rest against. Numbers that follow a valid model cannot spoil it."""
        basis = self.world, self.extras, self.model.factors, self.model.modalities
        if not (self.checked and all(map(operator.is_, self.checked[0], basis))):
            self.checked[:] = basis, World.from_dict({"process": self.truth.write(), **self.extras})
        return self.checked[1]

    @cached_property
    def policies(self) -> list[str]:
        """The policies' names; none if there are too many for habits, or something is invalid."""
        try:
            model = Model.from_dict(self.model.with_table(("E", 0), None).write())
            given = settings_from_dict(self.rest["agent"] | {"learning": None})
            policies = Agent(model, **given).setup.policies
        except ValueError:
            return []
        return policy_names(model, policies) if policies.count <= MAX_HABITS else []

    def design(self, side: str) -> Design:
        return self.truth if side == "world" else self.model

    def edited(self, op: str, **given: Any) -> "Draft":
        if op in reshaping.OPERATIONS:
            return self._restructured(partial(reshaping.OPERATIONS[op], **given))
        if op == "precision":
            return self._with_precision(**given)
        if op == "setting":
            data = self.rest | {"model": self.model.write()}
            data = settings.changed(data, origin=self.origin, **given)
            return replace(self, rest={name: data[name] for name in SETTINGS})
        if op == "world":
            return self._with_world(**given)
        side, key = given.pop("side"), (given.pop("letter"), given.pop("index"))
        if op == "form":
            return self._with_form(key, **given)
        if op == "own":
            table = self.truth.tables[key] if given["on"] else None
        else:
            change: Any = cells.written if op == "write" else cells.filled
            table = change(self.design(side).tables[key], **given)
        if side == "world":
            return replace(self, world=self.world.with_table(key, table))
        return replace(self, model=self.model.with_table(key, table))

    def _with_form(self, key: Key, form: str) -> "Draft":
        """Hold an array another way. E and S can also be added, and removed with an empty form."""
        table, world = self.model.tables.get(key), self.world
        if form and not table:
            if key[0] == "E" and not self.policies:
                raise ValueError(f"habits need a valid model with at most {MAX_HABITS:,} policies")
            table = (
                plain_table("E", [len(self.policies)]) if key[0] == "E" else self.model.plain(key)
            )
        # The probabilities stay in the world as the truth to be learned, unless they say nothing.
        if form in ("a", "b", "d") and world.alike(self.model) and not self.model.is_blank(key):
            world = world.with_table(key, self.truth.tables[key])
        model = self.model.with_table(key, as_form(table, form) if form and table else None)
        agent = reshaping.agent_after(self.rest["agent"], self.model, model)
        return replace(self, model=model, world=world, rest=self.rest | {"agent": agent})

    def _with_precision(self, i: int) -> "Draft":
        """With a factor for how far to trust a sense. The world's own sense stays as it was."""
        if self.problem or self.model.tables["A", i].learned:
            raise ValueError("to infer a precision, A must be probabilities, in a valid model")
        wider = Model.from_dict(self.model.write()).with_unknown_precision(i)
        name, states = wider.states.names[-1], list(wider.states.labels[-1])
        draft = (
            self.edited("own", side="world", letter="A", index=i, on=True)
            if self.world.alike(self.model)
            else self
        )
        draft = draft._restructured(lambda design: design.with_factor(name, states, [i]))
        return replace(
            draft, model=draft.model.with_table(("A", i), Table.untyped("A", wider.A[i]))
        )

    def _with_world(self, own: bool) -> "Draft":
        if own:
            return replace(self, world=self.truth)
        extras = self.extras if self.world.alike(self.model) else {}
        return replace(self, world=self.model.only(()), extras=extras)

    def _restructured(self, change: Callable[[Design], Design]) -> "Draft":
        """A world with the model's names follows it. Its extras last while their places do."""
        model, world, extras = change(self.model), self.world, self.extras
        if world.alike(self.model):
            world, extras = change(world), reshaping.extras_after(extras, self.model, model)
            grown = len(model.tables) > len(self.model.tables)
            world = world.only(self.world.tables) if grown else world
        rest = self.rest | {"agent": reshaping.agent_after(self.rest["agent"], self.model, model)}
        return Draft(model, world, extras, rest, self.origin)


def _saying_inference(model: Design, rest: Data, inference: Any) -> Data:
    """A file of a large model must name its inference: one that does not is read as mean field."""
    links = [x["depends_on"] for x in model.factors + model.modalities]
    if not left_open([len(x["states"]) for x in model.factors], links, rest["agent"]):
        return rest
    return rest | {"agent": rest["agent"] | settings_to_dict({"inference": inference})}
