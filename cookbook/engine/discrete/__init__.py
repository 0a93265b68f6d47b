"""Active inference in discrete time: chapters 4 and 7."""
