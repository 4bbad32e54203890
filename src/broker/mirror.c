#include "broker/mirror.h"

#include "agreement/lifecycle.h"
#include "base/size.h"
#include "broker/bids.h"
#include "broker/conduct.h"
#include "broker/parts.h"
#include "broker/verdict.h"
#include "registry/reputation.h"
#include "remote/holds.h"
#include "trade/books.h"

enum {
    LONGEST_DETAIL = 400
};

static wsag_dial_t call_part(const wsag_part_t *part, const wsag_site_t *site, const char *body,
                             apr_pool_t *pool)
{
    return (wsag_dial_t){site, apr_pstrcat(pool, "Agreement/", part->remote_id, NULL),
                         .body = body};
}

wsag_dial_t wsag_mirror_call(const wsag_part_t *part, const wsag_site_t *site, apr_pool_t *pool)
{
    if (part->errand >= WSAG_ERRAND_RELEASE_BID)
        return wsag_bid_call(part, site, pool);
    if (!part->errand || part->errand == WSAG_ERRAND_SEE_END)
        return wsag_dial_describe(site, part->remote_id, pool);
    if (part->state != WSAG_PART_ACTIVE)
        return part->errand == WSAG_ERRAND_END
                   ? wsag_dial_abort(site, part->reference, pool)
                   : wsag_dial_commit(site, part->remote_id, false, pool);
    if (part->errand == WSAG_ERRAND_END)
        return call_part(part, site, "<wsag:TerminateInput/>", pool);
    return call_part(part, site,
                     apr_psprintf(pool, "<Release><From>%s</From></Release>",
                                  wsag_time_format(part->slot_end, pool)),
                     pool);
}

/* A part as the store has it now. */
typedef struct news_t {
    wsag_step_t *step;
    wsag_part_t *part;
    wsag_case_t *item; /* NULL unless a live agreement stands on the part */
    wsag_dial_t *call;
    wsag_sequel_t sequel;
} news_t;

static wsag_error_t *have_job_followed(const news_t *news)
{
    return news->item && news->item->agreement.launched
               ? wsag_step_schedule(news->step, news->part->agreement, WSAG_TASK_FOLLOW,
                                    news->step->now)
               : NULL;
}

/* All or none: the agreement ends with any of its parts, and so the others do. */
static wsag_error_t *break_off(news_t *news, wsag_party_t party, const char *cause)
{
    wsag_part_t *part = news->part;
    apr_pool_t *pool = news->step->pool;
    bool was_broken = part->broken;
    part->broken = news->item && !news->item->agreement.ended_by;
    if (part->broken && !was_broken && party == WSAG_PROVIDER)
        WSAG_TRY(wsag_reputation_record(news->step->db, news->call->site->address, WSAG_SAW_BROKEN,
                                        news->step->now, pool));
    part->detail = apr_psprintf(pool, "%s: %s", wsag_part_label(part, pool), cause);
    if (part->is_job && part->job_phase <= WSAG_JOB_RUNNING) {
        part->job_phase = WSAG_JOB_LOST;
        part->job_finished = news->step->now;
    }
    /* A job's end is for its chore to record, unless it has to be told whose doing that was. */
    if (part->broken && (!part->is_job || party == WSAG_REVOKER))
        WSAG_TRY(wsag_terminate(news->item, party, part->detail));
    return part->is_job ? have_job_followed(news) : NULL;
}

/* For a part that its supplier still has. */
static wsag_error_t *give_up(news_t *news, const char *cause)
{
    news->part->errand = WSAG_MAX(news->part->errand, WSAG_ERRAND_END);
    news->sequel = WSAG_CALL_LATER;
    return break_off(news, WSAG_PROVIDER, cause);
}

static void part_ended(news_t *news)
{
    news->part->state = WSAG_PART_ENDED;
    news->part->errand = WSAG_NO_ERRAND;
    news->sequel = WSAG_IN_STEP;
}

