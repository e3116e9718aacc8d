"""Limit the system calls of a process to those that computing needs, with libseccomp.

This closes what Landlock leaves open: the network, the modes and owners of files, shared memory,
other processes, and leaving the process group by which the grader ends a submission.
"""

import ctypes
import errno
import os
import struct
from contextlib import suppress

from .landlock import SCOPES_SIGNALS, call, version

LIBRARY = "libseccomp.so.2"

ALLOW, ASK, FAIL = 0x7FFF0000, 0x7FC00000, 0x00050000
NOT_EQUAL, MASKED_EQUAL = 1, 7
CLONE_THREAD, CLONE_NAMESPACES = 0x10000, 0x7E020000
NOTIFY_RECEIVE, NOTIFY_SEND = 0xC0502100, 0xC0182101
CONTINUE_CALL = 1
ALL_BITS = 2**64 - 1

ALLOWED = """
    read readv pread64 write writev pwrite64 lseek close close_range dup dup2 dup3 pipe pipe2
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink
    readlinkat getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename
    renameat renameat2 ftruncate fsync fdatasync fadvise64 flock sendfile umask
    brk mmap munmap mremap mprotect madvise msync mincore membarrier
    futex set_robust_list set_tid_address rseq arch_prctl sched_yield sched_getaffinity getcpu
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait
    sigaltstack restart_syscall alarm pause setitimer getitimer
    nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time times
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    sendto recvfrom sendmsg recvmsg getsockname getsockopt shutdown
    getpid getppid gettid getpgrp getuid geteuid getgid getegid getresuid getresgid getgroups
    getrlimit getrusage getrandom uname sysinfo execve wait4 waitid exit exit_group
"""
#: Copying a file sets its mode and times. These calls succeed and do nothing.
IGNORED = "chmod fchmod fchmodat fchmodat2 utime utimes listxattr llistxattr flistxattr"
#: Copying descriptors, their flags, and locks.
FCNTL_COMMANDS = (*range(8), 1030)
#: Asking after a terminal, blocking, and closing on exec.
IOCTL_COMMANDS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)


class _Condition(ctypes.Structure):
    _fields_ = (
        ("argument", ctypes.c_uint),
        ("test", ctypes.c_int),
        ("mask", ctypes.c_uint64),
        ("value", ctypes.c_uint64),
    )


class Filter:
    """The rules, built once. Any call that they do not name fails as not implemented."""

    def __init__(self) -> None:
        self.library = ctypes.CDLL(LIBRARY, use_errno=True)
        self.library.seccomp_init.restype = ctypes.c_void_p
        self.context = ctypes.c_void_p(self.library.seccomp_init(FAIL | errno.ENOSYS))
        self._add(ALLOW, ALLOWED)
        self._add(FAIL, IGNORED)
        # Given no times it has to fail, or Path.touch would take a new file as already there.
        self._add(FAIL, "utimensat", 2, 0, 0, test=NOT_EQUAL)
        self._add(FAIL | errno.EACCES, "socket")
        self._add(ALLOW, "socketpair", 1, 0xF, 1)  # a stream, which asyncio needs
        self._add(ALLOW, "prlimit64", 0, ALL_BITS, 0)  # its own limits
        for name, commands in (("fcntl", FCNTL_COMMANDS), ("ioctl", IOCTL_COMMANDS)):
            for command in commands:
                self._add(ALLOW, name, 1, ALL_BITS, command)
        # Early versions of Landlock let a file be emptied by opening it to read with O_TRUNC.
        for name, flags in (("open", 1), ("openat", 2)):
            self._add(ALLOW, name, flags, os.O_TRUNC, 0)
            self._add(ALLOW, name, flags, os.O_ACCMODE, os.O_WRONLY)
            self._add(ALLOW, name, flags, os.O_ACCMODE, os.O_RDWR)
        if version() >= SCOPES_SIGNALS:
            self._add(ALLOW, "kill tgkill")
        else:
            self._add(FAIL | errno.EPERM, "kill tgkill")
        self._add(ALLOW, "clone", 0, CLONE_THREAD | CLONE_NAMESPACES, CLONE_THREAD)
        self._add(ASK, "clone", 0, CLONE_THREAD | CLONE_NAMESPACES, 0)
        self._add(ASK, "fork vfork")

    def _add(self, action: int, names: str, *where: int, test: int = MASKED_EQUAL) -> None:
        """``where`` is (argument, mask, value): the rule holds if argument & mask == value."""
        condition = _Condition()
        if where:
            argument, mask, value = where
            condition = _Condition(argument, test, mask, value)
        for name in names.split():
            number = self.library.seccomp_syscall_resolve_name(name.encode())
            if number >= 0:  # each architecture lacks a few
                _check(
                    self.library.seccomp_rule_add_array(
                        self.context, action, number, bool(where), ctypes.byref(condition)
                    )
                )

    def load(self) -> int:
        """Give up root's powers and apply the rules for good.

        Returns the descriptor on which the process will ask leave to start another.
        """
        call("capset", struct.pack("Ii", 0x20080522, 0), bytes(24))
        result = self.library.seccomp_load(self.context)
        if result:
            _check(-ctypes.get_errno() or result)  # libseccomp hides Linux's own error
        return _check(self.library.seccomp_notify_fd(self.context))


def answer_request(requests: int, allow: bool) -> None:
    """Let a waiting process start another, or tell it that there are too many."""
    import fcntl

    with suppress(FileNotFoundError):  # it has died since it asked
        request = bytearray(80)
        fcntl.ioctl(requests, NOTIFY_RECEIVE, request)
        if allow:
            reply = struct.pack("qiI", 0, 0, CONTINUE_CALL)
        else:
            reply = struct.pack("qiI", 0, -errno.EAGAIN, 0)
        fcntl.ioctl(requests, NOTIFY_SEND, bytes(request[:8]) + reply)


def _check(result: int) -> int:
    if result < 0:
        raise OSError(-result, f"seccomp: {os.strerror(-result)}")
    return result
