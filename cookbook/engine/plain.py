"""Numbers as strict JSON, which has no way to write an infinity."""

from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np


def plain(value: Any, not_finite: Callable[[float], Any] = str) -> Any:
    """Arrays as lists, and infinities as "inf" and "-inf", which NumPy reads back as floats."""
    if isinstance(value, np.ndarray | np.generic):
        exact = value.dtype.kind != "f" or np.isfinite(value).all()
        return value.tolist() if exact else plain(value.tolist(), not_finite)
    if isinstance(value, Mapping):
        return {str(key): plain(item, not_finite) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, not_finite) for item in value]
    if isinstance(value, float) and not np.isfinite(value):
        return not_finite(value)
    return value


def fields(
    data: Any, what: str, required: Collection[str], optional: Collection[str] = ()
) -> dict[str, Any]:
    """A copy of a mapping that has every required key, and no key that is unknown."""
    if not isinstance(data, Mapping):
        raise ValueError(f"{what} must be a mapping of names to values, not {data!r:.40}")
    for key in required:
        if key not in data:
            raise ValueError(f"{what} has no {key!r}")
    for key in data:
        if key not in required and key not in optional:
            known = ", ".join([*required, *optional])
            raise ValueError(f"{what} has an unknown entry {key!r}; it takes {known}")
    return dict(data)


def check_version(data: Any, what: str, version: int) -> None:
    """Refuse data that has no version, or was written by a later release."""
    found = data.get("version") if isinstance(data, Mapping) else None
    if found is None:
        raise ValueError(f"this is not a saved {what}: it has no version number")
    if type(found) is not int or found < 1:
        raise ValueError(f"this {what}'s version must be written like 1, not {found!r:.40}")
    if found > version:
        raise ValueError(f"this {what} has version {found}, and this release reads up to {version}")


def generator_to_dict(rng: np.random.Generator) -> dict[str, Any]:
    """A generator's position. Its 128-bit numbers are text, as JavaScript would round them."""
    state = dict(rng.bit_generator.state)
    if state["bit_generator"] != "PCG64":
        raise ValueError("only a generator from numpy.random.default_rng can be saved")
    return {**state, "state": {key: str(value) for key, value in state["state"].items()}}


def generator_from_dict(data: Mapping[str, Any]) -> np.random.Generator:
    """The generator that `generator_to_dict` described."""
    bits: Any = np.random.PCG64(0)
    bits.state = {**data, "state": {key: int(value) for key, value in data["state"].items()}}
    return np.random.Generator(bits)