static wsag_error_t *take_silence(news_t *news)
{
    wsag_part_t *part = news->part;
    wsag_step_t *step = news->step;
    apr_interval_time_t patience = step->core->config->broker_patience;
    news->sequel = WSAG_CALL_LATER;
    if (!part->silent_since) {
        part->silent_since = step->now;
        if (news->item)
            wsag_case_note(news->item, WSAG_EVENT_WARNING, NULL,
                           apr_psprintf(step->pool, "%s is out of reach: %s",
                                        wsag_part_label(part, step->pool), news->call->problem));
    }
    if (!news->item || step->now < part->silent_since + patience)
        return NULL;
    return give_up(news, apr_psprintf(step->pool, "the site has not answered for %s",
                                      wsag_span_format(patience, step->pool)));
}

static wsag_error_t *read_time(apr_time_t *time, const xmlNode *job, const char *name,
                               apr_pool_t *pool)
{
    const char *text = wsag_dial_text(job, name, pool);
    return text ? wsag_time_parse(time, text) : NULL;
}

static wsag_error_t *read_count(int64_t *count, const xmlNode *job, const char *name, int64_t most,
                                apr_pool_t *pool)
{
    const char *text = wsag_dial_text(job, name, pool);
    return text ? wsag_count_parse(count, text, 0, most) : NULL;
}

static wsag_error_t *read_job(wsag_part_t *part, const xmlNode *reply, apr_time_t now,
                              apr_pool_t *pool)
{
    const xmlNode *job = wsag_xml_child(reply, WSAG_NS_SITE, "Job");
    const char *phase =
        wsag_dial_text(wsag_xml_child(reply, WSAG_NS_SITE, "Agreement"), "JobPhase", pool);
    const char *cpu_time = wsag_dial_text(job, "CpuTime", pool);
    const char *detail = wsag_dial_text(job, "Detail", pool);
    int64_t exit_code = -1;
    part->job_phase =
        wsag_name_index(phase ? phase : "", wsag_job_phase_names, WSAG_JOB_PHASE_COUNT);
    if (part->job_phase < 0)
        return wsag_errorf(WSAG_ERR_INVALID, "it gives the job no phase");
    WSAG_TRY(read_time(&part->job_started, job, "Started", pool));
    WSAG_TRY(read_time(&part->job_finished, job, "Finished", pool));
    WSAG_TRY(read_count(&exit_code, job, "ExitCode", INT16_MAX, pool));
    WSAG_TRY(read_count(&part->peak_memory, job, "PeakMemory", INT64_MAX, pool));
    WSAG_TRY(cpu_time ? wsag_duration_parse(&part->cpu_time, cpu_time) : NULL);
    part->exit_code = (int)exit_code;
    part->detail = detail ? wsag_printable(detail, LONGEST_DETAIL, pool) : NULL;
    /* The owner is charged by these. */
    part->job_started = WSAG_MIN(part->job_started, now);
    if (part->job_phase > WSAG_JOB_RUNNING)
        part->job_finished = WSAG_MAX(part->job_started,
                                      part->job_finished ? WSAG_MIN(part->job_finished, now) : now);
    return NULL;
}

static const char *last_word(const xmlNode *reply, apr_pool_t *pool)
{
    const char *why = NULL;
    WSAG_XML_EACH_CHILD (event, reply) {
        if (wsag_xml_is(event, WSAG_NS_SITE, "Event") &&
            wsag_same(wsag_dial_text(event, "Kind", pool), "state"))
            why = wsag_dial_text(event, "Why", pool);
    }
    return why ? wsag_printable(why, LONGEST_DETAIL, pool) : "the site ended it";
}

/* A supplier may move a booking within its window. The slot of a co-allocation cannot move. */
static wsag_error_t *follow_slot(news_t *news, const wsag_remote_standing_t *standing)
{
    wsag_part_t *part = news->part;
    apr_array_header_t *parts;
    if (part->errand || standing->start >= standing->end ||
        (standing->start == part->slot_start && standing->end == part->slot_end))
        return NULL;
    bool moved = standing->end != part->slot_end;
    bool shortened = !part->is_job && standing->start == part->slot_start;
    part->slot_start = standing->start;
    part->slot_end = standing->end;
    if (!news->item) { /* it was left to run out, and no longer would */
        part->errand = WSAG_ERRAND_END;
        return NULL;
    }
    if (shortened)
        return NULL;
    const wsag_agreement_t *agreement = &news->item->agreement;
    bool in_window = standing->start >= agreement->not_before &&
                     standing->end - agreement->length <= agreement->latest_start;
    bool taken;
    WSAG_TRY(wsag_store_parts(&parts, news->step->db, part->agreement, news->step->pool));
    if (!part->is_job && moved && (parts->nelts > 1 || !in_window))
        return give_up(news, "the site has moved it to another time");
    return parts->nelts == 1
               ? wsag_broker_take_slot(&taken, news->item, standing->start, standing->end)
               : NULL;
}

