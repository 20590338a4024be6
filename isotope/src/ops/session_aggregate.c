/* Aggregation over sessions. Each row arrives as a window of its own, and windows that touch become one.
 *
 * Rows that are on time give the same sessions in any order. A row behind its watermark does not, since it
 * joins only a session that is open by then. So where the order of arrival depends on the reading, it waits
 * until all rows with earlier watermarks have come. */
#include <bsd/sys/tree.h>
#include <sys/param.h>

#include "ops/aggregate.h"
#include "ops/compute.h"
#include "state/row_list.h"
#include "state/table.h"
#include "state/waiting_rows.h"

/* In a checkpoint, in place of a session's start. */
#define WAITING_MARK INT64_MAX

enum {
    PART_MEASURES,
    PART_KEPT,
    PART_BEHIND
};

typedef struct Owner Owner;

/* A Group follows, and then a RowList if the operator keeps rows. */
typedef struct Session Session;
struct Session {
    RB_ENTRY(Session) links;
    int64_t start, end;
    Owner *owner;
    Mark mark;
    /* Only when results are updates. */
    uint32_t change; /* one more than its position among the changes, or 0 */
    bool shown;
};

struct Owner {
    RB_HEAD(Sessions, Session) sessions; /* by `end`. Those that can still take a row do not touch */
    int64_t alarm;                       /* its earliest timer, which is no later than any session's end */
    int timers;
};

typedef struct {
    AggregateTask common;
    Table owners;
    Timers timers;
    Roll sessions;
    ISO_LIST(Session *) changes; /* NULL for one that has merged into another */
    size_t session_size;
    Layout kept; /* of the rows in a session */
    WaitingRows behind;
    Layout needed;   /* of those */
    Vector *columns; /* room for one of them */
} SessionTask;

