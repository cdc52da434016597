/* Finds the tests that a repository has, and what they need installed. */
#include <regex.h>

#include "base/data/document.h"
#include "base/glob.h"
#include "base/path.h"
#include "orchestrator/init/detect.h"

#define CMAKE_LISTS "CMakeLists.txt"
#define ENABLES_CTEST "^[^#]*(enable_testing|include *\\( *CTest)"

/* Of the signs for one blank, the first that is present fills it. */
struct sign {
    const char *blank;
    const char *files;   /* a pattern, which some file must match */
    const char *line;    /* a regular expression that the file must match, or NULL */
    const char *filling; /* or NULL, for the first group of `line` */
    const char *finding; /* if it is a sign of tests */
};

static const struct sign signs[] = {
    /* pytest heeds testpaths only when it is given no folder. */
    {"PYTEST", "pyproject.toml", "^testpaths", "\"\"", "pytest tests"},
    {"PYTEST", "*.ini", "^testpaths", "\"\"", "pytest tests"},
    {"PYTEST", "setup.cfg", "^testpaths", "\"\"", "pytest tests"},
    {"PYTEST", "tests/**/test_*.py", NULL, "tests", "pytest tests"},
    {"PYTEST", "tests/**/*_test.py", NULL, "tests", "pytest tests"},
    {"PYTEST", "test/**/test_*.py", NULL, "test", "pytest tests"},
    {"PYTEST", "pytest.ini", NULL, ".", "pytest tests"},
    {"PYTEST", "pyproject.toml", "^\\[tool\\.pytest", ".", "pytest tests"},
    {"PYTEST", "conftest.py", NULL, ".", "pytest tests"},
    {"PYTEST", "test_*.py", NULL, ".", "pytest tests"},
    {"PYTEST", "*/test*/test_*.py", NULL, ".", "pytest tests"},
    {"REQUIREMENTS", "requirements-dev.txt", NULL, " -r requirements-dev.txt"},
    {"REQUIREMENTS", "requirements.txt", NULL, " -r requirements.txt"},
    {"PACKAGE", "pyproject.toml", "^\\[project\\]", " -e ."},
    {"PACKAGE", "setup.py", NULL, " -e ."},
    {"EXTRA", "pyproject.toml", "^(tests?|testing) *= *\\["},
    {"EXTRA", "pyproject.toml", "^(dev) *= *\\["},

    {"CTEST", CMAKE_LISTS, ENABLES_CTEST, "build", "CMake tests"},
    {"CTEST", "tests/" CMAKE_LISTS, ENABLES_CTEST, "build/tests", "CMake tests"},
    {"CTEST", "test/" CMAKE_LISTS, ENABLES_CTEST, "build/test", "CMake tests"},
    {"CMAKE_SWITCH", CMAKE_LISTS,
     "option *\\( *([a-z0-9_]*(build|enable|with)_(unit_?)?test(s|ing)?)([ )]|$)"},
    {"LIBRARIES", CMAKE_LISTS, "find_package *\\( *GTest", " libgtest-dev libgmock-dev"},
    {"LIBRARIES", "test*/" CMAKE_LISTS, "find_package *\\( *GTest", " libgtest-dev libgmock-dev"},

    {"KERNELS", "tests/*_test.c", "gridci\\.h", "tests/*_test.c", "kernel tests"},
    {"KERNELS", "test/*_test.c", "gridci\\.h", "test/*_test.c", "kernel tests"},
    {"KERNELS", "*_test.c", "gridci\\.h", "./*_test.c", "kernel tests"},
};

/* The first of these that is present counts, and only where no other sign has found tests. */
static const struct sign last_resorts[] = {
    {"CMAKE", CMAKE_LISTS, "gtest", "yes", "GoogleTest programs"},
    {"CMAKE", "test*/" CMAKE_LISTS, "gtest", "yes", "GoogleTest programs"},
    {"CTEST", CMAKE_LISTS, NULL, "build", "a CMake project"},
    {"MAKE", "Makefile", "^(test|check) *:", NULL, "a Makefile with a target for tests"},
};

/* What the file gives for the sign's blank, or NULL. */
static const char *read_sign(struct arena *arena, const char *path, const struct sign *sign)
{
    SCOPED_BUFFER(text);
    regex_t line;
    regmatch_t groups[2];
    if (!sign->line)
        return sign->filling;
    if (!document_read_text(path, &text, &(struct error){0}) ||
        regcomp(&line, sign->line, REG_EXTENDED | REG_ICASE | REG_NEWLINE) != 0)
        return NULL;
    bool found = regexec(&line, buffer_text(&text), COUNT_OF(groups), groups, 0) == 0;
    regfree(&line);
    if (!found || sign->filling)
        return found ? sign->filling : NULL;
    return arena_copy(arena, buffer_text(&text) + groups[1].rm_so,
                      (size_t)(groups[1].rm_eo - groups[1].rm_so));
}

static void look_for(struct arena *arena, const char *folder, const struct sign *sign,
                     struct value *blanks, struct strings *findings)
{
    if (value_get(blanks, sign->blank))
        return;
    struct strings paths = {0};
    glob_paths(arena, folder, sign->files, false, &paths);
    const char *filling = NULL;
    for (size_t i = 0; i < paths.count && !filling; i++)
        filling = read_sign(arena, path_join(arena, folder, paths.items[i]), sign);
    value_put_text(arena, blanks, sign->blank, filling);
    if (filling && sign->finding)
        array_push(arena, findings, sign->finding);
}

void survey_tests(struct arena *arena, const char *folder, struct value *blanks,
                  struct strings *findings)
{
    size_t before = findings->count;
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        look_for(arena, folder, &signs[i], blanks, findings);
    for (size_t i = 0; i < COUNT_OF(last_resorts) && findings->count == before; i++)
        look_for(arena, folder, &last_resorts[i], blanks, findings);
    if (value_get(blanks, "CTEST"))
        value_put_text(arena, blanks, "CMAKE", "yes");
    if (findings->count == before) {
        value_put_text(arena, blanks, "NO_TESTS", "yes");
        array_push(arena, findings, "no tests; name them under suites in the project file");
    }
}
