"""A generative model in continuous time: levels of f and g, with their precisions (4.15, 4.21)."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine import checks
from cookbook.engine.continuous._reading import (
    Map,
    Shape,
    diagonal_precision,
    per_component,
    precision_matrix,
    shaped,
    slices,
    vector,
)
from cookbook.engine.continuous.generalised import generalised_precision, kron
from cookbook.engine.continuous.level import Level, require_consistent
from cookbook.engine.probability import Array
from cookbook.engine.showing import Table, as_html

MAX_ORDERS = 32
# A step takes the exponential of a matrix with one row for each generalised coordinate.
MAX_COORDINATES = 2_000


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
        orders: How many generalised coordinates each variable has, 3 by default. 1 is the value
            alone.
        smoothness: The time over which noise is taken to be smooth. It weights the orders (A.59),
            and is 0.5 by default. If you give neither this nor `orders`, the filter infers it.
        white: The share of the noise that is white and not smooth, from 0 to 1: one number for
            every noise, or a mapping such as `{"y": 1}`. The filter infers any share that you
            leave out. With one order, noise is white unless you say otherwise.
        rate: How fast the gradient flow descends free energy. By default it is the book's 1, raised
            if the flow would be unstable. A rate that you give selects the flow, and is kept.
        learn: What to learn, with the precision of its prior, which is higher for slower learning.
            "theta1" is the first level's parameters; an error's name, such as "y", is the log of
            a gain on that error's precision.
        batch: The shape of a batch of independent models. Any array may then lead with it.

    Attributes:
        blocks: Where each variable lies in the stack of all of them, which ends with "eta".
        precision: Π̃, over the flattened errors.
        noise_precision: Π, over the errors at order 0.
        noises: The names of the errors that have any components.
        learnt: Where each learnt quantity lies in a belief's `parameters`.
    """

    def __init__(
        self,
        *levels: Level,
        eta: ArrayLike | None = None,
        eta_precision: ArrayLike | None = None,
        orders: int | None = None,
        smoothness: float | None = None,
        white: ArrayLike | Mapping[str, ArrayLike] | None = None,
        rate: float | None = None,
        learn: Mapping[str, ArrayLike] | None = None,
        batch: Sequence[int] = (),
    ) -> None:
        if not levels or not all(isinstance(level, Level) for level in levels):
            raise ValueError("a model takes one Level or more, each as its own argument")
        self.levels, self.fixes_smoothness = levels, (orders, smoothness) != (None, None)
        self.smoothness = 0.5 if smoothness is None else checks.positive("smoothness", smoothness)
        self.batch: Shape = tuple(checks.whole_number("batch", size, 1) for size in batch)
        self.orders = 3 if orders is None else checks.whole_number("orders", orders, 1)
        self.rate = None if rate is None else checks.positive("rate", rate)
        if self.orders > MAX_ORDERS:
            raise ValueError(f"orders is {orders}, but at most {MAX_ORDERS} are supported")
        start = self._wire()
        top = start[f"v{len(levels)}"]
        if not top.size and (eta is not None or eta_precision is not None):
            raise ValueError("eta and eta_precision need causes, but the top level has no v")
        self.eta = top if eta is None else shaped("eta", eta, self.batch, top.shape[-1])
        self.start = np.concatenate(list(start.values()), axis=-1)
        self.order_precision = generalised_precision(self.orders, self.smoothness)
        across = self.noise_precision = self._precisions(eta_precision)
        self.noises = [name for name in self.blocks if name != "eta" and self.size(name)]
        self.white = self._white_shares(white)
        self.precision = kron(across, self.order_precision)
        self._plan_learning(learn or {})
        self._build_operators()

    def _wire(self) -> dict[str, Array]:
        """Lay out the variables, attach each function, and return the first beliefs."""
        start: dict[str, Array] = {}
        self.theta: dict[str, Array] = {}
        self.first_precision: dict[str, Array] = {}
        maps: list[tuple[Map, int, str]] = []
        for i, level in enumerate(self.levels, 1):
            x = start[f"x{i}"] = vector(f"x of level {i}", level.x, self.batch)
            v = start[f"v{i}"] = vector(f"v of level {i}", level.v, self.batch)
            require_consistent(level, i, x, v)
            if level.x_precision is not None:
                self.first_precision[f"x{i}"] = precision_matrix(
                    f"x_precision of level {i}", level.x_precision, self.batch, x.shape[-1]
                )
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
        self.blocks = slices({"y": maps[0][0].size, **sizes, "eta": v.shape[-1]})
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
            whole[..., rows, rows] = precision_matrix(
                name, value, self.batch, rows.stop - rows.start
            )
        return whole

    def _white_shares(self, white: ArrayLike | Mapping[str, ArrayLike] | None) -> dict[str, Array]:
        """The shares that are fixed, by the name of the noise, as `[*batch, component]`."""
        given: dict[str, ArrayLike] = dict.fromkeys(self.noises if self.orders == 1 else (), 1.0)
        if white is not None:
            given |= white if isinstance(white, Mapping) else dict.fromkeys(self.noises, white)
        shares = {}
        for name, value in given.items():
            checks.one_of("a name in white", name, self.noises)
            share = per_component(f"white[{name!r}]", value, self.batch, self.size(name))
            if share.min() < 0 or share.max() > 1:
                raise ValueError(f"white is a share from 0 to 1, not {value!r}")
            shares[name] = share
        return shares

    def _plan_learning(self, learn: Mapping[str, ArrayLike]) -> None:
        """Lay out the learnt quantities, with the mean and precision of their priors."""
        if not isinstance(learn, Mapping):
            raise ValueError(
                'learn must map each name to the precision of its prior, as in {"theta1": 1}'
            )
        means = dict.fromkeys(self.noises, np.zeros((*self.batch, 1))) | self.theta
        none = np.zeros((*self.batch, 0))
        self.prior_mean, self.prior_precision = none, none
        for name, value in learn.items():
            if name not in means:
                raise ValueError(f"cannot learn {name!r}: this model has {', '.join(means)}")
            precision = diagonal_precision(
                f"learn[{name!r}]", value, self.batch, means[name].shape[-1]
            )
            self.prior_mean = np.concatenate([self.prior_mean, means[name]], axis=-1)
            self.prior_precision = np.concatenate([self.prior_precision, precision], axis=-1)
        self.learnt = slices({name: means[name].shape[-1] for name in learn})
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

    def hidden_rows(self, name: str) -> slice:
        """Where a state or cause lies among the beliefs, which are the stack without y and eta."""
        rows = self.rows(name)
        if name in ("y", "eta"):
            raise ValueError(f"{name!r} is given, not inferred, so it has no posterior")
        return slice(rows.start - self.hidden.start, rows.stop - self.hidden.start)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}[{self.size(name)}]" for name in self.noises)
        learns = f"; learns {', '.join(self.learnt)}" * bool(self.learnt)
        batch = f"; a batch of {self.batch}" * bool(self.batch)
        return f"<ContinuousModel of {sizes}; orders={self.orders}{learns}{batch}>"

    def _repr_html_(self) -> str:
        member = (0,) * len(self.batch)
        precisions = np.diagonal(self.noise_precision[member])
        rows = [
            [
                f"{name}[{i}]",
                precision,
                self.white[name][member][i] if name in self.white else "inferred",
            ]
            for name in self.noises
            for i, precision in enumerate(precisions[self.rows(name)])
        ]
        title = "Noise on each variable" + " (first of the batch)" * bool(member)
        return as_html(repr(self)[1:-1], [Table(title, ["", "precision", "white share"], rows)])

    def flat(self, rows: slice) -> slice:
        """Where those rows lie once the orders are flattened."""
        return slice(rows.start * self.orders, rows.stop * self.orders)
