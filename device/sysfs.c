#include "device/sysfs.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/path.h"
#include "base/text.h"

enum { LONGEST_FILE = 64 << 10 };

const char *sysfs_text(struct arena *arena, const char *folder, const char *name)
{
    SCOPED_BUFFER(text);
    struct error unread;
    return file_read(path_join(arena, folder, name), LONGEST_FILE, &text, &unread)
               ? text_trim(arena, buffer_text(&text))
               : NULL;
}

static bool parse(const char *text, uint64_t *number)
{
    char *end;
    *number = strtoull(text, &end, 0);
    return end != text;
}

bool sysfs_number(const char *folder, const char *name, uint64_t *number)
{
    SCOPED_ARENA(scratch);
    const char *text = sysfs_text(&scratch, folder, name);
    return text && parse(text, number);
}

bool sysfs_field(const char *text, const char *key, uint64_t *number)
{
    size_t length = strlen(key);
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        if (text_starts_with(line, key) && (line[length] == ' ' || line[length] == ':'))
            return parse(line + length + 1, number);
    }
    return false;
}

static int compare_names(const void *left, const void *right)
{
    const char *a = *(const char *const *)left;
    const char *b = *(const char *const *)right;
    return strlen(a) == strlen(b) ? strcmp(a, b) : (int)strlen(a) - (int)strlen(b);
}

struct strings sysfs_list(struct arena *arena, const char *folder)
{
    struct strings names = {0};
    DIR *entries = opendir(folder);
    if (!entries)
        return names;
    for (struct dirent *entry; (entry = readdir(entries));)
        if (entry->d_name[0] != '.')
            array_push(arena, &names, arena_string(arena, entry->d_name));
    closedir(entries);
    if (names.count)
        qsort(names.items, names.count, sizeof *names.items, compare_names);
    return names;
}

const char *sysfs_link(struct arena *arena, const char *folder, const char *name)
{
    char target[PATH_MAX];
    ssize_t length = readlink(path_join(arena, folder, name), target, sizeof target);
    return length < 0 ? NULL : arena_copy(arena, target, (size_t)length);
}

const char *sysfs_pci_folder(struct arena *arena, const char *bus)
{
    return path_join(arena, SYSFS_PCI, bus);
}

struct strings sysfs_pci_devices(struct arena *arena, uint16_t vendor)
{
    struct strings found = {0};
    struct strings all = sysfs_list(arena, SYSFS_PCI);
    array_each (bus, &all) {
        uint64_t vendor_id;
        if (sysfs_number(sysfs_pci_folder(arena, *bus), "vendor", &vendor_id) &&
            vendor_id == vendor)
            array_push(arena, &found, *bus);
    }
    return found;
}
