#include "base/base64.h"

#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_decode(struct buffer *bytes, const char *text)
{
    unsigned bits = 0;
    for (int count = 0; *text; text++) {
        const char *digit = strchr(digits, *text);
        if (!digit)
            continue;
        bits = bits << 6 | (unsigned)(digit - digits);
        count += 6;
        if (count >= 8) {
            count -= 8;
            buffer_add_byte(bytes, (char)(bits >> count));
        }
    }
}

char *base64_encode(struct arena *arena, const void *bytes, size_t length)
{
    const unsigned char *input = bytes;
    size_t size = (length + 2) / 3 * 4;
    char *text = memset(arena_allocate(arena, size + 1), '=', size);
    for (size_t bit = 0; bit < 8 * length; bit += 6) {
        size_t at = bit / 8;
        unsigned pair = (unsigned)input[at] << 8 | (at + 1 < length ? input[at + 1] : 0);
        text[bit / 6] = digits[pair >> (10 - bit % 8) & 63];
    }
    return text;
}
