/* The store's records as the types of the site's schema. */
#ifndef WSAG_SOAP_REPORTS_H
#define WSAG_SOAP_REPORTS_H

#include "gen/serving/soapStub.h"
#include "soap/call.h"

/** NULL for a time that has not come (0) or never will. */
char *wsag_report_time(apr_time_t time, apr_pool_t *pool);

/** The reverse, for the element `name`. Leaves *time alone if `text` is NULL. */
wsag_error_t *wsag_read_time(apr_time_t *time, const char *name, const char *text);

/** Refuse the element `name` unless its value is in [1, most]. */
wsag_error_t *wsag_check_range(const char *name, int value, int most);

/** Which rows a list of long records is asked for. */
typedef struct wsag_page_request_t {
    int limit;
    int64_t cursor; /* 0 for the first page */
} wsag_page_request_t;

/** From a request's Limit and Cursor, either of which may be NULL. */
wsag_error_t *wsag_read_page_request(wsag_page_request_t *page, const int *limit,
                                     const char *cursor);

char *wsag_report_money(wsag_money_t amount, apr_pool_t *pool);

struct site__TemplateInfoType wsag_report_template(const wsag_version_t *version, apr_pool_t *pool);

/** In the pool of `terms`, which are the agreement's. */
struct site__EventType wsag_report_event(const wsag_event_t *event,
                                         const apr_array_header_t *terms);

struct site__ViolationType wsag_report_violation(const wsag_violation_t *violation,
                                                 apr_pool_t *pool);

wsag_error_t *wsag_report_summary(struct site__SummaryType *summary, const wsag_call_t *call,
                                  wsag_db_t *db, const wsag_agreement_t *agreement);

wsag_error_t *wsag_report_all(struct _site__DescribeResponse *report, const wsag_call_t *call,
                              wsag_db_t *db, wsag_agreement_t *agreement);

#endif
