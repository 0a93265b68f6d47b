"""Read the structure that SPM's `spm_MDP_VB_X` takes, from a MATLAB file."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from cookbook.engine import checks
from cookbook.engine.discrete._importing.policies import policy_settings
from cookbook.engine.discrete.options import Learning, WholeTrial
from cookbook.engine.probability import Array, normalise

MDP = dict[str, Any]  # the fields that are set, as SciPy reads them

# SPM takes a column with no counts to be flat, and never learns it. So does one with this many.
SETTLED = 1e12


def read_spm(path: str | PathLike[str], name: str | None = None) -> MDP:
    """The structure called `name`, or else the file's only one. Of many trials, the first."""
    io = checks.library("scipy.io", "Reading a MATLAB file")
    with Path(path).open("rb") as file:
        try:
            variables = io.loadmat(file, spmatrix=False)
        except Exception as error:  # SciPy has many ways to say that it cannot read a file
            raise ValueError(
                f"{path} cannot be read as a MATLAB file ({error}). "
                "Save it from MATLAB with save('mdp.mat', 'mdp', '-v7')."
            ) from None
    found = {key: x for key, x in variables.items() if {"A", "a"} & {*_field_names(x)}}
    if name is None and not found and {"A", "a"} & {*variables}:  # from `save -struct`
        return variables
    if name is None and len(found) == 1:
        (name,) = found
    if name not in found:
        held = f"Choose one with variable=: {', '.join(found)}." if found else "It holds none."
        called = "one MDP" if name is None else f"an MDP called {name!r}"
        raise ValueError(f"{path} must hold {called}, a structure with a field A or a. {held}")
    if len(found[name]) != 1:
        raise ValueError(
            f"{name} has {len(found[name])} rows, one for each agent. Save one, as {name}(1, :)."
        )
    mdp = _fields(found[name])
    if linked := {"link", "demi"} & {*mdp}:
        raise ValueError(
            f"{name} has a level below it (its field {min(linked)}). Save each level without "
            "that field, import them one by one, and join discrete levels with DeepModel."
        )
    return mdp


def spm_model(mdp: MDP) -> dict[str, Any]:
    """What the agent believes: counts where SPM has them, and otherwise the arrays."""
    arrays = _arrays(mdp)
    model: dict[str, Any] = {}
    for name in "ABDE":
        if counts := arrays.get(name.lower()):
            model[name.lower()] = [np.where(x.any(axis=0), x, SETTLED) for x in counts]
        elif name in arrays:
            model[name] = [_normalised(x) for x in arrays[name]]
    model |= {name: model[name][0] for name in "Ee" if name in model}
    if "c" in arrays:
        model["c"] = [x[:, 0] if x.shape[1] == 1 else x for x in arrays["c"]]
    elif "C" in arrays:
        model["log_C"] = [x[:, 0] if (x == x[:, :1]).all() else x for x in arrays["C"]]
    return model | _names(mdp, arrays)


def spm_process(mdp: MDP) -> dict[str, Any]:
    """What is true: SPM draws states and outcomes from A, B and D, even where it has counts."""
    arrays = _arrays(mdp)
    given = {name: arrays.get(name) or arrays.get(name.lower()) for name in "ABD"}
    process = {name: [_normalised(x) for x in each] for name, each in given.items() if each}
    if "s" in mdp:  # the true states, where 0 leaves one to chance
        sizes = [len(x) for x in process["B"]]
        first = _indices(mdp, "s", _numbers("s", mdp["s"])[:, 0], sizes, lowest=0)
        starts = zip(
            first, sizes, process.get("D") or [np.full(n, 1 / n) for n in sizes], strict=True
        )
        process["D"] = [D if s < 0 else np.eye(size)[s] for s, size, D in starts]
    return process | _names(mdp, arrays)


def spm_settings(mdp: MDP) -> dict[str, Any]:
    """SPM's policies and precisions, with its defaults, as `Agent` takes them."""

    def number(name: str, default: float) -> float:
        value = _numbers(name, mdp.get(name, default))
        if value.size != 1 or not (value > 0 if name == "beta" else value >= 0):
            raise ValueError(f"MDP.{name} must be one positive number, not {value.squeeze()}")
        return float(value.item())

    arrays = _arrays(mdp)
    choices = [x.shape[-1] for x in arrays.get("B") or arrays["b"]]
    settings: dict[str, Any] = {"gamma": 1 / number("beta", 1), "select": "sample"}
    settings["alpha"] = number("alpha", 512)
    if "V" in mdp and "U" not in mdp:
        policies = _policies(mdp, "V", choices)
        settings |= {"planner": WholeTrial(infer_precision=True), "horizon": policies.shape[1]}
    else:
        # Without U, SPM lists every move, with the first factor's action changing fastest.
        every = np.array([move[::-1] for move in np.ndindex(*choices[::-1])])[:, None]
        policies = _policies(mdp, "U", choices) if "U" in mdp else every
        if (observations := int(number("T", 0))) > 1:
            settings["horizon"] = observations - 1
    if "eta" in mdp and (scaled := [name for name in "abc" if name in mdp]):
        settings["learning"] = Learning(rate=dict.fromkeys(scaled, number("eta", 1)))
    if "omega" in mdp:
        warnings.warn(
            "MDP.omega was not imported, since scripts differ in what it means. "
            "To make the agent forget, give it learning=Learning(forgetting=...).",
            stacklevel=3,
        )
    return settings | policy_settings(policies, choices)


