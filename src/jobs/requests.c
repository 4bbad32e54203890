#include "jobs/requests.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/text.h"
#include "jobs/files.h"
#include "jobs/outside.h"
#include "jobs/process.h"
#include "jobs/supervisor.h"
#include "jobs/tree.h"
#include "jobs/workspace.h"

#define CANCEL_SIGNAL SIGUSR1
#define BIND_SECONDS 10
#define PROBE_TIMEOUT (10 * WSAG_SECOND)

typedef struct request_t {
    const wsag_runner_t *runner;
    int connection;
    wsag_order_t order;
    wsag_job_record_t record;
    wsag_job_record_t
        lodging; /* the record that goes with the workspace, where it is opened apart */
    wsag_supervision_t supervision;
    wsag_ration_t ration;
    wsag_sandbox_t stager;
    wsag_file_piece_t piece;
    int network;
    bool started; /* this process has a job to supervise */
    apr_pool_t *pool;
} request_t;

void wsag_reply_send(int connection, wsag_error_t *err)
{
    wsag_reply_t reply = {.code = err ? err->code : WSAG_OK};
    if (err)
        apr_cpystrn(reply.message, err->message, sizeof reply.message);
    wsag_error_clear(err);
    wsag_send(connection, &reply, sizeof reply);
}

wsag_error_t *wsag_reply_receive(int connection)
{
    wsag_reply_t reply;
    if (!wsag_receive(connection, &reply, sizeof reply))
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "the job launcher did not answer");
    return reply.code == WSAG_OK ? NULL : wsag_errorf(reply.code, "%s", reply.message);
}

static wsag_error_t *open_record(request_t *request)
{
    return wsag_record_open(&request->record, request->runner->jobs,
                            request->order.fields[WSAG_FIELD_ID]);
}

static wsag_error_t *make_files(request_t *request)
{
    wsag_supervision_t *supervision = &request->supervision;
    const wsag_job_record_t *record = &request->record;
    for (size_t i = 0; i < WSAG_COUNT(supervision->files); i++) {
        supervision->files[i] =
            openat(record->folder, wsag_stream_files[i],
                   O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, S_IRUSR | S_IWUSR | S_IRGRP);
        if (supervision->files[i] < 0)
            return wsag_error_system(errno, "cannot make jobs/%s/%s", record->id,
                                     wsag_stream_files[i]);
    }
    wsag_sandbox_t *sandbox = &supervision->sandbox;
    if (wsag_order_has(&request->order, WSAG_FIELD_SANDBOX))
        return wsag_workspace_open(&sandbox->workspace, &request->lodging, true, &sandbox->account,
                                   request->runner, &request->order);
    return wsag_workspace_make(&sandbox->workspace, record->folder, WSAG_WORKSPACE_OWN,
                               &sandbox->account, request->runner);
}

static apr_interval_time_t read_wall_time(const wsag_supervision_t *supervision)
{
    wsag_note_t note;
    return wsag_record_read_note(&note, supervision->ration->record) ? note.wall_time : 0;
}

static wsag_error_t *start(request_t *request)
{
    const wsag_runner_t *runner = request->runner;
    wsag_supervision_t *supervision = &request->supervision;
    supervision->sandbox.isolated = !runner->not_isolated;
    supervision->sandbox.group = &request->ration.note.group;
    supervision->ration = &request->ration;
    supervision->time_limit = request->order.head.wall_time;
    supervision->new_time_limit = read_wall_time;
    supervision->output_limit = runner->output_limit;
    supervision->cancel = wsag_process_catch(CANCEL_SIGNAL);
    if (supervision->cancel < 0)
        return wsag_error_system(errno, "cannot listen for cancellation");
    WSAG_TRY(make_files(request));
    WSAG_TRY(
        wsag_workspace_check_room(supervision->sandbox.workspace, &request->order, request->pool));
    WSAG_TRY(wsag_ration_open(&request->ration, runner, &request->order, &request->record,
                              &request->lodging, supervision->sandbox.workspace));
    supervision->sandbox.memory = request->ration.note.memory;
    if (request->order.head.transfer_count) /* first, while we have the machine's network */
        WSAG_TRY(wsag_supervision_add_stager(supervision, &request->stager, runner, &request->order,
                                             request->pool));
    request->network = wsag_networks_enter(&runner->networks, supervision->sandbox.account.uid);
    supervision->sandbox.network_made = request->network >= 0;
    /* The sandbox is built while the disk takes the record; the job waits for both. */
    WSAG_TRY(wsag_sandbox_start(&supervision->sandbox, runner, request->pool));
    WSAG_TRY(wsag_accounts_become_keeper(&runner->accounts));
    apr_time_t now = apr_time_now(), slot = request->order.head.start;
    return wsag_record_start(&request->record,
                             WSAG_MAX(now, WSAG_MIN(slot, now + WSAG_START_LEAD)));
}

