"""The maths. It imports only NumPy and the standard library, so it also runs in the page."""
