#include "jobs/transfer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <curl/curl.h>

#include "base/allow.h"
#include "base/letters.h"
#include "jobs/process.h"
#include "jobs/staging.h"

enum {
    MOST_REDIRECTIONS = 10,
    CONNECT_SECONDS = 60,
    RESUME_MICROSECONDS = 250000,
    BLOCK = 256 * 1024,
    HTTP_SUCCESS = 2,
    HTTP_REDIRECTION = 3,
    HTTP_PRECONDITION_FAILED = 412,
    HTTP_TOO_MANY_REQUESTS = 429,
    HTTP_UNAVAILABLE = 503,
};

typedef struct session_t {
    wsag_file_transfer_t *transfer;
    CURL *curl;
    bool http;
    CURLcode code; /* of the last request */
    char error[CURL_ERROR_SIZE];
} session_t;

bool wsag_transfer_fail(wsag_file_transfer_t *transfer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(transfer->cause, sizeof transfer->cause, format, arguments);
    va_end(arguments);
    return false;
}

static bool fail_with_errno(wsag_file_transfer_t *transfer)
{
    return wsag_transfer_fail(transfer, "%s", strerror(errno));
}

static bool fail_as_existing(wsag_file_transfer_t *transfer)
{
    return wsag_transfer_fail(transfer, "it exists, and CreationFlag is dontOverwrite");
}

static bool has_scheme(const char *url, const char *scheme)
{
    return wsag_starts_with(url, scheme);
}

bool wsag_transfer_fail_as_large(wsag_file_transfer_t *transfer)
{
    return wsag_transfer_fail(
        transfer, transfer->sized
                      ? "it is larger than the transfer's Size"
                      : "it does not fit in the workspace's storage, or on the site's disk");
}

/* Wait until some of `wanted` bytes may go, and say how many. While a download waits, TCP holds
 * its sender back. */
static size_t await_turn(wsag_file_transfer_t *transfer, size_t wanted)
{
    if (!transfer->bandwidth || !wanted)
        return wanted;
    for (apr_interval_time_t wait;; usleep((useconds_t)wait)) {
        size_t size = wsag_pace_take(&wait, &transfer->pace, wanted, *transfer->bandwidth,
                                     wsag_process_uptime());
        if (size)
            return size;
    }
}

static bool store(wsag_file_transfer_t *transfer, int file, const char *bytes, size_t size)
{
    transfer->room -= (int64_t)size;
    if (transfer->room < 0)
        return wsag_transfer_fail_as_large(transfer);
    for (size_t slice; (slice = await_turn(transfer, size)); bytes += slice, size -= slice) {
        errno = ENOSPC; /* what a short write means */
        if (write(file, bytes, slice) != (ssize_t)slice)
            return fail_with_errno(transfer);
    }
    return true;
}

static bool copy(wsag_file_transfer_t *transfer, int from, int to)
{
    static char block[BLOCK];
    for (ssize_t size; (size = read(from, block, sizeof block));) {
        if (size < 0 ? !fail_with_errno(transfer) : !store(transfer, to, block, (size_t)size))
            return false;
    }
    return true;
}

/* For curl_free; or NULL. */
static char *path_of(wsag_file_transfer_t *transfer)
{
    char *path = NULL;
    CURLU *url = curl_url();
    CURLUcode code = curl_url_set(url, CURLUPART_URL, transfer->url, 0);
    code = code ? code : curl_url_get(url, CURLUPART_PATH, &path, CURLU_URLDECODE);
    curl_url_cleanup(url);
    if (code)
        wsag_transfer_fail(transfer, "%s", curl_url_strerror(code));
    return path;
}

