"""A generative model in continuous time: levels of f and g, with their precisions (4.15, 4.21)."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine import checks
from cookbook.engine.continuous._reading import Function, Map, Shape, per_component, shaped, vector
from cookbook.engine.continuous.generalised import generalised_precision, kron
from cookbook.engine.probability import Array

MAX_ORDERS = 32
# A step takes the exponential of a matrix with one row for each generalised coordinate.
MAX_COORDINATES = 2_000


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
    g_jacobian: Function | ArrayLike | None = None
    f_jacobian: Function | ArrayLike | None = None
    vectorised: bool = False


@dataclass(frozen=True)
class Link:
    """One function's place in the model: what it reads, and which errors it predicts."""

    map: Map
    reads: slice
    predicts: slice
    theta: str


class ContinuousModel:
    """A hierarchy of levels, lowest first, under a Gaussian prior on the top level's causes.

    Its variables are named from the data upwards: "y", "x1", "v1", "x2", "v2", ... Each has one
    prediction error of the same name.

    Args:
        *levels: The first predicts the data; each other predicts the causes of the one before.
        eta: The prior mean of the top level's causes. By default, that level's `v`.
        eta_precision: The precision of that prior. 1 by default.
        orders: How many generalised coordinates each variable has. 1 is the value alone.
        smoothness: The time over which noise is taken to be smooth. It weights the orders (A.59).
        rate: How fast beliefs descend free energy. By default it is the book's 1, raised if the
            belief's flow would be unstable. A rate that you give is never changed.
        learn: What to learn, with the precision of its prior, which is higher for slower learning.
            "theta1" is the first level's parameters; an error's name, such as "y", is the log of
            a gain on that error's precision.
        batch: The shape of a batch of independent models. Any array may then lead with it.

    Attributes:
        blocks: Where each variable lies in the stack of all of them, which ends with "eta".
        precision: Π̃, over the flattened errors.
        learning_precision: Π̃ as the learning of `theta` uses it.
        learnt: Where each learnt quantity lies in a belief's `parameters`.
    """

    def __init__(
        self,
        *levels: Level,
        eta: ArrayLike | None = None,
        eta_precision: ArrayLike | None = None,
        orders: int = 3,
        smoothness: float = 0.5,
        rate: float | None = None,
        learn: Mapping[str, ArrayLike] | None = None,
        batch: Sequence[int] = (),
    ) -> None:
        if not levels or not all(isinstance(level, Level) for level in levels):
            raise ValueError("a model takes one Level or more, each as its own argument")
        self.levels, self.smoothness = levels, smoothness
        self.batch: Shape = tuple(checks.whole_number("batch", size, 1) for size in batch)
        self.orders = checks.whole_number("orders", orders, 1)
        self.rate = None if rate is None else checks.positive("rate", rate)
        if self.orders > MAX_ORDERS:
            raise ValueError(f"orders is {orders}, but at most {MAX_ORDERS} are supported")
        start = self._wire()
        top = start[f"v{len(levels)}"]
        if not top.size and (eta is not None or eta_precision is not None):
            raise ValueError("eta and eta_precision need causes, but the top level has no v")
        self.eta = top if eta is None else shaped("eta", eta, self.batch, top.shape[-1])
        self.start = np.concatenate(list(start.values()), axis=-1)
        self.order_precision = generalised_precision(orders, smoothness)
        across = self._precisions(eta_precision)
        self.precision = kron(across, self.order_precision)
        self._plan_learning(learn or {})
        self.learning_precision = self._without_last_motion(across)
        self._build_operators()

    def _wire(self) -> dict[str, Array]:
        """Lay out the variables, attach each function, and return the first beliefs."""
        start: dict[str, Array] = {}
        self.theta: dict[str, Array] = {}
        maps: list[tuple[Map, int, str]] = []
        for i, level in enumerate(self.levels, 1):
            x = start[f"x{i}"] = vector(f"x of level {i}", level.x, self.batch)
            v = start[f"v{i}"] = vector(f"v of level {i}", level.v, self.batch)
            _require_consistent(level, i, x, v)
            if level.theta is not None:
                theta = vector(f"theta of level {i}", level.theta, self.batch)
                self.theta[f"theta{i}"] = theta
            below = f"v{i - 1}" if i > 1 else "y"
            for letter, function, jacobian, target in (
                ("g", level.g, level.g_jacobian, below),
                ("f", level.f, level.f_jacobian, f"x{i}"),
            ):
                if function is not None:
                    wrapped = Map(
                        *(f"{letter} of level {i}", function, jacobian, x, v),
                        theta=self.theta.get(f"theta{i}"),
                        vectorised=level.vectorised,
                        size=start[target].shape[-1] if target in start else None,
                    )
                    maps.append((wrapped, i, target))
        sizes = {name: value.shape[-1] for name, value in start.items()}
        self.blocks = _slices({"y": maps[0][0].size, **sizes, "eta": v.shape[-1]})
        self.hidden = slice(self.blocks["y"].stop, self.blocks["eta"].start)
        if (coordinates := self.blocks["eta"].stop * self.orders) > MAX_COORDINATES:
            raise ValueError(
                f"the model has {coordinates} generalised coordinates, but at most "
                f"{MAX_COORDINATES} are supported: use fewer orders, or a batch of smaller models"
            )
        self.links = [
            Link(
                wrapped,
                reads=slice(self.blocks[f"x{i}"].start, self.blocks[f"v{i}"].stop),
                predicts=self.blocks[target],
                theta=f"theta{i}",
            )
            for wrapped, i, target in maps
        ]
        return start

    def _precisions(self, eta_precision: ArrayLike | None) -> Array:
        """Π: one block for each error, in the order of the variables."""
        given: dict[str, ArrayLike | None] = {}
        for i, level in enumerate(self.levels, 1):
            given[f"g_precision of level {i}"] = level.g_precision
            given[f"f_precision of level {i}"] = level.f_precision
        given["eta_precision"] = eta_precision
        whole = np.zeros((*self.batch, self.hidden.stop, self.hidden.stop))
        for (name, value), rows in zip(given.items(), self.blocks.values(), strict=False):
            value = 1.0 if value is None else value
            whole[..., rows, rows] = _precision(name, value, self.batch, rows.stop - rows.start)
        return whole

    def _without_last_motion(self, across: Array) -> Array:
        """Π̃ with the highest order of each state's error marginalised out.

        That error compares the flow with a derivative that is not held, and so counts as zero.
        To learn from it would be to learn that nothing moves.
        """
        lower, precision = np.zeros((self.orders, self.orders)), self.precision.copy()
        if self.orders > 1:
            lower[:-1, :-1] = generalised_precision(self.orders - 1, self.smoothness)
        for i in range(1, len(self.levels) + 1):
            rows = self.blocks[f"x{i}"]
            precision[..., self.flat(rows), self.flat(rows)] = kron(across[..., rows, rows], lower)
        return precision

    def _plan_learning(self, learn: Mapping[str, ArrayLike]) -> None:
        """Lay out the learnt quantities, with the mean and precision of their priors."""
        errors = [name for name in self.blocks if name != "eta" and self.size(name)]
        means = dict.fromkeys(errors, np.zeros((*self.batch, 1))) | self.theta
        none = np.zeros((*self.batch, 0))
        self.prior_mean, self.prior_precision = none, none
        for name, value in learn.items():
            if name not in means:
                raise ValueError(f"cannot learn {name!r}: this model has {', '.join(means)}")
            precision = _diagonal(f"learn[{name!r}]", value, self.batch, means[name].shape[-1])
            self.prior_mean = np.concatenate([self.prior_mean, means[name]], axis=-1)
            self.prior_precision = np.concatenate([self.prior_precision, precision], axis=-1)
        self.learnt = _slices({name: means[name].shape[-1] for name in learn})
        # [parameter, flattened error]: 1 where the parameter is a log gain on that error.
        self.gains = np.zeros((self.prior_mean.shape[-1], self.precision.shape[-1]))
        for name in self.learnt.keys() & self.blocks.keys():
            self.gains[self.learnt[name], self.flat(self.blocks[name])] = 1.0

    def _build_operators(self) -> None:
        """The constant matrices that act on the flattened stack of variables."""
        width, errors = self.blocks["eta"].stop, self.hidden.stop
        same, following = np.eye(self.orders), np.eye(self.orders, k=1)
        is_state = np.zeros((errors, 1))
        for i in range(1, len(self.levels) + 1):
            is_state[self.blocks[f"x{i}"]] = 1.0
        self.shift = kron(np.eye(width), following)
        # What each prediction is compared with: the motion D x̃ of a state, or else the variable.
        own = np.eye(errors, width)
        self.compared = kron(own * is_state, following) + kron(own * (1 - is_state), same)
        numbers = (self.start, self.eta, self.precision, self.prior_mean, *self.theta.values())
        self.bundle_id = hashlib.sha256(
            b"".join(array.astype(np.float32).tobytes() for array in numbers)
            + str([getattr(f, "__name__", f) for v in self.levels for f in (v.f, v.g)]).encode()
        ).hexdigest()[:12]

    def size(self, name: str) -> int:
        """How many components a variable has."""
        return self.rows(name).stop - self.rows(name).start

    def rows(self, name: str) -> slice:
        """Where a variable lies in the stack."""
        if name not in self.blocks:
            raise ValueError(f"there is no variable {name!r}: try {', '.join(self.blocks)}")
        return self.blocks[name]

    def flat(self, rows: slice) -> slice:
        """Where those rows lie once the orders are flattened."""
        return slice(rows.start * self.orders, rows.stop * self.orders)


