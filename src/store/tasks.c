#include "store/tasks.h"

#include "store/table.h"

static const wsag_column_t task_columns[] = {
    WSAG_COLUMN(wsag_task_t, KEY, agreement),  WSAG_COLUMN(wsag_task_t, KEY, kind),
    WSAG_COLUMN(wsag_task_t, CHANGING, due),   WSAG_COLUMN(wsag_task_t, CHANGING, fence),
    WSAG_COLUMN(wsag_task_t, CHANGING, again), WSAG_COLUMN(wsag_task_t, CHANGING, failures),
};
static const wsag_table_t task_table = WSAG_TABLE("tasks", wsag_task_t, task_columns);

wsag_error_t *wsag_store_schedule(wsag_db_t *db, int64_t agreement, wsag_task_kind_t kind,
                                  apr_time_t due)
{
    return wsag_db_run(db,
                       "INSERT INTO tasks (agreement, kind, due, fence, again, failures) "
                       "VALUES (?1, ?2, ?3, 0, 0, 0) ON CONFLICT (agreement, kind) DO UPDATE SET "
                       "due = CASE WHEN tasks.fence = 0 THEN ?3 ELSE tasks.due END, "
                       "again = CASE WHEN tasks.fence = 0 THEN 0 ELSE 1 END",
                       WSAG_ARGS(WSAG_NUMBER(agreement), WSAG_NUMBER(kind), WSAG_NUMBER(due)));
}

wsag_error_t *wsag_store_unschedule(wsag_db_t *db, int64_t agreement, wsag_task_kind_t kind)
{
    return wsag_db_run(db, "DELETE FROM tasks WHERE agreement = ?1 AND kind = ?2",
                       WSAG_ARGS(WSAG_NUMBER(agreement), WSAG_NUMBER(kind)));
}

wsag_error_t *wsag_store_update_task(wsag_db_t *db, const wsag_task_t *task)
{
    return wsag_db_update(db, &task_table, task);
}

wsag_error_t *wsag_store_task(wsag_task_t **task, wsag_db_t *db, int64_t agreement,
                              wsag_task_kind_t kind, apr_pool_t *pool)
{
    return wsag_db_find(task, db, &task_table, "WHERE agreement = ?1 AND kind = ?2",
                        WSAG_ARGS(WSAG_NUMBER(agreement), WSAG_NUMBER(kind)), pool);
}

wsag_error_t *wsag_store_next_tasks(apr_array_header_t **tasks, wsag_db_t *db,
                                    wsag_task_kind_t kind, int limit, apr_pool_t *pool)
{
    return wsag_db_select(tasks, db, &task_table,
                          "WHERE kind = ?1 ORDER BY due, agreement LIMIT ?2",
                          WSAG_ARGS(WSAG_NUMBER(kind), WSAG_NUMBER(limit)), pool);
}

wsag_error_t *wsag_store_restart_tasks(wsag_db_t *db, wsag_task_kind_t kind, bool all)
{
    return wsag_db_run(db,
                       "UPDATE tasks SET due = 0, fence = 0, again = 0 "
                       "WHERE kind = ?1 AND (?2 = 1 OR fence <> 0 OR failures > 0)",
                       WSAG_ARGS(WSAG_NUMBER(kind), WSAG_NUMBER(all)));
}

wsag_error_t *wsag_store_retime_tasks(wsag_db_t *db, wsag_task_kind_t kind, bool all,
                                      apr_time_t was, apr_time_t lease_end)
{
    WSAG_TRY(wsag_db_run(db, "UPDATE tasks SET due = ?2 WHERE kind = ?1 AND fence <> 0",
                         WSAG_ARGS(WSAG_NUMBER(kind), WSAG_NUMBER(lease_end))));
    return wsag_db_run(db,
                       "UPDATE tasks SET due = 0 "
                       "WHERE kind = ?1 AND fence = 0 AND (?2 = 1 OR failures > 0 OR due <= ?3)",
                       WSAG_ARGS(WSAG_NUMBER(kind), WSAG_NUMBER(all), WSAG_NUMBER(was)));
}