static wsag_error_t *submit(request_t *request)
{
    const wsag_order_t *order = &request->order;
    wsag_unix_account_t *account = &request->supervision.sandbox.account;
    WSAG_TRY(wsag_runner_admit(account, request->runner, order));
    WSAG_TRY(wsag_record_check_id(order->fields[WSAG_FIELD_ID]));
    if (wsag_same(order->fields[WSAG_FIELD_ID], order->fields[WSAG_FIELD_SANDBOX]))
        return wsag_errorf(WSAG_ERR_INVALID, "a job cannot be its own sandbox");
    WSAG_TRY(wsag_accounts_check_unused(&request->runner->accounts, account));
    WSAG_TRY(open_record(request));
    if (request->record.outcome.phase != WSAG_JOB_WAITING)
        return NULL;
    wsag_error_t *err = start(request);
    request->started = !err;
    if (err) {
        wsag_process_end_descendants();
        wsag_cgroup_remove(&request->ration.note.group);
    }
    return err;
}

/* Before anyone hears from us, so that a launcher that ends then can remove the site's cgroup. */
static void let_go(request_t *request)
{
    wsag_hierarchy_t hierarchy = request->runner->hierarchy;
    wsag_hierarchy_let_go(&hierarchy);
    wsag_record_close(&request->lodging);
}

static void supervise(request_t *request)
{
    prctl(PR_SET_NAME, WSAG_SUPERVISOR_NAME);
    wsag_supervise(&request->record.outcome, &request->supervision, &request->order, request->pool);
    wsag_cgroup_remove(&request->ration.note.group);
    let_go(request);
    const wsag_sandbox_t *sandbox = &request->supervision.sandbox;
    close(sandbox->channel);
    wsag_networks_give_back(&request->runner->networks, request->network, sandbox->account.uid);
    /* To give up would let a job be lost by filling the disk. */
    for (wsag_error_t *err; (err = wsag_record_end(&request->record)); sleep(1))
        wsag_error_clear(err);
}

static wsag_error_t *signal_supervisor(wsag_job_record_t *record, int signal)
{
    int supervisor;
    WSAG_TRY(wsag_record_find_supervisor(&supervisor, record));
    if (supervisor >= 0 && syscall(SYS_pidfd_send_signal, supervisor, signal, NULL, 0) < 0 &&
        errno != ESRCH)
        return wsag_error_system(errno, "cannot signal the supervisor of job %s", record->id);
    return NULL;
}

static wsag_error_t *cancel(request_t *request)
{
    wsag_job_record_t *record = &request->record;
    WSAG_TRY(open_record(request));
    if (record->outcome.phase == WSAG_JOB_WAITING) {
        wsag_outcome_end(&record->outcome, WSAG_JOB_CANCELLED, -1, "cancelled before it started");
        return wsag_record_end(record);
    }
    return signal_supervisor(record, CANCEL_SIGNAL);
}

static wsag_error_t *collect(request_t *request)
{
    wsag_job_record_t *record = &request->record;
    WSAG_TRY(open_record(request));
    if (record->outcome.phase != WSAG_JOB_RUNNING || record->supervisor)
        return NULL;
    wsag_note_t note;
    if (wsag_record_read_note(&note, record))
        wsag_cgroup_remove(&note.group);
    wsag_outcome_end(&record->outcome, WSAG_JOB_LOST, -1,
                     "the machine stopped, or the job's supervisor was killed");
    return wsag_record_end(record);
}

static wsag_error_t *release(request_t *request)
{
    return wsag_workspace_release(request->runner, request->order.fields[WSAG_FIELD_ID]);
}

static wsag_error_t *share(request_t *request)
{
    const wsag_order_t *order = &request->order;
    wsag_job_record_t *record = &request->record;
    WSAG_TRY(wsag_runner_check_booking(order));
    WSAG_TRY(open_record(request));
    if (record->supervisor) {
        WSAG_TRY(wsag_ration_change(record, order));
        return signal_supervisor(record, WSAG_RATION_SIGNAL);
    }
    if (record->outcome.phase != WSAG_JOB_WAITING ||
        !wsag_same(record->id, order->fields[WSAG_FIELD_SANDBOX]))
        return NULL;
    return wsag_record_write_note(record, &(wsag_note_t){.storage = order->head.sandbox_storage});
}

