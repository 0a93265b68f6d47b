"""The registry: each equation, the function that implements it, and an independent check."""
