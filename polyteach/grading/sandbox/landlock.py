"""Which files a process may open, enforced by Linux's Landlock."""

import ctypes
import functools
import os
import stat
import struct
from collections.abc import Iterable

# From linux/landlock.h. The calls have the same numbers on every architecture.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
WRITE_FILE, READ_FILE, READ_DIR, REMOVE_DIR, REMOVE_FILE = (1 << bit for bit in range(1, 6))
MAKE_DIR, MAKE_FILE, REFER, TRUNCATE = 1 << 7, 1 << 8, 1 << 13, 1 << 14
FOR_FILES = READ_FILE | WRITE_FILE | TRUNCATE
READ = READ_FILE | READ_DIR
WRITE = READ | FOR_FILES | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_FILE | REFER
RIGHTS_KNOWN = {1: 13, 2: 14}  # by version of the interface; later ones know at least 15


@functools.cache
def libc() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def system_call(number: int, *arguments: int | bytes | None) -> int:
    words = [ctypes.c_long(a) if isinstance(a, int) else a for a in (number, *arguments)]
    result = libc().syscall(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def version() -> int:
    """The version of Landlock's interface that the kernel offers, or 0."""
    try:
        return system_call(CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def restrict(grants: Iterable[tuple[str, int]]) -> None:
    """For good, deny this process every file access but the rights granted beneath these paths."""
    handled = (1 << RIGHTS_KNOWN.get(version(), 15)) - 1
    ruleset = system_call(CREATE_RULESET, struct.pack("=Q", handled), 8, 0)
    for path, rights in grants:
        try:
            place = os.open(path, os.O_PATH)
        except OSError:  # not every system has every library folder
            continue
        rights &= handled if stat.S_ISDIR(os.fstat(place).st_mode) else handled & FOR_FILES
        system_call(ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, place), 0)
        os.close(place)
    system_call(RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
