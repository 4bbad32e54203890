#include "soap/records.h"

#include <strings.h>

#include "base/log.h"
#include "base/metrics.h"
#include "base/steady.h"
#include "soap/reports.h"
#include "soap/wire.h"

enum {
    LONGEST_DETAILS = 16000,
    LARGEST_PAGE = 50
};

void wsag_describe_field(wsag_text_t *details, const char *name, const char *value)
{
    static const char *const withheld[] = {"token",     "secret",  "certificate",
                                           "authority", "content", "xml"};
    for (size_t i = 0; i < WSAG_COUNT(withheld); i++) {
        if (strcasecmp(name, withheld[i]) == 0)
            return;
    }
    if (details->size >= LONGEST_DETAILS)
        return;
    wsag_text_add_field(details, wsag_printable(name, 40, details->pool), value);
    if (details->size >= LONGEST_DETAILS)
        wsag_text_add_field(details, "truncated", "true");
}

// NOLINTNEXTLINE(misc-no-recursion): the parser limits the depth
static void describe_element(wsag_text_t *details, const xmlNode *parent)
{
    WSAG_XML_EACH_CHILD (child, parent) {
        if (!xmlFirstElementChild(child))
            wsag_describe_field(details, (const char *)child->name,
                                wsag_xml_text(child, details->pool));
        else if (!wsag_xml_is(child, WSAG_NS_WSAG, "Template"))
            describe_element(details, child);
    }
}

void wsag_describe_payload(wsag_text_t *details, const wsag_call_t *call)
{
    if (call->id)
        wsag_describe_field(details, "Id", call->id);
    describe_element(details, call->envelope.payload);
}

wsag_intent_t *wsag_call_intent(const wsag_call_t *call)
{
    unsigned flags = call->operation->flags;
    const char *method = call->request->method;
    bool is_act = flags & (WSAG_FOR_ADMIN | WSAG_ON_TRAIL) ||
                  (flags & WSAG_ON_TRAIL_IF_ADMIN && call->user->admin);
    if (!is_act || wsag_same(method, "GET") || wsag_same(method, "HEAD"))
        return NULL;
    wsag_intent_t *intent = WSAG_NEW(call->pool, wsag_intent_t);
    intent->act = (wsag_act_t){.actor = call->user->name,
                               .interface = call->protocol->name,
                               .operation = call->operation->name};
    intent->details = wsag_text_make(200, call->pool);
    call->protocol->describe(intent->details, call);
    return intent;
}

/* The name that a failed login gave is left out, since it may be a token in the wrong field. */
void wsag_call_record(const wsag_call_t *call)
{
    const char *operation = call->operation ? call->operation->name : "unknown";
    wsag_code_t code = call->err ? call->err->code : WSAG_OK;
    wsag_metrics_request(operation, code, call->began);
    bool failed = call->user && (code == WSAG_ERR_UNAVAILABLE || code == WSAG_ERR_SYSTEM);
    wsag_level_t level = failed                       ? WSAG_ERROR
                         : code == WSAG_ERR_FORBIDDEN ? WSAG_WARNING
                                                      : WSAG_DEBUG;
    if (wsag_logs(level))
        wsag_log_fields(level, "request", "operation", operation, "user",
                        call->user ? call->user->name : NULL, "outcome",
                        code ? wsag_code_name(code) : "OK", "seconds",
                        apr_psprintf(call->pool, "%.6f",
                                     (double)(wsag_steady_now() - call->began) / WSAG_SECOND),
                        "error", failed ? call->err->message : NULL, NULL);
}

WSAG_HANDLER(GetTrail, struct _site__GetTrail, struct _site__GetTrailResponse)
{
    wsag_act_filter_t filter = {.actor = in->Actor,
                                .operation = in->Operation,
                                .about = in->About,
                                .until = WSAG_NEVER,
                                .before_key = in->Cursor ? *in->Cursor : INT64_MAX};
    int limit = in->Limit ? *in->Limit : LARGEST_PAGE;
    WSAG_TRY(wsag_check_range("Limit", limit, LARGEST_PAGE));
    WSAG_TRY(wsag_read_time(&filter.from, "From", in->From));
    WSAG_TRY(wsag_read_time(&filter.until, "Until", in->Until));
    filter.limit = limit + 1;
    wsag_db_t *db;
    apr_array_header_t *acts;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_store_acts(&acts, db, &filter, call->pool));
    out->Act = apr_palloc(call->pool, limit * sizeof *out->Act);
    for (int i = 0; i < WSAG_MIN(acts->nelts, limit); i++) {
        const wsag_act_t *act = &APR_ARRAY_IDX(acts, i, wsag_act_t);
        out->Act[out->__sizeAct++] = (struct site__ActType){act->key,
                                                            wsag_report_time(act->at, call->pool),
                                                            WSAG_OUT(act->actor),
                                                            WSAG_OUT(act->interface),
                                                            WSAG_OUT(act->operation),
                                                            WSAG_OUT(act->details)};
    }
    if (acts->nelts > limit)
        out->NextCursor = &out->Act[limit - 1].Number;
    return NULL;
}

WSAG_HANDLER(Audit, struct _site__Audit, struct _site__AuditResponse)
{
    wsag_db_t *db;
    wsag_audit_t audit;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_core_audit(&audit, call->core, db, call->pool));
    out->Agreements = audit.agreements;
    out->__sizeFinding = audit.findings->nelts;
    out->Finding = (char **)audit.findings->elts;
    return NULL;
}
