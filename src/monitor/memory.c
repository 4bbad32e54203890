/* Saved text is a version, then a group after each ';': numbers between commas, zeros left out.
 * A group may be shorter than what it fills, so that later releases can add fields. */
#include "monitor/memory.h"

#include <stdlib.h>

#define VERSION_1 "1"

enum {
    MOVES_PER_RECALL = 64 /* reading a sample again costs about as much as moving so many */
};

typedef void transfer_fn(void *context, int64_t *numbers, size_t count);

static void write_group(void *context, int64_t *numbers, size_t count) // NOLINT: a transfer_fn
{
    wsag_text_t *text = context;
    while (count && !numbers[count - 1])
        count--;
    wsag_text_add(text, ";");
    for (size_t i = 0; i < count; i++) {
        char digits[24];
        int size =
            numbers[i] ? apr_snprintf(digits, sizeof digits, "%" APR_INT64_T_FMT, numbers[i]) : 0;
        wsag_text_add(text, i ? "," : "");
        wsag_text_add_bytes(text, digits, (size_t)size);
    }
}

/* The cursor becomes NULL where the text does not fit. */
static void read_group(void *context, int64_t *numbers, size_t count)
{
    char **cursor = context;
    memset(numbers, 0, count * sizeof *numbers);
    if (!*cursor || **cursor != ';') {
        *cursor = NULL;
        return;
    }
    for (size_t i = 0; i < count && (i == 0 || **cursor == ','); i++)
        numbers[i] = strtoll(*cursor + 1, cursor, 10);
}

static void transfer_window(wsag_window_t *window, transfer_fn *transfer, void *context)
{
    int64_t numbers[] = {window->count,          window->first,
                         window->last,           window->offer_decided,
                         (int64_t)window->total, (int64_t)(window->total >> 64)};
    transfer(context, numbers, WSAG_COUNT(numbers));
    *window =
        (wsag_window_t){numbers[0],
                        numbers[1],
                        numbers[2],
                        numbers[3],
                        (wsag_wide_t)((unsigned __int128)numbers[5] << 64 | (uint64_t)numbers[4]),
                        NULL};
}

static void transfer_fields(void *fields, size_t size, transfer_fn *transfer, void *context)
{
    int64_t numbers[sizeof(wsag_progress_t) / sizeof(int64_t)];
    memcpy(numbers, fields, size);
    transfer(context, numbers, size / sizeof *numbers);
    memcpy(fields, numbers, size);
}

static uint64_t holding_windows(const wsag_standing_t *term)
{
    uint64_t slots = 0;
    WSAG_EACH_SLOT (slot, term->rule->windows) {
        if (wsag_window_holds_samples(wsag_standing_variable(term, slot)->aggregate))
            slots |= WSAG_SLOT_BIT(slot);
    }
    return slots;
}

static void transfer_term(wsag_standing_t *term, transfer_fn *transfer, void *context)
{
    const wsag_guarantee_t *rule = term->rule;
    uint64_t folded = rule->windows & ~holding_windows(term);
    transfer_fields(&term->kept, sizeof term->kept, transfer, context);
    for (int i = 0; i < rule->penalties->nelts; i++)
        transfer_fields(&term->penalties[i], sizeof(wsag_tally_t), transfer, context);
    for (int i = 0; i < rule->rewards->nelts; i++)
        transfer_fields(&term->rewards[i], sizeof(wsag_tally_t), transfer, context);
    if (rule->remedies.counted)
        transfer(context, term->violated, (size_t)rule->remedies.counted);
    WSAG_EACH_SLOT (slot, folded) {
        for (int period = 0; period < wsag_standing_periods(rule); period++)
            transfer_window(&term->slots[slot].windows[period], transfer, context);
    }
}

const char *wsag_monitor_save(const wsag_monitor_t *monitor, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(128, pool);
    wsag_text_add(text, VERSION_1);
    WSAG_EACH_TERM (term, (wsag_monitor_t *)monitor) /* writing puts back what it took */
        transfer_term(term, write_group, text);
    return text->data;
}

