#include "tests/unit/wishes.h"

#include <libxml/parser.h>

#include "tests/unit/harness.h"

static const char *const template_names[WSAG_KIND_COUNT] = {"service", "batch", "reservation",
                                                            "binding", "sandbox"};

xmlDoc *stock_template(wsag_kind_t kind, apr_pool_t *pool)
{
    xmlDoc *document;
    const char *path =
        test_source_path(apr_psprintf(pool, "templates/%s.xml", template_names[kind]));
    ASSERT_OK(wsag_xml_read_file(&document, path, pool));
    return document;
}

static xmlNode *find_element(xmlNode *element, const char *name)
{
    if (wsag_same((const char *)element->name, name))
        return element;
    WSAG_XML_EACH_CHILD (child, element) {
        xmlNode *found = find_element(child, name);
        if (found)
            return found;
    }
    return NULL;
}

static void set_content(xmlNode *root, const char *name, const char *xml)
{
    xmlNode *element = find_element(root, name), *content = NULL;
    if (!element)
        return;
    xmlNodeSetContent(element, NULL);
    if (*xml)
        CU_ASSERT_FATAL(
            !xmlParseInNodeContext(element, xml, (int)strlen(xml), XML_PARSE_NODICT, &content));
    xmlAddChildList(element, content);
}

#define PART(value, ...) ((value) ? apr_psprintf(pool, __VA_ARGS__) : "")
#define NAMED(name, value) PART(value, "<wt:" name ">%s</wt:" name ">", value)
#define MOMENT(name, value)                                                                        \
    PART(value, "<wt:" name ">%s</wt:" name ">", wsag_time_format(AT(value), pool))
#define AMOUNT(name, value)                                                                        \
    PART(value, "<jsdl:" name "><jsdl:Exact>%ld</jsdl:Exact></jsdl:" name ">", value)
#define JOINED(...) apr_pstrcat(pool, __VA_ARGS__, NULL)

void accept_defaults(xmlDoc *template)
{
    xmlNode *root = xmlDocGetRootElement(template);
    xmlNode *constraints = find_element(root, "CreationConstraints");
    xmlUnlinkNode(constraints);
    xmlFreeNode(constraints);
    xmlRemoveProp(root->properties);
    xmlNodeSetName(root, BAD_CAST "AgreementOffer");
}

static xmlDoc *default_offer(wsag_kind_t kind, apr_pool_t *pool)
{
    static apr_pool_t *forever;
    static xmlDoc *offers[WSAG_KIND_COUNT];
    if (!forever)
        forever = wsag_pool_create(NULL);
    if (!offers[kind])
        accept_defaults(offers[kind] = stock_template(kind, forever));
    return wsag_xml_copy(xmlDocGetRootElement(offers[kind]), pool);
}

xmlDoc *wish_write(wish_t wish, apr_pool_t *pool)
{
    xmlDoc *document = default_offer(wish.kind, pool);
    xmlNode *root = xmlDocGetRootElement(document);
    if (wish.name)
        wsag_xml_set_attribute(root, WSAG_NS_WSAG, "AgreementId", wish.name, pool);
    bool is_job = wish.kind == WSAG_KIND_JOB;
    set_content(root, "Executable",
                PART(true, "%ld:%d", wish.runs_for ? wish.runs_for : wish.length, wish.exit_code));
    set_content(root, "WallTimeLimit", PART(true, "%ld", wish.length));
    set_content(root, "Resources",
                JOINED(AMOUNT("TotalCPUCount", wish.cpus),
                       AMOUNT("TotalPhysicalMemory", wish.memory),
                       AMOUNT("TotalDiskSpace", wish.storage),
                       PART(wish.gpus, "<wt:Counted Name='gpus'>%ld</wt:Counted>", wish.gpus)));
    set_content(
        root, "Schedule",
        JOINED(MOMENT("Start", wish.start), MOMENT("Deadline", wish.deadline),
               PART(wish.length && !is_job, "<wt:Duration>PT%ldS</wt:Duration>", wish.length)));
    set_content(root, "Relations",
                JOINED(NAMED("Claim", wish.claim), NAMED("Task", wish.task),
                       PART(wish.process, "<wt:Process>%d</wt:Process>", wish.process),
                       NAMED("DependsOn", wish.parent), NAMED("Claimant", wish.claimant),
                       PART(wish.part,
                            "<wt:Supply><wt:Part><wt:Name>more</wt:Name><wt:Site>%s</wt:Site>"
                            "<wt:Need Name='cpus'>1</wt:Need></wt:Part></wt:Supply>",
                            wish.part)));
    set_content(root, "Commitment",
                JOINED(wish.preemptible ? "<wt:Level>preemptible</wt:Level>"
                                        : "<wt:Level>guaranteed</wt:Level>",
                       PART(wish.kind == WSAG_KIND_RESERVATION, "<wt:Notice>PT5M</wt:Notice>"),
                       PART(wish.reruns, "<wt:Rerun>%d</wt:Rerun>", wish.reruns)));
    return document;
}

wsag_offer_t wish_offer(wish_t wish, xmlDoc *document)
{
    return (wsag_offer_t){.owner = wish.owner,
                          .document = document,
                          .synchronous = !wish.hold && !wish.pending,
                          .hold = wish.hold * WSAG_SECOND,
                          .supersedes = wish.supersedes,
                          .proposal = wish.proposal};
}
