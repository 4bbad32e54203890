#include "soap/operations.h"

#include <apr_lib.h>

#include "base/grid.h"
#include "base/letters.h"
#include "gen/serving/soapStub.h"
#include "soap/bes.h"
#include "soap/wire.h"

#define SERVICES_PATH "/services/"

#define SERVICE(name, bit, has_instances) {name, bit, has_instances},
static const wsag_service_t services[] = {WSAG_SERVICES(SERVICE)};

#define FACTORIES (WSAG_AT_FACTORY | WSAG_AT_PENDING_FACTORY)
#define RESOURCES (FACTORIES | WSAG_AT_AGREEMENT | WSAG_AT_STATE | WSAG_AT_NEGOTIATION)
#define OPEN (WSAG_READS_TREE | WSAG_LENIENT)

// clang-format off
#define OPERATION(namespace, element, name, services, flags, fault)                                \
    {namespace, element, #name, soap_serve___wsag__##name, services, flags, fault}
#define UNBOUND(namespace, element, name, services, flags, fault)                                  \
    {namespace, element, #name, wsag_serve_##name, services,                                       \
     WSAG_READS_TREE | WSAG_UNBOUND | (flags), fault}
#define CREATION(name, services)                                                                   \
    UNBOUND(WSAG_NS_WSAG, #name "Input", name, services, 0, "wsag:ContinuingFault")
#define READING(name)                                                                              \
    UNBOUND(WSAG_NS_RP, #name, name, RESOURCES, WSAG_LENIENT, "rp:InvalidResourcePropertyQNameFault")
#define WSAG(name, services, flags, fault)                                                         \
    OPERATION(WSAG_NS_WSAG, #name "Input", name, services, flags, fault)
#define NEGOTIATION(name, stub, services)                                                          \
    {WSAG_NS_NEG, #name "Input", #name, soap_serve___wsag__##stub, services,                       \
     WSAG_READS_TREE | WSAG_MAY_BLOCK, "wsag:ContinuingFault"}
#define PROPERTY(name, flags, fault) OPERATION(WSAG_NS_RP, #name, name, RESOURCES, flags, fault)
#define WSNT(name, services, fault)                                                                \
    OPERATION(WSAG_NS_WSNT, #name, name, services, WSAG_READS_TREE | WSAG_MAY_BLOCK, fault)
#define BES(name, flags)                                                                           \
    {WSAG_NS_BES, #name, #name, wsag_bes_##name, WSAG_AT_BES,                                      \
     OPEN | WSAG_UNBOUND | WSAG_MAY_BLOCK | (flags), "bf:BaseFault"}
#define SITE(name, services, flags)                                                                \
    OPERATION(WSAG_NS_SITE, #name, name, services, flags, "bf:BaseFault")
// clang-format on

static const wsag_operation_t operations[] = {
    CREATION(CreateAgreement, WSAG_AT_FACTORY),
    CREATION(CreatePendingAgreement, WSAG_AT_PENDING_FACTORY),
    WSAG(Terminate, WSAG_AT_AGREEMENT, WSAG_ON_TRAIL_IF_ADMIN | OPEN | WSAG_MAY_BLOCK,
         "bf:BaseFault"),
    NEGOTIATION(InitiateNegotiation, InitiateNegotiation, WSAG_AT_NEGOTIATION_FACTORY),
    NEGOTIATION(Negotiate, Negotiate, WSAG_AT_NEGOTIATION),
    NEGOTIATION(Advertise, Advertise, WSAG_AT_NEGOTIATION),
    NEGOTIATION(Terminate, TerminateNegotiation, WSAG_AT_NEGOTIATION),
    READING(GetResourceProperty),
    READING(GetMultipleResourceProperties),
    PROPERTY(QueryResourceProperties, WSAG_READS_TREE | WSAG_MAY_BLOCK,
             "rp:InvalidQueryExpressionFault"),
    OPERATION(WSAG_NS_RL, "Destroy", Destroy, WSAG_AT_AGREEMENT,
              WSAG_ON_TRAIL_IF_ADMIN | WSAG_MAY_BLOCK, "rl:ResourceNotDestroyedFault"),
    WSNT(Subscribe, FACTORIES | WSAG_AT_AGREEMENT, "wsnt:SubscribeCreationFailedFault"),
    WSNT(Renew, WSAG_AT_SUBSCRIPTION, "bf:BaseFault"),
    WSNT(Unsubscribe, WSAG_AT_SUBSCRIPTION, "bf:BaseFault"),
    SITE(ListSubscriptions, WSAG_AT_FACTORY, WSAG_MAY_BLOCK),
    SITE(Watch, WSAG_AT_FACTORY | WSAG_AT_AGREEMENT, 0),
    SITE(ListAgreements, FACTORIES, WSAG_MAY_BLOCK),
    SITE(FindSlots, WSAG_AT_FACTORY, WSAG_MAY_BLOCK),
    SITE(GetCalendar, WSAG_AT_FACTORY, WSAG_MAY_BLOCK),
    SITE(GetPrices, WSAG_AT_FACTORY, WSAG_MAY_BLOCK),
    SITE(MakeTemplate, WSAG_AT_FACTORY, WSAG_MAY_BLOCK),
    SITE(Describe, WSAG_AT_AGREEMENT, 0),
    SITE(ReadOutput, WSAG_AT_AGREEMENT, WSAG_MAY_BLOCK),
    SITE(Measure, WSAG_AT_AGREEMENT, OPEN),
    SITE(Explain, WSAG_AT_AGREEMENT, WSAG_MAY_BLOCK),
    SITE(Decide, WSAG_AT_AGREEMENT, WSAG_ON_TRAIL | WSAG_MAY_BLOCK),
    SITE(Commit, WSAG_AT_AGREEMENT, WSAG_ON_TRAIL_IF_ADMIN | WSAG_MAY_BLOCK),
    SITE(Release, WSAG_AT_AGREEMENT, WSAG_ON_TRAIL_IF_ADMIN | WSAG_MAY_BLOCK),
    SITE(PlaceHold, WSAG_AT_PENDING_FACTORY, WSAG_READS_TREE),
    SITE(InviteBid, WSAG_AT_PENDING_FACTORY, WSAG_FOR_MEMBERS | WSAG_READS_TREE | WSAG_MAY_BLOCK),
    SITE(HardenBid, WSAG_AT_PENDING_FACTORY, WSAG_MAY_BLOCK),
    SITE(ReleaseBid, WSAG_AT_PENDING_FACTORY, WSAG_MAY_BLOCK),
    SITE(Abort, WSAG_AT_PENDING_FACTORY, WSAG_ON_TRAIL_IF_ADMIN | WSAG_MAY_BLOCK),
    SITE(AddSite, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(RemoveSite, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(ListSites, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(StatePositions, WSAG_AT_ADMINISTRATION, WSAG_READS_TREE),
    SITE(RunClearing, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(SettleClearing, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(WriteFile, WSAG_AT_AGREEMENT, WSAG_MAY_BLOCK),
    SITE(ReadFile, WSAG_AT_AGREEMENT, WSAG_MAY_BLOCK),
    SITE(LinkFile, WSAG_AT_AGREEMENT, WSAG_MAY_BLOCK),
    BES(CreateActivity, 0),
    BES(GetActivityStatuses, 0),
    BES(TerminateActivities, WSAG_ON_TRAIL_IF_ADMIN),
    BES(GetActivityDocuments, 0),
    BES(GetFactoryAttributesDocument, 0),
    SITE(GetUsageRecords, WSAG_AT_ADMINISTRATION, WSAG_MAY_BLOCK),
    SITE(GetGlue, WSAG_AT_ADMINISTRATION, WSAG_MAY_BLOCK),
    SITE(SetRegistrant, WSAG_AT_REGISTRY, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(ListRegistrants, WSAG_AT_REGISTRY, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(RegisterOffers, WSAG_AT_REGISTRY, WSAG_READS_TREE | WSAG_MAY_BLOCK),
    SITE(ReportConduct, WSAG_AT_REGISTRY, WSAG_MAY_BLOCK),
    SITE(GetShortlist, WSAG_AT_REGISTRY, WSAG_MAY_BLOCK),
    SITE(ListHosts, WSAG_AT_REGISTRY, WSAG_MAY_BLOCK),
    SITE(FindProviders, WSAG_AT_REGISTRY, WSAG_MAY_BLOCK),
    SITE(QuoteRequest, WSAG_AT_ALLIANCE, WSAG_MAY_BLOCK),
    SITE(Offer, WSAG_AT_ALLIANCE, WSAG_READS_TREE | WSAG_MAY_BLOCK),
    SITE(Tell, WSAG_AT_ALLIANCE, WSAG_MAY_BLOCK),
    SITE(ListCatalogue, WSAG_AT_ALLIANCE, WSAG_MAY_BLOCK),
    SITE(FindMatches, WSAG_AT_MATCHING, 0),
    SITE(AskNode, WSAG_AT_MATCHING, 0),
    SITE(DescribeNode, WSAG_AT_MATCHING, WSAG_FOR_ADMIN),
    SITE(AddToCatalogue, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(RemoveFromCatalogue, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(AddMaintenance, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(RemoveMaintenance, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(ListAccounts, WSAG_AT_ADMINISTRATION, WSAG_MAY_BLOCK),
    SITE(GetStatement, WSAG_AT_ADMINISTRATION, WSAG_MAY_BLOCK),
    SITE(GetTotals, WSAG_AT_ADMINISTRATION, WSAG_MAY_BLOCK),
    SITE(Grant, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(SetCredit, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(Correct, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(TellManager, WSAG_AT_GROUPS, WSAG_READS_TREE),
    SITE(TellProvider, WSAG_AT_GROUPS, WSAG_READS_TREE),
    SITE(CreateGroup, WSAG_AT_GROUPS, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(AllocateToGroup, WSAG_AT_GROUPS, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(SetGroupPartner, WSAG_AT_GROUPS, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(Affiliate, WSAG_AT_GROUPS, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(ListGroups, WSAG_AT_GROUPS, WSAG_MAY_BLOCK),
    SITE(SetGroupRole, WSAG_AT_GROUPS, WSAG_ON_TRAIL | WSAG_MAY_BLOCK),
    SITE(SetGroupMembers, WSAG_AT_GROUPS, WSAG_ON_TRAIL | WSAG_MAY_BLOCK),
    SITE(ListGroupMembers, WSAG_AT_GROUPS, WSAG_MAY_BLOCK),
    SITE(GetGroupMember, WSAG_AT_GROUPS, WSAG_MAY_BLOCK),
    SITE(GetGroupUse, WSAG_AT_GROUPS, WSAG_MAY_BLOCK),
    SITE(TerminateForGroup, WSAG_AT_GROUPS, WSAG_ON_TRAIL | WSAG_MAY_BLOCK),
    SITE(OpenAuction, WSAG_AT_AUCTIONS, WSAG_FOR_MEMBERS | WSAG_ON_TRAIL_IF_ADMIN | WSAG_MAY_BLOCK),
    SITE(GetAuction, WSAG_AT_AUCTIONS, WSAG_MAY_BLOCK),
    SITE(ListAuctions, WSAG_AT_AUCTIONS, WSAG_MAY_BLOCK),
    SITE(CloseAuction, WSAG_AT_AUCTIONS, WSAG_ON_TRAIL_IF_ADMIN | WSAG_MAY_BLOCK),
    SITE(CancelAuction, WSAG_AT_AUCTIONS, WSAG_ON_TRAIL_IF_ADMIN | WSAG_MAY_BLOCK),
    SITE(ReleaseDeposits, WSAG_AT_AUCTIONS, WSAG_ON_TRAIL_IF_ADMIN | WSAG_MAY_BLOCK),
    SITE(ClaimDeposit, WSAG_AT_AUCTIONS, WSAG_ON_TRAIL_IF_ADMIN | WSAG_MAY_BLOCK),
    SITE(PlaceBid, WSAG_AT_AUCTIONS, WSAG_FOR_MEMBERS),
    SITE(RevealBid, WSAG_AT_AUCTIONS, WSAG_MAY_BLOCK),
    SITE(GetTranscript, WSAG_AT_AUCTIONS, WSAG_MAY_BLOCK),
    SITE(PlanWorkflow, WSAG_AT_WORKFLOWS, WSAG_MAY_BLOCK),
    SITE(RunWorkflow, WSAG_AT_WORKFLOWS, WSAG_MAY_BLOCK),
    SITE(GetWorkflow, WSAG_AT_WORKFLOWS, WSAG_MAY_BLOCK),
    SITE(ListWorkflows, WSAG_AT_WORKFLOWS, WSAG_MAY_BLOCK),
    SITE(CancelWorkflow, WSAG_AT_WORKFLOWS, WSAG_ON_TRAIL_IF_ADMIN | WSAG_MAY_BLOCK),
    SITE(GetEvaluatorKey, WSAG_AT_EVALUATOR, WSAG_MAY_BLOCK),
    SITE(Evaluate, WSAG_AT_EVALUATOR, WSAG_MAY_BLOCK),
    SITE(GetContract, WSAG_AT_AGREEMENT, WSAG_MAY_BLOCK),
    SITE(GetParties, WSAG_AT_ADMINISTRATION, WSAG_MAY_BLOCK),
    SITE(AddSigner, WSAG_AT_ADMINISTRATION, WSAG_ON_TRAIL | WSAG_MAY_BLOCK),
    SITE(ListSigners, WSAG_AT_ADMINISTRATION, WSAG_MAY_BLOCK),
    SITE(WithdrawSigner, WSAG_AT_ADMINISTRATION, WSAG_ON_TRAIL | WSAG_MAY_BLOCK),
    SITE(AddTemplate, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(ImportAgreement, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(ListTemplates, WSAG_AT_ADMINISTRATION, 0),
    SITE(GetTemplate, WSAG_AT_ADMINISTRATION, 0),
    SITE(RestoreTemplate, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(GetSchemas, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(RetireTemplate, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(AddUser, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(ResetToken, WSAG_AT_ADMINISTRATION, WSAG_ON_TRAIL | WSAG_MAY_BLOCK),
    SITE(RevokeUser, WSAG_AT_ADMINISTRATION, WSAG_ON_TRAIL | WSAG_MAY_BLOCK),
    SITE(ListUsers, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(WhoAmI, WSAG_AT_ADMINISTRATION, 0),
    SITE(GetTrail, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
    SITE(Audit, WSAG_AT_ADMINISTRATION, WSAG_FOR_ADMIN | WSAG_MAY_BLOCK),
};

static bool is_id(const char *text)
{
    while (apr_isalnum(*text))
        text++;
    return !*text;
}

const wsag_service_t *wsag_service_at(const char **id, const char *path)
{
    if (!wsag_starts_with(path, SERVICES_PATH))
        return NULL;
    const char *name = path + strlen(SERVICES_PATH);
    size_t size = strcspn(name, "/");
    const char *rest = name + size + (name[size] == '/');
    for (size_t i = 0; i < WSAG_COUNT(services); i++) {
        const wsag_service_t *service = &services[i];
        if (strlen(service->name) != size || strncmp(service->name, name, size) != 0)
            continue;
        *id = service->has_instances ? rest : NULL;
        return !*rest || (service->has_instances && is_id(rest)) ? service : NULL;
    }
    return NULL;
}

static const char *home_of(const wsag_operation_t *operation, apr_pool_t *pool)
{
    const wsag_service_t *service = services;
    while (!(service->bit & operation->services))
        service++;
    return apr_pstrcat(pool, SERVICES_PATH, service->name, service->has_instances ? "/ID" : "",
                       NULL);
}

static wsag_error_t *unknown(const xmlNode *payload, const wsag_service_t *service,
                             apr_pool_t *pool)
{
    wsag_text_t *message = wsag_text_make(500, pool);
    wsag_text_addf(message, "%s has no operation {%s}%s; expected one of", service->name,
                   wsag_printable(wsag_xml_namespace(payload), 200, pool),
                   wsag_printable((const char *)payload->name, 100, pool));
    for (size_t i = 0; i < WSAG_COUNT(operations); i++) {
        if (operations[i].services & service->bit)
            wsag_text_addf(message, "\n{%s}%s", operations[i].namespace, operations[i].element);
    }
    return wsag_errorf(WSAG_ERR_UNSUPPORTED, "%s", message->data);
}

/* Of those with that element's name, the service's own; or else the first. */
static const wsag_operation_t *find_operation(const xmlNode *payload, const wsag_service_t *service)
{
    const wsag_operation_t *found = NULL;
    for (size_t i = 0; i < WSAG_COUNT(operations); i++) {
        if (!wsag_same(operations[i].element, (const char *)payload->name))
            continue;
        if (operations[i].services & service->bit)
            return &operations[i];
        found = found ? found : &operations[i];
    }
    return found;
}

wsag_error_t *wsag_operation_for(const wsag_operation_t **result, const xmlNode *payload,
                                 const wsag_service_t *service, apr_pool_t *scratch_pool)
{
    const wsag_operation_t *operation = find_operation(payload, service);
    if (!operation)
        return unknown(payload, service, scratch_pool);
    if (!wsag_same(operation->namespace, wsag_xml_namespace(payload)))
        return wsag_errorf(
            WSAG_ERR_UNSUPPORTED, "%s is in the namespace '%s'; expected '%s'", operation->element,
            wsag_printable(wsag_xml_namespace(payload), 200, scratch_pool), operation->namespace);
    if (!(operation->services & service->bit))
        return wsag_errorf(WSAG_ERR_UNSUPPORTED, "%s has no operation %s; send it to %s",
                           service->name, operation->name, home_of(operation, scratch_pool));
    *result = operation;
    return NULL;
}

const wsag_operation_t *wsag_operation_named(const char *name)
{
    for (size_t i = 0; i < WSAG_COUNT(operations); i++) {
        if (wsag_same(operations[i].name, name))
            return &operations[i];
    }
    return NULL;
}

const char *wsag_reply_action(const wsag_operation_t *operation, apr_pool_t *pool)
{
    const char *base = operation->namespace;
    if (wsag_same(base, WSAG_NS_BES))
        return apr_pstrcat(pool, WSAG_BES_ACTIONS, operation->name, "Response", NULL);
    if (wsag_same(base, WSAG_NS_RP))
        base = apr_pstrcat(pool, "http://docs.oasis-open.org/wsrf/rpw-2/", operation->name, NULL);
    else if (wsag_same(base, WSAG_NS_RL))
        base = "http://docs.oasis-open.org/wsrf/rlw-2/ImmediateResourceTermination";
    else if (wsag_same(base, WSAG_NS_WSNT))
        base = operation->services == WSAG_AT_SUBSCRIPTION ? WSAG_WSN_ACTIONS "SubscriptionManager"
                                                           : WSAG_WSN_ACTIONS
                   "NotificationProducer";
    return apr_pstrcat(pool, base, "/", operation->name, "Response", NULL);
}