static wsag_error_t *retime(request_t *request)
{
    wsag_job_record_t *record = &request->record;
    wsag_note_t note;
    WSAG_TRY(wsag_runner_check_booking(&request->order));
    WSAG_TRY(open_record(request));
    if (!record->supervisor || !wsag_record_read_note(&note, record))
        return wsag_errorf(WSAG_ERR_BAD_STATE, "the job has ended");
    note.wall_time = request->order.head.wall_time;
    WSAG_TRY(wsag_record_write_note(record, &note));
    return signal_supervisor(record, WSAG_RATION_SIGNAL);
}

static wsag_error_t *bind_process(request_t *request)
{
    /* For an instant the owner may be able to stop this process, which must not hold up the front.
     */
    timer_t timer;
    struct sigevent end = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    struct itimerspec patience = {.it_value.tv_sec = BIND_SECONDS};
    if (timer_create(CLOCK_MONOTONIC, &end, &timer) < 0 ||
        timer_settime(timer, 0, &patience, NULL) < 0)
        return wsag_error_system(errno, "cannot set a timer");
    return wsag_outside_share(request->runner, &request->order, request->pool);
}

static wsag_error_t *open_piece(wsag_unix_account_t *account, int *workspace, request_t *request)
{
    const wsag_order_t *order = &request->order;
    wsag_file_piece_t *piece = &request->piece;
    *piece = (wsag_file_piece_t){.path = order->fields[WSAG_FIELD_PATH],
                                 .offset = order->head.piece_offset,
                                 .size = order->head.piece_size,
                                 .flags = (unsigned)order->head.piece_flags};
    WSAG_TRY(wsag_piece_check(piece, request->pool));
    WSAG_TRY(wsag_runner_check_booking(order));
    WSAG_TRY(wsag_runner_account(account, request->runner, order));
    WSAG_TRY(wsag_accounts_check_unused(&request->runner->accounts, account));
    piece->bytes = apr_palloc(request->pool, piece->size + 1);
    bool putting = order->head.verb == WSAG_VERB_PUT;
    if (putting && !wsag_receive(request->connection, piece->bytes, piece->size))
        return wsag_errorf(WSAG_ERR_INVALID, "the launcher cannot read the file's bytes");
    wsag_accounts_see_all(&request->runner->accounts);
    return wsag_workspace_open(workspace, &request->lodging, putting, account, request->runner,
                               order);
}

static wsag_error_t *put(request_t *request)
{
    const wsag_runner_t *runner = request->runner;
    wsag_job_record_t *record = &request->lodging;
    wsag_unix_account_t account;
    int workspace = -1;
    WSAG_TRY(open_piece(&account, &workspace, request));
    WSAG_TRY(wsag_record_take_turn(record));
    WSAG_TRY(wsag_workspace_preserve(record, request->order.head.end));
    if (wsag_tree_room(workspace) < (int64_t)request->piece.size)
        return wsag_errorf(WSAG_ERR_LIMIT, "the site's disk is nearly full");
    int64_t used = wsag_tree_size(workspace);
    WSAG_TRY(wsag_accounts_act_as(&runner->accounts, &account));
    return wsag_piece_write(&request->piece, workspace, used,
                            wsag_workspace_limit(runner, &request->order), request->pool);
}

static wsag_error_t *get(request_t *request)
{
    wsag_unix_account_t account;
    int workspace = -1;
    WSAG_TRY(open_piece(&account, &workspace, request));
    WSAG_TRY(wsag_accounts_act_as(&request->runner->accounts, &account));
    return wsag_piece_read(&request->piece, workspace, request->pool);
}

/* Run one of the site's own programs as the keeper, for as long as the front waits for it. */
static wsag_error_t *run_program(wsag_job_outcome_t *outcome, const char **said, request_t *request,
                                 const char *program, apr_interval_time_t timeout)
{
    const wsag_runner_t *runner = request->runner;
    wsag_supervision_t *supervision = &request->supervision;
    int output = memfd_create("output", MFD_CLOEXEC);
    if (output < 0)
        return wsag_error_system(errno, "cannot keep the output of %s", program);
    supervision->files[WSAG_STREAM_OUTPUT] = supervision->files[WSAG_STREAM_ERROR] = output;
    supervision->output_limit = WSAG_DETAIL_SIZE;
    supervision->time_limit = timeout;
    supervision->cancel = request->connection;
    WSAG_TRY(wsag_sandbox_start(&supervision->sandbox, runner, request->pool));
    WSAG_TRY(wsag_accounts_become_keeper(&runner->accounts));

    const wsag_order_t *booking = &request->order;
    wsag_order_t order = {
        .head = booking->head, .arguments = &program, .resources = booking->resources};
    order.head.argument_count = 1;
    order.head.variable_count = 0;
    order.head.transfer_count = 0;
    order.head.rlimits_given = 0;
    order.fields[WSAG_FIELD_ID] = booking->fields[WSAG_FIELD_ID];
    order.fields[WSAG_FIELD_OWNER] = booking->fields[WSAG_FIELD_OWNER];
    wsag_supervise(outcome, supervision, &order, request->pool);

    char *text = apr_pcalloc(request->pool, WSAG_DETAIL_SIZE);
    bool spoke = pread(output, text, WSAG_DETAIL_SIZE - 1, 0) > 0;
    *said = wsag_printable(wsag_trim(spoke ? text : outcome->detail, request->pool),
                           WSAG_DETAIL_SIZE, request->pool);
    return NULL;
}

