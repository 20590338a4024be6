/* Reads and spells the names of partition folders, such as day=2024-03-01, as Hive and Flink do. */
#include <ctype.h>
#include <stdlib.h>

#include "io/filesystem.h"
#include "io/java_text.h"
#include "value/timestamp.h"

#define ESCAPED "\"#%'*/:=?\\\x7f{}[]^"

static Text unescape(const char *name, size_t length)
{
    char *plain = iso_alloc(length + 1), *out = plain;

    for (const char *at = name, *end = name + length; at < end; at++) {
        if (*at == '%' && end - at > 2 && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *out++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    return (Text){plain, out - plain};
}

/* A folder spells a timestamp in a way that CAST does not read. */
Type iso_partition_supply(Type type)
{
    return iso_type_is_timestamp(type) ? type : TYPE_OF(STRING);
}

static Value parse_value(Type type, Text text, const char *path)
{
    Moment moment;

    if (!iso_type_is_timestamp(type))
        return (Value){.cell.text = text};
    if (!iso_moment_parse(text, &moment))
        iso_raise(ISO_ERROR_DATA, "%s: the partition '%s' is no timestamp", path, text.bytes);
    return (Value){.cell = iso_moment_cell(type, moment)};
}

Value iso_partition_value(const FilesystemSettings *settings, const char *path, int key)
{
    const char *name = settings->partition_keys.items[key].name;

    for (const char *at = path + strlen(settings->path), *end; (end = strchr(at, '/')); at = end + 1) {
        const char *equals = memchr(at, '=', end - at);
        if (!equals)
            continue;

        Text found = unescape(at, equals - at);
        bool same = strcmp(found.bytes, name) == 0;
        iso_free((void *)found.bytes);
        if (!same)
            continue;

        Text value = unescape(equals + 1, end - equals - 1);
        return strcmp(value.bytes, settings->default_partition) == 0
                   ? NULL_VALUE
                   : parse_value(settings->partition_keys.items[key].type, value, path);
    }
    iso_raise(ISO_ERROR_DATA,
              "%s is in no folder that starts with %s=, though the table is partitioned by that", path, name);
}

static void add_value(const FilesystemSettings *settings, const Value *values, size_t key, Buffer *out)
{
    size_t start = out->length;

    if (!values[key].null)
        iso_java_text(out, settings->partition_keys.items[key].type, values[key]);
    if (out->length == start)
        iso_buffer_printf(out, "%s", settings->default_partition);
}

static void escape_from(Buffer *out, size_t start)
{
    for (size_t at = start; at < out->length; at++) {
        uint8_t byte = out->bytes[at];
        if (byte >= ' ' && !strchr(ESCAPED, byte))
            continue;

        iso_buffer_reserve(out, 2);
        memmove(out->bytes + at + 3, out->bytes + at + 1, out->length - at - 1);
        out->length += 2;
        out->bytes[at++] = '%';
        out->bytes[at++] = "0123456789ABCDEF"[byte >> 4];
        out->bytes[at] = "0123456789ABCDEF"[byte & 15];
    }
}

void iso_partition_folder(const FilesystemSettings *settings, const Value *values, Buffer *out)
{
    for (size_t k = 0; k < settings->partition_keys.count; k++) {
        const char *name = settings->partition_keys.items[k].name;

        iso_buffer_append(out, "/", 1);
        iso_buffer_append(out, name, strlen(name));
        escape_from(out, out->length - strlen(name));
        iso_buffer_append(out, "=", 1);

        size_t start = out->length;
        add_value(settings, values, k, out);
        escape_from(out, start);
    }
}

/* The longest key that follows a $ here, or -1. */
static int key_at(const FilesystemSettings *settings, const char *at)
{
    size_t longest = 0;
    int found = -1;

    for (int k = 0; *at == '$' && k < (int)settings->partition_keys.count; k++) {
        const char *name = settings->partition_keys.items[k].name;

        if (strlen(name) > longest && strncmp(at + 1, name, strlen(name)) == 0) {
            longest = strlen(name);
            found = k;
        }
    }
    return found;
}

int64_t iso_partition_time(const FilesystemSettings *settings, const Value *values)
{
    Buffer text = {0};
    int64_t local;

    if (!settings->time_pattern)
        add_value(settings, values, 0, &text);
    for (const char *at = settings->time_pattern; at && *at; at++) {
        int key = key_at(settings, at);

        if (key < 0)
            iso_buffer_append(&text, at, 1);
        else
            add_value(settings, values, key, &text);
        at += key < 0 ? 0 : strlen(settings->partition_keys.items[key].name);
    }
    if (!iso_timestamp_parse((Text){text.bytes, text.length}, &local))
        iso_raise(ISO_ERROR_DATA,
                  "a partition of %s has the time '%.*s', which is no timestamp; see "
                  "'partition.time-extractor.timestamp-pattern'",
                  settings->path, (int)text.length, text.length ? text.bytes : "");
    iso_free(text.bytes);
    return local - (settings->zone ? iso_zone_offset_of_local(settings->zone, local) : 0);
}
