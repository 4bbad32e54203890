/* The standard's Penalty and Reward, as others fill them in. */
#include <strings.h>

#include <apr_lib.h>

#include "dialects/guarantees.h"
#include "dialects/times.h"
#include "terms/period.h"

#define CAPITALS "ABCDEFGHIJKLMNOPQRSTUVWXYZ"

const char *wsag_currency_named(const char *unit)
{
    static const char *const names[][2] = {
        {"EUR", "EUR"}, {"euro", "EUR"}, {"euros", "EUR"}, {"\u20ac", "EUR"}, {"USD", "USD"},
        {"GBP", "GBP"}, {"CHF", "CHF"},  {"JPY", "JPY"},   {"CAD", "CAD"},    {"AUD", "AUD"},
    };
    for (size_t i = 0; i < WSAG_COUNT(names); i++) {
        if (strcasecmp(unit, names[i][0]) == 0)
            return names[i][1];
    }
    return NULL;
}

bool wsag_is_percent(const char *unit)
{
    static const char *const starts[] = {"percent", "per cent", "pct"};
    for (size_t i = 0; unit && i < WSAG_COUNT(starts); i++) {
        if (strncasecmp(unit, starts[i], strlen(starts[i])) == 0)
            return true;
    }
    return unit && strchr(unit, '%');
}

static bool is_compensation(const xmlNode *node)
{
    return wsag_xml_is(node, WSAG_NS_WSAG, "Penalty") || wsag_xml_is(node, WSAG_NS_WSAG, "Reward");
}

static void fix_interval(wsag_rewrite_t *rewrite, xmlNode *assessment)
{
    xmlNode *interval = xmlFirstElementChild(assessment);
    if (wsag_xml_is(interval, WSAG_NS_WSAG, "Count"))
        return;
    const char *written = interval ? wsag_xml_text(interval, rewrite->pool) : "";
    const char *period = wsag_foreign_period_read(written, rewrite->pool);
    period = period ? period : rewrite->options.interval;
    if (!period) {
        wsag_rewrite_refuse(rewrite, interval ? interval : assessment,
                            "the interval of this %s is '%s', so how often it is owed is not "
                            "known; state it with --interval",
                            assessment->parent->name, written);
    } else if (!wsag_same(wsag_xml_content(interval, rewrite->pool), period)) {
        interval =
            interval ? interval : wsag_rewrite_add(rewrite, assessment, "TimeInterval", NULL);
        WSAG_REPAIR(rewrite, interval, "read the interval '%s' as %s", written, period);
        wsag_rewrite_retext(rewrite, interval, period);
    }
}

void wsag_compensations_time(wsag_rewrite_t *rewrite, xmlNode *term)
{
    WSAG_XML_EACH_CHILD (value, xmlLastElementChild(term)) {
        if (is_compensation(value))
            fix_interval(rewrite, xmlFirstElementChild(value));
    }
}

static void read_calendar(wsag_promise_t *promise, const xmlNode *compensation)
{
    wsag_rewrite_t *rewrite = promise->rewrite;
    const xmlNode *interval =
        wsag_rewrite_part(xmlFirstElementChild((xmlNode *)compensation), "TimeInterval");
    const char *text = wsag_xml_text(interval, rewrite->pool);
    wsag_periods_t period = {0};
    if (text)
        wsag_error_clear(wsag_period_parse(&period, text));
    if (period.unit == WSAG_PERIOD_MONTHS && period.count > 1 && !strchr(text, 'Y'))
        WSAG_NOTICE(rewrite, interval, "%s is %d months; as many minutes are PT%dM", text,
                    (int)period.count, (int)period.count);
    if (period.unit > WSAG_PERIOD_SPAN && rewrite->zone) {
        WSAG_REPAIR(rewrite, interval, "the interval follows the calendar of %s", rewrite->zone);
        wsag_rewrite_assess(rewrite, promise->term, "TimeZone", rewrite->zone);
    }
}

/* iAgree writes "CREDIT = 10 if ...". Returns what follows the sign, or NULL. */
static const char *assigned_in(const char *text)
{
    while (apr_isalnum(*text) || *text == '_' || *text == '-')
        text++;
    text += strspn(text, " \t\r\n");
    return *text == '=' && text[1] != '=' && text[1] != '~' ? text + 1 : NULL;
}

static void set_unit(wsag_rewrite_t *rewrite, xmlNode *amount, xmlNode *unit, const char *currency)
{
    const char *written = wsag_xml_text(unit, rewrite->pool);
    if (wsag_same(written, currency))
        return;
    WSAG_REPAIR(rewrite, unit ? unit : amount, "the amount is in %s",
                currency ? currency : "the agreement's currency");
    if (unit)
        wsag_rewrite_remove(rewrite, unit);
    if (currency)
        xmlAddPrevSibling(amount, wsag_rewrite_add(rewrite, amount->parent, "ValueUnit", currency));
}

