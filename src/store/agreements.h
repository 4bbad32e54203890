/* Agreements and their history. A function that finds nothing sets its result to NULL, and a time
 * of 0 means "not yet". */
#ifndef WSAG_STORE_AGREEMENTS_H
#define WSAG_STORE_AGREEMENTS_H

#include "base/money.h"
#include "store/store.h"
#include "terms/states.h"

typedef enum wsag_party_t {
    WSAG_NOBODY,
    WSAG_CONSUMER,
    WSAG_PROVIDER,
    WSAG_REVOKER, /* the provider, using a right that the agreement gives it */
} wsag_party_t;

/** What the manager of its owner's group has said. */
typedef enum wsag_clearance_t {
    WSAG_NO_GROUP,
    WSAG_ASKED, /* nothing yet, and so it holds no money */
    WSAG_GRANTED,
    WSAG_DENIED,
} wsag_clearance_t;

typedef struct wsag_agreement_t {
    int64_t key;
    const char *id;
    const char *owner;
    const char *agreement_id; /* the owner's name for it */
    const char *name;
    const char *title;
    int64_t template;
    wsag_kind_t kind;
    apr_time_t created;
    apr_time_t expires;
    apr_time_t not_before;
    apr_time_t deadline;
    apr_interval_time_t length;
    apr_interval_time_t margin;     /* the slot is this much longer, for the job to get started */
    apr_interval_time_t start_lead; /* the adapter gets the job this long before the slot */
    apr_time_t latest_start;        /* that keeps it, and its owner's limits */
    wsag_commitment_t commitment;
    apr_interval_time_t notice;

    /* Keys of other agreements, or 0. */
    int64_t claim;
    int64_t task;
    int64_t sandbox;
    int64_t process; /* a binding has this or a task */
    int64_t process_birth;
    int64_t deal; /* the key of the Alliance2 offer that it is a part of; or 0 */

    /* At a broker. */
    bool stock;     /* a reservation that was bought ahead, to be resold */
    bool resold;    /* its claim is on such stock, and not of its owner's making */
    bool auctioned; /* its price is a ceiling until its parts are held, and then follows theirs */
    wsag_money_t damages; /* what suppliers have paid for failing it */

    /* Of an agreement that replaces another, or is replaced. */
    int64_t predecessor;
    int64_t successor;          /* Pending for as long as this one has not ended */
    int64_t forebear;           /* the first of the line */
    const char *proposer;       /* the administrator who asked for the change; or NULL */
    apr_time_t counts_from;     /* its terms describe a service that began then */
    wsag_money_t rebate;        /* what its terms would charge for the time before it took over */
    wsag_money_t paid_before;   /* what the line was charged for that time */
    wsag_money_t covered;       /* the part of most_cost that it does not hold while Pending */
    wsag_money_t fee_offset;    /* added to the consumer's fee for ending early */
    apr_time_t missed_deadline; /* that its job was started too late for */
    apr_time_t missed_until;    /* when that job would have been stopped */

    apr_interval_time_t hold; /* that its owner asked for */
    const char *currency;
    wsag_money_t price;
    wsag_money_t most_cost;
    const char *surcharges; /* as terms/surcharges.h writes them; or NULL */
    bool sampled;           /* its price is metered from measurements */
    const char *payer;      /* the account of its owner's group; or NULL */
    wsag_clearance_t access;
    apr_interval_time_t allowed; /* how long its job may run within its cap; 0 for all its length */
    bool crossed;                /* the provider and the group's side have both asked for its end */
    bool synchronous; /* its initiator waits for the decision, and never sees it Pending */
    bool is_signed;   /* it has a deed, which is countersigned once it is observed */

    /* Where to announce the decision, if anywhere. Only the front that wrote these reads them. */
    const char *acceptance_address;
    const char *acceptance_headers;
    int acceptance_version;

    wsag_state_t state;
    int64_t revision; /* of its last event */
    apr_time_t hold_until;
    apr_time_t undo_until; /* its owner has committed, but may undo that until then; or 0 */
    bool undecided;        /* an administrator has yet to answer */
    bool uncommitted;      /* its owner has yet to commit the hold for good */
    bool unconfirmed;      /* the adapter has yet to agree to the slot */
    bool unreleased;       /* the adapter may be keeping something for it */
    bool queued;           /* its job is with the adapter, which has yet to start it */
    bool unannounced;      /* the initiator has yet to be told the decision */
    bool launched;         /* its slot has begun; a job may be with the adapter */
    apr_time_t observed;
    apr_time_t ended;
    wsag_party_t ended_by; /* who asked for it to end early */
    bool destroyed;
    apr_time_t slot_start;
    apr_time_t slot_end;
    apr_time_t booked_until;    /* with the clean-up gap; 0 while it holds nothing */
    apr_time_t confirmed_start; /* the last that the adapter agreed to */
    apr_time_t revoked;         /* when the notice that it was given runs out */
    int64_t shares_wanted;      /* a binding's task is up to date when these two are equal */
    int64_t shares_given;

    apr_time_t began;      /* its service, and with that its monitoring */
    const char *monitor;   /* what that must not forget; NULL if there is nothing to judge */
    int64_t monitor_stamp; /* replaced whenever the monitor changes */
    apr_time_t monitor_due;
    apr_time_t stamped; /* the last time given to a sample that came with none */
    apr_time_t scrape_due;
    apr_time_t scrape_warned;
    int64_t violations;
    bool warned; /* that its deadline is at risk */

    /* What its terms, events and bookings come to. Saving a case sets them. */
    apr_time_t alarmed; /* no warning or violation is later; WSAG_NEVER while a term is Violated */
    int64_t booked_cpus;

    int most_reruns;
    int reruns;
    const char *rerun_id; /* the adapter's name for it, after a rerun or for a successor */
    bool interrupted;     /* its job is being stopped, to be run again */
    int job_phase;        /* wsag_job_phase_t */
    apr_time_t job_started;
    apr_time_t job_finished;
    int exit_code;
    apr_interval_time_t cpu_time;
    int64_t peak_memory;
    const char *job_detail;

    wsag_money_t held;   /* of its owner's money */
    wsag_money_t unpaid; /* fell due, but would have passed a credit limit or overflowed a sum */

    /* Totals of its transfers. `balance` is what the owner paid less what the owner was paid. */
    wsag_money_t charged;
    wsag_money_t penalty;
    wsag_money_t reward;
    wsag_money_t balance;
} wsag_agreement_t;

