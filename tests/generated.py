"""The files that gridci init writes, and a matrix to write them for."""

import yaml

TEST = ".github/workflows/gridci-test.yml"
NIGHTLY = ".github/workflows/gridci-nightly.yml"
RETRY = ".github/workflows/gridci-retry.yml"
GET = ".github/actions/gridci/action.yml"
PREPARE = ".github/actions/gridci-prepare/action.yml"
FILES = ["gridci.yml", TEST, NIGHTLY, RETRY, GET, PREPARE]

MATRIX = {
    "include": [
        {"alias": "h100", "python": "3.12", "runner": "gpu-a", "image": "nvidia/cuda:13"},
        {"alias": "h100", "python": "3.13", "runner": "gpu-a", "image": "nvidia/cuda:13"},
        {"alias": "mi350", "python": "3.12", "runner": ["amd", "big"], "image": "rocm/dev:7"},
        {"alias": "plain", "python": "3.12", "runner": "ubuntu-latest", "image": ""},
    ]
}


def load(project, name):
    return yaml.safe_load((project / name).read_text())
