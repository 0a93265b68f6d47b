"""Generalised coordinates of motion: a value with its derivatives, as `[..., component, order]`."""

from math import factorial

import numpy as np
from numpy.typing import ArrayLike

from cookbook.engine.checks import finite, positive, whole_number
from cookbook.engine.probability import Array


def kron(across_components: Array, across_orders: Array) -> Array:
    """The Kronecker product over the last two axes: a matrix for flattened generalised arrays."""
    product = across_components[..., :, None, :, None] * across_orders[:, None, :]
    *lead, rows, orders, columns, _ = product.shape
    return product.reshape(*lead, rows * orders, columns * orders)


def flatten(tilde: Array) -> Array:
    """`[..., component, order]` as one vector, in which each component's orders lie together."""
    return tilde.reshape(*tilde.shape[:-2], tilde.shape[-2] * tilde.shape[-1])


def at_rest(value: Array, orders: int) -> Array:
    """A value whose derivatives are all zero."""
    tilde = np.zeros((*value.shape, orders))
    tilde[..., 0] = value
    return tilde


def generalise(value: Array, jacobian: Array, tilde: Array) -> Array:
    """f̃ (4.18): f itself at order 0, and above it the Jacobian times that order of the inputs."""
    result = jacobian @ tilde
    result[..., 0] = value
    return result


def taylor(lags: ArrayLike, orders: int) -> Array:
    """`[lag, order]` = lagᵏ / k!, which turns generalised coordinates into a path (box 4.2)."""
    factorials = np.array([float(factorial(k)) for k in range(orders)])
    return np.asarray(lags, dtype=float)[..., None] ** np.arange(orders) / factorials


def extrapolate(tilde: Array, lag: float) -> Array:
    """exp(lag D) x̃: the coordinates of the same path, `lag` later."""
    orders = tilde.shape[-1]
    gap = np.subtract.outer(np.arange(orders), np.arange(orders))
    return tilde @ np.tril(taylor(lag, orders)[np.abs(gap)])


def generalised_precision(orders: int, smoothness: float) -> Array:
    """The precision across orders of noise with autocorrelation exp(-h² / 4 smoothness²) (A.59).

    The book's λ is 1 / (2 smoothness²). The covariance of the orders holds a Gaussian's moments,
    so Hermite polynomials give its inverse in closed form, however ill-conditioned it is.
    """
    orders = whole_number("orders", orders, 1)
    roughness = 1 / (2 * positive("smoothness", smoothness) ** 2)
    root = np.zeros((orders, orders))
    for degree in range(orders):
        for pairs in range(degree // 2 + 1):
            order = degree - 2 * pairs
            divisor = factorial(order) * factorial(pairs) * 2**pairs * roughness ** (order / 2)
            root[degree, order] = factorial(degree) ** 0.5 / divisor
    return root.T @ root


def embed(samples: ArrayLike, dt: float, orders: int, window: int | None = None) -> Array:
    """Estimate derivatives from evenly spaced samples, without looking ahead.

    Args:
        samples: `[time, ...]`.
        dt: The time between samples.
        orders: How many orders to estimate, the value included.
        window: How many of the latest samples the polynomial is fitted to. By default `orders`,
            so that it passes through them; a longer window averages noise away.

    Returns:
        `[time, ..., order]`. The higher orders start at zero, and join in as the window fills.
    """
    samples, dt, orders = (
        finite("samples", samples),
        positive("dt", dt),
        whole_number("orders", orders, 1),
    )
    window = orders if window is None else whole_number("window", window, 1)
    if window < orders:
        raise ValueError(f"a window of {window} samples cannot determine {orders} orders")
    tilde = np.zeros((*samples.shape, orders))
    for width in range(1, min(window, len(samples)) + 1):
        known = 1 + (orders - 1) * (width - 1) // max(window - 1, 1)
        # Lags are in windows, to keep the fit well conditioned.
        fit = np.linalg.pinv(taylor(np.arange(1 - width, 1) / width, known)).T
        end = len(samples) if width == window else width
        recent = np.lib.stride_tricks.sliding_window_view(samples[:end], width, axis=0)
        tilde[width - 1 : end, ..., :known] = recent @ fit / (width * dt) ** np.arange(known)
    return tilde
