"""Machines with devices that do not exist, for gridci to load as it loads a vendor's libraries.

    machine = Nvidia(project, count=4)       # from now on the project's commands see four H100s
    machine[2].set(wrong_answers=1)          # at any time, also while programs are running
    machine[2].heal()

A machine is a folder. Its libraries read each property from a file at the moment that they need
it, first the device's own and then the machine's; the C files beside this one list them. All that
a process needs in order to see the machine is in `machine.variables`.
"""

import hashlib
import os
import re
import shlex
import subprocess
from pathlib import Path

from harness import ROOT

HERE = Path(__file__).parent
GIB = 1 << 30


def compile_library(project, source, *options, declared_in=None):
    """Builds it once for all tests. Symbols that a header binds and it lacks only fail."""
    text = (HERE / source).read_text()
    header = (ROOT / declared_in).read_text() if declared_in else ""
    bound = re.findall(r'^\s+X\(\w+, "(\w+)"', header, re.MULTILINE)
    options += tuple(f"-Wl,--defsym={name}=unsupported" for name in bound if name not in text)
    headers = [*HERE.glob("*.h"), *(ROOT / "device/rig").glob("*.h")]
    inputs = [text, header, *options, *(path.read_text() for path in sorted(headers))]
    digest = hashlib.sha256("".join(inputs).encode()).hexdigest()[:16]
    library = Path(project.program).parent / "stand_ins" / f"{Path(source).stem}-{digest}.so"
    if not library.exists():
        library.parent.mkdir(exist_ok=True)
        draft = library.with_suffix(f".{os.getpid()}")
        command = ["cc", "-O2", "-shared", "-fPIC", "-D_GNU_SOURCE", f"-I{ROOT}", *options]
        subprocess.run([*command, "-o", draft, HERE / source], check=True)
        draft.rename(library)
    return library


def write(path, content):
    """In one step, as a library may be reading it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}")
    draft.write_text(f"{content}\n")
    draft.rename(path)


class Properties:
    def __init__(self, folder):
        self.folder = folder
        self.changed = set()
        folder.mkdir(parents=True, exist_ok=True)

    def set(self, **properties):
        """A value of None takes the property away."""
        for name, value in properties.items():
            self.changed.add(name)
            if value is None:
                (self.folder / name).unlink(missing_ok=True)
            else:
                write(self.folder / name, value)

    def heal(self):
        """Undoes every `set`."""
        self.set(**dict.fromkeys(self.changed))

    def command(self, **properties):
        """A shell command that sets them, for a test to break its machine midway."""
        self.changed.update(properties)
        folder = shlex.quote(str(self.folder))
        return "; ".join(f"echo {value} >>{folder}/{name}" for name, value in properties.items())


class Device(Properties):
    def __init__(self, machine, index):
        super().__init__(machine.folder / str(index))
        self.uuid = f"GPU-{index:02x}111111-1111-1111-1111-111111111111"
        self.bus = f"0000:{0x1A + index:02x}:00.0"

    def xid(self, number):
        """Sends an event to those who are listening now."""
        with (self.folder / "xid").open("a") as events:
            print(number, file=events)


class Machine(Properties):
    """A host with no devices."""

    def __init__(self, project, count=0, **properties):
        super().__init__(project.folder.with_name(f"{project.folder.name}-machine"))
        self.project = project
        self.root = self.folder / "root"
        self.devices = [Device(self, index) for index in range(count)]
        self.variables = {}
        self.export(LD_LIBRARY_PATH=str(self.folder))
        for name in [name for name in project.variables if "_VISIBLE_" in name]:
            del project.variables[name]
        for name, value in {"count": count, **properties}.items():
            write(self.folder / name, value)

    def __getitem__(self, index):
        return self.devices[index]

    def export(self, **variables):
        self.variables.update(variables)
        self.project.variables.update(variables)

    def install(self, name, source, *options, declared_in=None):
        library = compile_library(self.project, source, *options, declared_in=declared_in)
        (self.folder / name).symlink_to(library)
        return self.folder / name

    def preload(self, library):
        self.export(LD_PRELOAD=f"{self.variables.get('LD_PRELOAD', '')} {library}".strip())

    def file(self, path, content=""):
        """Puts a file under /sys or /dev, where gridci then sees only this machine's devices."""
        if not self.root.exists():
            self.preload(self.install("system.so", "system.c"))
        write(self.root / path.lstrip("/"), content)
        return self.root / path.lstrip("/")

    def log(self):
        """What the libraries were asked to do: lines such as "open 0" and "allocate 0 4096"."""
        path = self.folder / "log"
        return path.read_text().splitlines() if path.exists() else []


class Nvidia(Machine):
    """`machine.work` is a program for tests to run: it prints the numbers of the devices that it
    sees, and fails if one of them is lost or gives wrong answers."""

    def __init__(self, project, count=1, name="NVIDIA H100 80GB HBM3", memory=80 * GIB, nvml=True):
        super().__init__(project, count, name=name, memory=memory)
        self.install("libcuda.so.1", "cuda.c", declared_in="device/cuda/driver.h")
        if nvml:
            self.install("libnvidia-ml.so.1", "nvml.c")
        else:
            write(self.folder / "libnvidia-ml.so.1", "not a library")
        self.work = self.folder / "work"
        self.work.symlink_to(HERE / "work.sh")
