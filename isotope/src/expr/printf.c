/* PRINTF, by the rules of Java's Formatter. Where that would throw, the result is null. */
#include <math.h>
#include <stdio.h>
#include <sys/param.h>

#include "expr/draft.h"
#include "value/spell.h"
#include "value/timestamp.h"

#define WIDEST 10000
#define DEFAULT_PRECISION 6
#define FLAG_LETTERS "-#+ 0,(<"

/* %[argument$][flags][width][.precision]conversion */
typedef struct {
    int64_t argument, width, precision; /* -1 if not given */
    char flags[sizeof FLAG_LETTERS];
    char conversion; /* 0 if it is malformed */
} Specifier;

static bool has(const Specifier *specifier, const char *any_flag)
{
    return strpbrk(specifier->flags, any_flag);
}

static int64_t read_number(Text *format)
{
    int64_t number;

    return text_read_digits(format, SIZE_MAX, &number) ? number : -1;
}

/* After the %. */
static Specifier read_specifier(Text *format)
{
    Text ahead = *format;
    Specifier specifier = {.argument = read_number(&ahead), .precision = -1};
    bool valid = true;

    if (specifier.argument > 0 && text_skip(&ahead, '$'))
        *format = ahead;
    else
        specifier.argument = -1;
    for (size_t count = 0; format->length && *format->bytes && strchr(FLAG_LETTERS, *format->bytes);) {
        valid &= !strchr(specifier.flags, *format->bytes);
        if (valid)
            specifier.flags[count++] = *format->bytes;
        *format = text_drop(*format, 1);
    }
    specifier.width = read_number(format);
    if (text_skip(format, '.'))
        valid &= (specifier.precision = read_number(format)) >= 0;
    valid &= !(has(&specifier, "-0") && specifier.width < 0) &&
             !(has(&specifier, "-") && has(&specifier, "0")) &&
             !(has(&specifier, "+") && has(&specifier, " "));
    specifier.conversion = valid && format->length ? *format->bytes : '\0';
    *format = text_drop(*format, 1);
    return specifier;
}

static void put_repeated(Draft *out, char c, int64_t count)
{
    for (; count > 0; count--)
        iso_draft_char(out, c);
}

static void put_justified(Draft *out, const Specifier *specifier, Text text)
{
    int64_t missing = specifier->width - text_count_units(text);

    put_repeated(out, ' ', has(specifier, "-") ? 0 : missing);
    iso_draft_put(out, text);
    put_repeated(out, ' ', has(specifier, "-") ? missing : 0);
}

/* Adds the sign, the commas and the zeros. `prefix` follows the sign. */
static void put_number(Draft *out, const Specifier *specifier, bool negative, const char *prefix, Text digits)
{
    Draft grouped = {.arena = out->arena}, whole = {.arena = out->arena};
    size_t before_point = text_read_digits(&(Text){digits.bytes, digits.length}, SIZE_MAX, &(int64_t){0});
    const char *sign = negative              ? (has(specifier, "(") ? "(" : "-")
                       : has(specifier, "+") ? "+"
                       : has(specifier, " ") ? " "
                                             : "";

    for (size_t at = 0; at < digits.length; at++) {
        if (has(specifier, ",") && at && at < before_point && (before_point - at) % 3 == 0)
            iso_draft_char(&grouped, ',');
        iso_draft_char(&grouped, digits.bytes[at]);
    }
    iso_draft_put(&grouped, TEXT_OF(*sign == '(' ? ")" : ""));
    iso_draft_put(&whole, TEXT_OF(sign));
    iso_draft_put(&whole, TEXT_OF(prefix));
    if (has(specifier, "0") && *digits.bytes != 'I')
        put_repeated(&whole, '0', specifier->width - (int64_t)(whole.length + grouped.length));
    iso_draft_put(&whole, iso_draft_text(&grouped));
    put_justified(out, specifier, iso_draft_text(&whole));
}

static bool put_integer(Draft *out, const Specifier *specifier, TypeKind kind, int64_t value)
{
    char digits[NUMBER_TEXT_MAX], letter = specifier->conversion;
    bool negative = letter == 'd' && value < 0;
    int bits = kind == TYPE_TINYINT                           ? 8
               : kind == TYPE_SMALLINT                        ? 16
               : kind == TYPE_BIGINT || kind == TYPE_INTERVAL ? 64
                                                              : 32;
    unsigned long long size = negative ? -(uint64_t)value : (uint64_t)value & UINT64_MAX >> (64 - bits);
    int length = sprintf(digits, letter == 'd' ? "%llu" : letter == 'o' ? "%llo" : "%llx", size);

    put_number(out, specifier, negative,
               !has(specifier, "#") ? ""
               : letter == 'o'      ? "0"
                                    : "0x",
               (Text){digits, (size_t)length});
    return specifier->precision < 0 && !has(specifier, letter == 'd' ? "#" : "+ ,(");
}

