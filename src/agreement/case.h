/* An agreement inside a step. A step has one case for each agreement, however it was reached. */
#ifndef WSAG_AGREEMENT_CASE_H
#define WSAG_AGREEMENT_CASE_H

#include "agreement/step.h"
#include "store/bookings.h"
#include "store/tasks.h"

/** Records as they are now and as the store has them; NULL until they are loaded. */
typedef struct wsag_rows_t {
    apr_array_header_t *now;
    apr_array_header_t *saved;
} wsag_rows_t;

typedef struct wsag_case_t {
    wsag_agreement_t agreement;
    wsag_step_t *step;
    const char *refusal;    /* set to have the agreement erased */
    wsag_code_t refused_as; /* its code, unless that is WSAG_ERR_REFUSED */
    bool changed;
    const char *new_deed;         /* set to have it stored */
    const char *why;              /* of its latest move in this step; or NULL */
    bool ended_by_manager;        /* in this step */
    apr_interval_time_t hindered; /* as the adapter says of a job that ends in this step */

    /* Private. */
    wsag_agreement_t saved;
    const char *new_offer;
    const wsag_contract_t *contract;
    wsag_rows_t terms;
    wsag_rows_t bookings;
    apr_array_header_t *new_events;
} wsag_case_t;

/** A case for an agreement that is not stored yet. It has no state until its first move. */
wsag_case_t *wsag_case_create(wsag_step_t *step, const wsag_agreement_t *agreement,
                              const wsag_contract_t *contract, const char *offer);

/** A case that is never stored, for asking what would fit. */
wsag_case_t *wsag_case_imagine(wsag_step_t *step, const wsag_agreement_t *agreement);

/** The case of an agreement that this step has read. */
wsag_case_t *wsag_case_of(wsag_step_t *step, const wsag_agreement_t *agreement);

wsag_error_t *wsag_case_load(wsag_case_t **item, wsag_step_t *step, int64_t key);

/** These may be changed in place. */
wsag_error_t *wsag_case_terms(apr_array_header_t **terms, wsag_case_t *item);
wsag_error_t *wsag_case_bookings(apr_array_header_t **bookings, wsag_case_t *item);

wsag_error_t *wsag_case_contract(const wsag_contract_t **contract, wsag_case_t *item);

/** The only ways to change a state. They record who, when and why, and fail with
 * WSAG_ERR_BAD_STATE for what is not a move of the machine. */
wsag_error_t *wsag_case_move(wsag_case_t *item, wsag_state_t to, const char *why);
wsag_error_t *wsag_case_move_term(wsag_case_t *item, wsag_term_t *term, int to, const char *why);

/** Add to the history without changing a state. `term` is NULL for the agreement as a whole. */
void wsag_case_note(wsag_case_t *item, wsag_event_kind_t kind, const wsag_term_t *term,
                    const char *what);
void wsag_case_remark(wsag_case_t *item, const char *what);

/** Write what has changed, and bring the agreement's tasks into line with it. The step does this
 * at its end; call it sooner only to use the key or the tasks. */
wsag_error_t *wsag_case_save(wsag_case_t *item);

/** Whether it binds the parties, and nobody has ended it. One under notice is still in force. */
bool wsag_in_force(const wsag_agreement_t *agreement);

/** Add the amounts that a stored agreement books to an array of wsag_demand_t. */
wsag_error_t *wsag_add_booked(apr_array_header_t *demands, wsag_db_t *db, int64_t key);

/** When its task of that kind is due. An effect that is dated at the agreement's making or end is
 * for at once, even if the clock has since been set back. */
apr_time_t wsag_case_due(const wsag_case_t *item, wsag_task_kind_t kind);

/** Have a task done at `due`, or never. */
wsag_error_t *wsag_step_schedule(wsag_step_t *step, int64_t key, wsag_task_kind_t kind,
                                 apr_time_t due);

#endif
