/* Checking an auction's transcript with no site. */
#include "auction/recount.h"
#include "client/docket.h"
#include "client/trusted.h"
#include "client/wsag_verifiable.h"
#include "veil/record.h"

static const struct {
    const char *protocol;
    wsag_scrutiny_fn *scrutinise;
} protocols[] = {
    {WSAG_VERIFIABLE, wsag_recount},
    {WSAG_PRIVATE, wsag_private_scrutiny},
};

/* The auctioneer has signed the record, so whatever is wrong with it is its fault. */
static wsag_error_t *scrutinise(wsag_findings_t *findings, const wsag_transcript_t *transcript,
                                apr_pool_t *pool)
{
    for (size_t i = 0; i < WSAG_COUNT(protocols); i++) {
        if (!wsag_same(protocols[i].protocol, transcript->protocol))
            continue;
        wsag_error_t *err = protocols[i].scrutinise(findings, transcript, pool);
        if (err)
            err->code = WSAG_ERR_SIGNATURE;
        return wsag_error_wrapf(err, "the auctioneer has signed a false transcript");
    }
    return wsag_errorf(WSAG_ERR_UNSUPPORTED, "the transcript's protocol, '%s', is unknown",
                       wsag_printable(transcript->protocol, 80, pool));
}

static wsag_error_t *check_receipt(const char *text, const wsag_transcript_t *transcript,
                                   const wsag_findings_t *findings, const char *providers,
                                   apr_pool_t *pool)
{
    wsag_receipt_t receipt;
    X509 *signer;
    wsag_error_t *err = wsag_receipt_read(&receipt, &signer, text, pool);
    if (!err)
        err = wsag_require_trusted(signer, "provider", providers, receipt.at, pool);
    if (!err && !wsag_same(receipt.auction, transcript->auction))
        err = wsag_errorf(WSAG_ERR_INVALID, "it is for another auction, %s",
                          wsag_printable(receipt.auction, 80, pool));
    if (!err)
        return wsag_findings_require(findings, &receipt, pool);
    err->code = WSAG_ERR_INVALID; /* anyone can make a bad receipt */
    return err;
}

static wsag_error_t *gather_receipts(apr_array_header_t *texts,
                                     const wsag_auction_evidence_t *evidence, const char *auction,
                                     apr_pool_t *pool)
{
    wsag_docket_t docket;
    for (const char *const *text = evidence->receipts; text && *text; text++)
        APR_ARRAY_PUSH(texts, const char *) = *text;
    if (!evidence->folder)
        return NULL;
    WSAG_TRY(wsag_docket_open(&docket, evidence->folder, auction, pool));
    return wsag_docket_receipts(texts, &docket);
}

static wsag_error_t *verify(wsag_record_t **report, const char *json,
                            const wsag_auction_evidence_t *evidence, apr_pool_t *pool)
{
    wsag_findings_t findings = wsag_findings_make(pool);
    apr_array_header_t *receipts = apr_array_make(pool, 2, sizeof(const char *));
    wsag_transcript_t transcript;
    WSAG_TRY(wsag_error_wrapf(wsag_transcript_read(&transcript, json, pool), "the transcript"));
    WSAG_TRY(wsag_require_trusted(transcript.signer, "provider", evidence->providers, transcript.at,
                                  pool));
    WSAG_TRY(scrutinise(&findings, &transcript, pool));
    WSAG_TRY(wsag_findings_note_undelivered(&findings, &transcript));
    WSAG_TRY(gather_receipts(receipts, evidence, transcript.auction, pool));
    for (int i = 0; i < receipts->nelts; i++)
        WSAG_TRY(wsag_error_wrapf(check_receipt(APR_ARRAY_IDX(receipts, i, const char *),
                                                &transcript, &findings, evidence->providers, pool),
                                  "receipt %d", i + 1));
    json_object_update_new(
        findings.report, json_pack("{ss ss si s{ss ss}}", "auction", transcript.auction, "protocol",
                                   transcript.protocol, "receipts", receipts->nelts, "provider",
                                   "subject", wsag_x509_subject(transcript.signer, pool),
                                   "fingerprint", wsag_x509_fingerprint(transcript.signer, pool)));
    *report = (wsag_record_t *)json_incref(findings.report);
    return NULL;
}

wsag_error_t *wsag_verify_auction(wsag_record_t **report, const char *json,
                                  const wsag_auction_evidence_t *evidence)
{
    wsag_base_init();
    apr_pool_t *pool = wsag_pool_create(NULL);
    *report = NULL;
    wsag_error_t *err = verify(report, json, evidence, pool);
    apr_pool_destroy(pool);
    return err;
}