def _slices(sizes: Mapping[str, int]) -> dict[str, slice]:
    ends = accumulate(sizes.values())
    return {name: slice(end - sizes[name], end) for name, end in zip(sizes, ends, strict=True)}


def _require_consistent(level: Level, i: int, x: Array, v: Array) -> None:
    if not x.size and not v.size:
        raise ValueError(f"level {i} has nothing to infer: give it states x or causes v")
    if x.size and level.f is None:
        raise ValueError(f"level {i} has states x, so it needs a flow f")
    if not x.size and any(a is not None for a in (level.f, level.f_precision, level.f_jacobian)):
        raise ValueError(f"level {i} has no states x for f, f_precision or f_jacobian to act on")
    if level.theta is not None and not (callable(level.f) or callable(level.g)):
        raise ValueError(f"theta of level {i} is unused: only a function can take it")


def _diagonal(name: str, value: ArrayLike, batch: Shape, size: int) -> Array:
    diagonal = per_component(name, value, batch, size)
    if (diagonal <= 0).any():
        raise ValueError(f"{name} must be above 0, but has {diagonal.min():g}")
    return diagonal


def _precision(name: str, value: ArrayLike, batch: Shape, size: int) -> Array:
    """A precision matrix. Only a value with two axes beyond the batch's is read as one."""
    if checks.finite(name, value).ndim < len(batch) + 2:
        return _diagonal(name, value, batch, size)[..., None] * np.eye(size)
    matrix = shaped(name, value, batch, size, size)
    if not np.allclose(matrix, matrix.mT, atol=0) or np.linalg.eigvalsh(matrix).min() <= 0:
        raise ValueError(f"{name} must be a symmetric, positive definite matrix")
    return matrix