static wsag_error_t *confirm(request_t *request)
{
    const wsag_runner_t *runner = request->runner;
    if (!runner->confirm_program)
        return NULL;
    WSAG_TRY(wsag_record_check_id(request->order.fields[WSAG_FIELD_ID]));
    WSAG_TRY(wsag_runner_check_booking(&request->order));
    WSAG_TRY(wsag_runner_check_resources(&request->order));
    wsag_job_outcome_t outcome = {0};
    const char *said = "";
    WSAG_TRY(
        run_program(&outcome, &said, request, runner->confirm_program, runner->confirm_timeout));
    if (outcome.phase == WSAG_JOB_OVERRAN)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "the confirm program gave no answer within %s",
                           wsag_span_format(runner->confirm_timeout, request->pool));
    if (outcome.phase != WSAG_JOB_EXITED || outcome.exit_code >= WSAG_EXIT_CANNOT_RUN)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "the confirm program failed: %s", said);
    if (outcome.exit_code != 0)
        return wsag_errorf(WSAG_ERR_REFUSED, "the site declined the booking%s%s", *said ? ": " : "",
                           said);
    return NULL;
}

static wsag_error_t *probe(request_t *request)
{
    wsag_sandbox_t *sandbox = &request->supervision.sandbox;
    sandbox->isolated = true;
    WSAG_TRY(wsag_workspace_make(&sandbox->workspace, request->runner->jobs, "probe",
                                 &sandbox->account, request->runner));
    wsag_job_outcome_t outcome = {0};
    const char *said = "";
    WSAG_TRY(run_program(&outcome, &said, request, "true", PROBE_TIMEOUT));
    return outcome.exit_code == 0 ? NULL : wsag_errorf(WSAG_ERR_UNSUPPORTED, "%s", said);
}

static request_t begin(const wsag_runner_t *runner, int connection, apr_pool_t *pool)
{
    return (request_t){.runner = runner,
                       .connection = connection,
                       .lodging = {.folder = -1, .file = -1},
                       .supervision.sandbox = {.account = runner->accounts.keeper, .workspace = -1},
                       .pool = pool};
}

void wsag_request_probe(const wsag_runner_t *runner, int connection, apr_pool_t *pool)
{
    request_t request = begin(runner, connection, pool);
    let_go(&request);
    wsag_reply_send(connection, runner->delegate ? NULL : probe(&request));
}

void wsag_request_serve(const wsag_runner_t *runner, int connection, apr_pool_t *pool)
{
    static wsag_error_t *(*const handlers[WSAG_VERB_COUNT])(request_t *) = {
        [WSAG_VERB_SUBMIT] = submit,     [WSAG_VERB_CANCEL] = cancel,
        [WSAG_VERB_COLLECT] = collect,   [WSAG_VERB_RELEASE] = release,
        [WSAG_VERB_SHARE] = share,       [WSAG_VERB_PUT] = put,
        [WSAG_VERB_GET] = get,           [WSAG_VERB_CONFIRM] = confirm,
        [WSAG_VERB_BIND] = bind_process, [WSAG_VERB_RETIME] = retime,
    };
    request_t request = begin(runner, connection, pool);
    bool received = wsag_order_receive(&request.order, connection);
    uint32_t verb = request.order.head.verb;
    if (received && runner->delegate && verb != WSAG_VERB_PUT && verb != WSAG_VERB_GET) {
        runner->delegate(runner->delegate_context, &request.order, connection, pool);
        return;
    }
    bool understood = received && verb < WSAG_VERB_COUNT;
    wsag_error_t *err = understood
                            ? handlers[request.order.head.verb](&request)
                            : wsag_errorf(WSAG_ERR_INVALID, "the launcher cannot read the order");
    bool has_piece = !err && request.order.head.verb == WSAG_VERB_GET;
    if (!request.started)
        let_go(&request);
    wsag_reply_send(connection, err);
    if (has_piece && wsag_send(connection, &request.piece.size, sizeof request.piece.size))
        wsag_send(connection, request.piece.bytes, request.piece.size);
    close(connection);
    if (request.started)
        supervise(&request);
    wsag_process_end_descendants();
}
