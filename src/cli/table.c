#include "cli/table.h"

#include <stdlib.h>
#include <wchar.h>

enum {
    LONGEST_CELL = 300
};

struct wsag_printed_table_t {
    const wsag_cli_t *cli;
    const wsag_printed_column_t *columns;
    int column_count;
    int *widths;               /* of the widest cell so far, or 0 */
    apr_array_header_t *cells; /* const char *, row by row; NULL where absent */
    size_t rows;
};

int wsag_table_width(const char *text)
{
    wchar_t characters[2 * LONGEST_CELL];
    size_t count = mbstowcs(characters, text, WSAG_COUNT(characters));
    int width = count == (size_t)-1 ? -1 : wcswidth(characters, count);
    return width < 0 ? (int)strlen(text) : width;
}

wsag_printed_table_t *wsag_table_begin(const wsag_cli_t *cli, const wsag_printed_column_t *columns)
{
    wsag_printed_table_t *table = WSAG_NEW(cli->pool, wsag_printed_table_t);
    *table = (wsag_printed_table_t){
        .cli = cli, .columns = columns, .cells = apr_array_make(cli->pool, 64, sizeof(char *))};
    for (; columns[table->column_count].heading; table->column_count++)
        APR_ARRAY_PUSH(table->cells, const char *) = columns[table->column_count].heading;
    table->widths = apr_pcalloc(cli->pool, sizeof(int) * (size_t)(table->column_count + 1));
    return table;
}

static void add_cell(wsag_printed_table_t *table, int column, const char *cell)
{
    cell = cell && *cell ? wsag_printable(cell, LONGEST_CELL, table->cli->pool) : NULL;
    APR_ARRAY_PUSH(table->cells, const char *) = cell;
    if (cell)
        table->widths[column] =
            WSAG_MAX(table->widths[column], WSAG_MAX(wsag_table_width(cell), 1));
}

static void add_cells(wsag_printed_table_t *table, const wsag_record_t *item)
{
    for (int i = 0; i < table->column_count; i++)
        add_cell(table, i,
                 table->columns[i].format(item, table->columns[i].field, table->cli->pool));
}

void wsag_table_add_row(wsag_printed_table_t *table, const char *const *cells)
{
    for (int i = 0; i < table->column_count; i++)
        add_cell(table, i, cells[i]);
    table->rows++;
}

/* JSON goes out as it comes, so a list of any length takes little memory. */
static void write_item(const wsag_printed_table_t *table, const wsag_record_t *item)
{
    char *json = wsag_record_json(item);
    printf("%s%s", table->rows ? ", " : "[", json);
    free(json);
}

void wsag_table_add(wsag_printed_table_t *table, const wsag_record_t *record, const char *list)
{
    for (size_t i = 0; i < wsag_record_count(record, list); i++, table->rows++) {
        if (table->cli->json)
            write_item(table, wsag_record_item(record, list, i));
        else
            add_cells(table, wsag_record_item(record, list, i));
    }
}

static void write_row(const wsag_printed_table_t *table, const char *const *cells)
{
    int gap = 0;
    for (int i = 0; i < table->column_count; i++) {
        if (table->rows && !table->widths[i])
            continue;
        const char *cell = cells[i] ? cells[i] : "-";
        printf("%*s%s", gap, "", cell);
        gap = WSAG_MAX(table->widths[i], (int)strlen(table->columns[i].heading)) + 2 -
              wsag_table_width(cell);
    }
    putchar('\n');
}

void wsag_table_end(wsag_printed_table_t *table)
{
    if (table->cli->json) {
        puts(table->rows ? "]" : "[]");
        return;
    }
    for (int first = 0; first < table->cells->nelts; first += table->column_count)
        write_row(table, &APR_ARRAY_IDX(table->cells, first, const char *));
}

void wsag_table_print(const wsag_cli_t *cli, const wsag_printed_column_t *columns,
                      const wsag_record_t *record, const char *list)
{
    wsag_printed_table_t *table = wsag_table_begin(cli, columns);
    wsag_table_add(table, record, list);
    wsag_table_end(table);
}

wsag_error_t *wsag_table_print_pages(const wsag_cli_t *cli, const wsag_printed_column_t *columns,
                                     wsag_fetch_fn *fetch, const char *list)
{
    wsag_printed_table_t *table = wsag_table_begin(cli, columns);
    const char *cursor = NULL;
    do {
        wsag_record_t *page;
        WSAG_TRY(fetch(&page, cli, cursor));
        wsag_table_add(table, page, list);
        cursor = apr_pstrdup(cli->pool, wsag_record_text(page, "next_cursor"));
        wsag_record_free(page);
    } while (cursor);
    wsag_table_end(table);
    return NULL;
}

void wsag_table_print_fields(const wsag_printed_column_t *fields, const wsag_record_t *record,
                             apr_pool_t *pool)
{
    for (; fields->heading; fields++) {
        const char *value = fields->format(record, fields->field, pool);
        if (value && *value)
            wsag_output_line("%-12s %s", fields->heading, value);
    }
}
