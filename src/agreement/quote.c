#include "agreement/quote.h"

#include "agreement/concession.h"
#include "agreement/notary.h"
#include "agreement/scrape.h"
#include "agreement/spec.h"
#include "agreement/succession.h"
#include "agreement/supply.h"
#include "bargain/offers.h"
#include "base/random.h"
#include "terms/supply.h"

enum {
    ID_DIGITS = 16,
    LONGEST_AGREEMENT_ID = 256,
    LONGEST_TITLE = 200
};

/* Derived, so that a retry finds its agreement with no index on the owner's names for them. */
const char *wsag_agreement_id_of(const char *owner, const char *agreement_id, apr_pool_t *pool)
{
    const char *both = apr_pstrcat(pool, owner, " ", agreement_id, NULL);
    char *id = wsag_digest(both, strlen(both), pool);
    id[ID_DIGITS] = '\0';
    return id;
}

/* A quote's MaxPrice follows the prices, so a repeated request may come with another. */
static bool repeats(xmlNode *earlier, const wsag_quote_t *quote)
{
    xmlNode *offer = xmlDocGetRootElement(quote->document);
    if (!quote->deed) {
        offer = xmlDocGetRootElement(wsag_xml_copy(offer, quote->pool));
        wsag_offer_set_max_price(offer, WSAG_NO_BID, quote->pool);
        wsag_offer_set_max_price(earlier, WSAG_NO_BID, quote->pool);
    }
    return wsag_xml_equal(earlier, offer, quote->pool);
}

wsag_error_t *wsag_quote_earlier(wsag_agreement_t **earlier, const wsag_quote_t *quote,
                                 wsag_db_t *db)
{
    WSAG_TRY(wsag_store_agreement(earlier, db, quote->agreement.id, quote->pool));
    if (!*earlier)
        return NULL;
    if ((*earlier)->destroyed)
        return wsag_errorf(WSAG_ERR_CONFLICT, "that AgreementId belongs to a destroyed agreement");
    if (quote->deed && !(*earlier)->is_signed)
        return wsag_errorf(WSAG_ERR_CONFLICT, "you have already used that AgreementId for an offer "
                                              "that was not signed");
    xmlDoc *offer;
    wsag_agreement_t *replaced = NULL;
    WSAG_TRY(wsag_repository_offer(&offer, db, *earlier, quote->pool));
    if ((*earlier)->predecessor)
        WSAG_TRY(wsag_store_agreement_by_key(&replaced, db, (*earlier)->predecessor, quote->pool));
    if (wsag_same((*earlier)->owner, quote->agreement.owner) &&
        wsag_same(replaced ? replaced->id : NULL, quote->supersedes) &&
        repeats(xmlDocGetRootElement(offer), quote))
        return NULL;
    return wsag_errorf(WSAG_ERR_CONFLICT,
                       "you have already used the AgreementId '%s' for a different offer",
                       wsag_printable(quote->agreement.agreement_id, 100, quote->pool));
}

static wsag_error_t *check_policy(const wsag_core_t *core, const wsag_offer_t *offer,
                                  apr_pool_t *pool)
{
    if (offer->synchronous && core->config->manual_decisions && !offer->owner->admin)
        return wsag_errorf(WSAG_ERR_REFUSED, "an administrator decides on each offer here; send it "
                                             "to the PendingAgreementFactory");
    if (offer->hold > core->config->longest_hold && !offer->proposal)
        return wsag_errorf(WSAG_ERR_LIMIT, "a hold may last %s at most",
                           wsag_span_format(core->config->longest_hold, pool));
    const xmlNode *context =
        wsag_xml_child(xmlDocGetRootElement(offer->document), WSAG_NS_WSAG, "Context");
    const xmlNode *provider = wsag_xml_child(context, WSAG_NS_WSAG, "ServiceProvider");
    if (!wsag_same(wsag_xml_text(provider, pool), "AgreementResponder"))
        return wsag_xml_errorf(
            WSAG_ERR_UNSUPPORTED, provider,
            "this site only provides: ServiceProvider must be AgreementResponder");
    return NULL;
}

static const char *shortened(const char *text, apr_pool_t *pool)
{
    return text ? wsag_printable(text, LONGEST_TITLE, pool) : NULL;
}

