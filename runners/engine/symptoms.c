#include "runners/engine/symptoms.h"

#include <ctype.h>

#include "base/file.h"
#include "healthcheck/disk_space.h"

enum { END_SIZE = 32 << 10 };
enum { NO_ROOM = 1 << 20, TINY_SHARED_MEMORY = 256 << 20, LITTLE_ROOM = 1 << 30 };

/* Faults come first, because allocations fail too after a fault. */
static const struct symptom {
    const char *words;
    enum outcome outcome;
} symptoms[] = {
    {"an illegal memory access was encountered", OUTCOME_DEVICE_FAULT},
    {"an illegal instruction was encountered", OUTCOME_DEVICE_FAULT},
    {"device-side assert triggered", OUTCOME_DEVICE_FAULT},
    {"unspecified launch failure", OUTCOME_DEVICE_FAULT},
    {": misaligned address", OUTCOME_DEVICE_FAULT},
    {"cudaErrorIllegalAddress", OUTCOME_DEVICE_FAULT},
    {"CUDA_ERROR_ILLEGAL_ADDRESS", OUTCOME_DEVICE_FAULT},
    {"Memory access fault by GPU", OUTCOME_DEVICE_FAULT},
    {"CUDA out of memory", OUTCOME_OUT_OF_MEMORY},
    {"CUDA error: out of memory", OUTCOME_OUT_OF_MEMORY},
    {"Error [CUDA]: out of memory", OUTCOME_OUT_OF_MEMORY},
    {"cudaMalloc failed: out of memory", OUTCOME_OUT_OF_MEMORY},
    {"HIP error: out of memory", OUTCOME_OUT_OF_MEMORY},
    {"OutOfMemoryError: ", OUTCOME_OUT_OF_MEMORY},
    {"HIP out of memory", OUTCOME_OUT_OF_MEMORY},
    {"XPU out of memory", OUTCOME_OUT_OF_MEMORY},
    {"MPS backend out of memory", OUTCOME_OUT_OF_MEMORY},
    {"RESOURCE_EXHAUSTED: ", OUTCOME_OUT_OF_MEMORY},
    {"cudaErrorMemoryAllocation", OUTCOME_OUT_OF_MEMORY},
    {"CUDA_ERROR_OUT_OF_MEMORY", OUTCOME_OUT_OF_MEMORY},
    {"_STATUS_ALLOC_FAILED", OUTCOME_OUT_OF_MEMORY},
    {"_STATUS_ALLOCATION_FAILED", OUTCOME_OUT_OF_MEMORY},
    {"CUFFT_ALLOC_FAILED", OUTCOME_OUT_OF_MEMORY},
    {"_DEVICE_ALLOCATION_FAILED", OUTCOME_OUT_OF_MEMORY},
    {"rocblas_status_memory_error", OUTCOME_OUT_OF_MEMORY},
    {"is less than desired GPU memory utilization", OUTCOME_OUT_OF_MEMORY},
    {"_ERROR_OUT_OF_DEVICE_MEMORY", OUTCOME_OUT_OF_MEMORY},
    {"CL_MEM_OBJECT_ALLOCATION_FAILURE", OUTCOME_OUT_OF_MEMORY},
    {"hipErrorOutOfMemory", OUTCOME_OUT_OF_MEMORY},
};

static const char *const of_no_space[] = {
    "No space left on device",
    "no space left on device",            /* Go, Node */
    "database or disk is full",           /* SQLite */
    "PytorchStreamWriter failed writing", /* torch.save */
    "OSError: Not enough disk space",     /* Hugging Face's datasets */
    NULL,
};
/* NCCL's, and then PyTorch's, which may give "Success" as the reason. */
static const char *const of_shared_memory[] = {
    "Error while creating shared memory segment",
    "insufficient shared memory (shm)",
    "are out of shared memory",
    "unable to allocate shared memory(shm)",
    "unable to write to file </torch_",
    NULL,
};
/* What a process gets for touching a mapped page that the file system has no room for. */
static const char *const of_bus_error[] = {"SIGBUS", "Bus error", NULL};

static bool mentions(const char *message, struct capture *output, const char *words)
{
    struct capture_ends ends = capture_ends(output, END_SIZE);
    return (message && strstr(message, words)) ||
           memmem(ends.head, ends.head_length, words, strlen(words)) ||
           memmem(ends.tail, ends.tail_length, words, strlen(words));
}

enum outcome symptoms_refine(const struct ending *ending, struct capture *output)
{
    for (const struct symptom *symptom = symptoms; symptom < symptoms + COUNT_OF(symptoms);
         symptom++)
        if (ending->errors ? strstr(ending->errors, symptom->words) != NULL
                           : mentions(ending->attempt.message, output, symptom->words))
            return symptom->outcome;
    return ending->attempt.outcome;
}

int symptoms_count_nans(const struct ending *ending, struct capture *output)
{
    const char *text = ending->errors ?: buffer_text(&output->head);
    int count = 0;
    for (const char *at = text; (at = strcasestr(at, "nan")); at += strlen("nan"))
        count += (at == text || !isalpha((unsigned char)at[-1])) && !isalpha((unsigned char)at[3]);
    return count;
}

static bool mentions_any(const char *message, struct capture *output, const char *const *phrases)
{
    while (*phrases && !mentions(message, output, *phrases))
        phrases++;
    return *phrases != NULL;
}

static const char *find_full(const struct strings *folders, double least)
{
    struct space bytes = space_least(folders, SPACE_BYTES);
    struct space inodes = space_least(folders, SPACE_INODES);
    if (bytes.left < least)
        return bytes.folder;
    return inodes.left == 0 ? inodes.folder : NULL;
}

/*
 * The free space in /dev/shm below which the failure is blamed on it. Every container has a small
 * one, and SIGBUS and ENOSPC have other causes, so those need a sign that the attempt used it.
 */
static double least_shared_memory(const struct attempt *attempt, struct capture *output)
{
    const char *message = attempt->message;
    if (mentions_any(message, output, of_shared_memory))
        return LITTLE_ROOM;
    bool no_space = mentions_any(message, output, of_no_space);
    if (!no_space && !mentions_any(message, output, of_bus_error))
        return 0;
    bool was_used = (no_space && mentions(message, output, SHARED_MEMORY_FOLDER)) ||
                    space_was_used(SHARED_MEMORY_FOLDER, attempt->seconds);
    return was_used ? TINY_SHARED_MEMORY : NO_ROOM;
}

/* Tools delete a file that they could not finish, so ENOSPC counts even if some space is free. */
const char *symptoms_of_host(struct arena *arena, const struct attempt *attempt,
                             struct capture *output, const struct strings *written,
                             const struct environment *environment)
{
    SCOPED_ARENA(scratch);
    bool no_space = mentions_any(attempt->message, output, of_no_space);
    const char *full = find_full(written, no_space ? LITTLE_ROOM : NO_ROOM);
    if (!full && no_space) {
        struct strings caches = space_cache_folders(&scratch, environment);
        full = find_full(&caches, LITTLE_ROOM);
    }
    if (full)
        return arena_format(arena, "the disk of %s is full", full);
    if (mentions(attempt->message, output, "Disk quota exceeded"))
        return "the user's disk quota is used up";

    const char *folder = SHARED_MEMORY_FOLDER;
    struct space room = space_least(&(struct strings){&folder, 1}, SPACE_BYTES);
    return file_exists(folder) && room.left < least_shared_memory(attempt, output)
               ? arena_format(arena,
                              "%s has too little room, %.0f MiB; empty it, or raise --shm-size",
                              folder, room.left / 0x1p20)
               : NULL;
}
