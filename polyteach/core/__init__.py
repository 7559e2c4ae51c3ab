"""Inputs, terms, bases, the solver and `Fit`. Numbers only."""
