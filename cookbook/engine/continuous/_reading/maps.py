"""A user's function, with its Jacobian and with checks on what it returns."""

from collections.abc import Callable
from functools import cache
from math import isfinite, prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.checks import finite
from cookbook.engine.continuous._reading.shapes import Shape, shaped
from cookbook.engine.probability import Array

Function = Callable[..., Any]

# Relative to each input's size, or to 1. Wide enough that rounding differs little between machines.
_DIFFERENCE = 2.0**-14


@cache
def _directions(size: int, axes: int) -> Array:
    """No displacement, then each input up, then each input down, along a new first axis."""
    signs = np.vstack([np.zeros(size), np.eye(size), -np.eye(size)])
    return signs.reshape(len(signs), *[1] * (axes - 1), size)


def differentiate(function: Callable[[Array], Array], point: Array) -> tuple[Array, Array]:
    """A function's value `[..., out]` and Jacobian `[..., out, in]`, by central differences.

    The function is called once, with every displaced point along a new first axis.
    """
    size = point.shape[-1]
    steps = _DIFFERENCE * np.maximum(np.abs(point), 1.0)
    values = function(point + _directions(size, point.ndim) * steps)
    change = values[1 : size + 1] - values[size + 1 :]
    return values[0], change.transpose(*range(1, change.ndim), 0) / (2 * steps[..., None, :])


class Map:
    """f or g as a function of one point: the states, followed by the causes or the action.

    Args:
        name: What errors call it.
        function: `function(x, v)`, or `function(x, v, theta)` where there is a `theta`. A matrix
            stands for the linear function of the point.
        jacobian: A function of the same arguments, or a matrix. None takes it numerically.
        x: States at which to try the function, `[*batch, n]`.
        v: Causes or actions at which to try it, `[*batch, m]`.
        theta: Parameters at which to try it, if it takes any.
        vectorised: Whether the functions accept leading axes. If not, they get a point at a time.
        size: How many outputs it must have, where that is known.
    """

    def __init__(
        self,
        name: str,
        function: Function | ArrayLike,
        jacobian: Function | ArrayLike | None,
        x: Array,
        v: Array,
        *,
        theta: Array | None = None,
        vectorised: bool = False,
        size: int | None = None,
    ) -> None:
        self.name, self._states, self._vectorised = name, x.shape[-1], vectorised
        point = np.concatenate([x, v], axis=-1)
        self.matrix: Array | None = None
        if not callable(function):
            if jacobian is not None:
                raise ValueError(f"{name} is a matrix, which is its own Jacobian: give no other")
            rows = np.atleast_2d(finite(name, function)).shape[-2]
            self.size = rows if size is None else size
            self.matrix = shaped(name, function, point.shape[:-1], self.size, point.shape[-1])
            return
        self._function, self._jacobian = function, jacobian
        self._jacobian_name = f"the Jacobian of {name}"
        with np.errstate(all="ignore"):
            self.size = self._call(name, function, point, theta).shape[-1] if size is None else size
            if jacobian is not None and not callable(jacobian):
                shape = self.size, point.shape[-1]
                self._jacobian = shaped(self._jacobian_name, jacobian, x.shape[:-1], *shape)
            self._try(point, theta)

    def __call__(self, point: Array, theta: Array | None = None) -> tuple[Array, Array]:
        """The value `[..., out]` and the Jacobian `[..., out, in]` at `point[..., in]`."""
        if self.matrix is not None:
            return np.matvec(self.matrix, point), self.matrix
        if self._jacobian is None:
            return differentiate(lambda points: self._value(points, theta), point)
        value = self._call(self.name, self._function, point, theta, (self.size,))
        if not callable(self._jacobian):
            return value, np.asarray(self._jacobian)
        shape = self.size, point.shape[-1]
        return value, self._call(self._jacobian_name, self._jacobian, point, theta, shape)

    def _value(self, point: Array, theta: Array | None) -> Array:
        return self._call(self.name, self._function, point, theta, (self.size,))

    def _call(
        self,
        name: str,
        function: Function,
        point: Array,
        theta: Array | None,
        shape: Shape | None = None,
    ) -> Array:
        """Call a function on copies of its arguments, and check that it returns `[..., *shape]`."""
        lead, own = point.shape[:-1], point.copy()
        arguments = [own[..., : self._states], own[..., self._states :]]
        if theta is not None:
            arguments.append(np.broadcast_to(theta, (*lead, theta.shape[-1])).copy())
        try:
            if self._vectorised or not lead:
                result = np.array(function(*arguments), dtype=float)
            else:
                rows = (a.reshape(prod(lead), a.shape[-1]) for a in arguments)
                result = np.array([function(*row) for row in zip(*rows, strict=True)], dtype=float)
                result = result.reshape(*lead, *result.shape[1:])
        except Exception as error:
            raise ValueError(f"{name} failed with {type(error).__name__}: {error}") from error
        if (
            shape
            and result.shape == (*lead, *shape)
            and isfinite((flat := result.ravel()).dot(flat))
        ):
            return result
        result = result[..., None] if result.shape == lead else result
        if result.shape != (*lead, *(shape or result.shape[-1:])):
            seen = lead if self._vectorised else ()
            got = result.shape[len(lead) - len(seen) :]
            wanted = (*seen, *shape) if shape else "one vector for each point"
            raise ValueError(f"{name} returned shape {got}, but must return {wanted}")
        if not np.isfinite(result).all():
            place = tuple(np.argwhere(~np.isfinite(result))[0])
            raise ValueError(f"{name} returned {result[place]} for {point[place[: len(lead)]]}")
        return result

    def _try(self, point: Array, theta: Array | None) -> None:
        """Refuse a wrong shape, a false claim to be vectorised or a wrong Jacobian, up front."""
        self._value(point, theta)
        offsets = np.sin(np.arange(3.0 * point.size)).reshape(3, *point.shape) + 2
        nearby = point + 1e-3 * offsets * np.maximum(np.abs(point), 1.0)
        if self._vectorised:
            apart = np.array([self._value(each, theta) for each in nearby])
            if not np.allclose(self._value(nearby, theta), apart, rtol=1e-9, atol=1e-12):
                raise ValueError(
                    f"{self.name} is marked as vectorised, but mixes up leading axes: "
                    "components lie along the last axis, as in x[..., 0]"
                )
        if self._jacobian is not None:
            numerical = differentiate(lambda points: self._value(points, theta), nearby)[1]
            gap = np.abs(self(nearby, theta)[1] - numerical)
            if gap.max(initial=0) > 1e-3 * (1e-3 + np.abs(numerical).max(initial=0)):
                *_, row, column = np.unravel_index(gap.argmax(), gap.shape)
                raise ValueError(
                    f"the Jacobian of {self.name} differs from finite differences by "
                    f"{gap.max():.3g} in row {row}, column {column}"
                )
