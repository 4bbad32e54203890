/* Lists of records: aligned columns for people, or a JSON array. */
#ifndef WSAG_CLI_TABLE_H
#define WSAG_CLI_TABLE_H

#include "cli/output.h"

/** A table of these ends with a NULL heading. */
typedef struct wsag_printed_column_t {
    const char *heading;
    const char *field;
    wsag_format_fn *format;
} wsag_printed_column_t;

typedef struct wsag_printed_table_t wsag_printed_table_t;

/** How many columns of a terminal printable text takes, up to 300 bytes of it. */
int wsag_table_width(const char *text);

wsag_printed_table_t *wsag_table_begin(const wsag_cli_t *cli, const wsag_printed_column_t *columns);

/** Add a row for each item of a list in `record`, which may be freed afterwards. */
void wsag_table_add(wsag_printed_table_t *table, const wsag_record_t *record, const char *list);

/** For people only: a text, or NULL, for each column. */
void wsag_table_add_row(wsag_printed_table_t *table, const char *const *cells);

/** For people, a column in which every field is absent is left out. */
void wsag_table_end(wsag_printed_table_t *table);

/** All three steps. */
void wsag_table_print(const wsag_cli_t *cli, const wsag_printed_column_t *columns,
                      const wsag_record_t *record, const char *list);

typedef wsag_error_t *wsag_fetch_fn(wsag_record_t **page, const wsag_cli_t *cli,
                                    const char *cursor);

/** The same for a list that comes in pages, each with a `next_cursor` in text. */
wsag_error_t *wsag_table_print_pages(const wsag_cli_t *cli, const wsag_printed_column_t *columns,
                                     wsag_fetch_fn *fetch, const char *list);

/** For people: one record, with a line for each of `fields` that it has. */
void wsag_table_print_fields(const wsag_printed_column_t *fields, const wsag_record_t *record,
                             apr_pool_t *pool);

#endif
