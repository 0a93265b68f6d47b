"""Mutants that no check can catch, each with the reason that it changes no result."""

# Bayes' rule, Gaussians and estimation

SHIFT = "A constant added to every log frequency cancels between accuracy and complexity."
EQUIVALENT = {
    "omnibus_risk: digamma(alpha) - digamma(alpha.sum()) -> digamma(alpha)": SHIFT,
    "omnibus_risk: digamma(alpha) - digamma(alpha.sum()) -> "
    "digamma(alpha) + digamma(alpha.sum())": SHIFT,
    "random_effects: 1e-11 * len(evidence) -> 1e-11 / len(evidence)": "It only iterates longer.",
    "exceedance: top - 6 -> -6": "The grid then starts at 0, and the part added holds no mass.",
}

# Discrete time

EQUIVALENT |= {}

# Continuous time

EQUIVALENT |= {}
