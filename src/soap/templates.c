/* The documents that an administrator keeps: templates, their schemas, and imported agreements. */
#include "base/file.h"
#include "soap/reports.h"
#include "soap/wire.h"
#include "store/trail.h"

static wsag_error_t *parse_file(xmlDoc **document, const struct site__FileType *file,
                                apr_pool_t *pool)
{
    return wsag_xml_parse(document, file->Content.__ptr ? (char *)file->Content.__ptr : "",
                          (size_t)file->Content.__size, wsag_printable(file->Name, 200, pool),
                          pool);
}

WSAG_HANDLER(AddTemplate, struct _site__AddTemplate, struct _site__AddTemplateResponse)
{
    xmlNode *element = wsag_xml_child(call->envelope.payload, WSAG_NS_WSAG, "Template");
    xmlDoc *document = element ? element->doc : NULL;
    if (element)
        wsag_xml_make_root(element, call->pool);
    else
        WSAG_TRY(parse_file(&document, in->union_AddTemplate.File, call->pool));
    wsag_publication_t publication = {
        .version = {.added = call->core->clock(), .added_by = call->user->name}};
    WSAG_TRY(wsag_repository_add(&publication, call->core->repository, document, call->pool));
    out->Template = WSAG_NEW(call->pool, struct site__TemplateInfoType);
    *out->Template = wsag_report_template(&publication.version, call->pool);
    out->Changed = publication.changed;
    return NULL;
}

static wsag_error_t *import(wsag_call_t *call, const struct _site__ImportAgreement *in)
{
    wsag_offer_t offer = {.importer = call->user->name};
    WSAG_TRY(parse_file(&offer.document, in->File, call->pool));
    xmlNode *root = xmlDocGetRootElement(offer.document);
    WSAG_TRY(wsag_xml_expect(root, WSAG_NS_WSAG, "AgreementOffer"));
    WSAG_TRY(wsag_schemas_validate(call->front->schemas, root, call->pool));
    wsag_store_intend(NULL); /* the act is the hold, for which the call then waits */
    WSAG_TRY(wsag_core_prepare_import(&offer, call->core, call->pool));

    wsag_db_t *db;
    wsag_user_t *owner;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_store_user(&owner, db, wsag_trim(in->Owner, call->pool), call->pool));
    if (!owner)
        return wsag_errorf(WSAG_ERR_NOT_FOUND, "there is no user '%s'",
                           wsag_printable(in->Owner, 100, call->pool));
    offer.owner = owner;
    return wsag_call_make_agreement(call, &offer);
}

WSAG_HANDLER(ImportAgreement, struct _site__ImportAgreement, struct _site__ImportAgreementResponse)
{
    if (!call->waited)
        return import(call, in);
    out->Id = WSAG_OUT(wsag_quote_id(call->kept));
    return NULL;
}

WSAG_HANDLER(ListTemplates, struct _site__ListTemplates, struct _site__ListTemplatesResponse)
{
    wsag_db_t *db;
    apr_array_header_t *versions;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_store_templates(&versions, db, in->AllVersions && *in->AllVersions, call->pool));
    out->Template = apr_palloc(call->pool, versions->nelts * sizeof *out->Template);
    for (int i = 0; i < versions->nelts; i++)
        out->Template[out->__sizeTemplate++] =
            wsag_report_template(&APR_ARRAY_IDX(versions, i, wsag_version_t), call->pool);
    return NULL;
}

WSAG_HANDLER(GetTemplate, struct _site__GetTemplate, struct _site__GetTemplateResponse)
{
    wsag_db_t *db;
    wsag_version_t *version;
    const char *text;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(
        wsag_repository_find(&version, db, in->Name, in->Version ? *in->Version : 0, call->pool));
    WSAG_TRY(wsag_store_template_text(&text, db, version->key, call->pool));
    out->__any = WSAG_OUT(text);
    return NULL;
}

WSAG_HANDLER(RetireTemplate, struct _site__RetireTemplate, struct _site__RetireTemplateResponse)
{
    return wsag_repository_retire(call->core->repository, in->Name, call->core->clock(),
                                  call->pool);
}

WSAG_HANDLER(RestoreTemplate, struct _site__RestoreTemplate, struct _site__RestoreTemplateResponse)
{
    const struct site__TemplateInfoType *info = in->Template;
    wsag_publication_t publication = {.version = {.name = info->Name,
                                                  .version = info->Version,
                                                  .template_id = info->TemplateId,
                                                  .added_by = info->AddedBy}};
    xmlDoc *document;
    WSAG_TRY(wsag_time_parse(&publication.version.added, info->Added));
    if (info->Retired)
        WSAG_TRY(wsag_time_parse(&publication.version.retired, info->Retired));
    WSAG_TRY(parse_file(&document, in->File, call->pool));
    WSAG_TRY(wsag_repository_restore(&publication, call->core->repository, document,
                                     call->core->clock(), call->pool));
    out->Changed = publication.changed;
    return NULL;
}

WSAG_HANDLER(GetSchemas, struct _site__GetSchemas, struct _site__GetSchemasResponse)
{
    apr_array_header_t *paths = apr_array_make(call->pool, 4, sizeof(const char *));
    WSAG_TRY(wsag_schemas_list(paths, WSAG_SCHEMA_FOLDER));
    out->File = apr_palloc(call->pool, paths->nelts * sizeof *out->File);
    for (const char **path; (path = apr_array_pop(paths));) {
        wsag_text_t *content;
        WSAG_TRY(wsag_file_read(&content, *path, WSAG_XML_MAX_BYTES, call->pool));
        out->File[out->__sizeFile++] = (struct site__FileType){
            strrchr(*path, '/') + 1,
            {.__ptr = (unsigned char *)content->data, .__size = (int)content->size}};
    }
    return NULL;
}
