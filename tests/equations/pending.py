"""Equations that are not yet held to the two tests. `pytest --runxfail` holds them all."""

NOT_YET_TRACED, NOT_YET_MUTATED = [], []
