import pytest
from fake_github.fixtures import github  # noqa: F401
from nights import History


@pytest.fixture
def history(project):
    return History(project)
