#include "tests/simulation/offers.h"

#include "negotiation/negotiation.h"
#include "signing/deed.h"
#include "store/signers.h"
#include "tests/simulation/cast.h"

known_t *offer_prepare(wish_t wish)
{
    wish.name = apr_psprintf(test_pool, "offer-%d", model_all(&provider)->nelts);
    const char *owner =
        wish.proposal ? model_known(&provider, wish.supersedes)->now.owner : wish.owner->name;
    known_t *known = model_known(&provider, wsag_agreement_id_of(owner, wish.name, test_pool));
    known->wish = apr_pmemdup(test_pool, &wish, sizeof wish);
    return known;
}

xmlDoc *offer_write(const known_t *known, apr_pool_t *pool)
{
    if (known->wish->kind != WSAG_KIND_SERVICE)
        return wish_write(*known->wish, pool);
    xmlDoc *document = cast_probed_template(pool);
    accept_defaults(document);
    wsag_xml_set_attribute(xmlDocGetRootElement(document), WSAG_NS_WSAG, "AgreementId",
                           known->wish->name, pool);
    return document;
}

static wsag_error_t *hold(const wsag_offer_t *offer, const char *negotiation, wsag_core_t *core,
                          apr_pool_t *pool)
{
    wsag_db_t *db;
    wsag_quote_t *quote;
    WSAG_TRY(wsag_store_begin_reading(&db, core->store));
    wsag_error_t *err = wsag_core_quote(&quote, core, db, offer, pool);
    if (!err && negotiation)
        err = wsag_negotiation_vouch(core, db, negotiation, offer, quote);
    wsag_store_end_reading(core->store, db);
    WSAG_TRY(err);
    wsag_latch_t latch = WSAG_LATCH;
    wsag_core_hold(core, quote, wsag_latch_open, &latch);
    return wsag_latch_wait(&latch);
}

wsag_error_t *offer_send(known_t *known, wsag_offer_t offer, const char *negotiation,
                         wsag_core_t *core, apr_pool_t *pool)
{
    const bool is_retry = known->acknowledged;
    wsag_error_t *err = hold(&offer, negotiation, core, pool);
    REQUIRE(!is_retry || !err || err->code == WSAG_ERR_UNAVAILABLE || known->now.destroyed,
            "a retry does not get agreement %s: %s", known->id, err->message);
    known->acknowledged |= !err;
    return err;
}

static bool is_stored(const request_t *request, WSAG_UNUSED apr_pool_t *pool)
{
    return ((offering_t *)request)->known->is_stored;
}

static bool is_as_asked(const request_t *request, apr_pool_t *pool)
{
    const known_t *known = ((offering_t *)request)->known;
    const char *deed = NULL;
    if (known->is_stored && known->now.is_signed)
        REQUIRE_OK(wsag_store_deed(&deed, model_db(&provider), known->now.key, pool));
    return known->is_stored && (known->now.observed || known->wish->hold || known->wish->pending) &&
           (!known->now.is_signed || !known->now.observed || strstr(deed, "Decision"));
}

known_t *offer_make(offering_t *offering)
{
    const wish_t *wish = offering->known->wish;
    request_t *request = &offering->request;
    request->user = wish->owner;
    request->about = apr_psprintf(
        test_pool, "%s (%ld CPUs for %ld s in %ld-%ld, hold %ld, claim %s, replacing %s)",
        offering->known->id, wish->cpus, wish->length, wish->start, wish->deadline, wish->hold,
        wish->claim ? wish->claim : "-", wish->supersedes ? wish->supersedes : "-");
    request->is_done = request->is_done ? request->is_done : is_as_asked;
    request->has_trace = is_stored;
    return request_make(request) ? offering->known : NULL;
}

static wsag_error_t *send_plainly(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    known_t *known = ((offering_t *)request)->known;
    wsag_offer_t offer = wish_offer(*known->wish, offer_write(known, pool));
    offer.acceptance_address = known->wish->pending ? "initiator" : NULL;
    return offer_send(known, offer, NULL, core, pool);
}

known_t *offer_plainly(const char *name, wish_t wish)
{
    return offer_make(REQUEST(offering_t, {name, .send = send_plainly}, offer_prepare(wish)));
}

static wsag_error_t *send_signed(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    known_t *known = ((offering_t *)request)->known;
    wsag_offer_t offer = wish_offer(*known->wish, offer_write(known, pool));
    wsag_keypair_t keypair;
    X509 *theirs;
    const char *text, *deed;
    REQUIRE_OK(wsag_x509_read(&theirs, seal.certificate, "seal", pool));
    REQUIRE_OK(wsag_x509_read(&keypair.certificate, signet.certificate, "signet", pool));
    REQUIRE_OK(wsag_key_read(&keypair.key, keypair.certificate, signet.key, "signet", pool));
    REQUIRE_OK(wsag_xml_store_form(&text, offer.document, pool));
    const wsag_parties_t parties = {alice.name, wsag_x509_fingerprint(theirs, pool), NULL};
    REQUIRE_OK(wsag_deed_sign(&deed, text, &parties, &keypair, pool));
    offer.deed = wsag_base64_encode(deed, strlen(deed), pool);
    return offer_send(known, offer, NULL, core, pool);
}

known_t *offer_signed(wish_t wish)
{
    wish.owner = &alice;
    return offer_make(
        REQUEST(offering_t, {"signed offer", .send = send_signed}, offer_prepare(wish)));
}
