import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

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


def test_a_large_product_leaves_the_number_of_threads_as_it_was():
    with threadpool_limits(2):
        before = threadpool_info()
        products.matmul(rng.random((200, 200)), rng.random((200, 200)))
        assert threadpool_info() == before


@pytest.mark.parametrize(
    ("matrices", "vectors"),
    [((), ()), ((), (5, 3)), ((3,), ()), ((3,), (5, 1)), ((3,), (5, 3)), ((2, 3), (5, 2, 1))],
)
def test_matvec_broadcasts_as_numpy_does(matrices, vectors):
    M, x = rng.random((*matrices, 2, 4)), rng.random((*vectors, 4))
    np.testing.assert_allclose(products.matvec(M, x), np.matvec(M, x), strict=True)
    if matrices:
        np.testing.assert_array_equal(products.stacked(M), M)


def test_contract_sums_stacks_and_broadcasts_as_einsum_does():
    wide, square = rng.random((2, 3, 9)), rng.random((4, 3))
    np.testing.assert_allclose(
        products.contract([(wide, "jx"), (square, "kj")], "kx"), square @ wide
    )
    a, b, c = rng.random((5, 1, 2, 3, 7)), rng.random((4, 3, 6)), rng.random((6, 1, 2))
    got = products.contract([(a, "ijx"), (b, "jk"), (c, "kli")], "lk")
    np.testing.assert_allclose(got, np.einsum("...ijx,...jk,kli->...lk", a, b, c))
