/* What the store promises, whichever database is behind it. */
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

#include "base/latch.h"
#include "store/accounts.h"
#include "store/agreements.h"
#include "store/batch.h"
#include "store/bookings.h"
#include "store/sqlite_files.h"
#include "store/templates.h"
#include "store/users.h"
#include "tests/unit/harness.h"

#define ADD_USER                                                                                   \
    "INSERT INTO users (name, admin, created, expires, revoked) VALUES (?1, 0, ?2, 0, 0)"

static wsag_store_t *open_store(const char *url)
{
    wsag_store_t *store;
    ASSERT_OK(wsag_store_open(&store, url, true, test_pool));
    return store;
}

static wsag_error_t *add_user(void *name, wsag_db_t *db)
{
    return wsag_db_run(db, ADD_USER, WSAG_ARGS(WSAG_STRING(name), WSAG_NUMBER(0)));
}

static void add_cell(void *cells, const wsag_sql_value_t *row)
{
    APR_ARRAY_PUSH((apr_array_header_t *)cells, const char *) =
        row->is_text ? apr_pstrdup(test_pool, row->text) : apr_ltoa(test_pool, row->number);
}

static const char *ask(wsag_db_t *db, const char *sql, wsag_arguments_t arguments)
{
    apr_array_header_t *cells = apr_array_make(test_pool, 0, sizeof(const char *));
    ASSERT_OK(wsag_db_scan(db, sql, arguments, add_cell, cells));
    return apr_array_pstrcat(test_pool, cells, ' ');
}

static const char *names_in(wsag_store_t *store)
{
    wsag_db_t *db;
    ASSERT_OK(wsag_store_begin_reading(&db, store));
    const char *names = ask(db, "SELECT name FROM users ORDER BY name", WSAG_NO_ARGS);
    wsag_store_end_reading(store, db);
    return names;
}

static void text_and_numbers_mean_the_same(void)
{
    char *const names[] = {"b", "a_b", "A0", "a.b", "C", "a-b", "\xc3\xa9"};
    wsag_store_t *store = open_store(test_store_url());
    for (size_t i = 0; i < WSAG_COUNT(names); i++)
        ASSERT_OK(wsag_store_transact(store, add_user, names[i]));
    ASSERT_FAILS(wsag_store_transact(store, add_user, "B"), WSAG_ERR_CONFLICT, "");
    ASSERT_TEXT(names_in(store), "a-b a.b A0 a_b b C \xc3\xa9");

    wsag_db_t *db;
    ASSERT_OK(wsag_store_begin_reading(&db, store));
    const char *const odd[] = {"\xff", "a\xc3", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80",
                               "%"};
    const char *find = "SELECT name FROM users WHERE name = ?1";
    for (size_t i = 0; i < WSAG_COUNT(odd); i++)
        ASSERT_TEXT(ask(db, find, WSAG_ARGS(WSAG_STRING(odd[i]))), "");
    ASSERT_TEXT(ask(db, find, WSAG_ARGS(WSAG_STRING("c"))), "C");
    for (int i = 0; i < 200; i++) {
        int64_t number = (int64_t)test_random(UINT64_MAX) >> test_random(64);
        number = i == 0 ? INT64_MIN : i == 1 ? INT64_MAX : i == 2 ? 300000000 : number;
        ASSERT_TEXT(ask(db, "SELECT sum(?1) UNION SELECT ?1", WSAG_ARGS(WSAG_NUMBER(number))),
                    apr_ltoa(test_pool, number));
        ASSERT_TEXT(ask(db, "SELECT ?1", WSAG_ARGS(WSAG_NUMBER(number))),
                    apr_ltoa(test_pool, number));
    }
    wsag_store_end_reading(store, db);
}

typedef struct member_t {
    wsag_transaction_t transaction;
    wsag_latch_t latch;
} member_t;

static void finish_member(wsag_transaction_t *transaction, wsag_error_t *err)
{
    wsag_latch_open(&((member_t *)transaction)->latch, err);
}

static wsag_store_t *batching;

static const wsag_column_t window_columns[] = {WSAG_COLUMN(wsag_maintenance_t, SERIAL, key),
                                               WSAG_COLUMN(wsag_maintenance_t, FIXED, slot_start),
                                               WSAG_COLUMN(wsag_maintenance_t, FIXED, slot_end),
                                               WSAG_COLUMN(wsag_maintenance_t, FIXED, reason)};
static const wsag_table_t window_table =
    WSAG_TABLE("maintenance", wsag_maintenance_t, window_columns);

