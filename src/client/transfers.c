/* Filling in a template for a transfer. */
#include "base/clock.h"
#include "base/demand.h"
#include "client/agreements.h"
#include "client/enclosure.h"
#include "client/ids.h"
#include "client/wsag_transfers.h"
#include "terms/application.h"

typedef struct link_t {
    char *url;
    LONG64 *size;
    const char *sender;
} link_t;

static wsag_error_t *make_link(link_t *link, wsag_client_t *client, const wsag_end_t *file,
                               const char *until)
{
    apr_pool_t *pool = client->scratch_pool;
    wsag_client_call_t call = {.client = client, .repeat = WSAG_REPEATABLE};
    struct _site__LinkFile request = {(char *)file->place, (char *)until};
    struct _site__LinkFileResponse reply = {0};
    WSAG_TRY(wsag_call_check_text(file->place, "the file's name", pool));
    WSAG_TRY(wsag_id_aim(&call, file->agreement));
    WSAG_TRY(WSAG_CALL(&call, LinkFile, &request, &reply));
    *link = (link_t){apr_pstrdup(pool, reply.Url),
                     reply.Size ? apr_pmemdup(pool, reply.Size, sizeof *reply.Size) : NULL,
                     apr_pstrdup(pool, reply.Sender)};
    return link->url ? NULL : wsag_errorf(WSAG_ERR_MALFORMED, "the site's reply holds no link");
}

wsag_error_t *wsag_client_link(wsag_record_t **record, wsag_client_t *client, const char *agreement,
                               const char *path, const char *until)
{
    static const wsag_field_t fields[] = {
        WSAG_FIELD("url", link_t, url), WSAG_FIELD("size", link_t, size), {0}};
    wsag_connection_begin(client, record);
    link_t link;
    if (!path || !until)
        return wsag_errorf(WSAG_ERR_INVALID, "a link needs a file and an end");
    WSAG_TRY(make_link(&link, client, &(wsag_end_t){agreement, path}, until));
    return wsag_reply_record(record, &link, fields);
}

/* Whole days, so that an offer that is repeated holds the same link. */
static wsag_error_t *link_end(apr_time_t *until, const char *deadline)
{
    apr_time_t end = apr_time_now(), given = 0;
    if (deadline && *deadline)
        WSAG_TRY(*deadline == 'P' ? wsag_duration_parse(&given, deadline)
                                  : wsag_time_parse(&given, deadline));
    end = deadline && *deadline == 'P' ? end + given : WSAG_MAX(end, given);
    *until = (end / WSAG_DAY + 2) * WSAG_DAY;
    return NULL;
}

static apr_time_t last_linked_deadline(void)
{
    return (apr_time_now() / WSAG_DAY - 2) * WSAG_DAY + WSAG_LONGEST_LINK;
}

static const char *as_path(const char *name, apr_pool_t *pool)
{
    return wsag_is_url(name) ? apr_pstrcat(pool, "./", name, NULL) : name;
}

static wsag_error_t *is_sandbox(bool *answer, char **id, const wsag_form_t *form,
                                const char *agreement)
{
    wsag_record_t *found;
    WSAG_TRY(wsag_agreements_watch(&found, form->client, agreement, 0, 0));
    *answer = wsag_same(wsag_record_text(found, "kind"), "sandbox");
    *id = apr_pstrdup(form->pool, wsag_record_text(found, "id"));
    wsag_record_free(found);
    return NULL;
}

/* A transfer has one workspace. It runs in its source's if it can, and else fetches by a link. */
static wsag_error_t *find_source(const char **sandbox, bool *by_link,
                                 wsag_transfer_options_t *transfer, const wsag_form_t *form)
{
    char *id;
    bool shared;
    WSAG_TRY(is_sandbox(&shared, &id, form, transfer->source.agreement));
    transfer->source.agreement = id;
    *by_link = !shared || transfer->target.agreement || !wsag_is_url(transfer->target.place);
    if (!*by_link)
        *sandbox = id;
    return NULL;
}

