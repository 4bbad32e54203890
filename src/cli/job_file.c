#include "cli/job_file.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#include <apr_lib.h>

#include "base/json.h"
#include "base/money.h"
#include "base/random.h"
#include "cli/documents.h"
#include "cli/files.h"
#include "cli/follow.h"
#include "cli/offers.h"
#include "cli/output.h"
#include "dialects/job.h"
#include "terms/draft.h"

typedef struct entry_t {
    wsag_described_job_t described;
    const wsag_file_t *uploads;
    const char *id;
} entry_t;

typedef struct batch_t {
    wsag_cli_t *cli;
    const char *path;
    const wsag_job_options_t *overrides;
    entry_t *entries;
    int count;
} batch_t;

bool wsag_names_job_file(const char *word)
{
    static const char *const endings[] = {".jsdl", ".rsl", ".xrsl", ".xml"};
    const char *ending = word ? strrchr(word, '.') : NULL;
    for (size_t i = 0; ending && i < WSAG_COUNT(endings); i++) {
        if (strcasecmp(ending, endings[i]) == 0)
            return true;
    }
    return false;
}

static wsag_error_t *check_upload(const wsag_job_upload_t *upload, const char *place,
                                  const char *folder, const batch_t *batch)
{
    char file[PATH_MAX], root[PATH_MAX];
    if (access(place, R_OK) < 0 || !realpath(place, file) ||
        !realpath(*folder ? folder : ".", root))
        return wsag_error_system(errno, "cannot read %s", place);
    size_t size = root[1] ? strlen(root) : 0;
    if (strncmp(file, root, size) != 0 || (file[size] && file[size] != '/'))
        return wsag_errorf(WSAG_ERR_INVALID,
                           "%s is a link that leaves the job file's folder; copy the file there, "
                           "or take the Source out and use --upload",
                           place);
    if (batch->overrides->sandbox && !upload->overwrites)
        return wsag_errorf(WSAG_ERR_UNSUPPORTED,
                           "an upload replaces the sandbox's file, so its CreationFlag must be "
                           "overwrite");
    return NULL;
}

static wsag_error_t *find_uploads(entry_t *entry, const batch_t *batch)
{
    apr_pool_t *pool = batch->cli->pool;
    const char *folder =
        apr_pstrndup(pool, batch->path, (size_t)(apr_filepath_name_get(batch->path) - batch->path));
    apr_array_header_t *named, *files = apr_array_make(pool, 1, sizeof(wsag_file_t));
    WSAG_TRY(wsag_job_take_uploads(&named, entry->described.definition, pool));
    for (int i = 0; i < named->nelts; i++) {
        const wsag_job_upload_t *upload = &APR_ARRAY_IDX(named, i, wsag_job_upload_t);
        const char *place = apr_pstrcat(pool, folder, upload->path, NULL);
        WSAG_TRY(wsag_error_wrapf(check_upload(upload, place, folder, batch), "%s:%ld", batch->path,
                                  upload->line));
        if (entry == batch->entries)
            wsag_output_note(batch->cli, "%s:%ld: uploading %s", batch->path, upload->line, place);
        APR_ARRAY_PUSH(files, wsag_file_t) = (wsag_file_t){place, upload->name};
    }
    for (const wsag_file_t *file = batch->overrides->uploads; file->place; file++)
        APR_ARRAY_PUSH(files, wsag_file_t) = *file;
    APR_ARRAY_PUSH(files, wsag_file_t) = (wsag_file_t){0};
    entry->uploads = (const wsag_file_t *)files->elts;
    return NULL;
}

