#include "replies/prices.h"
#include "client/call.h"
#include "client/record.h"
#include "client/wsag_prices.h"

wsag_error_t *wsag_client_prices(wsag_record_t **prices, wsag_client_t *client, const char *from,
                                 const char *until, const char *resource)
{
    WSAG_TRY(wsag_call_check_text(resource, "the resource", wsag_connection_begin(client, prices)));
    wsag_client_call_t call = {
        .client = client, .service = "AgreementFactory", .repeat = WSAG_REPEATABLE};
    struct _site__GetPrices request = {(char *)from, (char *)until, (char *)resource};
    struct _site__GetPricesResponse reply = {0};
    WSAG_TRY(WSAG_CALL(&call, GetPrices, &request, &reply));
    return wsag_reply_record(prices, &reply, wsag_reply_GetPrices);
}
