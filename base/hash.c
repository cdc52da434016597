#include "base/hash.h"

#include <fcntl.h>
#include <string.h>

#include "base/file.h"

struct hash hash_start(void)
{
    struct hash hash;
    SHA256Init(&hash.context);
    return hash;
}

void hash_add(struct hash *hash, const void *bytes, size_t length)
{
    SHA256Update(&hash->context, bytes, length);
}

void hash_add_text(struct hash *hash, const char *text)
{
    hash_add(hash, text, strlen(text) + 1);
}

bool hash_add_file(struct hash *hash, const char *path, struct error *error)
{
    SCOPED_DESCRIPTOR(file) = open(path, O_RDONLY | O_CLOEXEC);
    char chunk[1 << 16];
    ssize_t length = -1;
    while (file >= 0 && (length = read(file, chunk, sizeof chunk)) > 0)
        hash_add(hash, chunk, (size_t)length);
    return length == 0 || error_system(error, "cannot read %s", path);
}

void hash_finish(struct hash *hash, unsigned char digest[HASH_SIZE])
{
    SHA256Final(digest, &hash->context);
}

char *hash_finish_hex(struct hash *hash, struct arena *arena)
{
    return SHA256End(&hash->context, arena_allocate(arena, SHA256_DIGEST_STRING_LENGTH));
}
