/* wsag catalogue. */
#include <strings.h>

#include <apr_hash.h>

#include "base/letters.h"
#include "base/money.h"
#include "base/size.h"
#include "cli/cells.h"
#include "cli/sheet.h"
#include "cli/table.h"
#include "client/wsag_alliance.h"

typedef enum field_t {
    NAME,
    CPUS,
    MEMORY,
    TEMPLATE,
    MODEL,
    SPEED,
    COST,
    APPLICATIONS,
    FIELD_COUNT
} field_t;

static const char *const field_names[FIELD_COUNT] = {"name",  "cpus",  "memory", "template",
                                                     "model", "speed", "cost",   "applications"};

static const char *const *split_applications(const char *text, apr_pool_t *pool)
{
    apr_array_header_t *applications = apr_array_make(pool, 4, sizeof(const char *));
    for (char *rest = apr_pstrdup(pool, text), *each; (each = strsep(&rest, ","));) {
        if (*wsag_trim(each, pool))
            APR_ARRAY_PUSH(applications, const char *) = wsag_trim(each, pool);
    }
    APR_ARRAY_PUSH(applications, const char *) = NULL;
    return (const char *const *)applications->elts;
}

static wsag_error_t *read_field(wsag_resource_t *resource, field_t field, const char *text,
                                apr_pool_t *pool)
{
    switch (field) {
    case NAME:
        resource->name = text;
        return NULL;
    case CPUS:
        return wsag_count_parse(&resource->cpus, text, 1, INT32_MAX);
    case MEMORY:
        return wsag_size_parse(&resource->memory, text);
    case TEMPLATE:
        resource->template_name = text;
        return NULL;
    case MODEL:
        resource->model = text;
        return NULL;
    case SPEED:
        return wsag_count_parse(&resource->speed, text, 1, INT32_MAX);
    case COST:
        return wsag_money_parse(&(wsag_money_t){0}, resource->cost = text);
    default:
        resource->applications = split_applications(text, pool);
        return NULL;
    }
}

/* A text that is NULL or empty is absent. */
static wsag_error_t *read_resource(wsag_resource_t *resource, const char *const *texts,
                                   apr_pool_t *pool)
{
    *resource = (wsag_resource_t){0};
    for (field_t field = 0; field < FIELD_COUNT; field++) {
        const char *text = texts[field] ? wsag_trim(texts[field], pool) : "";
        if (*text)
            WSAG_TRY(wsag_error_wrapf(read_field(resource, field, text, pool), "%s",
                                      field_names[field]));
        else if (field <= MEMORY)
            return wsag_errorf(WSAG_ERR_INVALID, "%s: it is missing", field_names[field]);
    }
    return NULL;
}

static wsag_error_t *add(wsag_cli_t *cli)
{
    const char *texts[FIELD_COUNT] = {
        [NAME] = cli->operands[0],
        [APPLICATIONS] = apr_array_pstrcat(cli->pool, wsag_cli_values(cli, "application"), ',')};
    for (field_t field = CPUS; field < APPLICATIONS; field++)
        texts[field] = wsag_cli_option(cli, field_names[field]);
    wsag_resource_t resource;
    WSAG_TRY(wsag_cli_bad_input(cli, read_resource(&resource, texts, cli->pool)));
    WSAG_TRY(wsag_client_catalogue_add(cli->client, &resource, 1));
    wsag_output_done(cli, "added", resource.name);
    return NULL;
}

typedef struct row_t {
    int number;
    const char *texts[FIELD_COUNT];
} row_t;

typedef struct inventory_t {
    wsag_sheet_t sheet;
    int columns[FIELD_COUNT];
    apr_array_header_t *rows;
    wsag_habits_t habits;
} inventory_t;

static bool take_header(wsag_sheet_t *sheet, const apr_array_header_t *cells)
{
    int *columns = ((inventory_t *)sheet)->columns;
    for (field_t field = 0; field < FIELD_COUNT; field++) {
        columns[field] = cells->nelts - 1;
        while (columns[field] != WSAG_NO_COLUMN &&
               strcasecmp(wsag_cell_at(cells, columns[field]), field_names[field]) != 0)
            columns[field]--;
    }
    return columns[NAME] != WSAG_NO_COLUMN;
}

static void take_row(wsag_sheet_t *sheet, const apr_array_header_t *cells)
{
    inventory_t *inventory = (inventory_t *)sheet;
    row_t *row = apr_array_push(inventory->rows);
    row->number = sheet->row;
    for (field_t field = 0; field < FIELD_COUNT; field++)
        row->texts[field] = wsag_cell_at(cells, inventory->columns[field]);
    wsag_habits_learn_value(&inventory->habits, row->texts[COST]);
}

static wsag_error_t *read_row(wsag_resource_t *resource, row_t row, const wsag_habits_t *habits,
                              apr_hash_t *names, apr_pool_t *pool)
{
    WSAG_TRY(wsag_cell_value(&row.texts[COST], row.texts[COST], habits, pool));
    WSAG_TRY(wsag_cell_value(&row.texts[SPEED], row.texts[SPEED], habits, pool));
    WSAG_TRY(read_resource(resource, row.texts, pool));
    char *name = wsag_lower(apr_pstrdup(pool, resource->name));
    if (apr_hash_get(names, name, APR_HASH_KEY_STRING))
        return wsag_errorf(WSAG_ERR_INVALID, "'%.60s' is in an earlier row too", resource->name);
    apr_hash_set(names, name, APR_HASH_KEY_STRING, name);
    return NULL;
}

