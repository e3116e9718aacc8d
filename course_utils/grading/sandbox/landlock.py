"""Limit the files that a process can open, with Linux's Landlock (``man 7 landlock``)."""

import ctypes
import os
import site
import struct
import sys
import sysconfig
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

# The numbers of these calls are the same on every architecture.
CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
PR_SET_NO_NEW_PRIVS = 38

EXECUTE, WRITE_FILE, READ_FILE, READ_DIR = 1, 1 << 1, 1 << 2, 1 << 3
REMOVE_DIR, REMOVE_FILE, MAKE_DIR, MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
REFER, TRUNCATE = 1 << 13, 1 << 14
READ = EXECUTE | READ_FILE | READ_DIR
WRITE = WRITE_FILE | TRUNCATE | REFER | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_FILE
ON_A_FILE = EXECUTE | READ_FILE | WRITE_FILE | TRUNCATE

#: From this version Landlock can keep signals inside the confined group.
SCOPES_SIGNALS = 6

SYSTEM = (
    "/bin /lib /lib64 /usr/bin /usr/lib /usr/lib64 /usr/local/lib /usr/share /etc/fonts "
    "/etc/ld.so.cache /etc/localtime /etc/mime.types /dev/urandom /dev/zero /proc/cpuinfo "
    "/proc/meminfo /sys/devices/system/cpu /sys/fs/cgroup/cpu.max /sys/fs/cgroup/cpu"
)
IN_PREFIX = "bin fonts lib lib64 pyvenv.cfg share/zoneinfo"


def call(function: str, *arguments: int | bytes | None) -> int:
    """Call a function of the C library."""
    words: list[ctypes.c_long | bytes | None] = []
    for argument in arguments:
        if isinstance(argument, int):
            words.append(ctypes.c_long(argument))
        else:
            words.append(argument)
    result = getattr(ctypes.CDLL(None, use_errno=True), function)(*words)
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def version() -> int:
    """The version of Landlock that this machine offers, or 0."""
    if sys.platform != "linux":
        return 0
    try:
        return call("syscall", CREATE_RULESET, None, 0, 1)
    except OSError:
        return 0


def installation(private: Iterable[str]) -> list[Path]:
    """Python, its packages and the system's libraries, less any private folder inside them."""
    paths = [*SYSTEM.split(), *site.getsitepackages(), str(Path(__file__).parents[2])]
    paths += [sysconfig.get_path("stdlib"), os.path.realpath(sys.executable)]
    paths += [path for path in sys.path if path.endswith("-packages")]
    for prefix in {sys.prefix, sys.base_prefix}:
        paths += [f"{prefix}/{part}" for part in IN_PREFIX.split()]
    hidden = {Path(path).resolve() for path in private}
    found = {Path(path).resolve() for path in paths if os.path.exists(path)}
    readable: set[Path] = set()
    for path in found:
        readable.update(_without(path, hidden))
    return sorted(readable)


def _without(path: Path, hidden: Collection[Path]) -> Iterator[Path]:
    """Landlock can only allow, so go round a hidden folder by allowing its neighbours."""
    if not any(folder.is_relative_to(path) for folder in hidden):
        yield path
    elif path not in hidden:
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _without(child, hidden)


def restrict(readable: Iterable[Path], scratch: Path) -> None:
    """From now on this process and its children open only these paths, and write only scratch."""
    known = version()
    number_of_rights = {1: 13, 2: 14}.get(known, 15)
    handled = (1 << number_of_rights) - 1
    scopes = 0
    if known >= SCOPES_SIGNALS:
        scopes = 0b11  # abstract sockets and signals
    attributes = struct.pack("QQQ", handled, 0, scopes)
    ruleset = call("syscall", CREATE_RULESET, attributes, len(attributes), 0)
    rules = dict.fromkeys(readable, READ) | {scratch: READ | WRITE, Path(os.devnull): ON_A_FILE}
    for path, access in rules.items():
        allowed = access & handled
        if not path.is_dir():
            allowed &= ON_A_FILE
        file = os.open(path, os.O_PATH)
        call("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", allowed, file), 0)
        os.close(file)
    call("prctl", PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
    call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