typedef struct recalled_t {
    apr_time_t at;
    int slot;
    wsag_value_t value;
} recalled_t;

typedef struct wsag_recalling_t {
    const wsag_standing_t *term;
    int slot;
    apr_array_header_t *samples; /* recalled_t */
} recalling_t;

static void recall(wsag_monitor_t *monitor, apr_time_t at, const char *text)
{
    const recalling_t *recalling = monitor->recalling;
    apr_pool_t *pool = recalling->samples->pool;
    const wsag_measured_t *measurement =
        wsag_standing_variable(recalling->term, recalling->slot)->measurement;
    recalled_t sample = {.at = at, .slot = recalling->slot};
    if (at > recalling->term->kept.seen)
        return;
    if (measurement->type == WSAG_TYPE_STRING)
        text = apr_pstrdup(pool, text);
    wsag_error_t *err = wsag_measured_read(&sample.value, measurement, text, pool);
    if (!err)
        APR_ARRAY_PUSH(recalling->samples, recalled_t) = sample;
    wsag_error_clear(err);
}

static int by_time(const void *a, const void *b)
{
    apr_time_t left = ((const recalled_t *)a)->at, right = ((const recalled_t *)b)->at;
    return (left > right) - (left < right);
}

/* The first moment that `windows` cover. */
static apr_time_t reach_of(const wsag_standing_t *term, uint64_t windows)
{
    apr_time_t from = term->kept.seen;
    WSAG_EACH_SLOT (slot, windows) {
        wsag_periods_t window = wsag_standing_variable(term, slot)->aggregate->window;
        if (window.unit == WSAG_PERIOD_SPAN)
            from = WSAG_MIN(from, term->kept.seen - window.count + 1);
        else if (term->kept.until)
            from = WSAG_MIN(from, term->kept.from);
    }
    return from;
}

static void replay(wsag_standing_t *term, const apr_array_header_t *samples, uint64_t windows)
{
    const recalled_t *sample = (const recalled_t *)samples->elts, *end = sample + samples->nelts;
    wsag_standing_forget(term);
    WSAG_EACH_SLOT (slot, windows) {
        for (int period = 0; period < wsag_standing_periods(term->rule); period++)
            wsag_window_clear(&term->slots[slot].windows[period]);
    }
    for (uint64_t arrived = 0; sample < end; sample++) {
        wsag_standing_note(term, sample->slot, sample->at, &sample->value);
        arrived |= WSAG_SLOT_BIT(sample->slot);
        if (sample + 1 == end || sample[1].at != sample->at) {
            wsag_standing_count(term, sample->at, arrived, windows);
            arrived = 0;
        }
    }
}

/* Find the latest values and the contents of `windows` again in the kept samples. */
static wsag_error_t *rebuild(wsag_monitor_t *monitor, wsag_standing_t *term, uint64_t windows,
                             const wsag_monitor_options_t *options, apr_pool_t *scratch_pool)
{
    apr_pool_t *pool = wsag_pool_create(scratch_pool);
    recalling_t recalling = {term, 0, apr_array_make(pool, 16, sizeof(recalled_t))};
    apr_time_t from = reach_of(term, windows);
    wsag_error_t *err = NULL;
    monitor->recalling = &recalling;
    WSAG_EACH_SLOT (slot, err ? 0 : term->rule->measured) {
        recalling.slot = slot;
        err = options->history(options->keeper,
                               wsag_standing_variable(term, slot)->measurement->metric, from,
                               recall, monitor);
    }
    monitor->recalling = NULL;
    qsort(recalling.samples->elts, (size_t)recalling.samples->nelts, sizeof(recalled_t), by_time);
    replay(term, recalling.samples, windows);
    /* What changed before `from` was not recalled. */
    WSAG_EACH_SLOT (slot, term->rule->gates) {
        apr_time_t known = WSAG_MIN(term->slots[slot].sampled, from);
        term->steady_since = WSAG_MAX(term->steady_since, known);
    }
    apr_pool_destroy(pool);
    return err;
}

