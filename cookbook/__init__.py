"""Active inference in NumPy, and the recipes that teach it."""
