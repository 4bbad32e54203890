/* Locations, and the compliance checks that rest on them. The input is a Location, which is tried
 * on a stock template; a template, which judges its own offer; or an offer for a stock template. */
#include <libxml/xpathInternals.h>

#include "terms/contract.h"
#include "terms/draft.h"
#include "terms/location.h"
#include "terms/template.h"
#include "terms/xpath.h"
#include "tests/fuzz/fuzz.h"

typedef struct compiled_t {
    const wsag_template_t *template;
    const wsag_rules_t *rules;
} compiled_t;

static wsag_error_t *compile(compiled_t *compiled, xmlDoc *document, apr_pool_t *pool)
{
    WSAG_TRY(wsag_template_compile(&compiled->template, document, fuzz_schemas(), pool));
    return wsag_rules_compile(&compiled->rules, document, pool);
}

/* NULL if there is none of that name. */
static const compiled_t *stock(const char *name)
{
    static apr_array_header_t *all;
    if (!all) {
        all = apr_array_make(fuzz_lasting_pool, 8, sizeof(compiled_t));
        for (const wsag_embedded_t *file = wsag_stock_templates; file->name; file++) {
            xmlDoc *document;
            REQUIRE_OK(wsag_xml_parse(&document, file->data, file->size, file->name, all->pool));
            REQUIRE_OK(compile(apr_array_push(all), document, all->pool));
        }
    }
    WSAG_EACH (compiled_t, each, all) {
        if (wsag_same(wsag_template_identity(each->template).name, name))
            return each;
    }
    return NULL;
}

/* A plain path is followed by our own code. In brackets it is left to libxml2, which must agree. */
static void compare_with_xpath(const char *text, const apr_table_t *prefixes,
                               const xmlDoc *document)
{
    xmlXPathObject *theirs;
    const wsag_path_t *path = wsag_path_compile(text, prefixes, fuzz_pool);
    if (!path || !ACCEPTS(wsag_xpath_query(&theirs, apr_pstrcat(fuzz_pool, "(", text, ")", NULL),
                                           prefixes, document, fuzz_pool)))
        return;
    const apr_array_header_t *ours = wsag_path_select(path, document, fuzz_pool);
    REQUIRE(theirs->type == XPATH_NODESET);
    REQUIRE(ours->nelts == xmlXPathNodeSetGetLength(theirs->nodesetval));
    for (int i = 0; i < ours->nelts; i++)
        REQUIRE(APR_ARRAY_IDX(ours, i, xmlNode *) == theirs->nodesetval->nodeTab[i]);
}

static void read_location(const char *text)
{
    const xmlDoc *document = wsag_template_document(stock("batch")->template);
    const apr_table_t *prefixes = wsag_xpath_prefixes(xmlDocGetRootElement(document), fuzz_pool);
    const wsag_location_t *location;
    apr_array_header_t *nodes;
    wsag_location_is_path(text);
    compare_with_xpath(text, prefixes, document);
    if (!ACCEPTS(wsag_location_parse(&location, text, prefixes, fuzz_pool)))
        return;
    wsag_location_expanded(location, fuzz_pool);
    if (!ACCEPTS(wsag_location_select(&nodes, location, document, fuzz_pool)))
        return;
    WSAG_EACH (xmlNode *, node, nodes)
        REQUIRE((*node)->type == XML_ELEMENT_NODE || (*node)->type == XML_ATTRIBUTE_NODE);
}

static void judge(const compiled_t *by, xmlDoc *offer)
{
    wsag_contract_t *contract;
    if (!by ||
        !ACCEPTS(wsag_schemas_validate(fuzz_schemas(), xmlDocGetRootElement(offer), fuzz_pool)) ||
        !ACCEPTS(wsag_template_check(by->template, offer, fuzz_pool)) ||
        !ACCEPTS(wsag_contract_read(&contract, by->rules, offer, FUZZ_NOW, WSAG_HOUR, fuzz_pool)))
        return;
    REQUIRE(contract->price >= 0 && contract->most_cost >= contract->price);
    REQUIRE(wsag_contract_fee(contract, false, 0, fuzz_pool) >= 0);
    if (contract->kind == WSAG_KIND_SERVICE)
        return;
    REQUIRE(contract->not_before >= FUZZ_NOW && contract->length >= 0);
    WSAG_EACH (wsag_demand_t, demand, contract->demands)
        REQUIRE(demand->amount > 0);
}

static void read_document(const char *input, size_t size)
{
    xmlDoc *document;
    compiled_t own;
    if (!ACCEPTS(wsag_xml_parse(&document, input, size, "document", fuzz_pool)))
        return;
    xmlNode *root = xmlDocGetRootElement(document);
    if (wsag_xml_is(root, WSAG_NS_WSAG, "AgreementOffer")) {
        judge(stock(wsag_offer_template(document, fuzz_pool).name), document);
    } else if (ACCEPTS(compile(&own, document, fuzz_pool))) {
        xmlDoc *offer = wsag_xml_copy(root, fuzz_pool);
        wsag_draft_from_template(xmlDocGetRootElement(offer),
                                 wsag_template_identity(own.template).name);
        judge(&own, offer);
    }
}

void fuzz_locations(const char *input, size_t size)
{
    if (*input == '<')
        read_document(input, size);
    else
        read_location(input);
}
