/* Random values and sequences, with the options and the defaults of Flink's datagen connector. */
#include "io/generator.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

#include "value/map.h"
#include "value/nested.h"
#include "value/number.h"
#include "value/timestamp.h"

#define TEXT_LENGTH 100
#define COLLECTION_LENGTH 3
#define MOST_COPIES 10 /* of an element in a MULTISET */
#define MOST_MONTHS 120000
#define LARGEST_VALUE ((int64_t)1 << 20) /* bytes and items */

struct Generator {
    Type type;
    bool is_sequence, varies; /* its length does */
    int64_t least, most;      /* integers, a sequence's ends, or how far a timestamp is in the past */
    double low, high;
    double null_rate;
    int64_t length;
    int64_t size; /* a bound on the bytes and items of a value */
    const Generator **items;
};

#define AT(member) offsetof(Generator, member)

static void read_option(Options *options, const char *prefix, OptionSpec spec, Generator *generator)
{
    iso_options_read(options, prefix, (OptionSpec[]){spec, {0}}, generator);
}

static double read_real(Options *options, const char *prefix, const char *key, double value)
{
    const TableOption *option = iso_options_take(options, prefix, key);

    if (option &&
        (!iso_double_parse((Text){option->value, strlen(option->value)}, &value) || !isfinite(value)))
        iso_option_fail(option, "must be a number, not '%s'", option->value);
    return value;
}

static void read_range(Options *options, const char *prefix, Generator *generator)
{
    bool ends = generator->is_sequence;
    const char *keys[] = {ends ? "start" : "min", ends ? "end" : "max"};
    TypeKind kind = generator->type.kind;

    read_option(options, prefix, (OptionSpec){keys[0], OPTION_INTEGER, AT(least), .required = ends},
                generator);
    read_option(options, prefix, (OptionSpec){keys[1], OPTION_INTEGER, AT(most), .required = ends},
                generator);
    if (generator->least > generator->most)
        iso_raise(ISO_ERROR_PLAN, "the option '%s%s' is above '%s%s'", prefix, keys[0], prefix, keys[1]);
    for (int i = 0; i < 2; i++) {
        int64_t bound = i ? generator->most : generator->least;
        Decimal digits;

        if (iso_integer_wrap(kind, bound) != bound ||
            (kind == TYPE_DECIMAL && !iso_decimal_rescale((Scaled){bound, 0}, generator->type, &digits)))
            iso_option_fail(iso_options_take(options, prefix, keys[i]), "does not fit a %s",
                            iso_type_name(generator->type));
    }
}

static void bind_integer(Options *options, const char *prefix, Generator *generator)
{
    TypeKind kind = generator->type.kind;

    generator->most = kind == TYPE_TINYINT    ? INT8_MAX
                      : kind == TYPE_SMALLINT ? INT16_MAX
                      : kind == TYPE_INT      ? INT32_MAX
                      : kind == TYPE_MONTHS   ? MOST_MONTHS
                                              : INT64_MAX;
    generator->least = kind == TYPE_MONTHS ? 0 : -generator->most - 1;
    read_range(options, prefix, generator);
}

static void bind_real(Options *options, const char *prefix, Generator *generator)
{
    Type type = generator->type;
    double largest = type.kind == TYPE_DECIMAL ? pow(10, type.precision - type.scale) - pow(10, -type.scale)
                     : type.kind == TYPE_FLOAT ? FLT_MAX
                                               : DBL_MAX;

    generator->low = fmax(read_real(options, prefix, "min", 0), -largest);
    generator->high = fmin(read_real(options, prefix, "max", largest), largest);
    if (generator->low > generator->high)
        iso_raise(ISO_ERROR_PLAN, "no %s lies between the options '%smin' and '%smax'", iso_type_name(type),
                  prefix, prefix);
}

static void bind_text(Options *options, const char *prefix, Generator *generator)
{
    Type type = generator->type;

    generator->length = type.precision ? type.precision : TEXT_LENGTH;
    if (!type.fixed) {
        read_option(options, prefix, (OptionSpec){"length", OPTION_COUNT, .offset = AT(length)}, generator);
        read_option(options, prefix, (OptionSpec){"var-len", OPTION_FLAG, .offset = AT(varies)}, generator);
    }
    if (type.precision && generator->length > type.precision)
        iso_option_fail(iso_options_take(options, prefix, "length"), "is more than a %s holds",
                        iso_type_name(type));
    generator->size = generator->length;
}