/* Once the deadline is known, since a link has to last until then. One also tells the size. */
static wsag_error_t *reach_source(const char **sender, wsag_transfer_options_t *transfer,
                                  bool by_link, const wsag_form_t *form)
{
    wsag_end_t *source = &transfer->source;
    const char *deadline = transfer->booking.deadline;
    apr_time_t until;
    link_t link;
    if (!deadline)
        deadline = wsag_xml_text(wsag_form_find(form, WSAG_NS_TERMS, "Deadline"), form->pool);
    WSAG_TRY(link_end(&until, by_link ? deadline : NULL));
    WSAG_TRY(make_link(&link, form->client, source, wsag_time_format(until, form->pool)));
    if (!transfer->size && !link.size)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "%s has no file '%.200s' yet; give its size",
                           source->agreement, source->place);
    transfer->size = transfer->size ? transfer->size : WSAG_MAX(*link.size, 1);
    source->place = by_link ? link.url : as_path(source->place, form->pool);
    *sender = by_link ? link.sender : NULL;
    return NULL;
}

static wsag_error_t *enter(wsag_enclosure_t *period, int64_t *rate, const wsag_form_t *form,
                           const char *agreement, const char *kind)
{
    wsag_record_t *outer;
    if (!agreement)
        return NULL;
    WSAG_TRY(wsag_enclosure_narrow(period, &outer, form, agreement, kind));
    /* A co-allocation's bandwidth is the sum of its parts'. */
    if (!*rate && wsag_record_count(outer, "parts") <= 1)
        *rate = wsag_enclosure_amount(outer, WSAG_RESOURCE_BANDWIDTH);
    return NULL;
}

static wsag_error_t *fit(wsag_transfer_options_t *transfer, const wsag_form_t *form,
                         const char *sandbox, bool by_link)
{
    wsag_booking_options_t *booking = &transfer->booking;
    wsag_enclosure_t period = {0, WSAG_NEVER};
    WSAG_TRY(enter(&period, &transfer->rate, form, transfer->over, "reservation"));
    if (transfer->over && !transfer->rate)
        return wsag_errorf(WSAG_ERR_NO_CAPACITY,
                           "the reservation %s has no bandwidth; if it has parts, give the rate",
                           transfer->over);
    /* The site does not know of that reservation until the binding comes. */
    if (transfer->over && !booking->start)
        booking->start = wsag_time_format(period.start, form->pool);
    WSAG_TRY(enter(&period, &transfer->rate, form, booking->reservation, "reservation"));
    WSAG_TRY(enter(&period, &transfer->rate, form, sandbox, "sandbox"));
    if (!booking->deadline && period.end != WSAG_NEVER)
        booking->deadline = wsag_time_format(
            by_link ? WSAG_MIN(period.end, last_linked_deadline()) : period.end, form->pool);
    return booking->deadline ? NULL
                             : wsag_draft_move_deadline(&booking->deadline, form->offer,
                                                        booking->start, 0, 0, form->pool);
}

static wsag_error_t *fill_term(const wsag_form_t *form, const wsag_transfer_options_t *transfer)
{
    static const char *const order[] = {"Source", "Target", "Size", "Rate", "Bound"};
    const wsag_end_t *target = &transfer->target;
    xmlNode *term;
    WSAG_TRY(wsag_form_place(&term, form, WSAG_NS_TERMS, "Transfer", "a transfer"));
    WSAG_TRY(wsag_call_check_text(transfer->source.place, "the source", form->pool));
    WSAG_TRY(wsag_call_check_text(target->place, "the target", form->pool));
    wsag_draft_set(term, order, "Source", transfer->source.place);
    wsag_draft_set(term, order, "Target",
                   target->agreement ? as_path(target->place, form->pool) : target->place);
    wsag_draft_set(term, order, "Size", apr_off_t_toa(form->pool, transfer->size));
    if (transfer->rate)
        wsag_draft_set(term, order, "Rate", apr_off_t_toa(form->pool, transfer->rate));
    if (transfer->over)
        wsag_draft_set(term, order, "Bound", "true");
    return NULL;
}