/* Our own "10% of price" has its base. A percentage that ends the amount has none. */
static const char *without_percent(const char *text, apr_pool_t *pool)
{
    const char *sign = strrchr(text, '%');
    const char *number = sign && !sign[1] ? apr_pstrmemdup(pool, text, (size_t)(sign - text)) : "";
    number = wsag_trim(number, pool);
    return wsag_is_number(number) ? number : NULL;
}

static bool is_among(const wsag_symbol_t *symbol, const apr_array_header_t *symbols, int count)
{
    while (count && APR_ARRAY_IDX(symbols, count - 1, wsag_symbol_t *) != symbol)
        count--;
    return count > 0;
}

/* Taking a stray word for a measurement would keep the whole guarantee from being judged. */
static wsag_error_t *read_amount(const char **expression, wsag_promise_t *promise, const char *text)
{
    apr_array_header_t *read = promise->read;
    int before = read->nelts;
    WSAG_TRY(wsag_translate(expression, read, promise->rewrite, text, WSAG_TYPE_NUMBER, false));
    for (int i = before; i < read->nelts; i++) {
        const wsag_symbol_t *symbol = APR_ARRAY_IDX(read, i, wsag_symbol_t *);
        if (symbol->variables || symbol->value || symbol->is_builtin ||
            is_among(symbol, read, before))
            continue;
        read->nelts = before;
        return wsag_errorf(WSAG_ERR_INVALID, "nothing says what '%s' is", symbol->name);
    }
    return NULL;
}

static void translate_amount(wsag_promise_t *promise, xmlNode *compensation)
{
    wsag_rewrite_t *rewrite = promise->rewrite;
    const wsag_dialect_options_t *options = &rewrite->options;
    apr_pool_t *pool = rewrite->pool;
    xmlNode *amount = xmlLastElementChild(compensation);
    xmlNode *unit = wsag_rewrite_part(compensation, "ValueUnit");
    const char *written = wsag_xml_text(amount, pool), *expression = written;
    const char *named = unit && !wsag_is_vacant(unit) ? wsag_xml_text(unit, pool) : NULL;
    const char *assigned = assigned_in(written), *number = without_percent(written, pool);
    bool is_share = number || wsag_is_percent(named) || (assigned && !named && options->percent_of);
    if (is_share ? !options->percent_of : assigned && !named && !options->currency) {
        wsag_rewrite_refuse(rewrite, amount, "the amount '%s' %s", written,
                            is_share ? "is a percentage of nothing stated; give --percent-of"
                                     : "may be money or a percentage; give --currency, or "
                                       "--percent-of");
        return;
    }
    const char *text = number ? number : assigned ? wsag_trim(assigned, pool) : written;
    wsag_error_t *err = xmlFirstElementChild(amount)
                            ? wsag_errorf(WSAG_ERR_INVALID, "it holds elements")
                            : read_amount(&expression, promise, text);
    if (err) {
        wsag_rewrite_set_aside(rewrite, promise->term, compensation,
                               apr_psprintf(pool, "a %s, whose amount was not understood: %s",
                                            compensation->name, err->message));
        wsag_error_clear(err);
        return;
    }
    if (is_share)
        expression = apr_psprintf(pool, number ? "%s%% of %s" : "(%s) / 100 * %s", expression,
                                  options->percent_of);
    wsag_translation_apply(rewrite, amount, expression);
    const char *currency = named && !wsag_is_percent(named) ? wsag_currency_named(named) : NULL;
    if (currency || wsag_is_percent(named) || (!named && options->currency))
        set_unit(rewrite, amount, unit, currency ? currency : options->currency);
    else if (named && (strlen(named) != 3 || strspn(named, CAPITALS) != 3))
        WSAG_NOTICE(rewrite, unit, "'%s' is no currency code; the site takes it for one of its own",
                    named);
    read_calendar(promise, compensation);
    if (rewrite->family == WSAG_FAMILY_ATOS)
        WSAG_NOTICE(rewrite, compensation, "Atos ignores this %s, but the site pays it",
                    compensation->name);
}

static void cap_rewards(wsag_promise_t *promise)
{
    wsag_rewrite_t *rewrite = promise->rewrite;
    const xmlNode *reward = wsag_rewrite_part(promise->values, "Reward");
    const char *cap = rewrite->options.reward_cap;
    if (!reward ||
        wsag_same(wsag_any_attribute(promise->term, "Obligated", rewrite->pool), "ServiceConsumer"))
        return;
    if (cap) {
        WSAG_REPAIR(rewrite, reward, "as stated, the rewards come to %s at most", cap);
        wsag_rewrite_assess(rewrite, promise->term, "RewardCap", cap);
    } else {
        WSAG_NOTICE(rewrite, reward,
                    "a site takes no reward that has no limit; --reward-cap sets one");
    }
}

void wsag_compensations_translate(wsag_promise_t *promise)
{
    WSAG_EACH_MOVABLE (value, promise->values) {
        if (is_compensation(value))
            translate_amount(promise, value);
    }
    cap_rewards(promise);
}
