#include "runners/suites/native/program.h"

#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"
#include "base/unicode.h"
#include "runners/engine/helper.h"

bool program_take_arguments(struct suite_run *suite, const struct strings *words,
                            struct program *program, struct error *error)
{
    program->seed = suite->seed;
    if (!program->framework->take_arguments(suite->arena, words, program, error))
        return false;
    if (program->seed)
        suite_use_seed(suite);
    return true;
}

struct strings program_command(struct arena *arena, const struct program *program)
{
    struct strings words = {0};
    array_append(arena, &words, &program->wrapper);
    array_push(arena, &words, program->path);
    array_append(arena, &words, &program->arguments);
    return words;
}

struct xml_element *program_read_xml(struct arena *arena, const char *path)
{
    SCOPED_BUFFER(raw);
    SCOPED_BUFFER(text);
    struct error error;
    if (!file_read(path, XML_SIZE_LIMIT, &raw, &error))
        return NULL;
    unicode_add_printable(&text, buffer_text(&raw), raw.length);
    return xml_parse(arena, buffer_text(&text), text.length, path, &error);
}

static void read_answer(struct suite_run *suite, struct program *program, struct helper *helper,
                        const char *path)
{
    SCOPED_ARENA(scratch);
    struct attempt *attempt = &helper->attempt;
    const struct xml_element *root =
        attempt->outcome == OUTCOME_PASSED ? program_read_xml(&scratch, path) : NULL;
    if (root) {
        program->framework->read_list(suite->arena, root, program);
    } else if (attempt->outcome == OUTCOME_PASSED) {
        struct capture output = {0};
        capture_add(&output, helper->output, strlen(helper->output));
        attempt->outcome = OUTCOME_FAILED;
        attempt->message = arena_format(&scratch,
                                        "it did not list its cases as a %s program does; "
                                        "a `programs` suite, or --as run, takes it as one test",
                                        program->framework->name);
        suite_complete(suite, attempt, program->name, &output);
        capture_release(&output);
    } else if (attempt->message) {
        attempt->message = arena_format(suite->arena, "listing its cases: %s", attempt->message);
    }
    program->listing = *attempt;
}

bool programs_list(struct suite_run *suite, const struct programs *programs, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *folder = suite_make_folder(suite, &scratch, error);
    if (!folder)
        return false;
    struct helpers helpers = {0};
    struct strings paths = {0};
    array_each (each, programs) {
        const struct program *program = *each;
        const char *path = arena_format(&scratch, "%s/%zu.xml", folder, paths.count);
        struct strings words = program_command(&scratch, program);
        array_append(&scratch, &words, &program->selectors);
        program->framework->ask_for_list(&scratch, path, &words);
        struct helper *helper = arena_new(&scratch, struct helper);
        *helper = (struct helper){program->name,
                                  .command = {words.items, program->environment, program->folder}};
        array_push(&scratch, &helpers, helper);
        array_push(&scratch, &paths, path);
    }
    helpers_run(suite, &helpers);
    for (size_t i = 0; i < helpers.count; i++)
        read_answer(suite, programs->items[i], helpers.items[i], paths.items[i]);
    file_remove_tree(folder);
    return true;
}

void program_assign(struct native_case *native, struct job *job)
{
    job->detail = native;
    job->program = native->program;
    /* A case that runs alone is also blamed for what its process does before and after it. */
    job->feeding = native->is_ambiguous || job->settings->isolate ? FEED_ONE : FEED_BATCH;
}

/* A relative path is from wherever the compiler ran: most likely the program's folder, or above. */
static const char *find_source(struct arena *arena, const struct program *program,
                               const char *suite_folder, const char *file)
{
    if (*file == '/' || file_exists(path_join(arena, suite_folder, file)))
        return file;
    for (const char *folder = path_folder(arena, program->path); strlen(folder) > 1;
         folder = path_folder(arena, folder)) {
        char real[PATH_MAX];
        if (realpath(path_join(arena, folder, file), real))
            return arena_string(arena, real);
    }
    return file;
}

void program_place_test(const struct program *program, struct job *job, const char *file, int line)
{
    if (!file)
        return;
    SCOPED_ARENA(scratch);
    const char *folder = job->suite->suite->folder;
    const char *prefix = arena_format(&scratch, "%s/", folder);
    file = find_source(&scratch, program, folder, file);
    file += text_starts_with(file, prefix) ? strlen(prefix) : 0;
    job->file = arena_string(job->suite->arena, file);
    job->line = line;
}
