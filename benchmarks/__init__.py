"""polyteach beside its peers. Run `python -m benchmarks`."""
