/* wsag slots and wsag calendar. */
#include "cli/calendar.h"

#include <stdlib.h>

#include "base/demand.h"
#include "cli/table.h"
#include "cli/terms.h"
#include "cli/when.h"

enum {
    PAGE = 1000,
    MOST_SLOTS = 100,
    MOST_STEPS = 1000,
    USUAL_STEPS = 24
};

const char *wsag_format_slot_time(const wsag_record_t *slot, const char *field, apr_pool_t *pool)
{
    apr_time_t time = wsag_field_time(slot, field, WSAG_NEVER);
    if (time == WSAG_NEVER)
        return "no end";
    return time <= apr_time_now() ? "now" : wsag_when_exact(time, pool);
}

wsag_error_t *wsag_read_slot_query(wsag_slot_options_t *query, wsag_cli_t *cli)
{
    static const wsag_amount_t one_cpu[] = {{WSAG_RESOURCE_CPUS, 1}, {0}};
    wsag_booking_options_t booking;
    wsag_period_t period;
    int64_t limit;
    WSAG_TRY(wsag_terms_read(&booking, cli));
    WSAG_TRY(wsag_terms_read_period(&period, cli));
    WSAG_TRY(wsag_cli_count(&limit, cli, "limit", MOST_SLOTS));
    *query = (wsag_slot_options_t){
        .amounts = booking.amounts->resource ? booking.amounts : one_cpu,
        .length = booking.length,
        .from = booking.start ? wsag_time_format(period.from, cli->pool) : NULL,
        .until = booking.deadline ? wsag_time_format(period.until, cli->pool) : NULL,
        .reservation = booking.reservation,
        .limit = (int)limit};
    return query->length
               ? NULL
               : wsag_cli_bad_input(cli, wsag_errorf(WSAG_ERR_INVALID, "--for LENGTH is missing"));
}

static wsag_error_t *slots(wsag_cli_t *cli)
{
    static const wsag_printed_column_t columns[] = {
        {"FROM", "start", wsag_format_slot_time},
        {"FREE UNTIL", "free_until", wsag_format_slot_time},
        {0}};
    wsag_slot_options_t query;
    wsag_record_t **found = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_read_slot_query(&query, cli));
    WSAG_TRY(wsag_client_find_slots(found, cli->client, &query));
    bool any = wsag_record_count(*found, "slots");
    if (any || cli->json)
        wsag_table_print(cli, columns, *found, "slots");
    if (!any) {
        wsag_output_note(cli, "there is no room for that in this period");
        cli->status = WSAG_EXIT_NO;
    }
    return NULL;
}

bool wsag_agenda_is_tentative(const wsag_record_t *agreement)
{
    return wsag_record_text(agreement, "held_until") ||
           (wsag_same(wsag_record_text(agreement, "commitment"), "best-effort") &&
            wsag_same(wsag_record_text(agreement, "job_phase"), "waiting"));
}

static bool lies_in(const wsag_record_t *agreement, const wsag_record_t *reservation)
{
    for (size_t i = 0; i < wsag_record_count(reservation, "relations"); i++) {
        const wsag_record_t *relation = wsag_record_item(reservation, "relations", i);
        if (wsag_same(wsag_record_text(relation, "role"), "dependent") &&
            wsag_same(wsag_record_text(relation, "other"), wsag_record_text(agreement, "id")))
            return true;
    }
    return !reservation;
}

static int by_start(const void *one, const void *other)
{
    const wsag_record_t *a = *(const wsag_record_t *const *)one;
    const wsag_record_t *b = *(const wsag_record_t *const *)other;
    apr_interval_time_t lead = wsag_field_time(a, "start", 0) - wsag_field_time(b, "start", 0);
    if (!lead)
        lead = wsag_field_time(a, "created", 0) - wsag_field_time(b, "created", 0);
    return (lead > 0) - (lead < 0);
}

static wsag_error_t *gather_agreements(wsag_agenda_t *agenda, wsag_list_options_t filter,
                                       wsag_cli_t *cli)
{
    wsag_record_t **user = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_whoami(user, cli->client));
    filter.owner = wsag_record_text(*user, "name");
    agenda->agreements = apr_array_make(cli->pool, 16, sizeof(const wsag_record_t *));
    do {
        wsag_record_t **page = wsag_cli_record(cli->pool);
        WSAG_TRY(wsag_client_list(page, cli->client, &filter));
        for (size_t i = 0; i < wsag_record_count(*page, "agreements"); i++) {
            const wsag_record_t *agreement = wsag_record_item(*page, "agreements", i);
            if (lies_in(agreement, agenda->reservation))
                APR_ARRAY_PUSH(agenda->agreements, const wsag_record_t *) = agreement;
        }
        filter.cursor = wsag_record_number(*page, "next_cursor", 0);
    } while (filter.cursor);
    qsort(agenda->agreements->elts, (size_t)agenda->agreements->nelts,
          sizeof(const wsag_record_t *), by_start);
    return NULL;
}

