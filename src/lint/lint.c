#include <stdlib.h>

#include <apr_cstr.h>

#include "lint/inquiry.h"
#include "lint/unknowns.h"
#include "terms/compliance/guards.h"
#include "terms/conditions.h"
#include "terms/template.h"

const char *const wsag_finding_names[WSAG_FINDING_KINDS] = {
    [WSAG_FOUND_BROKEN] = "broken",
    [WSAG_FOUND_CONTRADICTION] = "contradiction",
    [WSAG_FOUND_NEVER_APPLIES] = "never-applies",
    [WSAG_FOUND_NEVER_MET] = "never-met",
    [WSAG_FOUND_CONFLICT] = "conflict",
    [WSAG_FOUND_SELECTS_NOTHING] = "selects-nothing",
    [WSAG_FOUND_BAD_DEFAULT] = "bad-default",
    [WSAG_FOUND_ALWAYS_MET] = "always-met",
    [WSAG_FOUND_NOT_MONITORED] = "not-monitored",
    [WSAG_FOUND_UNBOUNDED_PENALTY] = "unbounded-penalty",
    [WSAG_FOUND_OPEN_MONEY] = "open-money",
    [WSAG_FOUND_UNKNOWN] = "unknown",
};

static void note_place(wsag_inquiry_t *inquiry, const wsag_linted_item_t *item, const xmlNode *node)
{
    const char *place = wsag_place(inquiry, node, item->item.location);
    apr_array_header_t *items = (apr_array_header_t *)wsag_items_at(inquiry, place);
    APR_ARRAY_PUSH(items, const wsag_linted_item_t *) = item;
    apr_hash_set(inquiry->items_at, place, APR_HASH_KEY_STRING, items);
}

static wsag_error_t *compile_items(wsag_inquiry_t *inquiry, const xmlNode *constraints)
{
    wsag_xsd_t xsd = {inquiry->declarations, apr_hash_make(inquiry->pool), inquiry->pool};
    WSAG_XML_EACH_CHILD (element, constraints) {
        if (!wsag_xml_is(element, WSAG_NS_WSAG, "Item"))
            continue;
        wsag_linted_item_t *each = apr_array_push(inquiry->items);
        WSAG_TRY(wsag_item_compile(&each->item, element, &xsd, inquiry->survey));
        each->element = element;
        each->type = each->item.shape ? each->item.shape->text : NULL;
    }
    WSAG_EACH (const wsag_linted_item_t, each, inquiry->items) {
        WSAG_EACH (const xmlNode *, node, each->item.defaults)
            note_place(inquiry, each, *node);
        if (!each->item.defaults->nelts)
            note_place(inquiry, each, NULL);
    }
    return NULL;
}

static wsag_error_t *compile(wsag_inquiry_t *inquiry, xmlDoc *document,
                             const wsag_schemas_t *schemas)
{
    apr_pool_t *pool = inquiry->pool;
    xmlNode *root = xmlDocGetRootElement(document);
    const wsag_template_t *template;
    apr_array_header_t *guards;
    WSAG_TRY(inquiry->is_offer ? wsag_schemas_validate(schemas, root, pool)
                               : wsag_template_compile(&template, document, schemas, pool));
    WSAG_TRY(wsag_rules_compile(&inquiry->rules, document, pool));
    WSAG_TRY(wsag_conditions_compile(&inquiry->conditions, document, pool));
    WSAG_TRY(compile_items(inquiry, wsag_xml_child(root, WSAG_NS_WSAG, "CreationConstraints")));
    WSAG_TRY(wsag_guards_compile(&guards, document, pool));
    return wsag_survey_guard(inquiry->survey, guards);
}

/* Each line of an error starts with "ORIGIN:LINE: ", where it has a place. */
static void report_refusal(wsag_inquiry_t *inquiry, const wsag_error_t *err)
{
    const char *origin = apr_pstrcat(inquiry->pool, inquiry->document->URL, ":", NULL);
    const apr_array_header_t *causes = apr_cstr_split(err->message, "\n", true, inquiry->pool);
    WSAG_EACH (char *, cause, causes) {
        char *reason = *cause;
        long line = wsag_line_of(xmlDocGetRootElement(inquiry->document));
        if (apr_cstr_skip_prefix(reason, origin))
            line = strtol(reason + strlen(origin), &reason, 10);
        reason += strspn(reason, ": ");
        APR_ARRAY_PUSH(inquiry->findings, wsag_lint_finding_t) = (wsag_lint_finding_t){
            strstr(reason, "no value can be") == reason ? WSAG_FOUND_CONTRADICTION
                                                        : WSAG_FOUND_BROKEN,
            line, wsag_printable(reason, SIZE_MAX, inquiry->pool), NULL};
    }
}

static int by_line(const void *first, const void *second)
{
    const wsag_lint_finding_t *a = first, *b = second;
    if (a->line != b->line)
        return a->line < b->line ? -1 : 1;
    return a->kind != b->kind ? (int)a->kind - (int)b->kind : strcmp(a->reason, b->reason);
}

static void examine(wsag_inquiry_t *inquiry)
{
    const xmlNode *root = xmlDocGetRootElement(inquiry->document);
    wsag_template_ref_t named = wsag_offer_template(inquiry->document, inquiry->pool);
    if (inquiry->is_offer && !named.name && !named.id)
        wsag_report(inquiry, WSAG_FOUND_BROKEN, wsag_xml_child(root, WSAG_NS_WSAG, "Context"), NULL,
                    "the Context has neither TemplateId nor TemplateName");
    apr_pool_t *solver_pool = wsag_pool_create(inquiry->pool);
    inquiry->logic = wsag_logic_make(inquiry->options->limit, solver_pool);
    inquiry->interpreter = wsag_interpreter_make(inquiry->logic);
    wsag_lint_items(inquiry);
    wsag_lint_logic(inquiry);
    if (!inquiry->is_offer)
        wsag_lint_openings(inquiry);
    wsag_lint_amounts(inquiry);
    apr_pool_destroy(solver_pool);
}

apr_array_header_t *wsag_lint(xmlDoc *document, const wsag_schemas_t *schemas,
                              const wsag_lint_options_t *options, apr_pool_t *pool)
{
    wsag_inquiry_t inquiry = {
        .document = document,
        .is_offer = wsag_xml_is(xmlDocGetRootElement(document), WSAG_NS_WSAG, "AgreementOffer"),
        .options = options,
        .declarations = wsag_schemas_declarations(schemas),
        .items = apr_array_make(pool, 16, sizeof(wsag_linted_item_t)),
        .survey = wsag_survey_make(document, pool),
        .items_at = apr_hash_make(pool),
        .ruled = apr_hash_make(pool),
        .unknowns = apr_hash_make(pool),
        .texts = apr_array_make(pool, 4, sizeof(wsag_text_domain_t)),
        .findings = apr_array_make(pool, 4, sizeof(wsag_lint_finding_t)),
        .reported = apr_hash_make(pool),
        .pool = pool,
    };
    wsag_error_t *err = compile(&inquiry, document, schemas);
    if (err)
        report_refusal(&inquiry, err);
    else
        examine(&inquiry);
    wsag_error_clear(err);
    qsort(inquiry.findings->elts, (size_t)inquiry.findings->nelts, sizeof(wsag_lint_finding_t),
          by_line);
    return inquiry.findings;
}