/* A supplier ends a binding with its task, which may be heard of first. The broker's own binding
 * ends with its own task in a moment, and nobody has failed. */
static wsag_error_t *follows_task(bool *follows, const news_t *news, const char *cause)
{
    apr_array_header_t *parts;
    *follows = false;
    if (!news->item || !news->item->agreement.task)
        return NULL;
    WSAG_TRY(
        wsag_store_parts(&parts, news->step->db, news->item->agreement.task, news->step->pool));
    WSAG_EACH (const wsag_part_t, part, parts)
        *follows |= part->remote_id && strstr(cause, part->remote_id);
    return NULL;
}

static wsag_error_t *take_end(news_t *news, const wsag_remote_standing_t *standing)
{
    const wsag_part_t *part = news->part;
    apr_pool_t *pool = news->step->pool;
    const xmlNode *summary = wsag_xml_child(news->call->reply, WSAG_NS_SITE, "Agreement");
    bool told = part->errand >= WSAG_ERRAND_END || !news->item || news->item->agreement.ended_by;
    bool fulfilled =
        standing->state == WSAG_COMPLETE && (!part->is_job || part->job_phase > WSAG_JOB_RUNNING);
    part_ended(news);
    if (fulfilled)
        WSAG_TRY(wsag_verdict_on_completion(news->step, part, news->call->site, standing));
    if (fulfilled || (told && (!part->is_job || part->job_phase > WSAG_JOB_RUNNING)))
        return part->is_job ? have_job_followed(news) : NULL;
    const char *cause = last_word(news->call->reply, pool);
    bool follows;
    WSAG_TRY(follows_task(&follows, news, cause));
    if (follows)
        return NULL;
    bool revoked =
        news->item && news->item->agreement.commitment != WSAG_GUARANTEED &&
        (part->job_phase == WSAG_JOB_CANCELLED || wsag_dial_text(summary, "Revoked", pool));
    return break_off(news, revoked ? WSAG_REVOKER : WSAG_PROVIDER, cause);
}

static wsag_error_t *take_nonsense(news_t *news, wsag_error_t *err)
{
    wsag_broker_distrust(wsag_broker_of(news->step->core), news->call, err, news->step->pool);
    return take_silence(news);
}

/* An agreement is still owed what its supplier pays after it has ended. */
static wsag_error_t *book(const news_t *news, const wsag_remote_standing_t *standing)
{
    const wsag_part_t *part = news->part;
    wsag_case_t *item = NULL;
    if (part->abandoned)
        return wsag_trade_write_off(news->step, part->site, part->remote_id);
    if (part->agreement)
        WSAG_TRY(wsag_case_load(&item, news->step, part->agreement));
    wsag_remote_standing_t asked = *standing;
    asked.id = part->remote_id;
    return wsag_trade_book(news->step, item, part->site, &asked);
}

static wsag_error_t *take_description(news_t *news)
{
    wsag_part_t *part = news->part, read = *part;
    wsag_remote_standing_t standing;
    wsag_error_t *err = wsag_standing_read(&standing, news->call, news->step->pool);
    /* A job that was given up for lost stays so. */
    if (!err && part->is_job && part->job_phase <= WSAG_JOB_RUNNING)
        err = read_job(&read, news->call->reply, news->step->now, news->step->pool);
    if (err)
        return take_nonsense(news, err);
    bool moved_on = read.job_phase != part->job_phase;
    *part = read;
    part->silent_since = 0;
    WSAG_TRY(book(news, &standing));
    if (wsag_state_is_final(standing.state))
        return take_end(news, &standing);
    WSAG_TRY(follow_slot(news, &standing));
    return moved_on ? have_job_followed(news) : NULL;
}

