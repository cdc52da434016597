/* ctest's list of tests, with all that is read from their properties. */
#include "runners/suites/ctest/resources.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    SCOPED_ARENA(arena);
    struct entries entries = {0};
    struct error error;
    if (!entries_read(&arena, (const char *)bytes, length, &entries, &error))
        return 0;
    array_each (entry, &entries) {
        struct resource gpu = {"gpus", "0", SLOTS_OF_A_DEVICE};
        struct slot_pool pool = {(struct resource *[]){&gpu}, 1};
        struct environment environment = {0};
        struct demands demands = demands_of(&arena, *entry);
        struct demands taken = slots_take(&arena, &pool, 0, &demands);
        entry_set_variables(&arena, *entry, &environment, &error);
        resources_set_variables(&arena, &taken, &environment);
    }
    return 0;
}
