/* AgreementFactory and PendingAgreementFactory. */
#include "gen/serving/soapStub.h"
#include "negotiation/negotiation.h"
#include "soap/acceptance.h"
#include "soap/negotiation.h"
#include "soap/reports.h"
#include "soap/wire.h"

enum {
    USUAL_PAGE = 100,
    LARGEST_PAGE = 1000
};

static wsag_error_t *read_hold(wsag_offer_t *offer, const xmlNode *hold, apr_pool_t *pool)
{
    if (offer->synchronous)
        return wsag_xml_errorf(WSAG_ERR_UNSUPPORTED, hold,
                               "only CreatePendingAgreement takes a Hold");
    WSAG_TRY(wsag_xml_locate(wsag_duration_parse(&offer->hold, wsag_xml_text(hold, pool)), hold));
    return offer->hold ? NULL : wsag_xml_errorf(WSAG_ERR_INVALID, hold, "the Hold is zero");
}

static wsag_error_t *read_deed(wsag_offer_t *offer, const xmlNode *deed, apr_pool_t *pool)
{
    if (offer->deed)
        return wsag_xml_errorf(WSAG_ERR_SIGNATURE, deed, "an offer is Signed only once");
    offer->deed = wsag_xml_text(deed, pool);
    return NULL;
}

static bool is_repeated(const wsag_offer_t *offer, const xmlNode *extension)
{
    return (offer->hold && wsag_xml_is(extension, WSAG_NS_SITE, "Hold")) ||
           (offer->supersedes && wsag_xml_is(extension, WSAG_NS_SITE, "Supersedes")) ||
           (offer->proposal && wsag_xml_is(extension, WSAG_NS_SITE, "Proposal"));
}

/* A foreign element directly in the input is critical. */
static wsag_error_t *read_extensions(wsag_offer_t *offer, const xmlNode *input, apr_pool_t *pool)
{
    WSAG_XML_EACH_CHILD (child, input) {
        if (is_repeated(offer, child))
            return wsag_xml_errorf(WSAG_ERR_INVALID, child, "an offer has only one %s",
                                   child->name);
        if (wsag_xml_is(child, WSAG_NS_SITE, "Hold"))
            WSAG_TRY(read_hold(offer, child, pool));
        else if (wsag_xml_is(child, WSAG_NS_SITE, "Signed"))
            WSAG_TRY(read_deed(offer, child, pool));
        else if (wsag_xml_is(child, WSAG_NS_SITE, "Supersedes"))
            offer->supersedes = wsag_agreement_id_in(wsag_xml_text(child, pool), pool);
        else if (wsag_xml_is(child, WSAG_NS_SITE, "Proposal"))
            offer->proposal = wsag_xml_text(child, pool);
        else if (!wsag_same(wsag_xml_namespace(child), WSAG_NS_WSAG) &&
                 !wsag_is_negotiation_extension(child))
            return wsag_refuse_extension(child);
    }
    return NULL;
}

static void hold(wsag_call_t *call)
{
    wsag_core_hold(call->core, call->kept, wsag_call_wake, call);
}

wsag_error_t *wsag_call_make_agreement(wsag_call_t *call, const wsag_offer_t *offer)
{
    wsag_db_t *db;
    wsag_quote_t *quoted;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_core_quote(&quoted, call->core, db, offer, call->pool));
    call->kept = quoted;
    call->wait = hold;
    return NULL;
}

wsag_error_t *wsag_call_take_offer(wsag_call_t *call, bool synchronous)
{
    xmlNode *input = call->envelope.payload;

    wsag_offer_t offer = {.owner = call->user, .document = input->doc, .synchronous = synchronous};
    WSAG_TRY(read_extensions(&offer, input, call->pool));
    if (wsag_has_negotiation_extension(input) && wsag_call_defer(call, SIZE_MAX))
        return NULL;
    const char *negotiation;
    WSAG_TRY(wsag_negotiation_extension_read(&negotiation, &offer, input, call->pool));
    const xmlNode *acceptance = wsag_xml_child(input, WSAG_NS_WSAG, "AgreementAcceptanceEPR");
    if (acceptance)
        WSAG_TRY(wsag_acceptance_read(&offer, acceptance, call->envelope.version,
                                      call->core->config, call->pool));
    wsag_xml_make_root(wsag_xml_child(input, WSAG_NS_WSAG, "AgreementOffer"), call->pool);
    WSAG_TRY(wsag_call_make_agreement(call, &offer));
    return negotiation
               ? wsag_negotiation_vouch(call->core, call->db, negotiation, &offer, call->kept)
               : NULL;
}

