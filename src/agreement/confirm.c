/* Having the adapter agree to a slot, and give it up again. */
#include "agreement/capacity.h"
#include "agreement/chores.h"
#include "agreement/lifecycle.h"
#include "agreement/pools.h"
#include "agreement/refit.h"
#include "agreement/succession.h"
#include "agreement/successor_run.h"
#include "agreement/supply.h"
#include "agreement/survey.h"
#include "store/relations.h"
#include "store/searches.h"

enum {
    TRIES_WHILE_OTHERS_LEAVE = 5 /* about eight seconds */
};

static apr_time_t confirm_due(const wsag_agreement_t *agreement)
{
    return agreement->unconfirmed && !agreement->undecided && !agreement->ended_by &&
                   agreement->access != WSAG_ASKED
               ? agreement->created
               : WSAG_NEVER;
}

/* Noted first, since the answer may be lost. */
static wsag_error_t *note_asking(wsag_case_t *item, WSAG_UNUSED wsag_effect_t *effect)
{
    item->agreement.unreleased |=
        item->step->core->adapter->survey || wsag_is_pending_change(&item->agreement);
    return NULL;
}

static wsag_error_t *find_others_leaving(bool *leaving, const wsag_effect_t *effect)
{
    wsag_db_t *db;
    apr_array_header_t *keys;
    WSAG_TRY(wsag_store_begin_reading(&db, effect->core->store));
    wsag_error_t *err = wsag_store_vacating(&keys, db, effect->agreement.key, effect->pool);
    wsag_store_end_reading(effect->core->store, db);
    *leaving = !err && keys->nelts;
    return err;
}

static wsag_error_t *ask(wsag_effect_t *effect)
{
    wsag_adapter_t *adapter = effect->core->adapter;
    wsag_job_spec_t spec;
    bool leaving = false;
    if (effect->core->supply)
        return effect->core->supply->procure(effect);
    WSAG_TRY(wsag_effect_spec(&spec, effect));
    if (adapter->survey && effect->task.failures < TRIES_WHILE_OTHERS_LEAVE)
        WSAG_TRY(find_others_leaving(&leaving, effect));
    wsag_error_t *refusal = wsag_is_pending_change(&effect->agreement)
                                ? wsag_successor_run_ask(effect, &spec)
                            : adapter->confirm ? adapter->confirm(adapter, &spec, effect->pool)
                                               : NULL;
    if (!refusal || refusal->code != WSAG_ERR_REFUSED || !adapter->survey)
        return refusal;
    wsag_error_t *err = leaving
                            ? wsag_errorf(WSAG_ERR_UNAVAILABLE, "others have yet to leave the slot")
                            : adapter->survey(&effect->survey, adapter, effect->pool);
    if (err)
        wsag_error_clear(refusal);
    return err ? err : refusal;
}

static wsag_error_t *give_up(wsag_case_t *item, const char *why)
{
    if (item->agreement.state == WSAG_PENDING)
        return wsag_reject(item, why);
    return wsag_terminate(item, WSAG_PROVIDER,
                          apr_pstrcat(item->step->pool, "broken: ", why, NULL));
}

/* Others that are worth less make way, unless they would be short of room even without it: their
 * own slots stand, and the shortage may be over by then. An offer takes nothing from anyone. */
static wsag_error_t *contend(wsag_case_t *item, const char *why)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_array_header_t *bookings;
    WSAG_TRY(wsag_case_bookings(&bookings, item));
    bool may_win = agreement->observed;
    WSAG_EACH (const wsag_booking_t, booking, bookings)
        may_win &= !booking->live || wsag_pools_free(item->step, booking) + booking->amount >= 0;
    return may_win ? wsag_refit_all(&(wsag_losses_t){0}, item->step, agreement->slot_start,
                                    agreement->booked_until, why)
                   : give_up(item, why);
}

/* It has begun, or others have been placed within its slot. */
static wsag_error_t *is_anchored(bool *anchored, const wsag_case_t *item)
{
    const wsag_agreement_t *agreement = &item->agreement;
    apr_array_header_t *dependents;
    WSAG_TRY(
        wsag_store_dependents(&dependents, item->step->db, agreement->key, 1, item->step->pool));
    *anchored = agreement->launched || (dependents->nelts && agreement->kind != WSAG_KIND_JOB);
    return NULL;
}

