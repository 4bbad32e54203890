#include "soap/reports.h"

#include "base/size.h"
#include "soap/wire.h"
#include "store/parts.h"
#include "store/relations.h"
#include "store/successions.h"
#include "terms/surcharges.h"

enum {
    MOST_DEPENDENTS = 1000,
    MOST_OF_HISTORY = 1000
};

char *wsag_report_time(apr_time_t time, apr_pool_t *pool)
{
    return time && time != WSAG_NEVER ? WSAG_OUT(wsag_time_format(time, pool)) : NULL;
}

wsag_error_t *wsag_read_time(apr_time_t *time, const char *name, const char *text)
{
    return text ? wsag_error_wrapf(wsag_time_parse(time, text), "%s", name) : NULL;
}

wsag_error_t *wsag_check_range(const char *name, int value, int most)
{
    return value >= 1 && value <= most
               ? NULL
               : wsag_errorf(WSAG_ERR_INVALID, "%s must be from 1 to %d", name, most);
}

wsag_error_t *wsag_read_page_request(wsag_page_request_t *page, const int *limit,
                                     const char *cursor)
{
    enum {
        USUAL_PAGE = 25,
        LARGEST_PAGE = 100
    };
    *page = (wsag_page_request_t){limit ? *limit : USUAL_PAGE, 0};
    WSAG_TRY(wsag_check_range("Limit", page->limit, LARGEST_PAGE));
    return cursor
               ? wsag_error_wrapf(wsag_count_parse(&page->cursor, cursor, 1, INT64_MAX), "Cursor")
               : NULL;
}

char *wsag_report_money(wsag_money_t amount, apr_pool_t *pool)
{
    return WSAG_OUT(wsag_money_format(amount, pool));
}

struct site__TemplateInfoType wsag_report_template(const wsag_version_t *version, apr_pool_t *pool)
{
    return (struct site__TemplateInfoType){
        .Name = WSAG_OUT(version->name),
        .TemplateId = WSAG_OUT(version->template_id),
        .Version = version->version,
        .Added = wsag_report_time(version->added, pool),
        .AddedBy = WSAG_OUT(version->added_by),
        .Retired = wsag_report_time(version->retired, pool),
    };
}

static char *state_name(wsag_machine_t machine, int state)
{
    return WSAG_OUT(wsag_state_name(machine, state));
}

static wsag_error_t *report_id(char **id, wsag_db_t *db, int64_t key, apr_pool_t *pool)
{
    wsag_agreement_t *other = NULL;
    if (key)
        WSAG_TRY(wsag_store_agreement_by_key(&other, db, key, pool));
    *id = other && (other->destroyed || wsag_agreement_is_visible(other)) ? WSAG_OUT(other->id)
                                                                          : NULL;
    return NULL;
}

static wsag_error_t *report_succession(struct site__SummaryType *summary, wsag_db_t *db,
                                       const wsag_agreement_t *agreement, apr_pool_t *pool)
{
    bool superseded = wsag_is_superseded(agreement);
    summary->ProposedBy = WSAG_OUT(agreement->proposer);
    if (superseded && summary->JobPhase)
        summary->JobPhase = "superseded";
    WSAG_TRY(report_id(&summary->Supersedes, db, agreement->predecessor, pool));
    return report_id(superseded ? &summary->SupersededBy : &summary->PendingChange, db,
                     agreement->successor, pool);
}

static const char *awaited_party(const wsag_agreement_t *pending)
{
    if (pending->access == WSAG_ASKED)
        return "manager";
    if (pending->undecided)
        return "administrator";
    return pending->unconfirmed ? "adapter" : "owner";
}

