/* Calls on templates, users and the site as a whole. */
#include "client/offer.h"
#include "client/record.h"
#include "client/wsag_records.h"

struct document {
    char *xml;
};

static const wsag_field_t document_fields[] = {WSAG_FIELD("xml", document, xml), {0}};

static wsag_client_call_t begin(wsag_client_t *client, wsag_record_t **record, wsag_repeat_t repeat)
{
    wsag_connection_begin(client, record);
    return (wsag_client_call_t){.client = client, .service = "Administration", .repeat = repeat};
}

wsag_error_t *wsag_client_import(wsag_record_t **imported, wsag_client_t *client, const char *owner,
                                 const char *xml, size_t size, const char *origin)
{
    static const wsag_field_t fields[] = {WSAG_FIELD("id", _site__ImportAgreementResponse, Id),
                                          {0}};
    wsag_client_call_t call = begin(client, imported, WSAG_REPEATABLE);
    struct site__FileType file;
    WSAG_TRY(wsag_call_check_text(owner, "the owner", client->scratch_pool));
    WSAG_TRY(
        wsag_call_enclose(&file, xml, size, origin ? origin : "agreement", client->scratch_pool));
    struct _site__ImportAgreement request = {(char *)owner, &file};
    struct _site__ImportAgreementResponse reply;
    WSAG_TRY(WSAG_CALL(&call, ImportAgreement, &request, &reply));
    return wsag_reply_record(imported, &reply, fields);
}

wsag_error_t *wsag_client_add_template(wsag_record_t **added, wsag_client_t *client,
                                       const char *xml, size_t size, const char *origin)
{
    wsag_client_call_t call = begin(client, added, WSAG_REPEATABLE);
    struct site__FileType file;
    WSAG_TRY(
        wsag_call_enclose(&file, xml, size, origin ? origin : "template", client->scratch_pool));
    struct _site__AddTemplate request = {SOAP_UNION__site__union_AddTemplate_File, {.File = &file}};
    struct _site__AddTemplateResponse reply;
    WSAG_TRY(WSAG_CALL(&call, AddTemplate, &request, &reply));
    return wsag_reply_record(added, &reply, wsag_reply_AddTemplate);
}

wsag_error_t *wsag_client_restore_template(bool *changed, wsag_client_t *client,
                                           const wsag_template_version_t *version, const char *xml,
                                           size_t size, const char *origin)
{
    wsag_client_call_t call = begin(client, NULL, WSAG_REPEATABLE);
    const char *const texts[] = {version->name, version->template_id, version->added,
                                 version->added_by, version->retired};
    for (size_t i = 0; i < WSAG_COUNT(texts); i++)
        WSAG_TRY(wsag_call_check_text(texts[i], "the version", client->scratch_pool));
    struct site__TemplateInfoType info = {(char *)version->name,     (char *)version->template_id,
                                          version->version,          (char *)version->added,
                                          (char *)version->added_by, (char *)version->retired};
    struct site__FileType file;
    WSAG_TRY(
        wsag_call_enclose(&file, xml, size, origin ? origin : "template", client->scratch_pool));
    struct _site__RestoreTemplate request = {&info, &file};
    struct _site__RestoreTemplateResponse reply;
    WSAG_TRY(WSAG_CALL(&call, RestoreTemplate, &request, &reply));
    *changed = reply.Changed;
    return NULL;
}

wsag_error_t *wsag_client_get_schemas(wsag_client_t *client,
                                      void (*visit)(void *context, const char *name,
                                                    const char *bytes, size_t size),
                                      void *context)
{
    wsag_client_call_t call = begin(client, NULL, WSAG_REPEATABLE);
    struct _site__GetSchemas request;
    struct _site__GetSchemasResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetSchemas, &request, &reply));
    for (int i = 0; i < reply.__sizeFile; i++) {
        const struct site__FileType *file = &reply.File[i];
        if (!file->Name || !file->Content.__ptr)
            return wsag_errorf(WSAG_ERR_MALFORMED, "the site sent a schema with no name or text");
        visit(context, file->Name, (const char *)file->Content.__ptr, (size_t)file->Content.__size);
    }
    return NULL;
}