/** False once it is destroyed, and while its initiator has had no answer. */
bool wsag_agreement_is_visible(const wsag_agreement_t *agreement);

/** The instant from which the times in its terms count. */
apr_time_t wsag_terms_origin(const wsag_agreement_t *agreement);

/** The price of its terms, or what its whole line pays if that is less. */
wsag_money_t wsag_stake_of(const wsag_agreement_t *agreement);

/** Sets the key. Fails with WSAG_ERR_CONFLICT if the id is taken. */
wsag_error_t *wsag_store_add_agreement(wsag_db_t *db, wsag_agreement_t *agreement,
                                       const char *offer);

/** Whether it is so new that the database has not been sent it; see batch.h. */
bool wsag_store_holds_back(const wsag_db_t *db, const wsag_agreement_t *agreement);

wsag_error_t *wsag_store_update_agreement(wsag_db_t *db, const wsag_agreement_t *agreement);

/** Remove every trace of an agreement that was never acknowledged. */
wsag_error_t *wsag_store_erase_agreement(wsag_db_t *db, int64_t key);

wsag_error_t *wsag_store_agreement(wsag_agreement_t **agreement, wsag_db_t *db, const char *id,
                                   apr_pool_t *pool);
wsag_error_t *wsag_store_agreement_by_key(wsag_agreement_t **agreement, wsag_db_t *db, int64_t key,
                                          apr_pool_t *pool);

/** The id under which the adapter knows it at present, and the reverse. */
const char *wsag_run_id(const wsag_agreement_t *agreement);
wsag_error_t *wsag_store_agreement_by_run(wsag_agreement_t **agreement, wsag_db_t *db,
                                          const char *run_id, apr_pool_t *pool);

/** The last agreement that has taken the place of `id`; NULL if that has not been superseded. */
wsag_error_t *wsag_store_heir(wsag_agreement_t **heir, wsag_db_t *db, const char *id,
                              apr_pool_t *pool);

wsag_error_t *wsag_store_offer(const char **offer, wsag_db_t *db, int64_t key, apr_pool_t *pool);