wsag_error_t *wsag_report_summary(struct site__SummaryType *summary, const wsag_call_t *call,
                                  wsag_db_t *db, const wsag_agreement_t *agreement)
{
    apr_pool_t *pool = call->pool;
    bool firm = agreement->commitment == WSAG_GUARANTEED;
    bool may_lapse = agreement->state == WSAG_PENDING && !agreement->undo_until;
    wsag_version_t *template;
    WSAG_TRY(wsag_store_template(&template, db, agreement->template, pool));
    if (!template)
        return wsag_errorf(WSAG_ERR_UNAVAILABLE, "the store has lost the agreement's template");
    *summary = (struct site__SummaryType){
        .Id = WSAG_OUT(agreement->id),
        .Address = WSAG_OUT(wsag_agreement_address(call->site, agreement->id, pool)),
        .AgreementId = WSAG_OUT(agreement->agreement_id),
        .Name = WSAG_OUT(agreement->name),
        .Title = WSAG_OUT(agreement->title),
        .Owner = WSAG_OUT(agreement->owner),
        .Kind = WSAG_OUT(wsag_kind_names[agreement->kind]),
        .Template = WSAG_OUT(template->name),
        .TemplateVersion = template->version,
        .State = state_name(WSAG_MACHINE_AGREEMENT, agreement->state),
        .Revision = agreement->revision,
        .Created = wsag_report_time(agreement->created, pool),
        .Expires = wsag_report_time(agreement->expires, pool),
        .Ended = wsag_report_time(agreement->ended, pool),
        .Start = wsag_report_time(agreement->slot_start, pool),
        .End = wsag_report_time(agreement->slot_end, pool),
        .Deadline = wsag_report_time(agreement->deadline, pool),
        .Commitment = WSAG_OUT(wsag_commitment_names[agreement->commitment]),
        .RevocableBy = firm ? "owner" : "owner and provider",
        .Notice = firm ? NULL : WSAG_OUT(wsag_duration_format(agreement->notice, pool)),
        .Revoked = wsag_report_time(agreement->revoked, pool),
        .HeldUntil = wsag_report_time(may_lapse ? agreement->hold_until : 0, pool),
        .UndoUntil = wsag_report_time(agreement->undo_until, pool),
        .Awaits = agreement->state == WSAG_PENDING ? WSAG_OUT(awaited_party(agreement)) : NULL,
        .JobPhase = agreement->kind == WSAG_KIND_JOB
                        ? WSAG_OUT(wsag_job_phase_names[agreement->job_phase])
                        : NULL,
        .Currency = WSAG_OUT(agreement->currency),
        .Price = wsag_report_money(agreement->price, pool),
        .MoneyHeld = wsag_report_money(agreement->held, pool),
        .Charged = wsag_report_money(agreement->charged, pool),
        .Violations = agreement->violations,
        .Penalty = wsag_report_money(agreement->penalty, pool),
        .Reward = wsag_report_money(agreement->reward, pool),
        .Balance = wsag_report_money(agreement->balance, pool),
    };
    apr_array_header_t *surcharges;
    WSAG_TRY(wsag_surcharges_parse(&surcharges, agreement->surcharges, pool));
    if (surcharges) {
        wsag_money_t deposit = wsag_surcharges_deposit(surcharges, 0);
        summary->Surcharge = wsag_report_money(wsag_surcharges_until(surcharges, WSAG_NEVER), pool);
        summary->Deposit = deposit ? wsag_report_money(deposit, pool) : NULL;
    }
    return report_succession(summary, db, agreement, pool);
}

static void report_job(struct site__JobType *job, wsag_agreement_t *agreement, apr_pool_t *pool)
{
    bool measured = agreement->job_started && agreement->job_finished;
    *job = (struct site__JobType){
        .Started = wsag_report_time(agreement->job_started, pool),
        .Finished = wsag_report_time(agreement->job_finished, pool),
        .ExitCode = agreement->exit_code >= 0 ? &agreement->exit_code : NULL,
        .CpuTime = measured ? WSAG_OUT(wsag_duration_format(agreement->cpu_time, pool)) : NULL,
        .PeakMemory = measured ? &agreement->peak_memory : NULL,
        .Reruns = agreement->most_reruns ? &agreement->reruns : NULL,
        .Detail = WSAG_OUT(agreement->job_detail),
    };
}

/* A broker books only what it declares, and leaves the rest to its suppliers. */
static wsag_error_t *add_undeclared(apr_array_header_t *bookings, const wsag_core_t *core,
                                    wsag_db_t *db, const wsag_agreement_t *agreement)
{
    const wsag_contract_t *contract;
    int booked = bookings->nelts;
    WSAG_TRY(wsag_repository_contract(&contract, core->repository, db, agreement, bookings->pool));
    WSAG_EACH (wsag_demand_t, demand, contract->demands) {
        bool listed = wsag_demand_of(core->config->capacity, demand->resource);
        for (int i = 0; i < booked; i++)
            listed |=
                wsag_same(APR_ARRAY_IDX(bookings, i, wsag_booking_t).resource, demand->resource);
        if (!listed)
            APR_ARRAY_PUSH(bookings, wsag_booking_t) =
                (wsag_booking_t){.resource = demand->resource, .amount = demand->amount};
    }
    return NULL;
}

