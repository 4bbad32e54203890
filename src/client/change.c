/* Turning an agreement's terms into a changed offer. */
#include "bargain/offers.h"
#include "base/clock.h"
#include "base/steady.h"
#include "client/agreements.h"
#include "client/form.h"
#include "client/ids.h"
#include "client/wsag_change.h"
#include "terms/template.h"

#define LONGEST_START (15 * WSAG_SECOND)

enum {
    WATCH_MILLISECONDS = 1000
};

/* The agreement as it stands. A time that it does not have is 0. */
typedef struct standing_t {
    const char *id;
    bool is_job, is_service;
    apr_time_t created, start, end, deadline, expires, started;
} standing_t;

static apr_time_t time_in(const wsag_record_t *record, const char *field)
{
    const char *text = wsag_record_text(record, field);
    apr_time_t time = 0;
    if (text)
        wsag_error_clear(wsag_time_parse(&time, text));
    return time;
}

static bool is_starting(const wsag_record_t *agreement)
{
    return wsag_same(wsag_record_text(agreement, "job_phase"), "waiting") &&
           wsag_same(wsag_record_text(agreement, "state"), "Observed") &&
           time_in(agreement, "start") <= apr_time_now() + WSAG_SECOND / 4;
}

static void free_record(void *record)
{
    wsag_record_free(record);
}

/* A job cannot change between being submitted and running, so that moment is waited out. */
static wsag_error_t *describe(wsag_record_t **agreement, wsag_client_t *client, const char *id)
{
    apr_time_t until = wsag_steady_now() + LONGEST_START;
    *agreement = NULL;
    do {
        int wait = *agreement ? WATCH_MILLISECONDS : 0;
        WSAG_TRY(wsag_agreements_watch(agreement, client, id,
                                       wsag_record_number(*agreement, "revision", 0), wait));
        wsag_pool_own(client->scratch_pool, *agreement, free_record);
    } while (is_starting(*agreement) && wsag_steady_now() < until);
    return NULL;
}

static standing_t standing_of(const wsag_record_t *agreement)
{
    const char *kind = wsag_record_text(agreement, "kind");
    return (standing_t){
        .id = wsag_record_text(agreement, "id"),
        .is_job = wsag_same(kind, "job"),
        .is_service = wsag_same(kind, "service"),
        .created = time_in(agreement, "created"),
        .start = time_in(agreement, "start"),
        .end = time_in(agreement, "end"),
        .deadline = time_in(agreement, "deadline"),
        .expires = time_in(agreement, "expires"),
        .started = time_in(wsag_record_child(agreement, "job"), "started"),
    };
}

/* The reply becomes the offer, since it has the same children. */
static wsag_error_t *fetch_terms(wsag_form_t *form, const char *id)
{
    char *names[] = {"wsag:Name", "wsag:Context", "wsag:Terms"};
    struct _rp__GetMultipleResourceProperties request = {WSAG_COUNT(names), names};
    struct _rp__GetMultipleResourcePropertiesResponse reply;
    wsag_client_call_t call = {.client = form->client, .repeat = WSAG_REPEATABLE};
    xmlNode *response;
    WSAG_TRY(wsag_id_aim(&call, id));
    WSAG_TRY(WSAG_CALL(&call, GetMultipleResourceProperties, &request, &reply));
    WSAG_TRY(wsag_call_reply(&response, form->client));
    if (!wsag_xml_child(response, WSAG_NS_WSAG, "Terms"))
        return wsag_errorf(WSAG_ERR_MALFORMED, "the site's reply holds no terms");
    xmlNode *offer = xmlNewDocNode(response->doc, NULL, BAD_CAST "AgreementOffer", NULL);
    xmlSetNs(offer, xmlNewNs(offer, BAD_CAST WSAG_NS_WSAG, BAD_CAST "wsag"));
    WSAG_XML_EACH_CHILD (child, response)
        xmlAddChild(offer, xmlDocCopyNode(child, response->doc, 1));
    xmlFreeNode(xmlDocSetRootElement(response->doc, offer));
    xmlNode *bargain = wsag_draft_find(offer, WSAG_NS_TERMS, "NegotiatedPrice");
    xmlUnlinkNode(bargain); /* it was for the old terms */
    xmlFreeNode(bargain);
    wsag_offer_set_max_price(offer, WSAG_NO_BID, form->pool);
    form->offer = offer;
    return NULL;
}

