"""gridci-runner's sources, compiled for macOS with zig's copy of its headers."""

import os
import re
import shutil
import subprocess

import pytest
from harness import ROOT

pytestmark = pytest.mark.integration

# They are the same on every system, unlike the rest of /usr/include.
HEADERS = ["yaml.h", "jansson.h", "jansson_config.h", "expat.h", "expat_external.h", "sha2.h"]


def test_the_runner_lacks_only_its_libraries_on_macos(build, tmp_path):
    zig = subprocess.check_output([ROOT / "scripts/tool", "zig"], text=True).strip()
    includes = "".join(f"#include <{name}>\n" for name in HEADERS)
    for path in subprocess.check_output(
        ["cc", "-M", "-xc", "-"], input=includes, text=True
    ).split():
        if os.path.basename(path) in HEADERS:
            shutil.copy(path, tmp_path)

    settings = {
        "SYSTEM": "darwin",
        "BUILD": tmp_path,
        "CC": f"{zig} cc -target aarch64-macos",
        "CPPFLAGS": f"-isystem {tmp_path}",
        "CFLAGS": "-O0 -g0 -fno-sanitize=undefined -Werror",
        "BASE_LIBS": "",
        "SYSTEM_LIBS_darwin": "",  # zig has no copy of libiconv
    }
    arguments = [f"{name}={value}" for name, value in settings.items()]
    process = subprocess.run(
        ["make", "-skj2", "-C", ROOT, *arguments, tmp_path / "gridci-runner"],
        env={"PATH": os.environ["PATH"], "ZIG_GLOBAL_CACHE_DIR": build / "tools/zig-cache"},
        capture_output=True,
        text=True,
    )
    errors = re.findall(
        r"error: (?:undefined symbol: _(yaml_|json_|XML_|SHA256|iconv))?", process.stderr
    )
    assert set(errors) == {"yaml_", "json_", "XML_", "SHA256", "iconv"}, process.stderr
