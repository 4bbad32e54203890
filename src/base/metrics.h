/* What this process has done, counted for Prometheus. Any thread may call these. */
#ifndef WSAG_BASE_METRICS_H
#define WSAG_BASE_METRICS_H

#include "base/text.h"

/** `operation` must come from a fixed set, and need no escapes. `began` is by the steady clock. */
void wsag_metrics_request(const char *operation, wsag_code_t outcome, apr_time_t began);

void wsag_metrics_commit(int transactions, bool failed, apr_time_t began);

/** Add all of them to a page in Prometheus's text format. */
void wsag_metrics_write(wsag_text_t *page);

/** The lines that open a family; and one of its values, whose labels are such as `a="b"`, or "". */
void wsag_metrics_family(wsag_text_t *page, const char *name, const char *type, const char *help);
void wsag_metrics_count(wsag_text_t *page, const char *name, const char *labels, int64_t count);
void wsag_metrics_seconds(wsag_text_t *page, const char *name, const char *labels,
                          apr_interval_time_t length);

#endif
