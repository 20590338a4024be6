/* Spells a job's figures. */
#include "runtime/metrics.h"

#include <stdio.h>
#include <stdlib.h>

#include "runtime/job.h"
#include "value/escape.h"

#define UPDATE_MS 100
#define FAMILY "# HELP isotope_%s %s\n# TYPE isotope_%s %s\n"

void iso_watch_prepare(IsoJob *job)
{
    size_t count = job->plan->operators.count, *bytes = job->watch.on ? ISO_NEW_ARRAY(size_t, count) : NULL;

    for (int w = 0; bytes && w < job->stats.threads; w++) {
        Meters *meters = job->workers[w].context.meters = ISO_NEW(Meters);

        *meters = (Meters){bytes, ISO_NEW_ARRAY(_Atomic double, count), .running = NO_OPERATOR};
    }
}

static const char *type_of(const char *name)
{
    return strstr(name, "_total") ? "counter" : "gauge";
}

/* Returns the name. */
static const char *begin_family(Buffer *out, const char *name, const char *help)
{
    iso_buffer_printf(out, FAMILY, name, help, name, type_of(name));
    return name;
}

static void put_count(Buffer *out, const char *name, const char *help, uint64_t count)
{
    begin_family(out, name, help);
    iso_buffer_printf(out, "isotope_%s %llu\n", name, (unsigned long long)count);
}

static void put_label(Buffer *out, const char *name, const char *value)
{
    Arena arena = {0};
    Text text = iso_utf8_repair((Text){value, strlen(value)}, &arena);

    iso_buffer_printf(out, ",%s=\"", name);
    for (const char *c = text.bytes; c < text.bytes + text.length; c++) {
        if (strchr("\\\"\n", *c))
            iso_buffer_append(out, "\\", 1);
        iso_buffer_append(out, *c == '\n' ? "n" : c, 1);
    }
    iso_buffer_printf(out, "\"");
    iso_arena_release(&arena);
}

/* An operator has the number that `isotope explain` gives it. The caller closes the labels. */
static void begin_sample(Buffer *out, const char *family, const Operator *op)
{
    iso_buffer_printf(out, "isotope_%s{operator=\"%d\"", family, op->id + 1);
    put_label(out, "kind", op->type->name);
    put_label(out, "place", op->place);
}

static void put_sample(Buffer *out, const char *family, const Operator *op, double value)
{
    begin_sample(out, family, op);
    iso_buffer_printf(out, "} %.15g\n", value);
}

static void put_counters(Buffer *out, IsoJob *job)
{
    Counters counters = iso_job_counters(job);
    const IsoStats *earlier = &job->stats; /* the script's jobs before this one */

    put_count(out, "rows_in_total", "Rows read.", earlier->rows_in + counters.rows_in);
    put_count(out, "rows_out_total", "Rows inserted into sinks.", earlier->rows_out + counters.rows_out);
    put_count(out, "retractions_total", "Rows taken back from sinks.",
              earlier->retractions + counters.retractions);
    put_count(out, "late_rows_total", "Rows that were behind their watermark.",
              earlier->late_rows + counters.late_rows);
    put_count(out, "dead_rows_total", "Dead letters, or bad lines.", earlier->bad_lines + counters.bad_lines);
    put_count(out, "checkpoints_total", "Periodic checkpoints of this process.", earlier->checkpoints);
}

/* A folder may have any number of files, so they are one sample. */
static void put_lags(Buffer *out, const Feed *feed, bool files, const char *family)
{
    for (size_t s = 0; s < feed->sources.count; s++) {
        const SourceOperator *op = feed->sources.items[s]->op;
        Source *source = feed->sources.items[s]->source;
        long long lag = 0;

        for (int p = 0;
             source->type->lag && source->type->reads_files == files && p < source->partition_count; p++) {
            lag = (files ? lag : 0) + source->type->lag(source, p);
            if (files && p + 1 < source->partition_count)
                continue;
            begin_sample(out, family, &op->base);
            put_label(out, "source", iso_source_name(op));
            if (!files)
                iso_buffer_printf(out, ",partition=\"%d\"", p);
            iso_buffer_printf(out, "} %lld\n", lag);
        }
    }
}

