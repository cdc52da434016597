/* SHA-256 (FIPS 180-4), written out because the runner program may link nothing but libc. */
#pragma once

#include <stdint.h>

#include "base/error.h"

enum { HASH_SIZE = 32, HASH_BLOCK_SIZE = 64 };

struct hash {
    uint32_t state[8];
    uint64_t length;
    unsigned char block[HASH_BLOCK_SIZE];
};

struct hash hash_start(void);
void hash_add(struct hash *hash, const void *bytes, size_t length);

/* Adds the text with its NUL, so that neighbouring texts cannot run together. */
void hash_add_text(struct hash *hash, const char *text);
bool hash_add_file(struct hash *hash, const char *path, struct error *error);

void hash_finish(struct hash *hash, unsigned char digest[HASH_SIZE]);
char *hash_finish_hex(struct hash *hash, struct arena *arena);
