/* The functions that make JSON. They write it plainly, and iso_document_put gives it its final form. */
#include <math.h>
#include <stdio.h>

#include "expr/document.h"
#include "value/base64.h"
#include "value/escape.h"
#include "value/nested.h"
#include "value/spell.h"
#include "value/timestamp.h"

static void put_value(Draft *out, Type type, Value value, bool *null_key);

static void put_nested(Draft *out, Type type, Text packed, bool *null_key)
{
    iso_draft_char(out, type.kind == TYPE_ARRAY ? '[' : '{');
    for (NestedReader reader = iso_nested_open(type, packed); reader.position < reader.count;) {
        if (reader.position)
            iso_draft_char(out, ',');
        if (type.kind != TYPE_ARRAY) {
            Value key = type.kind == TYPE_ROW
                            ? (Value){.cell.text = TEXT_OF(type.children->items[reader.position].name)}
                            : iso_nested_next(&reader);

            *null_key |= key.null;
            iso_document_quote(out, key.cell.text);
            iso_draft_char(out, ':');
        }

        Type item = iso_nested_type(&reader);
        put_value(out, item, iso_nested_next(&reader), null_key);
    }
    iso_draft_char(out, type.kind == TYPE_ARRAY ? ']' : '}');
}

/* Whatever is not written as itself is written in quotes. */
static char *write_quoted(char *out, Type type, Cell cell)
{
    char *end = out + 1;

    if (type.kind == TYPE_BYTES) {
        end = iso_base64_write(end, cell.text);
    } else if (iso_type_is_timestamp(type)) {
        end = iso_moment_write(end, iso_cell_moment(type, cell), FRACTION_SHORTEST);
        *(char *)memchr(out + 1, ' ', (size_t)(end - out - 1)) = 'T';
    } else {
        end = iso_cell_write(end, type, cell);
    }
    *out = '"';
    return stpcpy(end, type.kind == TYPE_TIMESTAMP_LTZ ? "Z\"" : "\"");
}

static void put_value(Draft *out, Type type, Value value, bool *null_key)
{
    char *end =
        iso_draft_reserve(out, 2 * (size_t)NUMBER_TEXT_MAX +
                                   (type.kind == TYPE_BYTES ? BASE64_MAX(value.cell.text.length) : 0));

    if (value.null || type.kind == TYPE_BOOLEAN)
        iso_draft_end(out, stpcpy(end, value.null ? "null" : value.cell.integer ? "true" : "false"));
    else if (type.kind == TYPE_STRING)
        iso_document_quote(out, value.cell.text);
    else if (iso_type_is_nested(type))
        put_nested(out, type, value.cell.text, null_key);
    else if (iso_type_is_real(type) ? isfinite(value.cell.real) : iso_type_is_number(type))
        iso_draft_end(out, iso_cell_write(end, iso_type_is_real(type) ? TYPE_OF(DOUBLE) : type, value.cell));
    else
        iso_draft_end(out, write_quoted(end, type, value.cell));
}

bool iso_expr_is_json(const Expr *expr)
{
    return iso_expr_is_call(expr, "JSON_OBJECT") || iso_expr_is_call(expr, "JSON_ARRAY") ||
           iso_expr_is_call(expr, "JSON");
}

/* It asks for each row which arguments are JSON, since a rewrite may have put one in the place of a column.
 */
static void put_argument(Draft *out, const Call *call, const Cell *args, int argument, bool *null_key)
{
    Value value = {args[argument], iso_call_is_null(call, argument)};

    if (!value.null && iso_expr_is_json(call->expr->args[argument]))
        iso_draft_put(out, value.cell.text);
    else
        put_value(out, iso_call_type(call, argument), value, null_key);
}

static bool return_json(const Call *call, const Draft *plain, bool null_key, Cell *result)
{
    Draft out = {.arena = call->arena};

    if (null_key)
        return iso_call_fail(call, call->row, "%s cannot write a null key", call->expr->name);
    iso_draft_reserve(&out, plain->length + JSON_QUOTED_MAX(0));
    iso_document_put(&out, iso_draft_text(plain));
    return iso_call_return_text(call, iso_draft_text(&out), result);
}

static bool json_string(const Call *call, const Cell *args, Cell *result)
{
    Draft plain = {.arena = call->arena};
    bool null_key = false;

    put_argument(&plain, call, args, 0, &null_key);
    return return_json(call, &plain, null_key, result);
}

