"""The conversation with gridci, as base/process/message.h and pytest/session.h describe it."""

from __future__ import annotations

import fcntl
import os
import sys
from contextlib import suppress

# Imported by name, so that a test's mocks do not replace them.
from json import dumps, loads
from os import write
from pathlib import Path
from typing import Any, Dict

Message = Dict[str, Any]
MARK_VARIABLE = "GRIDCI_MARK"

# A test may take it that the low descriptors are its own.
FIRST_DESCRIPTOR = 200


def duplicate_high(descriptor: int) -> int:
    return int(fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, FIRST_DESCRIPTOR))


def create(path: Path) -> int:
    with path.open("wb") as file:
        return duplicate_high(file.fileno())


def write_all(descriptor: int, data: bytes) -> None:
    while data:
        data = data[write(descriptor, data) :]


class Channel:
    """Holds private copies of the standard descriptors, which pytest and tests redirect."""

    @staticmethod
    def is_offered() -> bool:
        return MARK_VARIABLE in os.environ

    def __init__(self) -> None:
        self._mark = "\x1e" + os.environ.pop(MARK_VARIABLE)
        self._requests = os.fdopen(duplicate_high(0), "rb", closefd=False)
        self._output = duplicate_high(1)
        self.own_folder = Path(os.environ["GRIDCI_WORKER"])
        self.shared_folder = Path(__file__).parents[2]
        with open(os.devnull) as nothing:
            os.dup2(nothing.fileno(), 0)

    def receive(self) -> Message | None:
        """The next request, or None when there are no more."""
        line = self._requests.readline()
        request: Message | None = loads(line) if line.endswith(b"\n") else None
        return request

    def expect(self) -> Message:
        """A request without which this process has nothing to do."""
        request = self.receive()
        return os._exit(0) if request is None else request

    def print(self, text: str) -> None:
        """Adds to the log of the next message."""
        write_all(self._output, text.encode(errors="replace"))

    def send(self, type: str, **message: object) -> None:
        for stream in (sys.stdout, sys.stderr):
            with suppress(AttributeError, OSError, RuntimeError, ValueError):
                stream.flush()
        # gridci's strings can hold neither a NUL nor, which print sees to, half a surrogate pair.
        text = dumps({"type": type, **message}, ensure_ascii=False).replace("\\u0000", "\\ufffd")
        self.print(f"{self._mark}{text}\n")