static Generator *bind_random(Options *options, const char *prefix, Type type);

static void bind_nested(Options *options, const char *prefix, Generator *generator)
{
    Type type = generator->type;

    generator->length = type.kind == TYPE_ROW ? 1 : COLLECTION_LENGTH;
    if (type.kind != TYPE_ROW)
        read_option(options, prefix, (OptionSpec){"length", OPTION_COUNT, .offset = AT(length)}, generator);
    generator->items = ISO_NEW_ARRAY(const Generator *, type.children->count);
    for (int i = 0; i < type.children->count; i++) {
        TypeChild child = type.children->items[i];
        const char *name = child.name ? child.name : type.kind != TYPE_MAP ? "element" : i ? "value" : "key";
        Generator *item = type.kind == TYPE_MULTISET && i
                              ? ISO_NEW(Generator)
                              : bind_random(options, iso_format("%s%s.", prefix, name), child.type);

        if (type.kind == TYPE_MULTISET && i)
            *item = (Generator){child.type, .least = 1, .most = MOST_COPIES};
        generator->items[i] = item;
        generator->size += (item->size + 1) * MIN(generator->length, LARGEST_VALUE + 1);
    }
}

static Generator *bind_random(Options *options, const char *prefix, Type type)
{
    Generator *generator = ISO_NEW(Generator);

    generator->type = type;
    generator->null_rate = read_real(options, prefix, "null-rate", 0);
    if (generator->null_rate > 0 && type.not_null)
        iso_option_fail(iso_options_take(options, prefix, "null-rate"), "is for a column that is NOT NULL");
    if (iso_type_is_integer(type) || iso_type_is_interval(type))
        bind_integer(options, prefix, generator);
    else if (iso_type_is_number(type))
        bind_real(options, prefix, generator);
    else if (iso_type_is_timestamp(type))
        read_option(options, prefix, (OptionSpec){"max-past", OPTION_DURATION, .offset = AT(most)},
                    generator);
    else if (iso_type_is_nested(type))
        bind_nested(options, prefix, generator);
    else if (iso_type_has_text(type))
        bind_text(options, prefix, generator);
    if (generator->size > LARGEST_VALUE)
        iso_raise(ISO_ERROR_PLAN, "a value for '%s*' would have more than %lld bytes and items", prefix,
                  (long long)LARGEST_VALUE);
    return generator;
}

const Generator *iso_generator_bind(Options *options, const char *name, Type type, int64_t *rows)
{
    static const char *const kinds[] = {"random", "sequence", NULL};
    static const OptionSpec kind[] = {{"kind", OPTION_CHOICE, .choices = kinds}, {0}};
    const char *prefix = iso_format("fields.%s.", name);
    int is_sequence = false;

    iso_options_read(options, prefix, kind, &is_sequence);
    if (!is_sequence)
        return bind_random(options, prefix, type);
    if (!iso_type_is_number(type) && type.kind != TYPE_STRING && type.kind != TYPE_BYTES)
        iso_option_fail(iso_options_take(options, prefix, "kind"), "cannot be 'sequence' for a %s",
                        iso_type_name(type));

    Generator *generator = ISO_NEW(Generator);
    *generator = (Generator){type, .is_sequence = true};
    read_range(options, prefix, generator);
    *rows = (int64_t)MIN((Decimal)*rows, MIN((Decimal)generator->most - generator->least + 1, INT64_MAX - 1));
    return generator;
}

