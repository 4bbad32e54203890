#include "broker/offer.h"

#include "agreement/cap.h"
#include "terms/clauses.h"
#include "terms/draft.h"
#include "terms/schedule.h"

/* Not within another term, where a user may have put a decoy. */
static xmlNode *find_term(const xmlNode *parent, const char *namespace, const char *name)
{
    WSAG_XML_EACH_CHILD (child, parent) {
        xmlNode *found = wsag_same(wsag_xml_namespace(child), WSAG_NS_WSAG)
                             ? find_term(child, namespace, name)
                         : wsag_xml_is(child, namespace, name) ? child
                                                               : NULL;
        if (found)
            return found;
    }
    return NULL;
}

static wsag_error_t *find_place(xmlNode **place, const xmlNode *terms, const char *namespace,
                                const char *name)
{
    *place = find_term(terms, namespace, name);
    if (!*place && wsag_same(namespace, WSAG_NS_JSDL))
        *place = wsag_draft_find(terms, namespace, name);
    return *place ? NULL : wsag_errorf(WSAG_ERR_UNSUPPORTED, "its template has no %s", name);
}

static bool is_rewritten(const xmlNode *content)
{
    return wsag_is_time_term(content) || wsag_xml_is(content, WSAG_NS_TERMS, "Relations");
}

/* Whether the work would be another without it. */
static bool is_essential(const xmlNode *content, const wsag_contract_t *contract)
{
    const char *namespace = wsag_xml_namespace(content);
    if (wsag_xml_is(content, WSAG_NS_TERMS, "Commitment"))
        return contract->reruns > 0;
    if (wsag_same(namespace, WSAG_NS_TERMS))
        return !wsag_xml_is(content, namespace, "Values") &&
               !wsag_xml_is(content, namespace, "Kept");
    return wsag_same(namespace, WSAG_NS_JSDL) || wsag_same(namespace, WSAG_NS_POSIX);
}

static wsag_error_t *copy_work(xmlNode *terms, const wsag_mandate_t *mandate, apr_pool_t *pool)
{
    apr_array_header_t *clauses;
    WSAG_TRY(wsag_clauses_list(&clauses, mandate->offer, pool));
    WSAG_EACH_CLAUSE(clause, clauses)
    {
        const xmlNode *content = clause->content;
        if (clause->kind != WSAG_CLAUSE_DESCRIPTION || !clause->delivered || !content ||
            is_rewritten(content))
            continue;
        xmlNode *place;
        wsag_error_t *lack =
            find_place(&place, terms, wsag_xml_namespace(content), (const char *)content->name);
        if (lack && is_essential(content, mandate->contract))
            return lack;
        wsag_error_clear(lack);
        if (place)
            xmlFreeNode(xmlReplaceNode(place, xmlDocCopyNode((xmlNode *)content, terms->doc, 1)));
    }
    xmlNode *application =
        wsag_xml_child(wsag_xml_child(find_term(terms, WSAG_NS_JSDL, "JobDefinition"), WSAG_NS_JSDL,
                                      "JobDescription"),
                       WSAG_NS_JSDL, "Application");
    if (!application)
        application = terms;
    if (mandate->agreement->kind == WSAG_KIND_JOB &&
        wsag_draft_find(application, WSAG_NS_POSIX, "POSIXApplication"))
        wsag_draft_set_wall_time(
            application, (wsag_cap_wall_time(mandate->agreement) + WSAG_SECOND - 1) / WSAG_SECOND,
            pool);
    return NULL;
}

static wsag_error_t *set_amounts(xmlNode *terms, const apr_array_header_t *demands,
                                 apr_pool_t *pool)
{
    xmlNode *resources;
    WSAG_TRY(find_place(&resources, terms, WSAG_NS_JSDL, "Resources"));
    wsag_draft_clear_amounts(resources, pool);
    for (int i = 0; i < demands->nelts; i++) {
        const wsag_demand_t *demand = &APR_ARRAY_IDX(demands, i, wsag_demand_t);
        wsag_draft_set_amount(resources, demand->resource, demand->amount, pool);
    }
    return NULL;
}

/* A job with no deadline is best-effort or in a reservation, and one would change what it is. */
static apr_time_t deadline_of(const wsag_agreement_t *agreement)
{
    if (agreement->latest_start == WSAG_NEVER ||
        (agreement->kind == WSAG_KIND_JOB && agreement->deadline == WSAG_NEVER))
        return WSAG_NEVER;
    return agreement->kind == WSAG_KIND_JOB ? WSAG_MIN(agreement->deadline, agreement->expires)
                                            : agreement->latest_start + agreement->length;
}

