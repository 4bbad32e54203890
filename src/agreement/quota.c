/* Bookings are measured in time of the whole site: half of any resource for two days is one day. */
#include "agreement/quota.h"

#include "base/size.h"

#define INTAKE_PERIOD (30 * WSAG_DAY)

enum {
    FEW_BOOKINGS = 1000, /* which can be read for every offer */
    REST_PER_BOOKING = WSAG_SECOND / 10000,
    RECORD_BYTES = 2048 /* of an agreement in the store, besides its offer */
};

/* Counting reads all of a user's bookings, so it is done only when this says that it may matter. */
typedef struct tally_t {
    const wsag_config_t *config; /* whose capacity it was counted against */
    double at_most;              /* what was counted, and all that was let through since */
    apr_time_t counted;
    apr_interval_time_t rest; /* so that refused offers cannot keep the writer counting */

    double intake; /* bytes, as of `taken_in` */
    apr_time_t taken_in;
} tally_t;

struct wsag_quotas_t {
    apr_pool_t *pool;
    apr_hash_t *tallies; /* by the user's key; only steps use them */
};

wsag_quotas_t *wsag_quotas_create(apr_pool_t *pool)
{
    wsag_quotas_t *quotas = WSAG_NEW(pool, wsag_quotas_t);
    quotas->pool = wsag_pool_create_apart(pool);
    quotas->tallies = apr_hash_make(quotas->pool);
    return quotas;
}

static tally_t *tally_of(wsag_quotas_t *quotas, const wsag_user_t *user)
{
    tally_t *tally = apr_hash_get(quotas->tallies, &user->key, sizeof user->key);
    if (!tally) {
        tally = WSAG_NEW(quotas->pool, tally_t);
        apr_hash_set(quotas->tallies, apr_pmemdup(quotas->pool, &user->key, sizeof user->key),
                     sizeof user->key, tally);
    }
    return tally;
}

static double share_of(const wsag_booking_t *booking, const wsag_config_t *config)
{
    int64_t all = wsag_demand_of(config->capacity, booking->resource);
    return all && booking->source == WSAG_FROM_SITE ? (double)booking->amount / (double)all : 0;
}

static wsag_error_t *weigh(double *weight, wsag_case_t *item)
{
    apr_array_header_t *bookings;
    double share = 0;
    WSAG_TRY(wsag_case_bookings(&bookings, item));
    WSAG_EACH (const wsag_booking_t, booking, bookings)
        share = WSAG_MAX(share, share_of(booking, item->step->core->config));
    *weight = share * (double)item->agreement.length;
    return NULL;
}

static wsag_error_t *count(tally_t *tally, wsag_step_t *step, const char *owner)
{
    apr_array_header_t *bookings;
    int64_t agreement = 0;
    double total = 0, largest = 0;
    WSAG_TRY(wsag_store_bookings_ahead(&bookings, step->db, owner, step->now, step->pool));
    WSAG_EACH (const wsag_booking_t, booking, bookings) {
        if (booking->agreement != agreement) {
            total += largest;
            largest = 0;
            agreement = booking->agreement;
        }
        apr_interval_time_t left = booking->slot_end - WSAG_MAX(booking->slot_start, step->now);
        largest = WSAG_MAX(largest, share_of(booking, step->core->config) * (double)left);
    }
    tally->config = step->core->config;
    tally->at_most = total + largest;
    tally->counted = step->now;
    tally->rest = bookings->nelts > FEW_BOOKINGS ? (int64_t)bookings->nelts * REST_PER_BOOKING : 0;
    return NULL;
}

static wsag_error_t *weigh_addition(double *added, wsag_case_t *item)
{
    wsag_case_t *predecessor;
    double before;
    WSAG_TRY(weigh(added, item));
    if (!item->agreement.predecessor)
        return NULL;
    WSAG_TRY(wsag_case_load(&predecessor, item->step, item->agreement.predecessor));
    WSAG_TRY(weigh(&before, predecessor));
    *added -= before;
    return NULL;
}

static const char *in_words(double time, apr_pool_t *pool)
{
    double seconds = WSAG_MIN(time, (double)WSAG_NEVER) / WSAG_SECOND;
    return wsag_span_format((apr_interval_time_t)seconds * WSAG_SECOND, pool);
}

wsag_error_t *wsag_check_quota(wsag_case_t *item, const wsag_user_t *owner)
{
    wsag_step_t *step = item->step;
    const wsag_config_t *config = step->core->config;
    int64_t quota = wsag_limit_of(config->limits, owner->name, owner->admin, WSAG_LIMIT_QUOTA);
    if (quota == WSAG_NEVER || item->agreement.commitment == WSAG_BEST_EFFORT)
        return NULL;
    double added;
    WSAG_TRY(weigh_addition(&added, item));
    if (added <= 0)
        return NULL;
    tally_t *tally = tally_of(step->core->quotas, owner);
    double room = (double)quota - added + 1; /* shares are rounded */
    bool rested = step->now < tally->counted || step->now >= tally->counted + tally->rest;
    if (tally->config != config || (tally->at_most > room && rested))
        WSAG_TRY(count(tally, step, owner->name));
    if (tally->at_most > room)
        return wsag_errorf(WSAG_ERR_FORBIDDEN,
                           "quota: you may have as much booked as the whole site for %s; you have "
                           "%s, and this needs %s",
                           wsag_span_format(quota, step->pool),
                           in_words(tally->at_most, step->pool), in_words(added, step->pool));
    tally->at_most += added;
    return NULL;
}

static int64_t most_intake(const wsag_case_t *item, const wsag_user_t *owner)
{
    return wsag_limit_of(item->step->core->config->limits, owner->name, owner->admin,
                         WSAG_LIMIT_INTAKE);
}

/* With this agreement. Time wears it down by the whole allowance in each period. */
static double intake_with(const wsag_case_t *item, const tally_t *tally, int64_t most)
{
    double periods = (double)WSAG_MAX(0, item->step->now - tally->taken_in) / INTAKE_PERIOD;
    return WSAG_MAX(0, tally->intake - periods * (double)most) + (double)strlen(item->new_offer) +
           RECORD_BYTES;
}

wsag_error_t *wsag_check_intake(const wsag_case_t *item, const wsag_user_t *owner)
{
    apr_pool_t *pool = item->step->pool;
    int64_t most = most_intake(item, owner);
    if (most == WSAG_NEVER ||
        intake_with(item, tally_of(item->step->core->quotas, owner), most) <= (double)most)
        return NULL;
    return wsag_errorf(WSAG_ERR_FORBIDDEN,
                       "intake: your new agreements may take %s of the site's store in %s, and "
                       "this one would pass that; the allowance comes back evenly",
                       wsag_size_format(most, pool), wsag_span_format(INTAKE_PERIOD, pool));
}

void wsag_count_intake(const wsag_case_t *item, const wsag_user_t *owner)
{
    int64_t most = most_intake(item, owner);
    if (most == WSAG_NEVER)
        return;
    tally_t *tally = tally_of(item->step->core->quotas, owner);
    tally->intake = intake_with(item, tally, most);
    tally->taken_in = item->step->now;
}
