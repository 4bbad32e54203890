/* wsag reserve, sandbox and bind. */
#include "cli/offers.h"
#include "cli/terms.h"

static wsag_error_t *book(wsag_cli_t *cli, typeof(wsag_client_reserve) *offer)
{
    wsag_booking_options_t booking;
    wsag_offer_options_t options;
    WSAG_TRY(wsag_terms_read(&booking, cli));
    WSAG_TRY(wsag_offer_read_options(&options, cli));
    wsag_record_t **created = wsag_cli_record(cli->pool);
    WSAG_TRY(offer(created, cli->client, &booking, &options));
    return wsag_offer_announce(cli, *created);
}

static wsag_error_t *reserve(wsag_cli_t *cli)
{
    return book(cli, wsag_client_reserve);
}

static wsag_error_t *make_sandbox(wsag_cli_t *cli)
{
    return book(cli, wsag_client_make_sandbox);
}

static wsag_error_t *read_binding(wsag_booking_options_t *booking, int64_t *process,
                                  wsag_cli_t *cli)
{
    WSAG_TRY(wsag_terms_read(booking, cli));
    WSAG_TRY(wsag_cli_count(process, cli, "pid", INT32_MAX));
    booking->reservation = cli->operands[0];
    if (!cli->operands[1] == !*process)
        return wsag_errorf(WSAG_ERR_INVALID, "give either a TASK or --pid");
    if (!booking->amounts->resource && !booking->template_name)
        return wsag_errorf(WSAG_ERR_INVALID,
                           "say what to bind, with --cpus, --memory, --storage or --resource");
    return NULL;
}

static wsag_error_t *bind_to_task(wsag_cli_t *cli)
{
    wsag_booking_options_t booking;
    wsag_offer_options_t options;
    int64_t process = 0;
    WSAG_TRY(wsag_cli_bad_input(cli, read_binding(&booking, &process, cli)));
    WSAG_TRY(wsag_offer_read_options(&options, cli));
    wsag_record_t **created = wsag_cli_record(cli->pool);
    WSAG_TRY(wsag_client_bind(created, cli->client, cli->operands[1], process, &booking, &options));
    return wsag_offer_announce(cli, *created);
}

// clang-format off
#define SLOT_OPTIONS                                                                               \
    WSAG_PERIOD_OPTIONS,                                                                           \
    {"earliest", 0, NULL, "take the earliest time with room, from --from on"}
// clang-format on

static const wsag_option_t reserve_options[] = {
    WSAG_AMOUNT_OPTIONS,
    SLOT_OPTIONS,
    {"allow", 0, "USER", "let this user draw on it too; may be repeated"},
    {"in", 0, "RESERVATION", "take it out of this reservation"},
    {"stock", 0, NULL, "at a broker, as an administrator: buy it ahead, to be resold"},
    WSAG_PREEMPTIBLE_OPTION,
    WSAG_SUPPLIER_OPTIONS,
    WSAG_PART_OPTION,
    WSAG_BUY_BY_AUCTION_OPTIONS,
    WSAG_AGREEMENT_OPTIONS,
    WSAG_OFFER_OPTIONS,
    {0},
};

static const wsag_option_t bind_options[] = {
    {"pid", 0, "N", "in place of TASK: a process of yours on the site's machine"},
    WSAG_AMOUNT_OPTIONS,
    SLOT_OPTIONS,
    WSAG_IN_PART_OPTION,
    WSAG_AGREEMENT_OPTIONS,
    WSAG_OFFER_OPTIONS,
    {0},
};

static const wsag_option_t sandbox_options[] = {
    WSAG_STORAGE_OPTION,    SLOT_OPTIONS,       WSAG_SUPPLIER_OPTIONS,
    WSAG_AGREEMENT_OPTIONS, WSAG_OFFER_OPTIONS, {0},
};

const wsag_subcommand_t wsag_booking_commands[] = {
    {.name = "reserve",
     .operands = "",
     .summary = "Reserve capacity, now or for later",
     .details =
         "Prints the agreement's id. You get exactly the time that you ask for, by default\n"
         "from now, or a refusal that names the earliest start. With --earliest, or with both\n"
         "--for and --until, you get the earliest time with room.\n\n" WSAG_ABOUT_TIMES "\n\n"
         "  wsag reserve --cpus 16 --from 'tomorrow 09:00' --for 2h",
     .options = reserve_options,
     .run = reserve},
    {.name = "bind",
     .operands = "RESERVATION [TASK]",
     .summary = "Give part of a reservation to a job, a sandbox or a process",
     .details = "Prints the agreement's id. The task gains this on top of its own share, by\n"
                "default for the rest of the reservation.\n\n" WSAG_ABOUT_TIMES "\n\n"
                "  wsag bind 3f2a 9c41 --cpus 4 --for 30m",
     .options = bind_options,
     .run = bind_to_task},
    {.name = "sandbox",
     .operands = "",
     .summary = "Book a temporary account and workspace for several jobs",
     .details =
         "Prints the agreement's id, for 'wsag run --sandbox'. Its jobs and files go when it\n"
         "ends. The times work as those of 'wsag reserve' do.\n\n"
         "  wsag sandbox --for 2h --storage 10G",
     .options = sandbox_options,
     .run = make_sandbox},
    {0},
};
