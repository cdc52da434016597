#include "runners/suites/kernels/worker/npy.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/text.h"

static const char magic[] = "\x93NUMPY";
enum { VERSION_AT = sizeof magic - 1, LENGTH_AT = VERSION_AT + 2 };

struct layout {
    bool big_endian;
    bool column_major;
};

static const char *skip_blanks(const char *text)
{
    return text + strspn(text, " \t\n");
}

/* The header is a Python dict. Returns the text from a key's value on, or "". */
static const char *value_of(const char *header, const char *key)
{
    const char *at = strstr(header, key);
    if (!at || !at[strlen(key)])
        return "";
    at = skip_blanks(at + strlen(key) + 1); /* and its closing quote */
    return *at == ':' ? skip_blanks(at + 1) : "";
}

static int class_of(char letter)
{
    if (letter == 'f')
        return GRIDCI_FLOAT;
    if (letter == 'i')
        return GRIDCI_SIGNED;
    return letter == 'u' || letter == 'b' ? GRIDCI_UNSIGNED : GRIDCI_OTHER;
}

/* Such as '<f4'. */
static bool read_type(const char *text, const struct element *raw, struct npy *array,
                      struct layout *layout, struct error *error)
{
    bool is_plain = strnlen(text, 5) == 5 && strchr("'\"", text[0]) && strchr("<>|=", text[1]) &&
                    isdigit((unsigned char)text[3]) && text[4] == text[0];
    if (is_plain) {
        size_t size = (size_t)(text[3] - '0');
        bool is_raw = text[2] == 'V' && raw && raw->size == size;
        array->element = is_raw ? raw : element_find(class_of(text[2]), size);
        layout->big_endian = text[1] == '>';
    }
    return array->element ||
           error_set(error, STATUS_FAILED,
                     "its elements are %.*s, and not floats, integers, bools, or raw bytes of the "
                     "buffer's size",
                     (int)strcspn(text, ",}\n"), *text ? text : "not described");
}

/* Such as "(2, 3)". Python 2 put an L after each. */
static bool read_shape(const char *text, struct npy *array, struct error *error)
{
    bool opened = *text == '(';
    array->count = 1;
    for (text = skip_blanks(text + opened); isdigit((unsigned char)*text);) {
        char *end;
        size_t size = strtoull(text, &end, 10);
        if (array->rank == GC_MOST_DIMENSIONS)
            return error_set(error, STATUS_FAILED, "it has more than %d dimensions",
                             GC_MOST_DIMENSIONS);
        if (__builtin_mul_overflow(array->count, size, &array->count))
            return error_set(error, STATUS_FAILED, "its shape is too large");
        array->shape[array->rank++] = size;
        text = end + strspn(end, "L, ");
    }
    if (!array->rank)
        array->shape[array->rank++] = 1;
    return (opened && *text == ')') || error_set(error, STATUS_FAILED, "its header has no shape");
}

/* Where the file has the element that is at `index` in row-major order. */
static size_t column_major_index(const struct npy *array, size_t index)
{
    size_t stored = 0;
    for (size_t i = array->rank; i--; index /= array->shape[i])
        stored = stored * array->shape[i] + index % array->shape[i];
    return stored;
}

static const void *arrange(struct arena *arena, const char *data, const struct npy *array,
                           struct layout layout)
{
    size_t size = array->element->size;
    char *bytes = arena_copy(arena, data, array->count * size);
    for (size_t i = 0; (layout.big_endian || layout.column_major) && i < array->count; i++) {
        const char *from = data + size * (layout.column_major ? column_major_index(array, i) : i);
        for (size_t byte = 0; byte < size; byte++)
            bytes[i * size + byte] = from[layout.big_endian ? size - 1 - byte : byte];
    }
    return bytes;
}

/* Returns NULL, or the header as text with `*data_at` set to where it ends. */
static const char *read_header(struct arena *arena, const char *file, size_t length,
                               size_t *data_at, struct error *error)
{
    if (length < LENGTH_AT || memcmp(file, magic, VERSION_AT) != 0) {
        bool is_archive = length >= 2 && memcmp(file, "PK", 2) == 0;
        error_set(error, STATUS_FAILED, "it is not a .npy file%s",
                  is_archive ? ", but an archive; save one array with numpy.save" : "");
        return NULL;
    }
    int version = (unsigned char)file[VERSION_AT];
    size_t header_at = LENGTH_AT + (version == 1 ? 2 : 4);
    size_t size = 0;
    for (size_t i = header_at; header_at <= length && i > LENGTH_AT; i--)
        size = size << 8 | (unsigned char)file[i - 1];
    *data_at = header_at + size;
    if (version < 1 || version > 3)
        error_set(error, STATUS_FAILED, "its format is version %d, and not 1, 2 or 3", version);
    else if (*data_at > length)
        error_set(error, STATUS_FAILED, "it ends within its header");
    else
        return arena_copy(arena, file + header_at, size);
    return NULL;
}

bool npy_parse(struct arena *arena, const char *file, size_t length, const struct element *raw,
               struct npy *array, struct error *error)
{
    *array = (struct npy){0};
    size_t data_at;
    const char *header = read_header(arena, file, length, &data_at, error);
    if (!header)
        return false;
    const char *order = value_of(header, "fortran_order");
    struct layout layout = {.column_major = text_starts_with(order, "True")};
    if (!read_type(value_of(header, "descr"), raw, array, &layout, error) ||
        !read_shape(value_of(header, "shape"), array, error))
        return false;
    if (!layout.column_major && !text_starts_with(order, "False"))
        return error_set(error, STATUS_FAILED, "its header has no fortran_order");

    size_t size = length - data_at;
    if (size % array->element->size || size / array->element->size != array->count)
        return error_set(error, STATUS_FAILED, "it has %zu bytes for its %zu values of %s", size,
                         array->count, array->element->name);
    array->bytes = arrange(arena, file + data_at, array, layout);
    return true;
}
