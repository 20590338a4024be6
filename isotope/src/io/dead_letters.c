/* Spells dead letters. */
#include "io/dead_letters.h"

#include "value/base64.h"
#include "value/escape.h"

static void append_text(Buffer *out, const char *before, Text text)
{
    Arena arena = {0};

    iso_buffer_printf(out, "%s%s", before, text.bytes ? "" : "null");
    if (!text.bytes)
        return;
    text = iso_utf8_repair(text, &arena);

    const char *end = iso_json_quote(iso_buffer_reserve(out, JSON_QUOTED_MAX(text.length)), text, false);

    out->length = end - out->bytes;
    iso_arena_release(&arena);
}

static void append_string(Buffer *out, const char *before, const char *string)
{
    append_text(out, before, (Text){string, string ? strlen(string) : 0});
}

/* A JSON string cannot hold broken UTF-8, so such a record is there a second time. */
static void append_record(Buffer *out, Text record)
{
    append_text(out, "", record);
    if (!record.bytes || iso_utf8_valid_prefix(record) == record.length)
        return;
    iso_buffer_printf(out, ",\"record_base64\":\"");

    const char *end = iso_base64_write(iso_buffer_reserve(out, BASE64_MAX(record.length)), record);

    out->length = end - out->bytes;
    iso_buffer_printf(out, "\"");
}

void iso_dead_letter_append(Buffer *out, DeadLetter letter)
{
    append_string(out, "{\"source\":", letter.source);
    append_string(out, ",\"position\":", letter.position);
    append_string(out, ",\"reason\":", letter.reason);
    iso_buffer_printf(out, ",\"record\":");
    if (letter.position)
        append_record(out, letter.record);
    else
        iso_buffer_append(out, letter.record.bytes, letter.record.length);
    iso_buffer_printf(out, "}\n");
}
