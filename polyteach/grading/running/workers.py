"""Doing the same work on many items, on every core."""

from __future__ import annotations

import contextlib
import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

MOST_JOBS = 8  # by default; each may use a submission's whole allowance of memory

Progress = Callable[[Iterator[Any], int, str], Iterator[Any]]  # (results, how many, label)
_work: Callable[[Any], Any]


def quietly(results: Iterator[Any], total: int, label: str) -> Iterator[Any]:
    return results


def default_jobs() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return min(cores or 1, MOST_JOBS)


@contextlib.contextmanager
def each(
    work: Callable[[Any], Any], items: Sequence[Any], jobs: int, fork: bool
) -> Iterator[Iterator[Any]]:
    """The results of `work` on `items`, as they finish. Leaving the block abandons the rest."""
    if min(jobs, len(items)) <= 1:
        yield map(work, items)
        return
    context = multiprocessing.get_context("fork" if fork else "spawn")
    pool = ProcessPoolExecutor(min(jobs, len(items)), context, _begin, (work,))
    try:
        futures = as_completed([pool.submit(_do, item) for item in items])
        yield (future.result() for future in futures)
    finally:
        pool.shutdown(cancel_futures=True)


@contextlib.contextmanager
def beside(master: Path) -> Iterator[None]:
    """Let a master's code find the files and modules next to it, as it does in Jupyter."""
    folder = str(master.resolve().parent)
    os.environ["MPLBACKEND"] = "agg"
    sys.path.append(folder)
    try:
        with contextlib.chdir(folder), threadpool_limits(1):
            yield
    finally:
        sys.path.remove(folder)


def _begin(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    gc.freeze()  # so that collections neither visit nor copy what the parent holds
    signal.signal(signal.SIGINT, _leave)
    threading.Thread(target=_follow_parent, daemon=True).start()


def _do(item: Any) -> Any:
    return _work(item)


def _follow_parent() -> None:
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    _leave()


def _leave(*_: object) -> None:
    """Stop at once. What was finished is on disk, and a runner ends when its pipes close."""
    os._exit(1)
