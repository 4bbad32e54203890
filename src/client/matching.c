#include "client/call.h"
#include "client/record.h"
#include "client/wsag_matching.h"

enum {
    LONGEST_SEARCH = 30 /* seconds */
};

wsag_error_t *wsag_client_match(wsag_record_t **found, wsag_client_t *client,
                                const wsag_match_options_t *options)
{
    static const wsag_field_t match_fields[] = {
        WSAG_FIELD("node", site__NodeHitType, Node),
        WSAG_FIELD("hops", site__NodeHitType, Hops),
        WSAG_FIELD("sell", site__NodeHitType, Sell),
        {0},
    };
    static const wsag_field_t fields[] = {
        WSAG_LIST("matches", _site__FindMatchesResponse, Match, match_fields),
        WSAG_FIELD("queries", _site__FindMatchesResponse, Queries),
        WSAG_FIELD("partial", _site__FindMatchesResponse, Partial),
        {0},
    };
    apr_pool_t *pool = wsag_connection_begin(client, found);
    WSAG_TRY(wsag_call_check_text(options->buy, "the proposal", pool));
    WSAG_TRY(wsag_call_check_text(options->at, "the node's name", pool));
    wsag_client_call_t call = {.client = client, .service = "Matching", .held_for = LONGEST_SEARCH};
    struct _site__FindMatches request = {
        (char *)options->buy, options->hops ? (int *)&options->hops : NULL, (char *)options->at};
    struct _site__FindMatchesResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, FindMatches, &request, &reply));
    return wsag_reply_record(found, &reply, fields);
}

wsag_error_t *wsag_client_node(wsag_record_t **node, wsag_client_t *client)
{
    static const wsag_field_t peer_fields[] = {
        WSAG_FIELD("node", site__NodePeerType, Node),
        WSAG_FIELD("rating", site__NodePeerType, Rating),
        WSAG_FIELD("searches", site__NodePeerType, Searches),
        WSAG_FIELD("hits", site__NodePeerType, Hits),
        WSAG_FIELD("latency", site__NodePeerType, Latency),
        WSAG_FIELD("failures", site__NodePeerType, Failures),
        {0},
    };
    static const wsag_field_t fields[] = {
        WSAG_FIELD("node", _site__DescribeNodeResponse, Node),
        WSAG_LIST("sells", _site__DescribeNodeResponse, Sell, NULL),
        WSAG_LIST("peers", _site__DescribeNodeResponse, Peer, peer_fields),
        WSAG_FIELD("last_failure", _site__DescribeNodeResponse, LastFailure),
        {0},
    };
    wsag_connection_begin(client, node);
    wsag_client_call_t call = {.client = client, .service = "Matching", .repeat = WSAG_REPEATABLE};
    struct _site__DescribeNode request;
    struct _site__DescribeNodeResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, DescribeNode, &request, &reply));
    return wsag_reply_record(node, &reply, fields);
}
