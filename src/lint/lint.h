/* Finds what is valid in a template, but cannot be what its author means. No I/O. It links Z3,
 * which is large, so only the program that lints should link it. docs/authoring.md has the rules.
 */
#ifndef WSAG_LINT_LINT_H
#define WSAG_LINT_LINT_H

#include "terms/schemas.h"

typedef enum wsag_lint_finding_kind_t {
    WSAG_FOUND_BROKEN,
    WSAG_FOUND_CONTRADICTION,
    WSAG_FOUND_NEVER_APPLIES,
    WSAG_FOUND_NEVER_MET,
    WSAG_FOUND_CONFLICT,
    WSAG_FOUND_SELECTS_NOTHING,
    WSAG_FOUND_BAD_DEFAULT,
    WSAG_FOUND_ALWAYS_MET,
    WSAG_FOUND_NOT_MONITORED,
    WSAG_FOUND_UNBOUNDED_PENALTY,
    WSAG_FOUND_OPEN_MONEY,
    WSAG_FOUND_UNKNOWN, /* the solver gave no answer */
    WSAG_FINDING_KINDS
} wsag_lint_finding_kind_t;

/** Such as "never-met". */
extern const char *const wsag_finding_names[WSAG_FINDING_KINDS];

typedef struct wsag_lint_finding_t {
    wsag_lint_finding_kind_t kind;
    long line;
    const char *reason;  /* one printable line */
    const char *witness; /* values that show it, such as "job.delay = 2h"; or NULL */
} wsag_lint_finding_t;

typedef struct wsag_lint_options_t {
    apr_interval_time_t limit; /* on the solver's time, for the whole document */
    bool strict;               /* also what the provider can run up with its own samples */
} wsag_lint_options_t;

/** The findings (wsag_lint_finding_t, by line) on a template or an offer in the standard form. What
 * a site would refuse is a finding too. */
apr_array_header_t *wsag_lint(xmlDoc *document, const wsag_schemas_t *schemas,
                              const wsag_lint_options_t *options, apr_pool_t *pool);

#endif
