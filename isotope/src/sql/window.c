/* Binds windows. Both kinds share their sizes, their time and their node. */
#include "sql/window.h"

#include <assert.h>
#include <strings.h>

#include "common/suggest.h"
#include "expr/session.h"
#include "plan/rows.h"
#include "plan/temporal_join.h"
#include "plan/window.h"

#define MOST_PARAMETERS 5
#define LONGEST_WINDOW (TIMESTAMP_MAX - TIMESTAMP_MIN)

enum {
    DATA,
    TIMECOL,
    FIRST_LENGTH
};

typedef struct {
    const char *name;
    WindowKind kind;
    int lengths; /* the slide comes before the size */
    const char *parameters[MOST_PARAMETERS + 1];
} WindowFunction;

static const WindowFunction functions[] = {
    {"TUMBLE", WINDOW_FIXED, 1, {"DATA", "TIMECOL", "SIZE", "OFFSET"}},
    {"HOP", WINDOW_FIXED, 2, {"DATA", "TIMECOL", "SLIDE", "SIZE", "OFFSET"}},
    {"SESSION", WINDOW_SESSION, 1, {"DATA", "TIMECOL", "GAP"}},
    {"CUMULATE", WINDOW_CUMULATIVE, 2, {"DATA", "TIMECOL", "STEP", "SIZE", "OFFSET"}},
};

static const WindowFunction *find_function(const char *name, size_t length)
{
    for (size_t i = 0; i < ISO_LENGTH(functions); i++)
        if (strlen(functions[i].name) == length && strncasecmp(functions[i].name, name, length) == 0)
            return &functions[i];
    return NULL;
}

static int64_t bind_duration(const WindowFunction *function, int parameter, Syntax *syntax, Scope *scope)
{
    const Expr *value = iso_expr_bind(syntax, scope);

    iso_token_point(syntax->token);
    if (value->kind != EXPR_CONSTANT || value->value.null || value->type.kind != TYPE_INTERVAL)
        iso_raise(ISO_ERROR_PLAN,
                  "the %s of %s must be a constant interval of days, hours, minutes or seconds, such as "
                  "INTERVAL '10' MINUTE",
                  function->parameters[parameter], function->name);

    int64_t millis = value->value.cell.integer;
    if (millis > LONGEST_WINDOW || millis < -LONGEST_WINDOW)
        iso_raise(ISO_ERROR_PLAN, "the %s of %s is over 10,000 years", function->parameters[parameter],
                  function->name);
    if (millis <= 0 && parameter < FIRST_LENGTH + function->lengths)
        iso_raise(ISO_ERROR_PLAN, "the %s of %s must be positive", function->parameters[parameter],
                  function->name);
    return millis;
}

/* Processing time is read anew where rows have waited since it was read. A batch leaves out rows without a
 * time. */
static void set_time(WindowNode *window, const WindowFunction *function, Expr *time)
{
    const Node **input = &window->base.inputs.items[0];

    if (!iso_type_is_timestamp(time->type))
        iso_raise(ISO_ERROR_PLAN, "the time of %s must be a TIMESTAMP or a TIMESTAMP_LTZ, not %s",
                  function->name, iso_type_name(time->type));
    if (!iso_session()->batch)
        *input = iso_with_versions(*input);
    if (iso_node_timing(*input, time).kind == TIME_NONE && !(*input)->updating &&
        iso_node_is_clock(*input, time))
        time = iso_expr_call("PROCTIME", NULL, 0);
    window->zone = time->type.kind == TYPE_TIMESTAMP_LTZ ? iso_session()->zone : NULL;
    window->batch = iso_session()->batch;
    window->time =
        iso_type_is_wide(time->type) ? iso_expr_cast(time, TYPE_OF_KIND(time->type.kind), false) : time;
    if (window->batch && !time->type.not_null)
        *input = iso_filter_new(window->base.place, *input,
                                iso_expr_call("NOT", &(Expr *){iso_expr_call("IS NULL", &time, 1)}, 1));
}

/* Unfinished. `lengths` has the arguments after the time. */
static WindowNode *begin_window(const WindowFunction *function, const Token *token, const Node *input,
                                Expr *time, Syntax *const *lengths, Scope *scope)
{
    WindowNode *window = iso_node_new(&iso_window_node, iso_token_place(token), input);
    int last = function->lengths - 1;

    assert(last == 0 || last == 1);
    window->kind = function->kind;
    window->keeps_late = true;
    window->slide = bind_duration(function, FIRST_LENGTH, lengths[0], scope);
    window->size = bind_duration(function, FIRST_LENGTH + last, lengths[last], scope);
    iso_token_point(token);
    if (window->kind == WINDOW_CUMULATIVE && window->size % window->slide)
        iso_raise(ISO_ERROR_PLAN, "the SIZE of CUMULATE must be a whole multiple of its STEP");
    set_time(window, function, time);
    return window;
}

