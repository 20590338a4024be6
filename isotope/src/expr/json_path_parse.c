/* Parses a path into JSON. */
#include "expr/json_path.h"

typedef struct {
    Text rest;
    Arena *arena;
    JsonPath *path;
} PathParser;

static void *allocate(const PathParser *parser, size_t size)
{
    return memset(iso_arena_alloc(parser->arena, size), 0, size);
}

/* Both end the parse. */
static void lack(PathParser *parser, const char *what)
{
    if (!parser->path->lacking && !parser->path->malformed)
        parser->path->lacking = what;
    parser->rest = (Text){0};
}

static void reject(PathParser *parser)
{
    parser->path->malformed = !parser->path->lacking;
    parser->rest = (Text){0};
}

static bool sees(const PathParser *parser, const char *any)
{
    return parser->rest.length && parser->rest.bytes[0] && strchr(any, parser->rest.bytes[0]);
}

/* Skips the spaces before the symbol, even if it is not there. */
static bool accept(PathParser *parser, const char *symbol)
{
    while (text_skip(&parser->rest, ' '))
        continue;
    return text_skip_word(&parser->rest, TEXT_OF(symbol), false);
}

static Text take_until(PathParser *parser, const char *ends)
{
    Text whole = parser->rest;

    while (parser->rest.length && !sees(parser, ends))
        parser->rest = text_between(parser->rest, 1, parser->rest.length);
    return text_between(whole, 0, whole.length - parser->rest.length);
}

/* False if no quote opens here. */
static bool parse_quoted(PathParser *parser, Text *text)
{
    const char *ends = accept(parser, "'") ? "'\\" : accept(parser, "\"") ? "\"\\" : NULL;
    Draft out = {.arena = parser->arena};

    while (ends) {
        iso_draft_put(&out, take_until(parser, ends));
        if (!text_skip(&parser->rest, '\\'))
            break;
        if (!sees(parser, "'\"\\"))
            lack(parser, "an escape other than \\', \\\" and \\\\");
        iso_draft_put(&out, text_take(parser->rest, 1));
        parser->rest = text_drop(parser->rest, 1);
    }
    if (ends && !text_skip(&parser->rest, *ends))
        reject(parser);
    *text = iso_draft_text(&out);
    return ends;
}

static Value parse_index(PathParser *parser)
{
    const size_t most_digits = 9;
    bool negative = accept(parser, "-");
    int64_t index;

    if (!text_read_digits(&parser->rest, most_digits, &index))
        return NULL_VALUE;
    return (Value){.cell.integer = negative ? -index : index};
}

static void parse_indexes(PathParser *parser, PathStep *step)
{
    Value index = parse_index(parser);

    step->kind = accept(parser, ":") ? STEP_SLICE : STEP_INDEXES;
    iso_draft_add(&step->choices, index);
    if (step->kind == STEP_SLICE) {
        Value end = parse_index(parser);

        iso_draft_add(&step->choices, end);
        index.null &= end.null;
        if (accept(parser, ":"))
            lack(parser, "a slice with a step");
    }
    while (step->kind == STEP_INDEXES && !index.null && accept(parser, ","))
        iso_draft_add(&step->choices, index = parse_index(parser));
    if (index.null)
        reject(parser);
}

static const PathStep *parse_steps(PathParser *parser, const char *ends, bool *definite);
static const PathTest *parse_any(PathParser *parser);

static const PathTest *parse_comparison(PathParser *parser)
{
    static const char *const comparisons[] = {"==", "!=", "<=", ">=", "<", ">"};
    PathTest *test = allocate(parser, sizeof *test);
    Draft quoted = {.arena = parser->arena};
    bool definite = false;

    if (accept(parser, "@"))
        test->steps = parse_steps(parser, " )=!<>&|", &definite);
    for (size_t i = 0; i < ISO_LENGTH(comparisons) && !test->operation; i++)
        test->operation = accept(parser, comparisons[i]) ? comparisons[i] : NULL;
    if (parse_quoted(parser, &test->scalar))
        iso_document_quote(&quoted, test->scalar);

    Text scalar = quoted.length ? iso_draft_text(&quoted) : take_until(parser, " )&|");
    if (!definite || !test->operation || !iso_document_parse(scalar, &test->scalar) ||
        test->scalar.length < scalar.length || !iso_document_is_scalar(scalar))
        lack(parser, "a filter other than comparisons of @ or its members with constants");
    return test;
}

