"""From an observation in every modality to a new belief about every block."""

import math
from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from cookbook.engine.discrete._joint import Beliefs, Blocks
from cookbook.engine.discrete._reading import Uncertain, is_soft
from cookbook.engine.discrete.perception import (
    Evidence,
    expected,
    free_energies,
    log_likelihood,
    mean_field,
    soft_log_likelihood,
    update,
)
from cookbook.engine.probability import Array

SMALL_TABLE = 2**20  # entries: up to here, a likelihood is laid out over the joint states once
MAX_JOINED = 2**14  # entries


class Senses:
    """Each modality's log-likelihood, and the blocks that it depends on."""

    def __init__(
        self, blocks: Blocks, log_A: Sequence[Array], parents: Sequence[Sequence[int]], floor: float
    ) -> None:
        self.blocks, self.log_floor = blocks, math.log(floor)
        # For each modality: ln A, its blocks, and its factors unless it is laid out already.
        self.tables: list[tuple[Array, tuple[int, ...], Sequence[int] | None]] = []
        for table, factors in zip(log_A, parents, strict=True):
            home = blocks.holding(factors)
            members = blocks.members(home)
            small = table.size // blocks.count(factors) * blocks.count(members) <= SMALL_TABLE
            table = blocks.spread(table, factors, members if small else factors)
            silence = np.zeros(table[..., :1, :].shape)  # the last row, for a missing observation
            table = np.concatenate([table, silence], axis=-2)
            self.tables.append((table, home, None if small else factors))
        self.joined: tuple[Array, Array] | None = None  # ln A, and each combination's row of it

    def join(self) -> None:
        """Treat the modalities of a tiny model as one, whose outcomes are their combinations."""
        tables = [table for table, _, factors in self.tables if table.ndim == 2 and not factors]
        sizes = list(map(len, tables))
        if len(self.blocks) == 1 and len(tables) == len(self.tables):
            states = tables[0].shape[1]
            if math.prod(sizes) * states <= MAX_JOINED:
                log_A = reduce(lambda so_far, table: so_far[..., None, :] + table, tables)
                self.joined = log_A.reshape(-1, states), np.arange(math.prod(sizes)).reshape(sizes)

    def evidence(self, observation: Any) -> Evidence:
        """What one outcome for each modality says about the states."""
        if self.joined and type(observation) is not Uncertain:
            log_A, rows = self.joined
            return Evidence([log_likelihood(log_A, rows[tuple(observation)])], [])
        blocks, coupled = self.blocks, []
        local: list[Any] = [0.0] * len(blocks.factors)
        for (table, home, factors), outcome in zip(self.tables, observation):  # noqa: B905
            row = (soft_log_likelihood if is_soft(outcome) else log_likelihood)(table, outcome)
            if factors:
                row = blocks.spread(blocks.unflatten(row, factors), factors, blocks.members(home))
            if len(home) == 1:
                local[home[0]] = local[home[0]] + row
            else:
                sizes = [blocks.count(blocks.factors[b]) for b in home]
                coupled.append((home, row.reshape(*row.shape[:-1], *sizes)))
        return Evidence(local, coupled)

    def infer(self, log_priors: Beliefs, observation: Any) -> tuple[Beliefs, Array, Evidence]:
        """The log posteriors, the free energy (infinite if impossible) and the evidence used."""
        evidence = self.evidence(observation)
        if len(log_priors) == 1:
            log_posterior, surprise = update(log_priors[0], evidence.local[0])
            return [log_posterior], surprise, evidence
        updates = list(map(update, log_priors, evidence.local))
        logs = [log_posterior for log_posterior, _ in updates]
        F: Any = sum(surprise for _, surprise in updates)
        if evidence.coupled:
            support = [1.0 * (x > -np.inf) for x in logs]
            for home, table in evidence.coupled:
                F = np.where(expected((home, 1.0 * (table > -np.inf)), support) > 0, F, np.inf)
            floored = [(home, np.maximum(x, self.log_floor)) for home, x in evidence.coupled]
            evidence, updated = evidence._replace(coupled=floored), logs
            logs = mean_field(updated, floored)
            rest = Evidence([0.0] * len(logs), floored)
            F = F + sum(x.F for x in free_energies([np.exp(x) for x in logs], updated, rest))
        return logs, F, evidence