/* An export also has what has ended, so that importing it again cancels those events. */
static wsag_error_t *gather(wsag_agenda_t *agenda, wsag_cli_t *cli)
{
    static const char *const live[] = {"Pending", "Observed", "ObservedAndTerminating", NULL};
    wsag_list_options_t filter = {.states = wsag_cli_option(cli, "ical") ? NULL : live,
                                  .from = wsag_time_format(agenda->from, cli->pool),
                                  .until = wsag_time_format(agenda->until, cli->pool),
                                  .limit = PAGE};
    wsag_record_t **calendar = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_calendar(calendar, cli->client, filter.from, filter.until, agenda->steps,
                                  wsag_record_text(agenda->reservation, "id")));
    agenda->calendar = *calendar;
    return gather_agreements(agenda, filter, cli);
}

static wsag_error_t *choose_period(wsag_agenda_t *agenda, wsag_cli_t *cli)
{
    apr_time_t from = cli->now, until = WSAG_NEVER;
    WSAG_TRY(wsag_cli_instant(&from, cli, "from"));
    if (wsag_cli_option(cli, "ical"))
        WSAG_TRY(wsag_time_parse(&until, WSAG_END_OF_TIME));
    until = wsag_field_time(agenda->reservation, "end", until);
    wsag_period_t period;
    WSAG_TRY(wsag_terms_read_interval(
        &period, cli, until > from && until != WSAG_NEVER ? until - from : WSAG_DAY));
    apr_time_t opening = wsag_field_time(agenda->reservation, "start", 0);
    agenda->from = opening < period.until ? WSAG_MAX(period.from, opening) : period.from;
    agenda->until = period.until;
    return NULL;
}

static json_t *json_of(const wsag_record_t *record)
{
    char *text = wsag_record_json(record);
    json_t *value = json_loads(text, 0, NULL);
    free(text);
    return value;
}

static void print_json(const wsag_agenda_t *agenda, apr_pool_t *pool)
{
    json_t *agreements = json_array();
    for (int i = 0; i < agenda->agreements->nelts; i++)
        json_array_append_new(agreements,
                              json_of(APR_ARRAY_IDX(agenda->agreements, i, const wsag_record_t *)));
    json_t *all = json_pack("{ss ss}", "from", wsag_time_format(agenda->from, pool), "until",
                            wsag_time_format(agenda->until, pool));
    json_object_update_new(all, json_of(agenda->calendar));
    json_object_set_new(all, "agreements", agreements);
    wsag_output_json(stdout, all);
}

static wsag_error_t *calendar(wsag_cli_t *cli)
{
    bool exporting = wsag_cli_option(cli, "ical");
    int64_t steps;
    wsag_record_t **reservation = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_cli_not_both(cli, "ical", "json"));
    WSAG_TRY(wsag_cli_count(&steps, cli, "steps", MOST_STEPS));
    if (steps && !cli->json)
        return wsag_cli_bad_option(cli, "steps", wsag_errorf(WSAG_ERR_INVALID, "it needs --json"));
    if (wsag_cli_option(cli, "in"))
        WSAG_TRY(wsag_client_describe(reservation, cli->client, wsag_cli_option(cli, "in")));
    wsag_agenda_t agenda = {.steps = steps ? (int)steps : USUAL_STEPS, .reservation = *reservation};
    WSAG_TRY(choose_period(&agenda, cli));
    if (!exporting && !cli->json)
        wsag_timeline_plan(&agenda);
    WSAG_TRY(gather(&agenda, cli));
    if (exporting)
        return wsag_ical_print(&agenda, cli);
    if (cli->json)
        print_json(&agenda, cli->pool);
    else
        wsag_timeline_print(&agenda, cli->pool);
    return NULL;
}

// clang-format off
#define IN_OPTION {"in", 0, "RESERVATION", "look in this reservation, not in the site"}
// clang-format on

static const wsag_option_t slots_options[] = {
    WSAG_AMOUNT_OPTIONS,
    WSAG_PERIOD_OPTIONS,
    IN_OPTION,
    {"limit", 'n', "N", "at most this many (default 5)"},
    {0},
};

static const wsag_option_t calendar_options[] = {
    WSAG_PERIOD_OPTIONS,
    IN_OPTION,
    {"ical", 0, NULL, "write your bookings and the maintenance as iCalendar"},
    {"steps", 0, "N", "with --json: cut the period into this many steps (default 24)"},
    {0},
};

const wsag_subcommand_t wsag_calendar_commands[] = {
    {.name = "slots",
     .operands = "",
     .summary = "Say when you could have some capacity",
     .details = "Lists the gaps that are long enough, and exits with 1 if there is none. It sets\n"
                "nothing aside. The default amount is one CPU.\n\n" WSAG_ABOUT_TIMES "\n\n"
                "  wsag slots --cpus 16 --for 2h --from tomorrow --until 'fri 5pm'",
     .options = slots_options,
     .run = slots},
    {.name = "calendar",
     .operands = "",
     .summary = "Draw a timeline of the site's use, its maintenance and your bookings",
     .details = "By default it covers a day; with --in, the reservation; with --ical, all that is\n"
                "to come.\n\n" WSAG_ABOUT_TIMES "\n\n"
                "  wsag calendar --from tomorrow --for 7d\n"
                "  wsag calendar --ical > bookings.ics",
     .options = calendar_options,
     .run = calendar},
    {0},
};
