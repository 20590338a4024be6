/* From Java's regular expressions to PCRE2's. */
#include "expr/java_regex.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "expr/characters.h"

#define DEEPEST_CLASS 20
#define WORD "[\\p{L}\\p{Nd}\\p{Mn}_]" /* for \b, Java 17 counts all letters, although its \w does not */
#define ASCII "[\\x00-\\x7f]"

/* Flags count from where they are first set. */
typedef struct {
    const char *at; /* it ends with a NUL */
    bool any_case, unicode_case, unicode_classes, unix_lines;
} Scanner;

static bool accept(Scanner *scanner, const char *text)
{
    bool found = strncmp(scanner->at, text, strlen(text)) == 0;
    scanner->at += found ? strlen(text) : 0;
    return found;
}

static void copy(Scanner *scanner, size_t length, Buffer *out)
{
    iso_buffer_printf(out, "%.*s", (int)length, scanner->at);
    scanner->at += length;
}

static size_t character_length(const char *at)
{
    return *at ? text_next((Text){at, strnlen(at, 4)}, 0) : 0;
}

static long read_code(Scanner *scanner, const char *digits, size_t most, int base)
{
    char number[5] = {0};
    for (size_t i = 0; i < most && *scanner->at && strchr(digits, *scanner->at); i++)
        number[i] = *scanner->at++;
    return strtol(number, NULL, base);
}

/* After \u, which may begin a surrogate pair. */
static long read_unicode(Scanner *scanner)
{
    static const char hex[] = "0123456789abcdefABCDEF";
    long code = read_code(scanner, hex, 4, 16);
    if ((code & 0xfc00) == 0xd800 && accept(scanner, "\\u"))
        code = 0x10000 + ((code & 0x3ff) << 10 | (read_code(scanner, hex, 4, 16) & 0x3ff));
    return code;
}

/* After \p{ or \P{, as a member of a class. The names of POSIX mean ASCII only. */
static void write_property(Scanner *scanner, bool negated, Buffer *out)
{
    static const char *const posix[][2] = {{"Lower}", "lower"}, {"Upper}", "upper"}, {"ASCII}", "ascii"},
                                           {"Alpha}", "alpha"}, {"Digit}", "digit"}, {"Alnum}", "alnum"},
                                           {"Punct}", "punct"}, {"Graph}", "graph"}, {"Print}", "print"},
                                           {"Blank}", "blank"}, {"Cntrl}", "cntrl"}, {"XDigit}", "xdigit"},
                                           {"Space}", "space"}};
    static const char *const renamed[][2] = {
        {"IsLetter}", "L}"},   {"IsDigit}", "Nd}"}, {"IsPunctuation}", "P}"},
        {"IsControl}", "Cc}"}, {"Is", ""},          {"", ""}};
    for (size_t i = 0; i < ISO_LENGTH(posix); i++) {
        if (accept(scanner, posix[i][0])) {
            iso_buffer_printf(out, "[:%s%s:]", negated ? "^" : "", posix[i][1]);
            return;
        }
    }
    size_t name = 0;
    while (!accept(scanner, renamed[name][0]))
        name++;
    iso_buffer_printf(out, "\\%c{%s", negated ? 'P' : 'p', renamed[name][1]);
    size_t length = strcspn(scanner->at, "}");
    if (!*renamed[name][1])
        copy(scanner, length + (scanner->at[length] != '\0'), out);
}

/* One character or escape. Returns whether it stands for a set of characters. */
static bool write_atom(Scanner *scanner, Buffer *out)
{
    const char *at = scanner->at;
    if (accept(scanner, "\\p{") || accept(scanner, "\\P{")) {
        write_property(scanner, at[1] == 'P', out);
        return true;
    }
    if (accept(scanner, "\\u")) {
        iso_buffer_printf(out, "\\x{%lx}", read_unicode(scanner));
    } else if (accept(scanner, "\\0")) {
        iso_buffer_printf(out, "\\x{%lx}", read_code(scanner, "01234567", *scanner->at <= '3' ? 3 : 2, 8));
    } else if (strncmp(at, "\\Q", 2) == 0) {
        const char *end = strstr(at, "\\E");
        copy(scanner, end ? (size_t)(end + 2 - at) : strlen(at), out);
    } else {
        copy(scanner, (*at == '\\') + character_length(at + (*at == '\\')), out);
    }
    return *at == '\\' && at[1] && strchr("dDsSwWhHvV", at[1]);
}

static void write_class(Scanner *scanner, int depth, Buffer *out);

