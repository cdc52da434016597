#include "device/source.h"

#include "base/buffer.h"

const char source_signature_header[] = {
#include "device/signature.h.bytes"
};

const char *source_unit(struct arena *arena, const struct kernel_source *source,
                        const char *prelude)
{
    SCOPED_BUFFER(unit);
    buffer_format(&unit, "#include <%s>\n%s#include \"%s\"\n#line 1 \"GC_KERNEL\"\n", prelude,
                  source->preamble, source->path);
    for (size_t i = 0; i < source->entries.count; i++)
        buffer_format(&unit, "GRIDCI_EXPORT(%zu, %s)\n", i, source->entries.items[i]);
    return buffer_keep(&unit, arena);
}

void source_hash_headers(struct hash *hash, const struct embedded_file *headers)
{
    for (; headers->name; headers++) {
        hash_add_text(hash, headers->name);
        hash_add_text(hash, headers->text);
    }
}