static inline int compare_sessions(const Session *a, const Session *b)
{
    return a->end != b->end ? (a->end > b->end) - (a->end < b->end)
                            : ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

RB_GENERATE_INTERNAL(Sessions, Session, links, compare_sessions, __attribute__((unused)) static) // NOLINT

static Group *group_of(Session *session)
{
    return (Group *)(session + 1);
}

static const AggregateOperator *operator_of(const SessionTask *task)
{
    return (const AggregateOperator *)task->common.base.op;
}

/* NULL unless the operator keeps rows. */
static RowList *rows_of(const SessionTask *task, Session *session)
{
    return operator_of(task)->keeps_rows ? (RowList *)((char *)group_of(session) + task->common.shape.size)
                                         : NULL;
}

static void session_require(Operator *op)
{
    if (((const AggregateOperator *)op)->keeps_rows)
        iso_operator_pass_needs(op);
    iso_aggregate_require(op);
}

static Layout kept_layout(const Operator *op)
{
    Layout layout = {0};

    for (int c = FIRST_COLUMN; ((const AggregateOperator *)op)->keeps_rows && c < (int)op->columns.count; c++)
        if (op->needed[c])
            ISO_APPEND(layout, (Field){c, op->columns.items[c].type});
    return layout;
}

static void session_list_kept(const Operator *op, Kept *kept)
{
    const Input *input = op->inputs.items;
    Layout rows = kept_layout(op), behind = iso_operator_layout(input->from, input->needs);

    iso_aggregate_list_kept(op, kept);
    kept->parts[PART_KEPT] = iso_kept_columns(op, 0, &rows);
    kept->parts[PART_BEHIND] = iso_kept_columns(op, 0, &behind);
}

static void session_open(Task *base)
{
    SessionTask *task = (SessionTask *)base;
    const Input *input = base->op->inputs.items;
    iso_aggregate_open(&task->common);
    task->owners.payload_size = sizeof(Owner);
    task->session_size = sizeof(Session) + task->common.shape.size;
    task->needed = iso_operator_layout(input->from, input->needs);
    task->columns = ISO_NEW_ARRAY(Vector, input->from->columns.count);
    if (!operator_of(task)->keeps_rows)
        return;
    task->kept = kept_layout(base->op);
    task->session_size += sizeof(RowList);
    task->common.output.layout = &task->kept;
}

static void emit_bounds(SessionTask *task, const Session *session)
{
    iso_output_set(&task->common.output, COLUMN_WINDOW_START, (Value){.cell.integer = session->start});
    iso_output_set(&task->common.output, COLUMN_WINDOW_END, (Value){.cell.integer = session->end});
}

static void emit_session(SessionTask *task, Session *session, bool retraction)
{
    AggregateTask *common = &task->common;
    const RowList *rows = rows_of(task, session);
    for (const RowItem *item = rows ? rows->first : NULL; item; item = item->next) {
        iso_output_add(&common->output, item->row, false);
        emit_bounds(task, session);
    }
    if (rows || group_of(session)->rows == 0)
        return;
    iso_group_results(&common->shape, group_of(session), common->results);
    iso_aggregate_emit(common, iso_table_key(&task->owners, session->owner), common->results, retraction);
    emit_bounds(task, session);
    session->shown = !retraction;
}

static void free_session(SessionTask *task, Session *session)
{
    RB_REMOVE(Sessions, &session->owner->sessions, session);
    iso_roll_remove(&task->sessions, &session->mark);
    if (session->change)
        task->changes.items[session->change - 1] = NULL;
    if (rows_of(task, session))
        iso_row_list_clear(rows_of(task, session), &task->common.pool);
    iso_group_release(&task->common.shape, group_of(session), &task->common.pool);
    iso_pool_free(&task->common.pool, session, task->session_size);
}

static void set_alarm(SessionTask *task, Owner *owner, int64_t time)
{
    owner->alarm = time;
    owner->timers++;
    iso_timers_add(&task->timers, time, owner);
}

static Session *new_session(SessionTask *task, Owner *owner, int64_t start, int64_t end)
{
    Session *session = memset(iso_pool_alloc(&task->common.pool, task->session_size), 0, task->session_size);
    *session = (Session){.start = start, .end = end, .owner = owner};
    iso_roll_add(&task->sessions, &session->mark);
    RB_INSERT(Sessions, &owner->sessions, session);
    if (owner->timers == 0 || end < owner->alarm)
        set_alarm(task, owner, end);
    return session;
}

static Session *first_ending_from(const Owner *owner, int64_t time)
{
    Session *found = NULL;

    for (Session *session = RB_ROOT(&owner->sessions); session;) {
        found = session->end >= time ? session : found;
        session = session->end >= time ? RB_LEFT(session, links) : RB_RIGHT(session, links);
    }
    return found;
}

/* The smaller of two neighbours is copied into the larger, which is returned. */
static Session *merge_sessions(SessionTask *task, Session *earlier, Session *later)
{
    AggregateTask *common = &task->common;
    Session *large = group_of(earlier)->rows > group_of(later)->rows ? earlier : later;
    Session *small = large == earlier ? later : earlier;
    int64_t start = earlier->start, end = later->end;

    iso_group_merge(&common->shape, group_of(large), &common->shape, group_of(small), 1, &common->memory);
    if (rows_of(task, large)) {
        iso_row_list_splice(rows_of(task, later), rows_of(task, earlier));
        iso_row_list_splice(rows_of(task, large), rows_of(task, small));
    }
    free_session(task, small);
    large->start = start;
    large->end = end;
    return large;
}

/* The session that takes a row, or NULL if the row is late. Sessions that end before `closed` count as gone
 * even if they have not fired yet, so the result does not depend on when the watermark moved. */
static Session *join_sessions(SessionTask *task, Owner *owner, int64_t start, int64_t end, int64_t closed)
{
    Session *joined = NULL;

    for (Session *session = first_ending_from(owner, MAX(start, closed)); session && session->start <= end;
         session = RB_NEXT(Sessions, NULL, joined)) {
        if (session->shown)
            emit_session(task, session, true);
        joined = joined ? merge_sessions(task, joined, session) : session;
    }
    if (!joined)
        return end < closed ? NULL : new_session(task, owner, start, end);
    iso_roll_touch(&task->sessions, &joined->mark);
    joined->start = MIN(joined->start, start);
    joined->end = MAX(joined->end, end);
    return joined;
}

/* As in Flink, a retraction prolongs a session as any row does. `kept` has the packed rows, if they are kept.
 */
static inline void add_row(SessionTask *task, const Batch *batch, int row, int64_t closed, bool retraction,
                           const Row *const *kept)
{
    AggregateTask *common = &task->common;
    Owner *owner = iso_table_get(&task->owners, &common->pool, batch->hashes[row], batch->keys[row]);
    Session *session = join_sessions(task, owner, batch->columns[COLUMN_WINDOW_START].integers[row],
                                     batch->columns[COLUMN_WINDOW_END].integers[row], closed);
    if (!session) {
        common->base.context->counters.late_rows++;
        if (owner->timers == 0)
            iso_table_remove(&task->owners, &common->pool, owner);
        return;
    }
    if (!retraction || group_of(session)->rows > 0)
        iso_group_add(&common->shape, group_of(session), batch, row, retraction ? -1 : 1, &common->memory);
    if (kept)
        iso_row_list_add(rows_of(task, session), &common->pool, kept[row]);
    if (common->base.op->updating && !session->change) {
        ISO_APPEND(task->changes, session);
        session->change = (uint32_t)task->changes.count;
    }
}

/* NULL unless the operator keeps rows. */
static const Row **pack_kept(SessionTask *task, const Batch *batch, const Row **rows)
{
    if (!operator_of(task)->keeps_rows)
        return NULL;
    iso_rows_pack(&task->kept, batch, &task->common.base.context->scratch, rows);
    return rows;
}

static void session_push(Task *base, int port, const Batch *batch)
{
    SessionTask *task = (SessionTask *)base;
    const Timing timing = operator_of(task)->timing;
    const int64_t *starts = batch->columns[COLUMN_WINDOW_START].integers,
                  *retractions = iso_retractions(base, port, batch);
    const bool in_order = base->op->inputs.items[port].from->ordered && !base->context->interleaved;
    const Row *room[BATCH_ROWS], **kept = pack_kept(task, batch, room), *whole[BATCH_ROWS];
    bool packed = false;
    iso_task_reject_nulls(base, port, batch, COLUMN_WINDOW_START,
                          "a row's time is null, so it has no session; filter such rows out first");
    iso_table_prefetch_all(&task->owners, batch->hashes, batch->count);
    for (int row = 0; row < batch->count; row++) {
        int64_t closed =
            timing.trails
                ? iso_timing_reach(timing, iso_saturating_add(batch->columns[COLUMN_WATERMARK].integers[row],
                                                              timing.hasty))
                : INT64_MIN;
        bool retraction = retractions && retractions[row];
        if (batch->columns[COLUMN_WINDOW_START].nulls[row])
            continue;
        if (__builtin_expect(starts[row] >= closed, 1) || in_order) {
            add_row(task, batch, row, closed, retraction, kept);
            continue;
        }
        if (!packed)
            iso_rows_pack(&task->needed, batch, &base->context->scratch, whole);
        packed = true;
        /* The latest goes first, since it may lead an earlier one to its session. */
        iso_waiting_add(&task->behind,
                        &(WaitingRow){closed, -starts[row], .tag = retraction, .hash = batch->hashes[row]},
                        batch->keys[row], whole[row]);
    }
}

static void add_rows_behind(SessionTask *task, int64_t floor)
{
    Arena *scratch = &task->common.base.context->scratch;
    iso_waiting_take(&task->behind, floor);
    for (size_t i = 0; i < task->behind.taken.count; i++) {
        const WaitingRow *waiting = task->behind.taken.items[i];
        const Row *key = waiting->key, *row = iso_waiting_row(waiting), *kept;
        Batch batch = {1, task->columns, &key, .hashes = &waiting->hash};
        for (size_t f = 0; f < task->needed.count; f++)
            task->columns[task->needed.items[f].column] =
                iso_vector_in(scratch, task->needed.items[f].type, 1);
        iso_rows_unpack(&task->needed, &row, 1, task->columns);
        add_row(task, &batch, 0, waiting->due, waiting->tag, pack_kept(task, &batch, &kept));
        iso_arena_reset(scratch);
    }
    iso_waiting_free_taken(&task->behind);
}

/* A session that grows keeps its timer, which is set again when it rings too early. */
static void ring(SessionTask *task, Timer timer, int64_t floor)
{
    Owner *owner = timer.subject;
    Session *first;

    while ((first = RB_MIN(Sessions, &owner->sessions)) && (first->end < floor || floor == INT64_MAX)) {
        if (!first->shown)
            emit_session(task, first, false);
        free_session(task, first);
    }
    owner->timers--;
    if (!first)
        owner->alarm = INT64_MAX;
    if (first && timer.time >= owner->alarm)
        set_alarm(task, owner, first->end);
    else if (owner->timers == 0)
        iso_table_remove(&task->owners, &task->common.pool, owner);
}

static Watermark session_advance(Task *base, Watermark watermark)
{
    SessionTask *task = (SessionTask *)base;
    int64_t floor = iso_timing_floor(operator_of(task)->timing, watermark);
    add_rows_behind(task, floor);
    for (size_t i = 0; i < task->changes.count; i++) {
        Session *session = task->changes.items[i];

        if (!session)
            continue;
        session->change = 0;
        emit_session(task, session, false);
    }
    task->changes.count = 0;
    while (iso_timers_due(&task->timers, floor))
        ring(task, iso_timers_take(&task->timers), floor);
    iso_output_flush(&task->common.output);
    return watermark;
}

static void session_save(Task *base, Snapshot *snapshot)
{
    SessionTask *task = (SessionTask *)base;
    for (Mark *mark; (mark = iso_roll_next_unsaved(&task->sessions, snapshot));) {
        Session *session = (Session *)((char *)mark - offsetof(Session, mark));
        Buffer *out = iso_record_begin(snapshot, iso_table_key(&task->owners, session->owner));

        iso_put(out, session->start);
        iso_put(out, session->end);
        iso_group_save(&task->common.shape, group_of(session), out, &base->context->scratch);
        if (rows_of(task, session))
            iso_row_list_save(rows_of(task, session), out);
        iso_roll_set_saved(&task->sessions, mark, iso_record_end(snapshot));
    }
    iso_waiting_save(&task->behind, WAITING_MARK, snapshot);
}

static void session_load(Task *base, Record *record)
{
    SessionTask *task = (SessionTask *)base;
    int64_t start = (int64_t)iso_get(&record->words);

    if (start == WAITING_MARK) {
        iso_waiting_load(&task->behind, record, (const Layout *[]){&task->needed, &task->needed},
                         (int[]){PART_BEHIND, PART_BEHIND});
        return;
    }

    Owner *owner = iso_table_get(&task->owners, &task->common.pool, record->hash, record->key);
    Session *session = new_session(task, owner, start, (int64_t)iso_get(&record->words));

    session->shown = base->op->updating;
    iso_group_load(&task->common.shape, group_of(session), record, PART_MEASURES, &task->common.memory);
    if (rows_of(task, session))
        iso_row_list_load(rows_of(task, session), &task->common.pool, record, &task->kept, PART_KEPT);
    iso_roll_set_saved(&task->sessions, &session->mark, iso_serial_take(&record->serial));
}

static const char *session_describe(const Operator *op)
{
    return ((const AggregateOperator *)op)->timing.kind != TIME_NONE ? "frees a session at the watermark"
                                                                     : "keeps every session";
}

const OperatorType iso_session_aggregate_operator = {.name = "session aggregate",
                                                     .require = session_require,
                                                     .task_size = sizeof(SessionTask),
                                                     .open = session_open,
                                                     .push = session_push,
                                                     .advance = session_advance,
                                                     .save = session_save,
                                                     .load = session_load,
                                                     .list_kept = session_list_kept,
                                                     .describe = session_describe};
