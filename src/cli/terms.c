#include "cli/terms.h"

#include "base/demand.h"
#include "base/letters.h"
#include "base/money.h"

static wsag_error_t *add_amount(apr_array_header_t *amounts, const char *resource, const char *text)
{
    for (int i = 0; i < amounts->nelts; i++) {
        if (wsag_same(APR_ARRAY_IDX(amounts, i, wsag_amount_t).resource, resource))
            return wsag_errorf(WSAG_ERR_INVALID, "the amount of %s is given twice", resource);
    }
    wsag_amount_t *amount = apr_array_push(amounts);
    amount->resource = resource;
    return wsag_amount_parse(&amount->amount, resource, wsag_trim(text, amounts->pool));
}

static wsag_error_t *add_named_amount(apr_array_header_t *amounts, const char *setting)
{
    size_t size = strcspn(setting, "=");
    char *name = wsag_lower(apr_pstrmemdup(amounts->pool, setting, size));
    const char *resource = wsag_trim(name, amounts->pool);
    if (!setting[size] || !wsag_is_resource_name(resource))
        return wsag_errorf(WSAG_ERR_INVALID, "'%.60s' is not an amount like gpus=2", setting);
    return add_amount(amounts, resource, setting + size + 1);
}

wsag_error_t *wsag_terms_read_amounts(const wsag_amount_t **result, wsag_cli_t *cli,
                                      const char *prefix)
{
    static const char *const standard[] = {WSAG_RESOURCE_CPUS, WSAG_RESOURCE_MEMORY,
                                           WSAG_RESOURCE_STORAGE};
    apr_array_header_t *amounts = apr_array_make(cli->pool, 4, sizeof(wsag_amount_t));
    for (size_t i = 0; i < WSAG_COUNT(standard); i++) {
        const char *name = apr_pstrcat(cli->pool, prefix, standard[i], NULL);
        const char *text = wsag_cli_option(cli, name);
        if (text)
            WSAG_TRY(wsag_cli_bad_option(cli, name, add_amount(amounts, standard[i], text)));
    }
    const char *other = apr_pstrcat(cli->pool, prefix, "resource", NULL);
    for (const char *const *setting = wsag_cli_list(cli, other); *setting; setting++)
        WSAG_TRY(wsag_cli_bad_option(cli, other, add_named_amount(amounts, *setting)));
    APR_ARRAY_PUSH(amounts, wsag_amount_t) = (wsag_amount_t){0};
    *result = (const wsag_amount_t *)amounts->elts;
    return NULL;
}

/* NAME[@SITE]:RESOURCE=N,... */
static wsag_error_t *add_part(apr_array_header_t *parts, const char *text)
{
    apr_pool_t *pool = parts->pool;
    apr_array_header_t *amounts = apr_array_make(pool, 4, sizeof(wsag_amount_t));
    char *list = apr_pstrdup(pool, text), *site = strsep(&list, ":");
    const char *name = wsag_trim(strsep(&site, "@"), pool);
    if (!list || !*name)
        return wsag_errorf(WSAG_ERR_INVALID, "'%.60s' is not a part like data@north:storage=1T",
                           text);
    while (list)
        WSAG_TRY(add_named_amount(amounts, strsep(&list, ",")));
    APR_ARRAY_PUSH(amounts, wsag_amount_t) = (wsag_amount_t){0};
    APR_ARRAY_PUSH(parts, wsag_part_options_t) =
        (wsag_part_options_t){name, site, (const wsag_amount_t *)amounts->elts};
    return NULL;
}

static wsag_error_t *read_auction(wsag_booking_options_t *booking, wsag_cli_t *cli)
{
    wsag_money_t amount;
    booking->auction = wsag_cli_option(cli, "auction");
    booking->ceiling = wsag_cli_option(cli, "ceiling");
    booking->tentative = wsag_cli_option(cli, "tentative");
    const char *problem = NULL;
    if (!booking->auction && (booking->ceiling || booking->tentative))
        problem = "--ceiling and --tentative need --auction";
    else if (booking->tentative && !wsag_cli_option(cli, "hold"))
        problem = "--tentative needs --hold";
    if (problem)
        return wsag_cli_bad_input(cli, wsag_errorf(WSAG_ERR_INVALID, "%s", problem));
    WSAG_TRY(wsag_cli_not_both(cli, "tentative", "upload"));
    return booking->ceiling
               ? wsag_cli_bad_option(cli, "ceiling", wsag_money_parse(&amount, booking->ceiling))
               : NULL;
}

