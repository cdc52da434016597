/* Finds the tests that a repository has, and what they need installed. */
#include <regex.h>

#include "base/data/document.h"
#include "base/glob.h"
#include "base/path.h"
#include "orchestrator/init/detect.h"

#define CMAKE_LISTS "CMakeLists.txt"
#define ENABLES_CTEST "^[^#]*(enable_testing|include *\\( *CTest)"
#define LOAD_TESTS "^def load_tests\\("

/* A placeholder is filled by the first of its clues that is found. */
struct clue {
    const char *placeholder;
    const char *files;   /* a pattern, which some file must match */
    const char *line;    /* a regular expression that the file must match, or NULL */
    const char *text;    /* or NULL, for the first group of `line` */
    const char *finding; /* set if the clue shows that there are tests */
};

static const struct clue clues[] = {
    /* pytest uses testpaths only when it is given no folder. */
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
    {"UNITTEST", "tests/test_*.py", LOAD_TESTS, "tests/test_*.py", "tests that only unittest runs"},
    {"UNITTEST", "test/test_*.py", LOAD_TESTS, "test/test_*.py", "tests that only unittest runs"},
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

/* Only if no other clue has found tests, the first of these that is found counts. */
static const struct clue fallback_clues[] = {
    {"CMAKE", CMAKE_LISTS, "gtest", "yes", "GoogleTest programs"},
    {"CMAKE", "test*/" CMAKE_LISTS, "gtest", "yes", "GoogleTest programs"},
    {"CTEST", CMAKE_LISTS, NULL, "build", "a CMake project"},
    {"MAKE", "Makefile", "^(test|check) *:", NULL, "a Makefile with a target for tests"},
};

/* What the file gives for the clue's placeholder, or NULL. */
static const char *read_clue(struct arena *arena, const char *path, const struct clue *clue)
{
    SCOPED_BUFFER(text);
    regex_t line;
    regmatch_t groups[2];
    if (!clue->line)
        return clue->text;
    if (!document_read_text(path, &text, &(struct error){0}) ||
        regcomp(&line, clue->line, REG_EXTENDED | REG_ICASE | REG_NEWLINE) != 0)
        return NULL;
    bool found = regexec(&line, buffer_text(&text), COUNT_OF(groups), groups, 0) == 0;
    regfree(&line);
    if (!found || clue->text)
        return found ? clue->text : NULL;
    return arena_copy(arena, buffer_text(&text) + groups[1].rm_so,
                      (size_t)(groups[1].rm_eo - groups[1].rm_so));
}

static void look_for(struct arena *arena, const char *folder, const struct clue *clue,
                     struct value *placeholders, struct strings *findings)
{
    if (value_get(placeholders, clue->placeholder))
        return;
    struct strings paths = {0};
    glob_paths(arena, folder, clue->files, false, &paths);
    const char *text = NULL;
    for (size_t i = 0; i < paths.count && !text; i++)
        text = read_clue(arena, path_join(arena, folder, paths.items[i]), clue);
    value_put_text(arena, placeholders, clue->placeholder, text);
    if (text && clue->finding)
        array_push(arena, findings, clue->finding);
}

void detect_tests(struct arena *arena, const char *folder, struct value *placeholders,
                  struct strings *findings)
{
    size_t before = findings->count;
    for (size_t i = 0; i < COUNT_OF(clues); i++)
        look_for(arena, folder, &clues[i], placeholders, findings);
    for (size_t i = 0; i < COUNT_OF(fallback_clues) && findings->count == before; i++)
        look_for(arena, folder, &fallback_clues[i], placeholders, findings);
    if (value_get(placeholders, "CTEST"))
        value_put_text(arena, placeholders, "CMAKE", "yes");
    if (findings->count == before) {
        value_put_text(arena, placeholders, "NO_TESTS", "yes");
        array_push(arena, findings, "no tests; name them under suites in the project file");
    }
}
