#include <stdlib.h>
#include <strings.h>

#include "base/money.h"
#include "dialects/rewrite.h"
#include "dialects/times.h"
#include "terms/compliance/nodes.h"
#include "terms/factory/placeholders.h"
#include "terms/period.h"

static wsag_error_t *check_amount(const char *amount, const char *option)
{
    wsag_money_t money;
    return amount ? wsag_error_wrapf(wsag_money_parse(&money, amount), "%s", option) : NULL;
}

/* Leaves the times in their standard form, and "never" as "". */
static wsag_error_t *read_options(wsag_dialect_options_t *options, apr_pool_t *pool)
{
    if (options->zone)
        WSAG_TRY(wsag_error_wrapf(wsag_zone_check(options->zone), "--zone"));
    wsag_foreign_time_t time = {.standard = ""};
    if (options->expires && strcasecmp(options->expires, "never") != 0)
        WSAG_TRY(wsag_error_wrapf(
            wsag_foreign_time_read(&time, options->expires, options->zone, pool), "--expires"));
    options->expires = options->expires ? time.standard : NULL;
    if (options->interval &&
        !(options->interval = wsag_foreign_period_read(options->interval, pool)))
        return wsag_errorf(WSAG_ERR_INVALID,
                           "--interval: give one like monthly, '2 hours' or PT5M");
    const char *currency = options->currency;
    if (currency && (strlen(currency) != 3 || strspn(currency, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != 3))
        return wsag_errorf(WSAG_ERR_INVALID, "--currency: give three capital letters, such as EUR");
    WSAG_TRY(check_amount(options->percent_of, "--percent-of"));
    return check_amount(options->reward_cap, "--reward-cap");
}

static wsag_error_t *parse(wsag_rewrite_t *rewrite, const char *bytes, size_t size,
                           const char *origin)
{
    xmlDoc **document = &rewrite->conversion->document;
    wsag_error_t *err =
        wsag_xml_parse_large(document, bytes, size, WSAG_DIALECT_MAX_BYTES, origin, rewrite->pool);
    if (!err || err->code != WSAG_ERR_MALFORMED)
        return err;
    const wsag_text_t *mended = wsag_rewrite_mend(rewrite, bytes, size);
    if (!mended)
        return err;
    wsag_error_clear(err);
    return wsag_xml_parse_large(document, mended->data, mended->size, WSAG_DIALECT_MAX_BYTES,
                                origin, rewrite->pool);
}

/* No placeholder has a colon in its name, and each of Atos's blanks does. */
static wsag_error_t *fill_placeholders(wsag_rewrite_t *rewrite, const apr_array_header_t *settings)
{
    apr_array_header_t *plain = apr_array_make(rewrite->pool, 0, sizeof(const char *));
    for (int i = 0; settings && i < settings->nelts; i++) {
        const char *setting = APR_ARRAY_IDX(settings, i, const char *),
                   *sign = strchr(setting, '=');
        if (!sign || !memchr(setting, ':', (size_t)(sign - setting))) {
            APR_ARRAY_PUSH(plain, const char *) = setting;
            continue;
        }
        const char *name = apr_pstrmemdup(rewrite->pool, setting, (size_t)(sign - setting));
        apr_table_setn(rewrite->blanks, name, sign + 1);
        apr_hash_set(rewrite->filled, name, APR_HASH_KEY_STRING, sign + 1);
    }
    return plain->nelts
               ? wsag_error_wrapf(wsag_placeholders_fill(rewrite->root->doc, plain, rewrite->pool),
                                  "--set")
               : NULL;
}

/* The parser leaves padding that stands beside text, or alone. */
static void drop_padding(xmlNode *element, apr_pool_t *pool)
{
    bool has_text = false, has_markup = false;
    for (xmlNode *child = element->children; child; child = child->next) {
        has_text |= child->type == XML_TEXT_NODE && !xmlIsBlankNode(child);
        has_markup |= child->type == XML_ELEMENT_NODE;
    }
    const char *namespace = wsag_xml_namespace(element);
    bool is_trimmed =
        !has_markup && (wsag_same(namespace, WSAG_NS_WSAG) || wsag_same(namespace, WSAG_NS_TERMS));
    WSAG_EACH_MOVABLE (child, element) {
        if (child->type == XML_ELEMENT_NODE) {
            drop_padding(child, pool);
        } else if (child->type == XML_TEXT_NODE && !has_text && (has_markup || is_trimmed)) {
            xmlUnlinkNode(child);
            xmlFreeNode(child);
        } else if (child->type == XML_TEXT_NODE && is_trimmed &&
                   element->children == element->last) {
            const char *trimmed = wsag_trim((const char *)child->content, pool);
            if (trimmed != (const char *)child->content)
                xmlNodeSetContent(child, BAD_CAST apr_pstrdup(pool, trimmed));
        }
    }
}

static wsag_error_t *refusal_of(const wsag_rewrite_t *rewrite)
{
    if (!rewrite->refused)
        return NULL;
    return wsag_placeholders_blame(wsag_errorf(WSAG_ERR_INVALID, "%s", rewrite->refusals->data),
                                   rewrite->root->doc, rewrite->pool);
}

static wsag_error_t *convert(wsag_rewrite_t *rewrite)
{
    const apr_array_header_t *settings = rewrite->options.settings;
    WSAG_TRY(wsag_rewrite_root(rewrite));
    WSAG_TRY(fill_placeholders(rewrite, settings));
    wsag_rewrite_structure(rewrite);
    WSAG_TRY(refusal_of(rewrite)); /* the other passes count on the structure */
    wsag_rewrite_expiry(rewrite, false);
    wsag_rewrite_guarantees(rewrite);
    wsag_rewrite_constraints(rewrite);
    wsag_rewrite_expiry(rewrite, true);
    WSAG_TRY(refusal_of(rewrite));
    if (!apr_is_empty_table(rewrite->blanks))
        return wsag_errorf(
            WSAG_ERR_INVALID, "--set: no objective has the blank %s",
            wsag_printable(((const apr_table_entry_t *)apr_table_elts(rewrite->blanks)->elts)->key,
                           60, rewrite->pool));
    rewrite->conversion->changed |= settings && settings->nelts;
    return NULL;
}

wsag_error_t *wsag_dialect_read(wsag_conversion_t *conversion, const char *bytes, size_t size,
                                const char *origin, const wsag_dialect_options_t *options,
                                apr_pool_t *pool)
{
    static const char *const families[] = {[WSAG_FAMILY_STANDARD] = "GFD.192",
                                           [WSAG_FAMILY_DRAFT] = "draft",
                                           [WSAG_FAMILY_ATOS] = "Atos",
                                           [WSAG_FAMILY_ISA] = "ISA",
                                           [WSAG_FAMILY_SPECS] = "SPECS"};
    *conversion = (wsag_conversion_t){.remarks = apr_array_make(pool, 16, sizeof(wsag_remark_t)),
                                      .size_read = size};
    wsag_rewrite_t rewrite = {.conversion = conversion,
                              .options = options ? *options : (wsag_dialect_options_t){0},
                              .zone = options ? options->zone : NULL,
                              .prefixes = apr_hash_make(pool),
                              .blanks = apr_table_make(pool, 0),
                              .filled = apr_hash_make(pool),
                              .guarantees = apr_array_make(pool, 8, sizeof(xmlNode *)),
                              .properties = apr_array_make(pool, 2, sizeof(xmlNode *)),
                              .values = apr_array_make(pool, 8, sizeof(xmlNode *)),
                              .refusals = wsag_text_make(0, pool),
                              .pool = pool,
                              .formula_pool = wsag_pool_create(pool)};
    WSAG_TRY(read_options(&rewrite.options, pool));
    WSAG_TRY(parse(&rewrite, bytes, size, origin));
    rewrite.root = xmlDocGetRootElement(conversion->document);
    WSAG_TRY(convert(&rewrite));
    if (conversion->changed)
        drop_padding(rewrite.root, pool);
    conversion->dialect = families[rewrite.family];
    qsort(conversion->remarks->elts, (size_t)conversion->remarks->nelts, sizeof(wsag_remark_t),
          wsag_remark_order);
    return NULL;
}