static _Noreturn void raise_unknown_function(const Token *name)
{
    Suggestion suggestion = {.typed = name->text};

    for (size_t i = 0; i < ISO_LENGTH(functions); i++)
        common_suggest_offer(&suggestion, functions[i].name);
    iso_raise(ISO_ERROR_PLAN, "unknown table function %s; %s", name->text,
              suggestion.best ? iso_format("did you mean %s?", suggestion.best)
                              : "there are TUMBLE, HOP, CUMULATE and SESSION");
}

static int find_parameter(const WindowFunction *function, const TableArgument *argument, int position)
{
    Suggestion suggestion = {.typed = argument->parameter ? argument->parameter->text : ""};
    int count = 0;

    iso_token_point(argument->token);
    for (; function->parameters[count]; count++) {
        if (argument->parameter ? strcasecmp(function->parameters[count], suggestion.typed) == 0
                                : count == position)
            return count;
        common_suggest_offer(&suggestion, function->parameters[count]);
    }
    if (!argument->parameter)
        iso_raise(ISO_ERROR_PLAN, "%s takes at most %d arguments", function->name, count);
    iso_raise(ISO_ERROR_PLAN, "%s has no parameter %s%s", function->name, suggestion.typed,
              suggestion.best ? iso_format("; did you mean %s?", suggestion.best) : "");
}

/* Puts the arguments in the order of the parameters, and checks their forms. */
static void sort_arguments(const WindowFunction *function, const TableCall *call, TableArgument *sorted)
{
    for (size_t i = 0; i < call->arguments.count; i++) {
        const TableArgument *argument = &call->arguments.items[i];
        int parameter = find_parameter(function, argument, (int)i);

        if (sorted[parameter].token)
            iso_raise(ISO_ERROR_PLAN, "%s is given its %s twice", function->name,
                      function->parameters[parameter]);
        if (parameter >= FIRST_LENGTH && (argument->table || argument->descriptor.count))
            iso_raise(ISO_ERROR_PLAN, "the %s of %s must be an interval", function->parameters[parameter],
                      function->name);
        sorted[parameter] = *argument;
    }
    iso_token_point(call->name);
    if (!sorted[DATA].table)
        iso_raise(ISO_ERROR_PLAN, "%s needs a table first, as in TABLE orders", function->name);
    if (sorted[TIMECOL].descriptor.count != 1)
        iso_raise(ISO_ERROR_PLAN, "%s needs one time column after its table, as in DESCRIPTOR(ts)",
                  function->name);
    if (sorted[DATA].partition.count && function->kind != WINDOW_SESSION)
        iso_raise(ISO_ERROR_PLAN, "only SESSION takes PARTITION BY, and %s does not", function->name);
    for (int parameter = FIRST_LENGTH; parameter < FIRST_LENGTH + function->lengths; parameter++)
        if (!sorted[parameter].value)
            iso_raise(ISO_ERROR_PLAN, "%s needs its %s", function->name, function->parameters[parameter]);
}

static const Node *merge_sessions(const Node *windows, SyntaxList partition, Scope *scope)
{
    SessionsNode *sessions = iso_node_new(&iso_sessions_node, windows->place, windows);

    for (size_t k = 0; k < partition.count; k++) {
        const Expr *key = iso_expr_bind(partition.items[k], scope);

        iso_token_point(partition.items[k]->token);
        if (key->kind != EXPR_COLUMN)
            iso_raise(ISO_ERROR_PLAN, "the PARTITION BY of SESSION takes only columns");
        ISO_APPEND(sessions->partition, key->column);
    }
    return iso_node_finish(sessions);
}