static void report_bookings(struct _site__DescribeResponse *report,
                            const apr_array_header_t *bookings)
{
    report->Booking = apr_palloc(bookings->pool, bookings->nelts * sizeof *report->Booking);
    for (int i = 0; i < bookings->nelts; i++) {
        const wsag_booking_t *booking = &APR_ARRAY_IDX(bookings, i, wsag_booking_t);
        report->Booking[report->__sizeBooking++] = (struct site__BookingType){
            .Resource = WSAG_OUT(booking->resource), .Amount = booking->amount};
    }
}

static struct site__TermType *report_terms(int *count, const apr_array_header_t *terms,
                                           wsag_machine_t machine)
{
    struct site__TermType *reported = apr_palloc(terms->pool, terms->nelts * sizeof *reported);
    for (int i = 0; i < terms->nelts; i++) {
        const wsag_term_t *term = &APR_ARRAY_IDX(terms, i, wsag_term_t);
        if (term->machine == machine)
            reported[(*count)++] = (struct site__TermType){
                WSAG_OUT(term->name), state_name(machine, term->state), WSAG_OUT(term->detail)};
    }
    return reported;
}

struct site__ViolationType wsag_report_violation(const wsag_violation_t *violation,
                                                 apr_pool_t *pool)
{
    return (struct site__ViolationType){
        .Number = violation->revision,
        .Term = WSAG_OUT(violation->term),
        .At = wsag_report_time(violation->at, pool),
        .Obligated = violation->provider_obligated ? "ServiceProvider" : "ServiceConsumer",
        .Penalty = wsag_report_money(violation->penalty, pool),
        .Evidence = WSAG_OUT(violation->evidence),
    };
}

static void report_violations(struct _site__DescribeResponse *report,
                              const apr_array_header_t *violations)
{
    apr_pool_t *pool = violations->pool;
    report->Violation = apr_palloc(pool, violations->nelts * sizeof *report->Violation);
    for (int i = 0; i < violations->nelts; i++)
        report->Violation[report->__sizeViolation++] =
            wsag_report_violation(&APR_ARRAY_IDX(violations, i, wsag_violation_t), pool);
}

struct site__EventType wsag_report_event(const wsag_event_t *event, const apr_array_header_t *terms)
{
    const wsag_term_t *term = wsag_event_term(event, terms);
    wsag_machine_t machine = term ? term->machine : WSAG_MACHINE_AGREEMENT;
    return (struct site__EventType){
        .At = wsag_report_time(event->at, terms->pool),
        .By = WSAG_OUT(event->actor),
        .Kind = WSAG_OUT(wsag_event_kind_names[event->kind]),
        .Term = term ? WSAG_OUT(term->name) : NULL,
        .From = state_name(machine, event->from_state),
        .To = state_name(machine, event->to_state),
        .Why = WSAG_OUT(event->why),
    };
}

static void report_events(struct _site__DescribeResponse *report, const apr_array_header_t *events,
                          const apr_array_header_t *terms)
{
    report->Event = apr_palloc(events->pool, events->nelts * sizeof *report->Event);
    for (int i = 0; i < events->nelts; i++)
        report->Event[report->__sizeEvent++] =
            wsag_report_event(&APR_ARRAY_IDX(events, i, wsag_event_t), terms);
}

static void add_relation(apr_array_header_t *relations, const char *role, const char *other)
{
    APR_ARRAY_PUSH(relations, struct site__RelationType) =
        (struct site__RelationType){WSAG_OUT(role), WSAG_OUT(other)};
}

