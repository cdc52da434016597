#include "base/number.h"

#include <stdint.h>
#include <stdlib.h>

#include "base/text.h"

static enum number_syntax parse_integer(const char *digits, const char *alphabet, int base,
                                        double *number)
{
    if (!*digits || digits[strspn(digits, alphabet)])
        return NUMBER_NONE;
    unsigned long long bits = strtoull(digits, NULL, base);
    if (bits > UINT32_MAX)
        return NUMBER_TOO_WIDE;
    *number = (int32_t)(uint32_t)bits;
    return NUMBER_VALID;
}

enum number_syntax number_parse(const char *text, double *number)
{
    if (text_starts_with(text, "0x"))
        return parse_integer(text + 2, "0123456789abcdefABCDEF", 16, number);
    if (text_starts_with(text, "0o"))
        return parse_integer(text + 2, "01234567", 8, number);

    /* Within this alphabet strtod takes exactly the decimals. */
    if (!*text || text[strspn(text, "0123456789+-.eE")])
        return NUMBER_NONE;
    char *end;
    *number = strtod(text, &end);
    return *end ? NUMBER_NONE : NUMBER_VALID;
}