const Node *iso_window_function_bind(const TableCall *call, const Node *input, Scope *scope)
{
    const WindowFunction *function = find_function(call->name->text, strlen(call->name->text));
    TableArgument arguments[MOST_PARAMETERS] = {0};

    iso_token_point(call->name);
    if (!function)
        raise_unknown_function(call->name);
    sort_arguments(function, call, arguments);

    const Token *name = arguments[TIMECOL].descriptor.items[0];
    Expr *time = iso_expr_bind(
        iso_copy_items(&(Syntax){SYNTAX_COLUMN, .token = name, .name = name->text}, sizeof(Syntax)), scope);
    Syntax *lengths[] = {arguments[FIRST_LENGTH].value, arguments[FIRST_LENGTH + 1].value};
    WindowNode *window = begin_window(function, call->name, input, time, lengths, scope);
    int offset = FIRST_LENGTH + function->lengths;
    if (arguments[offset].value)
        window->origin = bind_duration(function, offset, arguments[offset].value, scope);

    const Node *rows = iso_node_finish(window);
    if (window->kind == WINDOW_SESSION)
        rows = merge_sessions(rows, arguments[DATA].partition, scope);

    ProjectNode *result = iso_project_begin(rows->place, rows, iso_node_width(rows));
    Expr *end = iso_node_column(rows, COLUMN_WINDOW_END);
    for (size_t i = 0; i < result->outputs.count; i++)
        result->outputs.items[i].name = input->columns.items[FIRST_COLUMN + i].name;
    iso_project_add(result, "window_start", iso_node_column(rows, COLUMN_WINDOW_START));
    iso_project_add(result, "window_end", end);
    iso_project_add(result, "window_time", iso_expr_window_time(end, time->type.kind, window->zone));
    return iso_node_finish(result);
}

static const WindowFunction *find_group_window(const char *name, size_t length)
{
    const WindowFunction *function = find_function(name, length);

    return function && function->kind != WINDOW_CUMULATIVE ? function : NULL;
}

bool iso_is_group_window(const Syntax *key)
{
    return key->kind == SYNTAX_CALL && find_group_window(key->name, strlen(key->name));
}

ExprList iso_group_window_bind(Syntax *window, Scope *scope, const Node **rows)
{
    const WindowFunction *function = find_group_window(window->name, strlen(window->name));
    ExprList keys = {0};

    iso_token_point(window->token);
    if ((int)window->args.count != 1 + function->lengths)
        iso_raise(ISO_ERROR_PLAN,
                  "%s in GROUP BY takes a time and %s; only the table function takes an offset",
                  function->name, function->lengths == 1 ? "an interval" : "two intervals");

    Expr *time = iso_expr_bind(window->args.items[0], scope);
    *rows =
        iso_node_finish(begin_window(function, window->token, *rows, time, window->args.items + 1, scope));
    ISO_APPEND(keys, iso_node_column(*rows, COLUMN_WINDOW_START));
    ISO_APPEND(keys, iso_node_column(*rows, COLUMN_WINDOW_END));
    return keys;
}

typedef enum {
    PROPERTY_START,
    PROPERTY_END,
    PROPERTY_ROWTIME,
    PROPERTY_PROCTIME,
    NO_PROPERTY
} Property;

static Property find_property(const char *name, const WindowFunction **function)
{
    static const char *const suffixes[] = {"_START", "_END", "_ROWTIME", "_PROCTIME"};
    size_t length = strcspn(name, "_");
    Property property = PROPERTY_START;

    while (property < NO_PROPERTY && strcmp(name + length, suffixes[property]) != 0)
        property++;
    *function = find_group_window(name, length);
    return *function ? property : NO_PROPERTY;
}

bool iso_is_window_property(const Syntax *call)
{
    return call->kind == SYNTAX_CALL &&
           find_property(call->name, &(const WindowFunction *){0}) != NO_PROPERTY;
}

static bool have_same_arguments(Syntax *a, Syntax *b, Scope *scope)
{
    bool same = a->args.count == b->args.count;

    for (size_t i = 0; same && i < a->args.count; i++)
        same = iso_expr_digest(iso_expr_bind(a->args.items[i], scope)) ==
               iso_expr_digest(iso_expr_bind(b->args.items[i], scope));
    return same;
}

Expr *iso_window_property_bind(Syntax *call, Syntax *window, Scope *scope, Expr *const *keys)
{
    const WindowFunction *function;
    Property property = find_property(call->name, &function);

    if (!window || strcmp(window->name, function->name) != 0 || !have_same_arguments(call, window, scope)) {
        iso_token_point(call->token);
        iso_raise(ISO_ERROR_PLAN, "%s needs a GROUP BY %s with the same arguments", call->name,
                  function->name);
    }
    if (property == PROPERTY_PROCTIME)
        return iso_expr_call("PROCTIME", NULL, 0);
    if (property != PROPERTY_ROWTIME)
        return keys[property];
    return iso_expr_window_time(keys[PROPERTY_END], iso_expr_bind(window->args.items[0], scope)->type.kind,
                                iso_session()->zone);
}
