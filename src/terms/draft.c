#include "terms/draft.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/xml_lines.h"

xmlNode *wsag_draft_find(const xmlNode *node, const char *namespace, const char *name)
{
    WSAG_XML_EACH_CHILD (child, node) {
        xmlNode *found =
            wsag_xml_is(child, namespace, name) ? child : wsag_draft_find(child, namespace, name);
        if (found)
            return found;
    }
    return NULL;
}

static bool may_precede(const xmlNode *node, const char *const *order, const char *name)
{
    while (!wsag_same(*order, name) && !wsag_same(*order, (const char *)node->name))
        order++;
    return wsag_xml_is(node, wsag_xml_namespace(node->parent), *order);
}

xmlNode *wsag_draft_add(xmlNode *parent, const char *const *order, const char *name,
                        const char *text)
{
    xmlNode *added = xmlNewDocRawNode(parent->doc, parent->ns, BAD_CAST name, BAD_CAST text);
    xmlNode *before = xmlLastElementChild(parent);
    while (before && !may_precede(before, order, name))
        before = xmlPreviousElementSibling(before);
    if (before)
        return xmlAddNextSibling(before, added);
    return parent->children ? xmlAddPrevSibling(parent->children, added)
                            : xmlAddChild(parent, added);
}

void wsag_draft_remove(xmlNode *parent, const char *name)
{
    for (xmlNode *child; (child = wsag_xml_child(parent, wsag_xml_namespace(parent), name));) {
        xmlUnlinkNode(child);
        xmlFreeNode(child);
    }
}

xmlNode *wsag_draft_set(xmlNode *parent, const char *const *order, const char *name,
                        const char *text)
{
    wsag_draft_remove(parent, name);
    return wsag_draft_add(parent, order, name, text);
}

void wsag_draft_from_template(xmlNode *template, const char *name)
{
    static const char *const context_order[] = {"AgreementInitiator", "AgreementResponder",
                                                "ServiceProvider",    "ExpirationTime",
                                                "TemplateId",         "TemplateName"};
    xmlNodeSetName(template, BAD_CAST "AgreementOffer");
    xmlRemoveProp(xmlHasNsProp(template, BAD_CAST "TemplateId", BAD_CAST WSAG_NS_WSAG));
    xmlRemoveProp(xmlHasNsProp(template, BAD_CAST "AgreementId", BAD_CAST WSAG_NS_WSAG));
    wsag_draft_remove(template, "CreationConstraints");
    xmlNode *context = wsag_xml_child(template, WSAG_NS_WSAG, "Context");
    if (name && context && !wsag_xml_child(context, WSAG_NS_WSAG, "TemplateName"))
        wsag_draft_add(context, context_order, "TemplateName", name);
}

/* The attribute is qualified, so it needs a prefix even where the namespace is the default one. */
void wsag_draft_set_id(xmlNode *offer, const char *id, apr_pool_t *pool)
{
    xmlNs *namespace = offer->ns;
    for (int i = 1; !namespace || !namespace->prefix; i++)
    namespace = xmlNewNs(offer, BAD_CAST WSAG_NS_WSAG, BAD_CAST apr_psprintf(pool, "ws%d", i));
    xmlSetNsProp(offer, namespace, BAD_CAST "AgreementId", BAD_CAST id);
}

wsag_error_t *wsag_moment_after(const char **later, const char *moment, apr_interval_time_t length,
                                apr_pool_t *pool)
{
    apr_time_t from = 0;
    bool relative = !moment || *moment == 'P';
    if (moment)
        WSAG_TRY(relative ? wsag_duration_parse(&from, moment) : wsag_time_parse(&from, moment));
    *later = relative ? wsag_duration_format(from + length, pool)
                      : wsag_time_format(from + length, pool);
    return NULL;
}

wsag_error_t *wsag_draft_relocate(wsag_error_t *err, const wsag_sent_t *sent, const char *origin,
                                  apr_pool_t *pool)
{
    xmlDoc *parsed = NULL;
    if (err && origin)
        wsag_error_clear(wsag_xml_parse(&parsed, sent->text->data, sent->text->size, origin, pool));
    if (!err || (origin && !parsed))
        return err;
    size_t size = strlen(sent->place);
    wsag_text_t *message = wsag_text_make(strlen(err->message), pool);
    for (char *rest = err->message, *reason; (reason = strsep(&rest, "\n"));) {
        if (strncmp(reason, sent->place, size) == 0 && reason[size] == ':') {
            long line = strtol(reason + size + 1, &reason, 10) - sent->lines_before;
            reason += strspn(reason, ": ");
            line = origin
                       ? wsag_xml_original_line(sent->original, xmlDocGetRootElement(parsed), line)
                       : 0;
            if (line > 0)
                wsag_text_addf(message, "%s:%ld: ", origin, line);
        }
        wsag_text_addf(message, "%s%s", reason, rest ? "\n" : "");
    }
    wsag_error_t *relocated = wsag_errorf(err->code, "%s", message->data);
    wsag_error_clear(err);
    return relocated;
}
