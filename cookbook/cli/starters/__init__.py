"""The recipes that `cookbook new` copies."""
