/* Aggregation over sessions. Each row arrives as a window of its own, and windows that touch become one. */
#include <sys/param.h>

#include "ops/aggregate.h"
#include "state/table.h"
#include "state/timers.h"

/* A Group follows. */
typedef struct Session Session;
struct Session {
    Session *earlier;
    int64_t start, end;
    bool shown; /* only when results are updates */
};

typedef struct {
    Session *latest; /* in falling order of `end` */
    int64_t alarm;   /* its earliest timer, which is no later than any session's end */
    int timers;
    bool changed;
} Owner;

typedef struct {
    AggregateTask common;
    Table owners;
    Timers timers;
    ISO_LIST(Owner *) changed;
} SessionTask;

static Group *group_of(Session *session)
{
    return (Group *)(session + 1);
}

static size_t session_size(const SessionTask *task)
{
    return sizeof(Session) + task->common.shape.size;
}

static void session_open(Task *base)
{
    iso_aggregate_open((AggregateTask *)base);
    ((SessionTask *)base)->owners.payload_size = sizeof(Owner);
}

static void emit_session(SessionTask *task, const Owner *owner, Session *session, bool retraction)
{
    AggregateTask *common = &task->common;
    iso_group_results(&common->shape, group_of(session), common->results);
    iso_aggregate_emit(common, iso_table_key(&task->owners, owner), common->results, retraction);
    iso_output_set(&common->output, COLUMN_WINDOW_START, (Value){.cell.integer = session->start});
    iso_output_set(&common->output, COLUMN_WINDOW_END, (Value){.cell.integer = session->end});
    session->shown = !retraction;
}

static void free_session(SessionTask *task, Session *session)
{
    iso_group_release(&task->common.shape, group_of(session), &task->common.pool);
    iso_pool_free(&task->common.pool, session, session_size(task));
}

static void set_alarm(SessionTask *task, Owner *owner, int64_t time)
{
    owner->alarm = time;
    owner->timers++;
    iso_timers_add(&task->timers, time, owner);
}

static void link_session(Owner *owner, Session *session)
{
    Session **link = &owner->latest;
    while (*link && (*link)->end > session->end)
        link = &(*link)->earlier;
    session->earlier = *link;
    *link = session;
}

static Session *new_session(SessionTask *task, Owner *owner, int64_t start, int64_t end)
{
    Session *session = memset(iso_pool_alloc(&task->common.pool, session_size(task)), 0, session_size(task));
    *session = (Session){.start = start, .end = end};
    if (owner->timers == 0 || end < owner->alarm)
        set_alarm(task, owner, end);
    return session;
}

/* The session that takes a row, or NULL if the row is late. Sessions that end before `closed` count as gone
 * even if they have not fired yet, so the result does not depend on when the watermark moved. */
static Session *join_sessions(SessionTask *task, Owner *owner, int64_t start, int64_t end, int64_t closed)
{
    AggregateTask *common = &task->common;
    Session *joined = NULL;
    for (Session **link = &owner->latest, *session;
         (session = *link) && session->end >= MAX(start, closed);) {
        if (session->start > end) {
            link = &session->earlier;
            continue;
        }
        *link = session->earlier;
        if (session->shown)
            emit_session(task, owner, session, true);
        if (!joined) {
            joined = session;
            continue;
        }
        joined->start = MIN(joined->start, session->start);
        iso_group_merge(&common->shape, group_of(joined), &common->shape, group_of(session), 1,
                        &common->memory);
        free_session(task, session);
    }
    if (!joined && end < closed)
        return NULL;
    if (!joined)
        joined = new_session(task, owner, start, end);
    joined->start = MIN(joined->start, start);
    joined->end = MAX(joined->end, end);
    link_session(owner, joined);
    return joined;
}

static void check_times(const Input *input, const Batch *batch)
{
    const uint8_t *nulls = batch->columns[COLUMN_WINDOW_START].nulls,
                  *null = memchr(nulls, true, batch->count);
    if (!null)
        return;
    bool *keys = ISO_NEW_ARRAY(bool, input->from->columns.count);
    for (size_t k = 0; k < input->key.count; k++)
        keys[input->key.items[k].column] = true;
    ValueLineage lineage = iso_lineage_of_values(input->from, keys, batch->columns);
    iso_raise(ISO_ERROR_DATA, "a row's time is null, so it has no session; filter such rows out first (%s)",
              iso_lineage_name(&lineage.base, (int)(null - nulls)));
}