/* Reads up to && or the class's end: the plain members, and the nested classes as alternatives. */
static void read_union(Scanner *scanner, int depth, bool first, Buffer *members, Buffer *nested)
{
    for (bool after_set = false;
         *scanner->at && (first || *scanner->at != ']') && strncmp(scanner->at, "&&", 2) != 0;
         first = false) {
        char c = *scanner->at;
        if (c == '[' && scanner->at[1] == ':' && strstr(scanner->at, ":]"))
            iso_raise(ISO_ERROR_PLAN, "Java has no classes such as [:alpha:]; write \\p{Alpha}");
        if (accept(scanner, "[")) {
            iso_buffer_printf(nested, "|");
            write_class(scanner, depth + 1, nested);
            after_set = true;
            continue;
        }
        if (strchr("^:.=]", c) || (c == '-' && (after_set || scanner->at[1] == '[')))
            iso_buffer_printf(members, "\\");
        after_set = write_atom(scanner, members);
    }
}

/* After the [. Java's classes nest and intersect, which PCRE2 can only say with look-aheads. */
static void write_class(Scanner *scanner, int depth, Buffer *out)
{
    if (depth > DEEPEST_CLASS)
        iso_raise(ISO_ERROR_PLAN, "the classes of a pattern nest more than %d deep", DEEPEST_CLASS);
    bool negated = accept(scanner, "^"), first = true;
    Buffer tests = {0};
    do {
        Buffer members = {0}, nested = {0};
        read_union(scanner, depth, first, &members, &nested);
        if (first && members.length && !nested.length && accept(scanner, "]")) {
            iso_buffer_printf(out, "[%s%s]", negated ? "^" : "", members.bytes);
            return;
        }
        if (members.length)
            iso_buffer_printf(&nested, "|[%s]", members.bytes);
        iso_buffer_printf(&tests, "(?=%s)", nested.length ? nested.bytes + 1 : "");
        first = false;
    } while (accept(scanner, "&&"));
    if (!accept(scanner, "]"))
        iso_raise(ISO_ERROR_PLAN, "a [ in the pattern is not closed");
    iso_buffer_printf(out, "(?:(?%c%s)(?s:.))", negated ? '!' : '=', tests.bytes);
}

/* After the (?. PCRE2 has u, U and d only for a whole pattern. */
static void write_flags(Scanner *scanner, Buffer *out)
{
    size_t length = strspn(scanner->at, "idmsuxU-");
    const char *end = scanner->at + length;
    iso_buffer_printf(out, "(?");
    for (bool on = true; (*end == ')' || *end == ':') && scanner->at < end; scanner->at++) {
        char flag = *scanner->at;
        on &= flag != '-';
        scanner->any_case |= on && flag == 'i';
        scanner->unicode_case |= on && (flag == 'u' || flag == 'U');
        scanner->unicode_classes |= on && flag == 'U';
        scanner->unix_lines |= on && flag == 'd';
        if (!strchr("uUd", flag))
            iso_buffer_printf(out, "%c", flag);
    }
}

/* An atom or a class. Without the flag u, only ASCII letters match in any case. */
static void write_matcher(Scanner *scanner, Buffer *out)
{
    const char *start = scanner->at;
    Buffer one = {0};
    if (accept(scanner, "["))
        write_class(scanner, 1, &one);
    else
        write_atom(scanner, &one);
    bool beyond_ascii = strstr(one.bytes, "\\x{");
    for (const char *at = start; at < scanner->at; at++)
        beyond_ascii |= (unsigned char)*at >= 0x80;
    bool is_one_character = strncmp(start, "\\Q", 2) != 0 && strncmp(start, "\\x", 2) != 0;
    if (scanner->any_case && !scanner->unicode_case && beyond_ascii && is_one_character)
        iso_buffer_printf(out, "(?:(?=" ASCII ")%s|(?!" ASCII ")(?-i:%s))", one.bytes, one.bytes);
    else
        iso_buffer_printf(out, strncmp(one.bytes, "[:", 2) == 0 ? "[%s]" : "%s", one.bytes);
    iso_free(one.bytes);
}

Text iso_regex_from_java(Text pattern)
{
    Scanner scanner = {.at = iso_format("%.*s", (int)pattern.length, pattern.length ? pattern.bytes : "")};
    if (strlen(scanner.at) != pattern.length)
        iso_raise(ISO_ERROR_PLAN, "a pattern cannot hold a zero character; write \\x00");
    Buffer out = {0};
    while (*scanner.at) {
        if (accept(&scanner, "(?"))
            write_flags(&scanner, &out);
        else if (accept(&scanner, "\\b"))
            iso_buffer_printf(&out, "(?:(?<=" WORD ")(?!" WORD ")|(?<!" WORD ")(?=" WORD "))");
        else if (accept(&scanner, "\\B"))
            iso_buffer_printf(&out, "(?:(?<=" WORD ")(?=" WORD ")|(?<!" WORD ")(?!" WORD "))");
        else
            write_matcher(&scanner, &out);
    }
    const char *whole = iso_format("%s%s%s", scanner.unix_lines ? "(*LF)" : "(*ANY)",
                                   scanner.unicode_classes ? "(*UCP)" : "", out.length ? out.bytes : "");
    return TEXT_OF(whole);
}
