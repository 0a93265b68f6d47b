"""Read a pymdp agent, from its JAX back end or its legacy one. Only its attributes are used."""

import warnings
from typing import Any

import numpy as np

from cookbook.engine.checks import PerAgent
from cookbook.engine.discrete._importing.policies import policy_settings
from cookbook.engine.discrete.options import Learning, Sophisticated
from cookbook.engine.probability import Array, normalise


def pymdp_model(agent: Any) -> dict[str, Any]:
    """The agent's arrays, with counts in place of those that it learns or is curious about."""
    legacy, rates = _is_legacy(agent), _rates(agent)
    model: dict[str, Any] = {}
    for name in "ABD":
        arrays = [normalise(x, axis=1) for x in _arrays(agent, name)]
        model[name] = list(map(_shared, arrays))
        if name.lower() in rates:
            counts = _arrays(agent, f"p{name}")
            pairs = zip(arrays, counts, strict=True)
            if not all(np.allclose(x, normalise(y, axis=1), atol=1e-4) for x, y in pairs):
                _warn(
                    f"{name} is not the mean of the counts p{name}. pymdp replaces it by that mean "
                    "when it first learns; the imported model uses the mean from the start."
                )
            del model[name]
            model[name.lower()] = list(map(_shared, counts))
    model["log_C"] = [_shared(_preferences(x, legacy)) for x in _batched(agent, agent.C)]
    if np.ptp(E := _habits(agent)):
        model["E"] = _shared(normalise(E))
    for name in "AB":
        factors = getattr(agent, f"{name}_factor_list" if legacy else f"{name}_dependencies")
        model[f"{name}_dependencies"] = [[int(f) for f in each] for each in factors]
    if maps := getattr(agent, "action_maps", None):
        model["B_action_dependencies"] = [list(each["multi_dependency"]) for each in maps]
    return model


def pymdp_agent(agent: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The model, and settings with which an agent chooses as pymdp's does."""
    legacy, model = _is_legacy(agent), pymdp_model(agent)
    if agent.H is not None if legacy else agent.use_inductive:
        raise ValueError(
            "this agent uses inductive inference, which the cookbook does not have. "
            "Model.from_pymdp imports its arrays alone."
        )
    gamma, alpha = _batched(agent, [agent.gamma, agent.alpha])
    settings = policy_settings(*_policies(agent))
    if agent.action_selection == "deterministic":
        settings["select"] = "greedy" if agent.sampling_mode == "full" else "marginal"
    elif agent.sampling_mode == "marginal":
        settings |= {"select": "sample", "alpha": _each(alpha)}
    else:
        # pymdp raises each policy's probability, E exp(-γG), to the power α. We raise each move's.
        settings["select"], gamma = "sample", alpha * gamma
        if np.ptp(E := _habits(agent)):
            model["E"] = _shared(normalise((E / E.max(axis=1, keepdims=True)) ** alpha[:, None]))
    settings["gamma"] = _each(gamma)
    if len(gamma) > 1:
        settings["batch"] = len(gamma)

    used = {
        "pragmatic_value": agent.use_utility,
        "information_gain": agent.use_states_info_gain,
        "novelty": agent.use_param_info_gain,
    }
    settings["terms"] = {term: float(is_used) for term, is_used in used.items()}
    if rates := _rates(agent):
        settings["learning"] = Learning(rate=rates)
    if legacy and agent.sophisticated:
        prune = agent.si_policy_prune_threshold, agent.si_state_prune_threshold
        settings |= {"planner": Sophisticated(*prune), "depth": agent.si_horizon}
    elif agent.inference_algo in ("fpi", "VANILLA") and len(agent.B) > 1:
        settings["inference"] = "mean-field"
    if any(x.ndim > 2 for x in _batched(agent, agent.C)):
        settings["horizon"] = agent.policy_len
    return model, settings


def _is_legacy(agent: Any) -> bool:
    if not (hasattr(agent, "A_factor_list") or hasattr(agent, "inductive_epsilon")):
        raise ValueError(
            f"from_pymdp needs an Agent of pymdp 1.0 or of pymdp.legacy, not {agent!r:.40}. "
            "Plain arrays go straight to Model(A=A, B=B, log_C=C, D=D)."
        )
    return hasattr(agent, "A_factor_list")


def _warn(message: str) -> None:
    warnings.warn(message, stacklevel=4)


def _batched(agent: Any, arrays: Any) -> list[Array]:
    """Each array in double precision, starting with an axis of agents as JAX's do."""
    if not _is_legacy(agent):
        return [np.array(x, dtype=float) for x in arrays]
    return [np.array(x, dtype=float)[None] for x in arrays]


def _arrays(agent: Any, name: str) -> list[Array]:
    """One kind of array. Where pymdp merged the controls that move a factor, each gets its axis."""
    arrays = _batched(agent, getattr(agent, name))
    if name.endswith("B") and (maps := getattr(agent, "action_maps", None)):
        pairs = zip(arrays, maps, strict=True)
        return [B.reshape(*B.shape[:-1], *each["multi_dims"]) for B, each in pairs]
    return arrays


def _shared(array: Array) -> Array | PerAgent:
    return array[0] if (array == array[0]).all() else PerAgent(array)


def _each(numbers: Array) -> Array | float:
    return numbers if np.ptp(numbers) else float(numbers[0])


def _habits(agent: Any) -> Array:
    return _batched(agent, [agent.E])[0]


def _preferences(C: Array, legacy: bool) -> Array:
    """As `[agent, outcome]`, or `[agent, outcome, time]` with a flat first time."""
    if C.ndim == 2:
        return C
    _warn(
        "C varies in time. pymdp counts that time from the present, afresh at every step, and "
        "the cookbook from the start of the trial. So only a trial's first plan will be the same."
    )
    return np.insert(C if legacy else C.mT, 0, 0.0, axis=-1)


def _rates(agent: Any) -> dict[str, Any]:
    """The learning rate of each kind of count that the agent uses."""
    if not _is_legacy(agent):
        kinds = {"a": (agent.pA, agent.learn_A), "b": (agent.pB, agent.learn_B)}
        return {
            name: float(learns)
            for name, (counts, learns) in kinds.items()
            if counts is not None and (learns or agent.use_param_info_gain)
        }
    rates = {}
    for name, own in ("A", "modalities"), ("B", "factors"), ("D", "factors"):
        if getattr(agent, f"p{name}") is not None:
            rate, learnt = getattr(agent, f"lr_p{name}"), getattr(agent, f"{own}_to_learn")
            count = len(getattr(agent, name))
            each = {i: rate * (i in learnt) for i in range(count)} if learnt != "all" else rate
            rates[name.lower()] = each
    return rates


def _policies(agent: Any) -> tuple[Array, list[int]]:
    """`[policy, step, control]`, and the number of actions of each control."""
    table = np.array(getattr(agent.policies, "policy_arr", agent.policies), dtype=int)
    if not (maps := getattr(agent, "action_maps", None)):
        return table, list(agent.num_controls)
    controls = np.zeros((*table.shape[:2], len(agent.num_controls_multi)), dtype=int)
    for f, each in enumerate(maps):
        if own := list(each["multi_dependency"]):
            controls[..., own] = np.stack(np.unravel_index(table[..., f], each["multi_dims"]), -1)
    return controls, list(agent.num_controls_multi)
