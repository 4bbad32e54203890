/* What passes between the local adapter's processes: front to launcher, and supervisor to init.
 * Init is built from this file too, so it needs the C library alone. */
#ifndef WSAG_JOBS_ORDER_H
#define WSAG_JOBS_ORDER_H

#include <sched.h>
#include <sys/resource.h>

#include "base/clock.h"

#define WSAG_START_LEAD (WSAG_SECOND / 20) /* several times what a sandbox takes to build */

enum {
    WSAG_ORDER_MAX_BYTES = 1024 * 1024, /* of all strings together */
    WSAG_ORDER_MAX_STRINGS = 10000,     /* in each list */
    WSAG_MOST_TASKS = 4096, /* so that one job cannot use up the process ids that the next needs */
    WSAG_DETAIL_SIZE = 400,
    WSAG_INIT_CHANNEL = 3, /* the descriptor on which init finds its supervisor */
    WSAG_EXIT_CANNOT_RUN = 126,
    WSAG_EXIT_NOT_FOUND = 127,
    WSAG_EXIT_SIGNALLED = 128,
};

typedef enum wsag_verb_t {
    WSAG_VERB_SUBMIT,
    WSAG_VERB_CANCEL,
    WSAG_VERB_COLLECT, /* record as lost a job whose supervisor has gone */
    WSAG_VERB_RELEASE,
    WSAG_VERB_SHARE,
    WSAG_VERB_PUT, /* the piece's bytes follow the order */
    WSAG_VERB_GET, /* their number and they follow the reply */
    WSAG_VERB_CONFIRM,
    WSAG_VERB_BIND, /* share, for an outside process */
    WSAG_VERB_RETIME,
    WSAG_VERB_COUNT
} wsag_verb_t;

typedef enum wsag_order_field_t {
    WSAG_FIELD_ID,
    WSAG_FIELD_OWNER,
    WSAG_FIELD_INPUT,
    WSAG_FIELD_OUTPUT,
    WSAG_FIELD_ERROR,
    WSAG_FIELD_DIRECTORY,
    WSAG_FIELD_SANDBOX,
    WSAG_FIELD_PATH, /* of a piece */
    WSAG_FIELD_COUNT
} wsag_order_field_t;

/** What init holds a job to where no cgroup does. The supervisor sends another when it changes. */
typedef struct wsag_confinement_t {
    cpu_set_t cpus; /* empty for any */
    int64_t memory; /* of each process; 0 for any amount */
} wsag_confinement_t;

/** A job's spec laid flat. Every bit pattern is a value, since the sender is not trusted. */
typedef struct wsag_order_head_t {
    uint32_t verb;
    uint32_t owner_is_admin;
    uint32_t argument_count;
    uint32_t variable_count;
    uint32_t resource_count;
    uint32_t transfer_count;
    int64_t owner_number;
    int64_t sandbox_number;
    int64_t cpus;
    int64_t memory;
    int64_t memory_limit;
    int64_t storage;
    int64_t sandbox_storage;
    int64_t bandwidth;
    int64_t paced;         /* staging keeps to the bandwidth, and waits while that is 0 */
    int64_t transfer_size; /* the Size of a wt:Transfer; 0 for a job with a command */
    int64_t process;
    int64_t process_birth;
    int64_t piece_offset;
    uint64_t piece_size;
    uint64_t piece_flags;
    apr_time_t end;
    apr_time_t start;
    apr_interval_time_t wall_time;
    int64_t output_limit;           /* set by the supervisor */
    wsag_confinement_t confinement; /* likewise */
    uint64_t rlimits_given;         /* a bit for each of `rlimits` */
    uint64_t rlimits[RLIM_NLIMITS];
} wsag_order_head_t;

typedef struct wsag_order_t {
    wsag_order_head_t head;
    const char *fields[WSAG_FIELD_COUNT]; /* NULL or empty where not given; empty once received */
    const char *const *arguments;         /* once received, followed by NULL */
    const char *const *variables;
    const char *const *resources; /* variables too, but the site's */
    const char *const *transfers; /* see staging.h */
} wsag_order_t;

/** The launcher's answer. */
typedef struct wsag_reply_t {
    wsag_code_t code;
    char message[2 * WSAG_DETAIL_SIZE];
} wsag_reply_t;

/** Init sends one byte when the sandbox stands, and this when the last process has gone. */
typedef struct wsag_report_t {
    int32_t wait_status;
    int32_t stopped; /* the command was still running when the supervisor called time */
    apr_interval_time_t cpu_time;
    int64_t largest_process;        /* bytes */
    int64_t moved;                  /* the bytes that a transfer delivered */
    char failure[WSAG_DETAIL_SIZE]; /* why the command could not start; or empty */
} wsag_report_t;

/** All of it, or false. Never raises SIGPIPE. */
bool wsag_send(int socket, const void *bytes, size_t size);
bool wsag_receive(int socket, void *bytes, size_t size);

/** One short message with a descriptor attached. One that arrives without gives -1. */
bool wsag_send_descriptor(int socket, int descriptor, const void *bytes, size_t size);
bool wsag_receive_descriptor(int *descriptor, int socket, void *bytes, size_t size);

/** The bytes that its strings take. */
size_t wsag_order_size(const wsag_order_t *order);

/** The bytes that are sent for it, to be freed; or NULL. It can be received from a file of them. */
char *wsag_order_pack(size_t *packed, const wsag_order_t *order);

bool wsag_order_send(int socket, const wsag_order_t *order);

/** False if it is cut short, malformed or past a limit. A process receives one order in its life,
 * and the strings last as long. */
bool wsag_order_receive(wsag_order_t *order, int socket);

static inline bool wsag_order_limits(const wsag_order_t *order, int resource)
{
    return order->head.rlimits_given >> resource & 1;
}

static inline bool wsag_order_has(const wsag_order_t *order, wsag_order_field_t field)
{
    return order->fields[field] && *order->fields[field];
}

#endif
