#include "base/unicode.h"

#include <locale.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>
#if __has_include(<xlocale.h>)
#include <xlocale.h> /* macOS declares towupper_l here */
#endif

enum { ESCAPE = 0x1B, DOTLESS_I = 0x131, LONG_S = 0x17F };

uint32_t unicode_next(const char **cursor, const char *end)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*cursor)++;
    if (*bytes < 0x80)
        return *bytes;

    int following = (*bytes >= 0xC0) + (*bytes >= 0xE0) + (*bytes >= 0xF0);
    if (!following || *bytes > 0xF4 || end - *cursor < following)
        return UNICODE_REPLACEMENT;
    uint32_t character = *bytes & (0x3FU >> following);
    for (int i = 1; i <= following; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return UNICODE_REPLACEMENT;
        character = character << 6 | (bytes[i] & 0x3F);
    }
    if (character < smallest[following] || character > 0x10FFFF || character >> 11 == 0x1B)
        return UNICODE_REPLACEMENT;
    *cursor += following;
    return character;
}

void unicode_add(struct buffer *buffer, uint32_t character)
{
    static const unsigned char lead[] = {0, 0xC0, 0xE0, 0xF0};
    int following = (character >= 0x80) + (character >= 0x800) + (character >= 0x10000);
    buffer_add_byte(buffer, (char)(lead[following] | character >> 6 * following));
    while (following--)
        buffer_add_byte(buffer, (char)(0x80 | (character >> 6 * following & 0x3F)));
}

void unicode_add_valid(struct buffer *buffer, const char *bytes, size_t length)
{
    for (const char *end = bytes + length; bytes < end;)
        unicode_add(buffer, unicode_next(&bytes, end));
}

/* Steps over the rest of a control sequence, such as "[1;31m". */
static const char *skip_control_sequence(const char *cursor, const char *end)
{
    for (cursor++; cursor < end && *cursor >= ' ' && *cursor < '@';)
        cursor++;
    return cursor < end && *cursor >= '@' && *cursor <= '~' ? cursor + 1 : cursor;
}

static bool is_printable(uint32_t c)
{
    if (c < ' ')
        return c == '\t' || c == '\n';
    return (c < 0x7F || c > 0x9F) && c != 0xFFFE && c != 0xFFFF;
}

/* Steps over a title or a link, up to BEL or ESC \, but never past the end of the line. */
static const char *skip_system_command(const char *bytes, const char *end)
{
    while (bytes < end && *bytes != '\a' && *bytes != ESCAPE && *bytes != '\n')
        bytes++;
    if (end - bytes >= 2 && bytes[0] == ESCAPE && bytes[1] == '\\')
        return bytes + 2;
    return bytes + (bytes < end && *bytes == '\a');
}

void unicode_add_printable(struct buffer *buffer, const char *bytes, size_t length)
{
    for (const char *end = bytes + length; bytes < end;) {
        const char *plain = bytes;
        while (bytes < end && *bytes >= ' ' && *bytes <= '~')
            bytes++;
        buffer_add(buffer, plain, (size_t)(bytes - plain));
        if (bytes == end)
            break;
        uint32_t character = unicode_next(&bytes, end);
        char next = (char)(bytes < end ? *bytes : '\0');
        if (character == ESCAPE && next == '[')
            bytes = skip_control_sequence(bytes, end);
        else if (character == ESCAPE && next == ']')
            bytes = skip_system_command(bytes, end);
        else if (character != '\r')
            unicode_add(buffer, is_printable(character) ? character : UNICODE_REPLACEMENT);
        else if (next != '\n')
            buffer_add_byte(buffer, '\n');
    }
}

/* The C library's tables for all of Unicode; where they are not installed, those for ASCII. */
static locale_t character_tables(void)
{
    static const char *const names[] = {"C.UTF-8", "en_US.UTF-8", "C"};
    static locale_t tables;
    for (size_t i = 0; !tables && i < sizeof names / sizeof *names; i++)
        tables = newlocale(LC_CTYPE_MASK, names[i], (locale_t)0);
    return tables;
}

static uint32_t upper(uint32_t character)
{
    if (character < 0x80)
        return character >= 'a' && character <= 'z' ? character - 'a' + 'A' : character;
    /* .NET keeps these two from turning into ASCII. */
    if (character == DOTLESS_I || character == LONG_S)
        return character;
    return (uint32_t)towupper_l((wint_t)character, character_tables());
}

void unicode_add_upper(struct buffer *buffer, const char *text)
{
    for (const char *end = text + strlen(text); text < end;)
        unicode_add(buffer, upper(unicode_next(&text, end)));
}

int unicode_compare_caseless(const char *a, const char *b)
{
    /* A NUL is no continuation byte, so a character never reaches past the end of its text. */
    while (*a && *b) {
        uint32_t from_a = upper(unicode_next(&a, a + strnlen(a, 4)));
        uint32_t from_b = upper(unicode_next(&b, b + strnlen(b, 4)));
        if (from_a != from_b)
            return from_a < from_b ? -1 : 1;
    }
    return (*a != '\0') - (*b != '\0');
}

static size_t character_width(uint32_t character)
{
    if (character < 0x80)
        return 1;
    locale_t previous = uselocale(character_tables());
    int width = wcwidth((wchar_t)character);
    uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

size_t unicode_width(const char *text)
{
    size_t width = 0;
    for (const char *end = text + strlen(text); text < end;)
        width += character_width(unicode_next(&text, end));
    return width;
}

size_t unicode_fit(const char *text, size_t columns)
{
    const char *fitted = text;
    for (const char *cursor = text, *end = text + strlen(text); cursor < end; fitted = cursor) {
        size_t width = character_width(unicode_next(&cursor, end));
        if (width > columns)
            break;
        columns -= width;
    }
    return (size_t)(fitted - text);
}
