import pytest
from fake_github.fixtures import github  # noqa: F401
from fake_github.user import User


@pytest.fixture
def user(project, github):  # noqa: F811
    return User(project, github)
