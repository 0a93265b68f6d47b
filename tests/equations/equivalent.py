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

TRIES = "It changes where the search tries next. The search stops only where the gradient is 0."
LONGER = "It only iterates longer."
SPREAD = "_variance(posterior, G) - _variance(prior, G)"
EQUIVALENT |= {
    "matmul: a.size * b.shape[-1] -> a.size / b.shape[-1]": "It only changes the count of threads.",
    "update: -np.inf -> np.inf": "The general lines below that shortcut give the same result.",
    "mean_field: beliefs[b] - previous -> beliefs[b] + previous": LONGER,
    "mean_field: beliefs[b] - previous -> beliefs[b]": LONGER,
    "mean_field: beliefs[b] - previous -> -previous": LONGER,
    f"infer_precision: 1 - ({SPREAD}) / beta ** 2 -> 1": TRIES,
    f"infer_precision: 1 - ({SPREAD}) / beta ** 2 -> -(({SPREAD}) / beta ** 2)": TRIES,
    f"infer_precision: {SPREAD} -> _variance(posterior, G)": TRIES,
    f"infer_precision: {SPREAD} -> -_variance(prior, G)": TRIES,
    "infer_precision: beta ** 2 -> beta ** (2 + 1)": TRIES,
    "infer_precision: (low + high) / 2 -> (low + high) * 2": TRIES,
    "infer_precision: low + high -> low - high": TRIES,
    "infer_precision: low + high -> low": TRIES,
    "infer_precision: low + high -> high": TRIES,
    "infer_precision: step - beta -> step + beta": LONGER,
    "infer_precision: step - beta -> step": LONGER,
    "infer_precision: step - beta -> -beta": LONGER,
    "infer_precision: high - low -> high + low": LONGER,
    "infer_precision: high - low -> high": LONGER,
    "infer_precision: 1e-13 * beta -> 1e-13 / beta": "It only changes the last digits' tolerance.",
}

# Continuous time

EQUIVALENT |= {
    "noise_system: np.linspace(0, 1.3 * orders ** 0.5, 200) ** 2 -> "
    "np.linspace(0, 1.3 * orders ** 0.5, 200) ** (2 + 1)": "It fits the same curve as closely, "
    "on another grid: the points that it adds have almost no weight.",
}
