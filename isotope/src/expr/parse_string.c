/* Parses the literals of text and bytes: 'a', X'61', U&'\0061' and E'\x61'. */
#include <string.h>

#include "base/buffer.h"
#include "expr/characters.h"
#include "expr/parser.h"

static _Noreturn void refuse(const Token *token, const char *problem)
{
    iso_raise(ISO_ERROR_PLAN, "the literal%s %s", iso_token_at(token), problem);
}

/* Reads up to `most` digits, and returns how many. */
static int read_code(const char **at, uint32_t base, int most, uint32_t *code)
{
    int count = 0;

    for (*code = 0; count < most; count++, ++*at) {
        char c = **at, letter = (char)(c | 0x20);
        uint32_t digit = c >= '0' && c <= '9'             ? c - '0'
                         : letter >= 'a' && letter <= 'f' ? letter - 'a' + 10
                                                          : 16;

        if (digit >= base)
            break;
        *code = *code * base + digit;
    }
    return count;
}

static Text decode_hex(const Token *token, const char *at)
{
    Buffer out = {0};

    for (uint32_t code; *at; iso_buffer_append(&out, &(uint8_t){(uint8_t)code}, 1))
        if (read_code(&at, 16, 2, &code) != 2)
            refuse(token, "must have two hexadecimal digits for each byte");
    return (Text){out.bytes, out.length};
}

/* These read what follows the escape character. */
static bool read_unicode_escape(const char **at, uint32_t *code)
{
    int digits = **at == '+' ? 6 : 4;

    *at += **at == '+';
    return read_code(at, 16, digits, code) == digits;
}

static bool read_c_escape(const char **at, uint32_t *code)
{
    static const char letters[] = "bfnrt", controls[] = "\b\f\n\r\t";

    if (!**at || read_code(at, 8, 3, code))
        return **at || (*at)[-1] != '\\';

    char letter = *(*at)++;
    const char *known = strchr(letters, letter);
    if (letter == 'u' || letter == 'U')
        return read_code(at, 16, letter == 'u' ? 4 : 8, code) == (letter == 'u' ? 4 : 8);
    if (letter != 'x' || !read_code(at, 16, 2, code))
        *code = (unsigned char)(known ? controls[known - letters] : letter);
    return !(letter & 0x80);
}

static void append_character(Buffer *out, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

    for (int i = more; i >= 0; i--)
        iso_buffer_append(
            out,
            &(uint8_t){(uint8_t)(i == more ? leads[more] | code >> 6 * i : 0x80 | (code >> 6 * i & 0x3f))},
            1);
}

static Text unescape(const Token *token, const char *at, char escape, bool (*read)(const char **, uint32_t *))
{
    Buffer out = {0};

    while (*at) {
        uint32_t code, low;

        if (*at != escape || at[1] == escape) {
            iso_buffer_append(&out, at, 1);
            at += *at == escape ? 2 : 1;
            continue;
        }
        at++;

        bool valid = read(&at, &code);
        if (valid && code >> 10 == 0xd800 >> 10) { /* the first of a pair of surrogates */
            valid = *at++ == escape && read(&at, &low) && low >> 10 == 0xdc00 >> 10;
            code = valid ? 0x10000 + ((code & 0x3ff) << 10 | (low & 0x3ff)) : 0;
        }
        if (!valid || code > 0x10ffff || code >> 10 == 0xdc00 >> 10)
            refuse(token, "has an escape that is no character");
        append_character(&out, code);
    }
    iso_buffer_printf(&out, "%s", "");
    return (Text){out.bytes, out.length};
}

/* In a script, a literal may go on in another pair of quotes. */
static const char *parse_pieces(Parser *parser)
{
    Buffer out = {0};

    do
        iso_buffer_printf(&out, "%s", parser->token++->text);
    while (parser->script && parser->token->kind == TOKEN_STRING);
    return out.bytes;
}

static char parse_escape_character(Parser *parser)
{
    if (!iso_parser_accept(parser, "UESCAPE"))
        return '\\';
    if (parser->token->kind != TOKEN_STRING || strlen(parser->token->text) != 1)
        iso_parser_fail(parser, "one character in quotes");
    return *parser->token++->text;
}

Syntax *iso_parser_string(Parser *parser)
{
    static const char *const prefixes[] = {"X", "U&", "E", "N", "_UTF8", "_UTF16"};
    const Token *token = parser->token;
    size_t prefix = 0;

    if (token->kind == TOKEN_STRING)
        return iso_syntax_text(parse_pieces(parser));
    if (token->kind != TOKEN_WORD || token[1].kind != TOKEN_STRING ||
        token[1].position != token->position + (int)strlen(token->text))
        return NULL;
    while (!iso_parser_accept(parser, prefixes[prefix]))
        if (++prefix == ISO_LENGTH(prefixes))
            return NULL;

    const char *written = parse_pieces(parser);
    if (iso_parser_sees(token, "X"))
        return iso_syntax_literal(TYPE_OF(BYTES), (Value){.cell.text = decode_hex(token, written)});

    Text text = iso_parser_sees(token, "U&")
                    ? unescape(token, written, parse_escape_character(parser), read_unicode_escape)
                : iso_parser_sees(token, "E") ? unescape(token, written, '\\', read_c_escape)
                                              : TEXT_OF(written);
    return iso_syntax_literal(TYPE_OF(STRING), (Value){.cell.text = text});
}