/* The model: what the transactions that succeeded have left. */
static struct books_t {
    int64_t windows, balance;
} kept;

static const char *spelled(struct books_t books)
{
    return apr_psprintf(test_pool, "%ld %ld", (long)books.windows, (long)books.balance);
}

static const char *books_in(wsag_db_t *db)
{
    const char *windows = ask(db, "SELECT count(*) FROM maintenance", WSAG_NO_ARGS);
    return apr_pstrcat(test_pool, windows, " ",
                       ask(db, "SELECT balance FROM accounts", WSAG_NO_ARGS), NULL);
}

static wsag_error_t *act_at_random(WSAG_UNUSED wsag_transaction_t *transaction, wsag_db_t *db)
{
    struct books_t books = kept;
    wsag_account_t *account;
    for (uint64_t acts = test_random(5); acts; acts--) {
        uint64_t act = test_random(10);
        for (uint64_t rows = act < 5 ? 1 + test_random(act ? 3 : 300) : 0; rows;
             rows--, books.windows++)
            WSAG_TRY(wsag_db_append(db, &window_table, &(wsag_maintenance_t){.slot_end = 1}));
        if (act == 5)
            ASSERT_TEXT(books_in(db), spelled(books));
        if (act == 6)
            WSAG_TRY(add_user("taken", db));
        if (act > 6) {
            WSAG_TRY(wsag_store_account(&account, db, "a", "EUR", test_pool));
            account->balance++;
            books.balance++;
            WSAG_TRY(wsag_store_update_account(db, account));
        }
        WSAG_TRY(db->settle(db));
    }
    if (!test_random(4))
        return wsag_errorf(WSAG_ERR_REFUSED, "no");
    kept = books;
    return NULL;
}

/* They are queued while the writer is busy with this, and so make one batch. */
static wsag_error_t *submit_random_members(void *array, wsag_db_t *db)
{
    for (member_t *member = array; member < (member_t *)array + 200; member++) {
        *member = (member_t){{.body = act_at_random, .done = finish_member}, .latch = WSAG_LATCH};
        wsag_store_submit(batching, &member->transaction);
    }
    return wsag_store_add_account(db, &(wsag_account_t){"a", .currency = "EUR"});
}

static void each_member_of_a_batch_is_kept_or_undone_alone(void)
{
    static member_t many[200];
    batching = open_store(test_store_url());
    ASSERT_OK(wsag_store_transact(batching, add_user, "taken"));
    ASSERT_OK(wsag_store_transact(batching, submit_random_members, many));
    for (size_t i = 0; i < WSAG_COUNT(many); i++)
        wsag_error_clear(wsag_latch_wait(&many[i].latch));
    wsag_db_t *db;
    ASSERT_OK(wsag_store_begin_reading(&db, batching));
    ASSERT_TEXT(books_in(db), spelled(kept));
    wsag_store_end_reading(batching, db);
    CU_ASSERT(kept.windows && kept.balance);
}

static wsag_error_t *count_on(void *pool, wsag_db_t *db)
{
    apr_array_header_t *counts;
    WSAG_TRY(wsag_db_numbers(&counts, db, "SELECT created FROM users", WSAG_NO_ARGS, pool));
    return wsag_db_run(db, "UPDATE users SET created = ?1",
                       WSAG_ARGS(WSAG_NUMBER(APR_ARRAY_IDX(counts, 0, int64_t) + 1)));
}

static void *count_to_50(void *store)
{
    apr_pool_t *pool = wsag_pool_create(NULL);
    wsag_error_t *err = NULL;
    for (int i = 0; i < 50 && !err; i++)
        err = wsag_store_transact(store, count_on, pool);
    apr_pool_destroy(pool);
    return err;
}

static void writers_take_turns_and_a_reader_keeps_its_snapshot(void)
{
    const char *url = test_store_url(), *count = "SELECT created FROM users";
    wsag_store_t *store = open_store(url), *other = open_store(url);
    ASSERT_OK(wsag_store_transact(store, add_user, "counter"));
    wsag_db_t *db;
    ASSERT_OK(wsag_store_begin_reading(&db, store));
    ASSERT_TEXT(ask(db, count, WSAG_NO_ARGS), "0");
    pthread_t thread;
    void *failure;
    CU_ASSERT_FATAL(!pthread_create(&thread, NULL, count_to_50, other));
    ASSERT_OK(count_to_50(store));
    pthread_join(thread, &failure);
    ASSERT_OK(failure);
    ASSERT_TEXT(ask(db, count, WSAG_NO_ARGS), "0");
    wsag_store_end_reading(store, db);
    ASSERT_OK(wsag_store_begin_reading(&db, store));
    ASSERT_TEXT(ask(db, count, WSAG_NO_ARGS), "100");
    wsag_store_end_reading(store, db);
}

