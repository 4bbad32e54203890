#include "client/docket.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include <apr_fnmatch.h>

#include "base/file.h"

#define SECRET_FORM "{ss ss ss}"

enum {
    LARGEST_FILE = 64 * 1024,
    PRIVATE = 0600
};

wsag_error_t *wsag_docket_open(wsag_docket_t *docket, const char *folder, const char *auction,
                               apr_pool_t *pool)
{
    *docket = (wsag_docket_t){folder, apr_pstrcat(pool, folder, "/", auction, NULL), pool};
    if (!folder || !auction || !*auction || auction[strspn(auction, "0123456789abcdef-")])
        return wsag_errorf(WSAG_ERR_INVALID, "a bidder needs a folder, and an auction's id");
    return NULL;
}

wsag_error_t *wsag_docket_lock(const wsag_docket_t *docket)
{
    return wsag_folder_claim(docket->folder, docket->pool);
}

static const char *path_of(const wsag_docket_t *docket, const char *ending)
{
    return apr_pstrcat(docket->pool, docket->stem, ending, NULL);
}

const char *wsag_docket_secret_path(const wsag_docket_t *docket)
{
    return path_of(docket, ".secret");
}

static wsag_error_t *parse_secret(wsag_secret_bid_t *bid, const char *text, apr_pool_t *pool)
{
    const char *amount;
    json_t *json;
    WSAG_TRY(wsag_says_parse(&json, text, pool));
    WSAG_TRY(wsag_says_unpack(json, SECRET_FORM, "bidder", &bid->bidder, "amount", &amount, "nonce",
                              &bid->nonce));
    return wsag_money_parse(&bid->amount, amount);
}

wsag_error_t *wsag_docket_read_secret(wsag_secret_bid_t *bid, const wsag_docket_t *docket)
{
    const char *path = wsag_docket_secret_path(docket);
    wsag_text_t *text;
    *bid = (wsag_secret_bid_t){0};
    if (access(path, F_OK) < 0 && errno == ENOENT)
        return NULL;
    WSAG_TRY(wsag_file_read(&text, path, LARGEST_FILE, docket->pool));
    return wsag_error_wrapf(parse_secret(bid, text->data, docket->pool), "%s", path);
}

static wsag_error_t *write_line(const char *path, const char *text, apr_pool_t *pool)
{
    const char *line = apr_pstrcat(pool, text, "\n", NULL);
    return wsag_file_write(path, line, strlen(line), PRIVATE, pool);
}

wsag_error_t *wsag_docket_keep_secret(const wsag_docket_t *docket, const wsag_secret_bid_t *bid)
{
    apr_pool_t *pool = docket->pool;
    json_t *json = json_pack(SECRET_FORM, "bidder", bid->bidder, "amount",
                             wsag_money_format(bid->amount, pool), "nonce", bid->nonce);
    return write_line(wsag_docket_secret_path(docket),
                      wsag_says_text(wsag_json_keep(json, pool), pool), pool);
}

wsag_error_t *wsag_docket_keep_signer(const wsag_docket_t *docket, const char *file,
                                      const char *key_file)
{
    const char *link = path_of(docket, ".key");
    char key[PATH_MAX];
    wsag_text_t *pem;
    unlink(link);
    if (key_file && (!realpath(key_file, key) || symlink(key, link) < 0))
        return wsag_error_system(errno, "cannot link to %s", key_file);
    WSAG_TRY(wsag_file_read(&pem, file, LARGEST_FILE, docket->pool));
    wsag_error_t *err =
        wsag_file_write(path_of(docket, ".signer"), pem->data, pem->size, PRIVATE, docket->pool);
    explicit_bzero(pem->data, pem->size);
    return err;
}

void wsag_docket_find_signer(const char **file, const char **key_file, const wsag_docket_t *docket)
{
    const char *kept = path_of(docket, ".signer"), *link = path_of(docket, ".key");
    char ignored;
    if (access(kept, F_OK) < 0)
        return;
    *file = kept;
    *key_file = readlink(link, &ignored, 1) < 0 ? NULL : link;
}

void wsag_docket_forget_bid(const wsag_docket_t *docket)
{
    unlink(wsag_docket_secret_path(docket));
    unlink(path_of(docket, ".signer"));
    unlink(path_of(docket, ".key"));
}

wsag_error_t *wsag_docket_keep_receipt(const wsag_docket_t *docket, const char *text,
                                       const wsag_receipt_t *expected, const char *site)
{
    apr_pool_t *pool = docket->pool;
    wsag_receipt_t receipt;
    X509 *signer;
    WSAG_TRY(wsag_receipt_read(&receipt, &signer, text ? text : "", pool));
    if (!wsag_receipts_agree(&receipt, expected))
        return wsag_errorf(WSAG_ERR_SIGNATURE, "it is for something else");
    if (!wsag_same(wsag_x509_fingerprint(signer, pool), site) ||
        !wsag_x509_is_current(signer, receipt.at))
        return wsag_errorf(WSAG_ERR_SIGNATURE, "it was not signed with the site's certificate");
    return write_line(apr_psprintf(pool, "%s.%s.json", docket->stem, expected->what), text, pool);
}

wsag_error_t *wsag_docket_receipts(apr_array_header_t *texts, const wsag_docket_t *docket)
{
    apr_pool_t *pool = docket->pool;
    apr_array_header_t *names;
    apr_status_t status =
        apr_match_glob(apr_pstrcat(pool, docket->stem, ".*.json", NULL), &names, pool);
    if (status)
        return APR_STATUS_IS_ENOENT(status)
                   ? NULL
                   : wsag_error_system(status, "cannot read %s", docket->folder);
    WSAG_EACH (const char *const, name, names) {
        wsag_text_t *text;
        WSAG_TRY(wsag_file_read(&text, apr_pstrcat(pool, docket->folder, "/", *name, NULL),
                                LARGEST_FILE, pool));
        APR_ARRAY_PUSH(texts, const char *) = text->data;
    }
    return NULL;
}
