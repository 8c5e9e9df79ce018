"""Stands before a real server on loopback, and spoils its replies.

faulty_proxy.py FAULT PORT SERVER_PORT
"""

import contextlib
import random
import re
import socket
import sys
import threading
import time
from collections.abc import Callable, Iterator

Fault = Callable[[bytes], Iterator[bytes]]


def silent(_: bytes) -> Iterator[bytes]:
    yield from ()


def late(reply: bytes) -> Iterator[bytes]:
    time.sleep(0.5)
    yield reply


def narrow(reply: bytes) -> Iterator[bytes]:
    """About 400 kB a second."""
    for start in range(0, len(reply), 8192):
        time.sleep(0.02)
        yield reply[start : start + 8192]


def garbage(reply: bytes) -> Iterator[bytes]:
    yield random.Random(1).randbytes(len(reply))


def flipped(reply: bytes) -> Iterator[bytes]:
    """A well-formed reply, with one bit of its value wrong."""
    yield reply[:-9] + bytes([reply[-9] ^ 1]) + reply[-8:] if b"crn1" in reply else reply


def half(reply: bytes) -> Iterator[bytes]:
    yield reply[:-20]
    raise ConnectionAbortedError


def stalled(reply: bytes) -> Iterator[bytes]:
    yield reply[:-20]


def endless(reply: bytes) -> Iterator[bytes]:
    """The true reply, under a length that it never reaches."""
    yield re.sub(rb"(^\$|Content-Length: )\d+", rb"\g<1>400000000000", reply, count=1)
    while True:
        yield bytes(65536)


def dripping(reply: bytes) -> Iterator[bytes]:
    for byte in reply:
        time.sleep(0.1)
        yield bytes([byte])


FAULTS: dict[str, Fault] = {
    fault.__name__: fault
    for fault in (silent, late, narrow, garbage, flipped, half, stalled, endless, dripping)
}


def relay(source: socket.socket, sink: socket.socket, fault: Fault) -> None:
    with contextlib.suppress(OSError):
        while data := source.recv(1 << 20):
            for piece in fault(data):
                sink.sendall(piece)
    with contextlib.suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)


def main() -> None:
    fault, port, server_port = FAULTS[sys.argv[1]], int(sys.argv[2]), int(sys.argv[3])
    listener = socket.create_server(("127.0.0.1", port))
    while True:
        client, _ = listener.accept()
        server = socket.create_connection(("127.0.0.1", server_port))
        for arguments in ((client, server, lambda data: iter([data])), (server, client, fault)):
            threading.Thread(target=relay, args=arguments, daemon=True).start()


if __name__ == "__main__":
    main()