static wsag_error_t *prepare(batch_t *batch)
{
    wsag_cli_t *cli = batch->cli;
    wsag_text_t *content;
    wsag_job_file_t file;
    WSAG_TRY(wsag_cli_read(&content, cli, batch->path));
    WSAG_TRY(wsag_job_file_read(&file, content->data, content->size, batch->path, cli->pool));
    wsag_remarks_report(cli, file.remarks, batch->path);
    if (cli->json && file.remarks->nelts)
        wsag_output_json(stderr, json_pack("{so}", "remarks", wsag_remarks_as_json(file.remarks)));
    batch->count = file.jobs->nelts;
    batch->entries = apr_pcalloc(cli->pool, (size_t)batch->count * sizeof *batch->entries);
    if (batch->count > 1 && wsag_cli_option(cli, "download"))
        return wsag_errorf(WSAG_ERR_INVALID,
                           "--download: the files of %d jobs would replace one another; use "
                           "'wsag download' for each",
                           batch->count);
    for (int i = 0; i < batch->count; i++) {
        batch->entries[i].described = APR_ARRAY_IDX(file.jobs, i, wsag_described_job_t);
        WSAG_TRY(find_uploads(&batch->entries[i], batch));
    }
    return NULL;
}

static wsag_error_t *offer_one(wsag_record_t **created, const batch_t *batch, int index,
                               const wsag_offer_options_t *options, apr_pool_t *scratch_pool)
{
    entry_t *entry = &batch->entries[index];
    wsag_cli_t *cli = batch->cli;
    wsag_job_file_t alone = {.jobs = apr_array_make(scratch_pool, 1, sizeof entry->described)};
    APR_ARRAY_PUSH(alone.jobs, wsag_described_job_t) = entry->described;
    wsag_sent_t sent = {"description", 0, entry->described.definition,
                        wsag_job_file_write(&alone, scratch_pool)};
    wsag_job_options_t job = *batch->overrides;
    job.command = NULL;
    job.description = sent.text->data;
    job.uploads = entry->uploads;
    job.ahead = index;
    wsag_error_t *err = wsag_client_run(created, cli->client, &job, options);
    if (err && wsag_cli_option(cli, "wait"))
        cli->status = WSAG_EXIT_NO_RESULT;
    WSAG_TRY(wsag_draft_relocate(err, &sent, batch->path, scratch_pool));
    entry->id = apr_pstrdup(cli->pool, wsag_record_text(*created, "id"));
    return NULL;
}

static const char *title_of(const batch_t *batch, int index, apr_pool_t *pool)
{
    const char *values = batch->entries[index].described.values;
    return apr_psprintf(pool, "job %d of %d%s%s%s", index + 1, batch->count, values ? " (" : "",
                        values ? values : "", values ? ")" : "");
}

/* Each job has an AgreementId of its own, so repeating the command makes only those missing. */
static wsag_error_t *offer_all(const batch_t *batch, wsag_offer_options_t options,
                               apr_pool_t *iterpool)
{
    wsag_cli_t *cli = batch->cli;
    const char *stem = options.agreement_id ? options.agreement_id : wsag_random_hex(8, cli->pool);
    for (int i = 0; i < batch->count; i++) {
        apr_pool_clear(iterpool);
        options.agreement_id = apr_psprintf(iterpool, "%s-%d", stem, i + 1);
        wsag_error_t *err = offer_one(wsag_cli_record(iterpool), batch, i, &options, iterpool);
        const char *title = title_of(batch, i, iterpool);
        if (err && i)
            return wsag_error_wrapf(
                err, "the first %d were made and stand; to go on, repeat this with --id %s\n%s", i,
                stem, title);
        WSAG_TRY(wsag_error_wrapf(err, "%s", title));
        if (!cli->json && !wsag_cli_option(cli, "wait"))
            wsag_output_line("%s", batch->entries[i].id);
        fflush(stdout);
        wsag_output_note(cli, "%s: %s", batch->entries[i].id, title);
    }
    return NULL;
}

typedef struct summary_t {
    json_t *records;
    int failed;
    int first_failure;
    wsag_money_t total;
    const char *currency;
} summary_t;