/* The variant counts the arguments of a member. The last argument says NULL or ABSENT ON NULL. */
static bool construct(const Call *call, const Cell *args, Cell *result)
{
    int width = call->expr->variant, last = call->expr->arg_count - 1;
    Draft plain = {.arena = call->arena};
    bool null_key = false, absent = args[last].text.bytes[0] == 'A';

    iso_draft_char(&plain, width == 2 ? '{' : '[');
    for (int value = width - 1; value < last; value += width) {
        if (absent && iso_call_is_null(call, value))
            continue;
        if (plain.length > 1)
            iso_draft_char(&plain, ',');
        if (width == 2) {
            null_key |= iso_call_is_null(call, value - 1);
            iso_document_quote(&plain, args[value - 1].text);
            iso_draft_char(&plain, ':');
        }
        put_argument(&plain, call, args, value, &null_key);
    }
    iso_draft_char(&plain, width == 2 ? '}' : ']');
    return return_json(call, &plain, null_key, result);
}

static bool as_json(const Call *call, const Cell *args, Cell *result)
{
    Text text = text_strip(args[0].text, 0);

    if (text.length && !iso_document_parse(text, &result->text))
        return iso_call_fail(call, call->row, "the argument of JSON is not JSON");
    return text.length;
}

static void check_keys(const Expr *call, Type type)
{
    if ((type.kind == TYPE_MAP || type.kind == TYPE_MULTISET) && iso_type_child(type, 0).kind != TYPE_STRING)
        iso_raise(ISO_ERROR_PLAN, "%s cannot write %s, whose keys are no strings", call->name,
                  iso_type_name(type));
    for (int i = 0; iso_type_is_nested(type) && i < type.children->count; i++)
        check_keys(call, iso_type_child(type, i));
}

static Expr *bind_string(Expr *call)
{
    check_keys(call, call->args[0]->type);
    return call;
}

/* A copy is not folded. As a constant, it would no longer be known for JSON. */
static Expr *bind_unfolded(Expr *call)
{
    return memcpy(ISO_NEW(Expr), call, sizeof *call);
}

static Expr *bind_constructor(Expr *call)
{
    for (int i = 0; i < call->arg_count - 1; i++) {
        if (call->variant == 2 && i % 2 == 0 && call->args[i]->type.kind != TYPE_STRING)
            iso_raise(ISO_ERROR_PLAN, "a key of JSON_OBJECT must be a STRING, not %s",
                      iso_type_name(call->args[i]->type));
        check_keys(call, call->args[i]->type);
    }
    return bind_unfolded(iso_bind_seeing_nulls(call));
}

/* Not quite JSON's rules: Flink leaves most control characters alone, and spells a character beyond U+FFFF
 * with its whole code and then its second surrogate. */
static bool json_quote(const Call *call, const Cell *args, Cell *result)
{
    static const char escaped[] = "\"\\/\b\f\n\r\t", letters[] = "\"\\/bfnrt";
    Draft out = {.arena = call->arena};

    iso_draft_char(&out, '"');
    for (size_t at = 0; at < args[0].text.length;) {
        int32_t code = text_read_code(args[0].text, &at);
        const char *escape = code < 0x80 ? memchr(escaped, code, sizeof escaped - 1) : NULL;
        char *end = iso_draft_reserve(&out, 3 * (size_t)LONGEST_ESCAPE);

        if (escape)
            end += sprintf(end, "\\%c", letters[escape - escaped]);
        else if (code < 0x80)
            *end++ = (char)code;
        else
            end += sprintf(end, "\\u%04x", code);
        if (code > 0xffff)
            end += sprintf(end, "\\u%04x", 0xdc00 + (code & 0x3ff));
        iso_draft_end(&out, end);
    }
    iso_draft_char(&out, '"');
    return iso_call_return_text(call, iso_draft_text(&out), result);
}

const Function iso_json_build_functions[] = {
    {"JSON_STRING", "?", TYPE_STRING, .scalar = json_string, .bind = bind_string},
    {"JSON_OBJECT", "?+", TYPE_STRING, .scalar = construct, .variant = 2, .bind = bind_constructor},
    {"JSON_ARRAY", "?+", TYPE_STRING, .scalar = construct, .variant = 1, .bind = bind_constructor},
    {"JSON", "s", TYPE_STRING, .scalar = as_json, .bind = bind_unfolded},
    {"JSON_QUOTE", "s", TYPE_STRING, .scalar = json_quote},
    {0},
};
