/* wsag upload and download, and the files of wsag run. */
#include "cli/files.h"

#include <errno.h>
#include <unistd.h>

#include <apr_lib.h>

#include "cli/output.h"

typedef wsag_error_t *reader_fn(wsag_file_t *file, const char *text, apr_pool_t *pool);

/* The last '=' starts the file's name, unless it is the only one in a parameter of the query. */
static wsag_error_t *read_stage_in(wsag_file_t *file, const char *text, apr_pool_t *pool)
{
    const char *query = strchr(text, '?'), *sign = strrchr(text, '=');
    const char *parameter = query && strrchr(query, '&') ? strrchr(query, '&') : query;
    bool named = sign && sign[1] &&
                 (!parameter || memchr(parameter, '=', (size_t)WSAG_MAX(sign - parameter, 0)));
    *file = named ? (wsag_file_t){apr_pstrmemdup(pool, text, (size_t)(sign - text)), sign + 1}
                  : (wsag_file_t){text, NULL};
    return strchr(file->place, ':')
               ? NULL
               : wsag_errorf(WSAG_ERR_INVALID,
                             "'%.200s' is not a URL; for a file on this machine, use --upload",
                             file->place);
}

static wsag_error_t *read_stage_out(wsag_file_t *file, const char *text, apr_pool_t *pool)
{
    size_t size = strcspn(text, "=");
    if (!size || !strchr(text + size, ':'))
        return wsag_errorf(WSAG_ERR_INVALID, "'%.200s' is not like FILE=URL", text);
    *file = (wsag_file_t){text + size + 1, apr_pstrmemdup(pool, text, size)};
    return NULL;
}

static wsag_error_t *read_upload(wsag_file_t *file, const char *text, WSAG_UNUSED apr_pool_t *pool)
{
    *file = (wsag_file_t){text, NULL};
    return access(text, R_OK) < 0 ? wsag_error_system(errno, "cannot read %s", text) : NULL;
}

static wsag_error_t *read_files(const wsag_file_t **result, wsag_cli_t *cli, const char *option,
                                reader_fn *read_file)
{
    apr_array_header_t *texts = wsag_cli_values(cli, option);
    wsag_file_t *files = apr_pcalloc(cli->pool, (size_t)(texts->nelts + 1) * sizeof *files);
    for (int i = 0; i < texts->nelts; i++)
        WSAG_TRY(wsag_cli_bad_option(
            cli, option, read_file(&files[i], APR_ARRAY_IDX(texts, i, const char *), cli->pool)));
    *result = files;
    return NULL;
}

static wsag_error_t *check_downloads(const wsag_cli_t *cli)
{
    const char *const *names = wsag_cli_list(cli, "download");
    if (*names && !wsag_cli_option(cli, "wait"))
        return wsag_errorf(WSAG_ERR_INVALID, "it needs --wait; or use 'wsag download' later");
    for (; *names; names++) {
        const char *local = apr_filepath_name_get(*names);
        for (const char *const *other = names + 1; *other; other++) {
            if (!wsag_same(*other, *names) && wsag_same(apr_filepath_name_get(*other), local))
                return wsag_errorf(WSAG_ERR_INVALID, "%s and %s would both arrive as %s", *names,
                                   *other, local);
        }
    }
    return NULL;
}

wsag_error_t *wsag_files_read_options(wsag_job_options_t *job, wsag_cli_t *cli)
{
    WSAG_TRY(read_files(&job->stage_in, cli, "stage-in", read_stage_in));
    WSAG_TRY(read_files(&job->stage_out, cli, "stage-out", read_stage_out));
    WSAG_TRY(read_files(&job->uploads, cli, "upload", read_upload));
    return wsag_cli_bad_option(cli, "download", check_downloads(cli));
}

wsag_error_t *wsag_files_collect(wsag_cli_t *cli, const char *agreement)
{
    wsag_text_t *causes = wsag_text_make(0, cli->pool);
    wsag_code_t code = WSAG_OK;
    for (const char *const *name = wsag_cli_list(cli, "download"); *name; name++) {
        wsag_error_t *err =
            wsag_client_download(cli->client, agreement, &(wsag_file_t){".", *name});
        if (err) {
            wsag_text_addf(causes, "%s\n", err->message);
            code = err->code;
        }
        wsag_error_clear(err);
    }
    if (code && !cli->status)
        cli->status = WSAG_EXIT_NO_RESULT;
    return code ? wsag_errorf(code, "%s", causes->data) : NULL;
}

static wsag_error_t *upload(wsag_cli_t *cli)
{
    wsag_file_t file;
    WSAG_TRY(wsag_cli_bad_input(cli, read_upload(&file, cli->operands[1], cli->pool)));
    file.name = cli->operands[2];
    WSAG_TRY(wsag_client_upload(cli->client, cli->operands[0], &file));
    wsag_output_done(cli, "uploaded", file.place);
    return NULL;
}

static wsag_error_t *download(wsag_cli_t *cli)
{
    wsag_file_t file = {cli->operands[2] ? cli->operands[2] : ".", cli->operands[1]};
    WSAG_TRY(wsag_client_download(cli->client, cli->operands[0], &file));
    wsag_output_done(cli, "downloaded", file.name);
    return NULL;
}

const wsag_subcommand_t wsag_file_commands[] = {
    {.name = "upload",
     .operands = "AGREEMENT FILE [NAME]",
     .summary = "Send a file to the workspace of a job or a sandbox",
     .details = "NAME is its path there, by default the last part of FILE. It keeps its\n"
                "executable bit, and appears only once all of it has arrived.",
     .run = upload},
    {.name = "download",
     .operands = "AGREEMENT NAME [FILE]",
     .summary = "Fetch a file from the workspace of a job or a sandbox",
     .details = "FILE may be a folder, and is the current one by default. A file that is there is\n"
                "replaced only once all of the new one has arrived.",
     .run = download},
    {0},
};