/* Java rounds the shortest digits half up, where C would round the exact value. */
static Scaled round_to(Scaled number, int64_t scale)
{
    int64_t dropped = number.scale - scale;

    if (dropped <= 0)
        return number;
    if (dropped > DECIMAL_MAX_PRECISION)
        return (Scaled){0, (int)scale};
    return (Scaled){(number.digits + iso_powers_of_ten[dropped] / 2) / iso_powers_of_ten[dropped],
                    (int)scale};
}

static int exponent_of(Scaled number)
{
    char digits[NUMBER_TEXT_MAX];

    return number.digits
               ? (int)(iso_integer_write(digits, (int64_t)number.digits) - digits) - 1 - number.scale
               : 0;
}

static void put_fixed(Draft *out, Scaled number, int64_t places, bool point)
{
    char digits[NUMBER_TEXT_MAX];
    int64_t length = iso_integer_write(digits, (int64_t)number.digits) - digits,
            whole = length - number.scale;

    for (int64_t at = MIN(whole - 1, 0); at < whole + places; at++) {
        iso_draft_char(out, at >= 0 && at < length ? digits[at] : '0');
        if (at == whole - 1 && (places || point))
            iso_draft_char(out, '.');
    }
}

static bool put_real(Draft *out, const Specifier *specifier, double value)
{
    int64_t places = specifier->precision < 0 ? DEFAULT_PRECISION : specifier->precision;
    Scaled number = isfinite(value) && value != 0 ? iso_double_to_decimal(fabs(value)) : (Scaled){0};
    Draft digits = {.arena = out->arena};

    if (isnan(value)) {
        put_justified(out, specifier, TEXT_OF("NaN"));
        return true;
    }
    if (isinf(value)) {
        iso_draft_put(&digits, TEXT_OF("Infinity"));
    } else if (specifier->conversion == 'f') {
        put_fixed(&digits, round_to(number, places), places, has(specifier, "#"));
    } else {
        number = round_to(number, places - exponent_of(number));

        int exponent = exponent_of(number);
        put_fixed(&digits, (Scaled){number.digits, number.scale + exponent}, places, has(specifier, "#"));

        char *end = iso_draft_reserve(&digits, NUMBER_TEXT_MAX);
        iso_draft_end(&digits, end + sprintf(end, "e%+03d", exponent));
    }
    put_number(out, specifier, signbit(value), "", iso_draft_text(&digits));
    return specifier->conversion == 'f' || !has(specifier, ",");
}

/* As LocalDateTime spells it: without seconds that are zero, and with a fraction of 3, 6 or 9 digits. */
static char *write_timestamp(char *out, Moment moment)
{
    int digits = moment.nanos % 1000 ? 9 : moment.nanos ? 6 : moment.millis % MILLIS_PER_SECOND ? 3 : 0;
    char *end = iso_moment_write(out, moment, digits);

    *(char *)memchr(out, ' ', (size_t)(end - out)) = 'T';
    return !digits && moment.millis % MILLIS_PER_MINUTE == 0 ? end - strlen(":00") : end;
}

/* Flink hands over what it holds, so a DATE is a number of days. */
static bool is_held_as_integer(Type type)
{
    return iso_type_is_integer(type) || iso_type_is_interval(type) || type.kind == TYPE_DATE ||
           type.kind == TYPE_TIME;
}

static Text spell(Type type, Value value, char room[NUMBER_TEXT_MAX])
{
    if (value.null || type.kind == TYPE_BOOLEAN)
        return TEXT_OF(value.null ? "null" : value.cell.integer ? "true" : "false");
    if (type.kind == TYPE_STRING)
        return value.cell.text;

    char *end = iso_type_is_timestamp(type)
                    ? write_timestamp(room, iso_cell_moment(type, value.cell))
                    : iso_cell_write(room, is_held_as_integer(type) ? TYPE_OF(BIGINT) : type, value.cell);
    return (Text){room, (size_t)(end - room)};
}

