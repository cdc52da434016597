#include "runners/suites/kernels/compile/build.h"

#include <stdlib.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/path.h"
#include "base/process/message.h"
#include "base/text.h"
#include "runners/engine/helper.h"
#include "runners/engine/shell.h"
#include "runners/suites/kernels/compile/cache.h"

/*
 * System headers are too many to read, so only their paths are hashed: a new one may hide an old.
 */
static void hash_system_headers(const struct kernel_source *source, struct hash *hash)
{
    SCOPED_ARENA(scratch);
    array_each (folder, &source->system)
        array_each (name, &source->includes.names)
            if (file_exists(path_join(&scratch, *folder, *name)))
                hash_add_text(hash, path_join(&scratch, *folder, *name));
}

static const char *make_key(struct build *build, struct error *error)
{
    struct kernel_source *source = &build->source;
    struct hash hash = build->hash;
    array_each (folder, &source->include)
        hash_add_text(&hash, *folder);
    for (const char *const *name = includes_variables; *name; name++) {
        const char *folders = getenv(*name);
        hash_add_text(&hash, folders ? folders : "");
    }
    if (!includes_find(&build->arena, source->path, &source->forced, &source->include,
                       &source->includes, error))
        return NULL;
    hash_system_headers(source, &hash);
    return cache_key(&build->arena, hash, &source->includes);
}

/* Advice for two causes that a compiler's messages do not make clear; otherwise "". */
static const char *advice_on(struct build *build, const char *compiler)
{
    array_each (file, &build->source.includes.files) {
        if (encoding_find_utf16(file->text, file->length))
            return arena_format(&build->arena, "; %s is UTF-16, and must be saved as UTF-8",
                                path_to_display(file->path));
    }
    const char *text = build->source.includes.files.items->text;
    bool lacks_host = text_starts_with(compiler, "NVRTC") || text_starts_with(compiler, "hiprtc");
    return lacks_host && strstr(text, "<<<") && !strstr(text, "__CUDACC_RTC__")
               ? "; without nvcc, host code such as a <<<launch>>> must be within #ifndef "
                 "__CUDACC_RTC__"
               : "";
}

/* If the source is at fault, the compiler's messages are already in the output. */
static bool compile_and_store(struct build *build, const char *key, struct compiled *output,
                              struct error *error)
{
    struct timespec started;
    clock_gettime(CLOCK_REALTIME, &started);
    if (!build->compile(build, output, error))
        return outcome_of_error(error) == OUTCOME_FAILED &&
               error_set(error, STATUS_FAILED, "%s does not compile%s",
                         path_to_display(build->source.path), advice_on(build, output->compiler));

    /* A file may have been saved meanwhile. */
    struct error ignored;
    const char *key_now = make_key(build, &ignored);
    bool knows_inputs = output->inputs.count || !build->source.includes.incomplete;
    if (key_now && text_equal(key_now, key) && knows_inputs)
        cache_store(value_get_text(build->request, "cache", ""), key, output, started);
    return true;
}

const char *build_produce(struct build *build, const char *compiler, struct error *error)
{
    struct compiled output = {&build->arena, .compiler = compiler};
    const char *key = make_key(build, error);
    if (!key)
        return NULL;
    bool fresh = !cache_fetch(value_get_text(build->request, "cache", ""), key, &output);
    const char *binary = path_join(&build->arena, build->scratch, "binary");
    bool written = (!fresh || compile_and_store(build, key, &output, error)) &&
                   file_write(binary, output.bytes.bytes, output.bytes.length, error);
    buffer_release(&output.bytes);
    if (!written)
        return NULL;

    struct value *message = value_map(&build->arena);
    value_put_text(&build->arena, message, "binary", binary);
    value_put_text(&build->arena, message, "compiler", output.compiler);
    value_put_text(&build->arena, message, "note", output.note);
    value_put_flag(&build->arena, message, "fresh", fresh);
    message_send(message);
    return binary;
}

bool build_serve(bool (*work)(struct build *build, struct error *error), struct error *error)
{
    struct build build = {.scratch = getenv("TMPDIR"), .hash = hash_start()};
    build.request = message_receive(&build.arena);
    build.source.include = value_get_strings(&build.arena, build.request, "include");
    bool asked = build.request && build.scratch;
    if (asked && work(&build, error))
        helper_report(OUTCOME_PASSED, NULL);
    else if (asked)
        helper_report(outcome_of_error(error), error->message);
    arena_release(&build.arena);
    return asked || error_set(error, STATUS_USAGE, "no request came");
}
