/* The template factory: a stored template, fitted to one user and to what is free now. */
#ifndef WSAG_AGREEMENT_TAILOR_H
#define WSAG_AGREEMENT_TAILOR_H

#include "agreement/core.h"

enum {
    WSAG_MOST_PARAMETERS = 256
};

typedef struct wsag_parameter_t {
    const char *name; /* of an Item */
    const char *value;
} wsag_parameter_t;

typedef struct wsag_template_request_t {
    const wsag_user_t *user;
    const char *template_name;
    const apr_array_header_t *parameters; /* wsag_parameter_t */
    const wsag_schemas_t *schemas;
} wsag_template_request_t;

/** The text of a wsag:Template whose defaults make an offer that would be accepted now. Sets
 * nothing aside. Waits for its turn among the transactions. */
wsag_error_t *wsag_core_tailor(const char **text, wsag_core_t *core, wsag_db_t *db,
                               const wsag_template_request_t *order, apr_pool_t *pool);

#endif
