"""Every record is well formed, passes its check, and has a check that can fail."""

import dataclasses
import graphlib
import re
import typing

import numpy as np
import pytest

from cookbook.equations.record import CheckFailed, Relation
from cookbook.equations.registry import registry, verification_status
from cookbook.figures.quantities import QUANTITIES
from tests.equations.mutants import cpu_limit, flip_product, flip_sign, mutants, negate_result

each_record = pytest.mark.parametrize("equation", registry().values(), ids=list(registry()))


@each_record
def test_the_header_is_well_formed(equation):
    assert re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", equation.id)
    assert re.fullmatch(r"((Box )?(\d+|[AB])\.\d+.*)?", equation.number)
    assert re.fullmatch(r"((\d+|[AB])(\.\d+)+)?", equation.section)
    assert 1 <= equation.chapter <= 10
    assert equation.title and equation.meaning
    assert equation.relation in typing.get_args(Relation)
    assert equation.number or equation.relation != "as printed"
    assert equation.note or equation.relation == "as printed", "say what differs from the book"


@each_record
def test_the_formula_and_symbols_are_well_formed(equation):
    assert equation.symbols
    keys = [symbol.key for symbol in equation.symbols if symbol.key]
    assert len(keys) == len(set(keys))
    assert all(symbol.meaning for symbol in equation.symbols)
    for latex in [equation.latex, *(symbol.latex for symbol in equation.symbols)]:
        assert latex and not re.search(r"[$\a\b\f\r\t\v]", latex)
        bare = re.sub(r"\\[\\{}]", "", latex)
        assert bare.count("{") == bare.count("}")
        assert set(re.findall(r"\\q\{(.*?)\}", latex)) <= set(QUANTITIES)
    assert equation.meaning.count("$") % 2 == equation.note.count("$") % 2 == 0


def test_no_equation_builds_on_itself():
    graphlib.TopologicalSorter({e.id: e.needs for e in registry().values()}).prepare()


@each_record
def test_the_record_is_verified(equation):
    assert verification_status(equation) == "verified"


def mistakes_missed(equation):
    """Nothing, if the check finds some mutant's numbers wrong; otherwise the mutants that pass.

    A mutant that crashes or spins counts neither way. Where a function has no sign that bears on
    its numbers, * is swapped with /, and failing that its result is negated.
    """
    for mistake in (flip_sign, flip_product, negate_result):
        missed = []
        for text, mutant in mutants(equation.implementation, mistake):
            try:
                with np.errstate(all="ignore"), cpu_limit(1):
                    verification_status(dataclasses.replace(equation, implementation=mutant))
            except CheckFailed:
                return []
            except Exception:
                continue
            missed.append(text)
        if missed:
            return missed
    return ["no mutant runs"]


@each_record
def test_a_wrong_sign_fails_the_check(equation):
    assert mistakes_missed(equation) == []


def test_a_check_that_compares_nothing_is_exposed():
    idle = dataclasses.replace(registry()["entropy"], check=lambda entropy: entropy([0.5, 0.5]))
    assert mistakes_missed(idle)[0].startswith("0.0 +")
