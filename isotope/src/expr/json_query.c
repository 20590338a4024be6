/* The functions that read JSON in a STRING. */
#include "expr/json_path.h"
#include "expr/session.h"
#include "value/nested.h"
#include "value/number.h"
#include "value/spell.h"

/* Where parse_json.c puts the clauses. A behaviour's keywords are followed by its DEFAULT. */
enum {
    EXISTS_ON_ERROR = 2,
    RETURNING = 2,
    ON_EMPTY = 3,
    ON_ERROR = 5,
    WRAPPER = 7,
};

typedef struct {
    bool fails;
    Value value;
} Behaviour;

typedef struct {
    const JsonPath *path;            /* NULL unless it is a constant */
    Behaviour when[PATH_ERROR + 1];  /* by the outcome */
    bool wraps_arrays, wraps_others; /* in an array of their own */
} Clauses;

static PathOutcome find(const Call *call, const Cell *args, Text *found)
{
    const Clauses *clauses = call->expr->data;
    JsonPath path = clauses->path ? *clauses->path : iso_path_parse(args[1].text, call->arena);

    if (!path.lacking)
        return iso_path_find(&path, args[0].text, call->arena, found);
    iso_call_fail(call, call->row, "the path of %s has %s, which is not supported", call->expr->name,
                  path.lacking);
    *found = TEXT_OF("the path is not supported");
    return PATH_ERROR;
}

static bool fall_back(const Call *call, PathOutcome outcome, Text reason, Cell *result)
{
    const Behaviour *behaviour = &((const Clauses *)call->expr->data)->when[outcome];

    if (behaviour->fails)
        return iso_call_fail(call, call->row, "%s has ERROR ON %s, and %.*s", call->expr->name,
                             outcome == PATH_EMPTY ? "EMPTY" : "ERROR", (int)reason.length, reason.bytes);
    *result = behaviour->value.cell;
    return !behaviour->value.null;
}

/* A value of the wrong kind is an error only to a strict path. */
static bool find_wrong_kind(const Call *call, const Cell *args, const char *reason, Cell *result)
{
    const Clauses *clauses = call->expr->data;
    bool lax = clauses->path ? clauses->path->lax : iso_path_parse(args[1].text, call->arena).lax;

    return fall_back(call, lax ? PATH_EMPTY : PATH_ERROR, TEXT_OF(reason), result);
}

static bool json_exists(const Call *call, const Cell *args, Cell *result)
{
    Text found;
    PathOutcome outcome = find(call, args, &found);

    result->integer = outcome == PATH_FOUND;
    return outcome != PATH_ERROR || fall_back(call, outcome, found, result);
}

static bool read_scalar(Text json, TypeKind kind, Cell *result)
{
    bool negative = json.bytes[0] == '-';
    Scaled number;

    if (kind == TYPE_BOOLEAN) {
        result->integer = json.bytes[0] == 't';
        return result->integer || json.bytes[0] == 'f';
    }
    if (!iso_document_is_number(json))
        return false;
    if (kind == TYPE_DOUBLE) {
        bool read = iso_double_parse(json, &result->real);

        result->real += 0.0; /* Flink's way through a BigDecimal loses the sign of a zero */
        return read;
    }

    Text rest = text_between(json, negative, json.length);
    text_read_digits(&rest, SIZE_MAX, &result->integer);
    if (rest.length || !iso_number_parse(json, &number, &(bool){false}) || number.scale)
        return false;
    result->integer = iso_integer_wrap(kind, (int64_t)number.digits);
    return result->integer == number.digits;
}

