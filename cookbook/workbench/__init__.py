"""The Python behind Builder, Labs, Studio and Glass, and behind `cookbook simulate`."""
