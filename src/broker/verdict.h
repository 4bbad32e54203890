/* What the end of a part does to its supplier's reputation. */
#ifndef WSAG_BROKER_VERDICT_H
#define WSAG_BROKER_VERDICT_H

#include "agreement/step.h"
#include "remote/holds.h"
#include "store/parts.h"

/** For a part that its supplier says is Complete. */
wsag_error_t *wsag_verdict_on_completion(wsag_step_t *step, const wsag_part_t *part,
                                         const wsag_site_t *site,
                                         const wsag_remote_standing_t *standing);

#endif
