"""Every record is well formed, and passes its check."""

import graphlib
import re
import typing

import pytest

from cookbook.equations.record import Relation
from cookbook.equations.registry import registry, verification_status
from cookbook.figures.quantities import QUANTITIES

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
