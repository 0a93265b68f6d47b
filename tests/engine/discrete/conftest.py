import numpy as np
import pytest

from cookbook.engine.discrete._joint import blocks, products
from cookbook.engine.discrete._memory import senses
from cookbook.engine.discrete._search import lookahead, objective, shortcuts, tree
from cookbook.engine.discrete._transitions import transition

# Thresholds that make small models take the paths meant for large ones, and for the page.
ROUTES = {
    "small": [],
    "factored": [(blocks, "SMALL_JOINT", 0), (transition, "SMALL_KERNEL", 0)],
    "unfolded": [
        (objective, "MAX_FOLDED", 0),
        (senses, "SMALL_TABLE", 0),
        (transition, "SMALL_KERNEL", 0),
        (tree, "CHUNK", 1),
        (tree, "SMALL_TREE", 0),
    ],
    "merged": [
        (lookahead, "MAX_UNROLLED", 0),
        (tree, "WORTH_MERGING", 0),
        (shortcuts, "GROUP_PREDICTIONS", 0),
        (shortcuts, "MANY_PREDICTIONS", 0),
        (products, "_HAS_BLAS", False),
    ],
}


@pytest.fixture(params=ROUTES)
def rngs(request, monkeypatch, seeds):
    for patch in ROUTES[request.param]:
        monkeypatch.setattr(*patch)
    route = list(ROUTES).index(request.param)
    return [np.random.default_rng([route, seed, i]) for seed in seeds for i in range(3)]
