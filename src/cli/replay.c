/* wsag replay, which needs no site. */
#include "base/xml_pool.h"
#include "cli/documents.h"
#include "cli/samples.h"
#include "cli/table.h"
#include "monitor/monitor.h"
#include "terms/factory/sketch.h"

#define USUAL_JOB_LENGTH WSAG_HOUR

typedef struct replay_t {
    wsag_cli_t *cli;
    wsag_contract_t *contract;
    apr_time_t start, end;
    int samples, left_out;
    apr_array_header_t *findings;
    wsag_money_t price;
    wsag_money_t penalties, rewards; /* to the consumer, less those to the provider */
} replay_t;

static wsag_error_t *set_items(wsag_sketch_t *sketch, wsag_cli_t *cli)
{
    for (const char *const *setting = wsag_cli_list(cli, "set"); *setting; setting++) {
        const char *sign = strchr(*setting, '=');
        if (!sign)
            return wsag_errorf(WSAG_ERR_INVALID, "--set: '%.60s' is not like ITEM=VALUE", *setting);
        WSAG_TRY(wsag_sketch_set(
            sketch, apr_pstrmemdup(cli->pool, *setting, (size_t)(sign - *setting)), sign + 1));
    }
    return NULL;
}

static wsag_error_t *make_offer(xmlDoc **offer, wsag_cli_t *cli, xmlDoc *source,
                                const wsag_schemas_t *schemas)
{
    const wsag_template_t *template;
    WSAG_TRY(wsag_template_compile(&template, source, schemas, cli->pool));
    xmlDoc *copy = xmlCopyDoc(source, true);
    wsag_pool_own(cli->pool, copy, wsag_xml_free_document);
    wsag_sketch_t sketch = wsag_sketch_begin(copy, template, schemas, cli->pool);
    WSAG_TRY(set_items(&sketch, cli));
    return wsag_sketch_offer(offer, &sketch, template);
}

static wsag_error_t *make_contract(replay_t *replay)
{
    wsag_cli_t *cli = replay->cli;
    wsag_dialect_options_t options = wsag_document_options(cli, WSAG_ANY_DOCUMENT);
    wsag_document_t document;
    const wsag_schemas_t *schemas;
    const wsag_rules_t *rules;
    options.settings = wsag_cli_values(cli, "fill");
    WSAG_TRY(wsag_document_read(&document, cli, cli->operands[0], &options));
    WSAG_TRY(wsag_schemas_load(&schemas, wsag_cli_option(cli, "schemas"), cli->pool));
    xmlDoc *source = document.conversion.document, *offer = source;
    if (wsag_xml_is(xmlDocGetRootElement(source), WSAG_NS_WSAG, "Template"))
        WSAG_TRY(make_offer(&offer, cli, source, schemas));
    else
        WSAG_TRY(wsag_cli_option(cli, "set")
                     ? wsag_errorf(WSAG_ERR_INVALID, "--set: only a template has Items")
                     : wsag_schemas_validate(schemas, xmlDocGetRootElement(source), cli->pool));
    WSAG_TRY(wsag_rules_compile(&rules, source, cli->pool));
    return wsag_contract_read(&replay->contract, rules, offer, replay->start, USUAL_JOB_LENGTH,
                              cli->pool);
}

/* As at a site, a sample that is repeated counts once, and one that is contradicted is refused. */
static wsag_error_t *add_sample(apr_array_header_t *samples, const wsag_csv_sample_t *row,
                                const wsag_monitor_t *monitor)
{
    wsag_sample_t sample = {.at = row->at, .text = row->value};
    WSAG_TRY(wsag_monitor_read(&sample, monitor, row->name, samples->pool));
    for (int i = samples->nelts;
         i-- > 0 && APR_ARRAY_IDX(samples, i, wsag_sample_t).at == row->at;) {
        const wsag_sample_t *other = &APR_ARRAY_IDX(samples, i, wsag_sample_t);
        if (other->metric != sample.metric)
            continue;
        if (wsag_same(other->text, sample.text))
            return NULL;
        return wsag_errorf(WSAG_ERR_INVALID, "%.60s is both %.60s and %.60s at that time",
                           row->name, other->text, sample.text);
    }
    APR_ARRAY_PUSH(samples, wsag_sample_t) = sample;
    return NULL;
}

