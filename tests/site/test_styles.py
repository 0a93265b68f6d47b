"""Rules of CSS that would slow every page."""

import re

from cookbook.locations import PACKAGE

# After `:has(…)`, `~` or an attribute that each run changes, a last part that any element fits.
RESTYLES_EVERYTHING = re.compile(
    r"(:has\(|~|\[data-(behind|run-state))(.* )?(\*|:not\(.*\)) ?[,{]$"
)


def test_no_rule_makes_the_browser_restyle_the_page_whenever_a_figure_is_drawn():
    """One such rule, even if it matches nothing, adds 20 to 40 ms to each move of a slider."""
    assert RESTYLES_EVERYTHING.search("main:has(> .lab) > :not(.lab, h1) {")
    sheets = sorted((PACKAGE / "web" / "src" / "styles").glob("*.css"))
    lines = [line for sheet in sheets for line in sheet.read_text(encoding="utf-8").splitlines()]
    assert lines and not [line for line in lines if RESTYLES_EVERYTHING.search(line)]