static void refresh(xmlNode *offer, const xmlNode *template, const char *namespace,
                    const char *name)
{
    xmlNode *old = wsag_draft_find(offer, namespace, name);
    xmlNode *current = wsag_draft_find(template, namespace, name);
    if (old && current)
        xmlFreeNode(xmlReplaceNode(old, xmlDocCopyNode(current, old->doc, 1)));
}

static wsag_error_t *follow_template(const wsag_form_t *form, int64_t version)
{
    xmlNode *template, *original;
    WSAG_TRY(wsag_draft_template(&template, form->client, form->template_name, 0));
    WSAG_TRY(wsag_draft_template(&original, form->client, form->template_name, (int)version));
    if (!wsag_xml_equal(template, original, form->pool)) {
        refresh(form->offer, template, WSAG_NS_TERMS, "Price");
        refresh(form->offer, template, WSAG_NS_WSAG, "TemplateId");
    }
    return NULL;
}

static wsag_error_t *read_moment(apr_time_t *time, const char *moment, apr_time_t from)
{
    if (*moment != 'P')
        return wsag_time_parse(time, moment);
    WSAG_TRY(wsag_duration_parse(time, moment));
    *time += from;
    return NULL;
}

static wsag_error_t *new_length(apr_interval_time_t *length, const wsag_change_t *change,
                                apr_time_t start, apr_pool_t *pool)
{
    apr_interval_time_t before = *length;
    WSAG_TRY(wsag_call_check_seconds(change->length, "the length"));
    WSAG_TRY(wsag_call_check_seconds(change->longer < 0 ? -(change->longer + 1) : change->longer,
                                     "the change of length"));
    if (!!change->longer + !!change->length + !!change->end > 1)
        return wsag_errorf(WSAG_ERR_INVALID, "give a change of length, a length or an end");
    *length = change->length ? change->length * WSAG_SECOND : before + change->longer * WSAG_SECOND;
    if (change->end) {
        WSAG_TRY(read_moment(length, change->end, apr_time_now()));
        *length -= start;
    }
    return *length > 0 ? NULL
                       : wsag_errorf(WSAG_ERR_INVALID, "that would leave nothing of its %s",
                                     wsag_span_format(before, pool));
}

static wsag_error_t *set_instant(const wsag_form_t *form, const char *part, apr_time_t time)
{
    return wsag_form_set_time(form, part, time ? wsag_time_format(time, form->pool) : NULL);
}

static wsag_error_t *check_movable(const standing_t *old, const wsag_change_t *change,
                                   apr_pool_t *pool)
{
    apr_time_t began = old->is_job ? old->started : old->is_service ? old->created : old->start;
    if ((!change->start && !change->earliest) || !began || began > apr_time_now())
        return NULL;
    return wsag_errorf(WSAG_ERR_BAD_STATE, "it began at %s, and cannot be moved",
                       wsag_time_format(began, pool));
}

/* A start from now goes to the site as such, or it would have passed when it arrives. */
static wsag_error_t *retime_slot(const wsag_form_t *form, const standing_t *old,
                                 const wsag_change_t *change)
{
    const char *from = change->start ? change->start : wsag_time_format(old->start, form->pool);
    const char *deadline = NULL;
    apr_interval_time_t length = old->end - old->start;
    apr_time_t start;
    WSAG_TRY(read_moment(&start, from, apr_time_now()));
    WSAG_TRY(new_length(&length, change, start, form->pool));
    if (change->deadline) {
        WSAG_TRY(read_moment(&start, change->deadline, apr_time_now()));
        deadline = wsag_time_format(start, form->pool);
    } else if (!change->earliest) {
        WSAG_TRY(wsag_moment_after(&deadline, from, length, form->pool));
    }
    WSAG_TRY(wsag_form_set_time(form, "Start", from));
    WSAG_TRY(wsag_form_set_time(form, "Deadline", deadline));
    return wsag_form_set_time(form, "Duration", wsag_duration_format(length, form->pool));
}

