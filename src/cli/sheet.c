#include "cli/sheet.h"

#include <csv.h>

#include "base/file.h"

enum {
    LARGEST_FILE = 128 * 1024 * 1024,
    LAST_HEADER_ROW = 50,
    MOST_COLUMNS = 1024,
    MOST_BAD_ROWS = 20
};

void wsag_bad_rows_add(wsag_bad_rows_t *bad, int row, wsag_error_t *err)
{
    if (err && bad->count++ < MOST_BAD_ROWS) {
        bad->lines = bad->lines ? bad->lines : wsag_text_make(256, bad->pool);
        wsag_text_addf(bad->lines, "%s%s: row %d: %s", bad->count > 1 ? "\n" : "", bad->path, row,
                       wsag_printable(err->message, 400, bad->pool));
    }
    wsag_error_clear(err);
}

wsag_error_t *wsag_bad_rows_error(const wsag_bad_rows_t *bad)
{
    if (bad->count > MOST_BAD_ROWS)
        return wsag_errorf(WSAG_ERR_INVALID, "%s\nand %d more", bad->lines->data,
                           bad->count - MOST_BAD_ROWS);
    return bad->count ? wsag_errorf(WSAG_ERR_INVALID, "%s", bad->lines->data) : NULL;
}

const char *wsag_cell_at(const apr_array_header_t *cells, int column)
{
    return column >= 0 && column < cells->nelts ? APR_ARRAY_IDX(cells, column, const char *) : "";
}

static void on_cell(void *bytes, size_t size, void *context)
{
    wsag_sheet_t *sheet = context;
    char *cell = apr_pstrmemdup(sheet->bad.pool, size ? bytes : "", size), *to = cell;
    for (const char *from = cell; *from; from++) { /* no-break spaces are padding too */
        bool is_space = from[0] == '\xc2' && from[1] == '\xa0';
        *to++ = (char)(is_space ? ' ' : *from);
        from += is_space;
    }
    *to = '\0';
    if (sheet->cells->nelts <= MOST_COLUMNS)
        APR_ARRAY_PUSH(sheet->cells, const char *) = wsag_trim(cell, sheet->bad.pool);
}

static bool repeats_header(const wsag_sheet_t *sheet)
{
    for (int column = 0; column < sheet->header->nelts; column++) {
        if (!wsag_same(wsag_cell_at(sheet->cells, column), wsag_cell_at(sheet->header, column)))
            return false;
    }
    return true;
}

static void take_row(wsag_sheet_t *sheet)
{
    if (sheet->cells->nelts <= sheet->header->nelts)
        sheet->take_row(sheet, sheet->cells);
    else
        wsag_bad_rows_add(
            &sheet->bad, sheet->row,
            wsag_errorf(WSAG_ERR_INVALID,
                        "it has %d cells and the header has %d; a decimal comma needs quotes",
                        sheet->cells->nelts, sheet->header->nelts));
}

static void on_row(WSAG_UNUSED int ending, void *context)
{
    wsag_sheet_t *sheet = context;
    apr_array_header_t *cells = sheet->cells;
    while (cells->nelts && !*wsag_cell_at(cells, cells->nelts - 1))
        cells->nelts--;
    bool has_content = cells->nelts && *wsag_cell_at(cells, 0) != '#';
    sheet->too_wide |= cells->nelts > MOST_COLUMNS;
    if (cells->nelts > MOST_COLUMNS)
        wsag_bad_rows_add(&sheet->bad, sheet->row,
                          wsag_errorf(WSAG_ERR_LIMIT, "it has more than %d cells", MOST_COLUMNS));
    else if (has_content && !sheet->header && sheet->take_header(sheet, cells))
        sheet->header = apr_array_copy(sheet->bad.pool, cells);
    else if (has_content && sheet->header && !repeats_header(sheet))
        take_row(sheet);
    apr_array_clear(cells);
    sheet->row = sheet->line + 1;
}

/* Line by line, to know where each row is. It gives up if no header comes. */
static void parse(wsag_sheet_t *sheet, const wsag_text_t *text, char delimiter)
{
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, text->size + 1);
    sheet->row = 1;
    for (const char *line = text->data;
         *line && (sheet->header || sheet->line < LAST_HEADER_ROW);) {
        size_t size = strcspn(line, "\r\n");
        size += line[size] == '\r';
        size += line[size] == '\n';
        sheet->line++;
        csv_parse(&parser, line, size, on_cell, on_row, sheet);
        line += size;
    }
    csv_fini(&parser, on_cell, on_row, sheet);
    csv_free(&parser);
}

static wsag_error_t *read_text(wsag_text_t **text, const char *path, apr_pool_t *pool)
{
    WSAG_TRY(wsag_file_read(text, wsag_same(path, "-") ? "/dev/stdin" : path, LARGEST_FILE, pool));
    if (!(*text = wsag_text_decode((*text)->data, (*text)->size, pool)))
        return wsag_errorf(WSAG_ERR_INVALID, "%s is not text; save it as CSV in UTF-8", path);
    return NULL;
}

wsag_error_t *wsag_sheet_read(wsag_sheet_t *sheet, const char *path, const char *example,
                              apr_pool_t *pool)
{
    wsag_text_t *text;
    WSAG_TRY(read_text(&text, path, pool));
    bool too_wide = false;
    for (const char *delimiter = ",;\t|"; *delimiter; delimiter++) {
        *sheet =
            (wsag_sheet_t){sheet->take_header, sheet->take_row, .bad = {.path = path, .pool = pool},
                           .cells = apr_array_make(pool, 8, sizeof(const char *))};
        parse(sheet, text, *delimiter);
        if (sheet->header)
            return NULL;
        too_wide |= sheet->too_wide;
    }
    if (too_wide)
        return wsag_errorf(WSAG_ERR_LIMIT, "%s has more than %d columns", path, MOST_COLUMNS);
    return wsag_errorf(WSAG_ERR_INVALID, "%s has no header in its first %d rows; begin it with %s",
                       path, LAST_HEADER_ROW, example);
}
