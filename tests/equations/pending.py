"""Equations that are not yet held to the two tests. `pytest --runxfail` holds them all."""

NOT_YET_TRACED, NOT_YET_MUTATED = [], []

# Discrete time
NOT_YET_TRACED += [
    "vfe",
    "filtering",
    "sophisticated",
]
NOT_YET_MUTATED += [
    "efe",
    "state-prior",
    "policy-prior",
    "efe-pomdp",
    "efe-matrix",
    "vfe-matrix",
    "mean-field",
    "policy-posterior",
    "marginal-message-passing",
    "filtering",
    "epistemic-pragmatic",
    "vfe-parameters",
    "efe-novelty",
    "habits",
    "precision",
    "precision-update",
    "novelty",
    "dirichlet-reduction",
    "factorised-perception",
    "smoothing",
]
