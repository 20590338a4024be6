/* Follows a path through JSON. */
#include "expr/json_path.h"

#include <sys/param.h>

#include "value/number.h"

typedef struct {
    Arena *arena;
    bool lax, definite;
    Text found;  /* of a definite path */
    Draft array; /* of any other: each match after a comma */
    bool missed; /* the part that leads to one value has led to none */
} Walk;

static void follow(Walk *walk, const PathStep *step, Text value);

static void follow_keys(Walk *walk, const PathStep *step, Text object)
{
    const Value *keys = iso_draft_items(&step->choices);
    size_t count = iso_draft_count(&step->choices);
    Draft merged = {.arena = walk->arena};
    Text value;

    for (size_t i = 0; i < count; i++) {
        if (!iso_document_member(object, keys[i].cell.text, walk->arena, &value)) {
            walk->missed |= step->anchored && count == 1;
        } else if (count == 1 || step->next) {
            follow(walk, step->next, value);
        } else {
            iso_draft_char(&merged, merged.length ? ',' : '{');
            iso_document_quote(&merged, keys[i].cell.text);
            iso_draft_char(&merged, ':');
            iso_draft_put(&merged, value);
        }
    }
    if (count == 1 || step->next)
        return;
    iso_draft_put(&merged, TEXT_OF(merged.length ? "}" : "{}"));
    follow(walk, NULL, iso_draft_text(&merged));
}

static bool has_keys(const Walk *walk, const PathStep *step, Text object)
{
    bool all = true;

    for (size_t i = 0; i < iso_draft_count(&step->choices); i++)
        all &= iso_document_member(object, iso_draft_items(&step->choices)[i].cell.text, walk->arena,
                                   &(Text){0});
    return all;
}

/* A negative index counts from the end. */
static void follow_index(Walk *walk, const PathStep *step, Members elements, int64_t index)
{
    index += index < 0 ? (int64_t)elements.count : 0;
    if (index >= 0 && index < (int64_t)elements.count)
        follow(walk, step->next, elements.items[index].value);
}

/* With both ends given, Flink counts from one to the other as they stand, so [0:-1] is empty. */
static void follow_slice(Walk *walk, const PathStep *step, Members elements)
{
    const Value *ends = iso_draft_items(&step->choices);
    int64_t count = (int64_t)elements.count, from = ends[0].cell.integer, to = ends[1].cell.integer;

    if (ends[1].null) {
        from = from < 0 ? MAX(count + from, 0) : from;
        to = count;
    } else if (ends[0].null && to < 0) {
        to += count;
    }
    for (int64_t index = MAX(from, -count); index < MIN(to, count); index++)
        follow_index(walk, step, elements, index);
}

static bool read_number(Text text, Scaled *number)
{
    return iso_number_parse(text, number, &(bool){false});
}

/* A string equals the number that it spells. Only two numbers or two strings have an order. */
static bool compare(Text found, const char *operation, Text wanted, Arena *arena)
{
    bool is_order = *operation == '<' || *operation == '>';
    bool alike = iso_document_is_string(found) == iso_document_is_string(wanted);
    Text a = iso_document_text(found, arena), b = iso_document_text(wanted, arena);
    Scaled x, y;
    int order;

    if (iso_document_is_number(found) && (alike || !is_order) && read_number(a, &x) && read_number(b, &y))
        order = iso_decimal_compare(x, y);
    else if (iso_document_is_string(found) ? alike || (!is_order && iso_document_is_number(wanted))
                                           : alike && !is_order)
        order = text_compare_utf16(a, b);
    else
        return *operation == '!';
    if (!is_order)
        return (order == 0) == (*operation == '=');
    return order ? (order < 0) == (*operation == '<') : operation[1] == '=';
}

static bool passes(const Walk *walk, const PathTest *test, Text value)
{
    if (test->left)
        return *test->operation == '&' ? passes(walk, test->left, value) && passes(walk, test->right, value)
                                       : passes(walk, test->left, value) || passes(walk, test->right, value);

    Walk inner = {walk->arena, walk->lax, .definite = true, .found = walk->lax ? TEXT_OF("null") : (Text){0}};
    follow(&inner, test->steps, value);
    return inner.found.length ? compare(inner.found, test->operation, test->scalar, walk->arena)
                              : *test->operation == '!';
}

static void follow_members(Walk *walk, const PathStep *step, Text value)
{
    Members members = iso_document_members(value, walk->arena);

    if (step->kind == STEP_LENGTH) {
        char *digits = iso_arena_alloc(walk->arena, NUMBER_TEXT_MAX);

        walk->found = (Text){digits, (size_t)(iso_integer_write(digits, (int64_t)members.count) - digits)};
    } else if (step->kind == STEP_SLICE) {
        follow_slice(walk, step, members);
    } else if (step->kind == STEP_INDEXES) {
        for (size_t i = 0; i < iso_draft_count(&step->choices); i++)
            follow_index(walk, step, members, iso_draft_items(&step->choices)[i].cell.integer);
    } else {
        for (size_t i = 0; i < members.count; i++)
            if (!step->test || passes(walk, step->test, members.items[i].value))
                follow(walk, step->next, members.items[i].value);
    }
}

static void follow_here(Walk *walk, const PathStep *step, Text value)
{
    bool is_object = iso_document_is_object(value);
    bool takes_array = step->kind != STEP_KEYS,
         takes_object = step->kind != STEP_INDEXES && step->kind != STEP_SLICE;

    if (iso_document_is_scalar(value) || !(is_object ? takes_object : takes_array)) {
        walk->missed |= step->anchored && step->kind != STEP_ALL;
    } else if (step->kind == STEP_KEYS) {
        if (!step->deep || step->next || has_keys(walk, step, value))
            follow_keys(walk, step, value);
    } else if (step->kind != STEP_FILTER || !is_object) {
        follow_members(walk, step, value);
    } else if (passes(walk, step->test, value)) {
        follow(walk, step->next, value);
    }
}

static void follow(Walk *walk, const PathStep *step, Text value)
{
    if (!step && walk->definite) {
        walk->found = value;
    } else if (!step) {
        iso_draft_char(&walk->array, walk->array.length ? ',' : '[');
        iso_draft_put(&walk->array, value);
    } else {
        Members members = step->deep ? iso_document_members(value, walk->arena) : (Members){0};

        follow_here(walk, step, value);
        for (size_t i = 0; i < members.count; i++)
            follow(walk, step, members.items[i].value);
    }
}

static PathOutcome find_nothing(bool lax, const char *reason, Text *found)
{
    *found = TEXT_OF(reason);
    return lax ? PATH_EMPTY : PATH_ERROR;
}

PathOutcome iso_path_find(const JsonPath *path, Text json, Arena *arena, Text *found)
{
    Walk walk = {arena, path->lax, path->definite, .array.arena = arena};
    Text root;

    if (!iso_document_parse(json, &root))
        return find_nothing(path->lax, "the text is not JSON", found);
    if (path->malformed || iso_document_is_null(root))
        return find_nothing(false, path->malformed ? "the path is malformed" : "the JSON is null", found);
    follow(&walk, path->steps, root);
    if (!path->definite && (path->lax || !walk.missed)) {
        iso_draft_put(&walk.array, TEXT_OF(walk.array.length ? "]" : "[]"));
        walk.found = iso_draft_text(&walk.array);
    }
    if (!walk.found.length || iso_document_is_null(walk.found))
        return find_nothing(path->lax, "the path finds no value", found);
    *found = walk.found;
    return PATH_FOUND;
}
