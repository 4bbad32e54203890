/* wsag template new, lint and diff. */
#include "cli/authoring.h"

#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "authoring/diff.h"
#include "authoring/scaffold.h"
#include "base/size.h"
#include "cli/output.h"
#include "cli/profile.h"
#include "terms/template.h"

wsag_error_t *wsag_authoring_fetch(xmlDoc **document, wsag_cli_t *cli, const char *name,
                                   int version, const char *origin)
{
    wsag_client_options_t login = {0};
    wsag_record_t **found = wsag_cli_record(cli->pool);
    if (!cli->client) {
        WSAG_TRY(wsag_profile_choose(&login, cli));
        WSAG_TRY(wsag_profile_connect(cli, &login));
    }
    WSAG_TRY(wsag_client_get_template(found, cli->client, name, version));
    const char *xml = wsag_record_text(*found, "xml");
    return wsag_xml_parse(document, xml, strlen(xml), origin, cli->pool);
}

wsag_error_t *wsag_authoring_read(xmlDoc **document, wsag_cli_t *cli, const char *operand,
                                  wsag_document_kind_t kind)
{
    if (wsag_same(operand, "-") || access(operand, F_OK) == 0) {
        wsag_document_t read;
        wsag_dialect_options_t options = wsag_document_options(cli, kind);
        WSAG_TRY(wsag_document_read(&read, cli, operand, &options));
        *document = read.conversion.document;
        return NULL;
    }
    char *name = apr_pstrdup(cli->pool, operand), *mark = strrchr(name, '@');
    int64_t version = 0;
    if (mark && mark[1] && !mark[1 + strspn(mark + 1, "0123456789")]) {
        *mark = '\0';
        WSAG_TRY(
            wsag_error_wrapf(wsag_count_parse(&version, mark + 1, 1, INT32_MAX), "%s", operand));
    }
    return wsag_error_wrapf(wsag_authoring_fetch(document, cli, name, (int)version, operand),
                            "there is no file '%s', and from a site", operand);
}

wsag_error_t *wsag_authoring_schemas(const wsag_schemas_t **schemas, wsag_cli_t *cli)
{
    const char *folder = wsag_cli_option(cli, "schemas"), *site = wsag_profile_site(cli);
    if (!folder && site)
        folder = apr_pstrcat(cli->pool, site, "/" WSAG_SCHEMA_FOLDER, NULL);
    return wsag_schemas_load(schemas, folder, cli->pool);
}

/* Weak, so that wsag-lint's takes its place: Z3 is too large to load for every command. */
__attribute__((weak)) wsag_error_t *wsag_authoring_lint(wsag_cli_t *cli)
{
    char own[PATH_MAX];
    cli->status = WSAG_EXIT_INPUT;
    if (!realpath("/proc/self/exe", own))
        return wsag_error_system(errno, "cannot find where wsag is installed");
    const char *program = apr_pstrcat(cli->pool, dirname(own), "/wsag-lint", NULL);
    execv(program, (char *const *)cli->words);
    return wsag_error_system(errno, "cannot start %s", program);
}

static wsag_error_t *read_blueprint(wsag_blueprint_t *blueprint, wsag_cli_t *cli)
{
    static const char *const names[] = {"job", "reservation", "service"};
    static const wsag_kind_t kinds[] = {WSAG_KIND_JOB, WSAG_KIND_RESERVATION, WSAG_KIND_SERVICE};
    const char *kind = wsag_cli_option(cli, "kind"), *memory = wsag_cli_option(cli, "memory");
    int row = kind ? wsag_name_index(kind, names, WSAG_COUNT(names)) : 0;
    if (row < 0)
        return wsag_errorf(WSAG_ERR_INVALID, "--kind: give job, reservation or service");
    *blueprint = (wsag_blueprint_t){.name = wsag_trim(cli->operands[0], cli->pool),
                                    .kind = kinds[row],
                                    .currency = wsag_cli_option(cli, "currency"),
                                    .price = wsag_cli_option(cli, "price"),
                                    .measures = wsag_cli_values(cli, "measure"),
                                    .objective = wsag_cli_option(cli, "objective"),
                                    .penalty = wsag_cli_option(cli, "penalty"),
                                    .cap = wsag_cli_option(cli, "cap")};
    if (!*blueprint->name ||
        !wsag_same(blueprint->name, wsag_printable(blueprint->name, SIZE_MAX, cli->pool)))
        return wsag_errorf(WSAG_ERR_INVALID, "a name is one line of text");
    WSAG_TRY(wsag_cli_count(&blueprint->cpus, cli, "cpus", INT32_MAX));
    if (memory)
        WSAG_TRY(wsag_cli_bad_option(cli, "memory", wsag_size_parse(&blueprint->memory, memory)));
    return wsag_cli_seconds(&blueprint->seconds, cli, "time");
}

static wsag_error_t *new_template(wsag_cli_t *cli)
{
    wsag_blueprint_t blueprint;
    const char *xml = "";
    WSAG_TRY(wsag_cli_bad_input(cli, read_blueprint(&blueprint, cli)));
    WSAG_TRY(wsag_cli_bad_input(cli, wsag_scaffold(&xml, &blueprint, cli->pool)));
    if (cli->json)
        wsag_output_json(stdout, json_pack("{ss}", "xml", xml));
    else
        wsag_output_bytes(stdout, xml, strlen(xml), cli->pool);
    return NULL;
}

static json_t *line_or_null(long line)
{
    return line ? json_integer(line) : json_null();
}

