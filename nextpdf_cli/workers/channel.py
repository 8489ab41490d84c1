"""Child processes, and the pickled messages and open files that pass between them and their parent.

`multiprocessing.Connection` blocks until a whole message has passed, so one frozen worker would
freeze the parent and its timeouts. The pool's end of a channel never blocks.
"""

import array
import contextlib
import logging
import os
import pickle
import resource
import signal
import socket
import struct
import subprocess
import sys
from collections import deque
from collections.abc import Sequence
from typing import Any

from nextpdf_cli.errors import Stop

_log = logging.getLogger(__name__)

# Linux passes 253 at once.
MAX_DESCRIPTORS = 200
_LENGTH = struct.Struct("!Q")
_BUFFER_BYTES = 1 << 20
_DESCRIPTORS_BYTES = socket.CMSG_SPACE(MAX_DESCRIPTORS * array.array("i").itemsize)
_DO_NOT_WAIT, _CUT_SHORT = int(socket.MSG_DONTWAIT), int(socket.MSG_CTRUNC)
_KEEP_TO_OURSELVES = int(getattr(socket, "MSG_CMSG_CLOEXEC", 0))
# A process that hangs in the kernel outlasts even SIGKILL.
_DEATH_S = 2


class Channel:
    def __init__(self, end: socket.socket) -> None:
        end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        self.socket = end
        self.ended = False
        # Each arrives no later than the message that it was sent with. Whoever takes one must close it.
        self.descriptors: deque[int] = deque()
        self._scratch = memoryview(bytearray(_BUFFER_BYTES))
        self._incoming = bytearray()
        self._outgoing = bytearray()

    @property
    def has_unsent(self) -> bool:
        return bool(self._outgoing)

    def send(self, message: object, descriptors: Sequence[int] = ()) -> None:
        """Only an end that blocks can send descriptors."""
        body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
        self._outgoing += _LENGTH.pack(len(body))
        self._outgoing += body
        self.flush(descriptors)

    def flush(self, descriptors: Sequence[int] = ()) -> None:
        try:
            if descriptors:
                del self._outgoing[: socket.send_fds(self.socket, [self._outgoing], descriptors)]
            while self._outgoing:
                del self._outgoing[: self.socket.send(self._outgoing)]
        except BlockingIOError:
            pass
        except ConnectionError:
            # The peer is gone; `receive` finds that out once it has read what the peer left.
            self._outgoing.clear()

    def receive(self, *, wait: bool = False) -> list[Any]:
        """The whole messages that one read completes."""
        try:
            size, attached, flags, _ = self.socket.recvmsg_into(
                [self._scratch], _DESCRIPTORS_BYTES, _KEEP_TO_OURSELVES | (0 if wait else _DO_NOT_WAIT)
            )
        except BlockingIOError:
            return []
        except ConnectionError:
            size, attached, flags = 0, [], 0
        for _, _, packed in attached:
            self.descriptors += array.array("i", packed)
        if flags & _CUT_SHORT:
            raise Stop("This process may open no more files. Raise `ulimit -n`, or use fewer workers.")
        self.ended = size == 0
        self._incoming += self._scratch[:size]
        messages, start = [], 0
        with memoryview(self._incoming) as incoming:
            while len(incoming) - start >= _LENGTH.size:
                end = start + _LENGTH.size + _LENGTH.unpack_from(incoming, start)[0]
                if end > len(incoming):
                    break
                messages.append(pickle.loads(incoming[start + _LENGTH.size : end]))
                start = end
        del self._incoming[:start]
        # A read stops short at descriptors.
        return messages + self.receive() if attached else messages

    def close(self) -> None:
        self.socket.close()
        while self.descriptors:
            os.close(self.descriptors.pop())


def spawn(module: str) -> tuple[subprocess.Popen[bytes], socket.socket]:
    """Runs a module that calls `socket_to_parent`. Its second argument is our process id."""
    ours, theirs = socket.socketpair()
    # A program that uses the API may have given all sockets a timeout, which makes them non-blocking.
    ours.setblocking(True)
    theirs.setblocking(True)
    with theirs, contextlib.ExitStack() as unless_started:
        unless_started.enter_context(ours)
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", module, str(theirs.fileno()), str(os.getpid())],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            # What libraries print can quote a document.
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            process_group=0,
        )
        unless_started.pop_all()
    _log.debug("started %s as process %d", module, process.pid)
    return process, ours


def how_it_ended(status: int) -> str:
    return f"exited with status {status}" if status >= 0 else f"was ended ({signal.strsignal(-status)})"


class Child:
    def __init__(self, module: str) -> None:
        self.process, end = spawn(module)
        self.channel = Channel(end)

    def end(self, grace_s: float = 0) -> str:
        """Says how it ended."""
        with contextlib.suppress(subprocess.TimeoutExpired):
            self.process.wait(grace_s)
        self.process.kill()
        self.channel.close()
        try:
            return how_it_ended(self.process.wait(_DEATH_S))
        except subprocess.TimeoutExpired:
            return how_it_ended(-signal.SIGKILL)


def socket_to_parent() -> socket.socket:
    """The first thing that a child does."""
    # A service manager signals every process of a unit, and the parent decides how the run stops.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    # A core file would hold the job's data.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    end = socket.socket(fileno=int(sys.argv[1]))
    end.set_inheritable(False)
    return end


class Signal:
    """Messages that say nothing but their kind."""

    STARTING = "starting"
    READY = "ready"
    # Until its next results, a worker is on several jobs.
    BATCH = "batch"
    RECALL = "recall"
    RECALLED = "recalled"
    RETIRING = "retiring"
    # From now on, a worker may end for the memory that earlier jobs left taken.
    CRAMPED = "cramped"
    MEMORY_FILE = "memory file"
    STOP = "stop"