static void note_unused_columns(const wsag_cli_t *cli, const inventory_t *inventory)
{
    const apr_array_header_t *header = inventory->sheet.header;
    for (int column = 0; column < header->nelts; column++) {
        bool used = !*wsag_cell_at(header, column);
        for (field_t field = 0; field < FIELD_COUNT; field++)
            used |= inventory->columns[field] == column;
        if (!used)
            wsag_output_note(cli, "the column '%.60s' is not used", wsag_cell_at(header, column));
    }
}

static wsag_error_t *import(wsag_cli_t *cli)
{
    inventory_t inventory = {.sheet = {take_header, take_row},
                             .rows = apr_array_make(cli->pool, 16, sizeof(row_t))};
    WSAG_TRY(
        wsag_cli_bad_input(cli, wsag_sheet_read(&inventory.sheet, cli->operands[0],
                                                "'name,cpus,memory,applications'", cli->pool)));
    note_unused_columns(cli, &inventory);
    int count = inventory.rows->nelts;
    wsag_resource_t *resources = apr_palloc(cli->pool, count * sizeof *resources);
    apr_hash_t *names = apr_hash_make(cli->pool);
    for (int i = 0; i < count; i++) {
        row_t row = APR_ARRAY_IDX(inventory.rows, i, row_t);
        wsag_bad_rows_add(&inventory.sheet.bad, row.number,
                          read_row(&resources[i], row, &inventory.habits, names, cli->pool));
    }
    WSAG_TRY(wsag_cli_bad_input(cli, wsag_bad_rows_error(&inventory.sheet.bad)));
    WSAG_TRY(wsag_client_catalogue_add(cli->client, resources, (size_t)count));
    wsag_output_done(cli, "added", apr_psprintf(cli->pool, "%d resources", count));
    return NULL;
}

static wsag_error_t *remove_resource(wsag_cli_t *cli)
{
    WSAG_TRY(wsag_client_catalogue_remove(cli->client, cli->operands[0]));
    wsag_output_done(cli, "removed", cli->operands[0]);
    return NULL;
}

static const char *format_applications(const wsag_record_t *resource, const char *field,
                                       apr_pool_t *pool)
{
    apr_array_header_t *names = apr_array_make(pool, 4, sizeof(const char *));
    for (size_t i = 0; i < wsag_record_count(resource, field); i++)
        APR_ARRAY_PUSH(names, const char *) =
            wsag_record_text(wsag_record_item(resource, field, i), NULL);
    return names->nelts ? apr_array_pstrcat(pool, names, ',') : NULL;
}

static wsag_error_t *fetch_page(wsag_record_t **page, const wsag_cli_t *cli, const char *cursor)
{
    return wsag_client_catalogue(page, cli->client, cursor);
}

static wsag_error_t *list(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"NAME", "name", wsag_format_plain},
        {"CPUS", "cpus", wsag_format_plain},
        {"MEMORY", "memory", wsag_format_size},
        {"MODEL", "model", wsag_format_plain},
        {"MHZ", "speed", wsag_format_plain},
        {"COST", "cost", wsag_format_plain},
        {"TEMPLATE", "template", wsag_format_plain},
        {"APPLICATIONS", "applications", format_applications},
        {0},
    };
    return wsag_table_print_pages(cli, columns, fetch_page, "resources");
}

static const wsag_option_t add_options[] = {
    {"cpus", 'c', "N", "the most CPUs that one job gets"},
    {"memory", 'm', "SIZE", "the most memory that one job gets"},
    {"application", 'a', "NAME[=EXECUTABLE]", "one that is installed; may be repeated"},
    {"template", 0, "NAME", "that has its prices and limits (default batch)"},
    {"model", 0, "TEXT", "the model of its CPUs"},
    {"speed", 0, "MHZ", "their speed"},
    {"cost", 0, "AMOUNT", "for an hour; of resources of one size, the cheapest are tried first"},
    {0},
};

const wsag_subcommand_t wsag_catalogue_commands[] = {
    {.name = "catalogue add",
     .operands = "NAME",
     .summary = "Add or replace a resource that quotes are made from, as an administrator",
     .details = "  wsag catalogue add node-a -c 8 -m 32G -a blast=/opt/blast/bin/blastp",
     .options = add_options,
     .run = add},
    {.name = "catalogue import",
     .operands = "FILE",
     .summary = "Add or replace the resources of a CSV file, as an administrator",
     .details = "The columns are name, cpus and memory, and any of template, model, speed, cost\n"
                "and applications, which has commas between them.",
     .run = import},
    {.name = "catalogue list", .operands = "", .summary = "List the resources", .run = list},
    {.name = "catalogue remove",
     .operands = "NAME",
     .summary = "Take a resource out of the catalogue, as an administrator",
     .run = remove_resource},
    {0},
};
