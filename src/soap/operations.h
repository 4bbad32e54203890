/* The services and their operations, as tables. */
#ifndef WSAG_SOAP_OPERATIONS_H
#define WSAG_SOAP_OPERATIONS_H

#include "base/xml.h"

struct soap;

/* As in wsag_service_t. Each gets the bit of its place here, so that no two can have the same. */
#define WSAG_SERVICES(EACH)                                                                        \
    EACH("AgreementFactory", WSAG_AT_FACTORY, false)                                               \
    EACH("PendingAgreementFactory", WSAG_AT_PENDING_FACTORY, false)                                \
    EACH("BESFactory", WSAG_AT_BES, false)                                                         \
    EACH("Agreement", WSAG_AT_AGREEMENT, true)                                                     \
    EACH("AgreementState", WSAG_AT_STATE, true)                                                    \
    EACH("NegotiationFactory", WSAG_AT_NEGOTIATION_FACTORY, false)                                 \
    EACH("Negotiation", WSAG_AT_NEGOTIATION, true)                                                 \
    EACH("SubscriptionManager", WSAG_AT_SUBSCRIPTION, true)                                        \
    EACH("Evaluator", WSAG_AT_EVALUATOR, false)                                                    \
    EACH("Registry", WSAG_AT_REGISTRY, false)                                                      \
    EACH("Workflows", WSAG_AT_WORKFLOWS, false)                                                    \
    EACH("Auctions", WSAG_AT_AUCTIONS, false)                                                      \
    EACH("Alliance", WSAG_AT_ALLIANCE, false)                                                      \
    EACH("Matching", WSAG_AT_MATCHING, false)                                                      \
    EACH("Administration", WSAG_AT_ADMINISTRATION, false)                                          \
    EACH("Groups", WSAG_AT_GROUPS, false)

#define WSAG_SERVICE_PLACE(name, bit, has_instances) bit##_PLACE,
#define WSAG_SERVICE_BIT(name, bit, has_instances) bit = 1 << bit##_PLACE,
enum {
    WSAG_SERVICES(WSAG_SERVICE_PLACE)
};
enum {
    WSAG_SERVICES(WSAG_SERVICE_BIT)
};

typedef struct wsag_service_t {
    const char *name;
    unsigned bit;
    bool has_instances; /* its addresses end with the id of an agreement or a subscription */
} wsag_service_t;

/** The service at a path, or NULL. Sets *id for one that has instances: "" if none is named. */
const wsag_service_t *wsag_service_at(const char **id, const char *path);

enum {
    WSAG_FOR_ADMIN = 1 << 0,
    WSAG_MAY_BLOCK = 1 << 1,  /* runs on a worker */
    WSAG_READS_TREE = 1 << 2, /* its input is open content, which it takes from libxml2's tree */
    WSAG_LENIENT = 1 << 3,    /* takes more than the schema allows, and checks that itself */
    WSAG_UNBOUND = 1 << 4,    /* its skeleton only writes, which spares gSOAP a message to read */
    WSAG_ON_TRAIL = 1 << 8,   /* what it commits is recorded, as it is for WSAG_FOR_ADMIN */
    WSAG_ON_TRAIL_IF_ADMIN = 1 << 9,
    WSAG_FOR_MEMBERS = 1 << 12, /* of the virtual organisation, if the site names one */
};

typedef struct wsag_operation_t {
    const char *namespace;
    const char *element;
    const char *name;
    int (*skeleton)(struct soap *soap);
    unsigned services;
    unsigned flags;
    const char *fault; /* the detail's element where no other is specific to the error */
} wsag_operation_t;

/** The operation that a body element asks for. The error says what was expected instead. */
wsag_error_t *wsag_operation_for(const wsag_operation_t **operation, const xmlNode *payload,
                                 const wsag_service_t *service, apr_pool_t *scratch_pool);

/** NULL if there is none. */
const wsag_operation_t *wsag_operation_named(const char *name);

/** The WS-Addressing action of its reply. */
const char *wsag_reply_action(const wsag_operation_t *operation, apr_pool_t *pool);

#endif