wsag_error_t *wsag_monitor_restore(wsag_monitor_t *monitor, const wsag_monitor_options_t *options,
                                   apr_pool_t *scratch_pool)
{
    const char *cursor = *options->saved == *VERSION_1 ? options->saved + 1 : NULL;
    WSAG_EACH_TERM (term, monitor)
        transfer_term(term, read_group, (void *)&cursor);
    if (!cursor || *cursor)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "the monitor's saved state does not fit the agreement's terms");
    WSAG_EACH_TERM (term, monitor) {
        if (term->kept.seen)
            WSAG_TRY(rebuild(monitor, term, holding_windows(term), options, scratch_pool));
    }
    return NULL;
}

/* Whether a sample at `at` changes nothing but its own part in the windows. */
static bool stands_alone(const wsag_standing_t *term, int sampled, apr_time_t at)
{
    uint64_t bit = WSAG_SLOT_BIT(sampled);
    if (term->rule->gates & bit || at < term->steady_since)
        return false;
    WSAG_EACH_SLOT (slot, term->rule->windows) {
        const wsag_variable_t *variable = wsag_standing_variable(term, slot);
        if (variable->sampled & bit && variable->sampled != bit)
            return false;
    }
    return true;
}

/* Whether it is still cheaper to put late samples in their places than to start afresh. */
static bool is_worth_placing(wsag_standing_t *term, apr_time_t at)
{
    int64_t held = 0;
    WSAG_EACH_SLOT (slot, term->rule->windows) {
        term->displaced += wsag_window_later(term->slots[slot].windows, at);
        held += term->slots[slot].windows->count;
    }
    return !term->needs_history && term->displaced <= MOVES_PER_RECALL * held;
}

static bool is_counted(const wsag_standing_t *term, int sampled)
{
    WSAG_EACH_SLOT (slot, term->rule->windows) {
        if (wsag_standing_variable(term, slot)->sampled & WSAG_SLOT_BIT(sampled))
            return true;
    }
    return false;
}

static void amend_term(wsag_standing_t *term, int slot, const wsag_sample_t *sample)
{
    uint64_t bit = WSAG_SLOT_BIT(slot);
    bool is_latest = sample->at > term->slots[slot].sampled;
    bool is_idle = !term->rule->windows ||
                   (!is_counted(term, slot) &&
                    (!(term->rule->gates & bit) ||
                     (is_latest && wsag_standing_has_value(term, slot, &sample->value))));
    if (!is_idle && stands_alone(term, slot, sample->at) && is_worth_placing(term, sample->at)) {
        wsag_value_t latest = term->values[slot];
        uint64_t defined = term->defined;
        term->values[slot] = sample->value;
        term->defined |= bit;
        wsag_standing_count(term, sample->at, bit, term->rule->windows);
        term->values[slot] = latest;
        term->defined = defined;
    } else if (!is_idle) {
        term->needs_history = true;
    }
    if (is_latest)
        wsag_standing_note(term, slot, sample->at, &sample->value);
    term->amended = true;
}

wsag_error_t *wsag_monitor_amend(wsag_monitor_t *monitor, const wsag_sample_t *samples,
                                 size_t count, const wsag_monitor_options_t *options,
                                 apr_pool_t *scratch_pool)
{
    for (const wsag_sample_t *sample = samples; count--; sample++) {
        const apr_array_header_t *readers =
            wsag_measured_at(monitor->rules->variables, sample->metric)->readers;
        for (int i = 0; i < readers->nelts; i++) {
            wsag_reader_t reader = APR_ARRAY_IDX(readers, i, wsag_reader_t);
            wsag_standing_t *term = &monitor->terms[reader.term];
            if (sample->at <= term->kept.seen && !term->kept.done)
                amend_term(term, reader.slot, sample);
        }
    }
    WSAG_EACH_TERM (term, monitor) {
        if (term->needs_history)
            WSAG_TRY(rebuild(monitor, term, term->rule->windows, options, scratch_pool));
        if (term->amended) {
            wsag_standing_refresh(term);
            term->kept.stale = term->kept.stale && wsag_standing_is_stale(term, term->kept.seen);
        }
        term->amended = term->needs_history = false;
        term->displaced = 0;
    }
    return NULL;
}
