/* Finds the tests that a repository has. */
#include "base/file.h"
#include "base/glob.h"
#include "base/path.h"
#include "orchestrator/init/survey.h"

enum { LARGEST_FILE = 4 << 20 };

/* A file that fits `pattern`, and has `text` unless that is NULL, fills a blank. The first counts.
 */
static const struct sign {
    const char *blank;
    const char *pattern;
    const char *text;
    const char *filling;
    const char *finding;
} signs[] = {
    {"PYTEST", "tests/**/test_*.py", NULL, "tests", "pytest tests"},
    {"PYTEST", "test/**/test_*.py", NULL, "test", "pytest tests"},
    {"PYTEST", "pytest.ini", NULL, ".", "pytest tests"},
    {"PYTEST", "pyproject.toml", "[tool.pytest", ".", "pytest tests"},
    {"PYTEST", "conftest.py", NULL, ".", "pytest tests"},
    {"PYTEST", "test_*.py", NULL, ".", "pytest tests"},
    {"PYTEST", "*/test*/test_*.py", NULL, ".", "pytest tests"},
    {"PIP", "requirements-dev.txt", NULL, " -r requirements-dev.txt"},
    {"PIP", "requirements.txt", NULL, " -r requirements.txt"},
    {"PACKAGE", "pyproject.toml", "[project]", " -e ."},
    {"PACKAGE", "setup.py", NULL, " -e ."},
    {"CTEST", "CMakeLists.txt", "enable_testing", "build", "CMake tests"},
    {"CTEST", "CMakeLists.txt", "CTest", "build", "CMake tests"},
    {"CTEST", "CMakeLists.txt", "ENABLE_TESTING", "build", "CMake tests"},
    {"KERNELS", "tests/*_test.c", "gridci.h", "tests/*_test.c", "kernel tests"},
    /* These count only where nothing above has found tests. */
    {"CTEST", "CMakeLists.txt", NULL, "build", "a CMake project"},
    {"MAKE", "Makefile", "\ntest:", "make test", "a Makefile with a test target"},
};

enum { FIRST_LAST_RESORT = COUNT_OF(signs) - 2 };

static bool is_present(const char *folder, const struct sign *sign)
{
    SCOPED_ARENA(scratch);
    struct strings paths = {0};
    glob_paths(&scratch, folder, sign->pattern, false, &paths);
    array_each (path, &paths) {
        SCOPED_BUFFER(contents);
        buffer_add_byte(&contents, '\n');
        if (!sign->text || (file_read(path_join(&scratch, folder, *path), LARGEST_FILE, &contents,
                                      &(struct error){0}) &&
                            strstr(contents.bytes, sign->text)))
            return true;
    }
    return false;
}

void survey_tests(struct arena *arena, const char *folder, struct value *blanks,
                  struct strings *findings)
{
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(signs) && !(found && i >= FIRST_LAST_RESORT); i++) {
        const struct sign *sign = &signs[i];
        if (value_get(blanks, sign->blank) || !is_present(folder, sign))
            continue;
        value_put_text(arena, blanks, sign->blank, sign->filling);
        if (sign->finding)
            array_push(arena, findings, sign->finding);
        found = found || sign->finding;
    }
    if (!found) {
        value_put_text(arena, blanks, "NO_TESTS", "yes");
        array_push(arena, findings, "no tests; name them under suites in the project file");
    }
}