static bool json_value(const Call *call, const Cell *args, Cell *result)
{
    const int most_shown = 60;
    Type type = call->expr->type;
    Text found;
    PathOutcome outcome = find(call, args, &found);

    if (outcome != PATH_FOUND)
        return fall_back(call, outcome, found, result);
    if (!iso_document_is_scalar(found))
        return find_wrong_kind(call, args, "the path finds an array or an object", result);
    if (type.kind == TYPE_STRING) {
        result->text = iso_document_text(found, call->arena);
        return true;
    }
    return read_scalar(found, type.kind, result) ||
           iso_call_fail(call, call->row, "JSON_VALUE finds %.*s, which is no %s; CAST its text instead",
                         (int)text_take(found, most_shown).length, found.bytes, iso_type_name(type));
}

static bool return_elements(const Call *call, Text array, Cell *result)
{
    Members elements = iso_document_members(array, call->arena);
    Draft items = {.arena = call->arena};

    for (size_t i = 0; i < elements.count; i++) {
        if (iso_document_is_null(elements.items[i].value))
            iso_draft_add(&items, NULL_VALUE);
        else
            iso_draft_add_text(&items, iso_document_text(elements.items[i].value, call->arena));
    }
    return iso_call_return_items(call, &items, result);
}

static bool json_query(const Call *call, const Cell *args, Cell *result)
{
    const Clauses *clauses = call->expr->data;
    Draft wrapped = {.arena = call->arena};
    Text found;
    PathOutcome outcome = find(call, args, &found);

    if (outcome != PATH_FOUND)
        return fall_back(call, outcome, found, result);
    if (iso_document_is_array(found) ? clauses->wraps_arrays : clauses->wraps_others) {
        iso_draft_char(&wrapped, '[');
        iso_draft_put(&wrapped, found);
        iso_draft_char(&wrapped, ']');
        found = iso_draft_text(&wrapped);
    }
    if (iso_document_is_scalar(found))
        return find_wrong_kind(call, args, "the path finds a scalar", result);
    if (call->expr->type.kind == TYPE_STRING)
        return iso_call_return_text(call, iso_document_text(found, call->arena), result);
    return iso_document_is_array(found)
               ? return_elements(call, found, result)
               : fall_back(call, PATH_ERROR, TEXT_OF("the path finds an object"), result);
}

static bool says(const Expr *call, int clause, const char *words)
{
    return text_equal(call->args[clause]->value.cell.text, TEXT_OF(words));
}

/* The clauses stop being arguments. */
static Expr *finish(Expr *call, Clauses *clauses)
{
    const Expr *text = call->args[1];

    if (text->kind == EXPR_CONSTANT && !text->value.null) {
        JsonPath *path = ISO_NEW(JsonPath);

        *path = iso_path_parse(text->value.cell.text, ISO_NEW(Arena));
        if (path->lacking)
            iso_raise(ISO_ERROR_PLAN, "the path of %s has %s, which is not supported", call->name,
                      path->lacking);
        if (path->malformed)
            iso_session_warn("the path %s of %s is malformed, so it finds nothing",
                             iso_value_quote(text->type, text->value), call->name);
        clauses->path = path;
    }
    call->data = clauses;
    call->arg_count = 2;
    return call;
}

static Expr *bind_exists(Expr *call)
{
    Clauses *clauses = ISO_NEW(Clauses);

    clauses->when[PATH_ERROR] = (Behaviour){says(call, EXISTS_ON_ERROR, "ERROR"),
                                            {.cell.integer = says(call, EXISTS_ON_ERROR, "TRUE"),
                                             .null = says(call, EXISTS_ON_ERROR, "UNKNOWN")}};
    return finish(call, clauses);
}

static Value read_default(const Expr *call, Expr *given)
{
    if (given->kind == EXPR_CONSTANT && !given->value.null && given->type.kind == TYPE_BOOLEAN &&
        call->type.kind == TYPE_STRING)
        return (Value){.cell.text = TEXT_OF(given->value.cell.integer ? "true" : "false")};
    given = iso_expr_cast(given, call->type, false);
    if (given->kind != EXPR_CONSTANT)
        iso_raise(ISO_ERROR_PLAN, "a DEFAULT of JSON_VALUE must be a constant %s", iso_type_name(call->type));
    return given->value;
}

