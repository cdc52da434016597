#include "orchestrator/history/database.h"

#include <math.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <zlib.h>

#include "base/text.h"

enum { APPLICATION_ID = 0x67726964 /* "grid" */, BUSY_MILLISECONDS = 120 * 1000 };

enum { SHORTEST_COMPRESSED = 1024, LONGEST_COMPRESSED = 64 << 20, LENGTH_BYTES = 4 };

struct prepared {
    const char *sql;
    sqlite3_stmt *statement;
};

static bool check(struct database *database, int code)
{
    if (code == SQLITE_OK || code == SQLITE_ROW || code == SQLITE_DONE || database->failed)
        return !database->failed;
    bool damaged = code == SQLITE_NOTADB || code == SQLITE_CORRUPT;
    bool wrong_file = damaged || code == SQLITE_CANTOPEN || code == SQLITE_READONLY;
    database->failed = true;
    return error_set(&database->error, wrong_file ? STATUS_USAGE : STATUS_MACHINE, "%s: %s%s",
                     database->path, sqlite3_errmsg(database->handle),
                     damaged ? "; move it away, and gridci starts a new history" : "");
}

static void execute(struct database *database, const char *script)
{
    if (!database->failed)
        check(database, sqlite3_exec(database->handle, script, NULL, NULL, NULL));
}

static sqlite3_stmt *prepare(struct database *database, const char *sql)
{
    array_each (prepared, &database->prepared)
        if (prepared->sql == sql)
            return prepared->statement;
    sqlite3_stmt *statement = NULL;
    if (check(database, sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL)))
        array_push(&database->arena, &database->prepared, {sql, statement});
    return statement;
}

/* The blob is the text's length, little-endian, followed by a zlib stream. */
static int bind_compressed(sqlite3_stmt *statement, int index, const char *text)
{
    size_t length = strlen(text ?: "");
    if (length < SHORTEST_COMPRESSED || length > LONGEST_COMPRESSED)
        return sqlite3_bind_text(statement, index, text, -1, SQLITE_STATIC);
    uLongf size = compressBound(length);
    Bytef *blob = malloc(LENGTH_BYTES + size);
    if (!blob || compress(blob + LENGTH_BYTES, &size, (const Bytef *)text, length) != Z_OK)
        out_of_memory();
    for (int i = 0; i < LENGTH_BYTES; i++)
        blob[i] = (Bytef)(length >> 8 * i);
    return sqlite3_bind_blob(statement, index, blob, (int)(LENGTH_BYTES + size), free);
}

static const char *decompress(struct arena *arena, const Bytef *blob, int size)
{
    uLongf length = 0;
    for (int i = 0; i < LENGTH_BYTES && i < size; i++)
        length |= (uLongf)blob[i] << 8 * i;
    if (size <= LENGTH_BYTES || length > LONGEST_COMPRESSED)
        return NULL;
    Bytef *text = arena_allocate(arena, length + 1);
    int code = uncompress(text, &length, blob + LENGTH_BYTES, (uLong)size - LENGTH_BYTES);
    return code == Z_OK ? (const char *)text : NULL;
}

database_row *database_start(struct database *database, const char *sql,
                             const struct parameter *parameters, int end)
{
    sqlite3_stmt *statement = database->failed ? NULL : prepare(database, sql);
    for (int i = 1; statement && i < end; i++) {
        const struct parameter *value = &parameters[i];
        if (value->compressed)
            check(database, bind_compressed(statement, i, value->text));
        else if (!value->is_number)
            check(database, sqlite3_bind_text(statement, i, value->text, -1, SQLITE_STATIC));
        else if (value->number == trunc(value->number) && fabs(value->number) < 0x1p53)
            check(database, sqlite3_bind_int64(statement, i, (int64_t)value->number));
        else
            check(database, sqlite3_bind_double(statement, i, value->number));
    }
    return statement;
}

bool database_step(struct database *database, database_row *row)
{
    int code = database->failed ? SQLITE_DONE : sqlite3_step(row);
    if (code == SQLITE_ROW)
        return true;
    check(database, code);
    sqlite3_reset(row);
    return false;
}

int64_t database_finish(struct database *database, database_row *row)
{
    if (!database_step(database, row))
        return 0;
    int64_t first = row_integer(row, 0);
    check(database, sqlite3_reset(row));
    return first;
}

int64_t row_integer(database_row *row, int column)
{
    return sqlite3_column_int64(row, column);
}

