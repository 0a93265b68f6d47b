from functools import partial

import numpy as np
import pytest

from cookbook.engine.continuous import ContinuousModel, Level, initial_belief, step, track

by_flow = partial(track, scheme="flow")


def static(g=((1,),), **options):
    return ContinuousModel(Level(g=g, v=1, **options), orders=1)


def dynamic(f, **options):
    return ContinuousModel(Level(g=np.eye(2), f=f, x=[1, 2], **options))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: dynamic(lambda x, v: x[:1]), r"f of level 1 returned shape \(1,\).*\(2,\)"),
        (lambda: dynamic(lambda x, v: 0.0), "f of level 1 returned shape"),
        (lambda: dynamic(lambda x, v: x[:, None]), r"f of level 1 returned shape \(2, 1\)"),
        (lambda: dynamic(lambda x: x), "f of level 1 failed with TypeError"),
        (lambda: dynamic(lambda x, v: None), "f of level 1 returned"),
        (lambda: dynamic(lambda x, v: np.log(-x)), "f of level 1 returned nan"),
        (lambda: dynamic(lambda x, v: x / np.sum(x), vectorised=True), "mixes up leading axes"),
        (lambda: dynamic(lambda x, v: -x, f_jacobian=np.eye(2)), "differs from finite diff"),
        (lambda: dynamic(np.eye(2), f_jacobian=np.eye(2)), "its own Jacobian"),
        (lambda: dynamic(np.eye(3)), r"f of level 1 has shape \(3, 3\), but needs \(2, 2\)"),
        (lambda: dynamic(None), "needs a flow f"),
        (lambda: dynamic(np.eye(2), g_precision=[1, 2, 3]), "g_precision of level 1 has shape"),
        (lambda: dynamic(np.eye(2), g_precision=[[1, 2], [2, 1]]), "positive definite"),
        (lambda: dynamic(np.eye(2), f_precision=[1, 0]), "f_precision of level 1 must be above 0"),
        (lambda: static(g_precision=np.nan), "g_precision of level 1 is nan"),
        (lambda: static(f_precision=2), "no states x"),
        (lambda: static(theta=2), "theta of level 1 is unused"),
        (lambda: ContinuousModel(Level(g=[[1]])), "nothing to infer"),
        (lambda: ContinuousModel([Level(g=[[1]], v=0)]), "each as its own argument"),
        (lambda: ContinuousModel(Level(g=[[1]], f=[[1]], x=0), eta=1), "top level has no v"),
        (lambda: ContinuousModel(Level(g=[[1]], v=0), orders=0), "orders must be a whole number"),
        (lambda: ContinuousModel(Level(g=[[1]], v=0), smoothness=0), "smoothness must be"),
        (lambda: ContinuousModel(Level(g=[[1]], v=0), learn={"x1": 1}), "cannot learn 'x1'"),
        (lambda: ContinuousModel(Level(g=np.eye(500), v=np.zeros(500))), "at most 2000"),
        (
            lambda: ContinuousModel(Level(g=[[1]], v=0), Level(g=lambda x, v: [1, 2], v=0)),
            "g of level 2 returned shape",
        ),
        (lambda: by_flow(static(), [1, np.nan], 1), "takes no NaN"),
        (lambda: by_flow(static(), [], 1), "y has shape"),
        (lambda: by_flow(dynamic(-np.eye(2)), [[1], [2]], 1), r"y has shape \(1,\), but needs"),
        (lambda: by_flow(static(), [1, 2], 0), "dt must be"),
        (lambda: by_flow(static(), [1, 2], 1, method="rk4"), "method must be"),
        (lambda: by_flow(static(), [1, 2], 1, eta=[1]), "eta has 1 steps"),
        (lambda: by_flow(dynamic(-np.eye(2)), [[1, 2]], 1, window=2), "cannot determine 3 orders"),
        (lambda: by_flow(static(), [1], 1).mean("x2"), "no variable 'x2'"),
        (lambda: by_flow(static(), [1], 1).sd("y"), "has no posterior"),
        (lambda: by_flow(static(), [1], 1).error("y", 1), "order must be from 0 to 0"),
        (lambda: step(static(), initial_belief(dynamic(np.eye(2))), [[1]], 1), "belief's mean"),
    ],
)
def test_bad_input_is_refused_by_name(build, message):
    with pytest.raises(ValueError, match=message):
        build()


@pytest.mark.parametrize("bad", [[np.nan], [np.inf], [1.0, 2.0]])
def test_a_function_that_goes_wrong_later_is_named_with_the_step(bad):
    model = static(lambda x, v: v if v[0] < 2 else bad)
    with pytest.raises(ValueError, match="at step 3, g of level 1 returned"):
        by_flow(model, [1, 1, 1, 9, 9], 10)


def test_a_diverging_run_is_named_with_the_step():
    model = static(g_precision=np.exp(16))
    with pytest.raises(ValueError, match=r"at step 2, .*g of level 1 diverged.*local linear"):
        by_flow(model, [2] * 9, 1, method="euler")
    assert by_flow(model, [2] * 9, 1).mean("v1")[-1] == pytest.approx(2)


def test_an_unconstrained_state_has_no_covariance():
    model = ContinuousModel(Level(g=[[1, 0]], f=np.zeros((2, 2)), x=[0, 0]))
    with pytest.raises(ValueError, match="nothing constrains it"):
        _ = by_flow(model, [1, 2], 1).inverse_curvature


def test_a_function_that_changes_its_arguments_changes_no_belief():
    def doubled(x, v):
        v *= 2
        return v

    runs = [by_flow(static(g), [3, 3, 3], 0.1).mean("v1") for g in (doubled, [[2]])]
    np.testing.assert_allclose(*runs)