/* What the consumer gains by it. */
static wsag_money_t gain_of(const wsag_finding_t *finding)
{
    return finding->provider_obligated == (finding->kind == WSAG_FOUND_VIOLATION)
               ? finding->amount
               : -finding->amount;
}

static wsag_error_t *judge(replay_t *replay, const apr_array_header_t *rows)
{
    apr_pool_t *pool = replay->cli->pool;
    apr_array_header_t *samples = apr_array_make(pool, rows->nelts, sizeof(wsag_sample_t));
    wsag_bad_rows_t bad = {.path = replay->cli->operands[1], .pool = pool};
    wsag_monitor_t *monitor;
    WSAG_TRY(wsag_monitor_open(&monitor, replay->contract,
                               &(wsag_monitor_options_t){.since = replay->start}, pool));
    for (int i = 0; i < rows->nelts; i++) {
        const wsag_csv_sample_t *row = &APR_ARRAY_IDX(rows, i, wsag_csv_sample_t);
        if (row->at >= replay->end)
            replay->left_out++;
        else
            wsag_bad_rows_add(&bad, row->row, add_sample(samples, row, monitor));
    }
    WSAG_TRY(wsag_bad_rows_error(&bad));
    replay->samples = samples->nelts;
    wsag_monitor_feed(replay->findings, monitor, NULL, 0, replay->start);
    wsag_monitor_feed(replay->findings, monitor, (const wsag_sample_t *)samples->elts,
                      (size_t)samples->nelts, replay->end - 1);
    wsag_monitor_finish(replay->findings, monitor, replay->end, NULL);
    replay->price = wsag_monitor_metered(monitor, NULL, replay->end - replay->start, 0);
    for (int i = 0; i < replay->findings->nelts; i++) {
        const wsag_finding_t *finding = &APR_ARRAY_IDX(replay->findings, i, wsag_finding_t);
        WSAG_TRY(wsag_money_add(finding->kind == WSAG_FOUND_REWARD ? &replay->rewards
                                                                   : &replay->penalties,
                                gain_of(finding)));
    }
    return NULL;
}

static wsag_error_t *run(replay_t *replay, wsag_money_t *cost)
{
    apr_array_header_t *rows;
    WSAG_TRY(wsag_samples_read(&rows, replay->cli->operands[1], replay->cli->pool));
    replay->start = APR_ARRAY_IDX(rows, 0, wsag_csv_sample_t).at;
    WSAG_TRY(make_contract(replay));
    replay->end = WSAG_MIN(APR_ARRAY_IDX(rows, rows->nelts - 1, wsag_csv_sample_t).at + 1,
                           replay->contract->expires);
    WSAG_TRY(judge(replay, rows));
    *cost = replay->price;
    WSAG_TRY(wsag_money_add(cost, -replay->penalties));
    return wsag_money_add(cost, -replay->rewards);
}

static const char *const kinds[] = {[WSAG_FOUND_STATE] = "state",
                                    [WSAG_FOUND_VIOLATION] = "violation",
                                    [WSAG_FOUND_REWARD] = "reward",
                                    [WSAG_FOUND_WARNING] = "warning"};

static const char *term_of(const replay_t *replay, const wsag_finding_t *finding)
{
    return APR_ARRAY_IDX(replay->contract->guarantee_terms, finding->term, const char *);
}

static void print_json(const replay_t *replay, wsag_money_t cost)
{
    apr_pool_t *pool = replay->cli->pool;
    json_t *findings = json_array();
    for (int i = 0; i < replay->findings->nelts; i++) {
        const wsag_finding_t *finding = &APR_ARRAY_IDX(replay->findings, i, wsag_finding_t);
        json_array_append_new(
            findings,
            json_pack("{ss ss ss ss ss ss ss ss*}", "at", wsag_time_format(finding->at, pool),
                      "term", term_of(replay, finding), "kind", kinds[finding->kind], "state",
                      wsag_state_name(WSAG_MACHINE_GUARANTEE, finding->state), "obligated",
                      finding->provider_obligated ? "ServiceProvider" : "ServiceConsumer", "amount",
                      wsag_money_format(finding->amount, pool), "summary", finding->summary,
                      "explanation", finding->explanation));
    }
    wsag_output_json(stdout,
                     json_pack("{ss ss si si ss? ss ss ss ss so}", "start",
                               wsag_time_format(replay->start, pool), "end",
                               wsag_time_format(replay->end - 1, pool), "samples", replay->samples,
                               "left_out", replay->left_out, "currency", replay->contract->currency,
                               "price", wsag_money_format(replay->price, pool), "penalty",
                               wsag_money_format(replay->penalties, pool), "reward",
                               wsag_money_format(-replay->rewards, pool), "cost",
                               wsag_money_format(cost, pool), "findings", findings));
}

