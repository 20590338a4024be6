/* Bytes as text and back: Base64, hexadecimal, character sets, and digests. */
#include <errno.h>
#include <iconv.h>
#include <openssl/evp.h>
#include <stdlib.h>

#include "expr/draft.h"
#include "value/base64.h"
#include "value/escape.h"
#include "value/map.h"

#define LONGEST_CHARSET 32
#define MOST_GROWTH 4 /* bytes for each byte, from one character set to another */

static Expr *bind_text_or_bytes(Expr *call)
{
    TypeKind kind = call->args[0]->type.kind;

    if (kind != TYPE_STRING && kind != TYPE_BYTES && kind != TYPE_NULL)
        iso_raise_argument_types(call);
    return call;
}

static bool to_base64(const Call *call, const Cell *args, Cell *result)
{
    char *out = iso_call_start_text(call, BASE64_MAX(args[0].text.length), result);

    if (out)
        result->text.length = (size_t)(iso_base64_write(out, args[0].text) - out);
    return out;
}

/* Java needs no padding, but takes no white space, and nothing after the padding. */
static bool from_base64(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text;
    size_t padding = text_find(text, TEXT_OF("="), 0);
    Draft padded = {.arena = call->arena};
    bool valid = padding == SIZE_MAX || padding + 2 >= text.length;

    for (size_t at = 0; at < text.length; at++)
        valid &= (unsigned char)text.bytes[at] > ' ';
    iso_draft_put(&padded, text);
    while (padding == SIZE_MAX && padded.length % 4)
        iso_draft_char(&padded, '=');
    if (!valid || !iso_base64_parse(iso_draft_text(&padded), call->arena, &result->text))
        return iso_call_fail(call, call->row, "the argument of FROM_BASE64 is not Base64");
    if (call->expr->type.kind == TYPE_STRING)
        result->text = iso_utf8_repair(result->text, call->arena);
    return true;
}

static bool return_hex(const Call *call, Text bytes, const char *digits, Cell *result)
{
    char *out = iso_call_start_text(call, 2 * bytes.length, result);

    for (size_t i = 0; out && i < bytes.length; i++) {
        out[2 * i] = digits[(unsigned char)bytes.bytes[i] >> 4];
        out[2 * i + 1] = digits[bytes.bytes[i] & 0xf];
    }
    return out;
}

/* The variant counts the bits of a digit. A negative number has all 64. */
static bool to_digits(const Call *call, const Cell *args, Cell *result)
{
    static const char digits[] = "0123456789ABCDEF";
    const size_t most = 64;

    if (iso_type_has_text(iso_call_type(call, 0)))
        return return_hex(call, args[0].text, digits, result);

    char *end = (char *)iso_arena_alloc(call->arena, most) + most, *at = end;
    for (uint64_t rest = (uint64_t)args[0].integer; rest || at == end; rest >>= call->expr->variant)
        *--at = digits[rest % (1U << call->expr->variant)];
    result->text = (Text){at, (size_t)(end - at)};
    return true;
}

static Expr *bind_hex(Expr *call)
{
    return iso_type_is_integer(call->args[0]->type) ? call : bind_text_or_bytes(call);
}

/* An odd first digit becomes a zero byte, whichever it is. */
static bool from_hex(const Call *call, const Cell *args, Cell *result)
{
    Text text = args[0].text;
    size_t odd = text.length % 2;
    char *out = iso_call_start_text(call, text.length / 2 + odd, result);

    if (!out || (odd && !json_is_hex(text.bytes[0])))
        return false;
    if (odd)
        *out++ = 0;
    for (size_t at = odd; at < text.length; at += 2) {
        int byte = text_hex_byte(text.bytes + at);

        if (byte < 0)
            return false;
        *out++ = (char)byte;
    }
    return true;
}

/* Java's UTF-16 is big-endian unless a mark says otherwise, and it writes the mark. */
static iconv_t open_charset(Text name, bool encoding, Text *text, Draft *out)
{
    char charset[LONGEST_CHARSET] = {0};

    if (name.length < sizeof charset && text_find(name, TEXT_OF("/"), 0) == SIZE_MAX)
        text_put(charset, name);
    if (strcasecmp(charset, "UTF-16") == 0 || strcasecmp(charset, "UTF16") == 0) {
        bool little = !encoding && text_skip_word(text, TEXT_OF("\xff\xfe"), false);

        if (encoding && text->length)
            iso_draft_put(out, TEXT_OF("\xfe\xff"));
        else if (!little)
            text_skip_word(text, TEXT_OF("\xfe\xff"), false);
        strcpy(charset, little ? "UTF-16LE" : "UTF-16BE");
    }

    const char *other = *charset ? charset : "no name"; /* an empty one would mean the locale's */
    iconv_t converter = encoding ? iconv_open(other, "UTF-8") : iconv_open("UTF-8", other);
    return (intptr_t)converter == -1 ? NULL : converter;
}

