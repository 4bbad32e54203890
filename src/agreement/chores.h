/* What each kind of task does. An agreement's tasks follow from its record, so none can be
 * forgotten or left over. */
#ifndef WSAG_AGREEMENT_CHORES_H
#define WSAG_AGREEMENT_CHORES_H

#include "agreement/case.h"

/** One run of a task. */
typedef struct wsag_effect_t {
    wsag_core_t *core;
    apr_pool_t *pool;
    wsag_task_t task;           /* as the store has it */
    wsag_task_t lease;          /* as it will be if the claim is committed */
    wsag_agreement_t agreement; /* as `prepare` left it */
    bool wanted;                /* `prepare` clears it if there is nothing to perform */
    wsag_error_t *err;          /* from `perform` */

    bool first_attempt;
    wsag_job_status_t status;
    wsag_job_usage_t usage;
    const char *problem; /* with a scrape */
    apr_time_t next;
    wsag_survey_t survey; /* after a refusal; its arrays are NULL if there is none */
} wsag_effect_t;

typedef struct wsag_chore_t {
    const char *name;
    apr_time_t (*due)(const wsag_agreement_t *agreement); /* or WSAG_NEVER */

    /** In the step that claims the task. May be NULL. */
    wsag_error_t *(*prepare)(wsag_case_t *item, wsag_effect_t *effect);
    /** Outside any transaction; it may block, and may run twice. NULL for a plain timer. */
    wsag_error_t *(*perform)(wsag_effect_t *effect);
    /** In a later step, once `perform` has succeeded or has failed for good. */
    wsag_error_t *(*conclude)(wsag_case_t *item, const wsag_effect_t *effect);

    int at_once;
    int most_failures;        /* 0 for no limit */
    apr_interval_time_t poll; /* if set, it may run before it is due, and again this soon */
} wsag_chore_t;

/** In the order in which they are served: ends before starts. */
extern const wsag_chore_t *const wsag_chores[WSAG_TASK_KIND_COUNT];

extern const wsag_chore_t wsag_follow_chore, wsag_release_chore, wsag_confirm_chore,
    wsag_scrape_chore, wsag_judge_chore, wsag_warn_chore, wsag_start_chore, wsag_share_chore,
    wsag_backfill_chore, wsag_announce_chore;

/** For `perform`: the spec of the effect's agreement, as the store has things now. */
wsag_error_t *wsag_effect_spec(wsag_job_spec_t *spec, const wsag_effect_t *effect);

/** The message of the effect's error, fit for the history. */
const char *wsag_effect_failure(const wsag_effect_t *effect);

/** Have the bindings of a job that has just started applied to it. */
wsag_error_t *wsag_share_again(wsag_case_t *job);

/** For a store that was restored: each job that has fallen due may have been started since the
 * backup, so the adapter is asked about it before it is moved or settled. Adds to `doubtful`
 * the run ids of all waiting jobs that could have been. */
wsag_error_t *wsag_doubt_starts(apr_array_header_t *doubtful, wsag_db_t *db, apr_time_t now);

/** Before the core starts: count as lost those of these runs that have not ended. */
wsag_error_t *wsag_lose_runs(wsag_core_t *core, apr_array_header_t *ids);

/** A wsag_job_ended_fn whose listener is the core. */
void wsag_job_ended(void *core, const char *id);

/** Claim a task that seems due, carry it out and record the outcome. The scheduler is told when
 * the claim is settled and when all is over. */
void wsag_effect_begin(wsag_core_t *core, const wsag_task_t *task);

#endif
