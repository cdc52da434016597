cmake_minimum_required(VERSION 3.20)
project(cases NONE)
enable_testing()
include(GoogleTest)

# The benchmark has built the program already, and CMake needs only to discover its cases.
add_executable(cases IMPORTED)
set_target_properties(cases PROPERTIES IMPORTED_LOCATION ${PROGRAM})
gtest_discover_tests(cases DISCOVERY_MODE PRE_TEST)