static wsag_error_t *create(struct wsa__EndpointReferenceType **created, wsag_call_t *call,
                            bool synchronous)
{
    if (!call->waited)
        return wsag_call_take_offer(call, synchronous);
    *created = WSAG_NEW(call->pool, struct wsa__EndpointReferenceType);
    (*created)->Address =
        WSAG_OUT(wsag_agreement_address(call->site, wsag_quote_id(call->kept), call->pool));
    return NULL;
}

WSAG_UNBOUND_HANDLER(CreateAgreement, struct wsag__CreateAgreementInputType,
                     wsag__CreateAgreementOutputType, "wsag:CreateAgreementResponse")
{
    return create(&out->CreatedAgreementEPR, call, true);
}

WSAG_UNBOUND_HANDLER(CreatePendingAgreement, struct wsag__CreatePendingAgreementInputType,
                     wsag__CreatePendingAgreementOutputType, "wsag:CreatePendingAgreementResponse")
{
    return create(&out->CreatedAgreementEPR, call, false);
}

static wsag_error_t *read_filter(wsag_filter_t *filter, const struct _site__ListAgreements *in,
                                 apr_pool_t *pool)
{
    *filter = (wsag_filter_t){
        .owner = in->Owner,
        .template = in->Template,
        .id_prefix = in->IdPrefix,
        .agreement_id = in->AgreementId,
        .before_key = in->Cursor ? *in->Cursor : 0,
        .limit = in->Limit ? *in->Limit : USUAL_PAGE,
    };
    if (filter->limit < 1 || filter->limit > LARGEST_PAGE)
        return wsag_errorf(WSAG_ERR_INVALID, "the Limit must be from 1 to %d", LARGEST_PAGE);
    WSAG_TRY(wsag_read_time(&filter->from, "From", in->From));
    WSAG_TRY(wsag_read_time(&filter->until, "Until", in->Until));
    for (int i = 0; i < in->__sizeState; i++) {
        int state = wsag_state_named(WSAG_MACHINE_AGREEMENT, in->State[i]);
        if (state < 0)
            return wsag_errorf(WSAG_ERR_INVALID, "'%s' is not a state", in->State[i]);
        filter->states |= 1U << state;
    }
    if (in->Kind) {
        int kind = wsag_name_index(in->Kind, wsag_kind_names, WSAG_KIND_COUNT);
        if (kind < 0)
            return wsag_errorf(WSAG_ERR_INVALID, "'%s' is not a kind of agreement",
                               wsag_printable(in->Kind, 80, pool));
        filter->kinds = 1U << kind;
    }
    return NULL;
}

/* Letter case does not matter in a user's name. */
static wsag_error_t *spell_owner(wsag_filter_t *filter, wsag_db_t *db, apr_pool_t *pool)
{
    wsag_user_t *owner = NULL;
    if (filter->owner)
        WSAG_TRY(wsag_store_user(&owner, db, filter->owner, pool));
    if (owner)
        filter->owner = owner->name;
    return NULL;
}

WSAG_HANDLER(ListAgreements, struct _site__ListAgreements, struct _site__ListAgreementsResponse)
{
    wsag_filter_t filter;
    wsag_db_t *db;
    apr_array_header_t *agreements;
    WSAG_TRY(read_filter(&filter, in, call->pool));
    int page = filter.limit++; /* one more tells whether there is a next page */
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(spell_owner(&filter, db, call->pool));
    WSAG_TRY(wsag_core_list(&agreements, db, call->user, filter, call->pool));
    if (agreements->nelts > page)
        out->NextCursor = &APR_ARRAY_IDX(agreements, page - 1, wsag_agreement_t).key;
    out->__sizeAgreement = WSAG_MIN(agreements->nelts, page);
    out->Agreement = apr_palloc(call->pool, out->__sizeAgreement * sizeof *out->Agreement);
    for (int i = 0; i < out->__sizeAgreement; i++)
        WSAG_TRY(wsag_report_summary(&out->Agreement[i], call, db,
                                     &APR_ARRAY_IDX(agreements, i, wsag_agreement_t)));
    return NULL;
}
