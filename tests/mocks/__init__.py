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
import shutil
import subprocess
import time
from pathlib import Path

from harness import ROOT

HERE = Path(__file__).parent
GIB = 1 << 30


def compile_library(project, source, *options, declared_in=None, only=""):
    """Builds it once for all tests. Symbols that a header binds and it lacks only fail."""
    text = (HERE / source).read_text()
    header = (ROOT / declared_in).read_text() if declared_in else ""
    bound = re.findall(rf'^\s+X\(\w+, "({only}\w+)"', header, re.MULTILINE)
    options += tuple(f"-Wl,--defsym={name}=unsupported" for name in bound if f"{name}(" not in text)
    headers = [*HERE.glob("*.h"), *(ROOT / "device/test_kernels").glob("*.h")]
    inputs = [text, header, *options, *(path.read_text() for path in sorted(headers))]
    digest = hashlib.sha256("".join(inputs).encode()).hexdigest()[:16]
    library = Path(project.program).parent / "mocks" / f"{Path(source).stem}-{digest}.so"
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
        self.preload(self.install("system.so", "system.c"))
        for name in [name for name in project.variables if "_VISIBLE_" in name]:
            del project.variables[name]
        for name, value in {"count": count, **properties}.items():
            write(self.folder / name, value)

    def __getitem__(self, index):
        return self.devices[index]

    def export(self, **variables):
        self.variables.update(variables)
        self.project.variables.update(variables)

    def install(self, name, source, *options, **symbols):
        library = compile_library(self.project, source, *options, **symbols)
        (self.folder / name).symlink_to(library)
        return self.folder / name

    def preload(self, library):
        self.export(LD_PRELOAD=f"{self.variables.get('LD_PRELOAD', '')} {library}".strip())

    def file(self, path, content=""):
        """Puts a file under /sys or /dev, where gridci sees none of the real host's devices."""
        write(self.root / path.lstrip("/"), content)
        return self.root / path.lstrip("/")

    def pci(self, bus, **numbers):
        for name, number in numbers.items():
            path = self.file(f"/sys/bus/pci/devices/{bus}/{name}", hex(number))
        return path.parent

    def meeting(self, count, words):
        """Suites that each note some words, and pass only if all of them run at once."""
        seen = self.folder / "seen"
        wait = f'until [ "$(wc -l <{seen})" -ge {count} ]; do sleep 0.01; done'
        script = f'echo "{words}" >>{seen}; {wait}'
        return [{"name": f"t{i}", "run": script, "timeout": 60} for i in range(count)]

    def seen(self):
        return sorted((self.folder / "seen").read_text().splitlines())

    def hangs(self):
        """Whether a call has reached the place that the property `hang` names."""
        return any(line.startswith("hang") for line in self.log())

    def largest_allocation(self):
        return max(int(line.split()[2]) for line in self.log() if line.startswith("allocate"))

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

    def kernel_log(self, *lines):
        now = int(time.monotonic() * 1e6)
        self.file("/dev/kmsg", "\n".join(f"4,{i},{now},-;{line}" for i, line in enumerate(lines)))

    def meeting(self, count, words=None):
        return super().meeting(count, words or f"$({self.work} | cut -d' ' -f2-)")


class Amd(Machine):
    """Up to ROCm 6 the runtime has a compiler in it; from 6 there is one beside it."""

    def __init__(self, project, count=1, rocm=6):
        super().__init__(project, count, name="AMD Instinct MI250X", memory=64 * GIB)
        both = [f"-DRUNTIME={rocm}", *["-DCOMPILER"] * (rocm < 7)]
        only = "hip" if rocm < 7 else "hip(?!rtc)"
        header = "device/hip/api.h"
        self.install(f"libamdhip64.so.{rocm}", "hip.c", *both, declared_in=header, only=only)
        if rocm > 5:
            self.install(f"libhiprtc.so.{rocm}", "hip.c", "-DCOMPILER", declared_in=header)
        self.file("/dev/kfd")
        nodes = "/sys/class/kfd/kfd/topology/nodes"
        self.file(f"{nodes}/0/properties", "cpu_cores_count 64\ngfx_target_version 0")
        for index, device in enumerate(self.devices):
            self.file(
                f"{nodes}/{index + 9}/properties",
                f"gfx_target_version 90010\nlocation_id {0x1A + index << 8}\ndomain 0\n"
                f"unique_id {0xABC000 + index}",
            )
            self.file(f"/sys/bus/pci/devices/{device.bus}/ras/umc_err_count", "ue: 0\nce: 2")


