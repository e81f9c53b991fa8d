/* The tenant's data: an in-memory SQLite database that can reach no file. */
#pragma once

#include "base/json.h"

typedef struct sqlite3 Database;

Database *database_new(void);
void database_free(Database *database);

/* Runs the statements in order, within bounds on time and size, and returns the last one's result
 * as {"columns": [...], "rows": [[...]]}. */
Json *database_query(Database *database, const char *sql, Error *error);