static wsag_error_t *change_token(void *digest, wsag_db_t *db)
{
    return wsag_store_set_credential(db, &(wsag_user_t){.key = 1}, WSAG_CREDENTIAL_TOKEN, digest);
}

static wsag_error_t *set_expiry(void *expires, wsag_db_t *db)
{
    return wsag_store_update_user(db, &(wsag_user_t){.key = 1, .expires = *(int *)expires});
}

static wsag_error_t *add_version(void *number, wsag_db_t *db)
{
    wsag_version_t version = {.name = "t", *(int *)number, .template_id = "t", .added_by = "a"};
    return wsag_store_add_template(db, &version, "");
}

static const char *remembered(wsag_store_t *store, const char *digest)
{
    wsag_db_t *db;
    wsag_user_t *user;
    wsag_version_t *latest;
    ASSERT_OK(wsag_store_begin_reading(&db, store));
    ASSERT_OK(wsag_store_credential_holder(&user, db, WSAG_CREDENTIAL_TOKEN, digest, test_pool));
    ASSERT_OK(wsag_store_template_named(&latest, db, "t", 0, test_pool));
    wsag_store_end_reading(store, db);
    return apr_psprintf(test_pool, "%d %d", user ? (int)user->expires : -1,
                        latest ? latest->version : 0);
}

static void an_acknowledged_change_is_in_force_for_every_reader(void)
{
    const char *url = test_store_url();
    wsag_store_t *store = open_store(url);
    wsag_store_t *reading = wsag_store_is_shared(url) ? open_store(url) : store;
    ASSERT_OK(wsag_store_transact(store, add_user, "alice"));
    for (int round = 1; round <= 10; round++) {
        int last = round - 1;
        ASSERT_OK(wsag_store_transact(store, change_token, "old"));
        ASSERT_TEXT(remembered(reading, "old"), apr_psprintf(test_pool, "%d %d", last, last));
        ASSERT_OK(wsag_store_transact(store, set_expiry, &round));
        ASSERT_TEXT(remembered(reading, "old"), apr_psprintf(test_pool, "%d %d", round, last));
        ASSERT_OK(wsag_store_transact(store, add_version, &round));
        ASSERT_TEXT(remembered(reading, "old"), apr_psprintf(test_pool, "%d %d", round, round));
        ASSERT_OK(wsag_store_transact(store, change_token, "new"));
        ASSERT_TEXT(remembered(reading, "old"), apr_psprintf(test_pool, "-1 %d", round));
    }
}

static wsag_error_t *add_if_absent(wsag_transaction_t *transaction, wsag_db_t *db)
{
    wsag_agreement_t *earlier;
    WSAG_TRY(wsag_store_agreement(&earlier, db, transaction->sought, test_pool));
    if (earlier)
        return wsag_errorf(WSAG_ERR_REFUSED, "found");
    wsag_agreement_t agreement = {
        .id = transaction->sought, .owner = "a", .agreement_id = "a", .template = 1};
    return wsag_store_add_agreement(db, &agreement, "");
}

static wsag_error_t *submit_seekers(void *array, WSAG_UNUSED wsag_db_t *db)
{
    for (member_t *member = array; member->transaction.sought; member++) {
        member->transaction.body = add_if_absent;
        member->transaction.done = finish_member;
        member->latch = (wsag_latch_t)WSAG_LATCH;
        wsag_store_submit(batching, &member->transaction);
    }
    return NULL;
}

static const char *outcomes_of_seeking(const char *ids)
{
    member_t members[8] = {0};
    for (int i = 0; ids[i]; i++)
        members[i].transaction.sought = apr_pstrndup(test_pool, ids + i, 1);
    ASSERT_OK(wsag_store_transact(batching, submit_seekers, members));
    char *outcomes = apr_pstrdup(test_pool, ids);
    for (int i = 0; ids[i]; i++) {
        wsag_error_t *err = wsag_latch_wait(&members[i].latch);
        outcomes[i] = (char)(!err ? '+' : err->code == WSAG_ERR_REFUSED ? '=' : '!');
        wsag_error_clear(err);
    }
    return outcomes;
}

