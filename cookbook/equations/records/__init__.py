"""One module per topic. The registry collects each module's `EQUATIONS`."""
