#include "trade/clearing.h"

#include <limits.h>

#include "agreement/scheduler.h"
#include "base/log.h"
#include "ledger/accounts.h"
#include "trade/books.h"
#include "trade/centre.h"

typedef struct line_t {
    const char *account; /* the one that stands for the other site */
    wsag_position_t position;
    wsag_money_t answer; /* the total that the clearing site has cleared */
    wsag_reckoning_t reckoning;
} line_t;

typedef struct round_t {
    const wsag_site_t *centre;
    apr_array_header_t *lines; /* line_t */
} round_t;

static wsag_error_t *accounts_of(apr_array_header_t **accounts, const wsag_step_t *step,
                                 const char *holder)
{
    return wsag_store_accounts(accounts, step->db,
                               &(wsag_account_filter_t){holder, .limit = INT_MAX}, step->pool);
}

static wsag_error_t *move(const wsag_step_t *step, const char *payer, const char *payee,
                          const char *currency, wsag_money_t amount, const char *reason)
{
    return wsag_account_move(step->db,
                             (wsag_transfer_t){.at = step->now,
                                               .purpose = WSAG_FOR_NETTING,
                                               .payer = payer,
                                               .payee = payee,
                                               .currency = currency,
                                               .amount = amount,
                                               .reason = reason},
                             step->pool);
}

/* A site that both sells to this one and buys from it has one balance. */
static wsag_error_t *set_off(const wsag_step_t *step, const wsag_site_t *site)
{
    apr_array_header_t *accounts;
    WSAG_TRY(accounts_of(&accounts, step, wsag_supplier_account(site->name, step->pool)));
    for (int i = 0; i < accounts->nelts; i++) {
        const wsag_account_t *account = &APR_ARRAY_IDX(accounts, i, wsag_account_t);
        WSAG_TRY(move(step, account->holder, site->caller, account->currency, account->balance,
                      "what it has sold is set off against what it has bought"));
    }
    return NULL;
}

static wsag_error_t *add_lines(round_t *round, const wsag_step_t *step, const wsag_site_t *site)
{
    apr_pool_t *pool = step->pool;
    apr_array_header_t *accounts;
    if (site->caller)
        WSAG_TRY(set_off(step, site));
    WSAG_TRY(accounts_of(&accounts, step,
                         site->caller ? site->caller : wsag_supplier_account(site->name, pool)));
    for (int i = 0; i < accounts->nelts; i++) {
        const wsag_account_t *account = &APR_ARRAY_IDX(accounts, i, wsag_account_t);
        line_t line = {account->holder,
                       .reckoning = {site->name, account->currency, .open = account->balance}};
        WSAG_TRY(wsag_store_position(&line.position, step->db,
                                     apr_pstrcat(pool, ":", round->centre->name, NULL), site->name,
                                     account->currency, pool));
        if (llabs(account->balance) <= WSAG_LARGEST_POSITION - llabs(line.position.cleared))
            APR_ARRAY_PUSH(round->lines, line_t) = line;
    }
    return NULL;
}

static wsag_error_t *draw_up(wsag_step_t *step, void *argument)
{
    round_t *round = argument;
    apr_array_header_t *sites;
    WSAG_TRY(wsag_store_sites(&sites, step->db, WSAG_SITE_CLEARING, step->pool));
    if (sites->nelts != 1)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "exactly one site has to be listed as clearing, and %d are",
                           sites->nelts);
    round->centre = &APR_ARRAY_IDX(sites, 0, wsag_site_t);
    round->lines = apr_array_make(step->pool, 8, sizeof(line_t));
    WSAG_TRY(wsag_store_all_sites(&sites, step->db, step->pool));
    for (int i = 0; i < sites->nelts; i++)
        WSAG_TRY(add_lines(round, step, &APR_ARRAY_IDX(sites, i, wsag_site_t)));
    return NULL;
}

static const char *write_statement(const line_t *lines, int count, apr_pool_t *pool)
{
    wsag_text_t *body = wsag_text_make(150 * (size_t)count, pool);
    wsag_text_add(body, "<StatePositions>");
    for (const line_t *line = lines; line < lines + count; line++) {
        wsag_text_add(body, "<Position>");
        wsag_dial_add(body, "Site", line->reckoning.site);
        wsag_dial_add(body, "Currency", line->reckoning.currency);
        wsag_dial_add(body, "Amount",
                      wsag_money_format(line->position.cleared + line->reckoning.open, pool));
        wsag_text_add(body, "</Position>");
    }
    wsag_text_add(body, "</StatePositions>");
    return body->data;
}

