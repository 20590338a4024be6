/* The general JSON parser. No rule accepts a line feed, so none needs to check for the end. */
#include "json/line.h"

#include "base/word.h"
#include "format/fields.h"
#include "value/escape.h"

#define LONGEST_CHARACTER 4

static const char *fail(JsonLine *line, const char *at, const char *problem)
{
    if (*at == '\n')
        problem = line->in_array ? "the line ends before its array does; each array needs one whole line"
                                 : "the line ends before its object does; each object needs one whole line";
    else if (*at == '\0')
        problem = "the text is not UTF-8 JSON: it has a zero byte, as UTF-16 does";
    else if (iso_utf8_valid_prefix((Text){at, LONGEST_CHARACTER}) == 0)
        problem = "the text is not UTF-8";
    line->problem = problem;
    line->problem_at = at;
    return NULL;
}

static const char *skip_digits(const char *at)
{
    const char *start = at;
    while (*at >= '0' && *at <= '9')
        at++;
    return at > start ? at : NULL;
}

const char *iso_json_skip_scalar(const char *at)
{
    if (*at == 't' || *at == 'n' || *at == 'f') {
        const char *word = *at == 't' ? "true" : *at == 'n' ? "null" : "false";
        return strncmp(at, word, strlen(word)) == 0 ? at + strlen(word) : NULL;
    }
    at += *at == '-';
    at = *at == '0' ? at + 1 : skip_digits(at);
    if (at && *at == '.')
        at = skip_digits(at + 1);
    if (at && (*at | 0x20) == 'e')
        at = skip_digits(at + 1 + (at[1] == '+' || at[1] == '-'));
    return at;
}

static const char *parse_string(JsonLine *line, const char *quote, Text *text)
{
    const char *at = quote + 1;
    uint64_t seen = 0;
    for (;;) {
        uint64_t word = iso_word_load(at);
        uint64_t stops = iso_word_equal(word, '"') | iso_word_equal(word, '\\') | iso_word_below(word, ' ');
        seen |= word;
        at += stops ? __builtin_ctzll(stops) / 8 : 8;
        if (!stops)
            continue;
        if (*at == '"')
            break;
        if (*at != '\\' && *at != '\n' && line->as_flink) {
            at++;
            continue;
        }
        if (*at != '\\')
            return fail(line, at, "a control character in a string must be escaped");
        if (json_escape_length(at) == 0)
            return fail(line, at, "this is not a JSON escape");
        at += 2;
    }
    *text = (Text){quote + 1, at - quote - 1};
    size_t valid = seen & EACH_BYTE(0x80) ? iso_utf8_valid_prefix(*text) : text->length;
    return valid == text->length ? at + 1 : fail(line, text->bytes + valid, "the text is not UTF-8");
}

static const char *parse_container(JsonLine *line, const char *at, int depth);

static const char *parse_value(JsonLine *line, const char *at, Text key, int depth)
{
    JsonValue value = {.key = key, .text.bytes = at, .size = 1};
    const char *end;
    if (*at == '{' || *at == '[') {
        size_t position = line->values.count;
        value.kind = *at == '{' ? JSON_OBJECT : JSON_ARRAY;
        ISO_APPEND(line->values, value);
        end = parse_container(line, at, depth + 1);
        line->values.items[position].text.length = end ? end - at : 0;
        line->values.items[position].size = (uint32_t)(line->values.count - position);
        return end;
    }
    if (*at == '"') {
        value.kind = JSON_STRING;
        end = parse_string(line, at, &value.text);
    } else {
        value.kind = JSON_SCALAR;
        end = iso_json_skip_scalar(at);
        if (!end)
            return fail(line, at, "expected a JSON value");
        value.text.length = end - at;
    }
    ISO_APPEND(line->values, value);
    return end;
}

