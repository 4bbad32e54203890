/* The catalogue of resources. */
#include "client/call.h"
#include "client/record.h"
#include "client/wsag_alliance.h"

enum {
    BATCH = 1000
};

static wsag_error_t *write_entry(struct site__CatalogueEntryType *entry,
                                 const wsag_resource_t *resource, apr_pool_t *pool)
{
    if (!resource->name)
        return wsag_errorf(WSAG_ERR_INVALID, "a resource has no name");
    *entry = (struct site__CatalogueEntryType){
        .Name = (char *)resource->name,
        .Template = (char *)(resource->template_name ? resource->template_name : "batch"),
        .Cpus = resource->cpus,
        .Memory = resource->memory,
        .Model = (char *)resource->model,
        .Speed = resource->speed ? (LONG64 *)&resource->speed : NULL,
        .Cost = (char *)resource->cost,
        .Application = (char **)resource->applications,
    };
    WSAG_TRY(wsag_call_check_text(entry->Name, "a resource's name", pool));
    WSAG_TRY(wsag_call_check_text(entry->Template, "a template's name", pool));
    WSAG_TRY(wsag_call_check_text(entry->Model, "a model", pool));
    WSAG_TRY(wsag_call_check_text(entry->Cost, "a cost", pool));
    return wsag_call_check_list(&entry->__sizeApplication, resource->applications, "an application",
                                pool);
}

wsag_error_t *wsag_client_catalogue_add(wsag_client_t *client, const wsag_resource_t *resources,
                                        size_t count)
{
    apr_pool_t *pool = wsag_connection_begin(client, NULL);
    struct site__CatalogueEntryType *entries = apr_palloc(pool, count * sizeof *entries);
    for (size_t i = 0; i < count; i++)
        WSAG_TRY(write_entry(&entries[i], &resources[i], pool));
    for (size_t done = 0; done < count; done += BATCH) {
        wsag_client_call_t call = {
            .client = client, .service = "Administration", .repeat = WSAG_REPEATABLE};
        struct _site__AddToCatalogue request = {(int)WSAG_MIN(count - done, BATCH), entries + done};
        struct _site__AddToCatalogueResponse reply;
        wsag_error_t *err = WSAG_CALL(&call, AddToCatalogue, &request, &reply);
        WSAG_TRY(done ? wsag_error_wrapf(err, "only the first %zu were added", done) : err);
    }
    return NULL;
}

wsag_error_t *wsag_client_catalogue_remove(wsag_client_t *client, const char *name)
{
    WSAG_TRY(wsag_call_check_text(name, "the name", wsag_connection_begin(client, NULL)));
    wsag_client_call_t call = {.client = client, .service = "Administration"};
    struct _site__RemoveFromCatalogue request = {(char *)name};
    struct _site__RemoveFromCatalogueResponse reply;
    return WSAG_CALL(&call, RemoveFromCatalogue, &request, &reply);
}

wsag_error_t *wsag_client_catalogue(wsag_record_t **page, wsag_client_t *client, const char *cursor)
{
    static const wsag_field_t entry_fields[] = {
        WSAG_FIELD("name", site__CatalogueEntryType, Name),
        WSAG_FIELD("template", site__CatalogueEntryType, Template),
        WSAG_FIELD("cpus", site__CatalogueEntryType, Cpus),
        WSAG_FIELD("memory", site__CatalogueEntryType, Memory),
        WSAG_FIELD("model", site__CatalogueEntryType, Model),
        WSAG_FIELD("speed", site__CatalogueEntryType, Speed),
        WSAG_FIELD("cost", site__CatalogueEntryType, Cost),
        WSAG_LIST("applications", site__CatalogueEntryType, Application, NULL),
        {0},
    };
    static const wsag_field_t fields[] = {
        WSAG_LIST("resources", _site__ListCatalogueResponse, Resource, entry_fields),
        WSAG_FIELD("next_cursor", _site__ListCatalogueResponse, NextCursor),
        {0},
    };
    WSAG_TRY(wsag_call_check_text(cursor, "the cursor", wsag_connection_begin(client, page)));
    wsag_client_call_t call = {.client = client, .service = "Alliance", .repeat = WSAG_REPEATABLE};
    struct _site__ListCatalogue request = {(char *)cursor};
    struct _site__ListCatalogueResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, ListCatalogue, &request, &reply));
    return wsag_reply_record(page, &reply, fields);
}
