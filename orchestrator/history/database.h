/*
 * SQLite, one transaction at a time. The first call that fails makes all later ones do nothing and
 * find no row, so a caller needs to check for errors only at the commit.
 */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

typedef struct sqlite3_stmt database_row;

struct database {
    struct sqlite3 *handle;
    const char *path;
    bool failed;
    struct error error;
    struct arena arena;
    struct ARRAY_OF(struct prepared) prepared;
};

/* Closing the database rolls back all that was not committed. */
#define SCOPED_DATABASE(name) __attribute__((cleanup(database_close))) struct database name = {0}

/*
 * Opens or makes the file; a NULL `path` gives one in memory. The schema's version counts the
 * NULL-terminated `migrations` that have been applied. The rest are applied in one transaction.
 */
bool database_open(struct database *database, const char *path, const char *const *migrations,
                   struct error *error);

/* Opens and migrates a copy in memory. The file must exist, and is only read. */
bool database_open_copy(struct database *database, const char *path, const char *const *migrations,
                        struct error *error);
void database_close(struct database *database);

/* A writer waits for its turn. A reader sees one state throughout. */
enum database_access { DATABASE_READ, DATABASE_WRITE };
void database_begin(struct database *database, enum database_access access);
bool database_commit(struct database *database, struct error *error);

/* Fails with the first error, if any call has failed. */
bool database_check(const struct database *database, struct error *error);

/* The value of a `?`. A NULL text and NaN are both SQL's NULL. */
struct parameter {
    bool is_number;
    double number;
    const char *text;
    bool compressed;
};
#define SQL_TEXT(value) ((struct parameter){.text = (value)})
/* A long text is stored compressed, so SQL cannot compare it. row_text decompresses it. */
#define SQL_COMPRESSED(value) ((struct parameter){.text = (value), .compressed = true})
#define SQL_NUMBER(value) ((struct parameter){true, (double)(value)})
#define SQL_ARRAY(...) ((const struct parameter[]){{0}, __VA_ARGS__})
#define SQL_PARAMETERS(...) SQL_ARRAY(__VA_ARGS__), COUNT_OF(SQL_ARRAY(__VA_ARGS__))

/* Loops over the rows of a query, which must run to its end. `sql` must be a constant. */
#define database_each(row, database, sql, ...)                                                     \
    for (database_row *row = database_start(database, sql, SQL_PARAMETERS(__VA_ARGS__));           \
         database_step(database, row);)

/* Runs a statement, and gives the first column of its first row; 0 if there is none. */
#define database_run(database, sql, ...)                                                           \
    database_finish(database, database_start(database, sql, SQL_PARAMETERS(__VA_ARGS__)))

/* NULL, which a damaged file may have in any column, reads as 0, NaN, "" and NULL. */
int64_t row_integer(database_row *row, int column);
double row_number(database_row *row, int column);
const char *row_text(struct arena *arena, database_row *row, int column);
const char *row_text_or_null(struct arena *arena, database_row *row, int column);

/* The index of the column's text among `words`, or `fallback`. */
int row_word(database_row *row, int column, const char *const *words, int fallback);

/* For the macros. The parameters count from 1, as SQLite's do. */
database_row *database_start(struct database *database, const char *sql,
                             const struct parameter *parameters, int end);
bool database_step(struct database *database, database_row *row);
int64_t database_finish(struct database *database, database_row *row);
