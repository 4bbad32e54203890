/* Reading CSV files as people and spreadsheets save them. */
#ifndef WSAG_CLI_SHEET_H
#define WSAG_CLI_SHEET_H

#include "base/text.h"

/** What is wrong with a file, row by row. It starts with only `path` and `pool` set. */
typedef struct wsag_bad_rows_t {
    const char *path;
    apr_pool_t *pool;
    wsag_text_t *lines;
    int count;
} wsag_bad_rows_t;

/** Takes `err`, which may be NULL. */
void wsag_bad_rows_add(wsag_bad_rows_t *bad, int row, wsag_error_t *err);

/** NULL if there were none. */
wsag_error_t *wsag_bad_rows_error(const wsag_bad_rows_t *bad);

typedef struct wsag_sheet_t wsag_sheet_t;

/** A reader's own struct starts with this. `cells` are trimmed const char *. */
struct wsag_sheet_t {
    /** Offered each row until it returns true. */
    bool (*take_header)(wsag_sheet_t *sheet, const apr_array_header_t *cells);
    /** Given each later row that has content and is no wider than the header. */
    void (*take_row)(wsag_sheet_t *sheet, const apr_array_header_t *cells);

    apr_array_header_t *header;
    int row; /* the line on which the row in hand began */
    wsag_bad_rows_t bad;

    /* Private. */
    int line;
    bool too_wide;
    apr_array_header_t *cells;
};

/** "-" is standard input. `example` is a header, for the error where the file has none. Bad rows
 * are no error yet. */
wsag_error_t *wsag_sheet_read(wsag_sheet_t *sheet, const char *path, const char *example,
                              apr_pool_t *pool);

#define WSAG_NO_COLUMN (-1)

/** "" where the row has no such column. */
const char *wsag_cell_at(const apr_array_header_t *cells, int column);

#endif
