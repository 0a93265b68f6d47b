"""A fit's results in other forms: `export` as JSON and CSV, and `summaries` as tables of text."""

from cookbook.fitting._outputs import export, summaries

__all__ = ["export", "summaries"]
