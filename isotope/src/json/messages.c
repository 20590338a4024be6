/* Puts each message on one line. */
#include "json/messages.h"

static char *join_message(char *out, const char *at, const char *end, bool as_flink)
{
    bool in_string = false, escaped = false;

    for (; at < end; at++) {
        if (*at != '\n')
            *out++ = *at;
        else
            out = stpcpy(out, as_flink && in_string && !escaped ? "\\n" : "\t");
        in_string ^= *at == '"' && !escaped;
        escaped = *at == '\\' && !escaped;
    }
    return stpcpy(out, "\n");
}

Text iso_json_join_lines(Records records, bool as_flink, Buffer *room)
{
    char *start = iso_buffer_reserve(room, 2 * (records.bytes.length + RECORD_PADDING)) + RECORD_PADDING;
    char *out = start;
    const char *at = records.bytes.bytes;

    for (size_t i = 0; i < records.message_count; i++) {
        const char *end = records.bytes.bytes + records.messages[i].end;

        out = join_message(out, at, end, as_flink);
        at = end + 1;
    }
    memset(start - RECORD_PADDING, 0, RECORD_PADDING);
    memset(out, 0, RECORD_PADDING);
    return (Text){start, out - start};
}
