"""Which system calls a process may make, enforced by Linux's seccomp through libseccomp.

Only what computing needs is allowed. So there is no way to open a socket of any kind, start a
process, signal or inspect another, or change a file's owner or mode, on any kernel version.
"""

import ctypes
import errno
import functools
import os

ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 sendfile
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 ftruncate fsync fdatasync umask
    mmap munmap mremap mprotect madvise brk mbind membarrier
    futex set_robust_list set_tid_address rseq sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack
    restart_syscall alarm setitimer getitimer pause nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit getrandom uname sysinfo
    getpid getppid gettid getuid geteuid getgid getegid getgroups getpgrp wait4
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom getsockname exit exit_group
"""
IGNORED = "chmod fchmod fchmodat utimensat"  # they report success, so that copying a file works

ALLOW, FAIL = 0x7FFF0000, 0x00050000  # actions; FAIL is joined with an error number
MASKED_EQUAL = 7
CLONE_THREAD, AF_UNIX, SOCK_STREAM = 0x10000, 1, 1
INT = 0xFFFFFFFF
SAFE_IOCTL = (0x5401, 0x5413, 0x5421, 0x5450, 0x5451)  # is it a terminal; blocking; inheritance
SAFE_FCNTL = (0, 1, 2, 3, 4, 1030)  # copies and flags, but not F_SETOWN, which sends signals


class Condition(ctypes.Structure):
    """The call's argument at `position`, masked by `mask`, equals `value`."""

    _fields_ = (
        ("position", ctypes.c_uint),
        ("operation", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


@functools.cache
def library() -> ctypes.CDLL:
    """Raises OSError where libseccomp is not installed."""
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    return seccomp


def restrict() -> None:
    """For good, make every other system call of this process fail."""
    rules = common_rules()
    for name in ("kill", "tgkill"):
        _add(rules, ALLOW, name, (0, INT, os.getpid()))
    _check(library().seccomp_load(rules))


@functools.cache
def common_rules() -> ctypes.c_void_p:
    """The rules that do not name the process. A fork has its own copy to add to."""
    rules = ctypes.c_void_p(library().seccomp_init(FAIL | errno.EPERM))
    add = functools.partial(_add, rules)
    for name in ALLOWED.split():
        add(ALLOW, name)
    for name in IGNORED.split():
        add(FAIL | 0, name)
    add(FAIL | errno.ENOTSUP, "listxattr")  # which shutil.copy2 takes to mean that there are none
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file opened for reading be truncated.
        add(ALLOW, name, (flags, os.O_TRUNC, 0))
        add(ALLOW, name, (flags, os.O_ACCMODE, os.O_WRONLY))
        add(ALLOW, name, (flags, os.O_ACCMODE, os.O_RDWR))
    add(ALLOW, "clone", (0, CLONE_THREAD, CLONE_THREAD))
    add(FAIL | errno.ENOSYS, "clone3")  # its flags cannot be inspected; libc then uses clone
    add(ALLOW, "prlimit64", (0, INT, 0))
    add(ALLOW, "socketpair", (0, INT, AF_UNIX), (1, 0xF, SOCK_STREAM))  # for asyncio
    for request in SAFE_IOCTL:
        add(ALLOW, "ioctl", (1, INT, request))
    for command in SAFE_FCNTL:
        add(ALLOW, "fcntl", (1, INT, command))
    return rules


def _add(rules: ctypes.c_void_p, action: int, name: str, *tests: tuple[int, int, int]) -> None:
    number = library().seccomp_syscall_resolve_name(name.encode())
    if number < 0:  # not on this architecture
        return
    conditions = (Condition * len(tests))(
        *(Condition(at, MASKED_EQUAL, *test) for at, *test in tests)
    )
    _check(library().seccomp_rule_add_array(rules, action, number, len(tests), conditions))


def _check(result: int) -> None:
    if result < 0:
        raise OSError(-result, f"seccomp: {os.strerror(-result)}")
