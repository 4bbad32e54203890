/* The product's own audit, which must find nothing. */
#ifndef WSAG_SIMULATION_AUDITOR_H
#define WSAG_SIMULATION_AUDITOR_H

#include "store/store.h"

typedef struct changes_t {
    const apr_array_header_t *tables; /* their names */
    apr_array_header_t *agreements;   /* wsag_agreement_t */
} changes_t;

bool changes_move_money(const changes_t *changes);

void audit_all(wsag_db_t *db, apr_pool_t *scratch_pool);

/** Its parts that look at what has changed, which leaves out the database's check of itself. */
void audit_changes(wsag_db_t *db, const changes_t *changes, apr_pool_t *scratch_pool);

/** What it adds at a broker. */
void audit_parts(wsag_db_t *db, apr_pool_t *scratch_pool);

#endif