static void take_terms(wsag_agreement_t *agreement, const wsag_contract_t *contract,
                       apr_pool_t *pool)
{
    agreement->name = shortened(contract->name, pool);
    agreement->title = shortened(contract->title, pool);
    agreement->kind = contract->kind;
    agreement->expires = contract->expires;
    agreement->not_before = contract->not_before;
    agreement->deadline = contract->deadline;
    agreement->length = contract->length;
    agreement->commitment = contract->commitment;
    agreement->notice = contract->commitment == WSAG_GUARANTEED ? 0 : contract->notice;
    agreement->most_reruns = contract->reruns;
    agreement->process = contract->relations.process;
    agreement->currency = contract->currency;
    agreement->price = contract->price;
    agreement->most_cost = contract->most_cost;
    agreement->sampled = contract->sampled;
}

/* What is bought by auction costs what its suppliers bid, so its owner may name any ceiling. */
static wsag_error_t *take_ceiling(wsag_quote_t *quote, wsag_contract_t *contract)
{
    quote->agreement.auctioned = true;
    if (contract->supply->ceiling == WSAG_NO_CEILING)
        return NULL;
    return wsag_contract_reprice(contract, contract->supply->ceiling, quote->pool);
}

static wsag_error_t *consult_adapter(wsag_quote_t *quote, const wsag_core_t *core,
                                     const wsag_contract_t *contract)
{
    wsag_adapter_t *adapter = core->adapter;
    wsag_agreement_t *agreement = &quote->agreement;
    wsag_job_spec_t spec = wsag_spec_of(core, agreement, contract, quote->owner);
    WSAG_TRY(adapter->admit(adapter, &spec));
    if (agreement->kind == WSAG_KIND_BINDING && !adapter->share)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "this site cannot bind resources to a task");
    if (contract->supply && !core->supply)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "only a broker takes a wt:Supply");
    if (agreement->process && adapter->find_process)
        WSAG_TRY(adapter->find_process(&agreement->process_birth, adapter, &spec, quote->pool));
    if (agreement->kind == WSAG_KIND_JOB && !contract->relations.claim)
        agreement->margin = adapter->start_margin;
    agreement->start_lead = adapter->start_lead;
    if (core->supply)
        WSAG_TRY(core->supply->admit(agreement, contract, core->config));
    apr_time_t end = WSAG_MIN(agreement->deadline, agreement->expires);
    agreement->latest_start =
        end == WSAG_NEVER ? WSAG_NEVER : end - agreement->length - agreement->margin;
    return NULL;
}

static wsag_error_t *examine(wsag_quote_t *quote, wsag_core_t *core, wsag_db_t *db,
                             const wsag_offer_t *offer)
{
    apr_pool_t *pool = quote->pool;
    wsag_agreement_t *agreement = &quote->agreement;
    const wsag_compiled_t *compiled;
    wsag_contract_t *contract;
    if (offer->importer) {
        WSAG_TRY(wsag_repository_blank(&compiled, core->repository, db, offer->blank, pool));
    } else {
        WSAG_TRY(wsag_repository_for_offer(&compiled, core->repository, db, offer->document, pool));
        WSAG_TRY(wsag_template_check(compiled->template, offer->document, pool));
        WSAG_TRY(check_policy(core, offer, pool));
    }
    agreement->template = compiled->key;
    if (offer->supersedes)
        WSAG_TRY(wsag_succession_quote(agreement, core, db, offer, pool));
    WSAG_TRY(wsag_contract_read(&contract, compiled->rules, offer->document,
                                wsag_terms_origin(agreement), core->config->default_wall_time,
                                pool));
    if (contract->expires <= agreement->created)
        return wsag_errorf(WSAG_ERR_INVALID, "the ExpirationTime, %s, has passed",
                           wsag_time_format(contract->expires, pool));
    WSAG_TRY(wsag_check_scrapes(contract, core->config, pool));
    if (offer->supersedes)
        WSAG_TRY(wsag_concession_inherit(quote, contract, core, db));
    if (contract->supply && contract->supply->auctioned)
        WSAG_TRY(take_ceiling(quote, contract));
    take_terms(agreement, contract, pool);
    if (contract->kind != WSAG_KIND_SERVICE)
        WSAG_TRY(consult_adapter(quote, core, contract));
    WSAG_TRY(wsag_xml_store_form(&quote->text, offer->document, pool));
    quote->contract = contract;
    quote->needs_signature = compiled->needs_signature;
    return NULL;
}