def _field_names(value: Any) -> tuple[str, ...]:
    return value.dtype.names or () if isinstance(value, np.ndarray) else ()


def _fields(structure: Any) -> MDP:
    first = {name: structure.flat[0][name] for name in _field_names(structure)}
    return {name: value for name, value in first.items() if 0 not in value.shape}


def _cells(value: Any) -> list[Any]:
    """The items of a cell array. SPM lets a single one stand without its braces."""
    return list(value.ravel(order="F")) if value.dtype == object else [value]


def _numbers(name: str, value: Any) -> Array:
    array = np.asarray(value.toarray() if hasattr(value, "toarray") else value)
    if array.dtype.kind not in "biuf" or not array.size:
        raise ValueError(f"MDP.{name} must hold numbers")
    return array.astype(float)


def _normalised(weights: Array) -> Array:
    """As in SPM, each column is scaled to sum to 1, and one of zeros becomes flat."""
    return normalise(np.where(weights.any(axis=0), weights, 1.0), axis=0)


def _arrays(mdp: MDP) -> dict[str, list[Array]]:
    """Each array that is given, with the last axes of length 1 that MATLAB leaves off."""
    arrays = {
        name: [_numbers(f"{name}{{{i}}}", x) for i, x in enumerate(_cells(mdp[name]), 1)]
        for name in "AaBbCcDdEe"
        if name in mdp
    }
    for name in "AB":
        if name not in arrays and name.lower() not in arrays:
            raise ValueError(f"the MDP needs a field {name}, or counts {name.lower()}")
    factors = len(arrays.get("B") or arrays["b"])
    for name, each in arrays.items():
        if name != "C" and not all((np.isfinite(x) & (x >= 0)).all() for x in each):
            raise ValueError(f"MDP.{name} must be finite and not negative")
        if name in "AaBb":
            axes = 3 if name in "Bb" else 1 + factors
            each[:] = [x.reshape(x.shape + (1,) * (axes - x.ndim)) for x in each]
        elif name in "DdEe":
            each[:] = [x.ravel() if 1 in x.shape else x for x in each]
    return arrays


def _policies(mdp: MDP, name: str, choices: list[int]) -> Array:
    """From SPM's `[step, policy, factor]` to `[policy, step, factor]`."""
    table = np.atleast_3d(_numbers(name, mdp[name]))
    return _indices(mdp, name, table, choices, lowest=1).swapaxes(0, 1)


def _indices(mdp: MDP, name: str, table: Array, sizes: list[int], lowest: int) -> Array:
    """Indices that count from 1, along a last axis of factors, as indices that count from 0."""
    if table.shape[-1] != len(sizes):
        layout = "(step, policy, factor)" if name in "UV" else "(factor, time)"
        raise ValueError(
            f"MDP.{name} has the size {mdp[name].shape}, but needs {layout}, "
            f"and B has {len(sizes)} factors"
        )
    if (wrong := (table % 1 != 0) | (table < lowest) | (table > sizes)).any():
        factor = np.argwhere(wrong)[0, -1]
        raise ValueError(
            f"MDP.{name} holds {table[wrong][0]:g} for factor {factor + 1}, "
            f"but needs whole numbers from 1 to {sizes[factor]}"
        )
    return table.astype(int) - 1


def _names(mdp: MDP, arrays: dict[str, list[Array]]) -> dict[str, Any]:
    """The names in `MDP.label`. A list that is short, or repeats a name, gives way to numbers."""
    label = _fields(mdp.get("label"))

    def texts(cells: Any, count: int) -> list[str] | None:
        items = [] if cells is None else _cells(cells)[:count]
        words = [str(x.item()) for x in items if x.size == 1 and x.dtype.kind == "U"]
        return words if len(set(words)) == count else None

    def named(names: list[str], field: str, sizes: list[int]) -> dict[str, Any]:
        lists = dict(enumerate(_cells(label[field]))) if field in label else {}
        return {name: texts(lists.get(i), sizes[i]) for i, name in enumerate(names)}

    A, B = (arrays.get(name) or arrays[name.lower()] for name in "AB")
    factors = texts(label.get("factor", mdp.get("Bname")), len(B))
    factors = factors or [f"factor {f}" for f in range(len(B))]
    senses = texts(label.get("modality", mdp.get("Aname")), len(A))
    senses = senses or [f"modality {m}" for m in range(len(A))]
    return {
        "states": named(factors, "name", [len(x) for x in B]),
        "actions": named(factors, "action", [x.shape[-1] for x in B]),
        "outcomes": named(senses, "outcome", [len(x) for x in A]),
    }
