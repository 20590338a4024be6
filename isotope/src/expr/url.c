/* The functions of URLs, by the rules of Java's URL, URLEncoder and URLDecoder. */
#include <arpa/inet.h>
#include <stdio.h>
#include <sys/param.h>

#include "expr/draft.h"
#include "value/escape.h"

enum {
    PROTOCOL,
    AUTHORITY,
    USERINFO,
    HOST,
    URL_FILE,
    PATH,
    QUERY,
    REF,
    PART_COUNT
};

static const char *const part_names[] = {"PROTOCOL", "AUTHORITY", "USERINFO", "HOST",
                                         "FILE",     "PATH",      "QUERY",    "REF"};

static Value some(Text text)
{
    return (Value){.cell.text = text};
}

/* Cuts the text short at the first `mark`, and returns what followed it. */
static Value cut_at(Text *text, char mark)
{
    size_t at = text_find(*text, (Text){&mark, 1}, 0);

    if (at == SIZE_MAX)
        return NULL_VALUE;

    Text rest = text_between(*text, at + 1, text->length);
    *text = text_between(*text, 0, at);
    return some(rest);
}

static bool is_port(Text text)
{
    int64_t port;

    if (!text.length || text_equal(text, TEXT_OF("-1")))
        return true;
    text_skip(&text, '+');
    return text_read_digits(&text, SIZE_MAX, &port) && !text.length && port <= INT32_MAX;
}

static bool is_ipv6(Text text)
{
    char copy[INET6_ADDRSTRLEN] = {0};

    cut_at(&text, '%');
    if (text.length >= sizeof copy)
        return false;
    text_put(copy, text);
    return inet_pton(AF_INET6, copy, &(struct in6_addr){0}) == 1;
}

static bool is_host_name(Text text)
{
    for (size_t at = 0; at < text.length; at++)
        if ((unsigned char)text.bytes[at] < ' ' || strchr("[\\]\x7f", text.bytes[at]))
            return false;
    return true;
}

static bool parse_authority(Text host, Value *parts)
{
    Text before = host;
    Value after = cut_at(&before, '@');

    parts[AUTHORITY] = some(host);
    if (!after.null) {
        host = after.cell.text;
        if (text_find(host, TEXT_OF("@"), 0) != SIZE_MAX)
            return true;
        parts[USERINFO] = some(before);
    }

    Text address = host;
    if (text_skip(&address, '[')) {
        Value port = cut_at(&address, ']');

        parts[HOST] = some(text_between(host, 0, host.length - port.cell.text.length));
        return !port.null && is_ipv6(address) &&
               (!port.cell.text.length || (text_skip(&port.cell.text, ':') && is_port(port.cell.text)));
    }

    Text port = cut_at(&host, ':').cell.text;
    parts[HOST] = some(host);
    return is_port(port) && is_host_name(host);
}

/* Java knows no URL of another protocol. */
static Value parse_protocol(Text *text)
{
    static const char *const protocols[] = {"http:", "https:", "ftp:", "file:", "mailto:"};

    text_skip_word(text, TEXT_OF("url:"), true);
    for (size_t i = 0; i < ISO_LENGTH(protocols); i++)
        if (text_skip_word(text, TEXT_OF(protocols[i]), true))
            return some((Text){protocols[i], strlen(protocols[i]) - 1});
    return NULL_VALUE;
}

static bool parse_url(Text text, Value *parts)
{
    text = text_strip(text, 0);
    parts[PROTOCOL] = parse_protocol(&text);
    parts[AUTHORITY] = parts[USERINFO] = NULL_VALUE;
    parts[HOST] = some((Text){0});
    parts[REF] = cut_at(&text, '#');

    Text path = text;
    parts[QUERY] = cut_at(&path, '?');
    if (text_find(path, TEXT_OF("////"), 0) != 0 && text_skip_word(&path, TEXT_OF("//"), false)) {
        size_t length = MIN(text_find(path, TEXT_OF("/"), 0), path.length);

        if (!parse_authority(text_between(path, 0, length), parts))
            return false;
        path = text_between(path, length, path.length);
        text = text_between(text, strlen("//") + length, text.length);
    }
    parts[PATH] = some(path);
    parts[URL_FILE] = some(text);
    return !parts[PROTOCOL].null;
}

static Value find_parameter(Value query, Text key)
{
    while (!query.null) {
        Text pair = query.cell.text;

        query = cut_at(&pair, '&');
        if ((!key.length || text_skip_word(&pair, key, false)) && text_skip(&pair, '='))
            return some(pair);
    }
    return NULL_VALUE;
}

static bool url_part(const Call *call, const Cell *args, Cell *result)
{
    Value parts[PART_COUNT];
    int part = 0;

    while (part < PART_COUNT && !text_equal(args[1].text, TEXT_OF(part_names[part])))
        part++;
    if (part == PART_COUNT || !parse_url(args[0].text, parts))
        return false;
    if (call->expr->arg_count > 2)
        parts[part] = part == QUERY ? find_parameter(parts[QUERY], args[2].text) : NULL_VALUE;
    *result = parts[part].cell;
    return !parts[part].null;
}

static bool url_encode(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text;
    char *out = iso_call_start_text(call, strlen("%00") * text.length + 1, result);

    if (!out)
        return false;
    for (size_t at = 0; at < text.length; at++) {
        char c = text.bytes[at];

        if (text_is_alphanumeric(c) || (c && strchr(" .-*_", c)))
            *out++ = c == ' ' ? '+' : c;
        else
            out += sprintf(out, "%%%02X", (unsigned char)c);
    }
    result->text.length = (size_t)(out - result->text.bytes);
    return true;
}

static bool url_decode(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text;
    Draft out = {.arena = call->arena};

    for (size_t at = 0; at < text.length; at++) {
        int byte = text.bytes[at] == '+' ? ' ' : (unsigned char)text.bytes[at];

        if (byte == '%') {
            if (text.length - at < strlen("%00") || (byte = text_hex_byte(text.bytes + at + 1)) < 0)
                return false;
            at += 2;
        }
        iso_draft_char(&out, (char)byte);
    }
    result->text = iso_utf8_repair(iso_draft_text(&out), call->arena);
    return true;
}

const Function iso_url_functions[] = {
    {"PARSE_URL", "ss|s", TYPE_STRING, .scalar = url_part},
    {"URL_ENCODE", "s", TYPE_STRING, .scalar = url_encode},
    {"URL_DECODE", "s", TYPE_STRING, .scalar = url_decode},
    {0},
};
