import pytest
from native_programs import catch2_prefix, catch2_program, gtest_program  # noqa: F401


@pytest.fixture(autouse=True)
def ctest(need):
    return need("ctest")
