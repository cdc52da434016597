/* Reads `setup`, `activate`, `checks`, `teardown`, and the steps of a build. */
#include "base/text.h"
#include "base/unicode.h"
#include "matrix/expr/field.h"
#include "matrix/project/reader.h"
#include "matrix/project/spec.h"

/* Not the `timeout` setting: that one is for a test, and an install takes far longer. */
enum { BUILD_TIMEOUT = 3 * 60 * 60, SETUP_TIMEOUT = 60 * 60, CHECK_TIMEOUT = 10 * 60 };
enum { MOST_RETRIES = 20, NAME_WIDTH = 60 };

static const char *name_from_script(struct arena *arena, const char *script)
{
    char *name = text_trim(arena, script);
    name[strcspn(name, "\r\n")] = '\0';
    size_t length = unicode_fit(name, NAME_WIDTH);
    return name[length] ? arena_format(arena, "%.*s...", (int)length, name) : name;
}

static bool read_step(struct reader *reader, const struct value *written, struct step step,
                      struct steps *steps)
{
    struct arena *arena = reader->arena;
    struct error *error = reader->error;
    if (!spec_check(arena, written, &step_spec, NULL, error))
        return false;
    if (!field_is_given(value_get(written, "run")))
        return error_at(error, written->at, "a step needs a command in 'run'");

    const struct value *entry = reader_evaluate(reader, variables_defer(reader, written), NULL);
    int blame = (int)step.blame;
    if (!entry || !reader_folder(reader, entry, &step.working_directory, &step.folder) ||
        !field_text(arena, value_get(entry, "run"), "run", &step.script, error) ||
        !field_text(arena, value_get(entry, "name"), "name", &step.name, error) ||
        !field_duration(arena, value_get(entry, "timeout"), "timeout", &step.timeout, error) ||
        !field_count(arena, value_get(entry, "retries"), "retries", 0, MOST_RETRIES, &step.retries,
                     error) ||
        !field_choice(arena, value_get(entry, "blame"), "blame", blame_names, &blame, error) ||
        !field_variables(arena, value_get(entry, "env"), "env", &step.env, error))
        return false;
    if (!step.script)
        return true; /* its expression gives nothing for this cell */

    step.blame = (enum blame)blame;
    /* From the script as written, as an expression in it may have put in a secret. */
    if (!step.name)
        step.name = name_from_script(arena, value_get(written, "run")->text);
    array_push(arena, steps, step);
    return true;
}

bool step_read_build(struct reader *reader, const struct value *entry)
{
    struct step defaults = {.timeout = BUILD_TIMEOUT, .blame = BLAME_CODE};
    return read_step(reader, entry, defaults, reader->steps);
}

bool step_read_setup(struct reader *reader, const struct value *entry)
{
    struct step defaults = {.timeout = SETUP_TIMEOUT, .blame = BLAME_CODE};
    return read_step(reader, entry, defaults, &reader->cell->setup);
}

bool step_read_check(struct reader *reader, const struct value *entry)
{
    struct step defaults = {.timeout = CHECK_TIMEOUT, .blame = BLAME_MACHINE};
    return read_step(reader, entry, defaults, &reader->cell->checks);
}

bool step_read_teardown(struct reader *reader, const struct value *entry)
{
    struct step defaults = {.timeout = CHECK_TIMEOUT, .blame = BLAME_CODE};
    return read_step(reader, entry, defaults, &reader->cell->teardown);
}

bool step_read_activate(struct reader *reader, const struct value *map, struct step *step)
{
    *step =
        (struct step){.name = "activate", .folder = reader->cell->folder, .timeout = CHECK_TIMEOUT};
    return field_text(reader->arena, value_get(map, "activate"), "activate", &step->script,
                      reader->error);
}
