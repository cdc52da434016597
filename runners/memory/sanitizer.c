#include "runners/memory/sanitizer.h"

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

#define PROGRAM "compute-sanitizer"
#define LINE_START "========= "

const char *sanitizer_find(struct arena *arena, const struct environment *environment,
                           const char *folder)
{
    const char *path = environment_find_program(arena, environment, folder, PROGRAM);
    const char *home = environment_get(environment, "CUDA_HOME");
    path = path ?: path_join(arena, home && *home ? home : "/usr/local/cuda", "bin/" PROGRAM);
    return file_is_program(path) ? path : NULL;
}

struct strings sanitizer_wrap(struct arena *arena, const char *path, const char *tool,
                              const char *const *arguments)
{
    /* Frameworks make calls that are meant to fail, and many tests never open the device. */
    static const char *const options[] = {
        "--report-api-errors=no",  "--require-cuda-init=no", "--target-processes=all",
        "--show-backtrace=device", "--print-limit=10",       "--quiet",
        "--check-exit-code=no",
    };
    struct strings command = {0};
    array_push(arena, &command, path);
    array_push(arena, &command, arena_format(arena, "--tool=%s", tool));
    array_push(arena, &command, arena_format(arena, "--error-exitcode=%d", SANITIZER_FOUND_STATUS));
    for (size_t i = 0; i < COUNT_OF(options); i++)
        array_push(arena, &command, options[i]);
    while (*arguments)
        array_push(arena, &command, *arguments++);
    return command;
}

static bool starts_with_any(const char *text, const char *const *starts)
{
    while (*starts && !text_starts_with(text, *starts))
        starts++;
    return *starts;
}

static struct sanitizer_finding classify(struct arena *arena, const char *line, const char *next)
{
    static const char *const findings[] = {
        "Invalid ",    "Misaligned ",   "Out-of-range ", "Illegal ",       "Potential ", "Use-",
        "Error: Race", "Warning: Race", "Race reported", "Stack overflow", NULL,
    };
    static const char *const refusals[] = {"Error: Device not supported", "Internal Sanitizer",
                                           "Error: Failed to initialize", NULL};
    /* A test may print a similar banner, so a finding must also have the tool's second line. */
    bool goes_on = next && text_starts_with(next, LINE_START " ");
    bool is_refusal = starts_with_any(line, refusals);
    if (!is_refusal && !(goes_on && starts_with_any(line, findings)))
        return (struct sanitizer_finding){0};
    line = text_trim(arena, line);
    if (goes_on)
        line = arena_format(arena, "%s %s", line, text_trim(arena, next + strlen(LINE_START)));
    return (struct sanitizer_finding){line, is_refusal};
}

struct sanitizer_finding sanitizer_read(struct arena *arena, struct capture *output)
{
    struct capture_ends ends = capture_ends(output, CAPTURE_END_SIZE);
    const char *parts[] = {arena_copy(arena, ends.head, ends.head_length),
                           arena_copy(arena, ends.tail, ends.tail_length)};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        struct strings lines = text_split(arena, parts[i], "\n");
        for (const char *const *line = lines.items; line && *line; line++) {
            /* It may follow a line that the test has not ended. */
            const char *start = strstr(*line, LINE_START);
            if (!start || (start > *line && start[-1] == '='))
                continue;
            struct sanitizer_finding finding = classify(arena, start + strlen(LINE_START), line[1]);
            if (finding.text)
                return finding;
        }
    }
    return (struct sanitizer_finding){0};
}