static const char *parse_member(JsonLine *line, const char *at, int depth)
{
    Text key;
    if (depth == 1)
        line->problem_key = (Text){0};
    if (*at != '"')
        return fail(line, at, "expected a key in double quotes");
    at = parse_string(line, at, &key);
    if (!at)
        return NULL;
    if (depth == 1)
        line->problem_key = key;
    at = iso_json_skip_space(at);
    if (*at != ':')
        return fail(line, at, "expected ':' after the key");
    return parse_value(line, iso_json_skip_space(at + 1), key, depth);
}

static const char *parse_container(JsonLine *line, const char *at, int depth)
{
    bool object = *at == '{';
    char close = object ? '}' : ']';
    if (depth > JSON_MAX_DEPTH)
        return fail(line, at, "values nest more than 1000 deep");
    at = iso_json_skip_space(at + 1);
    if (*at == close)
        return at + 1;
    for (;;) {
        at = object ? parse_member(line, at, depth) : parse_value(line, at, (Text){0}, depth);
        if (!at)
            return NULL;
        at = iso_json_skip_space(at);
        if (*at == close)
            return at + 1;
        if (*at != ',')
            return fail(line, at, object ? "expected ',' or '}'" : "expected ',' or ']'");
        at = iso_json_skip_space(at + 1);
    }
}

void iso_json_start_line(JsonLine *line, const char *bytes)
{
    line->start = bytes;
    /* Files that were joined, and some producers' messages, have a mark in front of any line. */
    line->at = bytes + iso_byte_order_mark((Text){bytes, LONGEST_CHARACTER});
    line->in_array = false;
    line->objects = 0;
    line->problem = NULL;
}

bool iso_json_find_object(JsonLine *line)
{
    const char *at = iso_json_skip_space(line->at);
    line->problem_key = (Text){0};
    if (line->in_array && *at != ',' && *at != ']')
        return fail(line, at, "expected ',' or ']'");
    if (line->in_array) {
        line->in_array = *at == ',';
        at = iso_json_skip_space(at + 1);
    }
    if (line->as_flink && line->objects && !line->in_array)
        return false;
    while (!line->in_array && *at == '[') {
        at = iso_json_skip_space(at + 1);
        line->in_array = *at != ']';
        if (line->as_flink && !line->in_array)
            return false;
        at = line->in_array ? at : iso_json_skip_space(at + 1);
    }
    line->at = at;
    if (*at == '{') {
        line->objects++;
        return true;
    }
    if (line->in_array)
        return fail(line, at, "expected a JSON object; an array must hold only objects, which become rows");
    if (*at == '\n')
        return false;
    return fail(line, at,
                line->objects
                    ? "more text follows the object; put each object on a line of its own"
                    : "expected a JSON object; the input is JSON Lines, with one object on each line");
}

bool iso_json_parse(JsonLine *line)
{
    line->values.count = 0;
    line->at = parse_value(line, line->at, (Text){0}, 0);
    return line->at;
}

void iso_json_describe(const JsonLine *line, Buffer *message)
{
    iso_buffer_printf(message, "malformed JSON at column %td", line->problem_at - line->start + 1);
    if (line->problem_key.bytes)
        iso_buffer_printf(message, ", in field \"%.*s\"", QUOTED(line->problem_key));
    iso_buffer_printf(message, ": %s", line->problem);
}

Text iso_json_plain(Text written, Arena *arena)
{
    if (!memchr(written.bytes, '\\', written.length))
        return written;
    char *plain = iso_arena_alloc(arena, written.length);
    return (Text){plain, iso_json_unescape(written, plain)};
}

const JsonValue *iso_json_member(const JsonValue *object, const char *key, Arena *arena)
{
    const JsonValue *found = NULL;
    size_t length = strlen(key);
    if (!object || object->kind != JSON_OBJECT)
        return NULL;
    FOR_EACH_MEMBER (member, object) {
        Text name = iso_json_plain(member->key, arena);
        if (name.length == length && memcmp(name.bytes, key, length) == 0)
            found = member;
    }
    return found;
}
