/* The names that a foreign document's expressions use, their types and their declarations. */
#ifndef WSAG_DIALECTS_SYMBOLS_H
#define WSAG_DIALECTS_SYMBOLS_H

#include "dialects/rewrite.h"
#include "terms/value.h"

#define WSAG_UNKNOWN_TYPE WSAG_TYPE_COUNT

typedef struct wsag_symbol_t {
    const char *name;
    wsag_type_t type;  /* WSAG_UNKNOWN_TYPE until a Metric or a use says */
    const char *value; /* the name of the wt:Value that it stands for; or NULL */
    bool is_path;      /* a Variable reads it from the agreement */
    bool is_builtin;
    bool is_declared;
    bool is_read; /* by an expression that was understood */
    bool is_constrained;
    apr_array_header_t *variables; /* xmlNode *: its declarations; or NULL */
} wsag_symbol_t;

/** Gather the document's variables and values, and repair Locations that only are labels. */
void wsag_symbols_gather(wsag_rewrite_t *rewrite);

/** NULL if nothing has that name. */
wsag_symbol_t *wsag_symbol_find(const wsag_rewrite_t *rewrite, const char *name);

/** The same, but a new name is a measurement. */
wsag_symbol_t *wsag_symbol_get(wsag_rewrite_t *rewrite, const char *name);

/** What a Location such as "/Name" labels; or NULL. */
wsag_symbol_t *wsag_symbol_labelled(const wsag_rewrite_t *rewrite, const char *location);

/** Have it be a measurement, wherever its Variables pointed. */
void wsag_symbol_measure(wsag_rewrite_t *rewrite, wsag_symbol_t *symbol);

/** Declare it for `guarantee`, unless that sees it already. */
void wsag_symbol_declare(wsag_rewrite_t *rewrite, wsag_symbol_t *symbol, xmlNode *guarantee);

/** Add a Variable for it to `parent`. */
void wsag_symbol_add_variable(wsag_rewrite_t *rewrite, wsag_symbol_t *symbol, xmlNode *parent);

/** Have each Metric say the type that was found. */
void wsag_symbols_finish(wsag_rewrite_t *rewrite);

/** The name as our expressions write it. */
const char *wsag_symbol_spelling(const wsag_symbol_t *symbol, apr_pool_t *pool);

/** The Location of the wt:Value of that name. */
const char *wsag_value_location(wsag_rewrite_t *rewrite, const char *name);

/** The choice that `term` is, or is in, an alternative of; or NULL. */
const xmlNode *wsag_choice_around(const xmlNode *term);

/** The local name of the type in XML Schema. */
extern const char *const wsag_schema_type_names[WSAG_TYPE_COUNT];

#endif
