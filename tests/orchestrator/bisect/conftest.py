import pytest
from commits import Commits
from fake_github.fixtures import github  # noqa: F401


@pytest.fixture
def commits(project, need):
    need("git")
    return Commits(project)


@pytest.fixture
def outside(tmp_path_factory):
    """A folder that all commits share, as they do a machine."""
    return tmp_path_factory.mktemp("outside")
