/* Three lines: what one buyer wants, what another does, and what a seller has. The first is also
 * read as the name of a node. */
#include "matching/name.h"
#include "matching/proposal.h"
#include "tests/fuzz/fuzz.h"

static const wsag_proposal_t *proposal_of(const char *text)
{
    const wsag_proposal_t *proposal;
    return ACCEPTS(wsag_proposal_parse(&proposal, text, fuzz_pool)) ? proposal : NULL;
}

static const wsag_proposal_t *joined(const char *left, const char *word, const char *right)
{
    return proposal_of(apr_psprintf(fuzz_pool, "(%s) %s (%s)", left, word, right));
}

static void read_name(const char *text)
{
    const char *name;
    if (!ACCEPTS(wsag_name_parse(&name, text, fuzz_pool)))
        return;
    REQUIRE(wsag_name_is_canonical(name, fuzz_pool));
    const char *behind = apr_pstrcat(fuzz_pool, name, "/inner:1", NULL);
    REQUIRE(wsag_name_within(behind, name));
    REQUIRE_TEXT(wsag_name_next_host(name, behind, fuzz_pool), "inner:1");
}

void fuzz_proposals(const char *input, WSAG_UNUSED size_t size)
{
    const char *first = fuzz_take_line(&input), *second = fuzz_take_line(&input);
    const wsag_proposal_t *one = proposal_of(first), *other = proposal_of(second);
    const wsag_proposal_t *sell = proposal_of(input);
    read_name(first);
    if (!one)
        return;
    const wsag_proposal_t *again = proposal_of(wsag_proposal_text(one));
    REQUIRE(again && wsag_proposals_match(one, again));
    if (!other || !sell)
        return;
    bool suits_one = wsag_proposals_match(one, sell),
         suits_other = wsag_proposals_match(other, sell);
    const wsag_proposal_t *either = joined(first, "or", second),
                          *both = joined(first, "and", second);
    REQUIRE(!either || wsag_proposals_match(either, sell) == (suits_one || suits_other));
    REQUIRE(!both || !wsag_proposals_match(both, sell) || (suits_one && suits_other));
}
