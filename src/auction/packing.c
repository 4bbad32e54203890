/* Branch and bound. GLPK's own would take worths within its tolerance for equal, which at a
 * billion is more than a coin. So GLPK only suggests prices for the goods. Whatever they are, no
 * choice is worth more than the stock at those prices plus each bidder's best gain at them, and
 * that bound is worked out in integers. */
#include "auction/packing.h"

#include <stdlib.h>

#include "auction/relaxation.h"
#include "base/steady.h"

/* Worths with FINE parts to the unit. */
typedef __int128 fine_t;
#define FINE (1 << 24)
#define MOST_PRICE 1e19 /* so that no bound overflows */
#define WHOLE_SHARE 0.999999

typedef struct choice_t {
    bool *has;  /* by parcel */
    bool *busy; /* by bidder */
    int64_t left[WSAG_MOST_GOODS];
    int64_t worth;
} choice_t;

typedef struct search_t {
    const wsag_packing_t *packing;
    wsag_relaxation_t *relaxation;
    int64_t grain; /* divides every worth */
    int *by_worth;

    wsag_verdict_t *verdicts;
    int *trail, depth; /* the parcels that are not open, in the order of their verdicts */
    choice_t fixed;    /* those that are in */

    choice_t best, trial;
    int64_t wanted; /* only a choice worth this much is of interest */
    int64_t enough; /* none is worth more */
    apr_time_t deadline;
    bool proven;

    double *shares;
    fine_t *gains, *best_gains; /* by parcel, and by bidder */
} search_t;

static bool out_of_time(search_t *search)
{
    bool over = wsag_steady_now() >= search->deadline;
    search->proven &= !over;
    return over;
}

static choice_t empty_choice(const wsag_packing_t *packing, apr_pool_t *pool)
{
    choice_t choice = {.has = apr_pcalloc(pool, (size_t)packing->count),
                       .busy = apr_pcalloc(pool, (size_t)packing->bidders)};
    memcpy(choice.left, packing->stock, sizeof choice.left);
    return choice;
}

static void copy_choice(choice_t *to, const choice_t *from, const wsag_packing_t *packing)
{
    memcpy(to->has, from->has, (size_t)packing->count);
    memcpy(to->busy, from->busy, (size_t)packing->bidders);
    memcpy(to->left, from->left, sizeof to->left);
    to->worth = from->worth;
}

static bool fits(const choice_t *choice, const wsag_packing_t *packing, int index)
{
    const wsag_parcel_t *parcel = &packing->parcels[index];
    bool room = !choice->busy[parcel->bidder];
    for (int good = 0; room && good < packing->goods; good++)
        room = parcel->units[good] <= choice->left[good];
    return room;
}

static void toggle(choice_t *choice, const wsag_packing_t *packing, int index)
{
    const wsag_parcel_t *parcel = &packing->parcels[index];
    int sign = choice->has[index] ? -1 : 1;
    choice->has[index] = choice->busy[parcel->bidder] = sign > 0;
    choice->worth += sign * parcel->worth;
    for (int good = 0; good < packing->goods; good++)
        choice->left[good] -= sign * parcel->units[good];
}

static void settle(search_t *search, int index, wsag_verdict_t verdict)
{
    search->verdicts[index] = verdict;
    search->trail[search->depth++] = index;
    if (verdict == WSAG_PARCEL_IN)
        toggle(&search->fixed, search->packing, index);
}

static void reopen(search_t *search, int depth)
{
    while (search->depth > depth) {
        int index = search->trail[--search->depth];
        if (search->verdicts[index] == WSAG_PARCEL_IN)
            toggle(&search->fixed, search->packing, index);
        search->verdicts[index] = WSAG_PARCEL_OPEN;
    }
}

static bool is_open(const search_t *search, int index)
{
    return search->verdicts[index] == WSAG_PARCEL_OPEN;
}

/* Fill the trial up with open parcels, the dearest first, and keep it if it is wanted. */
static void complete_trial(search_t *search)
{
    const wsag_packing_t *packing = search->packing;
    choice_t *trial = &search->trial;
    for (const int *index = search->by_worth; index < search->by_worth + packing->count; index++)
        if (is_open(search, *index) && fits(trial, packing, *index))
            toggle(trial, packing, *index);
    for (int good = 0; packing->whole_stock && good < packing->goods; good++)
        if (trial->left[good])
            return;
    if (trial->worth >= search->wanted) {
        copy_choice(&search->best, trial, packing);
        search->wanted = trial->worth + search->grain;
    }
}