wsag_error_t *wsag_client_list_templates(wsag_record_t **list, wsag_client_t *client,
                                         bool all_versions)
{
    wsag_client_call_t call = begin(client, list, WSAG_REPEATABLE);
    struct _site__ListTemplates request = {&(enum xsd__boolean){all_versions}};
    struct _site__ListTemplatesResponse reply;
    WSAG_TRY(WSAG_CALL(&call, ListTemplates, &request, &reply));
    return wsag_reply_record(list, &reply, wsag_reply_ListTemplates);
}

static wsag_error_t *record_document(wsag_record_t **found, xmlNode *template, apr_pool_t *pool)
{
    wsag_text_t *xml = wsag_text_make(4096, pool);
    wsag_xml_write(xml, template);
    return wsag_reply_record(found, &(struct document){xml->data}, document_fields);
}

wsag_error_t *wsag_client_get_template(wsag_record_t **found, wsag_client_t *client,
                                       const char *name, int version)
{
    apr_pool_t *pool = wsag_connection_begin(client, found);
    xmlNode *template;
    WSAG_TRY(wsag_draft_template(&template, client, name, version));
    return record_document(found, template, pool);
}

static wsag_error_t *add_parameter(apr_array_header_t *parameters, const char *setting)
{
    size_t size = strcspn(setting, "=");
    WSAG_TRY(wsag_call_check_text(setting, "a setting", parameters->pool));
    if (!size || !setting[size])
        return wsag_errorf(WSAG_ERR_INVALID, "'%.60s' is not a setting like ITEM=VALUE", setting);
    APR_ARRAY_PUSH(parameters, struct site__ParameterType) = (struct site__ParameterType){
        apr_pstrmemdup(parameters->pool, setting, size), (char *)setting + size + 1};
    return NULL;
}

wsag_error_t *wsag_client_make_template(wsag_record_t **found, wsag_client_t *client,
                                        const char *name, const char *const *settings)
{
    apr_pool_t *pool = wsag_connection_begin(client, found);
    apr_array_header_t *parameters = apr_array_make(pool, 4, sizeof(struct site__ParameterType));
    WSAG_TRY(wsag_call_check_text(name, "the template's name", pool));
    for (; settings && *settings; settings++)
        WSAG_TRY(add_parameter(parameters, *settings));
    wsag_client_call_t call = {
        .client = client, .service = "AgreementFactory", .repeat = WSAG_REPEATABLE};
    struct _site__MakeTemplate request = {(char *)name, parameters->nelts,
                                          (struct site__ParameterType *)parameters->elts};
    struct _site__MakeTemplateResponse reply;
    xmlNode *template;
    WSAG_TRY(WSAG_CALL(&call, MakeTemplate, &request, &reply));
    WSAG_TRY(wsag_draft_take_template(&template, client));
    return record_document(found, template, pool);
}

wsag_error_t *wsag_client_retire_template(wsag_client_t *client, const char *name)
{
    wsag_client_call_t call = begin(client, NULL, WSAG_ONCE);
    WSAG_TRY(wsag_call_check_text(name, "the template's name", client->scratch_pool));
    struct _site__RetireTemplate request = {(char *)name};
    struct _site__RetireTemplateResponse reply;
    return WSAG_CALL(&call, RetireTemplate, &request, &reply);
}

wsag_error_t *wsag_client_add_user(wsag_record_t **credential, wsag_client_t *client,
                                   const char *name, bool administrator, const char *certificate,
                                   const char *expires)
{
    wsag_client_call_t call = begin(client, credential, WSAG_ONCE);
    WSAG_TRY(wsag_call_check_text(name, "the user's name", client->scratch_pool));
    WSAG_TRY(wsag_call_check_text(certificate, "the certificate", client->scratch_pool));
    WSAG_TRY(wsag_call_check_text(expires, "the expiry", client->scratch_pool));
    struct _site__AddUser request = {(char *)name, &(enum xsd__boolean){administrator},
                                     (char *)certificate, (char *)expires};
    struct _site__AddUserResponse reply;
    WSAG_TRY(WSAG_CALL(&call, AddUser, &request, &reply));
    return wsag_reply_record(credential, &reply, wsag_reply_AddUser);
}

