/* SHA-256, through libmd. */
#pragma once

#include <sha2.h>

#include "base/error.h"

enum { HASH_SIZE = SHA256_DIGEST_LENGTH };

struct hash {
    SHA2_CTX context;
};

struct hash hash_start(void);
void hash_add(struct hash *hash, const void *bytes, size_t length);

/* Adds the text with its NUL, so that neighbouring texts cannot run together. */
void hash_add_text(struct hash *hash, const char *text);
bool hash_add_file(struct hash *hash, const char *path, struct error *error);

void hash_finish(struct hash *hash, unsigned char digest[HASH_SIZE]);
char *hash_finish_hex(struct hash *hash, struct arena *arena);
