import os

import pytest
from fake_github.fixtures import github  # noqa: F401
from runner_host import Host


@pytest.fixture
def host(project, github):  # noqa: F811
    """A machine with no GPU."""
    host = Host(project.program, github, **project.variables)
    yield host
    host.close()


@pytest.fixture
def root():
    if os.geteuid() != 0:
        pytest.skip("needs root, to run jobs as another user")
