#include "runners/suites/native/finding.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/text.h"
#include "base/unicode.h"

enum { LONGEST_PARAGRAPH = 4096, LONGEST_PLACE = 4096, MESSAGE_COLUMNS = 240 };

/* CUDA's runtime, its driver and HIP number their errors alike. */
static enum outcome outcome_of_status(long status)
{
    enum { OUT_OF_MEMORY = 2, ILLEGAL_ADDRESS = 700, ASSERT = 710 };
    enum { STACK_ERROR = 714, LAUNCH_FAILURE = 719 }; /* and other faults between them */
    if (status == OUT_OF_MEMORY)
        return OUTCOME_OUT_OF_MEMORY;
    bool fault = status == ILLEGAL_ADDRESS || status == ASSERT ||
                 (status >= STACK_ERROR && status <= LAUNCH_FAILURE);
    return fault ? OUTCOME_DEVICE_FAULT : OUTCOME_FAILED;
}

/* EXPECT_EQ(cudaFree(p), cudaSuccess) prints only a number, which symptoms.h cannot know. */
static enum outcome outcome_of_comparison(const char *text)
{
    static const char *const before_value[] = {"Which is: ", "with expansion: ", " 0 == "};
    if (!strstr(text, "cudaSuccess") && !strstr(text, "CUDA_SUCCESS") &&
        !strstr(text, "hipSuccess"))
        return OUTCOME_FAILED;
    for (size_t i = 0; i < COUNT_OF(before_value); i++) {
        for (const char *at = text; (at = strstr(at, before_value[i])); at++) {
            long status = strtol(at + strlen(before_value[i]), NULL, 10);
            if (status)
                return outcome_of_status(status);
        }
    }
    return OUTCOME_FAILED;
}

/* As one line. It ends at an empty line, or at one of GoogleTest's that start with a bracket. */
static char *read_paragraph(struct arena *arena, const char *bytes, size_t length)
{
    SCOPED_BUFFER(text);
    buffer_add_byte(&text, '\n');
    unicode_add_printable(&text, bytes, MIN(length, LONGEST_PARAGRAPH));
    static const char *const ends[] = {"\n\n", "\n[  "};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        const char *end = strstr(text.bytes, ends[i]);
        if (end)
            buffer_truncate(&text, (size_t)(end - text.bytes));
    }
    return text_single_spaced(arena, text.bytes, " \t\n");
}

/* Between words, so that no part of a secret is left for secrets.h to miss. */
static const char *shorten(struct arena *arena, const char *text)
{
    size_t length = unicode_fit(text, MESSAGE_COLUMNS);
    if (!text[length])
        return *text ? text : NULL;
    while (length && text[length] != ' ')
        length--;
    return arena_format(arena, "%.*s ...", (int)length, text);
}

static void read_place(struct arena *arena, const char *start, const char *end,
                       struct finding *finding)
{
    const char *line = end;
    while (line > start && line[-1] != '\n' && end - line < LONGEST_PLACE)
        line--;
    char *place = arena_copy(arena, line, (size_t)(end - line));
    char *colon = strrchr(place, ':');
    char *rest = NULL;
    long number = colon ? strtol(colon + 1, &rest, 10) : 0;
    if (number <= 0 || number > INT32_MAX || *rest || colon == place)
        return;
    *colon = '\0';
    finding->file = place;
    finding->line = (int)number;
}

/* Older versions of GoogleTest leave no empty line between two failures. */
static size_t length_before_next(const char *bytes, size_t length, const char *heading)
{
    const char *next = memmem(bytes, length, heading, strlen(heading));
    while (next && next > bytes && *next != '\n')
        next--;
    return next ? (size_t)(next - bytes) : length;
}

static bool search(struct arena *arena, const char *bytes, size_t length, const char *heading,
                   struct finding *finding)
{
    const char *at = length ? memmem(bytes, length, heading, strlen(heading)) : NULL;
    if (!at)
        return false;
    const char *after = at + strlen(heading);
    size_t rest = (size_t)(bytes + length - after);
    read_place(arena, bytes, at, finding);
    finding->message =
        shorten(arena, read_paragraph(arena, after, length_before_next(after, rest, heading)));
    finding->outcome = outcome_of_comparison(read_paragraph(arena, after, rest));
    return true;
}

struct finding finding_read(struct arena *arena, struct capture *output, const char *heading)
{
    struct finding finding = {.outcome = OUTCOME_FAILED};
    struct capture_ends ends = capture_ends(output, CAPTURE_END_SIZE);
    if (!search(arena, ends.head, ends.head_length, heading, &finding))
        search(arena, ends.tail, ends.tail_length, heading, &finding);
    return finding;
}
