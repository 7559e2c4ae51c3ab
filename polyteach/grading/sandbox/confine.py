"""What confinement allows, and the step that imposes it."""

from __future__ import annotations

import ctypes
import importlib.util
import os
import platform
import signal
import site
import struct
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path

from polyteach.data.bundled import PACKAGE, course_folder
from polyteach.grading.sandbox import landlock, seccomp, separate_user
from polyteach.grading.sandbox.limits import MOST_DISK

SYSTEM = """
    /lib /lib64 /usr/lib /usr/lib64 /usr/local/lib /usr/share/fonts /usr/share/zoneinfo
    /etc/ld.so.cache /etc/localtime /dev/urandom /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu
"""
OWN_PROCESS = ("/proc/self/maps", "/proc/self/stat", "/proc/self/statm", "/proc/self/status")
PR_SET_PDEATHSIG, PR_SET_NO_NEW_PRIVS, CAPABILITY_VERSION = 1, 38, 0x20080522

Grant = tuple[str, int]


def obstacle() -> str:
    """Why this system cannot confine a submission, or "" if it can."""
    if sys.platform != "linux" or platform.machine() not in ("x86_64", "aarch64"):
        return "confinement needs Linux on x86-64 or ARM64"
    if separate_user.requested() and os.geteuid() != 0:
        return f"{separate_user.VARIABLE} needs root"
    if not (landlock.version() or separate_user.requested()):
        return "the kernel offers no Landlock (Linux 5.13 or later, with Landlock enabled)"
    try:
        seccomp.library()
    except OSError:
        return "the library libseccomp is not installed"
    return ""


def readable(modules: Iterable[str], private: Iterable[Path]) -> list[Grant]:
    """Python, its libraries and the packages of `modules`, less anything `private` among them."""
    roots: list[str | Path] = [
        *SYSTEM.split(),
        PACKAGE,
        sysconfig.get_path("stdlib"),
        *site.getsitepackages(),
    ]
    roots += [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]
    roots += [Path(sys.prefix, part) for part in ("fonts", "share/zoneinfo")]  # conda's
    roots += [site.getusersitepackages()] if site.ENABLE_USER_SITE else []
    for name in {module.partition(".")[0] for module in modules}:
        if (spec := importlib.util.find_spec(name)) and spec.has_location and spec.origin:
            roots += spec.submodule_search_locations or [spec.origin]
    bundled = [course_folder("exercises"), course_folder("notebooks")]
    hidden = {path.resolve() for path in (*private, *bundled)}
    places = sorted({Path(root).resolve() for root in roots})
    return [grant for place in places for grant in _around(place, hidden)]


def _around(folder: Path, hidden: set[Path]) -> Iterator[Grant]:
    """Landlock has no exceptions, so a folder with a secret in it is granted piece by piece."""
    if not any(folder in path.parents for path in hidden):
        yield str(folder), landlock.READ
        return
    yield str(folder), landlock.READ_DIR  # importing needs the names
    for child in folder.iterdir():
        if child not in hidden and not child.is_symlink():
            yield from _around(child, hidden)


def prepare_confinement() -> None:
    """Do the part that is the same for every process, so that forks inherit it."""
    landlock.libc()
    seccomp.common_rules()


def confine(
    grants: Iterable[Grant], scratch: str, megabytes: int, closed: list[str] | None = None
) -> None:
    """Confine the calling process, which must have one thread.

    Given the paths that must be `closed` to it, it also becomes a separate user.
    """
    import resource

    held = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    for kind, most in (
        (resource.RLIMIT_AS, held + megabytes * 2**20),
        (resource.RLIMIT_FSIZE, MOST_DISK),
        (resource.RLIMIT_NOFILE, 128),
        (resource.RLIMIT_CORE, 0),
    ):
        ceiling = resource.getrlimit(kind)[1]
        most = most if ceiling == resource.RLIM_INFINITY else min(most, ceiling)
        resource.setrlimit(kind, (most, most))

    prepare_confinement()  # while libraries can still be loaded from anywhere
    if closed is not None:
        separate_user.become(scratch)
    libc = landlock.libc()
    no_capabilities = ctypes.create_string_buffer(24)  # root could otherwise raise those limits
    header = ctypes.create_string_buffer(struct.pack("=Ii", CAPABILITY_VERSION, 0))
    if (
        libc.capset(header, no_capabilities)
        or libc.prctl(PR_SET_NO_NEW_PRIVS, *map(ctypes.c_ulong, (1, 0, 0, 0)))
        or libc.prctl(PR_SET_PDEATHSIG, *map(ctypes.c_ulong, (signal.SIGKILL, 0, 0, 0)))
    ):
        raise OSError(ctypes.get_errno(), "could not give up privileges")
    if landlock.version():
        own = [(path, landlock.READ) for path in OWN_PROCESS]
        own += [(scratch, landlock.WRITE), (os.devnull, landlock.FOR_FILES)]
        landlock.restrict([*grants, *own])
    elif closed is not None:
        separate_user.check_closed(closed)
    elif not separate_user.requested():  # which lets the master's own code go without
        raise OSError("the kernel offers no Landlock")
    seccomp.restrict()


def check_readable() -> None:
    """Raise unless Python's packages can be read. A failed import would look like a student's."""
    for file in (platform.__file__, sys.modules["numpy"].__file__, __file__):
        try:
            Path(str(file)).read_bytes()
        except OSError:
            raise OSError(
                f"once confined, it cannot read Python's own {file}. Install Python and polyteach "
                "on a Linux disk (in WSL, not under /mnt/c), readable by all users"
            ) from None
