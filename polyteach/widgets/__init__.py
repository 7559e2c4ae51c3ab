"""Explorers and other widgets, which work with or without a kernel."""
