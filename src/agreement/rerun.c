#include "agreement/rerun.h"

#include "agreement/capacity.h"
#include "agreement/lifecycle.h"
#include "agreement/relations.h"
#include "base/random.h"

bool wsag_reruns_after(const wsag_agreement_t *agreement, wsag_job_phase_t phase)
{
    bool lost = phase == WSAG_JOB_LOST || (phase == WSAG_JOB_CANCELLED && agreement->interrupted);
    return lost && agreement->kind == WSAG_KIND_JOB && agreement->state == WSAG_OBSERVED &&
           agreement->reruns < agreement->most_reruns;
}

wsag_error_t *wsag_interrupt(wsag_case_t *item, const char *why)
{
    item->agreement.interrupted = true;
    wsag_case_remark(item, why);
    return wsag_capacity_drop(item);
}

wsag_error_t *wsag_rerun(bool *booked, wsag_case_t *item, const char *cause)
{
    wsag_agreement_t *agreement = &item->agreement;
    apr_pool_t *pool = item->step->pool;
    const wsag_agreement_t *ended_parent;
    WSAG_TRY(wsag_ended_parent(&ended_parent, item));
    *booked = false;
    if (!ended_parent)
        WSAG_TRY(wsag_capacity_book(booked, item, item->step->now, WSAG_NEVER));
    if (!*booked)
        return NULL;
    agreement->reruns++;
    agreement->rerun_id = wsag_random_hex(strlen(agreement->id) / 2, pool);
    agreement->job_phase = WSAG_JOB_WAITING;
    agreement->job_started = agreement->missed_until = 0;
    agreement->interrupted = agreement->queued = false;
    agreement->unconfirmed = agreement->confirmed_start && item->step->core->adapter->survey;
    const char *why = apr_psprintf(pool, "rerun %d of %d, since the last run ended early: %s",
                                   agreement->reruns, agreement->most_reruns,
                                   wsag_printable(cause ? cause : "it was lost", 500, pool));
    wsag_case_remark(item, why);
    return wsag_suspend_service(item, "the job waits to be run again");
}
