/* Moves the runs of a partition on by a row, and decides which of them are emitted. */
#include "ops/matcher.h"

#include <assert.h>

#include "ops/compute.h"

typedef enum __attribute__((packed)) {
    FIT_UNKNOWN,
    FIT_YES,
    FIT_NO
} Fit;

struct Matcher {
    const MatchOperator *op;
    const MatchNode *node;
    Output *output;
    Pool *pool;
    ValueReader *reader;
    int variable_count;
    size_t run_size;
    Program **conditions; /* per variable; NULL where one value is the whole condition */
    Vector *values;       /* a row of each */
    Fit *fits;            /* per variable, for the run and the row at hand */

    /* The partition at hand. Its runs are here until `store` puts them back. */
    Search *search;
    const Row *key;
    Runs partial, complete, completed;
    const Vector *columns;
    bool row_failed; /* a condition has, on the row at hand */
};

Matcher *iso_matcher_new(Output *output, Pool *pool, const Vector *columns)
{
    const MatchOperator *op = (const MatchOperator *)output->task->op;
    const MatchNode *node = iso_match_node_of(op);
    int count = (int)node->variables.count;
    Matcher *matcher = ISO_NEW(Matcher);
    Arena *memory = ISO_NEW(Arena);

    *matcher = (Matcher){op,
                         node,
                         output,
                         pool,
                         iso_value_reader_new(op, output->task->context, pool, columns),
                         count,
                         .conditions = ISO_NEW_ARRAY(Program *, count),
                         .values = ISO_NEW_ARRAY(Vector, node->values.count),
                         .fits = ISO_NEW_ARRAY(Fit, count),
                         .columns = columns};
    matcher->run_size = sizeof(Run) + count * sizeof(int64_t) +
                        iso_value_reader_summaries(matcher->reader) * sizeof(Summary *);
    for (int v = 0; v < count; v++) {
        Expr *condition = node->variables.items[v].condition;

        if (condition && condition->kind != EXPR_COLUMN)
            matcher->conditions[v] = iso_program_new(&condition, 1);
    }
    for (size_t v = 0; v < node->values.count; v++)
        matcher->values[v] = iso_vector_in(memory, iso_match_value_type(&node->values.items[v]), 1);
    return matcher;
}

/* A copy, or without an original a run of no rows. */
static Run *new_run(Matcher *matcher, const Run *original)
{
    Run *run = iso_pool_alloc(matcher->pool, matcher->run_size);

    if (original)
        memcpy(run, original, matcher->run_size);
    else
        memset(run, 0, matcher->run_size);
    run->summaries = (Summary **)(run->taken + matcher->variable_count);
    iso_summaries_share(matcher->reader, run->summaries);
    return run;
}

static void free_run(Matcher *matcher, Run *run)
{
    iso_summaries_release(matcher->reader, run->summaries);
    iso_pool_free(matcher->pool, run, matcher->run_size);
}

/* The latest row gets one dead letter, however many runs its conditions fail in. */
static void reject_latest(Matcher *matcher, const char **reasons)
{
    const Row *row = iso_row_log_at(&matcher->search->log, matcher->search->log.end - 1);

    if (matcher->row_failed)
        return;
    matcher->row_failed = true;
    iso_rows_unpack(&matcher->op->stored, &row, 1, matcher->columns);
    iso_task_reject_stored(matcher->output->task, &matcher->op->stored,
                           &(Batch){.count = 1, .columns = matcher->columns}, reasons);
}

/* A condition sees the latest row as one of its own variable's. */
static bool evaluate(Matcher *matcher, Run *run, int variable)
{
    const MatchVariable *tested = &matcher->node->variables.items[variable];

    if (!tested->condition)
        return true;
    for (int v = tested->first_value; v < tested->end_value; v++) {
        const MatchValue *value = &matcher->node->values.items[v];
        RowRange rows = iso_run_rows(run, value->variable, matcher->variable_count);

        rows.end += value->variable == variable || value->variable == MATCH_ANY_VARIABLE;
        iso_vector_set(matcher->values[v], iso_match_value_type(value), 0,
                       iso_value_read(matcher->reader, v, &matcher->search->log, rows, run->summaries));
    }
    if (!matcher->conditions[variable])
        return matcher->values[tested->condition->column].integers[0];

    const Context *context = matcher->output->task->context;
    const char **reasons = NULL;
    const Vector *holds =
        iso_program_try(matcher->conditions[variable], &(Batch){.count = 1, .columns = matcher->values},
                        context->clock, context->dead_letters ? &reasons : NULL);

    if (reasons)
        reject_latest(matcher, reasons);
    return !reasons && holds->integers[0];
}

static bool fits(Matcher *matcher, Run *run, int variable)
{
    if (matcher->fits[variable] == FIT_UNKNOWN)
        matcher->fits[variable] = evaluate(matcher, run, variable) ? FIT_YES : FIT_NO;
    return matcher->fits[variable] == FIT_YES;
}

/* As in Flink, a greedy variable never gives a row back: one that fits it cannot start the next variable,
 * nor pass that by. */