static Behaviour read_behaviour(const Expr *call, int clause)
{
    bool is_text = call->type.kind == TYPE_STRING;

    if (says(call, clause, "EMPTY ARRAY"))
        return (Behaviour){.value.cell.text = is_text ? TEXT_OF("[]")
                                                      : iso_nested_pack(call->type, NULL, 0, ISO_NEW(Arena))};
    if (!says(call, clause, "EMPTY OBJECT"))
        return (Behaviour){says(call, clause, "ERROR"), read_default(call, call->args[clause + 1])};
    if (!is_text)
        iso_raise(ISO_ERROR_PLAN, "JSON_QUERY cannot return an EMPTY OBJECT as an ARRAY");
    return (Behaviour){.value.cell.text = TEXT_OF("{}")};
}

static Clauses *read_clauses(Expr *call)
{
    Clauses *clauses = ISO_NEW(Clauses);
    Type type = call->args[RETURNING]->type;

    call->type = type.kind == TYPE_STRING  ? TYPE_OF(STRING)
                 : type.kind == TYPE_ARRAY ? iso_type_array(TYPE_OF(STRING))
                                           : type;
    clauses->when[PATH_EMPTY] = read_behaviour(call, ON_EMPTY);
    clauses->when[PATH_ERROR] = read_behaviour(call, ON_ERROR);
    return clauses;
}

static Expr *bind_value(Expr *call)
{
    Type type = call->args[RETURNING]->type;

    if (type.kind != TYPE_STRING && type.kind != TYPE_BOOLEAN && type.kind != TYPE_DOUBLE &&
        !iso_type_is_integer(type))
        iso_raise(ISO_ERROR_PLAN, "JSON_VALUE with RETURNING %s is not supported; CAST its text",
                  iso_type_name(type));
    return finish(call, read_clauses(call));
}

static Expr *bind_query(Expr *call)
{
    Type type = call->args[RETURNING]->type;

    if ((type.kind == TYPE_ARRAY ? iso_type_child(type, 0) : type).kind != TYPE_STRING)
        iso_raise(ISO_ERROR_PLAN, "JSON_QUERY returns a STRING or an ARRAY<STRING>, not %s",
                  iso_type_name(type));

    Clauses *clauses = read_clauses(call);
    clauses->wraps_others = !says(call, WRAPPER, "WITHOUT");
    clauses->wraps_arrays = clauses->wraps_others && !says(call, WRAPPER, "WITH CONDITIONAL");
    return finish(call, clauses);
}

/* A null reads as empty text, which is no JSON. */
static bool is_json(const Call *call, const Cell *args, Cell *result)
{
    (void)call;
    char kind = args[1].text.bytes[0];
    Text value;

    result->integer = iso_document_parse(args[0].text, &value) &&
                      (kind == 'V' || kind == (iso_document_is_scalar(value)  ? 'S'
                                               : iso_document_is_array(value) ? 'A'
                                                                              : 'O'));
    return true;
}

/* Text that is anything but a JSON string stays as it is. */
static bool json_unquote(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text, value;
    bool quoted =
        iso_document_parse(text, &value) && iso_document_is_string(value) && value.length == text.length;

    result->text = quoted ? iso_document_text(value, call->arena) : text;
    return true;
}

const Function iso_json_query_functions[] = {
    {"JSON_EXISTS", "sss", TYPE_BOOLEAN, .scalar = json_exists, .bind = bind_exists},
    {"JSON_VALUE", "ss?s?s?", .scalar = json_value, .bind = bind_value},
    {"JSON_QUERY", "ss?s?s?s", .scalar = json_query, .bind = bind_query},
    {"IS JSON", "ss", TYPE_BOOLEAN, .scalar = is_json, .bind = iso_bind_seeing_nulls},
    {"JSON_UNQUOTE", "s", TYPE_STRING, .scalar = json_unquote},
    {0},
};
