/* Random bookings and changes, against a model that counts second by second. */
#include "tests/unit/world.h"

enum {
    CPUS = 8,
    GPUS = 3,
    HORIZON = 4000,
    MOST = 400
};

#define SITE "[resources]\ngpus = 3\n[capacity]\ncpus = 8\n"

static int64_t near(int64_t value, int64_t less, int64_t more)
{
    return test_between(WSAG_MAX(1, value - less), WSAG_MAX(1, value) + more);
}

static int64_t seconds(apr_time_t time)
{
    return (time - AT(0)) / WSAG_SECOND;
}

typedef struct model_t {
    int64_t cpus[HORIZON], gpus[HORIZON];
    int64_t gap;
} model_t;

static void model_take(model_t *model, wish_t wish, int64_t start, int64_t sign)
{
    for (int64_t time = start; time < start + wish.length + model->gap; time++) {
        model->cpus[time] += sign * wish.cpus;
        model->gpus[time] += sign * wish.gpus;
    }
}

static int64_t model_earliest(const model_t *model, wish_t wish)
{
    for (int64_t start = wish.start, time = start;; time++) {
        if (time == start + wish.length + model->gap)
            return start;
        if (model->cpus[time] + wish.cpus > CPUS || model->gpus[time] + wish.gpus > GPUS)
            start = time + 1;
    }
}

static int64_t first_slot(wish_t wish)
{
    apr_array_header_t *slots, *demands = apr_array_make(test_pool, 2, sizeof(wsag_demand_t));
    wsag_demand_add(demands, WSAG_RESOURCE_CPUS, wish.cpus);
    if (wish.gpus)
        wsag_demand_add(demands, "gpus", wish.gpus);
    wsag_slot_query_t query = {demands, wish.length * WSAG_SECOND, AT(wish.start), WSAG_NEVER, NULL,
                               1};
    ASSERT_OK(wsag_core_find_slots(&slots, &core, &alice, &query, test_pool));
    return seconds(APR_ARRAY_IDX(slots, 0, wsag_slot_t).start);
}

/* The model gives the old slot back first, and takes it again after a refusal. */
static bool change_in_model(model_t *model, const char **id, wish_t *had)
{
    int64_t before = seconds(world_find(*id)->slot_start);
    wish_t wish = RESERVATION(.cpus = test_between(1, CPUS), .gpus = test_between(0, GPUS),
                              .start = near(before, 10, 10), .length = test_between(1, 30),
                              .supersedes = *id, .hold = test_between(0, 1));
    wish.deadline = wish.start + wish.length + test_between(0, 20);
    model_take(model, *had, before, -1);
    int64_t start = model_earliest(model, wish);
    if (start + wish.length > wish.deadline) {
        ASSERT_FAILS(world_offer(NULL, wish), WSAG_ERR_NO_CAPACITY,
                     wsag_time_format(AT(start), test_pool));
        model_take(model, *had, before, 1);
        return false;
    }
    *id = world_agree(wish);
    ASSERT_OK(world_command(wsag_core_commit, &alice, *id));
    CU_ASSERT_EQUAL_FATAL(world_find(*id)->slot_start, AT(start));
    model_take(model, *had = wish, start, 1);
    return true;
}

static void admission_agrees_with_brute_force(void)
{
    model_t *model = WSAG_NEW(test_pool, model_t);
    model->gap = 2;
    world_begin(SITE "gap = 2s\n", 0);
    wish_t wishes[MOST];
    const char *ids[MOST];
    int count = 0, refused = 0, changed = 0;
    for (int round = 0; round < MOST; round++) {
        wish_t wish = RESERVATION(.cpus = test_between(1, CPUS), .gpus = test_between(0, GPUS),
                                  .start = test_between(1, 1000), .length = test_between(1, 30));
        wish.deadline = wish.start + wish.length + test_between(0, 1) * test_between(0, 60);
        int64_t start = model_earliest(model, wish);
        CU_ASSERT_EQUAL_FATAL(first_slot(wish), start);
        if (start + wish.length > wish.deadline) {
            refused++;
            ASSERT_FAILS(world_offer(NULL, wish), WSAG_ERR_NO_CAPACITY,
                         apr_pstrcat(test_pool, "earliest start is ",
                                     wsag_time_format(AT(start), test_pool), NULL));
        } else {
            ids[count] = world_agree(wish);
            CU_ASSERT_EQUAL_FATAL(world_find(ids[count])->slot_start, AT(start));
            model_take(model, wishes[count++] = wish, start, 1);
        }
        if (count && !test_random(5)) {
            int64_t which = test_between(0, --count);
            model_take(model, wishes[which], seconds(world_find(ids[which])->slot_start), -1);
            ASSERT_OK(world_command(wsag_core_terminate, &alice, ids[which]));
            ids[which] = ids[count];
            wishes[which] = wishes[count];
        }
        if (count && !test_random(3)) {
            int64_t which = test_between(0, count - 1);
            changed += change_in_model(model, &ids[which], &wishes[which]);
        }
        if (!test_random(100))
            world_restart(0, NULL);
    }
    CU_ASSERT(refused > MOST / 10 && count > MOST / 10 && changed > MOST / 40);
}

CU_TestInfo tests[] = {TEST(admission_agrees_with_brute_force), CU_TEST_INFO_NULL};
