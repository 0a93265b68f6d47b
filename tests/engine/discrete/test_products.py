import numpy as np
import pytest

from cookbook.engine.discrete._joint import products

rng = np.random.default_rng(0)


@pytest.fixture(autouse=True, params=[True, False], ids=["native", "page"])
def platform(request, monkeypatch):
    monkeypatch.setattr(products, "_HAS_BLAS", request.param)


SHAPES = [(3, 4, 5), (145, 301, 77), (1, 700, 900), (9001, 60, 1), (2, 300_001, 1), (70_001, 1, 9)]


@pytest.mark.parametrize(("rows", "inner", "columns"), SHAPES)
def test_matmul_is_the_matrix_product(rows, inner, columns):
    a, b = rng.random((2, rows, inner)), rng.random((inner, columns))
    np.testing.assert_allclose(products.matmul(a, b), a @ b, rtol=1e-12)


@pytest.mark.parametrize("shape", SHAPES[1:])
def test_no_tile_is_large_enough_for_threads(shape):
    sides = [cuts[0].stop for cuts in products._tiles(*shape)]
    assert np.prod(np.minimum(sides, shape)) <= products.ONE_THREAD


def test_transform_gives_each_agent_its_own_matrix():
    x, matrices = rng.random((5, 3, 4)), rng.random((3, 4, 2))
    expected = np.einsum("nas,ask->nak", x, matrices)
    np.testing.assert_allclose(products.transform(x, matrices), expected)


def test_contract_sums_stacks_and_broadcasts_as_einsum_does():
    wide, square = rng.random((2, 3, 9)), rng.random((4, 3))
    np.testing.assert_allclose(
        products.contract([(wide, "jx"), (square, "kj")], "kx"), square @ wide
    )
    a, b, c = rng.random((5, 1, 2, 3, 7)), rng.random((4, 3, 6)), rng.random((6, 1, 2))
    got = products.contract([(a, "ijx"), (b, "jk"), (c, "kli")], "lk")
    np.testing.assert_allclose(got, np.einsum("...ijx,...jk,kli->...lk", a, b, c))
