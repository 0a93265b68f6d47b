"""Recipes and the registry, turned into the pages and assets of a static site."""