static wsag_error_t *read_supply(wsag_booking_options_t *booking, wsag_cli_t *cli)
{
    apr_array_header_t *parts = apr_array_make(cli->pool, 1, sizeof(wsag_part_options_t));
    for (const char *const *text = wsag_cli_list(cli, "part"); *text; text++)
        WSAG_TRY(wsag_cli_bad_option(cli, "part", add_part(parts, *text)));
    APR_ARRAY_PUSH(parts, wsag_part_options_t) = (wsag_part_options_t){0};
    booking->parts = (const wsag_part_options_t *)parts->elts;
    booking->site = wsag_cli_option(cli, "at");
    booking->avoided = wsag_cli_list(cli, "avoid");
    booking->in_part = wsag_cli_option(cli, "in-part");
    return read_auction(booking, cli);
}

static const char *end_option(const wsag_cli_t *cli)
{
    return wsag_cli_option(cli, "to") ? "to" : "until";
}

static wsag_error_t *check_period(const wsag_period_t *period, apr_pool_t *pool)
{
    const char *from = wsag_time_format(period->from, pool);
    if (period->until <= period->from)
        return wsag_errorf(WSAG_ERR_INVALID, "the end, %s, is not after the start, %s",
                           wsag_time_format(period->until, pool), from);
    if (period->length > period->until - period->from)
        return wsag_errorf(WSAG_ERR_INVALID, "%s does not fit in the %s from %s to %s",
                           wsag_span_format(period->length, pool),
                           wsag_span_format(period->until - period->from, pool), from,
                           wsag_time_format(period->until, pool));
    return NULL;
}

wsag_error_t *wsag_terms_read_period(wsag_period_t *period, wsag_cli_t *cli)
{
    int64_t seconds;
    *period = (wsag_period_t){.from = cli->now, .until = WSAG_NEVER};
    WSAG_TRY(wsag_cli_not_both(cli, "until", "to"));
    WSAG_TRY(wsag_cli_instant(&period->from, cli, "from"));
    WSAG_TRY(wsag_cli_instant(&period->until, cli, end_option(cli)));
    WSAG_TRY(wsag_cli_seconds(&seconds, cli, "for"));
    period->length = seconds * WSAG_SECOND;
    return wsag_cli_bad_input(cli, check_period(period, cli->pool));
}

wsag_error_t *wsag_terms_read_interval(wsag_period_t *period, wsag_cli_t *cli,
                                       apr_interval_time_t usual)
{
    WSAG_TRY(wsag_cli_not_both(cli, "for", end_option(cli)));
    WSAG_TRY(wsag_terms_read_period(period, cli));
    if (period->until == WSAG_NEVER)
        period->until = period->from + (period->length ? period->length : usual);
    period->length = period->until - period->from;
    return period->length ? NULL
                          : wsag_cli_bad_input(
                                cli, wsag_errorf(WSAG_ERR_INVALID, "--for or --until is missing"));
}

wsag_error_t *wsag_terms_read(wsag_booking_options_t *booking, wsag_cli_t *cli)
{
    *booking = (wsag_booking_options_t){.template_name = wsag_cli_option(cli, "template"),
                                        .name = wsag_cli_option(cli, "name"),
                                        .earliest = wsag_cli_option(cli, "earliest"),
                                        .reservation = wsag_cli_option(cli, "in"),
                                        .parents = wsag_cli_list(cli, "depends-on"),
                                        .claimants = wsag_cli_list(cli, "allow")};
    static const char *const everyone[] = {"*", NULL};
    WSAG_TRY(wsag_cli_not_both(cli, "stock", "allow"));
    if (wsag_cli_option(cli, "stock"))
        booking->claimants = everyone;
    WSAG_TRY(wsag_cli_not_both(cli, "preemptible", "best-effort"));
    if (wsag_cli_option(cli, "preemptible"))
        booking->commitment = "preemptible";
    if (wsag_cli_option(cli, "best-effort"))
        booking->commitment = "best-effort";
    WSAG_TRY(read_supply(booking, cli));
    wsag_period_t period;
    WSAG_TRY(wsag_terms_read_period(&period, cli));
    booking->length = period.length / WSAG_SECOND;
    /* A length from now goes to the site as such, so that a repeated offer is the same. */
    WSAG_TRY(wsag_cli_moment(&booking->start, cli, "from"));
    WSAG_TRY(wsag_cli_moment(&booking->deadline, cli, end_option(cli)));
    return wsag_terms_read_amounts(&booking->amounts, cli, "");
}
