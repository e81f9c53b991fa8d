#include "database.h"

#include "base/clock.h"
#include "base/crypto.h"
#include "base/duration.h"

#include <math.h>
#include <sqlite3.h>
#include <string.h>

enum {
    MAX_QUERY_TIME = 2 * SECOND, /* a query blocks the hooks, and a reset has five seconds */
    MAX_HEAP = 16 * 1024 * 1024,
    MAX_VALUE_SIZE = 64 * 1024,
    MAX_RESULT_SIZE = 1024 * 1024,
    MAX_RESULT_ROWS = 10000,
    CELL_OVERHEAD = 16,
    STEPS_BETWEEN_CHECKS = 100
};

DEFINE_AUTO(sqlite3_stmt, sqlite3_finalize)

/* Some pragmas name files, and some would outlast the session. */
static int refuse_pragmas(void *context, int action, const char *first, const char *second,
                          const char *schema, const char *trigger) {
    (void)context, (void)first, (void)second, (void)schema, (void)trigger;
    return action == SQLITE_PRAGMA ? SQLITE_DENY : SQLITE_OK;
}

Database *database_new(void) {
    Database *database = NULL;
    sqlite3_hard_heap_limit64(MAX_HEAP);
    if (sqlite3_open(":memory:", &database) != SQLITE_OK ||
        sqlite3_exec(database, "PRAGMA temp_store = MEMORY", NULL, NULL, NULL) != SQLITE_OK)
        abort();
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0); /* stops ATTACH and VACUUM INTO */
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, MAX_VALUE_SIZE);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_FTS3_TOKENIZER, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_LOAD_EXTENSION, 0, NULL);
    sqlite3_set_authorizer(database, refuse_pragmas, NULL);
    return database;
}

void database_free(Database *database) {
    sqlite3_close(database);
}

static int is_overdue(void *deadline) {
    return clock_steady() > *(const Millis *)deadline;
}

static bool fail_with_cause(Database *database, Error *error) {
    if (sqlite3_errcode(database) == SQLITE_INTERRUPT)
        return FAIL(error, "the query ran for more than %s", duration_format(MAX_QUERY_TIME).text);
    return FAIL(error, "%s", sqlite3_errmsg(database));
}

static Json *real_value(double number) {
    return allocated(isinf(number)
                         ? json_object_new_double_s(number, number > 0 ? "9e999" : "-9e999")
                         : json_object_new_double(number));
}

/* A blob, or text that is not clean UTF-8, is spelled in base64. */
static Json *bytes_value(const char *bytes, size_t size, bool is_text) {
    AUTO(free) char *text = is_text ? text_as_utf8(bytes) : NULL;
    if (text && strlen(bytes) == size && text_equal(text, bytes))
        return json_string(text);
    AUTO(free) char *encoded = base64_encode(bytes, size, BASE64_STANDARD);
    return JSON_OBJECT({"base64", json_string(encoded)});
}

/* Adds what the value takes to `size`. */
static Json *cell_value(sqlite3_stmt *statement, int column, size_t *size) {
    *size += CELL_OVERHEAD;
    int type = sqlite3_column_type(statement, column);
    if (type == SQLITE_INTEGER)
        return json_int(sqlite3_column_int64(statement, column));
    if (type == SQLITE_FLOAT)
        return real_value(sqlite3_column_double(statement, column));
    const char *bytes = (const char *)sqlite3_column_text(statement, column);
    size_t length = (size_t)sqlite3_column_bytes(statement, column);
    *size += length;
    return bytes ? bytes_value(bytes, length, type == SQLITE_TEXT) : NULL;
}

static bool run_statement(sqlite3_stmt *statement, Json *result, Error *error) {
    Json *columns = json_empty_array(), *rows = json_empty_array();
    json_set(result, "columns", columns);
    json_set(result, "rows", rows);
    int width = sqlite3_column_count(statement);
    for (int column = 0; column < width; column++)
        json_append(columns, json_string(sqlite3_column_name(statement, column)));

    size_t size = 0;
    int step;
    while ((step = sqlite3_step(statement)) == SQLITE_ROW) {
        Json *row = json_empty_array();
        json_append(rows, row);
        for (int column = 0; column < width && size <= MAX_RESULT_SIZE; column++)
            json_append(row, cell_value(statement, column, &size));
        if (size > MAX_RESULT_SIZE || json_count(rows) > MAX_RESULT_ROWS)
            return FAIL(error, "the result has more than %d rows or %d bytes; add a LIMIT",
                        MAX_RESULT_ROWS, MAX_RESULT_SIZE);
    }
    return step == SQLITE_DONE || fail_with_cause(sqlite3_db_handle(statement), error);
}

static bool run_script(Database *database, const char *sql, Json *result, Error *error) {
    while (*sql) {
        AUTO(sqlite3_finalize) sqlite3_stmt *statement = NULL; /* stays so for a mere comment */
        if (sqlite3_prepare_v2(database, sql, -1, &statement, &sql) != SQLITE_OK)
            return fail_with_cause(database, error);
        if (statement && !run_statement(statement, result, error))
            return false;
    }
    return JSON_AT(result, "rows") || FAIL(error, "the SQL holds no statement");
}

Json *database_query(Database *database, const char *sql, Error *error) {
    Millis deadline = clock_steady() + MAX_QUERY_TIME;
    AUTO(json_free) Json *result = json_empty_object();
    sqlite3_progress_handler(database, STEPS_BETWEEN_CHECKS, is_overdue, &deadline);
    bool succeeded = run_script(database, sql, result, error);
    sqlite3_progress_handler(database, 0, NULL, NULL);
    return succeeded ? TAKE(result) : NULL;
}