static size_t read_account(IsoJob *job, const size_t *account)
{
    pthread_mutex_lock(&job->heap.lock);

    size_t bytes = *account;

    pthread_mutex_unlock(&job->heap.lock);
    return bytes;
}

static void put_operators(Buffer *out, IsoJob *job)
{
    Operator *const *operators = job->plan->operators.items;
    size_t count = job->plan->operators.count;
    const char *family =
        begin_family(out, "watermark_timestamp_seconds", "The event time that an operator has reached.");

    for (size_t id = 0; id < count; id++) {
        int64_t time = job->watermarks[id].at[EVENT_TIME];

        if ((operators[id]->inputs.count == 0 || iso_operator_has_state(operators[id])) &&
            time >= TIMESTAMP_MIN && time <= TIMESTAMP_MAX)
            put_sample(out, family, operators[id], (double)time / 1000);
    }
    family = begin_family(out, "operator_state_bytes",
                          "Memory that an operator holds, with the rows on their way to it.");
    for (size_t id = 0; id < count; id++)
        if (iso_operator_has_state(operators[id]))
            put_sample(out, family, operators[id],
                       (double)read_account(job, &job->workers->context.meters->bytes[id]));
    family = begin_family(out, "operator_busy_seconds_total", "Time spent in an operator, over all threads.");
    for (size_t id = 0; id < count; id++) {
        double busy_ms = 0;

        for (int w = 0; w < job->stats.threads; w++)
            busy_ms += job->workers[w].context.meters->busy_ms[id];
        put_sample(out, family, operators[id], busy_ms / 1000);
    }
}

void iso_watch_update(IsoJob *job)
{
    Watch *watch = &job->watch;
    Buffer out = {0};

    if (!watch->on || iso_clock_steady_ms() < watch->made_ms + UPDATE_MS)
        return;
    put_counters(&out, job);
    put_count(&out, "memory_bytes", "Memory that counts against the limit.", iso_heap_bytes(&job->heap));
    put_count(&out, "memory_limit_bytes", "Past this, the job ends.", job->heap.limit);
    put_lags(&out, &job->feed, false,
             begin_family(&out, "partition_lag_records", "Offsets from a partition's position to its end."));
    put_lags(&out, &job->feed, true,
             begin_family(&out, "source_lag_bytes", "What is left of a source's plain files."));
    put_operators(&out, job);
    pthread_mutex_lock(&watch->lock);
    free(watch->text);
    watch->text = strndup(out.bytes, out.length);
    watch->made_ms = iso_clock_steady_ms();
    pthread_mutex_unlock(&watch->lock);
    iso_free(out.bytes);
}

void iso_watch_note_checkpoint(Watch *watch, CheckpointFigures figures)
{
    pthread_mutex_lock(&watch->lock);
    watch->checkpoint = figures;
    pthread_mutex_unlock(&watch->lock);
}

static void print_gauge(FILE *out, const char *name, const char *help, double value)
{
    fprintf(out, FAMILY "isotope_%s %.15g\n", name, help, name, type_of(name), name, value);
}

char *iso_watch_read(Watch *watch)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);

    if (!out)
        return NULL;
    pthread_mutex_lock(&watch->lock);

    double now = iso_clock_steady_ms();
    CheckpointFigures latest = watch->checkpoint;

    if (watch->text) {
        fputs(watch->text, out);
        print_gauge(out, "figures_age_seconds", "Time since the job last brought these figures up to date.",
                    (now - watch->made_ms) / 1000);
    }
    pthread_mutex_unlock(&watch->lock);
    if (latest.bytes) {
        print_gauge(out, "checkpoint_age_seconds", "Time since the latest checkpoint became durable.",
                    (now - latest.finished_ms) / 1000);
        print_gauge(out, "checkpoint_size_bytes", "Size of the latest checkpoint.", (double)latest.bytes);
        print_gauge(out, "checkpoint_written_bytes", "What it added to its file.",
                    (double)latest.written_bytes);
        print_gauge(out, "checkpoint_pause_seconds", "The longest that it held the job up at a time.",
                    latest.pause_ms / 1000);
        print_gauge(out, "checkpoint_duration_seconds", "Time that it took to become durable.",
                    latest.duration_ms / 1000);
    }
    if (fclose(out) == 0)
        return text;
    free(text);
    return NULL;
}
