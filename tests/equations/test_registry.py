import dataclasses

import numpy as np
import pytest

from cookbook.engine.trace import recording
from cookbook.equations.record import CheckFailed, agree, require
from cookbook.equations.registry import registry, verification_status


def test_records_come_in_the_books_order():
    ids = ["surprise", "vfe", "entropy", "jensen-bound"]
    assert [id for id in registry() if id in ids] == ids


@pytest.mark.parametrize("missing", ["implementation", "check"])
def test_a_record_with_nothing_to_run_is_scaffolded(missing):
    record = dataclasses.replace(registry()["bayes"], **{missing: None})
    assert verification_status(record) == "scaffolded"


def test_a_failing_check_names_its_equation():
    record = dataclasses.replace(registry()["bayes"], implementation=lambda prior, _: (prior, 0))
    with pytest.raises(CheckFailed, match="'bayes' fails its check"):
        verification_status(record)


def test_checks_stay_out_of_the_trace():
    with recording() as trace:
        verification_status(registry()["bayes"])
    assert trace.events == []


@pytest.mark.parametrize("got", [[1.0, 1.1], [1.0, np.nan], [1.0], 1.0])
def test_agree_refuses_other_values_and_shapes(got):
    with pytest.raises(CheckFailed):
        agree(got, [1.0, 1.0])


def test_require_says_what_was_expected():
    with pytest.raises(CheckFailed, match="expected that F falls"):
        require(False, "F falls")
