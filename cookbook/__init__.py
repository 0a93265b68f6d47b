"""Active inference in NumPy, and the recipes that teach it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from cookbook.engine.checks import ModelError, PerAgent
    from cookbook.engine.discrete.agent import Agent
    from cookbook.engine.discrete.model import Model
    from cookbook.engine.discrete.options import Learning, MeanField, Sophisticated, WholeTrial

__all__ = [
    "Agent",
    "Learning",
    "MeanField",
    "Model",
    "ModelError",
    "PerAgent",
    "Sophisticated",
    "WholeTrial",
]
_HOMES = {
    "Agent": "discrete.agent",
    "Model": "discrete.model",
    "ModelError": "checks",
    "PerAgent": "checks",
}


def __getattr__(name: str) -> Any:
    """Import the discrete engine on first use, so that a page that needs none starts sooner."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"cookbook.engine.{_HOMES.get(name, 'discrete.options')}"), name)
