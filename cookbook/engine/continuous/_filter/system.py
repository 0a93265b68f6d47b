"""A whole hierarchy and its noises as one state-space model, whose own noise is white.

Its state z holds each level's states; then, for each cause, the part that is drawn afresh for
every sample (its white noise, plus eta at the top); and then the states of each smooth noise.
"""

from typing import NamedTuple

import numpy as np

from cookbook.engine.continuous._filter.unknowns import Unknowns
from cookbook.engine.continuous._reading import Map, slices
from cookbook.engine.continuous.integrate import identity
from cookbook.engine.continuous.noise import noise_system
from cookbook.engine.probability import Array

# Even smooth noise is given this share of white. Without it, close samples would be compared at
# frequencies so high that only the errors of `noise_system` are left there.
FLOOR = 1e-3
# Of the covariances of all the filters that run at once.
MAX_ENTRIES = 8_000_000

Linearised = tuple[Array, Array]


class Rung(NamedTuple):
    """One level's functions."""

    number: int
    f: Map | None
    g: Map
    theta: Array | None


class System:
    """The model at some `values` of the unknowns, `[*lead, unknown]`.

    `settled` are values that change seldom, and set the size of each noise's `FLOOR`.

    Attributes:
        states: Where the levels' states lie in z.
        kept: 0 for the entries of z that are drawn afresh, and 1 for the rest.
        fresh: The covariance of those entries.
        top: The matrix that puts eta in its place among them.
        diffusion: B, such that the white noise on the flow of z adds B Bᵀ in unit time.
        sensor_noise: The covariance of the white noise on a sample.
    """

    def __init__(self, unknowns: Unknowns, values: Array, settled: Array) -> None:
        model = self.model = unknowns.model
        self.values, self.lead = values, values.shape[:-1]
        levels = range(1, len(model.levels) + 1)
        sizes = {f"{kind}{i}": model.size(f"{kind}{i}") for kind in "xv" for i in levels}
        sizes |= {
            f"noise {name}": unknowns.noise_orders * model.size(name) for name in unknowns.smooth
        }
        self.places, self.size = slices(sizes), sum(sizes.values())
        if np.prod(self.lead) * self.size**2 > MAX_ENTRIES:
            raise ValueError(
                f"this needs {np.prod(self.lead, dtype=int):,} covariances over {self.size:,} "
                f"states, and at most {MAX_ENTRIES:,} entries are supported: use a smaller batch, "
                'declare the noise white with white=1, or use scheme="flow"'
            )
        self.states = slice(0, self.places["v1"].start)
        self.rungs = [self._rung(i, values) for i in reversed(levels)]
        self.linear_causes = all(rung.g.matrix is not None for rung in self.rungs[:-1])
        self.linear_senses = self.linear_causes and self.rungs[-1].g.matrix is not None
        self.linear_flow = self.linear_causes and all(
            rung.f is None or rung.f.matrix is not None for rung in self.rungs
        )
        self.has_causes = any(sizes[f"v{i}"] for i in levels)
        # With one level, no causes and white noise, z is just x.
        self.plain = len(levels) == 1 and self.size == self.states.stop
        self._pick = {name: identity(self.size)[rows] for name, rows in self.places.items()}
        self.top = self._pick[f"v{len(levels)}"].T
        self.kept = 1 - np.sum([self._pick[f"v{i}"].sum(axis=0) for i in levels], axis=0)
        self._add_noises(unknowns, values, settled)

    def _rung(self, number: int, values: Array) -> Rung:
        name, model = f"theta{number}", self.model
        g, *f = (link.map for link in model.links if link.theta == name)
        theta = values[..., model.learnt[name]] if name in model.learnt else model.theta.get(name)
        return Rung(number, f[0] if f else None, g, theta)

    def _add_noises(self, unknowns: Unknowns, values: Array, settled: Array) -> None:
        model, lead, size = self.model, self.lead, self.size
        self.fresh, self._noise_flow = np.zeros((2, *lead, size, size))
        self._smooth = {name: np.zeros((model.size(name), size)) for name in model.blocks}
        drives = [np.zeros((*lead, size, 1))] * (not self.states.stop)
        for name in model.noises:
            rows, count = model.rows(name), model.size(name)
            root = np.linalg.cholesky(np.linalg.inv(model.noise_precision[..., rows, rows]))
            share, gain = unknowns.white(name, values), unknowns.gain(name, values)
            floor = FLOOR * (1 - share) / unknowns.gain(name, settled)
            floor = floor * unknowns.gap if name.startswith("x") else floor
            white = np.sqrt(share / gain + floor)[..., None] * root
            if name == "y":
                self.sensor_noise = white @ white.mT
            elif name.startswith("v"):
                self.fresh[..., self.places[name], self.places[name]] = white @ white.mT
            else:
                drives.append(self._pick[name].T @ white)
            if name in unknowns.smooth:
                own, pick = self.places[f"noise {name}"], self._pick[f"noise {name}"]
                flow, drive = (
                    np.kron(identity(count), part) for part in noise_system(unknowns.noise_orders)
                )
                speed = 1 / unknowns.smoothness(values)[..., None]
                self._noise_flow[..., own, own] = speed * flow
                drives.append(pick.T @ drive * np.sqrt(speed))
                loading = np.sqrt((1 - share) / gain)[..., None] * root
                self._smooth[name] = loading @ pick[:: unknowns.noise_orders]
        drives = [np.broadcast_to(drive, (*lead, *drive.shape[-2:])) for drive in drives]
        self.diffusion = np.concatenate(drives, axis=-1)

    def first(self, states: Array, covariance: Array, eta: Array) -> tuple[Array, Array]:
        """The mean and covariance of z before any sample, from those of the levels' states."""
        mean, whole = np.zeros((*self.lead, self.size)), self.fresh + np.diag(self.kept)
        whole[..., self.states, self.states] = covariance
        mean[..., self.states] = states
        return mean + np.matvec(self.top, eta), whole

    def points(self, z: Array) -> list[Linearised]:
        """Each level's states and causes, with their Jacobian in z, from the top level down."""
        points: list[Linearised] = []
        for i, rung in enumerate(self.rungs):
            x, v = f"x{rung.number}", f"v{rung.number}"
            slope = self._pick[v] + self._smooth[v]
            causes = np.matvec(slope, z)
            if i:
                above, (point, through) = self.rungs[i - 1], points[-1]
                predicted, jacobian = above.g(point, above.theta)
                causes, slope = causes + predicted, slope + jacobian @ through
            point = np.concatenate([z[..., self.places[x]], causes], axis=-1)
            points.append((point, _rows([self._pick[x], slope])))
        return points

    def variables(self, z: Array) -> Linearised:
        """x1, v1, x2, v2, ... as one vector, with its Jacobian in z."""
        points, slopes = zip(*self.points(z)[::-1], strict=True)
        return np.concatenate(points, axis=-1), _rows(list(slopes))

    def flow(self, z: Array) -> Linearised:
        """ż without its white noise, and its Jacobian."""
        if self.plain and (f := self.rungs[0].f):
            return f(z, self.rungs[0].theta)
        flow, jacobian = np.matvec(self._noise_flow, z), self._noise_flow
        lead = self.lead if self.linear_flow else z.shape[:-1]
        jacobian = np.broadcast_to(jacobian, (*lead, self.size, self.size)).copy()
        for rung, (point, through) in zip(self.rungs, self.points(z), strict=True):
            if rung.f:
                rows, noise = self.places[f"x{rung.number}"], self._smooth[f"x{rung.number}"]
                value, slope = rung.f(point, rung.theta)
                flow[..., rows] = value + np.matvec(noise, z)
                jacobian[..., rows, :] = slope @ through + noise
        return flow, jacobian

    def sense(self, z: Array) -> Linearised:
        """The sample without its white noise, and its Jacobian."""
        lowest = self.rungs[-1]
        if self.plain:
            return lowest.g(z, lowest.theta)
        (point, through), noise = self.points(z)[-1], self._smooth["y"]
        value, slope = lowest.g(point, lowest.theta)
        return value + np.matvec(noise, z), slope @ through + noise


def _rows(matrices: list[Array]) -> Array:
    """Stack matrices one above another, whatever leading axes each has."""
    lead = max((matrix.shape[:-2] for matrix in matrices), key=len)
    stacked = np.empty((*lead, sum(m.shape[-2] for m in matrices), matrices[0].shape[-1]))
    row = 0
    for matrix in matrices:
        stacked[..., row : (row := row + matrix.shape[-2]), :] = matrix
    return stacked
