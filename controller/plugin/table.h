/* Aligned columns, as kubectl prints them. */
#pragma once

#include "plugin/terminal.h"

typedef struct Table Table;

Table *table_new(void);
void table_free(Table *table);
DEFINE_AUTO(Table, table_free)

/* Adds a cell to the present row. No text is shown as "-". The first row holds the headings. */
void table_cell(Table *table, TextStyle style, const char *text);
void table_end_row(Table *table);

void table_print(const Table *table);