static void print_difference(json_t *list, const wsag_difference_t *each, apr_pool_t *pool)
{
    const char *effect = each->effect ? apr_psprintf(pool, " (%s)", each->effect) : "";
    const char *only = each->before ? each->before : each->after;
    if (list)
        json_array_append_new(
            list, json_pack("{ss ss? ss? so so ss?}", "place", each->place, "before", each->before,
                            "after", each->after, "line_before", line_or_null(each->line_before),
                            "line_after", line_or_null(each->line_after), "effect", each->effect));
    else if (each->before && each->after)
        wsag_output_line("~ %s: %s -> %s%s", each->place, *each->before ? each->before : "(empty)",
                         *each->after ? each->after : "(empty)", effect);
    else
        wsag_output_line("%c %s%s%s%s", each->before ? '-' : '+', each->place, *only ? ": " : "",
                         only, effect);
}

static wsag_error_t *read_template(xmlDoc **document, wsag_cli_t *cli, const char *operand)
{
    WSAG_TRY(wsag_authoring_read(document, cli, operand, WSAG_TEMPLATE_DOCUMENT));
    return wsag_xml_expect(xmlDocGetRootElement(*document), WSAG_NS_WSAG, "Template");
}

/* With one operand, the other is the version that the site has of that name. */
static wsag_error_t *compare(apr_array_header_t **differences, wsag_cli_t *cli)
{
    const wsag_schemas_t *schemas;
    const wsag_template_t *template;
    xmlDoc *before = NULL, *after = NULL;
    WSAG_TRY(wsag_authoring_schemas(&schemas, cli));
    if (cli->operands[1])
        WSAG_TRY(read_template(&before, cli, cli->operands[0]));
    WSAG_TRY(read_template(&after, cli, cli->operands[before ? 1 : 0]));
    if (!before) {
        WSAG_TRY(wsag_template_compile(&template, after, schemas, cli->pool));
        const char *name = wsag_template_identity(template).name;
        WSAG_TRY(wsag_authoring_fetch(&before, cli, name, 0, name));
    }
    *differences = wsag_templates_diff(before, after, schemas, cli->pool);
    return NULL;
}

static wsag_error_t *diff_templates(wsag_cli_t *cli)
{
    apr_array_header_t *differences = apr_array_make(cli->pool, 0, sizeof(wsag_difference_t));
    WSAG_TRY(wsag_cli_bad_input(cli, compare(&differences, cli)));
    json_t *list = cli->json ? json_array() : NULL;
    for (int i = 0; i < differences->nelts; i++)
        print_difference(list, &APR_ARRAY_IDX(differences, i, wsag_difference_t), cli->pool);
    if (list)
        wsag_output_json(stdout, json_pack("{so}", "differences", list));
    cli->status = differences->nelts ? WSAG_EXIT_NO : WSAG_EXIT_OK;
    return NULL;
}

static const wsag_option_t new_options[] = {
    {"kind", 0, "KIND", "job (the default), reservation, or a service that runs elsewhere"},
    {"cpus", 0, "N", "the most CPUs that an offer may ask for"},
    {"memory", 0, "SIZE", "the most memory"},
    {"time", 0, "LENGTH", "the longest time"},
    {"price", 0, "AMOUNT", "such as '0.05 * booking.cpus * booking.length / 1h'"},
    {"currency", 0, "CODE", "of all amounts (default EUR)"},
    {"measure", 0, "NAME[:TYPE]", "a measurement, by default a decimal; may be repeated"},
    {"objective", 0, "CONDITION", "what the provider promises, such as 'latency lt 200ms'"},
    {"penalty", 0, "AMOUNT", "what it pays for each violation"},
    {"cap", 0, "AMOUNT", "the most that it pays in all (default: the price)"},
    {0},
};

// clang-format off
#define READING_OPTIONS                                                                            \
    {"schemas", 0, "FOLDER", "also use each *.xsd here (default: those of --site)"},               \
    WSAG_PLACEHOLDER_OPTION, WSAG_DIALECT_OPTIONS
// clang-format on

static const wsag_option_t lint_options[] = {
    {"limit", 0, "LENGTH", "the solver's time for each template (default 20s)"},
    {"strict", 0, NULL, "also report a provider's penalty that repeats with no cap"},
    READING_OPTIONS,
    {0},
};

static const wsag_option_t diff_options[] = {READING_OPTIONS, {0}};

const wsag_subcommand_t wsag_authoring_commands[] = {
    {.name = "template new",
     .operands = "NAME",
     .summary = "Print a new template, without a site",
     .details = "  wsag template new small --cpus 8 --time 2h > small.xml",
     .options = new_options,
     .run = new_template,
     .offline = true},
    {.name = "template lint",
     .operands = "TEMPLATE [TEMPLATE]...",
     .summary = "Find contradictions, dead guarantees and unlimited amounts",
     .details = "TEMPLATE is a file, or a site's NAME or NAME@VERSION. Exits with 0 if nothing is\n"
                "found, 1 with findings, 2 if it cannot be read, and 3 if the only findings are\n"
                "questions that the solver left open.",
     .options = lint_options,
     .run = wsag_authoring_lint,
     .offline = true},
    {.name = "template diff",
     .operands = "TEMPLATE [NEWER]",
     .summary = "Show how two templates differ in meaning",
     .details = "Each is a file, or a site's NAME or NAME@VERSION. One alone is compared with the\n"
                "site's latest version of it. Exits with 0 if they mean the same, and 1 if not.",
     .options = diff_options,
     .run = diff_templates,
     .offline = true},
    {0},
};
