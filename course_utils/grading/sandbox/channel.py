"""JSON messages and open files over a local socket. Never pickle: a kernel is not trusted."""

import json
import os
import socket
from collections.abc import Sequence
from typing import Any

Message = dict[str, Any]

LONGEST_MESSAGE = 16_000_000


class Channel:
    """One end of a conversation in which each side waits for the other's message."""

    def __init__(self, descriptor: int) -> None:
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM, 0, descriptor)
        self.files: list[int] = []
        self._unread = bytearray()

    @classmethod
    def pair(cls) -> tuple["Channel", int]:
        """Our end, and the descriptor to hand to the other process."""
        ours, theirs = socket.socketpair()
        return cls(ours.detach()), theirs.detach()

    def send(self, message: Message, files: Sequence[int] = ()) -> None:
        """Send a message, and give away the files."""
        line = json.dumps(message).encode() + b"\n"
        try:
            sent = 0
            if files:
                sent = socket.send_fds(self.socket, [line], files)
            if sent < len(line):
                self.socket.sendall(line[sent:])
        finally:
            for file in files:
                os.close(file)

    def read(self) -> Message | None:
        """Read once, and give the message if that completes it. Its files are in ``files``."""
        data, files, _, _ = socket.recv_fds(self.socket, 1 << 16, 2 - len(self.files))
        self.files += files
        self._unread += data
        if not data or len(self._unread) > LONGEST_MESSAGE:
            raise EOFError
        if not data.endswith(b"\n"):
            return None
        line = self._unread
        self._unread = bytearray()
        return dict(json.loads(line))

    def receive(self) -> Message:
        """Wait for the next message."""
        message = None
        while message is None:
            message = self.read()
        return message

    def close(self) -> None:
        self.socket.close()
        while self.files:
            os.close(self.files.pop())