static wsag_error_t *set_wall_time(const wsag_form_t *form, apr_interval_time_t length)
{
    xmlNode *limit = wsag_form_find(form, WSAG_NS_POSIX, "WallTimeLimit");
    if (limit)
        xmlNodeSetContent(limit, BAD_CAST apr_off_t_toa(form->pool, length / WSAG_SECOND));
    return limit && !wsag_form_find(form, WSAG_NS_TERMS, "Duration")
               ? NULL
               : wsag_form_set_time(form, "Duration", wsag_duration_format(length, form->pool));
}

static wsag_error_t *retime_job(const wsag_form_t *form, const standing_t *old,
                                const wsag_change_t *change)
{
    apr_pool_t *pool = form->pool;
    const char *limit = wsag_xml_text(wsag_form_find(form, WSAG_NS_POSIX, "WallTimeLimit"), pool);
    const char *from = wsag_xml_text(wsag_form_find(form, WSAG_NS_TERMS, "Start"), pool);
    apr_interval_time_t before = limit ? apr_atoi64(limit) * WSAG_SECOND : old->end - old->start;
    apr_interval_time_t length = before;
    apr_time_t start = WSAG_MAX(old->start, old->started), not_before = 0, deadline = old->deadline;
    if (change->start)
        WSAG_TRY(read_moment(&start, change->start, apr_time_now()));
    if (from && !old->started)
        WSAG_TRY(read_moment(&not_before, from, old->created));
    WSAG_TRY(new_length(&length, change, start, pool));
    length = WSAG_MAX(length - length % WSAG_SECOND, WSAG_SECOND);
    if (deadline) /* it keeps its time to spare, and one that started late gets a moment */
        deadline = WSAG_MAX(deadline + WSAG_MAX(0, length - before) +
                                (change->start ? WSAG_MAX(0, start - old->start) : 0),
                            start > old->start + WSAG_SECOND
                                ? start + length + (old->end - old->start - before)
                                : 0);
    if (change->deadline)
        WSAG_TRY(read_moment(&deadline, change->deadline, apr_time_now()));
    WSAG_TRY(set_instant(form, "Start", change->start ? start : not_before));
    WSAG_TRY(set_instant(form, "Deadline", deadline));
    return length == before ? NULL : set_wall_time(form, length);
}

/* Its Duration counts from the start of the first agreement of its line. */
static wsag_error_t *retime_service(const wsag_form_t *form, const standing_t *old,
                                    const wsag_change_t *change)
{
    xmlNode *expiry = wsag_draft_find(form->offer, WSAG_NS_WSAG, "ExpirationTime");
    const char *duration =
        wsag_xml_text(wsag_form_find(form, WSAG_NS_TERMS, "Duration"), form->pool);
    apr_interval_time_t length = old->expires - old->created;
    if (!old->expires)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "the service has no end to change");
    if (duration && !expiry)
        WSAG_TRY(wsag_duration_parse(&length, duration));
    apr_time_t start = old->expires - length;
    WSAG_TRY(new_length(&length, change, start, form->pool));
    if (!expiry)
        return wsag_form_set_time(form, "Duration", wsag_duration_format(length, form->pool));
    xmlNodeSetContent(expiry, BAD_CAST wsag_time_format(start + length, form->pool));
    return NULL;
}

static wsag_error_t *check_open(const wsag_record_t *record, const wsag_change_t *change,
                                apr_pool_t *pool)
{
    standing_t old = standing_of(record);
    const char *heir = wsag_record_text(record, "superseded_by");
    if (heir)
        return wsag_errorf(WSAG_ERR_BAD_STATE, "%s has been superseded by %s", old.id, heir);
    if (wsag_record_text(record, "ended"))
        return wsag_errorf(WSAG_ERR_BAD_STATE, "%s is %s, and cannot change", old.id,
                           wsag_record_text(record, "state"));
    if (wsag_same(wsag_record_text(record, "template"), WSAG_AUCTIONED))
        return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                           "%s is a lot of an auction, whose slot and price cannot change; make "
                           "another reservation beside it",
                           old.id);
    return check_movable(&old, change, pool);
}