int wsag_transfer_open_parent(const char **name, wsag_file_transfer_t *transfer)
{
    char *path = path_of(transfer), *slash = path ? strrchr(path, '/') : NULL;
    if (!slash)
        return -1;
    *slash = '\0';
    *name = slash + 1;
    int parent = open(*path ? path : "/", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (parent < 0)
        fail_with_errno(transfer);
    return parent;
}

/* libcurl would read a folder as an empty file, and cannot refuse to overwrite. */
static int open_file_url(wsag_file_transfer_t *transfer, int flags)
{
    char *path = path_of(transfer);
    if (!path)
        return -1;
    struct stat status;
    int file = open(path, flags | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, DEFFILEMODE);
    if (file < 0 && errno == EEXIST) {
        fail_as_existing(transfer);
    } else if (file < 0) {
        fail_with_errno(transfer);
    } else if (fstat(file, &status) < 0 || !S_ISREG(status.st_mode)) {
        wsag_transfer_fail(transfer, "it is not an ordinary file");
        close(file);
        file = -1;
    }
    curl_free(path);
    return file;
}

bool wsag_transfer_open(wsag_file_transfer_t *transfer)
{
    transfer->file = open_file_url(transfer, O_RDONLY);
    return transfer->file >= 0;
}

static bool copy_in(wsag_file_transfer_t *transfer)
{
    int source = open_file_url(transfer, O_RDONLY);
    if (source < 0)
        return false;
    bool copied = copy(transfer, source, transfer->file);
    close(source);
    return copied;
}

static bool replace_content(wsag_file_transfer_t *transfer, int target)
{
    struct stat ours, theirs;
    if (fstat(transfer->file, &ours) < 0 || fstat(target, &theirs) < 0)
        return fail_with_errno(transfer);
    if (ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino)
        return wsag_transfer_fail(transfer, "they are the same file");
    if (transfer->creation != WSAG_APPEND && ftruncate(target, 0) < 0)
        return fail_with_errno(transfer);
    return copy(transfer, transfer->file, target) &&
           (fsync(target) == 0 || fail_with_errno(transfer));
}

static bool copy_out(wsag_file_transfer_t *transfer)
{
    int flags = transfer->creation == WSAG_DONT_OVERWRITE ? O_EXCL : O_APPEND;
    int target = open_file_url(transfer, O_WRONLY | O_CREAT | flags);
    if (target < 0)
        return false;
    bool copied = replace_content(transfer, target);
    close(target);
    return copied;
}

static long response_code(const session_t *session)
{
    long code = 0;
    curl_easy_getinfo(session->curl, CURLINFO_RESPONSE_CODE, &code);
    return code;
}

static size_t discard(WSAG_UNUSED char *bytes, size_t size, size_t count, WSAG_UNUSED void *object)
{
    return size * count;
}

static size_t receive(char *bytes, size_t size, size_t count, void *object)
{
    const session_t *session = object;
    bool wanted = !session->http || response_code(session) / 100 == HTTP_SUCCESS;
    return !wanted || store(session->transfer, session->transfer->file, bytes, size * count)
               ? size * count
               : 0;
}

static size_t supply(char *bytes, size_t size, size_t count, void *object)
{
    wsag_file_transfer_t *transfer = object;
    struct stat status;
    if (fstat(transfer->file, &status) < 0)
        return CURL_READFUNC_ABORT;
    off_t left = WSAG_MAX(status.st_size - lseek(transfer->file, 0, SEEK_CUR), 0);
    ssize_t got =
        read(transfer->file, bytes, await_turn(transfer, WSAG_MIN(size * count, (size_t)left)));
    return got < 0 ? CURL_READFUNC_ABORT : (size_t)got;
}

static int seek(void *object, curl_off_t offset, int origin)
{
    return lseek(((const wsag_file_transfer_t *)object)->file, offset, origin) < 0
               ? CURL_SEEKFUNC_FAIL
               : CURL_SEEKFUNC_OK;
}

static void begin(session_t *session, wsag_file_transfer_t *transfer)
{
    *session = (session_t){.transfer = transfer, .curl = curl_easy_init()};
    CURL *curl = session->curl;
    if (!curl)
        abort();
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, session->error);
    curl_easy_setopt(curl, CURLOPT_PROTOCOLS_STR, "http,https,ftp");
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "wsag/" PACKAGE_VERSION);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_FTP_SKIP_PASV_IP, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    if (!*transfer->authority)
        return;
    struct curl_blob authority = {(void *)transfer->authority, strlen(transfer->authority),
                                  CURL_BLOB_NOCOPY};
    curl_easy_setopt(curl, CURLOPT_CAINFO_BLOB, &authority);
    curl_easy_setopt(curl, CURLOPT_CAPATH, NULL);
}

static CURLcode perform(session_t *session, const char *url)
{
    session->http = has_scheme(url, "http");
    curl_easy_setopt(session->curl, CURLOPT_URL, url);
    return session->code = curl_easy_perform(session->curl);
}

static bool fail_with_code(session_t *session, CURLcode code)
{
    if (!*session->transfer->cause)
        wsag_transfer_fail(session->transfer, "%s",
                           *session->error ? session->error : curl_easy_strerror(code));
    return false;
}

/* libcurl would follow a redirection without asking where it leads. */
static bool follow(session_t *session, bool uploading)
{
    wsag_file_transfer_t *transfer = session->transfer;
    const char *url = transfer->url;
    for (int hop = 0; hop <= MOST_REDIRECTIONS; hop++) {
        if (uploading)
            lseek(transfer->file, 0, SEEK_SET);
        CURLcode code = perform(session, url);
        long status = response_code(session);
        if (code)
            return fail_with_code(session, code);
        if (!session->http || status / 100 == HTTP_SUCCESS)
            return true;
        if (status == HTTP_PRECONDITION_FAILED && uploading)
            return fail_as_existing(transfer);
        curl_easy_getinfo(session->curl, CURLINFO_REDIRECT_URL, &url);
        if (status / 100 != HTTP_REDIRECTION || !url)
            return wsag_transfer_fail(transfer, "the server answered with status %ld", status);
        if (!has_scheme(url, "http") || !wsag_address_allowed(transfer->prefixes, url))
            return wsag_transfer_fail(
                transfer, "it redirects to %.120s, which this site does not allow", url);
    }
    return wsag_transfer_fail(transfer, "it redirects more than %d times", MOST_REDIRECTIONS);
}

