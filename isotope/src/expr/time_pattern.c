/* Cuts a date pattern into its parts. */
#include "expr/time_pattern.h"

#include <stdio.h>
#include <sys/param.h>

#include "expr/characters.h"

#define LONGEST_FIELD 32 /* but for the zeros and spaces that the pattern asks for */
#define LONGEST_RUN 255
#define DEEPEST_SECTION 20
#define PROBLEM_BYTES 64
#define UP_TO(count) ((2U << (count)) - 2)
#define ONLY(count) (1U << (count))

/* For some letters: the counts that make a number, a name or a zone, a bit for each. */
static const struct {
    const char *letters;
    uint32_t numbers, names, zones;
} strict_fields[] = {
    {"uyYgAnN", .numbers = UP_TO(19)},
    {"S", .numbers = UP_TO(9)},
    {"D", .numbers = UP_TO(3)},
    {"dhHkKmsw", .numbers = UP_TO(2)},
    {"FW", .numbers = ONLY(1)},
    {"MLQqe", .numbers = UP_TO(2), .names = UP_TO(5)},
    {"c", .numbers = ONLY(1), .names = UP_TO(5) - UP_TO(2)},
    {"EG", .names = UP_TO(5)},
    {"a", .names = ONLY(1)},
    {"XxZ", .zones = UP_TO(5)},
    {"z", .zones = UP_TO(4)},
    {"Ov", .zones = ONLY(1) | ONLY(4)},
    {"V", .zones = ONLY(2)},
};

/* PART_TEXT if there is no such field. */
static PartKind kind_of(Dialect dialect, char letter, int count)
{
    if (dialect == DIALECT_LENIENT)
        return strchr("yYdkHmsSDFwWhKu", letter) || (strchr("ML", letter) && count <= 2) ? PART_NUMBER
               : strchr("MLEaG", letter)                                                 ? PART_NAME
               : strchr("zZ", letter) || (letter == 'X' && count <= 3)                   ? PART_ZONE
                                                                                         : PART_TEXT;
    uint32_t bit = count < 32 ? ONLY(count) : 0;
    for (size_t i = 0; i < ISO_LENGTH(strict_fields); i++)
        if (strchr(strict_fields[i].letters, letter))
            return strict_fields[i].numbers & bit ? PART_NUMBER
                   : strict_fields[i].names & bit ? PART_NAME
                   : strict_fields[i].zones & bit ? PART_ZONE
                                                  : PART_TEXT;
    return PART_TEXT;
}

static bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

static void add_part(TimePattern *pattern, Part part)
{
    pattern->parts[pattern->count++] = part;
    pattern->longest +=
        part.kind == PART_TEXT ? part.text.length : (size_t)LONGEST_FIELD + MAX(part.count, part.padded);
}

static int take_run(Text *text)
{
    size_t run = 1;
    while (run < MIN(text->length, LONGEST_RUN) && text->bytes[run] == text->bytes[0])
        run++;
    *text = text_between(*text, run, text->length);
    return (int)run;
}

static void add_field(TimePattern *pattern, Text *text, Arena *arena)
{
    Part part = {.letter = text->bytes[0]};
    part.count = take_run(text);
    if (part.letter == 'p' && pattern->dialect == DIALECT_STRICT && text->length && is_letter(*text->bytes)) {
        part = (Part){.letter = text->bytes[0], .padded = part.count};
        part.count = take_run(text);
    }
    part.kind = kind_of(pattern->dialect, part.letter, part.count);
    add_part(pattern, part);
    if (part.kind != PART_TEXT)
        return;
    char *problem = iso_arena_alloc(arena, PROBLEM_BYTES);
    snprintf(problem, PROBLEM_BYTES, "%d of %c is no field; plain letters go in single quotes", part.count,
             part.letter);
    pattern->problem = problem;
}

TimePattern iso_pattern_compile(Text text, Dialect dialect, Arena *arena)
{
    TimePattern pattern = {dialect, .parts = iso_arena_alloc(arena, text.length * sizeof(Part))};
    bool quoted = false;
    for (int depth = 0; text.length && !pattern.problem;) {
        char c = *text.bytes;
        bool special = !quoted && dialect == DIALECT_STRICT && c && strchr("[]{}#", c);
        if (!quoted && is_letter(c)) {
            add_field(&pattern, &text, arena);
            continue;
        }
        Part part = {.kind = !special   ? PART_TEXT
                             : c == '[' ? PART_OPEN
                                        : PART_CLOSE,
                     .text = {text.bytes, 1}};
        text_skip(&text, c);
        depth += !special ? 0 : c == '[' ? 1 : -1;
        if (special && (!strchr("[]", c) || depth < 0 || depth > DEEPEST_SECTION))
            pattern.problem =
                "[ and ] enclose an optional section, up to 20 deep, and {, } and # need quotes";
        if (c == '\'' && !text_skip(&text, '\''))
            quoted = !quoted;
        else
            add_part(&pattern, part);
    }
    if (quoted && !pattern.problem)
        pattern.problem = "a quote is not closed";
    return pattern;
}

Text iso_pattern_name(char letter, int count, int64_t value)
{
    static const struct {
        const char *letters;
        const char *full[13], *brief[5]; /* a name without a brief form has its first three letters */
    } lists[] = {
        {"ML", .full = {"January", "February", "March", "April", "May", "June", "July", "August", "September",
                        "October", "November", "December"}},
        {"Eec", .full = {"Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"}},
        {"Qq", {"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"}, {"Q1", "Q2", "Q3", "Q4"}},
        {"G", {"Before Christ", "Anno Domini"}, {"BC", "AD"}},
        {"a", {"AM", "PM"}, {"AM", "PM"}},
    };
    size_t list = 0;
    while (list + 1 < ISO_LENGTH(lists) && !strchr(lists[list].letters, letter))
        list++;
    const char *full = lists[list].full[value];
    if (!full)
        return (Text){0};
    if (count >= 4)
        return (Text){full, count == 4 ? strlen(full) : 1};
    return lists[list].brief[0] ? (Text){lists[list].brief[value], 2} : (Text){full, 3};
}
