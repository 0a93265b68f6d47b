"""Smooth noise as a small linear system, so that a filter can carry it among its states."""

from functools import cache

import numpy as np
from numpy.polynomial import Polynomial

from cookbook.engine.probability import Array


@cache
def noise_system(orders: int) -> tuple[Array, Array]:
    """A and b of ż = A z + b ξ, where ξ is white, for a smoothness of 1.

    The states z are a noise and its derivatives, remixed so that they have the covariance I. The
    first is the noise itself, with an autocorrelation close to exp(-h² / 4).

    That autocorrelation has the spectrum 1 / exp(ω²). A polynomial in ω² stands in for the
    exponential, and those of its roots that decay are the poles of A.
    """
    squares = np.linspace(0, 1.3 * orders**0.5, 200) ** 2
    fit = Polynomial.fit(squares, np.exp(squares), orders, w=np.exp(-1.25 * squares))
    poles = -np.sqrt(-fit.roots().astype(complex))
    flow, same = np.eye(orders, k=1), np.eye(orders)
    flow[-1] = -np.poly(poles).real[:0:-1]
    # The covariance at which decay and fresh noise balance: A P + P Aᵀ + b bᵀ = 0.
    balance = np.kron(flow, same) + np.kron(same, flow)
    settled = np.linalg.solve(balance, -np.outer(same[-1], same[-1]).ravel())
    root = np.linalg.cholesky(settled.reshape(orders, orders))
    return np.linalg.solve(root, flow @ root), np.linalg.solve(root, same[:, -1:])
