/* Reads WS-Agreement as other software writes it, and gives the standard form. No I/O.
 * docs/dialects.md states the rules.
 *
 * Besides the standard's own elements, the result may hold these:
 *   wt:Values/wt:Value[@Name]       named values in a description term, such as ISA's offer items
 *   wsag:Constraint/wt:Rule[@Name]  an expression that an offer has to satisfy (terms/conditions.h)
 *   wsag:Constraint/wt:Variables    the wsag:Variables that only such rules read
 *   wt:NotMonitored                 in a CustomBusinessValue: why the guarantee is not evaluated
 *   wt:Remedy                       in a CustomBusinessValue: what repeated violations lead to
 *   wt:Kept                         whatever was not understood
 * Each alternative of a choice declares the variables that it needs, so a name may have several
 * declarations, all with one type and Location. */
#ifndef WSAG_DIALECTS_DIALECTS_H
#define WSAG_DIALECTS_DIALECTS_H

#include "base/xml.h"

enum {
    WSAG_DIALECT_MAX_BYTES = 32 * 1024 * 1024
};

typedef enum wsag_document_kind_t {
    WSAG_ANY_DOCUMENT,
    WSAG_TEMPLATE_DOCUMENT,
    WSAG_OFFER_DOCUMENT,
} wsag_document_kind_t;

/** What the user states where a document does not. All may be zero. */
typedef struct wsag_dialect_options_t {
    wsag_document_kind_t kind; /* settles a root element that is used for both */
    bool from_elsewhere;       /* take it as foreign, even if its structure is the standard's */
    const apr_array_header_t *settings; /* const char *: "NAME=VALUE", for placeholders */
    const char *zone;                   /* of times that state none */
    const char *expires;                /* a time or "never", in place of the ExpirationTime */
    const char *currency;               /* of amounts that name none */
    const char *percent_of;             /* the amount that a percentage is a share of */
    const char *interval;               /* for a Penalty or Reward that has none */
    const char *reward_cap;
} wsag_dialect_options_t;

typedef enum wsag_remark_kind_t {
    WSAG_REMARK_REPAIR,
    WSAG_REMARK_NOT_MONITORED,
    WSAG_REMARK_NOTICE, /* nothing was changed, but it may not mean what its author thinks */
} wsag_remark_kind_t;

typedef struct wsag_remark_t {
    wsag_remark_kind_t kind;
    long line;
    int order;        /* in which they were made */
    const char *text; /* one printable line */
} wsag_remark_t;

/** For qsort. */
static inline int wsag_remark_order(const void *a, const void *b)
{
    const wsag_remark_t *left = a, *right = b;
    return left->line != right->line ? (left->line > right->line) - (left->line < right->line)
                                     : left->order - right->order;
}

typedef struct wsag_conversion_t {
    xmlDoc *document;            /* its elements have the lines of what they were made from */
    const char *dialect;         /* such as "Atos" */
    bool changed;                /* false if it was in the standard form already */
    apr_array_header_t *remarks; /* wsag_remark_t, by line */
    size_t size_read;
} wsag_conversion_t;

/** Parse and convert a template, an offer or an agreement, which becomes an offer. `options` may be
 * NULL. The result is not validated. What would take a guess about money or time fails with
 * WSAG_ERR_INVALID and a line for each cause; another kind of document fails with
 * WSAG_ERR_UNSUPPORTED, and is left in conversion->document. */
wsag_error_t *wsag_dialect_read(wsag_conversion_t *conversion, const char *bytes, size_t size,
                                const char *origin, const wsag_dialect_options_t *options,
                                apr_pool_t *pool);

/** The document as a UTF-8 file. */
wsag_text_t *wsag_dialect_write(const wsag_conversion_t *conversion, apr_pool_t *pool);

/** In an error about the text of wsag_dialect_write, make each "ORIGIN:LINE:" name the line that
 * was read. Passes NULL through. */
wsag_error_t *wsag_dialect_blame(wsag_error_t *err, const wsag_conversion_t *conversion,
                                 apr_pool_t *scratch_pool);

#endif
