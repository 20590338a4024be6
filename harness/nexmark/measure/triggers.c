/* The kinds of trigger. Each indexes the events by position in the feed, and looks results up in that index.
 */
#include "harness/nexmark/measure/triggers.h"

#include "common/duration.h"
#include "harness/compare/value.h"
#include "harness/core/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define NONE (-1)

typedef struct {
    int64_t key;  /* a hash of some columns, or a watermark */
    int64_t link; /* in a join, the key of the row's partner */
    int64_t position;
} Mark;

typedef struct {
    Mark *marks;
    size_t count, capacity;
} Index;

typedef struct {
    const char *name;

    bool parses; /* whether `note` needs the event's fields */
    void (*note)(Triggers *triggers, const Event *event);
    int64_t (*find)(const Triggers *triggers, const Record *result);
} Kind;

struct Triggers {
    const Query *query;
    const Kind *kind; /* NULL for a query whose trigger is the clock */
    Index indexes[2];
    Record event;
    int64_t position;
    double wall_offset_ms;

    /* For windows. */
    size_t partitions;
    int64_t size_ms;
    int64_t *watermarks; /* of each table's partitions */
};

static const char *word(const Triggers *triggers, const char *name)
{
    return assay_json_text(triggers->query->trigger, name);
}

static void add_mark(Triggers *triggers, int which, int64_t key, int64_t link)
{
    Index *index = &triggers->indexes[which];
    index->marks = assay_grow(index->marks, &index->capacity, index->count + 1, sizeof(Mark));
    index->marks[index->count++] = (Mark){key, link, triggers->position};
}

static int by_key(const void *left, const void *right)
{
    int64_t a = ((const Mark *)left)->key, b = ((const Mark *)right)->key;
    return (a > b) - (a < b);
}

