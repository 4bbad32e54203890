/* Templates made on request. */
#include "agreement/tailor.h"

#include "gen/serving/soapStub.h"
#include "soap/wire.h"

WSAG_HANDLER(MakeTemplate, struct _site__MakeTemplate, struct _site__MakeTemplateResponse)
{
    apr_array_header_t *parameters = apr_array_make(call->pool, 4, sizeof(wsag_parameter_t));
    for (int i = 0; i < in->__sizeParameter; i++)
        APR_ARRAY_PUSH(parameters, wsag_parameter_t) =
            (wsag_parameter_t){in->Parameter[i].Name, in->Parameter[i].Value};
    wsag_template_request_t order = {call->user, in->Name, parameters, call->front->schemas};
    wsag_db_t *db;
    const char *text;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_core_tailor(&text, call->core, db, &order, call->pool));
    out->__any = WSAG_OUT(text);
    return NULL;
}
