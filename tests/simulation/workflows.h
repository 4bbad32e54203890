/* Requests about workflows. */
#ifndef WSAG_SIMULATION_WORKFLOWS_H
#define WSAG_SIMULATION_WORKFLOWS_H

#include "store/users.h"
#include "store/workflows.h"

/** `tasks` are as tests/unit/flows.h writes them. Returns its id, or NULL. */
const char *workflow_start(const wsag_user_t *owner, const char *tasks);

bool workflow_cancel(const char *id);

/** As it is now; or NULL. */
const wsag_workflow_t *workflow_find(const char *id);

#endif
