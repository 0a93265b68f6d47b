import json
from pathlib import Path

import numpy as np
import pytest
import scipy.linalg
import scipy.special
from numpy.testing import assert_allclose

from cookbook.engine.continuous.generalised import (
    embed,
    extrapolate,
    generalised_precision,
    taylor,
)
from cookbook.engine.continuous.integrate import expm, expm1, local_linearisation

SPM = json.loads((Path(__file__).parents[2] / "reference" / "spm.json").read_text())


@pytest.mark.parametrize("scale", [0, 1e-9, 0.1, 1, 10])
@pytest.mark.parametrize("size", [1, 2, 7, 30])
def test_the_exponential_matches_scipy(size, scale):
    matrix = scale * np.random.default_rng(size).normal(size=(size, size))
    expected = scipy.linalg.expm(matrix)
    assert_allclose(expm(matrix), expected, atol=1e-12 * max(1, np.abs(expected).max()), rtol=0)


def test_a_batch_of_very_different_norms_matches_scipy():
    roots = np.random.default_rng(0).normal(size=(2, 3, 4, 4))
    matrices = -roots @ roots.mT * np.exp([-8, 0, 16])[:, None, None]
    assert_allclose(expm(matrices), scipy.linalg.expm(matrices), atol=1e-13)


def test_a_slow_mode_keeps_its_digits_beside_a_fast_one():
    assert_allclose(np.diag(expm1(np.diag([-1e12, -1e-9]))), [-1, np.expm1(-1e-9)], rtol=1e-13)


@pytest.mark.parametrize("case", SPM["local_linearisation"])
def test_local_linearisation_matches_spm(case):
    got = local_linearisation(np.array(case["jacobian"]), np.array(case["flow"]), case["dt"])
    assert_allclose(got, case["step"], rtol=1e-12)


def test_local_linearisation_needs_no_inverse():
    falling = local_linearisation(np.eye(2, k=1), np.array([3.0, -10.0]), 2.0)
    assert_allclose(falling, [3 * 2 - 10 * 2**2 / 2, -20])


@pytest.mark.parametrize("case", SPM["generalised_precision"])
def test_generalised_precision_matches_spm(case):
    got = generalised_precision(case["orders"], case["smoothness"])
    assert_allclose(got, case["precision"], rtol=1e-12)


def test_generalised_precision_inverts_the_moments_of_twelve_orders():
    i, j = np.indices((12, 12))
    moments = scipy.special.factorial2(i + j + 1) / (i + j + 1) * ((i + j) % 2 == 0)
    covariance = (-1.0) ** ((i - j) // 2) * moments
    assert_allclose(generalised_precision(12, 0.5**0.5) @ covariance, np.eye(12), atol=1e-4)


@pytest.mark.parametrize("window", [None, 9])
def test_embedding_recovers_a_cubics_derivatives(window):
    t = 0.1 * np.arange(20)
    expected = np.stack([t**3 - t, 3 * t**2 - 1, 6 * t, 6 + 0 * t], axis=-1)
    assert_allclose(embed(t**3 - t, 0.1, 4, window)[8:], expected[8:], atol=1e-9)


def test_embedding_never_looks_ahead():
    samples = np.random.default_rng(0).normal(size=(12, 2))
    for length in (1, 2, 5, 8):
        assert_allclose(embed(samples[:length], 1, 3, 6), embed(samples, 1, 3, 6)[:length])


def test_extrapolation_follows_the_path():
    cubic = np.array([[1.0, 3, 6, 6]])
    assert_allclose(extrapolate(cubic, 1.0), [[8, 12, 12, 6]])
    assert_allclose(taylor([-1, 2], 4) @ cubic[0], [0, 27])