/** A field that is zero lets everything through. */
typedef struct wsag_filter_t {
    const char *owner;
    bool claimable_too; /* by that owner */
    unsigned states;    /* a bit for each */
    unsigned kinds;
    const char *template;
    const char *id_prefix;
    const char *agreement_id; /* only together with an id_prefix */
    apr_time_t from;          /* their slots overlap [from, until) */
    apr_time_t until;
    int64_t before_key;
    bool hidden_too; /* those destroyed, and those whose initiator has had no answer yet */
    int limit;       /* required */
} wsag_filter_t;

/** Newest first. */
wsag_error_t *wsag_store_agreements(apr_array_header_t **agreements, wsag_db_t *db,
                                    const wsag_filter_t *filter, apr_pool_t *pool);

typedef struct wsag_term_t {
    int64_t agreement;
    int position;
    wsag_machine_t machine;
    const char *name;
    int state;
    const char *detail;
} wsag_term_t;

wsag_error_t *wsag_store_add_term(wsag_db_t *db, wsag_term_t *term);
wsag_error_t *wsag_store_update_term(wsag_db_t *db, const wsag_term_t *term);

/** By position, which counts from 0. */
wsag_error_t *wsag_store_terms(apr_array_header_t **terms, wsag_db_t *db, int64_t agreement,
                               apr_pool_t *pool);

#define WSAG_WHOLE_AGREEMENT (-1)

typedef enum wsag_event_kind_t {
    WSAG_EVENT_MOVE, /* of a state machine; in any other kind the two states are the same */
    WSAG_EVENT_REMARK,
    WSAG_EVENT_WARNING,
    WSAG_EVENT_VIOLATION, /* the violation has its revision */
    WSAG_EVENT_KIND_COUNT
} wsag_event_kind_t;

extern const char *const wsag_event_kind_names[WSAG_EVENT_KIND_COUNT];

typedef struct wsag_event_t {
    int64_t agreement;
    int64_t revision;
    wsag_event_kind_t kind;
    apr_time_t at;
    const char *actor;
    int term; /* its position, or WSAG_WHOLE_AGREEMENT */
    int from_state;
    int to_state;
    const char *why;
} wsag_event_t;

wsag_error_t *wsag_store_add_event(wsag_db_t *db, wsag_event_t *event);
wsag_error_t *wsag_store_events(apr_array_header_t **events, wsag_db_t *db, int64_t agreement,
                                apr_pool_t *pool);

/** The first `limit` after a revision, of the `kinds` that have their bit set. */
wsag_error_t *wsag_store_events_after(apr_array_header_t **events, wsag_db_t *db, int64_t agreement,
                                      int64_t revision, unsigned kinds, int limit,
                                      apr_pool_t *pool);

/** The one of the agreement's `terms` that an event is about; or NULL. */
const wsag_term_t *wsag_event_term(const wsag_event_t *event, const apr_array_header_t *terms);

typedef struct wsag_violation_t {
    int64_t agreement;
    int64_t revision; /* of the event that recorded it */
    const char *term;
    apr_time_t at;
    bool provider_obligated;
    wsag_money_t penalty;
    const char *evidence;
    const char *explanation;
    apr_time_t samples_from; /* it rests on the samples of this time */
    apr_time_t samples_until;
    const char *metrics; /* and of these variables: "NUMBER NAME", one to a line */
} wsag_violation_t;

wsag_error_t *wsag_store_violation_at(wsag_violation_t **violation, wsag_db_t *db,
                                      int64_t agreement, int64_t revision, apr_pool_t *pool);

/** The last `limit`, oldest first. */
wsag_error_t *wsag_store_last_events(apr_array_header_t **events, wsag_db_t *db, int64_t agreement,
                                     int limit, apr_pool_t *pool);
wsag_error_t *wsag_store_last_violations(apr_array_header_t **violations, wsag_db_t *db,
                                         int64_t agreement, int limit, apr_pool_t *pool);

/** Oldest first. `term` may be NULL. */
wsag_error_t *wsag_store_violations_after(apr_array_header_t **violations, wsag_db_t *db,
                                          int64_t agreement, int64_t revision, const char *term,
                                          int limit, apr_pool_t *pool);

wsag_error_t *wsag_store_add_violation(wsag_db_t *db, wsag_violation_t *violation);
wsag_error_t *wsag_store_violations(apr_array_header_t **violations, wsag_db_t *db,
                                    int64_t agreement, apr_pool_t *pool);

#endif