static wsag_error_t *fill(const wsag_form_t *form, wsag_transfer_options_t *transfer)
{
    static const char *const order[] = {"Name"};
    const wsag_booking_options_t *booking = &transfer->booking;
    const char *sandbox = transfer->target.agreement, *sender = NULL;
    bool by_link = false;
    if (!transfer->source.place || !transfer->target.place)
        return wsag_errorf(WSAG_ERR_INVALID, "a transfer needs a source and a target");
    if (transfer->source.agreement)
        WSAG_TRY(find_source(&sandbox, &by_link, transfer, form));
    WSAG_TRY(fit(transfer, form, sandbox, by_link));
    if (transfer->source.agreement)
        WSAG_TRY(reach_source(&sender, transfer, by_link, form));
    if (transfer->size <= 0 || transfer->rate < 0)
        return wsag_errorf(WSAG_ERR_INVALID, "a transfer needs a size, and no negative rate");
    WSAG_TRY(fill_term(form, transfer));
    if (booking->name)
        wsag_draft_set(form->offer, order, "Name", booking->name);
    if (booking->length)
        WSAG_TRY(wsag_form_set_time(
            form, "Duration", wsag_duration_format(booking->length * WSAG_SECOND, form->pool)));
    WSAG_TRY(wsag_form_relate(form, "DependsOn", sandbox));
    WSAG_TRY(wsag_form_fill(form, booking));
    xmlNode *supply = wsag_form_find(form, WSAG_NS_TERMS, "Supply");
    if (supply && sender && *sender && !booking->reservation && !transfer->over)
        xmlNewTextChild(supply, supply->ns, BAD_CAST "Sender", BAD_CAST sender);
    return NULL;
}

/* The binding ends with the transfer, and so gives the rest of the reservation back. */
static wsag_error_t *bind_slot(wsag_client_t *client, const wsag_record_t *job,
                               const wsag_transfer_options_t *transfer,
                               const wsag_offer_options_t *offering)
{
    const char *id = wsag_record_text(job, "id");
    char agreement_id[128];
    apr_snprintf(agreement_id, sizeof agreement_id, "bandwidth-of-%s", id);
    wsag_offer_options_t options = {.agreement_id = agreement_id,
                                    .signer_file = offering ? offering->signer_file : NULL,
                                    .signer_key_file = offering ? offering->signer_key_file : NULL};
    wsag_booking_options_t booking = {
        .amounts = (wsag_amount_t[]){{WSAG_RESOURCE_BANDWIDTH, transfer->rate}, {0}},
        .start = wsag_record_text(job, "start"),
        .earliest = true,
        .reservation = transfer->over};
    wsag_record_t *binding;
    WSAG_TRY(wsag_client_bind(&binding, client, id, 0, &booking, &options));
    wsag_record_free(binding);
    return NULL;
}

static wsag_error_t *bind_bandwidth(wsag_client_t *client, const char *id,
                                    const wsag_transfer_options_t *transfer,
                                    const wsag_offer_options_t *offering)
{
    wsag_record_t *job;
    WSAG_TRY(wsag_client_describe(&job, client, id));
    wsag_error_t *err =
        wsag_record_text(job, "ended") ? NULL : bind_slot(client, job, transfer, offering);
    wsag_record_free(job);
    if (err)
        wsag_error_clear(wsag_client_terminate(client, id, "its bandwidth could not be bound"));
    return wsag_error_wrapf(err, "cannot bind the bandwidth");
}

wsag_error_t *wsag_client_transfer(wsag_record_t **created, wsag_client_t *client,
                                   const wsag_transfer_options_t *given,
                                   const wsag_offer_options_t *options)
{
    wsag_transfer_options_t transfer = *given;
    wsag_form_t form;
    WSAG_TRY(wsag_form_begin(&form, created, client, &transfer.booking, "transfer"));
    if (transfer.over && options && options->hold)
        return wsag_errorf(WSAG_ERR_INVALID, "nothing can be bound to a transfer that is held");
    WSAG_TRY(fill(&form, &transfer));
    WSAG_TRY(wsag_draft_send(created, client, form.offer, NULL, options));
    wsag_error_t *err =
        transfer.over ? bind_bandwidth(client, wsag_record_text(*created, "id"), &transfer, options)
                      : NULL;
    if (err) {
        wsag_record_free(*created);
        *created = NULL;
    }
    return err;
}