/* What does not convert becomes ? in bytes, and U+FFFD in text. */
static bool convert(const Call *call, const Cell *args, Cell *result)
{
    bool encoding = call->expr->type.kind == TYPE_BYTES;
    Text text = args[0].text, name = args[1].text;
    Draft out = {.arena = call->arena};

    if (text_skip_word(&name, TEXT_OF("UTF-8"), true) && !name.length) {
        result->text = iso_utf8_repair(text, call->arena);
        return true;
    }
    name = args[1].text;
    iso_draft_reserve(&out, MOST_GROWTH * (text.length + 1));

    iconv_t converter = open_charset(name, encoding, &text, &out);
    if (!converter)
        return iso_call_fail(call, call->row, "%s knows no such character set", call->expr->name);

    char *in = (char *)text.bytes, *end = out.bytes + out.length;
    size_t room = out.capacity - out.length, unit = text_skip_word(&name, TEXT_OF("UTF-16"), true) ? 2 : 1;
    while (text.length && iconv(converter, &in, &text.length, &end, &room) == SIZE_MAX && errno != E2BIG) {
        size_t broken = errno == EINVAL ? text.length
                        : encoding      ? text_next((Text){in, text.length}, 0)
                                        : unit;

        end = text_put(end, TEXT_OF(encoding ? "?" : "\xef\xbf\xbd"));
        room = (size_t)(out.bytes + out.capacity - end);
        in += broken;
        text.length -= broken;
    }
    iconv_close(converter);
    return iso_call_return_text(call, (Text){out.bytes, (size_t)(end - out.bytes)}, result);
}

static Expr *bind_convert(Expr *call)
{
    const Expr *name = call->args[1];

    if (name->kind == EXPR_CONSTANT && !name->value.null) {
        iconv_t converter = open_charset(name->value.cell.text, false, &(Text){0}, NULL);

        if (!converter)
            iso_raise(ISO_ERROR_PLAN, "%s knows no character set \"%.*s\"", call->name,
                      (int)name->value.cell.text.length, name->value.cell.text.bytes);
        iconv_close(converter);
    }
    return bind_text_or_bytes(call);
}

/* By the number of bits. */
static const EVP_MD *sha2(int64_t bits)
{
    return bits == 224   ? EVP_sha224()
           : bits == 256 ? EVP_sha256()
           : bits == 384 ? EVP_sha384()
           : bits == 512 ? EVP_sha512()
                         : NULL;
}

enum {
    MD5_BITS = 128,
    SHA1_BITS = 160
};

static bool digest(const Call *call, const Cell *args, Cell *result)
{
    int bits = call->expr->variant;
    const EVP_MD *method = bits == MD5_BITS    ? EVP_md5()
                           : bits == SHA1_BITS ? EVP_sha1()
                                               : sha2(bits ? bits : args[1].integer);
    unsigned char bytes[EVP_MAX_MD_SIZE];
    unsigned length;

    if (!method)
        return iso_call_fail(call, call->row, "SHA2 makes 224, 256, 384 or 512 bits");
    if (!EVP_Digest(args[0].text.bytes, args[0].text.length, bytes, &length, method, NULL))
        iso_raise(ISO_ERROR_SYSTEM, "OpenSSL does not compute %s", call->expr->name);
    return return_hex(call, (Text){(const char *)bytes, length}, "0123456789abcdef", result);
}

static Expr *bind_sha2(Expr *call)
{
    const Expr *bits = call->args[1];

    if (bits->kind == EXPR_CONSTANT && !bits->value.null && !sha2(bits->value.cell.integer))
        iso_raise(ISO_ERROR_PLAN, "SHA2 makes 224, 256, 384 or 512 bits");
    return bind_text_or_bytes(call);
}

/* Java's hashCode(), and for text its absolute value. */
static bool hash_code(const Call *call, const Cell *args, Cell *result)
{
    TypeKind kind = iso_call_type(call, 0).kind;
    uint64_t bits = (uint64_t)args[0].integer;

    result->integer =
        iso_integer_wrap(TYPE_INT, kind == TYPE_STRING   ? llabs((int32_t)iso_java_string_hash(args[0].text))
                                   : kind == TYPE_BIGINT ? (int64_t)(bits ^ bits >> 32)
                                                         : args[0].integer);
    return true;
}

static Expr *bind_hash_code(Expr *call)
{
    if (call->args[0]->type.kind != TYPE_STRING && !iso_type_is_integer(call->args[0]->type))
        iso_raise_argument_types(call);
    return call;
}

const Function iso_encoding_functions[] = {
    {"TO_BASE64", "?", TYPE_STRING, .scalar = to_base64, .bind = bind_text_or_bytes},
    {"FROM_BASE64", "?", TYPE_STRING, .scalar = from_base64, .bind = bind_text_or_bytes},
    {"BIN", "i", TYPE_STRING, .scalar = to_digits, .variant = 1},
    {"HEX", "?", TYPE_STRING, .scalar = to_digits, .variant = 4, .bind = bind_hex},
    {"UNHEX", "s", TYPE_BYTES, .scalar = from_hex},
    {"ENCODE", "ss", TYPE_BYTES, .scalar = convert, .bind = bind_convert},
    {"DECODE", "?s", TYPE_STRING, .scalar = convert, .bind = bind_convert},
    {"MD5", "?", TYPE_STRING, .scalar = digest, .variant = MD5_BITS, .bind = bind_text_or_bytes},
    {"SHA1", "?", TYPE_STRING, .scalar = digest, .variant = SHA1_BITS, .bind = bind_text_or_bytes},
    {"SHA224", "?", TYPE_STRING, .scalar = digest, .variant = 224, .bind = bind_text_or_bytes},
    {"SHA256", "?", TYPE_STRING, .scalar = digest, .variant = 256, .bind = bind_text_or_bytes},
    {"SHA384", "?", TYPE_STRING, .scalar = digest, .variant = 384, .bind = bind_text_or_bytes},
    {"SHA512", "?", TYPE_STRING, .scalar = digest, .variant = 512, .bind = bind_text_or_bytes},
    {"SHA2", "?i", TYPE_STRING, .scalar = digest, .bind = bind_sha2},
    {"HASH_CODE", "?", TYPE_INT, .scalar = hash_code, .bind = bind_hash_code},
    {0},
};
