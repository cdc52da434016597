# Stands in for a build's CTestTestfile.cmake, and records the variables that ctest runs with.
execute_process(COMMAND env -0 OUTPUT_FILE variables)