/* A claimant is told only of the agreements that are their own. */
static wsag_error_t *add_related(apr_array_header_t *relations, wsag_db_t *db,
                                 const wsag_user_t *reader, const wsag_agreement_t *agreement,
                                 const apr_array_header_t *keys, const char *role)
{
    bool sees_all = reader->admin || wsag_same(reader->name, agreement->owner);
    for (int i = 0; i < keys->nelts; i++) {
        int64_t key = APR_ARRAY_IDX(keys, i, int64_t);
        wsag_agreement_t *other;
        WSAG_TRY(wsag_store_agreement_by_key(&other, db, key, relations->pool));
        if (other && (sees_all || wsag_same(other->owner, reader->name)))
            add_relation(relations,
                         key == agreement->claim  ? "reservation"
                         : key == agreement->task ? "task"
                                                  : role,
                         other->id);
    }
    return NULL;
}

static wsag_error_t *report_relations(struct _site__DescribeResponse *report, wsag_db_t *db,
                                      const wsag_user_t *reader, const wsag_agreement_t *agreement,
                                      apr_pool_t *pool)
{
    apr_array_header_t *relations = apr_array_make(pool, 2, sizeof *report->Relation), *found;
    WSAG_TRY(wsag_store_parents(&found, db, agreement->key, pool));
    WSAG_TRY(add_related(relations, db, reader, agreement, found, "parent"));
    if (agreement->process)
        add_relation(relations, "process", apr_ltoa(pool, agreement->process));
    WSAG_TRY(wsag_store_claimants(&found, db, agreement->key, pool));
    for (int i = 0; i < found->nelts; i++)
        add_relation(relations, "claimant", APR_ARRAY_IDX(found, i, const char *));
    WSAG_TRY(wsag_store_dependents(&found, db, agreement->key, MOST_DEPENDENTS, pool));
    WSAG_TRY(add_related(relations, db, reader, agreement, found, "dependent"));
    report->__sizeRelation = relations->nelts;
    report->Relation = (struct site__RelationType *)relations->elts;
    return NULL;
}

static wsag_error_t *report_parts(struct _site__DescribeResponse *report, wsag_db_t *db,
                                  const wsag_agreement_t *agreement, apr_pool_t *pool)
{
    apr_array_header_t *parts;
    WSAG_TRY(wsag_store_parts(&parts, db, agreement->key, pool));
    report->Part = apr_palloc(pool, parts->nelts * sizeof *report->Part);
    WSAG_EACH (wsag_part_t, part, parts)
        report->Part[report->__sizePart++] = (struct site__PartType){
            .Name = WSAG_OUT(part->name),
            .Site = WSAG_OUT(part->site),
            .Id = WSAG_OUT(part->remote_id),
            .State = part->broken ? "broken" : WSAG_OUT(wsag_part_state_names[part->state]),
            .Start = wsag_report_time(part->slot_start, pool),
            .End = wsag_report_time(part->slot_end, pool),
            .SilentSince = wsag_report_time(part->silent_since, pool)};
    return NULL;
}

wsag_error_t *wsag_report_all(struct _site__DescribeResponse *report, const wsag_call_t *call,
                              wsag_db_t *db, wsag_agreement_t *agreement)
{
    apr_pool_t *pool = call->pool;
    apr_array_header_t *bookings, *terms, *violations, *events;
    WSAG_TRY(wsag_store_bookings(&bookings, db, agreement->key, pool));
    WSAG_TRY(wsag_store_terms(&terms, db, agreement->key, pool));
    WSAG_TRY(wsag_store_last_violations(&violations, db, agreement->key, MOST_OF_HISTORY, pool));
    WSAG_TRY(wsag_store_last_events(&events, db, agreement->key, MOST_OF_HISTORY, pool));
    if (agreement->kind == WSAG_KIND_JOB)
        report_job(report->Job = WSAG_NEW(pool, struct site__JobType), agreement, pool);
    if (call->core->supply)
        WSAG_TRY(add_undeclared(bookings, call->core, db, agreement));
    report_bookings(report, bookings);
    WSAG_TRY(report_relations(report, db, call->user, agreement, pool));
    if (call->core->supply)
        WSAG_TRY(report_parts(report, db, agreement, pool));
    report->ServiceTerm = report_terms(&report->__sizeServiceTerm, terms, WSAG_MACHINE_SERVICE);
    report->Guarantee = report_terms(&report->__sizeGuarantee, terms, WSAG_MACHINE_GUARANTEE);
    report_violations(report, violations);
    report_events(report, events, terms);
    report->Agreement = WSAG_NEW(pool, struct site__SummaryType);
    return wsag_report_summary(report->Agreement, call, db, agreement);
}