wsag_time_bounds_t wsag_offer_bounds(const wsag_mandate_t *mandate, apr_time_t start)
{
    const wsag_agreement_t *agreement = mandate->agreement;
    return wsag_mandate_is_split(mandate)
               ? (wsag_time_bounds_t){start, start + agreement->length + agreement->margin}
               : (wsag_time_bounds_t){agreement->not_before, deadline_of(agreement)};
}

static wsag_error_t *set_times(xmlNode *terms, const wsag_mandate_t *mandate,
                               const wsag_requirement_t *need, apr_time_t start, apr_pool_t *pool)
{
    apr_interval_time_t length = mandate->agreement->length + mandate->agreement->margin;
    wsag_time_bounds_t bounds = wsag_offer_bounds(mandate, start);
    xmlNode *schedule;
    WSAG_TRY(find_place(&schedule, terms, WSAG_NS_TERMS, "Schedule"));
    wsag_draft_set_time(schedule, "Start", wsag_time_format(bounds.start, pool));
    wsag_draft_set_time(schedule, "Deadline",
                        bounds.deadline == WSAG_NEVER ? NULL
                                                      : wsag_time_format(bounds.deadline, pool));
    if (need->kind != WSAG_KIND_JOB)
        wsag_draft_set_time(schedule, "Duration", wsag_duration_format(length, pool));
    return NULL;
}

/* A supplier would work out another rate and slot from its own, narrower window. */
static void fix_transfer(xmlNode *terms, const wsag_mandate_t *mandate, apr_pool_t *pool)
{
    static const char *const order[] = {"Source", "Target", "Size", "Rate"};
    const wsag_application_t *application = mandate->contract->application;
    if (!application || !application->transfer)
        return;
    wsag_draft_set(find_term(terms, WSAG_NS_TERMS, "Transfer"), order, "Rate",
                   apr_off_t_toa(pool, application->transfer->rate));
    wsag_draft_set_time(find_term(terms, WSAG_NS_TERMS, "Schedule"), "Duration",
                        wsag_duration_format(mandate->contract->length, pool));
}

static wsag_error_t *set_ties(xmlNode *terms, const apr_array_header_t *ties)
{
    for (int i = 0; i < ties->nelts; i++) {
        const wsag_tie_t *tie = &APR_ARRAY_IDX(ties, i, wsag_tie_t);
        xmlNode *relations;
        WSAG_TRY(find_place(&relations, terms, WSAG_NS_TERMS, "Relations"));
        wsag_draft_add_relation(relations, tie->role, tie->part->remote_id);
    }
    return NULL;
}

static wsag_error_t *set_onward_site(xmlNode *terms, const wsag_requirement_t *need)
{
    const char *rest = need->wanted.site ? strchr(need->wanted.site, '/') : NULL;
    if (!rest)
        return NULL;
    xmlNode *supply =
        wsag_xml_child(find_term(terms, WSAG_NS_TERMS, "Relations"), WSAG_NS_TERMS, "Supply");
    if (!supply)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "it is no broker, and so has no '%s'", rest + 1);
    wsag_draft_set(supply, (const char *const[]){"Site"}, "Site", rest + 1);
    return NULL;
}

wsag_error_t *wsag_offer_for_need(const char **text, const wsag_mandate_t *mandate,
                                  const wsag_requirement_t *need, const char *reference,
                                  apr_time_t start, apr_pool_t *pool)
{
    xmlNode *offer = xmlDocGetRootElement(wsag_xml_copy((xmlNode *)need->chosen->template, pool));
    xmlNode *terms = wsag_xml_child(offer, WSAG_NS_WSAG, "Terms");
    wsag_draft_from_template(offer,
                             wsag_xml_text(wsag_xml_child(offer, WSAG_NS_WSAG, "Name"), pool));
    wsag_draft_set_id(offer, reference, pool);
    WSAG_TRY(need->is_main ? copy_work(terms, mandate, pool)
                           : set_amounts(terms, need->wanted.demands, pool));
    WSAG_TRY(set_times(terms, mandate, need, start, pool));
    if (need->is_main) {
        fix_transfer(terms, mandate, pool);
        WSAG_TRY(set_ties(terms, mandate->ties));
    }
    WSAG_TRY(set_onward_site(terms, need));
    wsag_text_t *written = wsag_text_make(4000, pool);
    wsag_xml_write(written, offer);
    *text = written->data;
    return NULL;
}
