#include "broker/verdict.h"

#include "agreement/lifecycle.h"
#include "registry/reputation.h"

static wsag_experience_t judge(const wsag_agreement_t *agreement, const wsag_part_t *part,
                               const wsag_remote_standing_t *standing)
{
    if (part->is_job && part->job_phase == WSAG_JOB_LOST)
        return WSAG_SAW_BROKEN;
    bool late = part->is_job && part->job_phase == WSAG_JOB_EXITED &&
                part->job_finished > agreement->deadline + WSAG_START_GRACE;
    bool compensated = standing->penalty && standing->balance < standing->charged;
    return late || compensated ? WSAG_SAW_VIOLATED : WSAG_SAW_KEPT;
}

wsag_error_t *wsag_verdict_on_completion(wsag_step_t *step, const wsag_part_t *part,
                                         const wsag_site_t *site,
                                         const wsag_remote_standing_t *standing)
{
    wsag_agreement_t *agreement = NULL;
    if (!part->abandoned && !part->broken)
        WSAG_TRY(wsag_store_agreement_by_key(&agreement, step->db, part->agreement, step->pool));
    if (!agreement || agreement->ended_by)
        return NULL;
    wsag_experience_t experience = judge(agreement, part, standing);
    /* Or a supplier could buy a good name from itself. */
    if (experience == WSAG_SAW_KEPT && wsag_same(agreement->owner, site->caller))
        return NULL;
    return wsag_reputation_record(step->db, site->address, experience, step->now, step->pool);
}
