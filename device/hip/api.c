#include "device/hip/api.h"

#include <stdlib.h>

#include "base/library.h"

enum { NEWEST_ROCM = 7, OLDEST_ROCM = 5 };

struct hip_api hip;
struct hiprtc_api hiprtc;

#define HIP_SYMBOL(member, symbol, ...) {symbol, offsetof(struct hip_api, member)},
#define HIPRTC_SYMBOL(member, symbol, ...) {symbol, offsetof(struct hiprtc_api, member)},
static const struct symbol hip_symbols[] = {HIP_FUNCTIONS(HIP_SYMBOL)};
static const struct symbol hiprtc_symbols[] = {HIPRTC_FUNCTIONS(HIPRTC_SYMBOL)};

/* Errors that the code under test causes. Any other is the machine's fault. */
static const struct error_code {
    hip_result code;
    enum device_cause cause;
} user_errors[] = {
    {1, CAUSE_OTHER},         /* hipErrorInvalidValue */
    {2, CAUSE_OUT_OF_MEMORY}, /* hipErrorOutOfMemory */
    {9, CAUSE_OTHER},         /* hipErrorInvalidConfiguration */
    {200, CAUSE_OTHER},       /* hipErrorInvalidImage */
    {209, CAUSE_OTHER},       /* hipErrorNoBinaryForGpu */
    {500, CAUSE_OTHER},       /* hipErrorNotFound */
    {700, CAUSE_FAULT},       /* hipErrorIllegalAddress */
    {701, CAUSE_OTHER},       /* hipErrorLaunchOutOfResources */
    {702, CAUSE_FAULT},       /* hipErrorLaunchTimeOut */
    {710, CAUSE_FAULT},       /* hipErrorAssert */
    {719, CAUSE_FAULT},       /* hipErrorLaunchFailure */
};

bool hip_check(hip_result result, const char *doing, struct error *error)
{
    if (result == HIP_OK)
        return true;
    error_set(error, STATUS_MACHINE, "%s: %s (%d)", doing, hip.error_name(result), result);
    for (size_t i = 0; i < COUNT_OF(user_errors); i++)
        if (user_errors[i].code == result)
            device_error(error, user_errors[i].cause, "%s", error->message);
    return false;
}

/* ROCm's installer leaves its folder off the library path. */
static void *open_library(const char *stem, struct error *error)
{
    SCOPED_ARENA(scratch);
    const char *root = getenv("ROCM_PATH");
    const char *folders[] = {"", arena_format(&scratch, "%s/lib/", root ? root : "/opt/rocm")};
    struct strings names = {0};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        for (int version = NEWEST_ROCM; version >= OLDEST_ROCM; version--)
            array_push(&scratch, &names,
                       arena_format(&scratch, "%s%s.so.%d", folders[i], stem, version));
    return library_open(names.items, error);
}

bool hip_start(struct error *error)
{
    void *library = open_library("libamdhip64", error);
    if (!library)
        return device_error(error, CAUSE_ABSENT, "no ROCm: libamdhip64 cannot be loaded");
    if (!library_bind(library, hip_symbols, COUNT_OF(hip_symbols), &hip, error))
        return false;

    /* With no device, hipInit's code differs between versions; that of the count does not. */
    int count = 0;
    hip_result started = hip.init(0);
    hip_result counted = hip.device_count(&count);
    if (counted == HIP_NO_DEVICE || (counted == HIP_OK && !count))
        return device_error(error, CAUSE_ABSENT, "HIP sees no device");
    if (hip_check(started ? started : counted, library_path((const void *)hip.init), error))
        return true;
    error->status = STATUS_MACHINE;
    return false;
}

bool hip_open(int index, struct error *error)
{
    return hip_start(error) && hip_check(hip.set_device(index), "opening the device", error);
}

/* Up to ROCm 6 the runtime holds a compiler too, and in early versions the only one. */
bool hiprtc_start(struct error *error)
{
    void *library = open_library("libhiprtc", error);
    if (!library)
        library = open_library("libamdhip64", error);
    if (library && library_bind(library, hiprtc_symbols, COUNT_OF(hiprtc_symbols), &hiprtc, error))
        return true;
    return error_set(error, STATUS_MACHINE, "ROCm's compiler, libhiprtc, cannot be loaded");
}
