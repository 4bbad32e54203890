/* How the site stands now, for the fronts that describe it to a grid. */
#ifndef WSAG_SOAP_OUTLINE_H
#define WSAG_SOAP_OUTLINE_H

#include "soap/call.h"
#include "store/census.h"

typedef struct wsag_outline_t {
    apr_time_t now;
    wsag_job_counts_t jobs;
    int64_t free_cpus;
    const wsag_maintenance_t *maintenance; /* the present or next window; or NULL */
    bool in_maintenance;
    bool takes_jobs;      /* the batch template is on offer */
    int64_t usual_length; /* that template's wall time, in seconds */
    const char *machine;  /* as uname has it */
} wsag_outline_t;

/** Waits for its turn among the transactions. */
wsag_error_t *wsag_outline_read(wsag_outline_t *outline, wsag_call_t *call);

/** The offer that the batch template stands for. */
wsag_error_t *wsag_outline_offer(xmlNode **offer, wsag_call_t *call);

#endif
