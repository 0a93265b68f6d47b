import html
import re

import pytest

from cookbook.equations.registry import registry
from cookbook.locations import CONTENT
from cookbook.recipe.library import find
from cookbook.site.content.terms import Finder, read_terms
from cookbook.site.content.tooltips import mark_terms
from cookbook.site.markup import prose

TERMS = read_terms(CONTENT / "docs" / "glossary")
FINDER = Finder(TERMS)
LINK = re.compile(r'<a class="term" href="[^"]*#([\w-]+)"[^>]*>(.*?)</a>', re.DOTALL)


def marked(page):
    """The linked words by term, once it is clear that nothing else has changed."""
    result = mark_terms(str(page), FINDER)
    assert LINK.sub(r"\2", result) == page
    return [(name, html.unescape(words)) for name, words in LINK.findall(result)]


def test_every_term_leads_to_an_equation_and_a_recipe_that_exist():
    assert {term.recipe for term in TERMS} <= set(find())
    assert {term.equation for term in TERMS if term.topic != "This site"} <= set(registry())


def test_a_tooltip_is_short_and_holds_no_markup():
    assert not [t.name for t in TERMS if len(t.plain) > 140 or re.search(r"[$*`\[<]", t.plain)]


def test_every_form_of_every_term_finds_that_term():
    for term in TERMS:
        for form in (term.name, *term.also):
            assert list(FINDER.find(form, coloured=True)) == [(0, len(form), term)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A prior, and the prior again.\n\nPriors!", [("prior", "prior")]),
        ("Policies have a softmax.", [("policy", "Policies"), ("softmax", "softmax")]),
        ("It has 3 nats.", [("nat", "nats")]),
        ("Expected free\nenergy", [("expected-free-energy", "Expected free\nenergy")]),
        ("a free-energy bound", [("variational-free-energy", "free-energy")]),
        ("By Bayes' rule", [("bayes-rule", "Bayes’ rule")]),
        ("a log-likelihood", [("log-likelihood", "log-likelihood")]),
        ("No risk. The [[risk]] is 2.", [("risk", "risk")]),
        ("| a |\n|---|\n| entropy |", [("entropy", "entropy")]),
    ],
)
def test_the_first_use_of_the_longest_term_is_marked(text, expected):
    assert marked(prose(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "To her surprise there was no evidence of risk, or of energy.",
        "Prior to that, Nat took out an insurance policy, at machine precision.",
        "A priority in nature: see docs/prior or model.prior.",
        "The [[risk|danger]] is high.",
        "It is {{ posterior[0]:.0% }}.",
        "# The prior\n\n`prior` [prior](x) $prior$\n\n$$prior$$\n\n```\nprior\n```",
    ],
)
def test_other_senses_and_what_is_not_prose_are_left_alone(text):
    assert marked(prose(text)) == []


@pytest.mark.parametrize(
    "part",
    [
        '<img alt="prior"><!-- prior -->',
        "<button><span>prior</span></button><label>prior</label>",
        "<figure><svg><text>prior</text></svg><p>prior</p></figure>",
        '<script type="application/json">{"a": "<p>prior"}</script>',
        "<cb-quiz><ol><li>prior</li></ol></cb-quiz>",
        "<p><cb-quiz></p><ol><li>prior</li></ol><p></cb-quiz></p>",
        '<span class="katex"><span><span>x</span></span><span>prior</span></span>',
        '<ul data-part="claims"><li><ul><li>x</li></ul>prior</li></ul>',
        '<p role="status">prior</p><div hidden>prior</div>',
    ],
)
def test_a_use_that_is_not_prose_is_not_the_first(part):
    assert marked(f"<cb-card>{part}<p>Priors</p></cb-card>") == [("prior", "Priors")]


def test_a_use_that_may_be_out_of_sight_does_not_stand_for_the_page():
    tab = '<div role="tabpanel"><p>prior, prior, softmax</p></div>'
    page = f"<p>softmax</p><cb-audiences>{tab}{tab}</cb-audiences><p>prior</p>"
    assert [name for name, _ in marked(page)] == ["softmax", "prior", "prior", "prior"]


ENTRY = '[[term]]\nname = "{}"\nplain = \'Is "<b>".\'\nprecise = "p"\n'


def test_a_definition_stays_text(tmp_path):
    (tmp_path / "a.toml").write_text('topic = "T"\n' + ENTRY.format("cue"))
    assert 'title="Is &#34;&lt;b&gt;&#34;."' in mark_terms("a cue", Finder(read_terms(tmp_path)))


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (ENTRY.format("cue") * 2, "a.toml: 'cue' is defined twice"),
        (ENTRY.format("cue") + "colour = 1", "a.toml: .*colour"),
        (ENTRY.format("cue") + 'also = "hint"', "a.toml: .*must be lists"),
        (ENTRY.format("cue") + 'also = ["hint"]\n' + ENTRY.format("hint"), "called 'hint'"),
        ("[[term", "a.toml: "),
        ("", "a.toml has no 'term'"),
    ],
)
def test_a_faulty_glossary_is_refused(tmp_path, entries, cause):
    (tmp_path / "a.toml").write_text('topic = "T"\n' + entries)
    with pytest.raises(ValueError, match=cause):
        Finder(read_terms(tmp_path))


def test_precision_beside_gamma_is_the_precision_of_policies():
    page = prose("A [[precision]], called γ.\n\nA sensor has a precision too.")
    assert [name for name, _ in marked(page)] == ["policy-precision", "precision"]
