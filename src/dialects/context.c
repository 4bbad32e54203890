/* The Context: who provides, and until when. */
#include <strings.h>

#include "dialects/model.h"
#include "dialects/times.h"

static const char *const roles[] = {"AgreementResponder", "AgreementInitiator"};

static const char *role_written(const char *text)
{
    for (size_t i = 0; i < WSAG_COUNT(roles); i++) {
        if (wsag_is_spelling_of(text, roles[i]) ||
            wsag_is_spelling_of(text, roles[i] + strlen("Agreement")))
            return roles[i];
    }
    return NULL;
}

static const char *role_of_party(const xmlNode *context, const char *party, apr_pool_t *pool)
{
    for (size_t i = 0; *party && i < WSAG_COUNT(roles); i++) {
        if (wsag_same(wsag_xml_text(wsag_any_child(context, roles[i]), pool), party))
            return roles[i];
    }
    return NULL;
}

/* Atos's templates name the provider in one ServiceProvider, and give its role in another. */
static void fix_provider(wsag_rewrite_t *rewrite, xmlNode *context)
{
    static const wsag_model_t model = {.name = "ServiceProvider"};
    xmlNode *stated = NULL;
    const char *role = NULL;
    WSAG_EACH_MOVABLE (child, context) {
        if (wsag_is_extension(child) || !wsag_model_matches(&model, child))
            continue;
        const char *text = wsag_xml_text(child, rewrite->pool);
        if (!stated && role_written(text)) {
            stated = child;
            role = role_written(text);
            continue;
        }
        role = role ? role : role_of_party(context, text, rewrite->pool);
        WSAG_REPAIR(rewrite, child, "kept the ServiceProvider '%s' in wt:Kept", text);
        wsag_rewrite_wrap(child, wsag_rewrite_ours(rewrite), "Kept");
    }
    role = role ? role : roles[0];
    if (wsag_same(wsag_xml_content(stated, rewrite->pool), role))
        return;
    WSAG_REPAIR(rewrite, stated ? stated : context, "%s ServiceProvider as %s",
                stated ? "wrote the" : "no role is stated; took the", role);
    wsag_rewrite_retext(
        rewrite, stated ? stated : wsag_rewrite_add(rewrite, context, model.name, NULL), role);
}

/* iAgree gives whole hours east of Greenwich. The zones named Etc/GMT count the other way. */
static void read_zone(wsag_rewrite_t *rewrite, const xmlNode *element)
{
    const char *text = wsag_xml_text(element, rewrite->pool);
    char *end;
    long hours = strtol(text, &end, 10);
    if (end == text || *end || hours < -12 || hours > 14)
        wsag_rewrite_refuse(rewrite, element,
                            "the GMTZone '%s' is not whole hours; state the zone with --zone",
                            text);
    else
        rewrite->zone = apr_psprintf(rewrite->pool, "Etc/GMT%+ld", -hours);
}

void wsag_fix_context(wsag_rewrite_t *rewrite, xmlNode *context)
{
    const xmlNode *zone = wsag_any_child(context, "GMTZone");
    if (zone && !wsag_is_extension(zone)) {
        rewrite->family = WSAG_FAMILY_ISA;
        if (!rewrite->zone)
            read_zone(rewrite, zone);
    }
    fix_provider(rewrite, context);
}

static void state_expiry(wsag_rewrite_t *rewrite, xmlNode *context, xmlNode *expiry,
                         const char *time)
{
    const char *written = wsag_xml_text(expiry, rewrite->pool);
    if (wsag_same(written, time))
        return;
    WSAG_REPAIR(rewrite, expiry ? expiry : context,
                "the ExpirationTime was %s; as stated, it is %s", written ? written : "absent",
                time ? time : "never");
    if (expiry)
        wsag_rewrite_remove(rewrite, expiry);
    if (time)
        xmlAddNextSibling(wsag_rewrite_part(context, "ServiceProvider"),
                          wsag_rewrite_add(rewrite, context, "ExpirationTime", time));
}

/* A draft's template names the type where the offer is to give the time. */
static bool is_blank_to_fill(const wsag_rewrite_t *rewrite, const char *text)
{
    const char *colon = strchr(text, ':');
    return wsag_xml_is(rewrite->root, WSAG_NS_WSAG, "Template") &&
           strcasecmp(colon ? colon + 1 : text, "dateTime") == 0;
}

static void fix_expiry(wsag_rewrite_t *rewrite, xmlNode *expiry, bool is_last)
{
    apr_pool_t *pool = rewrite->pool;
    const char *written = wsag_xml_text(expiry, pool);
    wsag_foreign_time_t time;
    if (is_blank_to_fill(rewrite, written)) {
        WSAG_REPAIR(rewrite, expiry, "the ExpirationTime '%s' is a blank; left it to the offer",
                    written);
        wsag_rewrite_remove(rewrite, expiry);
        return;
    }
    wsag_error_t *err =
        wsag_foreign_time_read(&time, wsag_xml_content(expiry, pool), rewrite->zone, pool);
    if (err && !is_last)
        wsag_rewrite_refuse(rewrite, expiry, "ExpirationTime: %s; state it with --expires",
                            err->message);
    wsag_error_clear(err);
    /* With no zone it is legal, and means UTC, so that alone changes no document. */
    bool wants_zone = rewrite->zone || (is_last && rewrite->conversion->changed);
    if (err || (time.was_standard && (time.had_zone || !wants_zone)))
        return;
    WSAG_REPAIR(rewrite, expiry, "read the ExpirationTime '%s' as %s%s", written, time.standard,
                time.had_zone || rewrite->zone ? "" : "; if it is not in UTC, give --zone");
    wsag_rewrite_retext(rewrite, expiry, time.standard);
}

void wsag_rewrite_expiry(wsag_rewrite_t *rewrite, bool is_last)
{
    xmlNode *context = wsag_rewrite_part(rewrite->root, "Context");
    xmlNode *expiry = wsag_rewrite_part(context, "ExpirationTime");
    const char *stated = rewrite->options.expires;
    if (stated && context)
        state_expiry(rewrite, context, expiry, *stated ? stated : NULL);
    else if (expiry)
        fix_expiry(rewrite, expiry, is_last);
}
