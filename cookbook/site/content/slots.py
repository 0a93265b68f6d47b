"""An equation typeset with an empty place under each term for which a trace has a number."""

import re
from typing import Any

from cookbook.equations.record import Equation
from cookbook.site.markup import phrase
from cookbook.site.maths import formula, typeset

# A term in one of these colours is that quantity itself, never a function of it.
WHOLE_TERMS = "information_gain", "pragmatic_value", "risk", "ambiguity", "complexity", "accuracy"


def _terms(latex: str) -> list[tuple[str, str, str]]:
    """Each coloured term: its whole text, its quantity and its body."""
    found = []
    for opening in re.finditer(r"\\q\{(\w+)\}\{", latex):
        depth = 1
        for brace in re.finditer(r"\\.|[{}]", latex[opening.end() :]):
            if not (depth := depth + {"{": 1, "}": -1}.get(brace[0], 0)):
                end = opening.end() + brace.start()
                found.append(
                    (latex[opening.start() : end + 1], opening[1], latex[opening.end() : end])
                )
                break
    return found


def slots(equation: Equation) -> dict[str, str]:
    """For each key of the equation's events, the term that surely has that value, if any."""
    terms, found = _terms(equation.latex), {}
    for symbol in equation.symbols:
        own = _terms(symbol.latex)
        name = own[0][2] if own and own[0][0] == symbol.latex else symbol.latex
        exact = [text for text, _, body in terms if body == name]
        applied = [
            text
            for text, _, body in terms
            if re.fullmatch(rf"{re.escape(name)}(\[[^]]*\]|\([^)]*\))", body)
        ]
        whole = {text for text, colour, _ in terms if colour == symbol.key in WHOLE_TERMS}
        if symbol.key and (matches := exact or applied or [*whole] * (len(whole) == 1)):
            found[symbol.key] = matches[0]
    return found


def with_slots(equation: Equation) -> dict[str, Any]:
    """What Glass shows of an equation. It writes a number into each `wb-slot-KEY`."""
    latex = equation.latex
    for key, term in slots(equation).items():
        colour, slot = _terms(term)[0][1], rf"\htmlClass{{wb-slot-{key}}}{{\vphantom{{\Big|}}}}"
        latex = latex.replace(term, rf"{{\underset{{\q{{{colour}}}{{{slot}}}}}{{{term}}}}}", 1)
    symbols = {
        x.key: {
            "symbol": typeset(str(formula(x.latex))),
            "meaning": typeset(str(phrase(x.meaning))),
        }
        for x in equation.symbols
        if x.key
    }
    return {"formula": typeset(str(formula(latex, display=True))), "symbols": symbols}
