/* wsag show. */
#include "cli/table.h"

static const char *format_template(const wsag_record_t *agreement, const char *field,
                                   apr_pool_t *pool)
{
    return apr_psprintf(pool, "%s, version %s", wsag_record_text(agreement, field),
                        wsag_format_plain(agreement, "template_version", pool));
}

static const char *format_hold(const wsag_record_t *agreement, const char *field, apr_pool_t *pool)
{
    const char *lapse = wsag_format_zoned_time(agreement, field, pool);
    return lapse ? apr_pstrcat(pool, "until ", lapse, ", when it lapses", NULL) : NULL;
}

/* Here the field is a role. */
static const char *format_related(const wsag_record_t *agreement, const char *role,
                                  apr_pool_t *pool)
{
    wsag_text_t *text = wsag_text_make(40, pool);
    for (size_t i = 0; i < wsag_record_count(agreement, "relations"); i++) {
        const wsag_record_t *relation = wsag_record_item(agreement, "relations", i);
        if (wsag_same(wsag_record_text(relation, "role"), role))
            wsag_text_addf(text, "%s%s", text->size ? ", " : "",
                           wsag_record_text(relation, "other"));
    }
    return text->data;
}

static const wsag_printed_column_t agreement_fields[] = {
    {"Agreement", "id", wsag_format_plain},
    {"State", "state", wsag_format_plain},
    {"Name", "name", wsag_format_plain},
    {"Title", "title", wsag_format_plain},
    {"Owner", "owner", wsag_format_plain},
    {"Kind", "kind", wsag_format_plain},
    {"Template", "template", format_template},
    {"AgreementId", "agreement_id", wsag_format_plain},
    {"Address", "address", wsag_format_plain},
    {"Created", "created", wsag_format_zoned_time},
    {"Expires", "expires", wsag_format_zoned_time},
    {"Ended", "ended", wsag_format_zoned_time},
    {"Booked", "bookings", wsag_format_bookings},
    {"From", "start", wsag_format_zoned_time},
    {"Until", "end", wsag_format_zoned_time},
    {"Deadline", "deadline", wsag_format_zoned_time},
    {"Held", "held_until", format_hold},
    {"Undo until", "undo_until", wsag_format_zoned_time},
    {"Supersedes", "supersedes", wsag_format_plain},
    {"Successor", "superseded_by", wsag_format_plain},
    {"Pending", "pending_change", wsag_format_plain},
    {"Proposed by", "proposed_by", wsag_format_plain},
    {"Commitment", "commitment", wsag_format_plain},
    {"Revocable by", "revocable_by", wsag_format_plain},
    {"Notice", "notice", wsag_format_span},
    {"Revoked from", "revoked", wsag_format_zoned_time},
    {"Reservation", "reservation", format_related},
    {"Task", "task", format_related},
    {"Process", "process", format_related},
    {"Depends on", "parent", format_related},
    {"Allowed", "claimant", format_related},
    {"Dependents", "dependent", format_related},
    {"Price", "price", wsag_format_money},
    {"Surcharge", "surcharge", wsag_format_money},
    {"Deposit", "deposit", wsag_format_money},
    {"Money held", "money_held", wsag_format_money},
    {"Charged", "charged", wsag_format_money},
    {"Penalty", "penalty", wsag_format_money},
    {"Reward", "reward", wsag_format_money},
    {"Paid in all", "balance", wsag_format_money},
    {"Job", "job_phase", wsag_format_plain},
    {0},
};

static const wsag_printed_column_t job_fields[] = {
    {"Started", "started", wsag_format_zoned_time},
    {"Finished", "finished", wsag_format_zoned_time},
    {"Exit code", "exit_code", wsag_format_plain},
    {"CPU time", "cpu_time", wsag_format_span},
    {"Peak memory", "peak_memory", wsag_format_size},
    {"Detail", "detail", wsag_format_plain},
    {0},
};

static const struct {
    const char *list;
    wsag_printed_column_t columns[6];
} sections[] = {
    {"parts",
     {{"PART", "name", wsag_format_plain},
      {"SITE", "site", wsag_format_plain},
      {"AGREEMENT", "id", wsag_format_plain},
      {"STATE", "state", wsag_format_plain},
      {"SILENT SINCE", "silent_since", wsag_format_time}}},
    {"service_terms",
     {{"SERVICE TERM", "name", wsag_format_plain},
      {"STATE", "state", wsag_format_plain},
      {"DETAIL", "detail", wsag_format_plain}}},
    {"guarantees",
     {{"GUARANTEE", "name", wsag_format_plain},
      {"STATE", "state", wsag_format_plain},
      {"DETAIL", "detail", wsag_format_plain}}},
    {"violations",
     {{"VIOLATION", "term", wsag_format_plain},
      {"AT", "at", wsag_format_time},
      {"OWED BY", "obligated", wsag_format_plain},
      {"PENALTY", "penalty", wsag_format_plain},
      {"EVIDENCE", "evidence", wsag_format_plain}}},
    {"events",
     {{"HISTORY", "at", wsag_format_time},
      {"BY", "by", wsag_format_plain},
      {"TERM", "term", wsag_format_plain},
      {"STATE", "to", wsag_format_plain},
      {"WHY", "why", wsag_format_plain}}},
};

static wsag_error_t *show(wsag_cli_t *cli)
{
    wsag_record_t **agreement = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_describe(agreement, cli->client, cli->operands[0]));
    if (cli->json) {
        wsag_output_record(*agreement);
        return NULL;
    }
    wsag_table_print_fields(agreement_fields, *agreement, cli->pool);
    wsag_table_print_fields(job_fields, wsag_record_child(*agreement, "job"), cli->pool);
    for (size_t i = 0; i < WSAG_COUNT(sections); i++) {
        if (wsag_record_count(*agreement, sections[i].list)) {
            putchar('\n');
            wsag_table_print(cli, sections[i].columns, *agreement, sections[i].list);
        }
    }
    return NULL;
}

const wsag_subcommand_t wsag_show_commands[] = {
    {.name = "show",
     .operands = "AGREEMENT",
     .summary = "Show an agreement's state, slot, relations, job, money and history",
     .run = show},
    {0},
};
