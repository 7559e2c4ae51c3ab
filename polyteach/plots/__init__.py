"""Matplotlib drawing in one style. Nothing here computes statistics."""
