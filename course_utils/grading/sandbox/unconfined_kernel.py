"""The program of an unconfined kernel. Each request and each reply is a line of JSON."""

import _thread
import json
import os
import queue
import signal
import sys
import threading
from typing import BinaryIO

from .channel import Message
from .integrity import Integrity
from .kernel import Kernel, compile_loops, import_libraries
from .shell import Shell


def main() -> None:
    """Run cells until the other side hangs up."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # The pipes move to descriptors of their own, out of the way of what the cells read and print.
    incoming = os.fdopen(os.dup(0), "rb")
    outgoing = os.fdopen(os.dup(1), "wb")
    silence = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(silence, descriptor)

    start = json.loads(incoming.readline())
    shell = Shell.create()
    import_libraries(start["imports"])
    if start["compile"]:
        compile_loops(set())
    kernel = Kernel(shell, start["answers"], Integrity())
    os.chdir(start["folder"])
    sys.path.append(start["folder"])

    requests: queue.SimpleQueue[Message] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    pid = os.getpid()
    reply: Message = {"pid": pid}
    while os.getpid() == pid:  # otherwise a cell has forked, and this is its child
        outgoing.write(json.dumps(reply).encode() + b"\n")
        outgoing.flush()
        reply = kernel.run(requests.get())
    os._exit(0)


def _listen(incoming: BinaryIO, requests: queue.SimpleQueue[Message]) -> None:
    """Pass requests on, and act on an interrupt while the main thread is busy with a cell."""
    for line in incoming:
        request = json.loads(line)
        if request["do"] == "interrupt":
            _thread.interrupt_main()
        else:
            requests.put(request)
    os._exit(0)