static const Mark *first_from(const Index *index, int64_t key)
{
    size_t low = 0, high = index->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (index->marks[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return low < index->count ? &index->marks[low] : NULL;
}

static const Mark *only_with(const Index *index, int64_t key)
{
    const Mark *mark = first_from(index, key);
    bool shared = mark && mark + 1 < index->marks + index->count && mark[1].key == key;
    return mark && mark->key == key && !shared ? mark : NULL;
}

/* Hashes the values of "a,b,c" in order, whatever the columns are called. A missing one is null. */
static int64_t key_of(const Record *record, const char *columns)
{
    uint64_t key = 0;
    for (const char *at = columns; *at; at += *at == ',') {
        char name[128];
        size_t length = strcspn(at, ",");
        snprintf(name, sizeof name, "%.*s", (int)length, at);
        at += length;
        const Cell *found = assay_record_get(record, name);
        Cell cell = found ? *found : (Cell){.text = "null", .length = strlen("null"), .kind = CELL_LITERAL};
        cell.column = "";
        key = key * 31 + assay_cell_fingerprint(&cell).low;
    }
    return (int64_t)key;
}

static int64_t position_of(const Mark *mark)
{
    return mark ? mark->position : NONE;
}

/* row: the event that has the same `columns` as the result. */
static void note_row(Triggers *triggers, const Event *event)
{
    (void)event;
    add_mark(triggers, 0, key_of(&triggers->event, word(triggers, "columns")), 0);
}

static int64_t find_row(const Triggers *triggers, const Record *result)
{
    return position_of(only_with(&triggers->indexes[0], key_of(result, word(triggers, "columns"))));
}

/* probe: the bid of the probe whose key is in the `result` column. */
static void note_probe(Triggers *triggers, const Event *event)
{
    const Cell *auction = event->table == BID ? assay_record_get(&triggers->event, "auction") : NULL;
    if (auction && strtoll(auction->text, NULL, 10) >= FIRST_PROBE_ID)
        add_mark(triggers, 0, key_of(&triggers->event, "auction"), 0);
}

static int64_t find_probe(const Triggers *triggers, const Record *result)
{
    return position_of(only_with(&triggers->indexes[0], key_of(result, word(triggers, "result"))));
}

/* The column of "stream.column", if the event is of that stream. */
static const char *column_in(const Triggers *triggers, const char *name, const Event *event)
{
    const char *qualified = word(triggers, name),
               *stream = triggers->query->origin.tables[event->table]->name;
    size_t length = strlen(stream);
    return strncmp(qualified, stream, length) == 0 && qualified[length] == '.' ? qualified + length + 1
                                                                               : NULL;
}

/* join: the later of the `first` event, which the `result` column names, and the `second`, which its `link`
 * names. */
static void note_join(Triggers *triggers, const Event *event)
{
    const char *first = column_in(triggers, "first", event), *second = column_in(triggers, "second", event);
    if (first)
        add_mark(triggers, 0, key_of(&triggers->event, first),
                 key_of(&triggers->event, word(triggers, "link")));
    if (second)
        add_mark(triggers, 1, key_of(&triggers->event, second), 0);
}

static int64_t find_join(const Triggers *triggers, const Record *result)
{
    const Mark *first = only_with(&triggers->indexes[0], key_of(result, word(triggers, "result")));
    const Mark *second = first ? only_with(&triggers->indexes[1], first->link) : NULL;
    return second && first->position > second->position ? first->position : position_of(second);
}

/* window: the event that takes the watermark, the least over all partitions read, to the window's last
 * instant. */
static void note_watermark(Triggers *triggers, const Event *event)
{
    const Origin *origin = &triggers->query->origin;
    const SourceTable *table = origin->tables[event->table];
    int64_t *watermark =
        &triggers->watermarks[event->table * triggers->partitions + assay_topics_partition(table)];
    if (!table->time || event->time_ms - table->delay_ms <= *watermark)
        return;
    *watermark = event->time_ms - table->delay_ms;
    int64_t least = INT64_MAX;
    for (size_t i = 0; i < origin->count * triggers->partitions; i++)
        least = triggers->watermarks[i] < least ? triggers->watermarks[i] : least;
    const Index *index = &triggers->indexes[0];
    if (least > INT64_MIN && (index->count == 0 || least > index->marks[index->count - 1].key))
        add_mark(triggers, 0, least, 0);
}

static bool read_time(const Record *record, const char *column, int64_t *time_ms)
{
    const Cell *cell = assay_record_get(record, column);
    return cell && assay_timestamp_parse(cell->text, time_ms);
}

/* `time` is the window's end; or, with a `size`, any time inside a tumbling window. */
static int64_t find_window(const Triggers *triggers, const Record *result)
{
    int64_t end_ms;
    if (!read_time(result, word(triggers, "time"), &end_ms))
        return NONE;
    if (triggers->size_ms > 0)
        end_ms += triggers->size_ms - end_ms % triggers->size_ms;
    return position_of(first_from(&triggers->indexes[0], end_ms - 1));
}

static const Kind kinds[] = {
    {"row", true, note_row, find_row},
    {"probe", true, note_probe, find_probe},
    {"join", true, note_join, find_join},
    {"window", false, note_watermark, find_window},
};

static const Kind *kind_of(json_object *trigger)
{
    const char *name = assay_json_text(trigger, "kind");
    for (size_t i = 0; name && i < COUNT_OF(kinds); i++)
        if (strcmp(kinds[i].name, name) == 0)
            return &kinds[i];
    return NULL;
}

static bool note_event(void *context, const Event *event, Error *error)
{
    Triggers *triggers = context;
    if (triggers->kind && assay_query_reads(triggers->query, triggers->query->origin.tables[event->table])) {
        if (triggers->kind->parses &&
            !assay_record_parse(&triggers->event, event->json, event->length, error))
            return false;
        triggers->kind->note(triggers, event);
    }
    triggers->position++;
    return true;
}

Triggers *assay_triggers_index(const Query *query, Error *error)
{
    const Origin *origin = &query->origin;
    size_t partitions = (size_t)origin->tables[0]->partitions;
    Triggers *triggers = assay_alloc(1, sizeof *triggers);
    *triggers = (Triggers){
        .query = query,
        .kind = kind_of(query->trigger),
        .wall_offset_ms = assay_clock_wall_ms() - assay_clock_ms(),
        .partitions = partitions,
        .watermarks = assay_alloc(origin->count * partitions, sizeof(int64_t)),
    };
    for (size_t i = 0; i < origin->count * partitions; i++)
        triggers->watermarks[i] =
            assay_query_reads(query, origin->tables[i / partitions]) && origin->tables[i / partitions]->time
                ? INT64_MIN
                : INT64_MAX;
    if (word(triggers, "size"))
        common_duration_parse(assay_json_text(query->params, word(triggers, "size")), &triggers->size_ms);
    if (!assay_origin_play(origin, "finding the triggers", note_event, triggers, NULL, error)) {
        assay_triggers_free(triggers);
        return NULL;
    }
    for (Index *index = triggers->indexes; index < triggers->indexes + COUNT_OF(triggers->indexes); index++)
        if (index->count)
            qsort(index->marks, index->count, sizeof(Mark), by_key);
    return triggers;
}

void assay_triggers_free(Triggers *triggers)
{
    if (!triggers)
        return;
    free(triggers->indexes[0].marks);
    free(triggers->indexes[1].marks);
    free(triggers->watermarks);
    assay_record_free(&triggers->event);
    free(triggers);
}

double assay_triggers_due(const Triggers *triggers, const Record *result, const Pace *pace)
{
    if (triggers->kind) {
        int64_t position = triggers->kind->find(triggers, result);
        return position == NONE ? NAN : assay_pace_due(pace, position);
    }
    int64_t end_ms;
    bool timed = read_time(result, assay_json_text(triggers->query->clock, "end"), &end_ms);
    return timed ? (double)end_ms - triggers->wall_offset_ms : NAN;
}