static void a_sought_id_is_found_in_its_own_batch_and_in_later_ones(void)
{
    batching = open_store(test_store_url());
    ASSERT_OK(wsag_store_transact(batching, add_version, &(int){1}));
    ASSERT_TEXT(outcomes_of_seeking("abab"), "++==");
    ASSERT_TEXT(outcomes_of_seeking("cbdac"), "+=+==");
}

static wsag_db_t sound_writer;
static int failing_ends;

static wsag_error_t *end_or_fail(wsag_db_t *db, bool commit)
{
    return failing_ends-- > 0 ? wsag_errorf(WSAG_ERR_UNAVAILABLE, "disk")
                              : sound_writer.end(db, commit);
}

static wsag_error_t *add_window_and_spoil(WSAG_UNUSED void *nothing, wsag_db_t *db)
{
    sound_writer = *db;
    db->end = end_or_fail;
    return wsag_store_add_maintenance(db, &(wsag_maintenance_t){.slot_start = 1, .slot_end = 2});
}

static wsag_error_t *read_windows(void *windows, wsag_db_t *db)
{
    return wsag_store_maintenance(windows, db, 0, 3, test_pool);
}

static void a_batch_that_could_not_be_undone_does_not_harm_the_next(void)
{
    wsag_store_t *spoilt;
    apr_array_header_t *windows;
    ASSERT_OK(wsag_store_open(&spoilt, test_store_url(), true, test_pool));
    failing_ends = 2;
    ASSERT_FAILS(wsag_store_transact(spoilt, add_window_and_spoil, NULL), WSAG_ERR_UNAVAILABLE,
                 "disk");
    ASSERT_OK(wsag_store_transact(spoilt, read_windows, &windows));
    CU_ASSERT_EQUAL(windows->nelts, 0);
}

static wsag_error_t *go_on_after_a_rollback(WSAG_UNUSED void *nothing, wsag_db_t *db)
{
    wsag_error_clear(
        wsag_db_run(db, "INSERT OR ROLLBACK INTO users (name) VALUES (NULL)", WSAG_NO_ARGS));
    return add_user("stray", db);
}

static void nothing_is_written_once_sqlite_has_undone_the_batch(void)
{
    wsag_store_t *store = open_store(apr_pstrcat(test_pool, "sqlite:", test_folder(), "/db", NULL));
    ASSERT_FAILS(wsag_store_transact(store, go_on_after_a_rollback, NULL), WSAG_ERR_UNAVAILABLE,
                 "undid");
    ASSERT_OK(wsag_store_transact(store, add_user, "next"));
    ASSERT_TEXT(names_in(store), "next");
}

static void a_read_that_meets_a_full_disk_loses_no_page_of_the_log(void)
{
    enum {
        OFFSET = 1024 * 1024
    };
    sqlite3 *connection;
    sqlite3_file *log;
    CU_ASSERT_FATAL(!sqlite3_open_v2(apr_pstrcat(test_pool, test_folder(), "/log.db", NULL),
                                     &connection, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE,
                                     wsag_sqlite_files()));
    CU_ASSERT_FATAL(!sqlite3_exec(connection, "PRAGMA journal_mode = WAL; CREATE TABLE t (c)", NULL,
                                  NULL, NULL));
    CU_ASSERT_FATAL(!sqlite3_file_control(connection, "main", SQLITE_FCNTL_JOURNAL_POINTER, &log));
    CU_ASSERT(!log->pMethods->xWrite(log, "page", 4, OFFSET));

    char page[5] = "";
    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    void (*handler)(int) = signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){OFFSET, usual.rlim_max});
    int status = log->pMethods->xRead(log, page, 4, 0);
    setrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, handler);

    CU_ASSERT(status != SQLITE_OK);
    CU_ASSERT(!log->pMethods->xRead(log, page, 4, OFFSET));
    ASSERT_TEXT(page, "page");
    sqlite3_close(connection);
}

CU_TestInfo tests[] = {
    TEST(a_read_that_meets_a_full_disk_loses_no_page_of_the_log),
    TEST(nothing_is_written_once_sqlite_has_undone_the_batch),
    TEST(a_batch_that_could_not_be_undone_does_not_harm_the_next),
    TEST(text_and_numbers_mean_the_same),
    TEST(each_member_of_a_batch_is_kept_or_undone_alone),
    TEST(writers_take_turns_and_a_reader_keeps_its_snapshot),
    TEST(an_acknowledged_change_is_in_force_for_every_reader),
    TEST(a_sought_id_is_found_in_its_own_batch_and_in_later_ones),
    CU_TEST_INFO_NULL,
};
