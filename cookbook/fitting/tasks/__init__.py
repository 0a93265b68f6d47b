"""Tasks: what a subject can do and see, the world that answers, and the candidate models."""
