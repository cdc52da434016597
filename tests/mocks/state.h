/* The properties of a mock machine, which are files in the folder that has its libraries. */
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MACHINE = -1, TEXT_SIZE = 256 };

static inline const char *state_path(char path[PATH_MAX], int device, const char *name)
{
    static const char anchor = 0;
    Dl_info library;
    dladdr(&anchor, &library);
    int length = (int)(strrchr(library.dli_fname, '/') - library.dli_fname);
    if (device == MACHINE)
        snprintf(path, PATH_MAX, "%.*s/%s", length, library.dli_fname, name);
    else
        snprintf(path, PATH_MAX, "%.*s/%d/%s", length, library.dli_fname, device, name);
    return path;
}

/* The device's own property, or else the machine's; NULL if neither has it. */
static inline const char *state_text(char text[TEXT_SIZE], int device, const char *name)
{
    char path[PATH_MAX];
    FILE *file = fopen(state_path(path, device, name), "re");
    if (!file)
        return device == MACHINE ? NULL : state_text(text, MACHINE, name);
    bool has_line = fgets(text, TEXT_SIZE, file);
    fclose(file);
    text[has_line ? strcspn(text, "\n") : 0] = '\0';
    return text;
}

static inline long long state_number(int device, const char *name, long long fallback)
{
    char text[TEXT_SIZE];
    return state_text(text, device, name) ? strtoll(text, NULL, 0) : fallback;
}

/* A property that is 0 by default, and that NAME_times can limit to that many readings. */
static inline long long state_fault(int device, const char *name)
{
    char counter[TEXT_SIZE], path[PATH_MAX];
    long long fault = state_number(device, name, 0);
    snprintf(counter, sizeof counter, "%s_times", name);
    long long times = state_number(device, counter, -1);
    FILE *file = fault && times > 0 ? fopen(state_path(path, device, counter), "we") : NULL;
    if (file) {
        fprintf(file, "%lld\n", times - 1);
        fclose(file);
    }
    return times ? fault : 0;
}

static inline void state_log(const char *action, int device, size_t size)
{
    char path[PATH_MAX];
    FILE *log = fopen(state_path(path, MACHINE, "log"), "ae");
    if (!log)
        return;
    fprintf(log, size ? "%s %d %zu\n" : "%s %d\n", action, device, size);
    fclose(log);
}

/* `hang` or `crash` may name a place such as "init" or "launch". */
static inline void state_reach(int device, const char *place)
{
    char text[TEXT_SIZE];
    if (state_text(text, device, "crash") && strcmp(text, place) == 0)
        abort();
    for (int i = 0; state_text(text, device, "hang") && strcmp(text, place) == 0; i++) {
        if (i == 0)
            state_log("hang", device, 0);
        usleep(10000);
    }
}

/*
 * Lists the devices that are not `lost`, and returns their count. A mask, which may be NULL, has
 * indexes among those or UUIDs, and ends at the first entry that names none.
 */
static inline int state_visible(const char *mask, int visible[64])
{
    int present[64], count = 0, shown = 0;
    for (int device = 0; device < state_number(MACHINE, "count", 0); device++)
        if (!state_number(device, "lost", 0))
            present[count++] = device;
    if (!mask) {
        memcpy(visible, present, (size_t)count * sizeof *present);
        return count;
    }
    for (const char *entry = mask; *entry; entry += strcspn(entry, ","), entry += *entry == ',') {
        bool is_uuid = strcspn(entry, "-,") == 3 && entry[3] == '-';
        long number =
            is_uuid ? strtol((char[]){entry[4], entry[5], 0}, NULL, 16) : strtol(entry, NULL, 10);
        int found = -1;
        for (int i = 0; i < count; i++)
            found = (is_uuid ? present[i] : i) == number ? present[i] : found;
        if (found < 0)
            break;
        visible[shown++] = found;
    }
    return shown;
}