static const PathTest *join(PathParser *parser, const PathTest *left, const char *operation,
                            const PathTest *(*parse_right)(PathParser *))
{
    if (!accept(parser, operation))
        return left;

    PathTest *test = allocate(parser, sizeof *test);
    *test = (PathTest){operation, left, .right = parse_right(parser)};
    return test;
}

static const PathTest *parse_all(PathParser *parser)
{
    bool grouped = accept(parser, "(");
    const PathTest *test = grouped ? parse_any(parser) : parse_comparison(parser);

    if (grouped && !accept(parser, ")"))
        lack(parser, "a filter of this form");
    return join(parser, test, "&&", parse_all);
}

static const PathTest *parse_any(PathParser *parser)
{
    return join(parser, parse_all(parser), "||", parse_any);
}

/* After the [. */
static void parse_brackets(PathParser *parser, PathStep *step)
{
    Text key;

    if (accept(parser, "*")) {
        step->kind = STEP_ALL;
    } else if (accept(parser, "?")) {
        step->kind = STEP_FILTER;
        if (!accept(parser, "("))
            reject(parser);
        step->test = parse_any(parser);
        if (!accept(parser, ")"))
            lack(parser, "a filter of this form");
    } else if (parse_quoted(parser, &key)) {
        do
            iso_draft_add_text(&step->choices, key);
        while (accept(parser, ",") && parse_quoted(parser, &key));
    } else {
        parse_indexes(parser, step);
    }
    if (!accept(parser, "]"))
        reject(parser);
}

static void parse_name(PathParser *parser, PathStep *step, const char *ends)
{
    Text name = take_until(parser, *ends ? ".[( )=!<>&|" : ".[( ");

    iso_draft_add_text(&step->choices, name);
    if (!name.length || (!*ends && sees(parser, " ")))
        reject(parser);
    if (!text_skip(&parser->rest, '('))
        return;
    step->kind = STEP_LENGTH;
    if (!(text_equal(name, TEXT_OF("length")) || text_equal(name, TEXT_OF("size"))) || !accept(parser, ")"))
        lack(parser, "a function other than length()");
}

/* Several keys at the end make one object. */
static bool is_definite(const PathStep *step, bool last)
{
    size_t choices = iso_draft_count(&step->choices);

    return !step->deep && (step->kind == STEP_KEYS      ? choices == 1 || last
                           : step->kind == STEP_INDEXES ? choices == 1
                                                        : step->kind == STEP_LENGTH);
}

/* Up to the end of the text, or to one of `ends`. */
static const PathStep *parse_steps(PathParser *parser, const char *ends, bool *definite)
{
    const PathStep *first = NULL, **link = &first;

    for (*definite = true; parser->rest.length && !sees(parser, ends);) {
        PathStep *step = allocate(parser, sizeof *step);

        step->choices.arena = parser->arena;
        if (text_skip(&parser->rest, '.'))
            step->deep = text_skip(&parser->rest, '.');
        step->anchored = *definite && !step->deep;
        if (text_skip(&parser->rest, '['))
            parse_brackets(parser, step);
        else if (text_skip(&parser->rest, '*'))
            step->kind = STEP_ALL;
        else
            parse_name(parser, step, ends);

        bool last = !parser->rest.length || sees(parser, ends);
        if (step->deep && (step->kind == STEP_FILTER || (step->kind != STEP_KEYS && !last)))
            lack(parser, "more than a key, or a last index or *, after ..");
        if (step->kind == STEP_LENGTH && !(last && step->anchored))
            lack(parser, "length() of several values, or before the path's end");
        *definite &= is_definite(step, last);
        *link = step;
        link = &step->next;
    }
    return first;
}

static bool accept_mode(Text *text, const char *mode)
{
    Text rest = *text;

    if (!text_skip_word(&rest, TEXT_OF(mode), true) || !rest.length || (unsigned char)rest.bytes[0] > ' ')
        return false;
    *text = text_strip(rest, 0);
    return true;
}

JsonPath iso_path_parse(Text text, Arena *arena)
{
    JsonPath path = {0};
    PathParser parser = {text_strip(text, 0), arena, &path};

    path.lax = !accept_mode(&parser.rest, "STRICT") && accept_mode(&parser.rest, "LAX");
    if (text.length > PATH_MAX_BYTES)
        lack(&parser, "a length of over 1000 bytes");

    bool rooted = text_skip(&parser.rest, '$') || text_skip(&parser.rest, '@');
    if (rooted ? parser.rest.length && !sees(&parser, ".[") : !parser.rest.length)
        reject(&parser);
    if (!rooted && sees(&parser, "."))
        lack(&parser, "a dot at its start");
    path.steps = parse_steps(&parser, "", &path.definite);
    return path;
}