/* Where an Abort finds nothing, the hold may yet be on its way; so the site is asked once more. */
static wsag_error_t *take_abort(news_t *news)
{
    wsag_part_t *part = news->part;
    wsag_remote_standing_t standing;
    wsag_error_t *err = wsag_standing_read(&standing, news->call, news->step->pool);
    if (err)
        return take_nonsense(news, err);
    if (!standing.id && part->state == WSAG_PART_ASKED) {
        part->state = WSAG_PART_DENIED;
        news->sequel = WSAG_CALL_LATER;
    } else if (standing.id && !part->abandoned) {
        part->remote_id = standing.id;
        part->state = WSAG_PART_ACTIVE;
        part->errand = WSAG_ERRAND_SEE_END;
    } else {
        part_ended(news);
    }
    return standing.id && part->remote_id ? book(news, &standing) : NULL;
}

/* Whatever the site says to an errand, how the part stands is for the next description to show. */
static wsag_error_t *take_receipt(news_t *news, const wsag_part_t *asked)
{
    wsag_part_t *part = news->part;
    bool was_started = asked->state == WSAG_PART_ACTIVE;
    news->sequel = WSAG_CALL_AGAIN;
    if (!was_started && asked->errand == WSAG_ERRAND_END && news->call->reply)
        return take_abort(news);
    if (!part->remote_id)
        return take_silence(news);
    part->state = WSAG_PART_ACTIVE;
    part->silent_since = 0;
    if (part->errand == asked->errand && part->slot_end == asked->slot_end &&
        (was_started || part->errand == WSAG_ERRAND_START))
        part->errand = part->errand == WSAG_ERRAND_END ? WSAG_ERRAND_SEE_END : WSAG_NO_ERRAND;
    return NULL;
}

static wsag_error_t *take_answer(news_t *news, const wsag_part_t *asked)
{
    wsag_code_t code = news->call->code;
    bool was_question = !asked->errand || asked->errand == WSAG_ERRAND_SEE_END;
    if (code == WSAG_ERR_NOT_FOUND) {
        part_ended(news);
        return break_off(news, WSAG_PROVIDER, "the site no longer knows of it");
    }
    if (asked->errand == WSAG_ERRAND_START &&
        (code == WSAG_ERR_NO_CAPACITY || code == WSAG_ERR_REFUSED))
        return give_up(news, wsag_printable(news->call->problem, LONGEST_DETAIL, news->step->pool));
    if (code != WSAG_OK && (was_question || code != WSAG_ERR_BAD_STATE))
        return take_silence(news);
    WSAG_TRY(was_question ? take_description(news) : take_receipt(news, asked));
    if (news->sequel == WSAG_IN_STEP && news->part->errand)
        news->sequel = news->part->errand == asked->errand ? WSAG_CALL_LATER : WSAG_CALL_AGAIN;
    return NULL;
}

wsag_error_t *wsag_mirror_conclude(wsag_sequel_t *sequel, wsag_step_t *step,
                                   const wsag_part_t *asked, wsag_dial_t *call)
{
    news_t news = {.step = step, .call = call};
    *sequel = WSAG_IN_STEP;
    WSAG_TRY(wsag_store_part(&news.part, step->db, asked->reference, step->pool));
    if (!news.part || news.part->state == WSAG_PART_ENDED)
        return NULL;
    if (news.part->errand >= WSAG_ERRAND_RELEASE_BID) {
        *sequel = wsag_bid_call_is_over(news.part, call) ? WSAG_IN_STEP : WSAG_CALL_LATER;
        return *sequel == WSAG_IN_STEP ? wsag_bid_conclude(step, news.part, call) : NULL;
    }
    if (news.part->agreement && !news.part->abandoned)
        WSAG_TRY(wsag_case_load(&news.item, step, news.part->agreement));
    if (news.item && news.item->agreement.ended)
        news.item = NULL;
    WSAG_TRY(take_answer(&news, asked));
    *sequel = news.sequel;
    return wsag_store_save_part(step->db, news.part);
}