static wsag_error_t *draft(wsag_form_t *form, wsag_client_t *client, const wsag_record_t *record,
                           const wsag_change_t *change)
{
    standing_t old = standing_of(record);
    WSAG_TRY(wsag_call_check_amounts(change->amounts));
    *form = (wsag_form_t){client, wsag_record_text(record, "template"), NULL, client->scratch_pool};
    WSAG_TRY(fetch_terms(form, old.id));
    WSAG_TRY(follow_template(form, wsag_record_number(record, "template_version", 0)));
    WSAG_TRY((old.is_job       ? retime_job
              : old.is_service ? retime_service
                               : retime_slot)(form, &old, change));
    return wsag_form_fill(form, &(wsag_booking_options_t){.amounts = change->amounts,
                                                          .claimants = change->claimants});
}

struct draft {
    char *offer;
    char *supersedes;
};

wsag_error_t *wsag_client_draft_change(wsag_record_t **drafted, wsag_client_t *client,
                                       const char *agreement, const wsag_change_t *change)
{
    static const wsag_field_t fields[] = {
        WSAG_FIELD("offer", draft, offer), WSAG_FIELD("supersedes", draft, supersedes), {0}};
    wsag_text_t *xml = wsag_text_make(4096, wsag_connection_begin(client, drafted));
    wsag_form_t form = {0};
    wsag_record_t *record;
    WSAG_TRY(describe(&record, client, agreement));
    WSAG_TRY(check_open(record, change, client->scratch_pool));
    WSAG_TRY(draft(&form, client, record, change));
    const char *id = wsag_record_text(record, "id");
    wsag_xml_write(xml, form.offer);
    return wsag_reply_record(drafted, &(struct draft){xml->data, (char *)id}, fields);
}

/* The successor, Pending or not, that was made with this AgreementId; or NULL. */
static wsag_error_t *find_earlier(wsag_record_t **earlier, wsag_client_t *client,
                                  const wsag_record_t *old, const char *agreement_id)
{
    const char *id = wsag_record_text(old, "superseded_by");
    wsag_record_t *successor;
    *earlier = NULL;
    id = id ? id : wsag_record_text(old, "pending_change");
    if (!id || !agreement_id)
        return NULL;
    WSAG_TRY(wsag_agreements_watch(&successor, client, id, 0, 0));
    wsag_pool_own(client->scratch_pool, successor, free_record);
    if (wsag_same(wsag_record_text(successor, "agreement_id"),
                  wsag_trim(agreement_id, client->scratch_pool)))
        *earlier = successor;
    return NULL;
}

/* Such a change gives another offer each time, which the site would not know for a repeat. */
static bool counts_from_now(const wsag_change_t *change)
{
    const char *const moments[] = {change->start, change->end, change->deadline};
    for (size_t i = 0; i < WSAG_COUNT(moments); i++) {
        if (moments[i] && *moments[i] == 'P')
            return true;
    }
    return false;
}

wsag_error_t *wsag_client_change(wsag_record_t **created, wsag_client_t *client,
                                 const char *agreement, const wsag_change_t *change,
                                 const wsag_offer_options_t *options)
{
    wsag_offer_options_t offering = options ? *options : (wsag_offer_options_t){0};
    wsag_form_t form = {0};
    wsag_record_t *old, *earlier;
    wsag_connection_begin(client, created);
    WSAG_TRY(describe(&old, client, agreement));
    WSAG_TRY(find_earlier(&earlier, client, old, offering.agreement_id));
    if (earlier && counts_from_now(change))
        return wsag_draft_created(created, wsag_record_text(earlier, "address"),
                                  wsag_record_text(earlier, "agreement_id"));
    if (!earlier)
        WSAG_TRY(check_open(old, change, client->scratch_pool));
    WSAG_TRY(draft(&form, client, old, change));
    offering.supersedes = wsag_record_text(old, "id");
    return wsag_draft_send(created, client, form.offer, NULL, &offering);
}
