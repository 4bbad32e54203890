/* Running a job again after the provider has lost it, where its owner allows that. */
#ifndef WSAG_AGREEMENT_RERUN_H
#define WSAG_AGREEMENT_RERUN_H

#include "agreement/case.h"

/** Whether a run that ends in `phase` is to be followed by another. */
bool wsag_reruns_after(const wsag_agreement_t *agreement, wsag_job_phase_t phase);

/** Have a running job stopped and run again, and take its capacity now. */
wsag_error_t *wsag_interrupt(wsag_case_t *item, const char *why);

/** The run has ended: book the next. Nothing changes if there is no room for it at any time,
 * or if what it depends on has ended. */
wsag_error_t *wsag_rerun(bool *booked, wsag_case_t *item, const char *cause);

#endif
