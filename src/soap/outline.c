#include "soap/outline.h"

#include <sys/utsname.h>

#include "terms/draft.h"

#define JOB_TEMPLATE "batch"

wsag_error_t *wsag_outline_offer(xmlNode **offer, wsag_call_t *call)
{
    wsag_db_t *db;
    xmlDoc *document;
    const wsag_compiled_t *compiled;
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_repository_copy(&document, &compiled, call->core->repository, db, JOB_TEMPLATE,
                                  call->pool));
    *offer = xmlDocGetRootElement(document);
    wsag_draft_from_template(*offer, JOB_TEMPLATE);
    return NULL;
}

static wsag_error_t *read_free_cpus(wsag_outline_t *outline, wsag_call_t *call)
{
    wsag_view_t view;
    wsag_view_query_t moment = {outline->now, outline->now + WSAG_SECOND, 1, NULL};
    WSAG_TRY(wsag_core_calendar(&view, call->core, call->user, &moment, call->pool));
    for (int i = 0; i < view.capacity->nelts; i++) {
        if (wsag_same(APR_ARRAY_IDX(view.capacity, i, wsag_demand_t).resource, WSAG_RESOURCE_CPUS))
            outline->free_cpus = view.free[i];
    }
    return NULL;
}

static wsag_error_t *read_template(wsag_outline_t *outline, wsag_call_t *call, wsag_db_t *db)
{
    wsag_version_t *version;
    xmlNode *offer;
    WSAG_TRY(wsag_store_template_named(&version, db, JOB_TEMPLATE, 0, call->pool));
    outline->takes_jobs = version && !version->retired;
    if (!outline->takes_jobs)
        return NULL;
    WSAG_TRY(wsag_outline_offer(&offer, call));
    outline->usual_length = wsag_draft_wall_time(offer, call->pool);
    return NULL;
}

wsag_error_t *wsag_outline_read(wsag_outline_t *outline, wsag_call_t *call)
{
    struct utsname system = {0};
    wsag_db_t *db;
    wsag_census_t census;
    apr_array_header_t *windows;
    uname(&system);
    *outline = (wsag_outline_t){.now = call->core->clock(),
                                .machine = apr_pstrdup(call->pool, system.machine)};
    WSAG_TRY(read_free_cpus(outline, call));
    WSAG_TRY(wsag_call_snapshot(&db, call));
    WSAG_TRY(wsag_store_census(&census, db));
    outline->jobs = census.jobs;
    WSAG_TRY(wsag_store_maintenance(&windows, db, outline->now, WSAG_NEVER, call->pool));
    if (windows->nelts) {
        outline->maintenance = &APR_ARRAY_IDX(windows, 0, wsag_maintenance_t);
        outline->in_maintenance = outline->maintenance->slot_start <= outline->now;
    }
    return read_template(outline, call, db);
}
