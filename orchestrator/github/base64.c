#include "orchestrator/github/base64.h"

#include <resolv.h>
#include <string.h>

const char *base64_decode(struct arena *arena, const char *text, size_t *length)
{
    size_t room = strlen(text) + 1;
    unsigned char *bytes = arena_allocate(arena, room);
    int decoded = b64_pton(text, bytes, room);
    *length = decoded < 0 ? 0 : (size_t)decoded;
    return decoded < 0 ? "" : (const char *)bytes;
}

const char *base64_encode(struct arena *arena, const void *bytes, size_t length)
{
    size_t room = (length + 2) / 3 * 4 + 1;
    char *text = arena_allocate(arena, room);
    b64_ntop(bytes, length, text, room);
    return text;
}
