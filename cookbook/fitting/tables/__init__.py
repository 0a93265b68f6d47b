"""From the tables that researchers keep to a `Study`."""
