"""`python -m benchmarks [NAME ...]` prints the tables of docs/performance.md."""

import importlib
import os
import sys
from pathlib import Path

# One thread for both sides, here and in every process that a benchmark starts.
os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")

available = sorted(p.stem.removeprefix("bench_") for p in Path(__file__).parent.glob("bench_*.py"))
for name in sys.argv[1:] or available:
    if name not in available:
        sys.exit(f"There is no benchmark {name!r}. Choose from {', '.join(available)}.")
    module = importlib.import_module(f"benchmarks.bench_{name}")
    header = getattr(module, "HEADER", ["Work", "polyteach", "Peer", "Ratio", "Target"])
    print(f"### {module.__doc__}\n\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in module.run():
        print(row.markdown(), flush=True)
    print()
