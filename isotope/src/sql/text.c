/* Puts the parameters' values into a script, and remembers where each byte was written. */
#include "sql/text.h"

#include "base/buffer.h"
#include "common/suggest.h"
#include "value/escape.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NAME_BYTES "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
#define MARK_EVERY 64

typedef struct {
    int line, column;
} Place;

/* The bytes from `start` up to `end` of the result stand for those from `from` up to `to` of the text. */
typedef struct {
    size_t start, end, from, to;
} Replacement;

typedef struct {
    Locator base;
    const char *path, *text;
    Place *marks; /* of every MARK_EVERY bytes */
    ISO_LIST(Replacement) replacements;
} ScriptText;

static Place advance(Place place, const char *at, size_t bytes)
{
    for (; bytes--; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n'))
            place = (Place){place.line + 1, 1};
        else
            place.column += (*at & 0xc0) != 0x80;
    }
    return place;
}

static const char *name_offset(const ScriptText *script, size_t offset)
{
    size_t past = offset % MARK_EVERY;
    Place place = advance(script->marks[offset / MARK_EVERY], script->text + offset - past, past);

    return iso_format("%s:%d:%d", script->path, place.line, place.column);
}

static const char *name_position(const Locator *locator, int position)
{
    const ScriptText *script = (const ScriptText *)locator;
    size_t offset = (size_t)position - 1, before = 0;

    for (size_t end = script->replacements.count; before < end;) {
        size_t middle = (before + end) / 2;

        if (script->replacements.items[middle].start <= offset)
            before = middle + 1;
        else
            end = middle;
    }

    Replacement last = before ? script->replacements.items[before - 1] : (Replacement){0};
    return name_offset(script, offset < last.end ? last.from : last.to + offset - last.end);
}

static void check_size(const char *path, size_t bytes)
{
    if (bytes > SCRIPT_MAX_BYTES)
        iso_raise(ISO_ERROR_PLAN, "%s: the script is larger than %d MiB", path, SCRIPT_MAX_BYTES >> 20);
}

static ScriptText *open_text(const char *path, Text text)
{
    ScriptText *script = ISO_NEW(ScriptText);
    size_t skipped = text.length >= 3 && memcmp(text.bytes, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;

    check_size(path, text.length);
    text = text.length ? (Text){text.bytes + skipped, text.length - skipped} : (Text){"", 0};

    size_t valid = strnlen(text.bytes, iso_utf8_valid_prefix(text));
    *script = (ScriptText){{name_position},
                           iso_format("%s", path),
                           iso_format("%.*s", (int)valid, text.bytes),
                           .marks = ISO_NEW_ARRAY(Place, valid / MARK_EVERY + 1)};
    script->marks[0] = (Place){1, 1};
    for (size_t m = 0; m < valid / MARK_EVERY; m++)
        script->marks[m + 1] = advance(script->marks[m], script->text + m * MARK_EVERY, MARK_EVERY);
    if (valid < text.length)
        iso_raise(ISO_ERROR_PLAN, "%s: the script is not UTF-8 text; save it as that",
                  name_offset(script, valid));
    return script;
}

/* Of two values for one name, the later counts. */
static const char *use_param(const ScriptText *script, size_t offset, const char *name,
                             const ScriptParams *params, LogicalPlan *plan)
{
    Suggestion suggestion = {.typed = name};

    for (size_t i = 0; i < plan->params.count; i++)
        if (strcmp(plan->params.items[i].name, name) == 0)
            return plan->params.items[i].value;
    for (size_t i = params->count; i-- > 0;) {
        common_suggest_offer(&suggestion, params->items[i].name);
        if (strcmp(params->items[i].name, name) != 0)
            continue;

        const char *value = iso_format("%s", params->items[i].value);
        if (iso_utf8_valid_prefix((Text){value, strlen(value)}) < strlen(value))
            iso_raise(ISO_ERROR_PLAN, "%s: the value of ${%s} is not UTF-8 text", name_offset(script, offset),
                      name);
        ISO_APPEND(plan->params, (IsoParam){name, value});
        return value;
    }
    iso_raise(ISO_ERROR_PLAN, "%s: ${%s} has no value; give one with --set %s=VALUE%s",
              name_offset(script, offset), name, name,
              suggestion.best ? iso_format(" (there is one for \"%s\")", suggestion.best) : "");
}

/* How many bytes a comment that starts here takes. A hint is none. */
static size_t comment_length(const char *at)
{
    if (strncmp(at, "--", 2) == 0 || strncmp(at, "//", 2) == 0)
        return strcspn(at, "\r\n");
    if (strncmp(at, "/*", 2) != 0 || at[2] == '+')
        return 0;

    const char *end = strstr(at + 2, "*/");
    return end ? (size_t)(end + 2 - at) : strlen(at);
}

static const char *apply_params(ScriptText *script, const ScriptParams *params, LogicalPlan *plan)
{
    Buffer out = {0};
    char quote = 0;

    for (const char *at = script->text; *at;) {
        size_t offset = at - script->text, name = strncmp(at, "${", 2) == 0 ? strspn(at + 2, NAME_BYTES) : 0;

        if (!name || at[2 + name] != '}') {
            size_t comment = quote ? 0 : comment_length(at), length = comment ? comment : 1;

            if (quote ? *at == quote : *at == '\'' || *at == '`')
                quote = (char)(quote ? 0 : *at);
            iso_buffer_append(&out, at, length);
            at += length;
            continue;
        }

        size_t start = out.length;
        for (const char *value =
                 use_param(script, offset, iso_format("%.*s", (int)name, at + 2), params, plan);
             *value; value++)
            iso_buffer_append(&out, (char[]){*value, *value}, 1 + (*value == quote));
        at += name + 3;
        ISO_APPEND(script->replacements, (Replacement){start, out.length, offset, at - script->text});
        check_size(script->path, out.length);
    }
    iso_buffer_append(&out, "", 1);
    return out.bytes;
}

const Token *iso_script_lex(const char *path, Text text, const ScriptParams *params, LogicalPlan *plan)
{
    ScriptText *script = open_text(path, text);

    plan->script = params ? apply_params(script, params, plan) : script->text;
    return iso_lex(plan->script, &script->base);
}
