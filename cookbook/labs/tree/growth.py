"""The loop that joins tips to their habitat: inherit, choose, grow, read, update."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from cookbook.engine import probing
from cookbook.engine.probability import Array
from cookbook.engine.probing import ProbeBelief
from cookbook.labs.tree import tips
from cookbook.labs.tree.budget import EVERYTHING, FINEST, View, twigs, unseen_detail
from cookbook.labs.tree.habitat import DEFAULT_SUN, Habitat, cell_of, deflect
from cookbook.labs.tree.tips import Dials, Plan
from cookbook.labs.tree.wood import BUDGET, Wood, pick, select

TRUNK = 0.05  # the length of the first segment
ROOTS = ((-2.65, 0.033), (-2.05, 0.025), (-1.55, 0.024), (-1.05, 0.025), (-0.5, 0.033))
TAPER = 0.992
LEADER, LATERAL = 0.915, 0.8  # the two daughters' shares of their parent's length
ROOT_THINNING = 0.06
DETAIL_THINNING = 0.8  # without which a close-up would be a thicket
FORK = 0.62  # radians between a lateral and its parent, at a precision of 1
LEEWAY = 0.17
CONTEXT_RATE = 0.05
BUDS_WOKEN = 20
SHOOT = 0.021  # the length that a woken bud grows by, unless it is far from the trunk
REACH = 1.35
CROWN_LIMIT = 4500  # past this many full-size segments, new shoots cost the worst-fed twigs
_LINES = 16381  # a prime


class Luck(NamedTuple):
    """Random numbers by place in the family tree, so that a branch keeps its own at any setting."""

    choice: Array
    noise: Array
    share: Array
    side: Array


@lru_cache(maxsize=1)
def _luck(seed: int) -> Luck:
    rng = np.random.default_rng(seed)
    noise = rng.normal(size=_LINES) / np.sqrt(tips.SENSORY_PRECISION)
    return Luck(rng.random(_LINES), noise, rng.uniform(-1, 1, _LINES), rng.choice([-1, 1], _LINES))


def _patience(size: Array, root: Array) -> Array:
    """How much error a tip bears before it forks: more in roots and limbs, most in the trunk."""
    stoutness = size / TRUNK
    return 0.45 + 1.4 * stoutness**2 + 0.7 * stoutness**12 + 0.55 * root


def _bulk(size: Array) -> Array:
    """How much each segment shades or drinks. Detail that needs zooming to see does neither."""
    return size * (size >= FINEST / 2)


class Tree:
    """A seed, and all that has grown from it.

    Attributes:
        age: The number of steps in which something grew, or was pruned to make room.
        context: The trunk's slow estimate of where light lies, and of where water does.
        changed: Marks the rows that have been written or pruned, until a reader clears it.
    """

    def __init__(self, dials: Dials, seed: int = 0, sun: float = DEFAULT_SUN) -> None:
        if not isinstance(seed, int) or seed < 0:
            raise ValueError(f"the seed must be a whole number from 0 up, not {seed}")
        self.dials, self.luck = dials, _luck(seed)
        self.habitat, self.wood = Habitat(sun), Wood()
        self.context = np.array([[0.0, 0.8], [0.0, -0.3]])
        self.changed = np.zeros(BUDGET, bool)
        self.age = self.pruned = 0
        habit, size = np.array([(np.pi / 2, TRUNK), *ROOTS]).T
        rows = np.arange(len(habit))
        self.wood.parent[rows], self.wood.root[rows] = -1, rows > 0
        self.wood.line[rows] = 977 * rows + 1
        vague = ProbeBelief(
            self.context[np.sign(rows)], np.tile(0.2 * np.eye(2), (len(rows), 1, 1))
        )
        self._extend(rows, np.zeros((len(rows), 2)), vague, size, habit)

    def step(self, view: View = EVERYTHING) -> bool:
        """Let each tip in view grow once. Returns whether anything changed."""
        wood, pruned = self.wood, self.pruned
        growing = self.growing(view)
        if not len(growing):
            return False
        growing = self._afford(growing, view)
        if not len(growing):
            self.age += self.pruned > pruned
            return self.pruned > pruned
        self.age += 1
        forks = growing[wood.charge[growing] >= 1]
        parents = np.concatenate([growing, forks])
        rows = (~wood.alive).nonzero()[0][: len(parents)]
        lateral = np.arange(len(parents)) >= len(growing)
        self._descend(rows, parents, lateral)
        start, inherited = pick(wood.end, parents), select(wood.belief, parents)
        self._extend(rows, start, inherited, *self._offspring(parents, lateral))
        self._update_context(rows)
        return True

    def grow(self, until: float = np.inf, view: View = EVERYTHING) -> "Tree":
        """Step to this age, or until every tip in view rests."""
        while self.age < until and self.step(view):
            pass
        return self

    def growing(self, view: View) -> Array:
        """The tips that want to grow."""
        rows = self.wood.tips
        return rows[view.shows(self.wood, rows)]

    def stalled(self, view: View) -> bool:
        """Whether the budget is spent, with nothing out of sight left to prune."""
        wood = self.wood
        if len(wood) < BUDGET - 1:
            return False
        return not len(twigs(wood, unseen_detail(wood, view.visible(wood)), wood.size, 1))

    def move_sun(self, degrees: float) -> None:
        """Move the sun, and wake the buds that this surprises most."""
        self.habitat.move_sun(degrees)
        self._wake(root=False)

    def water(self, x: float, y: float) -> None:
        """Water the soil, and wake the root tips that this surprises most."""
        self.habitat.water(x, y)
        self._wake(root=True)

    def cut(self, x: float, y: float) -> None:
        """Cut the branch or root nearest a point. The stump is a tip again, with its old belief."""
        if not np.isfinite([x, y]).all():
            raise ValueError(f"a cut needs a place, not ({x}, {y})")
        wood = self.wood
        limbs = np.flatnonzero(wood.alive & (wood.children > 0))
        if len(limbs):
            stump = limbs[np.hypot(*(wood.end[limbs] - (x, y)).T).round(9).argmin()]
            self._remove(wood.beyond(stump))

    def outlook(self, row: int) -> Plan:
        """The headings that a tip has to choose from next; for one about to fork, its leader's."""
        rows = np.array([row])
        size, habit = self._offspring(rows, np.array([False]))
        root = self.wood.root[rows]
        return self._plan(self._prior(select(self.wood.belief, rows), root), habit, size)

    def _offspring(self, parents: Array, lateral: Array) -> tuple[Array, Array]:
        """The length of each child, and the heading that habit gives it."""
        wood, luck = self.wood, self.luck
        line, forked = wood.line[parents], wood.charge[parents] >= 1
        uneven, thinning = luck.share[line], ROOT_THINNING * wood.root[parents]
        share = np.where(lateral, LATERAL - 0.06 * uneven - thinning, LEADER + 0.03 * uneven)
        share = share * np.where(wood.vigour[parents] < FINEST, DETAIL_THINNING, 1.0)
        turn = np.where(lateral, 1.0, -0.5 + 0.2 * uneven) * luck.side[line]
        return (
            wood.vigour[parents] * np.where(forked, share, TAPER),
            wood.heading[parents] + forked * turn * FORK / np.sqrt(self.dials.precision),
        )

    def _descend(self, rows: Array, parents: Array, lateral: Array) -> None:
        """Enter these rows in the family tree as the children of those."""
        wood = self.wood
        line, forked = wood.line[parents], wood.charge[parents] >= 1
        np.add.at(wood.children, parents, 1)
        wood.parent[rows], wood.root[rows] = parents, wood.root[parents]
        wood.line[rows] = np.where(forked, (line * 7919 + 13 + lateral * 4001) % _LINES, line)
        wood.run[rows] = np.where(forked, 0, wood.run[parents] + 1)
        wood.charge[rows] = np.where(forked, 0.0, wood.charge[parents])

    def _prior(self, inherited: ProbeBelief, root: Array) -> ProbeBelief:
        return tips.inherit(inherited, pick(self.context, root), self.dials.precision)

    def _plan(self, prior: ProbeBelief, habit: Array, size: Array) -> Plan:
        """Stout limbs keep closer to their habit than twigs do."""
        leeway = LEEWAY * (1.3 - (size / TRUNK) ** 2) / np.sqrt(self.dials.precision)
        return tips.plan(prior, habit, leeway, self.dials)

    def _extend(
        self, rows: Array, start: Array, inherited: ProbeBelief, size: Array, habit: Array
    ) -> None:
        """One turn of the action-perception loop for each new segment."""
        wood = self.wood
        root = wood.root[rows]
        draw = (wood.line[rows] + 331 * wood.run[rows]) % _LINES

        prior = self._prior(inherited, root)
        heading = tips.choose(self._plan(prior, habit, size), self.luck.choice[draw])
        wood.heading[rows] = heading = deflect(start, heading, size, root)
        u = tips.direction(heading)
        wood.end[rows] = end = start + size[:, None] * u
        reading, wood.supply[rows], wood.alignment[rows] = self._sense(end, root, u, draw)
        self._remember(rows, prior, reading, tips.perceive(prior, u, reading))

        error = np.minimum(tips.weighted_error(prior, u, reading), 1.0)
        wood.charge[rows] += (0.45 + 0.6 * error) / _patience(size, root)
        wood.size[rows] = wood.vigour[rows] = size
        wood.alive[rows] = self.changed[rows] = True
        wood.spent[rows] = False
        wood.born[rows] = wood.seen[rows] = self.age
        self.habitat.occupy(cell_of(end), _bulk(size))

    def _sense(self, at: Array, root: Array, u: Array, draw: Array) -> tuple[Array, Array, Array]:
        """The one number that reaches each tip; and, for onlookers, its supply and alignment."""
        arrow, supply = self.habitat.resource(at, root)
        ahead = np.vecdot(arrow, u)
        return ahead + self.luck.noise[draw], supply, ahead / np.maximum(np.hypot(*arrow.T), 1e-12)

    def _remember(
        self, rows: Array, prior: ProbeBelief, reading: Array, belief: ProbeBelief
    ) -> None:
        wood = self.wood
        wood.prior.mean[rows], wood.prior.covariance[rows] = prior
        wood.belief.mean[rows], wood.belief.covariance[rows] = belief
        wood.reading[rows] = reading

    def _update_context(self, rows: Array) -> None:
        """The trunk moves a little towards what its growing tips believe."""
        root = self.wood.root[rows]
        for estimate, reporting in zip(self.context, (rows[~root], rows[root]), strict=True):
            if len(reporting):
                reports = pick(self.wood.belief.mean, reporting)
                estimate += CONTEXT_RATE * (reports.sum(axis=0) / len(reports) - estimate)

    def _afford(self, growing: Array, view: View) -> Array:
        """Prune unseen twigs to make room. If that is not enough, the stoutest tips go first."""
        wood = self.wood
        if view.zoom <= 1 and len(wood) + 2 * len(growing) <= BUDGET:
            return growing
        cost, visible = 1 + (wood.charge[growing] >= 1), view.visible(wood)
        if (short := int(cost.sum()) - BUDGET + len(wood)) > 0:
            self._prune(unseen_detail(wood, visible), wood.seen + wood.size, short)
            order = np.argsort(-wood.size[growing].round(12), kind="stable")
            order = order[wood.alive[growing[order]]]
            growing = growing[order[cost[order].cumsum() <= BUDGET - len(wood)]]
        if len(growing):
            wood.seen[visible] = self.age
        return growing

    def _prune(self, stumps: Array, rank: Array, count: int, for_good: bool = False) -> None:
        """Cut twigs back until this many have gone, or nothing more may be cut."""
        wood = self.wood
        goal = len(wood) - count
        while (short := len(wood) - goal) > 0:
            cut = twigs(wood, stumps, rank, short)
            if not len(cut):
                return
            self._remove(cut)
            wood.spent[wood.parent[cut]] = for_good

    def _remove(self, rows: Array) -> None:
        """Take away segments, among which are all the sisters and children of each."""
        wood, left = self.wood, self.wood.parent[rows]
        wood.alive[rows], wood.children[left] = False, 0
        self.habitat.occupy(cell_of(wood.end[rows]), -_bulk(wood.size[rows]))
        self.changed[rows] = self.changed[left] = True
        self.pruned += len(rows)

    def _wake(self, root: bool) -> None:
        """Resting buds take a fresh reading, and those with the best surprise start new shoots."""
        wood = self.wood
        crown = np.count_nonzero(wood.alive & (wood.vigour[wood.parent] >= FINEST))
        shed = (wood.vigour >= FINEST) & (wood.size < SHOOT)
        self._prune(shed, wood.supply, int(crown) - CROWN_LIMIT, for_good=True)
        buds = wood.tips
        buds = buds[(wood.root[buds] == root) & (wood.vigour[buds] < FINEST)]
        u = tips.direction(wood.heading[buds])
        prior = self._prior(select(wood.belief, buds), wood.root[buds])
        draw = (wood.line[buds] + 613 * (self.age + 1)) % _LINES
        reading, _, _ = self._sense(wood.end[buds], wood.root[buds], u, draw)
        belief = tips.perceive(prior, u, reading)
        gain = reading - probing.predict(prior, u)[0]
        woken = np.argsort(-gain.round(9), kind="stable")[:BUDS_WOKEN]
        rows = buds[woken]
        self._remember(rows, select(prior, woken), reading[woken], select(belief, woken))
        wood.vigour[rows] = np.minimum(SHOOT, 0.08 * (REACH - np.hypot(*wood.end[rows].T)))
        self.changed[rows] = True
