/* Reads and spells the names of partition folders, such as day=2024-03-01, as Hive and Flink do. */
#include <ctype.h>
#include <stdlib.h>

#include "io/filesystem.h"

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

Value iso_partition_value(const FilesystemSettings *settings, const char *path, int key)
{
    const char *name = settings->partition_keys.items[key];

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
        return strcmp(value.bytes, settings->default_partition) == 0 ? NULL_VALUE
                                                                     : (Value){.cell.text = value};
    }
    iso_raise(ISO_ERROR_DATA,
              "%s is in no folder that starts with %s=, though the table is partitioned by that", path, name);
}
