"""What one submission may use."""

import _thread
import contextlib
import signal
import threading
from collections.abc import Iterator
from dataclasses import dataclass

MOST_FILES = 500
MOST_DISK = 100_000_000  # bytes in the scratch folder
MOST_THREADS = 64
MOST_MESSAGE = 20_000_000  # bytes in one reply, which bounds the size of an answer
MOST_TEXT = 10_000  # characters of output kept from one cell
MOST_FIGURES = 10  # kept from one cell
MOST_PICTURES = 5_000_000  # characters of encoded figures kept from one notebook
MOST_RESTARTS = 10


@dataclass(frozen=True)
class Limits:
    seconds: float = 20  # for one cell, or one call of a student's function
    megabytes: int = 1024  # beyond what Python and the libraries already hold

    @property
    def notebook_seconds(self) -> float:
        """For everything that one submission does."""
        return 30 + 10 * self.seconds


class OutOfTime(KeyboardInterrupt):
    """Not an `Exception`, so that a student's `except Exception` does not swallow it."""


@contextlib.contextmanager
def alarm(seconds: float) -> Iterator[None]:
    """Interrupt the block when its time is up. Only the main thread can be interrupted."""

    def interrupt(*_: object) -> None:
        raise OutOfTime

    with contextlib.ExitStack() as undo:
        if threading.current_thread() is not threading.main_thread():
            pass
        elif hasattr(signal, "setitimer"):
            undo.callback(signal.signal, signal.SIGALRM, signal.signal(signal.SIGALRM, interrupt))
            undo.callback(signal.setitimer, signal.ITIMER_REAL, 0)
            signal.setitimer(signal.ITIMER_REAL, seconds)
        else:  # Windows has no timer signal, so a thread imitates one
            undo.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, interrupt))
            timer = threading.Timer(seconds, _thread.interrupt_main, [signal.SIGTERM])
            timer.daemon = True
            undo.callback(timer.cancel)
            timer.start()
        yield
