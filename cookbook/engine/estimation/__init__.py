"""Estimating parameters and comparing models: chapter 9's maths, for any likelihood."""
