"""One BLAS thread for an analysis, and the user's own setting back afterwards.

numpy and scipy each bring a pool of threads that spin after their work. An analysis that calls
the two in turn, on matrices that fit in the cache, is slowed by both and helped by neither.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache
from threading import Lock

import scipy.linalg  # noqa: F401 - its BLAS must be loaded to be found
from threadpoolctl import ThreadpoolController

TINY_VALUES, WIDE_TERMS = 5000, 200

_pools = cache(ThreadpoolController)
_lock, _limit = Lock(), ExitStack()
_running = 0  # analyses, in any thread: the first sets the limit and the last lifts it


def threads_for(rows: int, terms: int) -> AbstractContextManager[None]:
    """`one_thread`, but for a tiny design, which starts no threads, and a wide one, which gains."""
    return one_thread() if rows * terms > TINY_VALUES and terms < WIDE_TERMS else nullcontext()


@contextmanager
def one_thread() -> Iterator[None]:
    global _running
    with _lock:
        if not _running:
            _limit.enter_context(_pools().limit(limits=1, user_api="blas"))
        _running += 1
    try:
        yield
    finally:
        with _lock:
            _running -= 1
            if not _running:
                _limit.close()
