/* Follows a line from one piece of glue to the next. No branch depends on which key comes next. */
#include "json/glue.h"

#include "json/skip.h"

/* How far a line has been followed. */
typedef struct {
    const uint16_t *tokens; /* those of the next glue */
    size_t after_string;    /* 1 if the first of them ends a string */
    uint32_t spot;          /* of the latest gap, as a word */
    int state;
} Trail;

_Static_assert(sizeof(Spot) == sizeof(uint32_t) && offsetof(Spot, at) == 0, "a spot's place is its low half");

static inline bool head_fits(const Glue *glue, const char *token)
{
    const Sixteen *text = (const Sixteen *)(token - glue->lead);
    Sixteen differences =
        ((text[0] ^ glue->head[0]) & glue->mask[0]) | ((text[1] ^ glue->head[1]) & glue->mask[1]);

    return (differences[0] | differences[1]) == 0;
}

static inline const Glue *find(const Glue *glue, int state, const char *token)
{
    const int head = sizeof glue->head;

    for (; glue->next; glue = glue->next)
        if (glue->from == state && head_fits(glue, token) &&
            (glue->compared <= head ||
             memcmp(token - glue->lead + head, glue->text + head, glue->compared - head) == 0))
            return glue;
    return NULL;
}

/* Ends the latest gap at `end`, and starts one in `list`. */
static inline void next_gap(GlueTable *table, Trail *trail, int end, int start, SpotList *list)
{
    uint16_t *bounds = table->bounds + (uint16_t)trail->spot;

    bounds[1] = (uint16_t)end;
    bounds[2] = (uint16_t)start;
    trail->spot += 2;
    memcpy(list->end++, &trail->spot, sizeof(Spot));
}

/* False if the line has had the glue's field. */
static inline bool cross(GlueTable *table, Trail *trail, const Glue *glue, uint64_t line)
{
    int from = *trail->tokens - glue->lead;

    if (__builtin_expect(*glue->seen == line, 0))
        return false;
    *glue->seen = line;
    trail->state = glue->to;
    next_gap(table, trail, from, from + glue->length, glue->list);
    return true;
}

/* Any glue from `chain` on, and a container after it. The trail loses its tokens if there is no way on. */
static __attribute__((noinline)) void cross_any(GlueTable *table, Trail *trail, const Glue *chain,
                                                const char *bytes)
{
    const Glue *glue = find(chain, trail->state, bytes + *trail->tokens);

    if (!glue || !cross(table, trail, glue, table->lines)) {
        trail->tokens = NULL;
        return;
    }

    Skipper skipper = {bytes, trail->tokens + glue->tokens};
    const char *after = bytes + table->bounds[(uint16_t)trail->spot];

    if (glue->gap == GAP_CONTAINER && (after = iso_json_skip_value(&skipper, after)))
        next_gap(table, trail, (int)(after - bytes), (int)(after - bytes), &table->empty);
    trail->tokens = after ? skipper.token : NULL;
    trail->after_string = glue->gap == GAP_STRING;
}

/* The latest gap is left empty. */
static const uint16_t *give_up(GlueTable *table, uint16_t at)
{
    table->bounds[at + 1] = table->bounds[at];
    table->bound_count = at + 2;
    return NULL;
}

const uint16_t *iso_glue_follow(GlueTable *table, const char *bytes, int start, const uint16_t *tokens,
                                int row)
{
    Trail trail = {tokens, false, table->bound_count | (uint32_t)row << 16, GAP_NONE};
    uint64_t line = ++table->lines;

    table->bounds[table->bound_count] = (uint16_t)start;
    memcpy(table->empty.end++, &trail.spot, sizeof(Spot));
    for (const uint16_t *key = tokens; bytes[*key] == '"'; key = trail.tokens + trail.after_string) {
        size_t string_follows = iso_glue_guess_string(key);
        const Glue *glue = table->slots[iso_glue_slot(bytes, key, trail.after_string)];

        if (__builtin_expect(glue->usual == iso_glue_case(trail.state, string_follows) &&
                                 head_fits(glue, bytes + *trail.tokens) && cross(table, &trail, glue, line),
                             1)) {
            trail.tokens = key + 2 + string_follows;
            trail.after_string = string_follows;
            continue;
        }

        Trail lent = trail; /* so that `trail` stays in registers */

        cross_any(table, &lent, glue, bytes);
        trail = lent;
        if (!trail.tokens)
            return give_up(table, (uint16_t)trail.spot);
    }

    const Glue *glue = find(table->slots[iso_glue_end_slot(trail.state)], trail.state, bytes + *trail.tokens);
    uint16_t at = (uint16_t)trail.spot;

    if (!glue || glue->gap != GAP_NONE)
        return give_up(table, at);
    table->bounds[at + 1] = (uint16_t)(*trail.tokens - glue->lead);
    table->bound_count = at + 2;
    return trail.tokens + glue->tokens;
}

static void read_list(SpotList *list, Lane lane, const ValueReader *reader)
{
    if (list->end > list->spots)
        iso_values_read(lane, reader, list->spots, (int)(list->end - list->spots));
    list->end = list->spots;
}

void iso_glue_read(GlueTable *table, const ValueReader *reader)
{
    static const JsonKind kinds[] = {
        [GAP_SCALAR] = JSON_SCALAR, [GAP_STRING] = JSON_STRING, [GAP_CONTAINER] = JSON_OBJECT};
    Lane lane = {reader->bytes, reader->bytes, table->bounds, table->bounds + 1, .kind = JSON_SCALAR};

    if (table->bound_count == 0)
        return;
    for (const Spot *spot = table->empty.spots; spot < table->empty.end; spot++)
        reader->refused[spot->row] |= table->bounds[spot->at] != table->bounds[spot->at + 1];
    read_list(&table->checked, lane, reader);
    for (size_t f = 0; f < table->fields.count; f++) {
        lane.field = table->fields.items[f]->field;
        for (size_t gap = 0; gap < ISO_LENGTH(kinds); gap++) {
            lane.kind = kinds[gap];
            read_list(&table->fields.items[f]->lists[gap], lane, reader);
        }
    }
    table->empty.end = table->empty.spots;
    table->skipped.end = table->skipped.spots;
    table->bound_count = 0;
}
