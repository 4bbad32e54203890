#include "auction/announcement.h"

#define FORM "{ss ss ss ss ss ss ss ss ss ss ss si sb}"

static wsag_error_t *check(const wsag_announcement_t *announcement)
{
    const wsag_auction_rules_t *rules = &announcement->rules;
    if (!rules->mechanism->sealed || rules->mechanism->bundles)
        return wsag_errorf(WSAG_ERR_INVALID, "a verifiable auction is first-price or second-price");
    WSAG_TRY(wsag_rules_check(rules));
    if (!rules->deposit)
        return wsag_errorf(WSAG_ERR_INVALID, "a verifiable auction needs a deposit, which a bidder "
                                             "who does not reveal forfeits");
    if (announcement->reveal_by <= rules->closes)
        return wsag_errorf(WSAG_ERR_INVALID, "bidders need time to reveal after the close");
    return NULL;
}

wsag_error_t *wsag_announcement_write(wsag_announcement_t *announcement, apr_pool_t *pool)
{
    const wsag_auction_rules_t *rules = &announcement->rules;
    WSAG_TRY(check(announcement));
    // clang-format off
    json_t *json = json_pack(FORM,
        "auction", announcement->auction,
        "owner", announcement->owner,
        "subject", announcement->subject,
        "currency", announcement->currency,
        "mechanism", rules->mechanism->name,
        "direction", wsag_direction_names[rules->direction],
        "opens", wsag_time_format(rules->opens, pool),
        "closes", wsag_time_format(rules->closes, pool),
        "reveal_by", wsag_time_format(announcement->reveal_by, pool),
        "reserve", wsag_money_format(rules->reserve, pool),
        "deposit", wsag_money_format(rules->deposit, pool),
        "winners", rules->winners,
        "all_or_none", rules->all_or_none);
    // clang-format on
    if (!json)
        return wsag_errorf(WSAG_ERR_INVALID, "an announcement's text must be UTF-8");
    announcement->json = wsag_json_keep(json, pool);
    announcement->digest = wsag_says_digest(json, pool);
    return NULL;
}

static wsag_error_t *read_members(wsag_announcement_t *announcement, json_t *json)
{
    wsag_auction_rules_t *rules = &announcement->rules;
    const char *mechanism, *direction, *opens, *closes, *reveal_by, *reserve, *deposit;
    int all_or_none, side;
    WSAG_TRY(wsag_says_unpack(json, FORM, "auction", &announcement->auction, "owner",
                              &announcement->owner, "subject", &announcement->subject, "currency",
                              &announcement->currency, "mechanism", &mechanism, "direction",
                              &direction, "opens", &opens, "closes", &closes, "reveal_by",
                              &reveal_by, "reserve", &reserve, "deposit", &deposit, "winners",
                              &rules->winners, "all_or_none", &all_or_none));
    WSAG_TRY(wsag_mechanism_named(&rules->mechanism, mechanism));
    WSAG_TRY(wsag_word_parse(&side, direction, wsag_direction_names));
    rules->direction = (wsag_direction_t)side;
    rules->all_or_none = all_or_none;
    WSAG_TRY(wsag_time_parse(&rules->opens, opens));
    WSAG_TRY(wsag_time_parse(&rules->closes, closes));
    WSAG_TRY(wsag_time_parse(&announcement->reveal_by, reveal_by));
    WSAG_TRY(wsag_money_parse(&rules->reserve, reserve));
    return wsag_money_parse(&rules->deposit, deposit);
}

wsag_error_t *wsag_announcement_read(wsag_announcement_t *announcement, json_t *json,
                                     apr_pool_t *pool)
{
    *announcement = (wsag_announcement_t){0};
    wsag_error_t *err = read_members(announcement, json);
    if (!err)
        err = wsag_announcement_write(announcement, pool);
    /* So that it means one thing to every reader: 2^32 + 1 winners is not one, say. */
    if (!err && !json_equal(json, announcement->json))
        err = wsag_errorf(WSAG_ERR_INVALID, "a value is not in its standard form");
    return wsag_error_wrapf(err, "the announcement");
}

wsag_error_t *wsag_announcement_parse(wsag_announcement_t *announcement, const char *text,
                                      apr_pool_t *pool)
{
    json_t *json;
    WSAG_TRY(wsag_error_wrapf(wsag_says_parse(&json, text ? text : "", pool), "the announcement"));
    return wsag_announcement_read(announcement, json, pool);
}

wsag_error_t *wsag_announcement_admit(const wsag_announcement_t *announcement, wsag_money_t amount,
                                      apr_pool_t *scratch_pool)
{
    const wsag_auction_rules_t *rules = &announcement->rules;
    return wsag_rules_admit(&(wsag_bid_t){.amount = amount}, &(wsag_auction_standing_t){0},
                            &(wsag_stake_t){0}, rules, rules->opens, scratch_pool);
}
