/* Compiles and runs regular expressions. Each call keeps its latest patterns on each thread. */
#include "expr/regex.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <xxhash.h>

#include "expr/characters.h"
#include "expr/java_regex.h"

#define MOST_ARGUMENTS 3
#define KEPT_PATTERNS 64

struct Regex {
    Heap heap; /* its own, so that patterns which come from rows leave nothing behind */
    const char *function;
    Text pattern;
    pcre2_code *code; /* NULL if it does not compile */
    pcre2_match_data *match;
    bool malformed; /* to Java too; otherwise only PCRE2 cannot run it */
    int groups_found;
    IsoError error;
};

/* A constant has the first place of its argument. Other patterns take one by their hash. */
typedef struct {
    Regex *kept[MOST_ARGUMENTS][KEPT_PATTERNS];
} RegexMemo;

static PCRE2_SPTR units(Text text)
{
    return (PCRE2_SPTR)(text.length ? text.bytes : "");
}

static void free_compiled(void *context)
{
    Regex *regex = context;

    pcre2_match_data_free(regex->match);
    pcre2_code_free(regex->code);
}

static void compile(void *context)
{
    Regex *regex = context;
    int problem;
    PCRE2_SIZE offset;

    iso_heap_defer(free_compiled, regex);
    regex->pattern = iso_text_copy(ISO_NEW(Arena), regex->pattern);

    Text pattern = iso_regex_from_java(regex->pattern);
    regex->code = pcre2_compile(units(pattern), pattern.length, PCRE2_UTF | PCRE2_NEVER_BACKSLASH_C, &problem,
                                &offset, NULL);
    if (!regex->code) {
        PCRE2_UCHAR message[200];

        pcre2_get_error_message(problem, message, sizeof message);
        regex->malformed = problem <= PCRE2_ERROR_UNMATCHED_CLOSING_PARENTHESIS;
        iso_raise(ISO_ERROR_PLAN, "the pattern of %s is wrong: %s", regex->function, message);
    }
    pcre2_jit_compile(regex->code, PCRE2_JIT_COMPLETE);
    regex->match = pcre2_match_data_create_from_pattern(regex->code, NULL);
    if (!regex->match)
        iso_raise(ISO_ERROR_SYSTEM, "out of memory");
}

static void release(void *regex)
{
    iso_heap_destroy(&((Regex *)regex)->heap);
}

static void load(Regex *regex, const char *function, Text pattern)
{
    const char *place = iso_error_place(NULL);

    *regex = (Regex){.function = function, .pattern = pattern};
    iso_heap_init(&regex->heap);
    iso_try(&regex->heap, &regex->error, compile, regex);
    iso_error_place(place);
}

void iso_regex_check(const Expr *call, int argument)
{
    Regex regex;

    if (argument >= call->arg_count || call->args[argument]->kind != EXPR_CONSTANT)
        return;
    load(&regex, call->name, call->args[argument]->value.cell.text);
    release(&regex);
    if (!regex.match)
        iso_raise(regex.error.status, "%s", regex.error.message);
}

Regex *iso_regex_of(const Call *call, const Cell *args, int argument)
{
    RegexMemo *memo = *call->memo = *call->memo ? *call->memo : ISO_NEW(RegexMemo);
    Text pattern = args[argument].text;
    bool constant = call->expr->args[argument]->kind == EXPR_CONSTANT;
    Regex **place =
        &memo->kept[argument][constant ? 0 : XXH3_64bits(pattern.bytes, pattern.length) % KEPT_PATTERNS];

    if (!*place) {
        load(*place = ISO_NEW(Regex), call->expr->name, pattern);
        iso_heap_defer(release, *place);
    } else if (!constant && !text_equal((*place)->pattern, pattern)) {
        release(*place);
        load(*place, call->expr->name, pattern);
    }
    if (!(*place)->match && !(*place)->malformed)
        iso_call_fail(call, call->row, "%s", (*place)->error.message);
    return (*place)->match ? *place : NULL;
}

int64_t iso_regex_groups(const Regex *regex)
{
    return pcre2_get_ovector_count(regex->match) - 1;
}

static int match(const Search *search, uint32_t options)
{
    return pcre2_match(search->regex->code, units(search->text), search->text.length, search->from,
                       PCRE2_NO_UTF_CHECK | options, search->regex->match, NULL);
}

bool iso_search_next(Search *search)
{
    if (search->from > search->text.length)
        return false;

    int found = match(search, 0);
    if (found == PCRE2_ERROR_JIT_STACKLIMIT)
        found = match(search, PCRE2_NO_JIT);
    if (found < PCRE2_ERROR_NOMATCH)
        return iso_call_fail(search->call, search->call->row, "the pattern of %s backtracks too much",
                             search->regex->function);
    if (found <= 0)
        return false;
    search->regex->groups_found = found;
    search->start = pcre2_get_ovector_pointer(search->regex->match)[0];
    search->end = pcre2_get_ovector_pointer(search->regex->match)[1];
    search->from = search->end > search->start ? search->end : text_next(search->text, search->end);
    return true;
}

Value iso_search_group(const Search *search, int64_t group)
{
    const PCRE2_SIZE *spans = pcre2_get_ovector_pointer(search->regex->match);

    if (group < 0 || group >= search->regex->groups_found || spans[2 * group] == PCRE2_UNSET)
        return NULL_VALUE;
    return (Value){.cell.text = text_between(search->text, spans[2 * group], spans[2 * group + 1])};
}
