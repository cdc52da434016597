/* Recognises a command line that runs pytest. */
#include "base/path.h"
#include "base/text.h"
#include "runners/suites/pytest/session.h"

static const char *const pytests[] = {"pytest", "py.test", "pytest-3", "py.test-3", NULL};

/* Programs that run the rest of their command line once, passing on its input and variables. */
static const char *const launchers[] = {"env", "nice", "xvfb-run", "uvx", NULL};
static const char *const project_managers[] = {"uv",     "poetry", "pdm", "pixi",
                                               "pipenv", "hatch",  NULL};

static bool is_python(const char *program)
{
    const char *name = path_name(program);
    return text_starts_with(name, "python") || text_starts_with(name, "pypy");
}

/* How many of the words make up `pytest` or `python [OPTION...] -m pytest`; 0 for anything else. */
static size_t measure_call(const char *const *words)
{
    if (text_index(path_name(words[0]), pytests) >= 0)
        return 1;
    if (!is_python(words[0]))
        return 0;
    for (size_t i = 1; words[i] && words[i][0] == '-'; i++) {
        /* With -E or -I, Python would not look for the plugin where it is told to. */
        if (text_index(words[i], (const char *const[]){"-E", "-I", "-c", NULL}) >= 0)
            return 0;
        if (text_equal(words[i], "-mpytest"))
            return i + 1;
        if (text_equal(words[i], "-m"))
            return words[i + 1] && text_equal(words[i + 1], "pytest") ? i + 2 : 0;
        i += words[i + 1] && (text_equal(words[i], "-W") || text_equal(words[i], "-X"));
    }
    return 0;
}

/* The options of those programs that are followed by a value. */
static bool takes_value(const char *option)
{
    SCOPED_ARENA(scratch);
    static const char options[] =
        "-u --unset -C --chdir -n --adjustment --server-num -s --server-args -f --auth-file -e "
        "--error-file -w --wait --with --with-editable --with-requirements --from -p --python "
        "--extra --no-extra --group --no-group --only-group --package --project --directory "
        "--env-file --index --index-url --extra-index-url --default-index --index-strategy "
        "--resolution --prerelease --config-file --cache-dir --environment --manifest-path --venv";
    return text_index(option, text_split(&scratch, options, " ").items) >= 0;
}

/* How many of the words name a launcher, with its own options; 0 for any other program. */
static size_t measure_launcher(const char *const *words)
{
    const char *name = path_name(words[0]);
    bool is_manager =
        text_index(name, project_managers) >= 0 && words[1] && text_equal(words[1], "run");
    if (!is_manager && text_index(name, launchers) < 0)
        return 0;
    size_t count = 1 + is_manager;
    for (; words[count] &&
           (words[count][0] == '-' || (text_equal(name, "env") && strchr(words[count], '=')));
         count++) {
        /* With `env -i`, pytest would not load the plugin. */
        if (text_equal(name, "env") && text_equal(words[count], "-i"))
            return 0;
        count += words[count + 1] && takes_value(words[count]);
    }
    return count;
}

/* The same as measure_call, behind any launchers. Another program may start pytest many times. */
static size_t measure_launched_call(const char *const *words)
{
    size_t count = 0;
    for (size_t more; words[count] && (more = measure_launcher(words + count));)
        count += more;
    size_t call = words[count] ? measure_call(words + count) : 0;
    return call ? count + call : 0;
}

bool pytest_from_command(struct arena *arena, const struct strings *words, bool forced,
                         struct suite *suite)
{
    size_t length = measure_launched_call(words->items);
    if (!length && !forced)
        return false;
    for (size_t i = 0; i < words->count; i++)
        array_push(arena, !length || i < length ? &suite->command : &suite->subjects,
                   words->items[i]);
    return true;
}

struct strings pytest_command_of(struct arena *arena, const struct suite *suite)
{
    struct strings words = {0};
    array_append(arena, &words, &suite->command);
    if (!words.count)
        array_push(arena, &words, "pytest");
    array_append(arena, &words, &suite->subjects);
    return words;
}
