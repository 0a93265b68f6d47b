"""Figures as small records, and their one translation to Vega-Lite."""
