from native_programs import catch2_prefix, catch2_program, gtest_program  # noqa: F401