static bool is_barred(Matcher *matcher, Run *run, int variable, int64_t taken)
{
    return taken == 0 && variable > 0 && matcher->node->variables.items[variable - 1].greedy &&
           fits(matcher, run, variable - 1);
}

static bool may_leave(Matcher *matcher, Run *run, int variable, int64_t taken)
{
    return taken >= matcher->node->variables.items[variable].least &&
           !is_barred(matcher, run, variable, taken);
}

static void take(Matcher *matcher, Run *run, int variable)
{
    Run *next = new_run(matcher, run);
    int rest = variable + (++next->taken[variable] == matcher->node->variables.items[variable].most);

    next->variable = rest;
    if (rest == matcher->variable_count) {
        iso_runs_add(&matcher->completed, next);
        return;
    }
    iso_runs_add(&matcher->partial, next);
    while (rest < matcher->variable_count && may_leave(matcher, run, rest, next->taken[rest]))
        rest++;
    if (rest == matcher->variable_count)
        iso_runs_add(&matcher->completed, new_run(matcher, next));
}

/* Replaces a run by one for each variable that can take the latest row. */
static void branch(Matcher *matcher, Run *run)
{
    memset(matcher->fits, FIT_UNKNOWN, matcher->variable_count);
    for (int v = (int)run->variable; v < matcher->variable_count; v++) {
        if (fits(matcher, run, v) && !is_barred(matcher, run, v, run->taken[v]))
            take(matcher, run, v);
        if (!may_leave(matcher, run, v, run->taken[v]))
            break;
    }
    free_run(matcher, run);
}

/* The first row on which a later match may start. */
static int64_t next_start(const Matcher *matcher, const Run *match)
{
    const MatchNode *node = matcher->node;

    if (node->skip == SKIP_TO_NEXT_ROW)
        return match->start + 1;
    if (node->skip == SKIP_PAST_LAST_ROW)
        return iso_run_rows(match, MATCH_ANY_VARIABLE, matcher->variable_count).end;

    RowRange rows = iso_run_rows(match, node->skip_variable, matcher->variable_count);
    int64_t row = node->skip == SKIP_TO_FIRST ? rows.first : rows.end - 1;
    if (rows.first == rows.end || row == match->start)
        iso_raise(ISO_ERROR_DATA, "AFTER MATCH SKIP TO %s %s %s",
                  node->skip == SKIP_TO_FIRST ? "FIRST" : "LAST",
                  node->variables.items[node->skip_variable].name,
                  rows.first == rows.end ? "met a match that has no row for that variable"
                                         : "leads back to the first row of a match");
    return row;
}

static void emit(Matcher *matcher, Run *match, int64_t time)
{
    const MatchNode *node = matcher->node;

    iso_output_add(matcher->output, matcher->key, false);
    iso_output_set(matcher->output, iso_match_time_column(node), (Value){.cell.integer = time});
    for (int v = 0; v < node->measured; v++) {
        RowRange rows = iso_run_rows(match, node->values.items[v].variable, matcher->variable_count);

        if (iso_match_needs_value(matcher->op, v))
            iso_output_set(matcher->output, iso_match_value_column(node, v),
                           iso_value_read(matcher->reader, v, &matcher->search->log, rows, match->summaries));
    }
}

static void drop_before(Matcher *matcher, Runs *runs, int64_t start)
{
    size_t kept = 0;

    for (size_t i = 0; i < runs->count; i++) {
        if (iso_run_start(runs->items[i]) < start)
            free_run(matcher, runs->items[i]);
        else
            runs->items[kept++] = runs->items[i];
    }
    runs->count = kept;
    iso_runs_restore(runs);
}

/* Emits the complete runs that no partial one started before. */
static void settle(Matcher *matcher, int64_t time)
{
    const Search *search = matcher->search;

    matcher->complete.count = 0;
    for (uint32_t i = 0; i < search->complete; i++)
        ISO_APPEND(matcher->complete, search->runs[search->partial + i]);
    for (size_t i = 0; i < matcher->completed.count; i++)
        iso_runs_add(&matcher->complete, matcher->completed.items[i]);
    matcher->completed.count = 0;
    while (matcher->complete.count &&
           matcher->complete.items[0]->start <= iso_run_start(matcher->partial.items[0])) {
        Run *match = iso_runs_take(&matcher->complete);
        int64_t start = next_start(matcher, match);

        emit(matcher, match, time);
        free_run(matcher, match);
        drop_before(matcher, &matcher->partial, start);
        drop_before(matcher, &matcher->complete, start);
    }
}

