"""A scenario under construction, whose arrays always fit its names."""