static bool decode(wsag_file_transfer_t *transfer)
{
    int size;
    char *bytes = curl_easy_unescape(NULL, transfer->url + strlen(WSAG_DATA_URL), 0, &size);
    bool stored =
        bytes ? store(transfer, transfer->file, bytes, (size_t)size) : fail_with_errno(transfer);
    curl_free(bytes);
    return stored;
}

static bool may_pass(const session_t *session)
{
    CURLcode code = session->code;
    long status = response_code(session);
    return code == CURLE_PARTIAL_FILE || code == CURLE_RECV_ERROR || code == CURLE_SEND_ERROR ||
           code == CURLE_COULDNT_CONNECT || code == CURLE_SSL_CONNECT_ERROR ||
           code == CURLE_GOT_NOTHING || code == CURLE_OPERATION_TIMEDOUT ||
           code == CURLE_HTTP2_STREAM ||
           (!code && (status == HTTP_UNAVAILABLE || status == HTTP_TOO_MANY_REQUESTS));
}

/* Go on with a download that broke off, for as long as the job has time. The strong ETag keeps
 * the rest from being that of another file: libcurl refuses the whole one that is sent then. */
static bool resume(session_t *session)
{
    wsag_file_transfer_t *transfer = session->transfer;
    struct curl_header *tag;
    char line[256];
    if (response_code(session) / 100 != HTTP_SUCCESS ||
        curl_easy_header(session->curl, "ETag", 0, CURLH_HEADER, -1, &tag) || *tag->value != '"' ||
        snprintf(line, sizeof line, "If-Range: %s", tag->value) >= (int)sizeof line)
        return false;
    struct curl_slist condition = {.data = line};
    curl_easy_setopt(session->curl, CURLOPT_HTTPHEADER, &condition);
    bool done = false;
    while (!done && may_pass(session)) {
        usleep(RESUME_MICROSECONDS);
        *transfer->cause = '\0';
        curl_easy_setopt(session->curl, CURLOPT_RESUME_FROM_LARGE,
                         (curl_off_t)lseek(transfer->file, 0, SEEK_CUR));
        done = follow(session, false);
    }
    curl_easy_setopt(session->curl, CURLOPT_HTTPHEADER, NULL);
    if (session->code == CURLE_RANGE_ERROR)
        return wsag_transfer_fail(transfer, "it broke off, and has changed or cannot be resumed");
    return done;
}

bool wsag_transfer_download(wsag_file_transfer_t *transfer)
{
    if (!*transfer->url)
        return copy(transfer, transfer->source, transfer->file);
    if (has_scheme(transfer->url, WSAG_DATA_URL))
        return decode(transfer);
    if (has_scheme(transfer->url, "file:"))
        return copy_in(transfer);
    session_t session;
    begin(&session, transfer);
    curl_easy_setopt(session.curl, CURLOPT_WRITEFUNCTION, receive);
    curl_easy_setopt(session.curl, CURLOPT_WRITEDATA, &session);
    bool done = follow(&session, false) || (transfer->sized && resume(&session));
    curl_easy_cleanup(session.curl);
    return done;
}

/* FTP has no upload that spares an existing file, so we ask first. */
static bool is_vacant(session_t *session)
{
    curl_easy_setopt(session->curl, CURLOPT_NOBODY, 1L);
    CURLcode code = perform(session, session->transfer->url);
    curl_easy_setopt(session->curl, CURLOPT_NOBODY, 0L);
    return code == CURLE_REMOTE_FILE_NOT_FOUND ||
           (code ? fail_with_code(session, code) : fail_as_existing(session->transfer));
}

static bool put(session_t *session)
{
    wsag_file_transfer_t *transfer = session->transfer;
    CURL *curl = session->curl;
    bool sparing = transfer->creation == WSAG_DONT_OVERWRITE;
    if (sparing && has_scheme(transfer->url, "ftp:") && !is_vacant(session))
        return false;
    struct curl_slist condition = {.data = (char *)"If-None-Match: *"};
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, sparing ? &condition : NULL);
    curl_easy_setopt(curl, CURLOPT_UPLOAD, 1L);
    curl_easy_setopt(curl, CURLOPT_APPEND, (long)(transfer->creation == WSAG_APPEND));
    curl_easy_setopt(curl, CURLOPT_INFILESIZE_LARGE,
                     (curl_off_t)lseek(transfer->file, 0, SEEK_END));
    curl_easy_setopt(curl, CURLOPT_READFUNCTION, supply);
    curl_easy_setopt(curl, CURLOPT_READDATA, transfer);
    curl_easy_setopt(curl, CURLOPT_SEEKFUNCTION, seek);
    curl_easy_setopt(curl, CURLOPT_SEEKDATA, transfer);
    bool done = follow(session, true);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, NULL);
    return done;
}

bool wsag_transfer_upload(wsag_file_transfer_t *transfer)
{
    transfer->room = INT64_MAX;
    if (has_scheme(transfer->url, "file:"))
        return copy_out(transfer);
    session_t session;
    begin(&session, transfer);
    bool done = put(&session);
    curl_easy_cleanup(session.curl);
    return done;
}