static void store(Matcher *matcher)
{
    Search *search = matcher->search;
    const Runs *partial = &matcher->partial, *complete = &matcher->complete;
    const Run *earliest = partial->items[0];

    assert(complete->count == 0 || (earliest && earliest->start < complete->items[0]->start));
    if (partial->count - 1 + complete->count > MATCH_MAX_RUNS)
        iso_raise(ISO_ERROR_DATA,
                  "a partition has more than %d partial matches; limit them with WITHIN, with bounded "
                  "quantifiers, or with conditions that fewer rows meet",
                  MATCH_MAX_RUNS);
    iso_row_log_trim(&search->log, matcher->pool, earliest ? earliest->start : search->log.end);
    iso_pool_free(matcher->pool, search->runs, (search->partial + search->complete) * sizeof(Run *));
    *search = (Search){.log = search->log};
    if (earliest) {
        search->runs = iso_pool_alloc(matcher->pool, (partial->count + complete->count) * sizeof(Run *));
        for (; search->partial < partial->count; search->partial++)
            search->runs[search->partial] = partial->items[search->partial];
        for (; search->complete < complete->count; search->complete++)
            search->runs[search->partial + search->complete] = complete->items[search->complete];
    }
    matcher->partial.count = 0;
}

void iso_matcher_feed(Matcher *matcher, Search *search, const Row *key, const Row *row, int64_t time)
{
    matcher->search = search;
    matcher->key = key;
    matcher->row_failed = false;
    iso_row_log_add(&search->log, matcher->pool, row);
    for (uint32_t i = 0; i < search->partial || i == 0; i++) {
        if (search->partial && search->runs[i]) {
            branch(matcher, search->runs[i]);
            continue;
        }

        Run *fresh = new_run(matcher, NULL);
        fresh->start = search->log.end - 1;
        fresh->start_time = time;
        branch(matcher, fresh);
        iso_runs_add(&matcher->partial, NULL);
    }
    settle(matcher, time);
    store(matcher);
}

int64_t iso_matcher_deadline(const Matcher *matcher, const Search *search)
{
    return iso_saturating_add(search->runs[0]->start_time, matcher->node->within);
}

/* One deadline at a time, so that the answer does not depend on the watermark's steps. */
void iso_matcher_expire(Matcher *matcher, Search *search, const Row *key, int64_t time)
{
    matcher->search = search;
    matcher->key = key;
    while (matcher->node->within && !iso_search_is_empty(search) &&
           iso_matcher_deadline(matcher, search) <= time) {
        int64_t deadline = iso_matcher_deadline(matcher, search), started = search->runs[0]->start_time;

        for (uint32_t i = 0; i < search->partial; i++) {
            if (search->runs[i] && search->runs[i]->start_time <= started)
                free_run(matcher, search->runs[i]);
            else
                iso_runs_add(&matcher->partial, search->runs[i]);
        }
        settle(matcher, deadline);
        store(matcher);
    }
}

/* The rows, then the runs in the order of their heaps. A start counts from 1, and 0 is the NULL. */
void iso_matcher_save(const Matcher *matcher, const Search *search, Buffer *out)
{
    iso_put(out, search->log.end - search->log.first);
    for (int64_t number = search->log.first; number < search->log.end; number++)
        iso_put_row(out, iso_row_log_at(&search->log, number));
    iso_put(out, search->partial);
    for (uint32_t i = 0; i < search->partial + search->complete; i++) {
        const Run *run = search->runs[i];

        iso_put(out, run ? run->start - search->log.first + 1 : 0);
        if (!run)
            continue;
        iso_put(out, run->start_time);
        iso_put(out, run->variable);
        iso_buffer_append(out, run->taken, matcher->variable_count * sizeof *run->taken);
    }
}

/* A partial run ends with the latest row, and has taken none for the variables that it has not reached. */
static Run *load_run(Matcher *matcher, Reader *record, uint64_t start, bool partial)
{
    uint64_t rows = matcher->search->log.end, end = start;
    Run *run = new_run(matcher, NULL);

    run->start = (int64_t)start;
    run->start_time = (int64_t)iso_get(record);
    run->variable = (int64_t)iso_get(record);
    for (int v = 0; v < matcher->variable_count; v++) {
        uint64_t taken = iso_get(record);

        if (start >= rows || taken > rows - end || (taken && v > run->variable))
            iso_raise_damaged();
        run->taken[v] = (int64_t)taken;
        end += taken;
    }
    if (end == start || (partial && (end != rows || run->variable >= matcher->variable_count)))
        iso_raise_damaged();
    return run;
}

void iso_matcher_load(Matcher *matcher, Search *search, Record *saved)
{
    Reader *record = &saved->words;
    int nulls = 0;

    matcher->search = search;
    matcher->complete.count = 0;
    for (uint64_t rows = iso_get(record); rows > 0; rows--)
        iso_row_log_add(&search->log, matcher->pool, iso_record_row(saved, &matcher->op->stored, 0));
    for (uint64_t partial = iso_get(record); partial > 0; partial--) {
        uint64_t start = iso_get(record);

        nulls += start == 0;
        iso_runs_add(&matcher->partial, start ? load_run(matcher, record, start - 1, true) : NULL);
    }
    while (!iso_reader_done(record))
        iso_runs_add(&matcher->complete, load_run(matcher, record, iso_get(record) - 1, false));
    if (nulls != 1 || iso_run_start(matcher->partial.items[0]) != 0 ||
        (matcher->complete.count && matcher->complete.items[0]->start == 0))
        iso_raise_damaged();
    store(matcher);
}
