/* What one user may book. */
#ifndef WSAG_BASE_LIMITS_H
#define WSAG_BASE_LIMITS_H

#include "base/clock.h"
#include "base/demand.h"

#define WSAG_LIMIT_LENGTH "length"
#define WSAG_LIMIT_LEAD "lead"
#define WSAG_LIMIT_QUOTA "quota"
#define WSAG_LIMIT_INTAKE "intake"

/** One line of the configuration. */
typedef struct wsag_limit_t {
    const char *user; /* NULL for everyone but administrators */
    const char *key;  /* one of those above, or a resource */
    int64_t most;
    int line;
} wsag_limit_t;

/** Add to an array of wsag_limit_t. The value "none" lifts the limit. */
wsag_error_t *wsag_limit_add(apr_array_header_t *limits, wsag_limit_t limit, const char *value);

/** The user's own limit, or else everyone's, or else the default: WSAG_NEVER for all but the quota
 * and the intake. */
int64_t wsag_limit_of(const apr_array_header_t *limits, const char *user, bool admin,
                      const char *key);

bool wsag_limit_is_time(const char *key);

/** False for the keys above. */
bool wsag_limit_is_resource(const char *key);

#endif