wsag_error_t *wsag_core_quote(wsag_quote_t **result, wsag_core_t *core, wsag_db_t *db,
                              const wsag_offer_t *sent, apr_pool_t *pool)
{
    wsag_offer_t *offer = apr_pmemdup(pool, sent, sizeof *sent);
    if (offer->proposal)
        WSAG_TRY(wsag_succession_address(offer, db, pool));
    const char *agreement_id = wsag_xml_attribute(xmlDocGetRootElement(offer->document),
                                                  WSAG_NS_WSAG, "AgreementId", pool);
    if (!agreement_id || !*agreement_id)
        agreement_id = wsag_random_hex(16, pool);
    if (strlen(agreement_id) > LONGEST_AGREEMENT_ID)
        return wsag_errorf(WSAG_ERR_LIMIT, "the AgreementId is longer than %d bytes",
                           LONGEST_AGREEMENT_ID);
    wsag_quote_t *quote = *result = WSAG_NEW(pool, wsag_quote_t);
    quote->document = offer->document;
    quote->owner = offer->owner;
    quote->importer = offer->importer;
    quote->supersedes = offer->supersedes;
    quote->proposal = offer->proposal;
    quote->pool = pool;
    quote->agreement = (wsag_agreement_t){
        .id = wsag_agreement_id_of(offer->owner->name, agreement_id, pool),
        .owner = offer->owner->name,
        .agreement_id = agreement_id,
        .created = core->clock(),
        .synchronous = offer->synchronous,
        .hold = offer->hold,
        .proposer = offer->proposal ? sent->owner->name : NULL,
        .acceptance_address = offer->acceptance_address,
        .acceptance_headers = offer->acceptance_headers,
        .acceptance_version = offer->acceptance_version,
        .unannounced = offer->acceptance_address != NULL,
        .exit_code = -1,
    };
    if (offer->deed)
        WSAG_TRY(wsag_notary_examine(quote, core, offer));
    wsag_error_t *refusal = examine(quote, core, db, offer);
    if (!refusal)
        return NULL;

    /* A retry gets its agreement even if its template or its deadline has gone by now. */
    wsag_agreement_t *earlier;
    wsag_error_t *err = wsag_quote_earlier(&earlier, quote, db);
    bool stands = err ? err->code != WSAG_ERR_UNAVAILABLE : !earlier;
    wsag_error_clear(stands ? err : refusal);
    return stands ? refusal : err;
}

/* One with no AgreementId is known by what it says, so that importing it again finds it. */
static wsag_error_t *name_by_content(xmlDoc *document, apr_pool_t *pool)
{
    xmlNode *root = xmlDocGetRootElement(document);
    const char *text, *id = wsag_xml_attribute(root, WSAG_NS_WSAG, "AgreementId", pool);
    if (id && *id)
        return NULL;
    WSAG_TRY(wsag_xml_store_form(&text, document, pool));
    xmlNs *namespace = root->ns;
    for (int i = 1; !namespace || !namespace->prefix; i++)
    namespace = xmlNewNs(root, BAD_CAST WSAG_NS_WSAG, BAD_CAST apr_psprintf(pool, "ws%d", i));
    xmlSetNsProp(
        root, namespace, BAD_CAST "AgreementId",
        BAD_CAST apr_psprintf(pool, "imported-%.32s", wsag_digest(text, strlen(text), pool)));
    return NULL;
}

wsag_error_t *wsag_core_prepare_import(wsag_offer_t *offer, wsag_core_t *core, apr_pool_t *pool)
{
    offer->synchronous = true;
    offer->blank = WSAG_IMPORTED;
    WSAG_TRY(name_by_content(offer->document, pool));
    return wsag_repository_add_blank(core->repository, offer->blank, offer->importer, core->clock(),
                                     pool);
}

const char *wsag_quote_id(const wsag_quote_t *quote)
{
    return quote->agreement.id;
}
