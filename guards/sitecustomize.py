"""Runs at the start of each Python process, under the guards or compute-sanitizer."""

from __future__ import annotations

import faulthandler
import os
import signal
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

TRACING_MODES = ("3", "4")  # of guards/protocol.h


class CupyWithoutPool:
    """No variable turns CuPy's pool off, so that is done as soon as it has been imported."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "cupy" else None
        if spec and spec.loader:
            loader: Any = spec.loader
            execute = loader.exec_module

            def execute_and_configure(module: ModuleType) -> None:
                execute(module)
                module.cuda.set_allocator(module.cuda.malloc_async)

            loader.exec_module = execute_and_configure
        return spec


def register_stack_dump() -> None:
    """For guards/call_site.c, which sends the signal and reads the file."""
    path = f"{os.environ['GRIDCI_GUARDS_FOLDER']}/stack.{os.getpid()}"
    file = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    faulthandler.register(signal.SIGRTMAX - 3, file, all_threads=False)


def import_shadowed_module() -> None:
    """Runs the sitecustomize module that this one hides, if there is one."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    if PathFinder.find_spec(__name__):
        del sys.modules[__name__]
        import_module(__name__)


sys.meta_path.insert(0, CupyWithoutPool())
if os.environ.get("GRIDCI_GUARDS_MODE") in TRACING_MODES:
    register_stack_dump()
import_shadowed_module()