static wsag_error_t *add_to_summary(summary_t *summary, const batch_t *batch, int index,
                                    apr_pool_t *scratch_pool)
{
    wsag_cli_t *cli = batch->cli;
    const entry_t *entry = &batch->entries[index];
    wsag_record_t **agreement = wsag_cli_record(scratch_pool);
    bool waiting = wsag_cli_option(cli, "wait");
    int code = 0;
    wsag_money_t amount;
    WSAG_TRY(waiting ? wsag_follow_silently(agreement, &code, cli, entry->id)
                     : wsag_client_describe(agreement, cli->client, entry->id));
    const char *money = wsag_record_text(*agreement, waiting ? "charged" : "price");
    WSAG_TRY(wsag_money_parse(&amount, money ? money : "0"));
    WSAG_TRY(wsag_money_add(&summary->total, amount));
    summary->currency = apr_pstrdup(cli->pool, wsag_record_text(*agreement, "currency"));
    const char *detail = wsag_record_text(wsag_record_child(*agreement, "job"), "detail");
    if (code && !summary->failed++)
        summary->first_failure = code;
    if (code)
        wsag_output_note(cli, "%s: %s failed with %d%s%s", entry->id,
                         title_of(batch, index, scratch_pool), code, detail ? ": " : "",
                         detail ? detail : "");
    char *text = wsag_record_json(*agreement);
    json_t *record = json_loads(text, 0, NULL);
    free(text);
    json_object_set_new(record, "values", json_pack("s?", entry->described.values));
    json_array_append_new(summary->records, record);
    return NULL;
}

static wsag_error_t *summarise(const batch_t *batch, apr_pool_t *iterpool)
{
    wsag_cli_t *cli = batch->cli;
    bool waiting = wsag_cli_option(cli, "wait");
    summary_t summary = {.records = json_array()};
    wsag_json_keep(summary.records, cli->pool);
    cli->status = waiting ? WSAG_EXIT_NO_RESULT : 0;
    for (int i = 0; i < batch->count; i++) {
        apr_pool_clear(iterpool);
        WSAG_TRY(wsag_error_wrapf(add_to_summary(&summary, batch, i, iterpool),
                                  "all %d jobs were made", batch->count));
    }
    const char *total = wsag_money_format(summary.total, cli->pool);
    const char *currency = summary.currency ? summary.currency : WSAG_NO_CURRENCY;
    if (cli->json)
        wsag_output_json(stdout, json_incref(summary.records));
    if (waiting)
        wsag_output_note(cli, "%d jobs: %d succeeded, %d failed; charged %s %s", batch->count,
                         batch->count - summary.failed, summary.failed, total, currency);
    else
        wsag_output_note(cli, "%d jobs, price %s %s", batch->count, total, currency);
    WSAG_TRY(wsag_output_flush());
    cli->status = summary.first_failure;
    return NULL;
}

wsag_error_t *wsag_job_file_run(wsag_cli_t *cli, const wsag_job_options_t *overrides,
                                const wsag_offer_options_t *options)
{
    batch_t batch = {cli, wsag_cli_option(cli, "file"), overrides, NULL, 0};
    if (*cli->operands)
        return wsag_cli_bad_input(
            cli, wsag_errorf(WSAG_ERR_INVALID, "'%s' is one word too many: %s holds the command",
                             *cli->operands, batch.path));
    wsag_error_t *err = prepare(&batch);
    if (err)
        return wsag_cli_bad_input(cli, err);
    if (batch.count > 1) {
        apr_pool_t *iterpool = wsag_pool_create(cli->pool);
        WSAG_TRY(offer_all(&batch, *options, iterpool));
        return summarise(&batch, iterpool);
    }
    wsag_record_t **created = wsag_cli_record(cli->pool);
    WSAG_TRY(offer_one(created, &batch, 0, options, cli->pool));
    WSAG_TRY(wsag_offer_announce(cli, *created));
    return wsag_files_collect(cli, batch.entries->id);
}
