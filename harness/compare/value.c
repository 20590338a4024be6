/* When two cells are the same value, and how a cell is shown. */
#include "harness/compare/value.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#define TIMESTAMP_SHAPE "0000-00-00 00:00:00"
#define TIMESTAMP_LENGTH (sizeof TIMESTAMP_SHAPE - 1)
#define DATE_LENGTH 10
#define MAX_FRACTION 9
#define SHORT_NUMBER 64

/* Keeps values of different types apart: the string "1" is not the number 1. */
enum {
    SEED_LITERAL = 1,
    SEED_TEXT,
    SEED_NUMBER,
};

static Fingerprint hash(const void *bytes, size_t length, uint64_t seed)
{
    XXH128_hash_t value = XXH3_128bits_withSeed(bytes, length, seed);
    return (Fingerprint){value.low64, value.high64};
}

static bool is_numeric(const Cell *cell)
{
    if (cell->kind != CELL_EXACT && cell->kind != CELL_FLOAT)
        return false;
    char first = cell->text[cell->text[0] == '-'];
    return isdigit((unsigned char)first) || first == '.';
}

/* Hashes the sign, the power of ten and the significant digits, which is exact at any length. */
static Fingerprint hash_number(const Cell *cell, uint64_t seed)
{
    char short_digits[SHORT_NUMBER];
    OWNED char *long_digits = cell->length > SHORT_NUMBER ? assay_alloc(cell->length, 1) : NULL;
    char *digits = long_digits ? long_digits : short_digits;
    bool negative = cell->text[0] == '-', fraction = false;
    const char *at = cell->text + negative;
    size_t count = 0;
    uint64_t exponent = 0;
    for (; *at && *at != 'e' && *at != 'E'; at++) {
        if (*at == '.') {
            fraction = true;
            continue;
        }
        exponent -= fraction;
        if (count || *at != '0')
            digits[count++] = *at;
    }
    exponent += *at ? (uint64_t)strtoll(at + 1, NULL, 10) : 0;
    for (; count && digits[count - 1] == '0'; count--)
        exponent++;
    if (count == 0)
        return hash("", 0, seed);
    return hash(digits, count, seed + (exponent * 2 + negative + 1) * XXH_PRIME64_1);
}

/* Writes a timestamp with a space for its T and no trailing zeros. Returns the length, or 0 for other text.
 */
static size_t respell_timestamp(const Cell *cell, char *out)
{
    size_t length = cell->length;
    if (length < TIMESTAMP_LENGTH || length > TIMESTAMP_LENGTH + 1 + MAX_FRACTION)
        return 0;
    for (size_t i = 0; i < length; i++) {
        char shape = i < TIMESTAMP_LENGTH ? TIMESTAMP_SHAPE[i] : i == TIMESTAMP_LENGTH ? '.' : '0';
        out[i] = i == DATE_LENGTH && cell->text[i] == 'T' ? ' ' : cell->text[i];
        if (shape == '0' ? !isdigit((unsigned char)out[i]) : out[i] != shape)
            return 0;
    }
    while (length > TIMESTAMP_LENGTH && (out[length - 1] == '0' || out[length - 1] == '.'))
        length--;
    return length;
}

Fingerprint assay_cell_fingerprint(const Cell *cell)
{
    uint64_t seed = XXH3_64bits(cell->column, strlen(cell->column));
    if (cell->kind == CELL_LITERAL)
        return hash(cell->text, cell->length, seed + SEED_LITERAL);
    if (is_numeric(cell))
        return hash_number(cell, seed + SEED_NUMBER);
    /* NaN and the infinities come here too: JSON writers disagree on whether to quote them. */
    char timestamp[TIMESTAMP_LENGTH + 1 + MAX_FRACTION];
    size_t length = respell_timestamp(cell, timestamp);
    return hash(length ? timestamp : cell->text, length ? length : cell->length, seed + SEED_TEXT);
}

/* A fingerprint is a sum over cells. Unless it is hashed again, rows could swap cells unseen. */
Fingerprint assay_fingerprint_term(Fingerprint row, int64_t count)
{
    Fingerprint again = hash(&row, sizeof row, 0);
    return (Fingerprint){again.low * (uint64_t)count, again.high * (uint64_t)count};
}

bool assay_cell_number(const Cell *cell, double *number)
{
    return is_numeric(cell) && isfinite(*number = strtod(cell->text, NULL));
}

double assay_relative_error(double a, double b, double floor)
{
    return a == b ? 0 : fabs(a - b) / fmax(fmax(fabs(a), fabs(b)), floor);
}

static void spell_string(const char *text, size_t length, Buffer *out)
{
    static const char plain[] = "\"\\\b\f\n\r\t", escaped[] = "\"\\bfnrt";
    const unsigned char *at = (const unsigned char *)text, *end = at + length;
    assay_buffer_append(out, "\"", 1);
    while (at < end) {
        const unsigned char *run = at;
        while (at < end && *at >= ' ' && *at != '"' && *at != '\\' && (*at < 0xF0 || end - at < 4))
            at++;
        assay_buffer_append(out, run, at - run);
        if (at == end)
            break;
        const char *known = *at ? strchr(plain, *at) : NULL;
        if (known) {
            assay_buffer_append(out, (char[]){'\\', escaped[known - plain]}, 2);
        } else if (*at < ' ') {
            assay_buffer_print(out, "\\u%04X", *at);
        } else {
            int above = ((at[0] & 7) << 18 | (at[1] & 63) << 12 | (at[2] & 63) << 6 | (at[3] & 63)) - 0x10000;
            assay_buffer_print(out, "\\u%04X\\u%04X", 0xD800 + (above >> 10), 0xDC00 + (above & 1023));
            at += 3;
        }
        at++;
    }
    assay_buffer_append(out, "\"", 1);
}

void assay_cell_spell(const Cell *cell, Buffer *out)
{
    if (cell->kind == CELL_LITERAL || is_numeric(cell))
        assay_buffer_append(out, cell->text, cell->length);
    else
        spell_string(cell->text, cell->length, out);
}

void assay_cell_spell_time(const Cell *cell, Buffer *out)
{
    char timestamp[TIMESTAMP_LENGTH + 1 + MAX_FRACTION];
    size_t length = respell_timestamp(cell, timestamp);
    if (length)
        assay_buffer_append(out, timestamp, length);
    else
        assay_cell_spell(cell, out);
}
