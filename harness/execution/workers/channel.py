"""Python values over a socket, between the harness and an engine's process."""

from __future__ import annotations

import pickle
import select
import socket
from threading import Lock
from typing import Any

_HEADER = 8  # bytes that give a message's length


class Channel:
    """One end of the socket. Any thread may send, and one may receive."""

    def __init__(self, connection: socket.socket) -> None:
        self._socket = connection
        self._poll = select.poll()
        self._poll.register(connection, select.POLLIN)
        self._received = bytearray()
        self._sending = Lock()

    def send(self, message: object) -> None:
        data = pickle.dumps(message)
        with self._sending:
            self._socket.sendall(len(data).to_bytes(_HEADER) + data)

    def receive(self, timeout: float | None = None) -> Any:
        """The next message. After a `TimeoutError` it can be called again; not after `EOFError`."""
        while len(self._received) < (end := _HEADER + int.from_bytes(self._received[:_HEADER])):
            if timeout is not None and not self._poll.poll(1000 * timeout):
                raise TimeoutError
            data = self._socket.recv(1 << 16)
            if not data:
                raise EOFError
            self._received += data
        message = self._received[_HEADER:end]
        del self._received[:end]
        return pickle.loads(message)

    def close(self) -> None:
        self._socket.close()
