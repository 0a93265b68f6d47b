"""The Python side of each lab: plain data in and out, for the page to draw."""
