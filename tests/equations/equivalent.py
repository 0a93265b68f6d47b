"""Mutants that no check can catch, each with the reason that it changes no result."""

# Bayes' rule, Gaussians and estimation

EQUIVALENT = {}

# Discrete time

EQUIVALENT |= {}

# Continuous time

EQUIVALENT |= {}
