"""Runs at the start of each Python process of a comparison, and has it import its own side's code.

An editable install leads to one checkout, whichever side asks. See separation.h.
"""

from __future__ import annotations

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import spec_from_file_location
from typing import Any

OWN = os.environ.get("GRIDCI_OWN_ROOT")
OTHERS = [root for root in os.environ.get("GRIDCI_OTHER_ROOTS", "").split(":") if root]
TRACE = os.environ.get("GRIDCI_TRACE")


def own(path: str) -> str:
    """The same file of this side, if it has one. An environment is no part of a checkout."""
    real = os.path.realpath(path)
    other = next((root for root in OTHERS if f"{real}/".startswith(f"{root}/")), None)
    if not other or "/site-packages" in real:
        return path
    moved = f"{OWN}{real[len(other) :]}"
    return moved if os.path.exists(moved) else path


class OwnCode:
    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (each.find_spec(name, path, target) for each in later if hasattr(each, "find_spec"))
        spec = next(filter(None, specs), None)
        if not spec or not spec.origin or not spec.has_location:
            return spec
        if own(spec.origin) != spec.origin:
            folders = spec.submodule_search_locations
            spec = spec_from_file_location(
                name, own(spec.origin), submodule_search_locations=folders and [*map(own, folders)]
            )
        if spec and TRACE:
            with open(f"{TRACE}.python", "ab") as trace:
                trace.write(os.fsencode(f"import: {spec.origin}\n"))
        return spec


def import_hidden_module() -> None:
    """Imports the module of the same name that this one hides, if there is one."""
    sys.path[:] = [folder for folder in sys.path if folder != os.path.dirname(__file__)]
    if PathFinder.find_spec(__name__):
        del sys.modules[__name__]
        import_module(__name__)


import_hidden_module()
if OWN:
    sys.path[:] = map(own, sys.path)
    sys.meta_path.insert(0, OwnCode())