static wsag_error_t *read_answer(line_t *line, const xmlNode *answer, apr_pool_t *pool)
{
    if (!answer)
        return wsag_errorf(WSAG_ERR_INVALID, "a position has no answer");
    line->reckoning.is_member = wsag_xml_child(answer, WSAG_NS_SITE, "Cleared") != NULL;
    line->answer = line->position.cleared;
    if (line->reckoning.is_member)
        WSAG_TRY(wsag_dial_money(&line->answer, answer, "Cleared", pool));
    return llabs(line->answer) > WSAG_LARGEST_POSITION
               ? wsag_errorf(WSAG_ERR_INVALID, "a total is too large")
               : NULL;
}

static wsag_error_t *state(wsag_core_t *core, const wsag_site_t *centre, line_t *lines, int count,
                           apr_pool_t *pool)
{
    wsag_dial_t call = {centre, "Administration", .body = write_statement(lines, count, pool)};
    WSAG_TRY(wsag_dial(core->dialer, &call, pool));
    xmlNode *answer = xmlFirstElementChild(call.reply);
    for (int i = 0; i < count; i++, answer = xmlNextElementSibling(answer))
        WSAG_TRY(wsag_error_wrapf(read_answer(&lines[i], answer, pool),
                                  "%s: its reply makes no sense", centre->name));
    return NULL;
}

static wsag_error_t *take_answers(wsag_step_t *step, void *argument)
{
    const round_t *round = argument;
    for (int i = 0; i < round->lines->nelts; i++) {
        line_t *line = &APR_ARRAY_IDX(round->lines, i, line_t);
        const wsag_position_t *seen = &line->position;
        wsag_position_t now;
        WSAG_TRY(wsag_store_position(&now, step->db, seen->holder, seen->other, seen->currency,
                                     step->pool));
        if (now.cleared != seen->cleared || now.cleared == line->answer)
            continue; /* in the first case another round has overtaken this one */
        line->reckoning.cleared = line->answer - now.cleared;
        line->reckoning.open -= line->reckoning.cleared;
        now.cleared = line->answer;
        WSAG_TRY(wsag_store_save_position(step->db, &now));
        WSAG_TRY(move(step, line->account, WSAG_CLEARING_ACCOUNT, now.currency,
                      line->reckoning.cleared,
                      apr_pstrcat(step->pool, "cleared at ", round->centre->name, NULL)));
    }
    return NULL;
}

wsag_error_t *wsag_clearing_run(apr_array_header_t **reckonings, wsag_core_t *core,
                                const char *actor, apr_pool_t *pool)
{
    round_t round;
    WSAG_TRY(wsag_step_run(core, actor, draw_up, &round, pool));
    line_t *lines = (line_t *)round.lines->elts;
    int count = round.lines->nelts;
    for (int first = 0; first < count; first += WSAG_MOST_POSITIONS)
        WSAG_TRY(state(core, round.centre, lines + first,
                       WSAG_MIN(count - first, WSAG_MOST_POSITIONS), pool));
    WSAG_TRY(wsag_step_run(core, actor, take_answers, &round, pool));
    *reckonings = apr_array_make(pool, count, sizeof(wsag_reckoning_t));
    for (int i = 0; i < count; i++)
        APR_ARRAY_PUSH(*reckonings, wsag_reckoning_t) = lines[i].reckoning;
    return NULL;
}

static void *keep_clearing(void *argument)
{
    wsag_core_t *core = argument;
    bool failing = false;
    while (wsag_scheduler_pause(core->scheduler, core->config->clearing_interval)) {
        apr_array_header_t *reckonings;
        apr_pool_t *pool = wsag_pool_create(NULL);
        wsag_error_t *err = wsag_clearing_run(&reckonings, core, WSAG_SITE, pool);
        if (err && !failing)
            wsag_warn("clearing has to wait: %s", err->message);
        failing = err != NULL;
        wsag_error_clear(err);
        apr_pool_destroy(pool);
    }
    return NULL;
}

wsag_error_t *wsag_clerk_start(wsag_clerk_t *clerk, wsag_core_t *core)
{
    if (!core->config->clearing_interval)
        return NULL;
    return wsag_thread_start(&clerk->thread, keep_clearing, core, "clearing");
}

void wsag_clerk_stop(wsag_clerk_t *clerk)
{
    wsag_thread_join(&clerk->thread);
}
