/* A user who negotiates for one round, and takes what the site calls Acceptable. */
#include "negotiation/negotiation.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/offers.h"

typedef struct talk_t {
    const char *id;
    known_t *known;
    const char *answers;    /* all of them, as they were first given */
    const char *acceptable; /* the first such; or NULL */
} talk_t;

typedef struct word_t {
    offering_t offering;
    talk_t *talk;
} word_t;

static talk_t *talk_of(const request_t *request)
{
    return ((word_t *)request)->talk;
}

static wsag_error_t *send_opening(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    talk_t *talk = talk_of(request);
    wsag_negotiation_t negotiation = {.supersedes = talk->known->wish->supersedes,
                                      .context = "<context/>",
                                      .ends = fibers_now() + WSAG_MINUTE};
    WSAG_TRY(wsag_negotiation_open(&negotiation, core, request->user, pool));
    talk->id = talk->id ? talk->id : apr_pstrdup(test_pool, negotiation.id);
    return NULL;
}

static const wsag_negotiation_t *stored(const request_t *request, apr_pool_t *pool)
{
    wsag_negotiation_t *negotiation;
    REQUIRE_OK(
        wsag_store_negotiation(&negotiation, model_db(&provider), talk_of(request)->id, 0, pool));
    return negotiation;
}

static xmlNode *parse(const char *text, apr_pool_t *pool)
{
    xmlDoc *document;
    REQUIRE_OK(wsag_xml_parse(&document, text, strlen(text), "counter-offer", pool));
    return xmlDocGetRootElement(document);
}

static void take_answers(talk_t *talk, const apr_array_header_t *answers, apr_pool_t *pool)
{
    const char *all = apr_array_pstrcat(pool, answers, '\n');
    REQUIRE(!talk->answers || wsag_same(all, talk->answers),
            "an offer that is sent again in negotiation %s gets other answers", talk->id);
    talk->answers = apr_pstrdup(test_pool, all);
    for (int i = 0; i < answers->nelts && !talk->acceptable; i++) {
        const char *answer = APR_ARRAY_IDX(answers, i, const char *);
        wsag_heading_t heading;
        REQUIRE_OK(wsag_heading_read(&heading, parse(answer, pool), pool));
        if (heading.state == WSAG_OFFER_ACCEPTABLE)
            talk->acceptable = apr_pstrdup(test_pool, answer);
    }
}

static wsag_error_t *send_offer(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    talk_t *talk = talk_of(request);
    wsag_negotiator_t negotiator = {core, .schemas = schemas};
    REQUIRE_OK(wsag_site_strategy(&negotiator.strategy, core->config, NULL, pool));
    const wsag_heading_t heading = {"first", "1", WSAG_NEVER, .state = WSAG_OFFER_SOLICITED};
    xmlDoc *offer = wsag_offer_for_negotiation(offer_write(talk->known, pool), &heading, pool);
    const wsag_round_t round = {request->user, talk->id, (xmlNode *)offer, true};
    apr_array_header_t *answers;
    wsag_db_t *db;
    WSAG_TRY(request_snapshot(&db, core, pool));
    WSAG_TRY(wsag_negotiate(&answers, &negotiator, db, &round, pool));
    take_answers(talk, answers, pool);
    return NULL;
}

static bool has_round(const request_t *request, apr_pool_t *pool)
{
    const wsag_negotiation_t *negotiation = stored(request, pool);
    return negotiation && negotiation->rounds;
}

static wsag_error_t *send_acceptance(request_t *request, wsag_core_t *core, apr_pool_t *pool)
{
    const talk_t *talk = talk_of(request);
    xmlDoc *document = wsag_offer_for_agreement(parse(talk->acceptable, pool), pool);
    wsag_xml_set_attribute(xmlDocGetRootElement(document), WSAG_NS_WSAG, "AgreementId",
                           talk->known->wish->name, pool);
    return offer_send(talk->known, wish_offer(*talk->known->wish, document), talk->id, core, pool);
}

known_t *offer_after_negotiation(wish_t wish)
{
    talk_t *talk = REQUEST(talk_t, .known = offer_prepare(wish));
    const char *id = talk->known->id;
    word_t *opening = REQUEST(
        word_t, {.request = {"open a negotiation", id, wish.owner, .send = send_opening}}, talk);
    word_t *round = REQUEST(
        word_t,
        {.request = {"negotiate", id, wish.owner, .send = send_offer, has_round, has_round}}, talk);
    if (!request_make(&opening->offering.request) || !request_make(&round->offering.request) ||
        !tally("Acceptable counter-offer", talk->acceptable))
        return NULL;
    talk->known->is_reshaped = true;
    const char *name = wish.supersedes ? "negotiated change" : "negotiated offer";
    return offer_make(
        &REQUEST(word_t, {{name, .send = send_acceptance}, talk->known}, talk)->offering);
}
