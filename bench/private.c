/* One private auction in one process, with three of four evaluators.
 * Usage: private BIDDERS PRICES */
#include <stdio.h>
#include <time.h>

#include "base/size.h"
#include "bench/rounds.h"
#include "tests/unit/panel.h"

/* Milliseconds of CPU since the last call. */
static double lap(void)
{
    static clock_t last;
    clock_t before = last;
    last = clock();
    return 1000.0 * (double)(last - before) / CLOCKS_PER_SEC;
}

static int rounds;

static void carry(void *panel, wsag_evaluator_round_t *round)
{
    rounds++;
    panel_carry(panel, round);
}

static wsag_error_t *run(const char *bidders_text, const char *prices_text, apr_pool_t *pool)
{
    int64_t bidders, prices;
    panel_t *panel;
    wsag_board_t *read;
    WSAG_TRY(wsag_count_parse(&bidders, bidders_text, 1, WSAG_MOST_PRIVATE_BIDS));
    WSAG_TRY(wsag_count_parse(&prices, prices_text, 2, WSAG_MOST_PRIVATE_PRICES));
    WSAG_TRY(panel_create(&panel, true, (int)prices, 3, 4, pool));
    lap();
    WSAG_TRY(wsag_conduct_key(panel->board, panel_carry, panel));
    printf("key_ms %f\n", lap());
    for (int64_t i = 0; i < bidders; i++)
        WSAG_TRY(panel_bid(panel, (int)((i * 37 + 11) % prices)));
    printf("bids_ms %f\n", lap());
    WSAG_TRY(wsag_conduct_search(panel->board, carry, panel));
    printf("decision_ms %f\n", lap());
    WSAG_TRY(wsag_board_verify(&read, panel->board->text->data, pool));
    printf("verify_ms %f\nrounds %d\nbytes %zu\n", lap(), rounds, read->text->size);
    return NULL;
}

int main(int count, char **words)
{
    wsag_base_init();
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_error_t *err = count == 3 ? run(words[1], words[2], pool)
                                   : wsag_errorf(WSAG_ERR_INVALID, "usage: private BIDDERS PRICES");
    return bench_finish(err, pool);
}