static void round_shares(search_t *search)
{
    copy_choice(&search->trial, &search->fixed, search->packing);
    for (int i = 0; i < search->packing->count; i++)
        if (is_open(search, i) && search->shares[i] > 0.5 &&
            fits(&search->trial, search->packing, i))
            toggle(&search->trial, search->packing, i);
    complete_trial(search);
}

/* Also sets the gains. */
static fine_t bound(search_t *search, const double *advice)
{
    const wsag_packing_t *packing = search->packing;
    fine_t prices[WSAG_MOST_GOODS], total = (fine_t)search->fixed.worth * FINE;
    for (int good = 0; good < packing->goods; good++) {
        /* A negative price gives a true bound only if nothing may be left over. */
        bool usable =
            advice[good] < MOST_PRICE && advice[good] > (packing->whole_stock ? -MOST_PRICE : 0);
        prices[good] = usable ? (fine_t)(advice[good] * FINE) : 0;
        total += prices[good] * search->fixed.left[good];
    }
    memset(search->best_gains, 0, (size_t)packing->bidders * sizeof(fine_t));
    for (int i = 0; i < packing->count; i++) {
        if (!is_open(search, i))
            continue;
        const wsag_parcel_t *parcel = &packing->parcels[i];
        fine_t gain = (fine_t)parcel->worth * FINE, *best = &search->best_gains[parcel->bidder];
        for (int good = 0; good < packing->goods; good++)
            gain -= prices[good] * parcel->units[good];
        search->gains[i] = gain;
        total += WSAG_MAX(gain - *best, 0);
        *best = WSAG_MAX(gain, *best);
    }
    return total;
}

/* Rule out the open parcels that no wanted choice has. False if there is no such choice. */
static bool narrow(search_t *search, bool may_find)
{
    const wsag_packing_t *packing = search->packing;
    double advice[WSAG_MOST_GOODS];
    for (int i = 0; i < packing->count; i++)
        if (is_open(search, i) && !fits(&search->fixed, packing, i))
            settle(search, i, WSAG_PARCEL_OUT);
    wsag_relaxation_solve(search->shares, advice, search->relaxation, search->verdicts,
                          search->deadline - wsag_steady_now());
    if (may_find)
        round_shares(search);
    fine_t spare = bound(search, advice) - (fine_t)search->wanted * FINE;
    for (int i = 0; spare >= 0 && i < packing->count; i++)
        if (is_open(search, i) &&
            search->best_gains[packing->parcels[i].bidder] - search->gains[i] > spare)
            settle(search, i, WSAG_PARCEL_OUT);
    return spare >= 0;
}

/* Of the open parcels the dearest that is split, or else a whole one; -1 if none is open. */
static int most_in_doubt(const search_t *search)
{
    int found = -1;
    double most = -2;
    for (int i = 0; i < search->packing->count; i++) {
        double share = search->shares[i];
        double doubt = share > 1 - WHOLE_SHARE && share < WHOLE_SHARE
                           ? (double)search->packing->parcels[i].worth
                           : share / 2 - 1;
        if (is_open(search, i) && (found < 0 || doubt > most)) {
            found = i;
            most = doubt;
        }
    }
    return found;
}

static void explore(search_t *search)
{
    int depth = search->depth;
    while (search->wanted <= search->enough && !out_of_time(search) && narrow(search, true)) {
        int index = most_in_doubt(search), before = search->depth;
        if (index < 0) {
            round_shares(search);
            break;
        }
        settle(search, index, WSAG_PARCEL_IN);
        explore(search);
        reopen(search, before);
        settle(search, index, WSAG_PARCEL_OUT);
    }
    reopen(search, depth);
}

/* Give each parcel in turn its place in a best choice, if it can still have one. */
static void break_ties(search_t *search)
{
    search->wanted = search->enough = search->best.worth;
    narrow(search, false);
    for (int i = 0; i < search->packing->count; i++) {
        if (!is_open(search, i))
            continue;
        if (!search->best.has[i] && fits(&search->fixed, search->packing, i)) {
            int depth = search->depth;
            search->wanted = search->enough;
            settle(search, i, WSAG_PARCEL_IN);
            explore(search);
            reopen(search, depth);
        }
        settle(search, i, search->best.has[i] ? WSAG_PARCEL_IN : WSAG_PARCEL_OUT);
    }
    reopen(search, 0);
}

