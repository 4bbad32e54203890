#include "jobs/slurm/helper.h"

#include "base/text.h"
#include "jobs/requests.h"
#include "jobs/slurm/booking.h"
#include "jobs/slurm/load.h"
#include "jobs/slurm/queue.h"

static void add_finding(wsag_text_t *answer, int kind, const char *name, const wsag_load_t *load)
{
    wsag_survey_entry_t finding;
    memset(&finding, 0, sizeof finding); /* its padding too, which the front will see */
    finding.kind = kind;
    apr_cpystrn(finding.name, name, sizeof finding.name);
    if (load) {
        finding.amount = load->demand.amount;
        finding.start = load->start;
        finding.end = load->end;
    }
    wsag_text_add_bytes(answer, (const char *)&finding, sizeof finding);
}

static wsag_error_t *survey(wsag_text_t *answer, const wsag_slurm_site_t *site, apr_pool_t *pool)
{
    wsag_snapshot_t snapshot;
    wsag_survey_t found;
    WSAG_TRY(wsag_snapshot_take(&snapshot, site, pool));
    wsag_snapshot_survey(&found, &snapshot, site, pool);
    wsag_text_add_bytes(answer, (const char *)&snapshot.cluster.bounds, sizeof(wsag_surveyed_t));
    for (int i = 0; i < found.load->nelts; i++) {
        const wsag_load_t *load = &APR_ARRAY_IDX(found.load, i, wsag_load_t);
        add_finding(answer, WSAG_FOUND_LOAD, load->demand.resource, load);
    }
    for (int i = 0; i < found.bookings->nelts; i++)
        add_finding(answer, WSAG_FOUND_BOOKING, APR_ARRAY_IDX(found.bookings, i, char *), NULL);
    for (int i = 0; i < found.jobs->nelts; i++)
        add_finding(answer, WSAG_FOUND_JOB, APR_ARRAY_IDX(found.jobs, i, char *), NULL);
    return NULL;
}

static wsag_error_t *receive_needs(wsag_needs_t *needs, const wsag_order_t *order, int connection)
{
    if (order->head.piece_size != sizeof *needs || !wsag_receive(connection, needs, sizeof *needs))
        return wsag_errorf(WSAG_ERR_INVALID, "the launcher cannot read the order");
    needs->booking[sizeof needs->booking - 1] = '\0';
    return NULL;
}

static wsag_error_t *obey(wsag_text_t *answer, const wsag_slurm_site_t *site,
                          const wsag_order_t *order, int connection, apr_pool_t *pool)
{
    const char *id = order->fields[WSAG_FIELD_ID];
    wsag_needs_t needs;
    switch (order->head.verb) {
    case WSAG_VERB_CONFIRM:
        WSAG_TRY(receive_needs(&needs, order, connection));
        return wsag_booking_confirm(site, order, &needs, pool);
    case WSAG_VERB_RELEASE:
        return wsag_booking_release(site, id, pool);
    case WSAG_VERB_SUBMIT:
        WSAG_TRY(receive_needs(&needs, order, connection));
        return wsag_queue_submit(site, order, &needs, pool);
    case WSAG_VERB_RETIME:
        return wsag_queue_retime(site, order, pool);
    case WSAG_VERB_CANCEL:
        return wsag_queue_cancel(site, id, pool);
    case WSAG_VERB_COLLECT:
        return *id ? wsag_queue_refresh(site, &id, 1, pool)
                   : wsag_queue_refresh(site, order->arguments, order->head.argument_count, pool);
    case WSAG_VERB_SURVEY:
        return survey(answer, site, pool);
    default:
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "a site on Slurm takes no such order");
    }
}

void wsag_helper_serve(const void *site, const wsag_order_t *order, int connection,
                       apr_pool_t *pool)
{
    wsag_text_t *answer = wsag_text_make(0, pool);
    wsag_reply_send(connection, obey(answer, site, order, connection, pool));
    if (answer->size && wsag_send(connection, &answer->size, sizeof answer->size))
        wsag_send(connection, answer->data, answer->size);
}