double row_number(database_row *row, int column)
{
    return sqlite3_column_type(row, column) == SQLITE_NULL ? NAN
                                                           : sqlite3_column_double(row, column);
}

const char *row_text_or_null(struct arena *arena, database_row *row, int column)
{
    if (sqlite3_column_type(row, column) == SQLITE_BLOB)
        return decompress(arena, sqlite3_column_blob(row, column),
                          sqlite3_column_bytes(row, column));
    const char *text = (const char *)sqlite3_column_text(row, column);
    return text ? arena_string(arena, text) : NULL;
}

const char *row_text(struct arena *arena, database_row *row, int column)
{
    return row_text_or_null(arena, row, column) ?: "";
}

int row_word(database_row *row, int column, const char *const *words, int fallback)
{
    int index = text_index((const char *)sqlite3_column_text(row, column) ?: "", words);
    return index < 0 ? fallback : index;
}

void database_begin(struct database *database, enum database_access access)
{
    execute(database, access == DATABASE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN");
}

bool database_check(const struct database *database, struct error *error)
{
    if (database->failed)
        *error = database->error;
    return !database->failed;
}

bool database_commit(struct database *database, struct error *error)
{
    execute(database, "COMMIT");
    return database_check(database, error);
}

static bool read_version(struct database *database, int64_t newest, int64_t *version,
                         struct error *error)
{
    *version = database_run(database, "PRAGMA user_version");
    if (database_run(database, "PRAGMA application_id") != APPLICATION_ID &&
        database_run(database, "SELECT count(*) FROM sqlite_master"))
        return error_set(error, STATUS_USAGE, "%s is the database of some other program",
                         database->path);
    if (*version < 0 || *version > newest)
        return error_set(error, STATUS_USAGE,
                         "%s was written by a newer gridci: its schema is version %ld, and this "
                         "one reads up to %ld",
                         database->path, (long)*version, (long)newest);
    return true;
}

static bool migrate(struct database *database, const char *const *migrations, struct error *error)
{
    int64_t newest = 0;
    int64_t version;
    while (migrations[newest])
        newest++;
    database_begin(database, DATABASE_READ);
    if (!read_version(database, newest, &version, error) || !database_commit(database, error))
        return false;
    if (version == newest)
        return true;

    /* Another writer may get there first, so the version is read again under the lock. */
    execute(database, "PRAGMA auto_vacuum = FULL");
    database_begin(database, DATABASE_WRITE);
    if (!read_version(database, newest, &version, error))
        return false;
    while (version < newest)
        execute(database, migrations[version++]);
    execute(database,
            arena_format(&database->arena, "PRAGMA application_id = %d; PRAGMA user_version = %ld",
                         APPLICATION_ID, (long)newest));
    return database_commit(database, error);
}

/* The rollback journal is kept on purpose: with no log beside it, one file is the whole history. */
bool database_open(struct database *database, const char *path, const char *const *migrations,
                   struct error *error)
{
    *database = (struct database){.path = path ?: ":memory:"};
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (check(database, sqlite3_open_v2(database->path, &database->handle, flags, NULL)))
        sqlite3_busy_timeout(database->handle, BUSY_MILLISECONDS);
    execute(database, "PRAGMA cache_size = -32768");
    return migrate(database, migrations, error);
}

bool database_open_copy(struct database *database, const char *path, const char *const *migrations,
                        struct error *error)
{
    SCOPED_DATABASE(file);
    file.path = path;
    *database = (struct database){.path = path};
    if (check(&file, sqlite3_open_v2(path, &file.handle, SQLITE_OPEN_READONLY, NULL)))
        sqlite3_busy_timeout(file.handle, BUSY_MILLISECONDS);
    database_begin(&file, DATABASE_READ);
    database_run(&file, "SELECT count(*) FROM sqlite_master"); /* it takes the lock */
    if (!database_check(&file, error))
        return false;
    if (check(database, sqlite3_open(":memory:", &database->handle))) {
        sqlite3_backup *backup = sqlite3_backup_init(database->handle, "main", file.handle, "main");
        if (!backup)
            out_of_memory();
        sqlite3_backup_step(backup, -1);
        check(database, sqlite3_backup_finish(backup));
    }
    return migrate(database, migrations, error);
}

void database_close(struct database *database)
{
    array_each (prepared, &database->prepared)
        sqlite3_finalize(prepared->statement);
    sqlite3_close(database->handle);
    arena_release(&database->arena);
    *database = (struct database){0};
}
