/* Usage Records and the site's GLUE description. */
#include "base/grid.h"
#include "client/ids.h"
#include "client/record.h"
#include "client/wsag_grid.h"

struct page {
    char *xml;
    LONG64 *next_cursor;
};

static wsag_error_t *record_page(wsag_record_t **record, const wsag_client_t *client,
                                 const char *namespace, const char *name, LONG64 *next_cursor)
{
    static const wsag_field_t fields[] = {
        WSAG_FIELD("xml", page, xml), WSAG_FIELD("next_cursor", page, next_cursor), {0}};
    xmlNode *response;
    WSAG_TRY(wsag_call_reply(&response, client));
    xmlNode *document = wsag_xml_child(response, namespace, name);
    if (!document)
        return wsag_errorf(WSAG_ERR_MALFORMED, "the site's reply holds no %s", name);
    /* Cut off, it does not inherit the envelope's namespaces when it is written. */
    xmlNode *copy = xmlDocCopyNode(document, response->doc, 1);
    wsag_text_t *xml = wsag_text_make(4096, client->scratch_pool);
    wsag_xml_write(xml, copy);
    xmlFreeNode(copy);
    return wsag_reply_record(record, &(struct page){xml->data, next_cursor}, fields);
}

wsag_error_t *wsag_client_usage_records(wsag_record_t **page, wsag_client_t *client,
                                        const wsag_usage_options_t *options)
{
    WSAG_TRY(
        wsag_call_check_text(options->owner, "the owner", wsag_connection_begin(client, page)));
    struct _site__GetUsageRecords request = {
        .Owner = (char *)options->owner,
        .From = (char *)options->from,
        .Until = (char *)options->until,
        .Cursor = options->cursor ? (LONG64 *)&options->cursor : NULL,
        .Limit = options->limit ? (int *)&options->limit : NULL};
    if (options->agreement)
        WSAG_TRY(wsag_id_resolve(&request.Job, client, options->agreement));
    wsag_client_call_t call = {
        .client = client, .service = "Administration", .repeat = WSAG_REPEATABLE};
    struct _site__GetUsageRecordsResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetUsageRecords, &request, &reply));
    return record_page(page, client, WSAG_NS_USAGE, "UsageRecords", reply.NextCursor);
}

wsag_error_t *wsag_client_glue(wsag_record_t **description, wsag_client_t *client)
{
    wsag_connection_begin(client, description);
    wsag_client_call_t call = {
        .client = client, .service = "Administration", .repeat = WSAG_REPEATABLE};
    struct _site__GetGlue request;
    struct _site__GetGlueResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetGlue, &request, &reply));
    return record_page(description, client, WSAG_NS_GLUE, "GLUE2", NULL);
}