/* The load of others explains the refusal, so look for a slot that it leaves free. */
static wsag_error_t *move_or_give_up(wsag_case_t *item, const char *cause)
{
    const wsag_agreement_t *agreement = &item->agreement;
    wsag_step_t *step = item->step;
    bool found;
    WSAG_TRY(wsag_capacity_book(&found, item, step->now, agreement->latest_start));
    if (found)
        return NULL;
    wsag_error_t *no_room = wsag_capacity_no_room(item);
    const char *why = apr_pstrcat(step->pool, cause, "; ", no_room->message, NULL);
    wsag_error_clear(no_room);
    return contend(item, why);
}

/* With the load of others in the calendar, placing it again names what would fit. */
static wsag_error_t *refuse_change(wsag_case_t *item, const char *cause)
{
    wsag_agreement_t *agreement = &item->agreement;
    apr_time_t refused = agreement->slot_start;
    agreement->slot_start = 0;
    agreement->slot_end = 1;
    wsag_error_t *no_room = wsag_succession_prepare(item, true);
    if (no_room)
        return wsag_reject_for(item, wsag_error_wrapf(no_room, "%s", cause));
    return agreement->slot_start > WSAG_MAX(refused, item->step->now) ? NULL : give_up(item, cause);
}

static wsag_error_t *take_refusal(wsag_case_t *item, const wsag_effect_t *effect)
{
    wsag_agreement_t *agreement = &item->agreement;
    const char *cause = wsag_effect_failure(effect);
    if (!effect->survey.load)
        return give_up(item, cause);
    WSAG_TRY(wsag_pools_set_load(item->step, effect->survey.load));
    if (wsag_is_pending_change(agreement))
        return refuse_change(item, cause);
    bool kept = false, anchored, overbooked;
    WSAG_TRY(is_anchored(&anchored, item));
    if (agreement->observed && wsag_survey_holds(&effect->survey, wsag_run_id(agreement))) {
        kept = agreement->slot_start == agreement->confirmed_start;
        if (!kept && !anchored && agreement->confirmed_start > item->step->now)
            WSAG_TRY(wsag_capacity_book(&kept, item, agreement->confirmed_start,
                                        agreement->confirmed_start));
    }
    if (kept) {
        agreement->unconfirmed = false;
        return NULL;
    }
    WSAG_TRY(wsag_capacity_overbooked(&overbooked, item));
    if (!overbooked)
        return give_up(item, cause);
    return anchored ? contend(item, cause) : move_or_give_up(item, cause);
}

static wsag_error_t *take_answer(wsag_case_t *item, const wsag_effect_t *effect)
{
    wsag_agreement_t *agreement = &item->agreement;
    const wsag_agreement_t *asked = &effect->agreement;
    if (!effect->err)
        agreement->confirmed_start = asked->slot_start;
    if (agreement->slot_start != asked->slot_start || agreement->slot_end != asked->slot_end)
        return NULL; /* it has changed meanwhile, so the question is put again */
    if (effect->err)
        return take_refusal(item, effect);
    agreement->unconfirmed = false;
    if (agreement->state != WSAG_PENDING)
        return NULL;
    if (agreement->kind == WSAG_KIND_JOB && !agreement->job_started &&
        item->step->now > agreement->latest_start + WSAG_START_GRACE)
        return wsag_reject(item, "the booking was confirmed too late to keep the deadline");
    return wsag_proceed(item, "the booking was confirmed");
}

const wsag_chore_t wsag_confirm_chore = {.name = "confirm",
                                         .due = confirm_due,
                                         .prepare = note_asking,
                                         .perform = ask,
                                         .conclude = take_answer,
                                         .at_once = 16};

static apr_time_t release_due(const wsag_agreement_t *agreement)
{
    return agreement->unreleased && agreement->ended ? agreement->ended : WSAG_NEVER;
}

static wsag_error_t *release(wsag_effect_t *effect)
{
    wsag_adapter_t *adapter = effect->core->adapter;
    return adapter->release
               ? adapter->release(adapter, wsag_run_id(&effect->agreement), effect->pool)
               : NULL;
}

static wsag_error_t *record_release(wsag_case_t *item, const wsag_effect_t *effect)
{
    item->agreement.unreleased = false;
    if (effect->err)
        wsag_case_remark(item, apr_pstrcat(effect->pool, "cleaning up failed: ",
                                           wsag_effect_failure(effect), NULL));
    return NULL;
}

const wsag_chore_t wsag_release_chore = {.name = "release",
                                         .due = release_due,
                                         .perform = release,
                                         .conclude = record_release,
                                         .at_once = 4};
