#include "registry/reputation.h"

#include <math.h>

#include "base/letters.h"
#include "base/text.h"

#define HALF_LIFE (14 * WSAG_DAY)
#define BETWEEN_BLAMES WSAG_MINUTE
#define ONE 1e6
#define HEAVIEST_WITNESS (20 * ONE)

enum {
    LONGEST_ADDRESS = 300
};

/* Any user can draw silence or a markup from an honest provider again and again for nothing, by
 * asking while it is down or where its price is not linear. So those have a ceiling. */
static const struct {
    double kept, failed;
    double ceiling; /* how far above the kept sum it may take the failed one */
} weights[] = {
    [WSAG_SAW_KEPT] = {1, 0, INFINITY},   [WSAG_SAW_VIOLATED] = {0, 1, INFINITY},
    [WSAG_SAW_BROKEN] = {0, 2, INFINITY}, [WSAG_SAW_SILENCE] = {0, 0.1, 2},
    [WSAG_SAW_MARKUP] = {0, 1, 3},        [WSAG_SAW_LIE] = {0, 1, INFINITY},
};

static void drop_ending(char *text, const char *ending)
{
    char *start = text + strlen(text) - WSAG_MIN(strlen(text), strlen(ending));
    if (wsag_same(start, ending))
        *start = '\0';
}

const char *wsag_usual_address(const char *address, apr_pool_t *pool)
{
    char *usual = wsag_lower(apr_pstrdup(pool, wsag_trim(address, pool)));
    drop_ending(usual, "/");
    drop_ending(usual, ":443");
    const char *host = strstr(usual, "https://") == usual ? usual + strlen("https://") : "";
    size_t size = strspn(host, "abcdefghijklmnopqrstuvwxyz0123456789._-:[]");
    return size && size <= LONGEST_ADDRESS && !host[size] ? usual : NULL;
}

wsag_error_t *wsag_listed_site_at(wsag_site_t **site, wsag_db_t *db, const char *address,
                                  apr_pool_t *pool)
{
    const char *usual = wsag_usual_address(address, pool);
    apr_array_header_t *sites;
    WSAG_TRY(wsag_store_sites(&sites, db, 0, pool));
    *site = NULL;
    WSAG_EACH (wsag_site_t, each, sites) {
        if (!*site && usual && wsag_same(wsag_usual_address(each->address, pool), usual))
            *site = each;
    }
    return NULL;
}

void wsag_testimony_age(wsag_testimony_t *testimony, apr_time_t now)
{
    double kept = (double)testimony->kept, failed = (double)testimony->failed;
    double share = exp2(-(double)WSAG_MAX(now - testimony->at, 0) / (double)HALF_LIFE);
    if (kept + failed > HEAVIEST_WITNESS)
        share *= HEAVIEST_WITNESS / (kept + failed);
    testimony->kept = llround(kept * share);
    testimony->failed = llround(failed * share);
    testimony->at = now;
}

/* The chance that the next agreement is kept, by Laplace's rule. */
wsag_error_t *wsag_reputation_of(int *reputation, wsag_db_t *db, const char *address,
                                 apr_time_t now, apr_pool_t *scratch_pool)
{
    apr_array_header_t *testimonies;
    double kept = ONE, failed = ONE;
    WSAG_TRY(wsag_store_testimonies_on(&testimonies, db, address, scratch_pool));
    for (int i = 0; i < testimonies->nelts; i++) {
        wsag_testimony_t *testimony = &APR_ARRAY_IDX(testimonies, i, wsag_testimony_t);
        wsag_testimony_age(testimony, now);
        kept += (double)testimony->kept;
        failed += (double)testimony->failed;
    }
    int percent = (int)lround(100 * kept / (kept + failed));
    *reputation = WSAG_MAX(1, WSAG_MIN(percent, 99));
    return NULL;
}

wsag_error_t *wsag_reputation_refresh(wsag_db_t *db, const char *address, apr_time_t now,
                                      apr_pool_t *scratch_pool)
{
    wsag_registrant_t *member;
    WSAG_TRY(wsag_store_registrant_at(&member, db, address, scratch_pool));
    if (!member)
        return NULL;
    int before = member->reputation;
    WSAG_TRY(wsag_reputation_of(&member->reputation, db, address, now, scratch_pool));
    return member->reputation == before
               ? NULL
               : wsag_store_save_registrant(db, member, NULL, scratch_pool);
}

wsag_error_t *wsag_reputation_record(wsag_db_t *db, const char *address,
                                     wsag_experience_t experience, apr_time_t now,
                                     apr_pool_t *scratch_pool)
{
    wsag_testimony_t *own,
        first = {.address = wsag_usual_address(address, scratch_pool), .witness = WSAG_OWN_WITNESS};
    if (!first.address)
        return NULL;
    WSAG_TRY(wsag_store_testimony(&own, db, first.address, first.witness, scratch_pool));
    own = own ? own : &first;
    if (experience >= WSAG_SAW_SILENCE) {
        if (now < own->blamed + BETWEEN_BLAMES)
            return NULL;
        own->blamed = now;
    }
    wsag_testimony_age(own, now);
    own->kept += llround(weights[experience].kept * ONE);
    double room = weights[experience].ceiling * ONE + (double)(own->kept - own->failed);
    own->failed += llround(WSAG_MIN(weights[experience].failed * ONE, WSAG_MAX(room, 0)));
    WSAG_TRY(wsag_store_set_testimony(db, own));
    return wsag_reputation_refresh(db, own->address, now, scratch_pool);
}
