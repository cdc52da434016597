#include "base/encoding.h"

#include <iconv.h>

#include "base/text.h"
#include "base/unicode.h"

#define UTF8_MARK "\xEF\xBB\xBF"

const char *encoding_find_utf16(const char *bytes, size_t length)
{
    if (length < 2)
        return NULL;
    if (text_starts_with(bytes, "\xFF\xFE") || (bytes[0] && !bytes[1]))
        return "UTF-16LE";
    return text_starts_with(bytes, "\xFE\xFF") || (!bytes[0] && bytes[1]) ? "UTF-16BE" : NULL;
}

const char *encoding_skip_mark(const char *text)
{
    return text_starts_with(text, UTF8_MARK) ? text + strlen(UTF8_MARK) : text;
}

static bool convert(struct buffer *text, const char *encoding)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return false;
    struct buffer converted = {0};
    char *input = text->bytes;
    for (size_t left = text->length; left;) {
        char piece[4096];
        char *output = piece;
        size_t room = sizeof piece;
        size_t before = left;
        iconv(converter, &input, &left, &output, &room);
        buffer_add(&converted, piece, sizeof piece - room);
        if (left == before) {
            unicode_add(&converted, UNICODE_REPLACEMENT);
            input++;
            left--;
        }
    }
    iconv_close(converter);
    buffer_release(text);
    *text = converted;
    return true;
}

bool encoding_decode(struct buffer *text, const char *declared)
{
    const char *encoding = encoding_find_utf16(text->bytes, text->length) ?: declared;
    if (encoding && !convert(text, encoding))
        return false;
    const char *start = buffer_text(text);
    buffer_drop_front(text, (size_t)(encoding_skip_mark(start) - start));
    return true;
}
