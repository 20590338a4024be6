/* Splits CSV as Flink's parser does: a quote opens a cell only as its first character, and a line feed, a
 * carriage return or both end a record. */
#include "csv/split.h"

#include "value/escape.h"

static bool is_line_break(char c)
{
    return c == '\n' || c == '\r';
}

bool iso_csv_find_record(CsvSplitter *splitter)
{
    const char *at = splitter->at, *end = splitter->end;

    for (bool in_comment = false; at < end; at++) {
        at += in_comment ? 0 : iso_byte_order_mark((Text){at, end - at});
        in_comment = (in_comment || *at == '#') && !is_line_break(*at);
        if (!splitter->format->has_comments || !(in_comment || *at == ' ' || is_line_break(*at)))
            break;
    }
    *splitter = (CsvSplitter){splitter->format, at, end, .in_record = at < end};
    return splitter->in_record;
}

/* True if a cell ends at `at`, and then moves past its delimiter or line break. */
static bool end_cell(CsvSplitter *splitter, const char *at)
{
    Text delimiter = splitter->format->delimiter;

    if (is_line_break(*at)) {
        splitter->in_record = false;
        splitter->at = at + 1 + (at[0] == '\r' && at[1] == '\n');
        return true;
    }
    if (*at != *delimiter.bytes ||
        (delimiter.length > 1 && strncmp(at, delimiter.bytes, delimiter.length) != 0))
        return false;
    splitter->at = at + delimiter.length;
    return true;
}

static CsvCell cut_short(CsvSplitter *splitter, const char *problem)
{
    *splitter =
        (CsvSplitter){splitter->format, splitter->end, splitter->end, .cut_short = true, .problem = problem};
    return (CsvCell){.written.bytes = splitter->end};
}

static CsvCell read_bare_cell(CsvSplitter *splitter)
{
    const CsvFormat *format = splitter->format;
    CsvCell cell = {.written.bytes = splitter->at};

    for (const char *at = splitter->at; at < splitter->end; at++) {
        while (!format->stops[(uint8_t)*at])
            at++;
        if (end_cell(splitter, at)) {
            cell.written.length = at - cell.written.bytes;
            return cell;
        }
        if ((uint8_t)*at == format->escape) {
            cell.has_escapes = true;
            at++;
        }
    }
    return cut_short(splitter, "it ends with an escape character");
}

static CsvCell read_quoted_cell(CsvSplitter *splitter)
{
    int quote = splitter->format->quote, escape = splitter->format->escape;
    const char *at = splitter->at + 1;
    CsvCell cell = {.written.bytes = at, .quoted = true};

    for (; at < splitter->end && ((uint8_t)at[0] != quote || (uint8_t)at[1] == quote); at++) {
        if ((uint8_t)*at == quote || (uint8_t)*at == escape) {
            cell.has_escapes = true;
            at++;
        }
    }
    if (at >= splitter->end)
        return cut_short(splitter, "its opening quote is never closed");
    cell.written.length = at - cell.written.bytes;
    while (!end_cell(splitter, ++at)) {
        if ((uint8_t)*at > ' ') {
            splitter->problem = "text follows its closing quote; a quote within quotes must be doubled";
            splitter->at = at + 1;
            break;
        }
    }
    return cell;
}

CsvCell iso_csv_next_cell(CsvSplitter *splitter)
{
    return (uint8_t)*splitter->at == splitter->format->quote ? read_quoted_cell(splitter)
                                                             : read_bare_cell(splitter);
}

static char unescape(char c)
{
    switch (c) {
    case '0':
        return '\0';
    case 'n':
        return '\n';
    case 'r':
        return '\r';
    case 't':
        return '\t';
    default:
        return c;
    }
}

Text iso_csv_cell_text(const CsvFormat *format, CsvCell cell, Arena *arena)
{
    if (!cell.has_escapes)
        return cell.written;

    char *plain = iso_arena_alloc(arena, cell.written.length), *out = plain;
    for (const char *at = cell.written.bytes, *end = at + cell.written.length; at < end; at++) {
        if (cell.quoted && (uint8_t)*at == format->quote)
            *out++ = *++at;
        else if ((uint8_t)*at == format->escape)
            *out++ = unescape(*++at);
        else
            *out++ = *at;
    }
    return (Text){plain, out - plain};
}

static bool contains(Text text, int character)
{
    return character != NO_CHARACTER && memchr(text.bytes, character, text.length);
}

size_t iso_csv_frame(const void *context, Text bytes)
{
    const CsvFormat *format = context;
    const char *last = memrchr(bytes.bytes, '\n', bytes.length), *whole = bytes.bytes;

    bytes.length = last ? last + 1 - bytes.bytes : 0;
    if (!contains(bytes, format->quote) && !contains(bytes, format->escape))
        return bytes.length;
    for (CsvSplitter splitter = {format, bytes.bytes, .end = last + 1}; iso_csv_find_record(&splitter);) {
        whole = splitter.at > whole && splitter.at[-1] == '\n' ? splitter.at : whole;
        while (splitter.in_record)
            iso_csv_next_cell(&splitter);
        if (splitter.cut_short)
            return whole - bytes.bytes;
        whole = splitter.at[-1] == '\n' ? splitter.at : whole;
    }
    return bytes.length;
}
