/* Learns the glue of a parsed line. */
#include "json/glue.h"

/* Keys that never repeat would fill any table, so a full one starts again. */
#define MOST_GLUE 4096
#define LONGEST_CHAIN 32

typedef struct {
    GlueTable *table;
    const RowReader *general;
    const char *bytes;
    const uint16_t *tokens; /* from `from` on */
    const char *from;       /* where the next glue starts */
    int state;
} Lesson;

static SpotList new_list(size_t capacity)
{
    Spot *spots = iso_alloc(capacity * sizeof *spots);

    return (SpotList){spots, spots};
}

static void forget_glue(GlueTable *table)
{
    for (size_t slot = 0; slot < ISO_LENGTH(table->slots); slot++)
        table->slots[slot] = table->none;
    iso_arena_reset(&table->arena);
    table->glue_count = 0;
}

GlueTable *iso_glue_new(const FieldTree *fields)
{
    GlueTable *table = ISO_NEW(GlueTable);

    table->by_number = ISO_NEW_ARRAY(FieldSpots *, fields->count);
    table->checked = new_list(JSON_SEGMENT_BYTES / 2);
    table->skipped = new_list(JSON_SEGMENT_BYTES / 2);
    table->empty = new_list(JSON_SEGMENT_BYTES);
    table->none = ISO_NEW(Glue);
    table->none->usual = -1;
    forget_glue(table);
    return table;
}

/* A line gives a field one value at most. */
static void route(GlueTable *table, Glue *glue, const Field *field)
{
    glue->seen = &glue->own_seen;
    glue->list = glue->gap == GAP_SCALAR   ? &table->checked
                 : glue->gap == GAP_OPENED ? &table->empty
                                           : &table->skipped;
    if (!field)
        return;

    FieldSpots *spots = table->by_number[field->number];
    if (!spots) {
        spots = table->by_number[field->number] = ISO_NEW(FieldSpots);
        spots->field = field;
        ISO_APPEND(table->fields, spots);
    }
    glue->seen = &spots->seen;
    if (glue->gap == GAP_OPENED)
        return;
    glue->list = &spots->lists[glue->gap];
    if (!glue->list->spots)
        *glue->list = new_list(BATCH_ROWS);
}

/* Adds `piece`, unless its slot has it or is full. Glue before a scalar also fits before any other value, so
 * longer pieces come first. */
static void add(Lesson *lesson, size_t slot, Glue piece, const Field *field)
{
    GlueTable *table = lesson->table;
    Glue **place = &table->slots[slot];
    int chain = 0;

    for (Glue *known = *place; known->next; known = known->next) {
        if (++chain == LONGEST_CHAIN || (known->from == piece.from && known->compared == piece.compared &&
                                         memcmp(known->text, lesson->from, piece.compared) == 0))
            return;
        place = known->compared >= piece.compared ? &known->next : place;
    }

    Glue *glue = iso_arena_alloc(&table->arena, sizeof piece + piece.compared);
    size_t head = MIN((size_t)piece.compared, sizeof piece.head);

    *glue = piece;
    memcpy(glue->text, lesson->from, piece.compared);
    memcpy(glue->head, lesson->from, head);
    memset(glue->mask, 0xff, head);
    route(table, glue, field);
    glue->next = *place;
    *place = glue;
    table->glue_count++;
}

/* Learns the glue up to `to`. `key` is NULL at the end of the line. False if it cannot be followed. */
static bool learn(Lesson *lesson, const char *key, const char *to, int state, const Field *field)
{
    const char *bytes = lesson->bytes, *from = lesson->from;
    const uint16_t *tokens = lesson->tokens;
    bool after_string = lesson->state % GAP_KINDS == GAP_STRING;
    Glue piece = {.from = lesson->state,
                  .to = state,
                  .lead = (int)(bytes + *tokens - from),
                  .length = (int)(to - from),
                  .gap = state % GAP_KINDS};

    if (piece.length >= LONGEST_GLUE || piece.lead < 0 || memchr(from, '\\', piece.length))
        return false;
    for (const char *at = from; at < to; at++)
        piece.tokens += *at == '"' || (unsigned char)*at < ' ';
    if (key ? bytes + tokens[after_string] + 1 != key : bytes[tokens[after_string]] == '"')
        return false;
    piece.compared = piece.length + (piece.gap == GAP_CONTAINER);
    piece.usual = key && piece.gap != GAP_CONTAINER && piece.compared <= (int)sizeof piece.head &&
                          piece.tokens == after_string + 2 + (piece.gap == GAP_STRING)
                      ? iso_glue_case(piece.from, piece.gap == GAP_STRING)
                      : -1;
    add(lesson,
        key ? iso_glue_slot(bytes, tokens + after_string, after_string) : iso_glue_end_slot(lesson->state),
        piece, field);
    lesson->tokens += piece.tokens;
    lesson->from = to;
    lesson->state = state;
    return true;
}

static Gap gap_for(const JsonValue *value, const Field *field)
{
    if (value->kind == JSON_OBJECT && field && field->type.kind == TYPE_ROW && !field->whole)
        return GAP_OPENED;
    return value->kind == JSON_STRING ? GAP_STRING : value->kind == JSON_SCALAR ? GAP_SCALAR : GAP_CONTAINER;
}

static bool learn_object(Lesson *lesson, const JsonValue *object, const Field *row)
{
    FOR_EACH_MEMBER (value, object) {
        const Field *field = iso_json_field_for(row, value->key, !lesson->general->settings.as_flink);

        field = field && field->wanted ? field : NULL;

        Gap gap = gap_for(value, field);
        const Field *within = gap == GAP_OPENED ? field : row;

        if (!learn(lesson, value->key.bytes, value->text.bytes + (gap == GAP_OPENED),
                   within->number * GAP_KINDS + (int)gap, field))
            return false;
        if (gap == GAP_OPENED) {
            if (!learn_object(lesson, value, field))
                return false;
            continue;
        }
        lesson->from += value->text.length;
        while (lesson->bytes + *lesson->tokens < lesson->from)
            lesson->tokens++;
    }
    return true;
}

void iso_glue_learn(GlueTable *table, const RowReader *general, const char *bytes, const uint16_t *tokens)
{
    Lesson lesson = {table, general, bytes, tokens, general->parsed.start, GAP_NONE};

    if (table->glue_count > MOST_GLUE)
        forget_glue(table);
    if (learn_object(&lesson, general->parsed.values.items, &general->fields->record))
        learn(&lesson, NULL, (const char *)rawmemchr(lesson.from, '\n') + 1, GAP_NONE, NULL);
}
