#include "plugin/table.h"

#include "base/collections.h"

enum {
    MAX_COLUMNS = 24,
    GAP = 3
};

typedef struct TableCell {
    char *text;
    TextStyle style;
    size_t column, width;
    struct TableCell *prev, *next;
} TableCell;

struct Table {
    TableCell *cells;
    size_t column;
    size_t widths[MAX_COLUMNS];
};

Table *table_new(void) {
    return memory_zeroed(1, sizeof(Table));
}

void table_free(Table *table) {
    TableCell *cell, *next;
    DL_FOREACH_SAFE(table->cells, cell, next) {
        free(cell->text);
        free(cell);
    }
    free(table);
}

void table_cell(Table *table, TextStyle style, const char *text) {
    TableCell *cell = NEW(TableCell, .text = text_printable(text_or(text, "-")), .style = style,
                          .column = table->column++);
    for (const char *c = cell->text; *c; c++)
        cell->width += (*c & 0xC0) != 0x80;
    if (cell->width > table->widths[cell->column])
        table->widths[cell->column] = cell->width;
    DL_APPEND(table->cells, cell);
}

void table_end_row(Table *table) {
    table->column = 0;
}

void table_print(const Table *table) {
    for (const TableCell *cell = table->cells; cell; cell = cell->next) {
        print_styled(stdout, cell->style, "%s", cell->text);
        if (cell->next && cell->next->column)
            printf("%*s", (int)(table->widths[cell->column] - cell->width + GAP), "");
        else
            putchar('\n');
    }
}