wsag_error_t *wsag_client_reset_token(wsag_record_t **credential, wsag_client_t *client,
                                      const char *name, const char *expires)
{
    wsag_client_call_t call = begin(client, credential, WSAG_ONCE);
    WSAG_TRY(wsag_call_check_text(name, "the user's name", client->scratch_pool));
    WSAG_TRY(wsag_call_check_text(expires, "the expiry", client->scratch_pool));
    struct _site__ResetToken request = {(char *)name, (char *)expires};
    struct _site__ResetTokenResponse reply;
    WSAG_TRY(WSAG_CALL(&call, ResetToken, &request, &reply));
    return wsag_reply_record(credential, &reply, wsag_reply_ResetToken);
}

wsag_error_t *wsag_client_revoke_user(wsag_client_t *client, const char *name)
{
    wsag_client_call_t call = begin(client, NULL, WSAG_REPEATABLE);
    WSAG_TRY(wsag_call_check_text(name, "the user's name", client->scratch_pool));
    struct _site__RevokeUser request = {(char *)name};
    struct _site__RevokeUserResponse reply;
    return WSAG_CALL(&call, RevokeUser, &request, &reply);
}

wsag_error_t *wsag_client_list_users(wsag_record_t **list, wsag_client_t *client)
{
    wsag_client_call_t call = begin(client, list, WSAG_REPEATABLE);
    struct _site__ListUsers request;
    struct _site__ListUsersResponse reply;
    WSAG_TRY(WSAG_CALL(&call, ListUsers, &request, &reply));
    return wsag_reply_record(list, &reply, wsag_reply_ListUsers);
}

wsag_error_t *wsag_client_whoami(wsag_record_t **user, wsag_client_t *client)
{
    wsag_client_call_t call = begin(client, user, WSAG_REPEATABLE);
    struct _site__WhoAmI request;
    struct _site__WhoAmIResponse reply;
    WSAG_TRY(WSAG_CALL(&call, WhoAmI, &request, &reply));
    return wsag_reply_record(user, &reply, wsag_reply_WhoAmI);
}

wsag_error_t *wsag_client_audit(wsag_record_t **report, wsag_client_t *client)
{
    static const wsag_field_t fields[] = {
        WSAG_FIELD("agreements", _site__AuditResponse, Agreements),
        WSAG_LIST("findings", _site__AuditResponse, Finding, NULL),
        {0},
    };
    wsag_client_call_t call = begin(client, report, WSAG_REPEATABLE);
    struct _site__Audit request;
    struct _site__AuditResponse reply;
    WSAG_TRY(WSAG_CALL(&call, Audit, &request, &reply));
    return wsag_reply_record(report, &reply, fields);
}

wsag_error_t *wsag_client_trail(wsag_record_t **page, wsag_client_t *client,
                                const wsag_trail_options_t *options)
{
    static const wsag_field_t act_fields[] = {
        WSAG_FIELD("number", site__ActType, Number),
        WSAG_FIELD("at", site__ActType, At),
        WSAG_FIELD("actor", site__ActType, Actor),
        WSAG_FIELD("interface", site__ActType, Interface),
        WSAG_FIELD("operation", site__ActType, Operation),
        WSAG_FIELD("details", site__ActType, Details),
        {0},
    };
    static const wsag_field_t fields[] = {
        WSAG_LIST("acts", _site__GetTrailResponse, Act, act_fields),
        WSAG_FIELD("next_cursor", _site__GetTrailResponse, NextCursor),
        {0},
    };
    apr_pool_t *pool = wsag_connection_begin(client, page);
    WSAG_TRY(wsag_call_check_text(options->actor, "the actor", pool));
    WSAG_TRY(wsag_call_check_text(options->operation, "the operation", pool));
    WSAG_TRY(wsag_call_check_text(options->about, "the text to look for", pool));
    struct _site__GetTrail request = {.Actor = (char *)options->actor,
                                      .Operation = (char *)options->operation,
                                      .About = (char *)options->about,
                                      .From = (char *)options->from,
                                      .Until = (char *)options->until,
                                      .Cursor = options->cursor ? (LONG64 *)&options->cursor : NULL,
                                      .Limit = options->limit ? (int *)&options->limit : NULL};
    wsag_client_call_t call = {
        .client = client, .service = "Administration", .repeat = WSAG_REPEATABLE};
    struct _site__GetTrailResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetTrail, &request, &reply));
    return wsag_reply_record(page, &reply, fields);
}