class Intel(Machine):
    def __init__(self, project, count=1):
        super().__init__(project, count, name="Intel(R) Arc(TM) B580 Graphics", memory=12 * GIB)
        self.install("libOpenCL.so.1", "opencl.c", declared_in="device/opencl/api.h")
        self.file("/dev/dri/renderD128")
        self.pci("0000:00:00.0", vendor=0x8086, **{"class": 0x060000})
        for device in self.devices:
            self.pci(device.bus, vendor=0x8086, **{"class": 0x030000})


class Tpu(Machine):
    IDENTITIES = {"v3": 0x27, "v4": 0x5E, "v6e": 0x6F, "7x": 0x76}

    def __init__(self, project, count=1, generation="v6e"):
        super().__init__(project, count)
        self.pci("0000:00:04.0", vendor=0x1AE0, device=0x42)  # the network card
        self.nodes = []
        identity = {
            "vendor": 0x1AE0,
            "device": self.IDENTITIES[generation],
            "subsystem_device": 0x4F,
        }
        for index, device in enumerate(self.devices):
            folder = self.pci(device.bus, **identity)
            if generation == "7x":
                self.pci(f"{device.bus[:-1]}1", **identity)
            if generation in ("v3", "v4"):
                (folder / f"accel/accel{index}").mkdir(parents=True)
                self.nodes.append(self.file(f"/dev/accel{index}"))
            else:
                (folder / "iommu_group").symlink_to(f"../../kernel/iommu_groups/{10 + index}")
                self.nodes.append(self.file(f"/dev/vfio/{10 + index}"))


class Apple(Machine):
    """The loader takes a library that it has already for any that is asked for by that name."""

    def __init__(self, project, name="Apple M2 Pro"):
        super().__init__(project, 1, name=name, memory=16 * GIB)
        framework = "-Wl,-soname,/System/Library/Frameworks/Metal.framework/Metal"
        self.preload(self.install("Metal", "metal.c", framework))


class Clock(Properties):
    """gridci's clock, for tests of deadlines that hold on a machine of any speed.

    What gridci runs can call `elapse SECONDS`, which returns once they have passed for gridci, or
    write the number to the file $SKIP, which does not wait. So a deadline can be too long for
    anything to reach by being slow, and the test that is to hang says when it has got that far.
    A stopped clock moves in no other way, not even for the grace before a SIGKILL.
    Make it after any Machine.
    """

    def __init__(self, project, stopped=False):
        super().__init__(project.folder.with_name(f"{project.folder.name}-clock"))
        self.set(stopped=int(stopped))
        self.library = shutil.copy(compile_library(project, "clock.c"), self.folder)
        shutil.copy(HERE / "elapse", self.folder)
        variables = project.variables
        variables["LD_PRELOAD"] = f"{variables.get('LD_PRELOAD', '')} {self.library}".strip()
        variables.update(PATH=f"{self.folder}:{variables['PATH']}", SKIP=str(self.folder / "skip"))


class Report:
    """What `gridci health --json` says."""

    def __init__(self, document):
        self.document = document
        self.verdict = document["verdict"]
        self.devices = document["devices"]
        self.checks = document["checks"]
        self.troubles = {
            (check["name"], check.get("device")): check["status"]
            for check in self.checks
            if check["status"] in ("warn", "fail")
        }
        for check in self.checks:
            assert check["detail"] and bool(check.get("advice")) == (check["status"] != "pass")

    def named(self, name, status=None):
        return [
            check
            for check in self.checks
            if name in (None, check["name"]) and status in (None, check["status"])
        ]

    def detail(self, name):
        return self.named(name)[0]["detail"]


def health(project, *arguments, **options):
    return Report(project.json("health", *arguments, **options))
