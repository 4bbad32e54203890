#include "tests/simulation/letters.h"

#include "agreement/access.h"
#include "agreement/messenger.h"
#include "tests/simulation/cast.h"
#include "tests/simulation/model.h"
#include "tests/simulation/request.h"
#include "tests/unit/chem.h"

typedef struct post_t {
    call_t call;
    wsag_mail_t mail;
    apr_pool_t *pool;
    bool has_arrived;
} post_t;

static wsag_error_t *hand_in(call_t *call)
{
    post_t *post = (post_t *)call;
    site_t *addressee = post->mail.from_manager ? &provider : manager;
    if (!addressee->serving)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "%s is down", addressee->name);
    site_enter(addressee);
    post->has_arrived = true;
    wsag_error_t *err = chem_hand_in(&addressee->core, &post->mail, post->pool);
    REQUIRE(!err || err->code == WSAG_ERR_UNAVAILABLE, "letters are refused: %s", err->message);
    if (!err && addressee->crashed)
        err = wsag_errorf(WSAG_ERR_UNAVAILABLE, "%s has crashed", addressee->name);
    site_leave(addressee);
    return err;
}

static void stray(void *argument)
{
    post_t *post = argument;
    fiber_sleep(test_between(0, 30 * WSAG_SECOND));
    wsag_error_t *err = hand_in(&post->call);
    journal_step(STEP_EFFECT, "old letters arrive: %s", err ? err->message : "done");
    wsag_error_clear(err);
}

static const char *summary(const apr_array_header_t *letters, apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(80, pool);
    WSAG_EACH (const wsag_letter_t, letter, letters)
        wsag_text_addf(text, "%s %s; ", wsag_msg_names[letter->message], letter->agreement);
    return text->data;
}

wsag_error_t *letters_send(wsag_delivery_t *delivery)
{
    post_t post = {{delivery->to_manager ? &provider : manager, TO_OUTSIDE, "SEND",
                    summary(delivery->letters, delivery->pool), .perform = hand_in},
                   {&chem_peer, CHEM, !delivery->to_manager, delivery->letters, NULL},
                   .pool = wsag_pool_create(delivery->pool)};
    wsag_error_t *err = fate_call(&post.call);
    const bool strays = post.call.fate && one_in(2);
    if (strays)
        requests_spawn(stray, REQUEST(post_t, .mail = chem_keep(post.mail),
                                      .pool = wsag_pool_create(test_pool)));
    delivery->undelivered = !post.has_arrived && !strays;
    delivery->answers = post.mail.answers;
    return err;
}

static wsag_membership_t compare_member(const wsag_user_t *member)
{
    const apr_array_header_t *permits = chem_permits(model_db(manager));
    wsag_money_t used = 0;
    EACH_KNOWN (known, &provider) {
        if (!known->is_stored || !wsag_same(known->now.owner, member->name))
            continue;
        const wsag_permit_t *permit = chem_permit(permits, known->id);
        const char *theirs = permit ? wsag_stage_state(permit->stage) : "uncontracted";
        const char *ours = wsag_stage_state(wsag_agreement_stage(&known->now));
        REQUIRE(wsag_same(theirs, ours), "%s is %s, but the manager has it as %s", known->id, ours,
                theirs);
        used += known->now.balance;
    }
    const wsag_membership_t membership = chem_member(model_db(manager), member->name);
    REQUIRE(membership.money.used == used, "the manager has another sum for %s", member->name);
    return membership;
}

void letters_compare(void)
{
    wsag_db_t *db = model_db(&provider);
    const wsag_membership_t one = compare_member(&carol), other = compare_member(&dave);
    REQUIRE(one.money.used + other.money.used == chem_balance(db, "EUR").used &&
                one.cpu.used + other.cpu.used == chem_balance(db, WSAG_SERIAL_SECONDS).used +
                                                     chem_balance(db, WSAG_PARALLEL_SECONDS).used,
            "the members have not used what their group has");
}
