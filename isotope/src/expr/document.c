/* Checks JSON in a STRING, steps through it, and writes it again. */
#include "expr/document.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

#include "value/escape.h"

#define LONGEST_NUMBER 1000 /* digits, as in Flink */
#define LONGEST_EXPONENT 9
#define MOST_LEADING_ZEROS 6 /* a smaller number gets an exponent */

static bool is_space(char c)
{
    return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

static const char *skip_space(const char *at, const char *end)
{
    while (at < end && is_space(*at))
        at++;
    return at;
}

/* Each of these returns the end of what starts at `at`, or NULL if that is malformed. */

static const char *check_digits(const char *at, const char *end, ptrdiff_t most)
{
    const char *start = at;

    while (at < end && *at >= '0' && *at <= '9')
        at++;
    return at > start && at - start <= most ? at : NULL;
}

static const char *check_number(const char *at, const char *end)
{
    at += *at == '-';
    at = at < end && *at == '0' ? at + 1 : check_digits(at, end, LONGEST_NUMBER);
    if (at && at < end && *at == '.')
        at = check_digits(at + 1, end, LONGEST_NUMBER);
    if (at && at < end && (*at | 0x20) == 'e')
        at = check_digits(at + 1 + (at + 1 < end && (at[1] == '+' || at[1] == '-')), end, LONGEST_EXPONENT);
    return at;
}

static const char *check_string(const char *at, const char *end)
{
    for (at++; at < end && *at != '"'; at++) {
        if ((unsigned char)*at < ' ')
            return NULL;
        if (*at != '\\')
            continue;
        if (end - at < 2 || (at[1] == 'u' && end - at < LONGEST_ESCAPE) || !json_escape_length(at))
            return NULL;
        at++;
    }
    return at < end ? at + 1 : NULL;
}

static const char *check_value(const char *at, const char *end, int depth);

static const char *check_member(const char *at, const char *end, int depth)
{
    if (at == end || *at != '"' || !(at = check_string(at, end)))
        return NULL;
    at = skip_space(at, end);
    return at < end && *at == ':' ? check_value(skip_space(at + 1, end), end, depth) : NULL;
}

static const char *check_container(const char *at, const char *end, int depth)
{
    char close = *at == '{' ? '}' : ']';

    if (depth > DOCUMENT_MAX_DEPTH)
        return NULL;
    at = skip_space(at + 1, end);
    if (at < end && *at == close)
        return at + 1;
    while ((at = close == '}' ? check_member(at, end, depth) : check_value(at, end, depth))) {
        at = skip_space(at, end);
        if (at == end || *at != ',')
            return at < end && *at == close ? at + 1 : NULL;
        at = skip_space(at + 1, end);
    }
    return NULL;
}

static const char *check_value(const char *at, const char *end, int depth)
{
    if (at == end)
        return NULL;
    if (*at == '"')
        return check_string(at, end);
    if (*at == '{' || *at == '[')
        return check_container(at, end, depth + 1);
    if (*at != 't' && *at != 'f' && *at != 'n')
        return check_number(at, end);

    Text rest = {at, (size_t)(end - at)};
    const char *word = *at == 't' ? "true" : *at == 'f' ? "false" : "null";
    return text_skip_word(&rest, TEXT_OF(word), false) ? at + strlen(word) : NULL;
}

bool iso_document_parse(Text text, Text *value)
{
    if (!text.length)
        return false;

    const char *end = text.bytes + text.length, *start = skip_space(text.bytes, end);
    const char *after = check_value(start, end, 0);
    if (!after)
        return false;
    *value = (Text){start, (size_t)(after - start)};
    if (after == end || is_space(*after) || strchr("\"[{", *start))
        return true;
    return !iso_document_is_number(*value) && !text_is_alphanumeric(*after) && *after != '_' &&
           !(*after & 0x80);
}

static const char *skip_string(const char *at)
{
    for (at++; *at != '"'; at++)
        at += *at == '\\';
    return at + 1;
}

/* Within a container, so a scalar has something after it. */
static const char *skip_value(const char *at)
{
    for (int depth = 0;;) {
        if (*at == '"') {
            at = skip_string(at);
            continue;
        }
        if (depth == 0 && (*at == ',' || *at == ']' || *at == '}' || is_space(*at)))
            return at;
        depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
        at++;
    }
}

static Text unquote(Text string, Arena *arena)
{
    Text inside = {string.bytes + 1, string.length - 2};

    if (!memchr(inside.bytes, '\\', inside.length))
        return inside;

    char *out = iso_arena_alloc(arena, inside.length);
    return (Text){out, iso_json_unescape(inside, out)};
}

/* `*cursor` starts at the container's first byte. */
static bool next_member(Text container, const char **cursor, Arena *arena, Member *member)
{
    const char *end = container.bytes + container.length - 1;
    const char *at = *cursor < end ? skip_space(*cursor + 1, end) : end;

    if (at == end)
        return false;
    if (iso_document_is_object(container)) {
        const char *after = skip_string(at);

        member->key = unquote((Text){at, (size_t)(after - at)}, arena);
        at = skip_space(skip_space(after, end) + 1, end);
    }
    member->value = (Text){at, (size_t)(skip_value(at) - at)};
    *cursor = skip_space(at + member->value.length, end);
    return true;
}

bool iso_document_member(Text object, Text key, Arena *arena, Text *value)
{
    Member member = {0};
    bool found = false;

    for (const char *at = object.bytes; next_member(object, &at, arena, &member);) {
        if (text_equal(member.key, key)) {
            *value = member.value;
            found = true;
        }
    }
    return found;
}

static int compare_positions(const void *a, const void *b)
{
    size_t left = ((const Member *)a)->position, right = ((const Member *)b)->position;

    return (left > right) - (left < right);
}

static int compare_keys(const void *a, const void *b)
{
    int order = text_compare_utf16(((const Member *)a)->key, ((const Member *)b)->key);

    return order ? order : compare_positions(a, b);
}

/* An object's are sorted by key. */
static Members list_members(Text value, Arena *arena)
{
    Draft list = {.arena = arena};
    Member member = {0};

    for (const char *at = value.bytes;
         !iso_document_is_scalar(value) && next_member(value, &at, arena, &member); member.position++)
        DRAFT_APPEND(&list, member);

    Members members = {(Member *)(void *)list.bytes, member.position};
    if (!iso_document_is_object(value) || members.count < 2)
        return members;
    qsort(members.items, members.count, sizeof member, compare_keys);
    members.count = 1;
    for (size_t i = 1; i < member.position; i++) {
        if (text_equal(members.items[i].key, members.items[members.count - 1].key))
            members.items[members.count - 1].value = members.items[i].value;
        else
            members.items[members.count++] = members.items[i];
    }
    return members;
}

Members iso_document_members(Text value, Arena *arena)
{
    Members members = list_members(value, arena);

    if (iso_document_is_object(value) && members.count > 1)
        qsort(members.items, members.count, sizeof *members.items, compare_positions);
    return members;
}

/* Copies a number's digits without the zeros that lead, and returns how many of them are a fraction's. */
static int64_t read_digits(Text number, Draft *digits)
{
    int64_t scale = 0, exponent;

    for (bool fraction = false; number.length && (number.bytes[0] | 0x20) != 'e';) {
        fraction |= text_skip(&number, '.');
        if (digits->length || number.bytes[0] != '0')
            iso_draft_char(digits, number.bytes[0]);
        scale += fraction;
        number = text_between(number, 1, number.length);
    }
    number = text_between(number, 1, number.length);

    bool negative = !text_skip(&number, '+') && text_skip(&number, '-');
    text_read_digits(&number, LONGEST_EXPONENT, &exponent);
    return negative ? scale + exponent : scale - exponent;
}

static void put_number(Draft *out, Text number)
{
    char room[2 * LONGEST_NUMBER + 2];
    Draft copy = {.bytes = room, .capacity = sizeof room};
    bool negative = text_skip(&number, '-');
    int64_t scale = read_digits(number, &copy);
    Text digits = copy.length ? iso_draft_text(&copy) : TEXT_OF("0");
    int64_t whole = (int64_t)digits.length - scale;
    bool plain = scale >= 0 && whole > -MOST_LEADING_ZEROS;
    size_t point = plain ? (size_t)MAX(whole, 0) : 1;

    if (negative && copy.length)
        iso_draft_char(out, '-');
    iso_draft_put(out, point ? text_between(digits, 0, point) : TEXT_OF("0"));
    if (point < digits.length)
        iso_draft_char(out, '.');
    for (int64_t zeros = plain ? -whole : 0; zeros > 0; zeros--)
        iso_draft_char(out, '0');
    iso_draft_put(out, text_between(digits, point, digits.length));
    if (!plain)
        iso_draft_put(out, (Text){room, (size_t)sprintf(room, "E%+lld", (long long)whole - 1)});
}

void iso_document_quote(Draft *out, Text text)
{
    iso_draft_end(out, iso_json_quote(iso_draft_reserve(out, JSON_QUOTED_MAX(text.length)), text, false));
}

static void put_container(Draft *out, Text value)
{
    Members members = list_members(value, out->arena);

    iso_draft_char(out, value.bytes[0]);
    for (size_t i = 0; i < members.count; i++) {
        if (i)
            iso_draft_char(out, ',');
        if (iso_document_is_object(value)) {
            iso_document_quote(out, members.items[i].key);
            iso_draft_char(out, ':');
        }
        iso_document_put(out, members.items[i].value);
    }
    iso_draft_char(out, value.bytes[value.length - 1]);
}

void iso_document_put(Draft *out, Text value)
{
    if (!iso_document_is_scalar(value))
        put_container(out, value);
    else if (iso_document_is_number(value))
        put_number(out, value);
    else if (memchr(value.bytes, '\\', value.length))
        iso_document_quote(out, unquote(value, out->arena));
    else
        iso_draft_put(out, value);
}

Text iso_document_text(Text value, Arena *arena)
{
    Draft out = {.arena = arena};

    if (iso_document_is_string(value))
        return unquote(value, arena);
    iso_document_put(&out, value);
    return iso_draft_text(&out);
}