static int64_t displaced_by(search_t *search, const choice_t *winners, int index)
{
    const wsag_packing_t *packing = search->packing;
    int64_t others = winners->worth - packing->parcels[index].worth;
    for (int i = 0; i < packing->count; i++)
        if (packing->parcels[i].bidder == packing->parcels[index].bidder)
            settle(search, i, WSAG_PARCEL_OUT);
    search->wanted = others + search->grain;
    search->enough = winners->worth;
    copy_choice(&search->trial, winners, packing);
    toggle(&search->trial, packing, index);
    complete_trial(search);
    explore(search);
    reopen(search, 0);
    return WSAG_MIN(search->wanted - search->grain, winners->worth) - others;
}

static int dearest_first(const void *one, const void *other, void *parcels)
{
    int a = *(const int *)one, b = *(const int *)other;
    int64_t lead = ((wsag_parcel_t *)parcels)[a].worth - ((wsag_parcel_t *)parcels)[b].worth;
    return lead ? (lead < 0) - (lead > 0) : a - b;
}

static int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

static search_t new_search(const wsag_packing_t *packing, apr_pool_t *pool)
{
    size_t count = (size_t)packing->count;
    /* A pool aligns to 8 bytes only. */
    fine_t *gains = calloc(count + (size_t)packing->bidders, sizeof(fine_t));
    if (!gains)
        abort();
    wsag_pool_own(pool, gains, free);
    search_t search = {
        .packing = packing,
        .by_worth = apr_palloc(pool, count * sizeof(int)),
        .verdicts = apr_pcalloc(pool, count * sizeof(wsag_verdict_t)),
        .trail = apr_palloc(pool, count * sizeof(int)),
        .fixed = empty_choice(packing, pool),
        .best = empty_choice(packing, pool),
        .trial = empty_choice(packing, pool),
        .enough = INT64_MAX,
        .proven = true,
        .shares = apr_pcalloc(pool, count * sizeof(double)),
        .gains = gains,
        .best_gains = gains + count,
    };
    for (int i = 0; i < packing->count; i++) {
        search.by_worth[i] = i;
        search.grain = common_divisor(packing->parcels[i].worth, search.grain);
    }
    search.grain = WSAG_MAX(search.grain, 1);
    qsort_r(search.by_worth, count, sizeof(int), dearest_first, packing->parcels);
    return search;
}

/* The choice has up to half of the time, and the chosen parcels share what it leaves. Each may take
 * several times its share, since most need little. */
static wsag_error_t *pack(wsag_packed_t *packed, const wsag_packing_t *packing,
                          apr_interval_time_t time_limit, apr_pool_t *scratch_pool)
{
    search_t search = new_search(packing, scratch_pool);
    WSAG_TRY(wsag_relaxation_make(&search.relaxation, packing, scratch_pool));
    apr_time_t end = wsag_steady_now() + time_limit;
    search.deadline = end - time_limit / 2;
    complete_trial(&search);
    explore(&search);
    if (search.proven && search.wanted)
        break_ties(&search);

    choice_t winners = empty_choice(packing, scratch_pool);
    copy_choice(&winners, &search.best, packing);
    int unpriced = 0;
    for (int i = 0; i < packing->count; i++)
        unpriced += packed->chosen[i] = winners.has[i];
    for (int i = 0; i < packing->count && unpriced; i++) {
        if (!winners.has[i])
            continue;
        apr_time_t now = wsag_steady_now();
        search.deadline = now + (end - now) / WSAG_MIN(unpriced, 2 + unpriced / 4);
        unpriced--;
        packed->displaced[i] = displaced_by(&search, &winners, i);
    }
    packed->proven = search.proven;
    return NULL;
}

wsag_error_t *wsag_pack(wsag_packed_t *packed, const wsag_packing_t *packing,
                        apr_interval_time_t time_limit, apr_pool_t *pool)
{
    *packed = (wsag_packed_t){apr_pcalloc(pool, (size_t)packing->count),
                              apr_pcalloc(pool, (size_t)packing->count * sizeof(int64_t)), true};
    if (!packing->count)
        return NULL;
    apr_pool_t *scratch_pool = wsag_pool_create(pool);
    wsag_error_t *err = pack(packed, packing, time_limit, scratch_pool);
    apr_pool_destroy(scratch_pool);
    return err;
}
