"""One level of a generative model in continuous time (4.15)."""

from dataclasses import dataclass

from numpy.typing import ArrayLike

from cookbook.engine.continuous._reading import Function
from cookbook.engine.probability import Array


@dataclass(frozen=True, kw_only=True, eq=False)
class Level:
    """One level: states that flow as ẋ = f(x, v), and a prediction g(x, v) for the level below.

    Attributes:
        g: Predicts the data, or the causes of the level below. Either `g(x, v)` or a matrix that
            multiplies x followed by v.
        f: The flow of the states, in the same forms. A level without states has none.
        x: The first belief about the states. Its length sets their number.
        v: The first belief about the causes. Its length sets their number.
        theta: Parameters. If given, f and g take them as a third argument, and they can be learnt.
        g_precision: Of the noise on what g predicts: a number, one for each output, or a matrix.
        f_precision: Of the noise on the flow, in the same forms. 1 by default.
        x_precision: Of the first belief `x`, in the same forms. By default that belief is vague.
            Only the filter uses it.
        g_jacobian: `[output, x then v]`, as a function like g or a matrix. By default numerical.
        f_jacobian: The same for f.
        vectorised: A promise that the functions accept leading axes (`x[..., 0]`, not `x[0]`),
            which saves a call for each point.
    """

    g: Function | ArrayLike
    f: Function | ArrayLike | None = None
    x: ArrayLike = ()
    v: ArrayLike = ()
    theta: ArrayLike | None = None
    g_precision: ArrayLike = 1.0
    f_precision: ArrayLike | None = None
    x_precision: ArrayLike | None = None
    g_jacobian: Function | ArrayLike | None = None
    f_jacobian: Function | ArrayLike | None = None
    vectorised: bool = False


def require_consistent(level: Level, i: int, x: Array, v: Array) -> None:
    """Refuse level number `i` if its parts do not fit together."""
    if not x.size and not v.size:
        raise ValueError(f"level {i} has nothing to infer: give it states x or causes v")
    if x.size and level.f is None:
        raise ValueError(f"level {i} has states x, so it needs a flow f")
    if not x.size and any(
        a is not None for a in (level.f, level.f_precision, level.f_jacobian, level.x_precision)
    ):
        raise ValueError(f"level {i} has no states x for f, its Jacobian or a precision to act on")
    if level.theta is not None and not (callable(level.f) or callable(level.g)):
        raise ValueError(f"theta of level {i} is unused: only a function can take it")