static bool put_argument(Draft *out, const Specifier *specifier, Type type, Value value)
{
    char room[NUMBER_TEXT_MAX], letter = specifier->conversion;
    Text text = spell(type, value, room);

    if (!value.null && strchr("dox", letter))
        return is_held_as_integer(type) && put_integer(out, specifier, type.kind, value.cell.integer);
    if (!value.null && strchr("ef", letter))
        return iso_type_is_real(type) && put_real(out, specifier, value.cell.real);
    if (letter == 'b' && (value.null || type.kind != TYPE_BOOLEAN))
        text = TEXT_OF(value.null ? "false" : "true");
    if (letter == 'c' && !value.null) {
        if (!iso_type_is_integer(type) || type.kind == TYPE_BIGINT || specifier->precision >= 0 ||
            !utf8proc_codepoint_valid((int32_t)value.cell.integer))
            return false;
        text = (Text){room, (size_t)utf8proc_encode_char((int32_t)value.cell.integer, (uint8_t *)room)};
    }
    put_justified(out, specifier, specifier->precision < 0 ? text : text_take(text, specifier->precision));
    return !strchr("bcs", letter) || !has(specifier, "#+ 0,(");
}

static bool is_lacking(const Specifier *specifier)
{
    return (specifier->conversion && strchr("aAgGhHtT", specifier->conversion)) ||
           MAX(specifier->width, specifier->precision) > WIDEST;
}

#define LACKING "PRINTF does not support %%a, %%g, %%h, %%t, or a width over 10000"

/* `next` counts the arguments that were taken in turn, and `latest` is for the flag <. */
static bool put_specified(const Call *call, const Cell *args, Specifier specifier, int64_t *next,
                          int64_t *latest, Draft *out)
{
    Draft piece = {.arena = out->arena};
    bool upper = specifier.conversion && strchr("BCESX", specifier.conversion);

    if (specifier.conversion == '%' || specifier.conversion == 'n') {
        put_justified(out, &specifier, TEXT_OF(specifier.conversion == '%' ? "%" : "\n"));
        return specifier.precision < 0 && !has(&specifier, FLAG_LETTERS + 1);
    }
    *latest = has(&specifier, "<") ? *latest : specifier.argument > 0 ? specifier.argument : ++*next;
    specifier.conversion = upper ? (char)(specifier.conversion | 0x20) : specifier.conversion;
    if (!specifier.conversion || !strchr("bcdefosx", specifier.conversion) || *latest < 1 ||
        *latest >= call->expr->arg_count ||
        !put_argument(&piece, &specifier, iso_call_type(call, (int)*latest),
                      (Value){args[*latest], iso_call_is_null(call, (int)*latest)}))
        return false;

    Cell text = {.text = iso_draft_text(&piece)};
    if (upper && !iso_change_case(call, text.text, true, &text))
        return false;
    iso_draft_put(out, text.text);
    return true;
}

static bool format_text(const Call *call, const Cell *args, Cell *result)
{
    Draft out = {.arena = call->arena};
    int64_t next = 0, latest = 0;

    for (Text format = args[0].text; format.length;) {
        size_t plain = MIN(text_find(format, TEXT_OF("%"), 0), format.length);

        iso_draft_put(&out, text_between(format, 0, plain));
        format = text_between(format, plain, format.length);
        if (!text_skip(&format, '%'))
            break;

        Specifier specifier = read_specifier(&format);
        if (is_lacking(&specifier))
            return iso_call_fail(call, call->row, LACKING);
        if (!put_specified(call, args, specifier, &next, &latest, &out))
            return false;
    }
    return !iso_call_is_null(call, 0) && iso_call_return_text(call, iso_draft_text(&out), result);
}

static Expr *bind_printf(Expr *call)
{
    Text format = call->args[0]->kind == EXPR_CONSTANT ? call->args[0]->value.cell.text : (Text){0};

    for (int i = 1; i < call->arg_count; i++)
        if (iso_type_has_text(call->args[i]->type) && call->args[i]->type.kind != TYPE_STRING)
            iso_raise_argument_types(call);
    for (size_t at; (at = text_find(format, TEXT_OF("%"), 0)) != SIZE_MAX;) {
        format = text_between(format, at + 1, format.length);

        Specifier specifier = read_specifier(&format);
        if (is_lacking(&specifier))
            iso_raise(ISO_ERROR_PLAN, LACKING);
    }
    return iso_bind_seeing_nulls(call);
}

const Function iso_printf_functions[] = {
    {"PRINTF", "s|?+", TYPE_STRING, .scalar = format_text, .bind = bind_printf},
    {0},
};
