/* Requests that make agreements. Those that return one return NULL after a refusal. */
#ifndef WSAG_SIMULATION_OFFERS_H
#define WSAG_SIMULATION_OFFERS_H

#include "terms/alliance.h"
#include "tests/simulation/model.h"
#include "tests/simulation/request.h"

/** An AgreementId for a wish that has its owner, and what the model will know of it. */
known_t *offer_prepare(wish_t wish);

xmlDoc *offer_write(const known_t *known, apr_pool_t *pool);

/** Hold what is offered, and wait for the answer. `negotiation` has to vouch for it, if set. */
wsag_error_t *offer_send(known_t *known, wsag_offer_t offer, const char *negotiation,
                         wsag_core_t *core, apr_pool_t *pool);

typedef struct offering_t {
    request_t request;
    known_t *known;
} offering_t;

/** Complete a request that begins with an offering_t, and make it. */
known_t *offer_make(offering_t *offering);

/** A pending one has its decision announced. */
known_t *offer_plainly(const char *name, wish_t wish);

/** By alice. */
known_t *offer_signed(wish_t wish);

/** By way of a negotiation, taking the site's first counter-offer that is Acceptable. */
known_t *offer_after_negotiation(wish_t wish);

/** Alliance2's Offer of `count` such parts. Returns the first. */
known_t *offer_deal(wish_t wish, int count);

/** A later message of that requester's, who has heard all that the provider has said by now. */
bool deal_tell(known_t *part, wsag_msg_t message);

#endif