/* SplitMix64. */
static uint64_t next_word(Draw *draw)
{
    uint64_t word = draw->random += UINT64_C(0x9e3779b97f4a7c15);

    word = (word ^ word >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    word = (word ^ word >> 27) * UINT64_C(0x94d049bb133111eb);
    return word ^ word >> 31;
}

static int64_t next_between(Draw *draw, int64_t least, int64_t most)
{
    unsigned __int128 span = (unsigned __int128)((Decimal)most - least + 1);

    return (int64_t)((uint64_t)least + (uint64_t)(next_word(draw) * span >> 64));
}

static double next_fraction(Draw *draw)
{
    return (double)(next_word(draw) >> 11) * 0x1p-53;
}

static Cell sequence_cell(Type type, int64_t number, Arena *arena)
{
    if (type.kind == TYPE_DECIMAL)
        return (Cell){.decimal = number * iso_powers_of_ten[type.scale]};
    if (iso_type_is_real(type))
        return (Cell){.real = type.kind == TYPE_FLOAT ? (float)number : (double)number};
    if (!iso_type_has_text(type))
        return (Cell){.integer = number};

    char *bytes = iso_arena_alloc(arena, NUMBER_TEXT_MAX);
    if (type.kind == TYPE_STRING)
        return (Cell){.text = {bytes, iso_integer_write(bytes, number) - bytes}};
    memcpy(bytes, &(uint64_t){__builtin_bswap64(number)}, sizeof number);
    return (Cell){.text = {bytes, sizeof number}};
}

static Cell random_real(const Generator *generator, Draw *draw)
{
    Type type = generator->type;
    double share = next_fraction(draw), real = generator->low * (1 - share) + generator->high * share;

    real = fmin(fmax(real, generator->low), generator->high);
    if (type.kind != TYPE_DECIMAL)
        return (Cell){.real = type.kind == TYPE_FLOAT ? (float)real : real};

    Decimal largest = iso_powers_of_ten[type.precision] - 1,
            digits = (Decimal)round(real * pow(10, type.scale));
    return (Cell){.decimal = MAX(MIN(digits, largest), -largest)};
}

static Text random_text(const Generator *generator, Draw *draw)
{
    size_t length = generator->varies && generator->length > 1 ? next_between(draw, 1, generator->length - 1)
                                                               : generator->length;
    char *bytes = iso_arena_alloc(draw->arena, length);
    uint64_t word = 0;

    for (size_t i = 0; i < length; i++, word >>= 8) {
        word = i % 8 ? word : next_word(draw);
        bytes[i] = (char)(generator->type.kind == TYPE_STRING ? "0123456789abcdef"[word % 16] : (char)word);
    }
    return (Text){bytes, length};
}

static Text random_nested(const Generator *generator, Draw *draw)
{
    Type type = generator->type;
    size_t kinds = type.children->count, count = kinds * generator->length;
    Value *items = iso_arena_alloc(draw->arena, count * sizeof *items);

    for (size_t i = 0; i < count; i++)
        items[i] = iso_generate(generator->items[i % kinds], draw);
    return type.kind == TYPE_ROW || type.kind == TYPE_ARRAY ? iso_nested_pack(type, items, count, draw->arena)
                                                            : iso_map_pack(type, items, count, draw->arena);
}

static Cell random_cell(const Generator *generator, Draw *draw)
{
    Type type = generator->type;

    if (iso_type_is_nested(type))
        return (Cell){.text = random_nested(generator, draw)};
    if (iso_type_has_text(type))
        return (Cell){.text = random_text(generator, draw)};
    if (iso_type_is_real(type) || type.kind == TYPE_DECIMAL)
        return random_real(generator, draw);
    if (iso_type_is_timestamp(type))
        return iso_moment_cell(type, (Moment){draw->clock - next_between(draw, 0, generator->most), 0});
    return (Cell){.integer = type.kind == TYPE_DATE   ? draw->clock / MILLIS_PER_DAY
                             : type.kind == TYPE_TIME ? draw->clock % MILLIS_PER_DAY
                             : type.kind == TYPE_BOOLEAN
                                 ? next_between(draw, 0, 1)
                                 : next_between(draw, generator->least, generator->most)};
}

Value iso_generate(const Generator *generator, Draw *draw)
{
    if (generator->is_sequence)
        return (Value){.cell = sequence_cell(generator->type, generator->least + draw->row, draw->arena)};
    if (generator->type.kind == TYPE_NULL ||
        (generator->null_rate > 0 && next_fraction(draw) < generator->null_rate))
        return NULL_VALUE;
    return (Value){.cell = random_cell(generator, draw)};
}