static void session_push(Task *base, int port, const Batch *batch)
{
    (void)port;
    SessionTask *task = (SessionTask *)base;
    Timing timing = ((const AggregateOperator *)base->op)->timing;
    const int64_t *starts = batch->columns[COLUMN_WINDOW_START].integers,
                  *ends = batch->columns[COLUMN_WINDOW_END].integers;
    check_times(base->op->inputs.items, batch);
    iso_table_prefetch_all(&task->owners, batch->hashes, batch->count);
    for (int row = 0; row < batch->count; row++) {
        int64_t closed =
            timing.trails ? iso_saturating_add(batch->columns[COLUMN_WATERMARK].integers[row], timing.offset)
                          : INT64_MIN;
        Owner *owner = iso_table_get(&task->owners, &task->common.pool, batch->hashes[row], batch->keys[row]);
        Session *session = join_sessions(task, owner, starts[row], ends[row], closed);
        if (!session) {
            base->context->counters.late_rows++;
            if (owner->timers == 0)
                iso_table_remove(&task->owners, &task->common.pool, owner);
            continue;
        }
        iso_group_add(&task->common.shape, group_of(session), batch, row, 1, &task->common.memory);
        if (base->op->updating && !owner->changed) {
            owner->changed = true;
            ISO_APPEND(task->changed, owner);
        }
    }
}

/* A session that grows keeps its timer, which is set again when it rings too early. */
static void ring(SessionTask *task, Timer timer, int64_t floor)
{
    Owner *owner = timer.subject;
    Session **link = &owner->latest;
    int64_t earliest = INT64_MAX;
    for (; *link && (*link)->end >= floor && floor != INT64_MAX; link = &(*link)->earlier)
        earliest = (*link)->end;
    while (*link) {
        Session *session = *link;
        *link = session->earlier;
        if (!session->shown)
            emit_session(task, owner, session, false);
        free_session(task, session);
    }
    owner->timers--;
    if (!owner->latest)
        owner->alarm = INT64_MAX;
    if (owner->latest && timer.time >= owner->alarm)
        set_alarm(task, owner, earliest);
    else if (owner->timers == 0)
        iso_table_remove(&task->owners, &task->common.pool, owner);
}

static Watermark session_advance(Task *base, Watermark watermark)
{
    SessionTask *task = (SessionTask *)base;
    for (size_t i = 0; i < task->changed.count; i++) {
        Owner *owner = task->changed.items[i];
        owner->changed = false;
        for (Session *session = owner->latest; session; session = session->earlier)
            if (!session->shown)
                emit_session(task, owner, session, false);
    }
    task->changed.count = 0;
    int64_t floor = iso_timing_floor(((const AggregateOperator *)base->op)->timing, watermark);
    while (iso_timers_due(&task->timers, floor))
        ring(task, iso_timers_take(&task->timers), floor);
    iso_output_flush(&task->common.output);
    return watermark;
}

static void session_save(Task *base, Buffer *out)
{
    SessionTask *task = (SessionTask *)base;
    for (uint32_t i = 0; i < task->owners.count; i++) {
        const Owner *owner = task->owners.entries[i];
        for (Session *session = owner->latest; session; session = session->earlier) {
            size_t record = iso_record_begin(out, iso_table_key(&task->owners, owner));
            iso_put(out, session->start);
            iso_put(out, session->end);
            iso_group_save(&task->common.shape, group_of(session), out, &base->context->scratch);
            iso_section_end(out, record);
        }
    }
}

static void session_load(Task *base, uint64_t hash, const Row *key, Reader *record)
{
    SessionTask *task = (SessionTask *)base;
    const uint64_t *bounds = iso_get_words(record, 2);
    Owner *owner = iso_table_get(&task->owners, &task->common.pool, hash, key);
    Session *session = new_session(task, owner, (int64_t)bounds[0], (int64_t)bounds[1]);
    session->shown = base->op->updating;
    iso_group_load(&task->common.shape, group_of(session), record, &task->common.memory);
    link_session(owner, session);
}

static const char *session_describe(const Operator *op)
{
    return ((const AggregateOperator *)op)->timing.kind != TIME_NONE ? "frees a session at the watermark"
                                                                     : "keeps every session";
}

const OperatorType iso_session_aggregate_operator = {.name = "session aggregate",
                                                     .require = iso_aggregate_require,
                                                     .task_size = sizeof(SessionTask),
                                                     .open = session_open,
                                                     .push = session_push,
                                                     .advance = session_advance,
                                                     .save = session_save,
                                                     .load = session_load,
                                                     .describe = session_describe};