static void print_findings(const replay_t *replay)
{
    static const wsag_printed_column_t columns[] = {
        {.heading = "TIME"},          {.heading = "TERM"}, {.heading = "FINDING"},
        {.heading = "CONSUMER GETS"}, {.heading = "WHY"},  {0}};
    apr_pool_t *pool = replay->cli->pool;
    wsag_printed_table_t *table = wsag_table_begin(replay->cli, columns);
    for (int i = 0; i < replay->findings->nelts; i++) {
        const wsag_finding_t *finding = &APR_ARRAY_IDX(replay->findings, i, wsag_finding_t);
        bool is_state = finding->kind == WSAG_FOUND_STATE;
        if (is_state && i + 1 < replay->findings->nelts && finding[1].summary == finding->summary)
            continue; /* the violation follows */
        wsag_table_add_row(
            table, (const char *[]){
                       wsag_time_format(finding->at - finding->at % WSAG_SECOND, pool),
                       term_of(replay, finding),
                       is_state ? wsag_state_name(WSAG_MACHINE_GUARANTEE, finding->state)
                                : kinds[finding->kind],
                       finding->explanation ? wsag_money_format(gain_of(finding), pool) : NULL,
                       finding->summary});
    }
    wsag_table_end(table);
}

static void print_totals(const replay_t *replay, wsag_money_t cost)
{
    apr_pool_t *pool = replay->cli->pool;
    const char *currency = replay->contract->currency;
    const struct {
        const char *label;
        wsag_money_t amount;
    } lines[] = {{"Price", replay->price},
                 {"Penalties", -replay->penalties},
                 {"Rewards", -replay->rewards},
                 {"Consumer pays", cost}};
    printf("\n%d samples from %s to %s\n", replay->samples, wsag_time_format(replay->start, pool),
           wsag_time_format((replay->end - 1) / WSAG_SECOND * WSAG_SECOND, pool));
    if (replay->left_out)
        wsag_output_line("%d more were left out, since they come after the agreement's end",
                         replay->left_out);
    for (size_t i = 0; currency && i < WSAG_COUNT(lines); i++)
        wsag_output_line("%-14s%14s %s", lines[i].label, wsag_money_format(lines[i].amount, pool),
                         currency);
}

static wsag_error_t *replay_samples(wsag_cli_t *cli)
{
    replay_t replay = {.cli = cli,
                       .findings = apr_array_make(cli->pool, 16, sizeof(wsag_finding_t))};
    wsag_money_t cost = 0;
    wsag_error_t *err = run(&replay, &cost);
    if (err)
        return wsag_cli_bad_input(cli, err);
    if (cli->json) {
        print_json(&replay, cost);
    } else {
        print_findings(&replay);
        print_totals(&replay, cost);
    }
    return NULL;
}

static const wsag_option_t options[] = {
    {"set", 0, "ITEM=VALUE", "change a value that the template leaves open; may be repeated"},
    {"schemas", 0, "FOLDER", "also use each *.xsd here, such as SITE/schemas"},
    {"fill", 0, "NAME=VALUE", "fill in $NAME and ${NAME}; may be repeated"},
    WSAG_DIALECT_OPTIONS,
    {0},
};

const wsag_subcommand_t wsag_replay_commands[] = {
    {.name = "replay",
     .operands = "TEMPLATE SAMPLES",
     .summary = "Show what a template would have cost, without a site",
     .details =
         "It judges the template's default offer, or an offer or an agreement in its place, from\n"
         "the first sample to the last. SAMPLES is a CSV file with the columns time, name and\n"
         "value, or with time and one for each measurement. A time with no zone is in UTC.",
     .options = options,
     .run = replay_samples,
     .offline = true},
    {0},
};
