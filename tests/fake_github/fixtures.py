import os

import pytest

from .server import FakeGitHub


@pytest.fixture
def github(project, tmp_path_factory):
    """A mock that `project` is pointed at.

    If FAKE_GITHUB_OPENAPI names GitHub's description of its API, every exchange must agree with it.
    """
    with FakeGitHub() as server:
        project.variables.update(server.variables, GH_CONFIG_DIR=tmp_path_factory.mktemp("gh"))
        yield server
    assert server.errors == []
    if "FAKE_GITHUB_OPENAPI" in os.environ:
        from . import openapi

        description = openapi.load(os.environ["FAKE_GITHUB_OPENAPI"])
        problems = list(description.problems(server.requests))
        assert not problems, "\n".join(problems)
