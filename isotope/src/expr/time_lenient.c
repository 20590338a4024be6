/* Reads a time as SimpleDateFormat does: where fields compete, the one that was read last decides. */
#include <sys/param.h>

#include "expr/characters.h"
#include "expr/time_pattern.h"

#define YEARS_BACK 80 /* a year of two digits lies in the century that began this long ago */

/* By letter. A turn says when a field was read, from 1; 0 is never. Weekdays count from 1 on Sunday. */
typedef struct {
    int64_t values['z' - 'A' + 1];
    size_t turns['z' - 'A' + 1];
    int64_t now;
    int64_t century_start; /* the instant, once a year has needed it */
    bool starts_century;   /* the year is its first or its last */
} Fields;

static size_t turn(const Fields *fields, char letter)
{
    return fields->turns[letter - 'A'];
}

static int64_t get(const Fields *fields, char letter, int64_t absent)
{
    return turn(fields, letter) ? fields->values[letter - 'A'] : absent;
}

/* Of two fields that only count together. */
static size_t joint_turn(const Fields *fields, char a, char b)
{
    return turn(fields, a) && turn(fields, b) ? MAX(turn(fields, a), turn(fields, b)) : 0;
}

static void set(Fields *fields, char letter, int64_t value, size_t this_turn)
{
    static const char aliases[] = "Lkhu", meanings[] = "MHKE";
    const char *alias = strchr(aliases, letter);
    if ((letter == 'k' && value == 24) || (letter == 'h' && value == 12))
        value = 0;
    if (letter == 'u' && value >= 1 && value <= 7)
        value = value % 7 + 1;
    int place = (alias ? meanings[alias - aliases] : letter) - 'A';
    fields->values[place] = value;
    fields->turns[place] = this_turn;
}

static int64_t widen_year(Fields *fields, int64_t year)
{
    CivilTime start = iso_timestamp_split(fields->now);
    start.year -= YEARS_BACK;
    fields->century_start = iso_timestamp_join(start);
    fields->starts_century = year == start.year % 100;
    return start.year + iso_floor_modulo(year - start.year, 100);
}

/* `room` is how many bytes it may take. */
static bool read_number(const Part *part, size_t room, Text *text, Fields *fields, int64_t *value)
{
    bool negative = room > 0 && text_skip(text, '-');
    size_t digits = text_read_digits(text, room - negative, value);
    *value =
        *value == INT64_MAX ? (negative ? INT32_MIN : INT32_MAX) : (int32_t)(negative ? -*value : *value);
    if (iso_part_is_short_year(part) && digits == 2 && !negative)
        *value = widen_year(fields, *value);
    return digits > 0;
}

static bool read_name(const Part *part, Text *text, int64_t *value)
{
    bool from_zero = part->letter == 'G' || part->letter == 'a';
    for (int count = from_zero ? 3 : 4; count >= 3; count--) {
        for (int64_t i = 0; iso_pattern_name(part->letter, count, i).length; i++) {
            *value = i + !from_zero;
            if (text_skip_word(text, iso_pattern_name(part->letter, count, i), true))
                return true;
        }
    }
    return false;
}

/* Blanks in front of a field are skipped. A number has only its own width if another follows at once. */
static bool read_field(const TimePattern *pattern, size_t position, Text *text, Fields *fields,
                       int64_t *offset)
{
    const Part *part = &pattern->parts[position];
    bool abuts = part->kind == PART_NUMBER && position + 1 < pattern->count && part[1].kind == PART_NUMBER;
    size_t room = abuts ? (size_t)part->count : text->length;
    if (room > text->length)
        return false;
    while (text_skip(text, ' ') || text_skip(text, '\t'))
        room -= room > 0;
    if (!text->length)
        return false;
    if (part->kind == PART_ZONE)
        return iso_read_zone(part, text, offset);
    int64_t value;
    if (!(part->kind == PART_NAME ? read_name(part, text, &value)
                                  : read_number(part, room, text, fields, &value)))
        return false;
    set(fields, part->letter, value, position + 1);
    return true;
}

/* The first such weekday in the month is number 1, and the last is -1. */
static int64_t weekday_in_month(int64_t year, int64_t month, int64_t number, int64_t weekday)
{
    int64_t last = iso_calendar_day(CALENDAR_MIXED, year, month + (number < 0), 7 * (number + (number < 0)));
    return last - iso_floor_modulo(iso_days_since_sunday(last) - weekday, 7);
}

static int64_t resolve_day(const Fields *fields, int64_t more_years)
{
    int64_t year = get(fields, 'y', 1970), month = get(fields, 'M', 1), weekday = get(fields, 'E', 1) - 1;
    if (turn(fields, 'Y') > turn(fields, 'y')) {
        int64_t first = iso_calendar_day(CALENDAR_MIXED, get(fields, 'Y', 0) + more_years, 1, 1);
        /* A weekday that runs over counts from Monday. */
        int64_t within = iso_floor_modulo(weekday, 7);
        return iso_day_in_week(first, get(fields, 'w', 1),
                               within == weekday ? weekday : weekday - within + (within + 1) % 7);
    }
    year = (get(fields, 'G', 1) ? year : 1 - year) + more_years;
    weekday = iso_floor_modulo(weekday, 7);
    size_t by_week = joint_turn(fields, 'W', 'E'), by_weekday = joint_turn(fields, 'F', 'E');
    size_t best = MAX(MAX(turn(fields, 'd'), turn(fields, 'D')),
                      MAX(MAX(by_week, by_weekday), joint_turn(fields, 'w', 'E')));
    if (best == 0) {
        by_week = turn(fields, 'W');
        by_weekday = MAX(turn(fields, 'F'), turn(fields, 'E'));
        best = MAX(MAX(by_week, by_weekday), turn(fields, 'w'));
    }
    if (best == turn(fields, 'd'))
        return iso_calendar_day(CALENDAR_MIXED, year, month, get(fields, 'd', 1));
    if (best == turn(fields, 'D'))
        return iso_calendar_day(CALENDAR_MIXED, year, 1, get(fields, 'D', 1));
    if (best == by_week &&
        turn(fields, 'W') >= MAX(turn(fields, 'w'), best == by_weekday ? turn(fields, 'F') : 0))
        return iso_day_in_week(iso_calendar_day(CALENDAR_MIXED, year, month, 1), get(fields, 'W', 1),
                               weekday);
    if (best == by_weekday && turn(fields, 'F') >= turn(fields, 'w'))
        return weekday_in_month(year, month, get(fields, 'F', 1), weekday);
    return iso_day_in_week(iso_calendar_day(CALENDAR_MIXED, year, 1, 1), get(fields, 'w', 1), weekday);
}

static int64_t resolve(const Fields *fields, int64_t more_years)
{
    bool by_halves = !turn(fields, 'H') || joint_turn(fields, 'K', 'a') > turn(fields, 'H');
    int64_t hour = by_halves ? get(fields, 'K', 0) + 12 * get(fields, 'a', 0) : get(fields, 'H', 0);
    int64_t time = hour * MILLIS_PER_HOUR + get(fields, 'm', 0) * MILLIS_PER_MINUTE +
                   get(fields, 's', 0) * MILLIS_PER_SECOND + get(fields, 'S', 0);
    return (int64_t)((uint64_t)resolve_day(fields, more_years) * MILLIS_PER_DAY + time);
}

bool iso_pattern_read_leniently(const TimePattern *pattern, Text text, int64_t now, int64_t *local,
                                int64_t *offset)
{
    Fields fields = {.now = now};
    *offset = 0;
    for (size_t i = 0; i < pattern->count; i++)
        if (!(pattern->parts[i].kind == PART_TEXT ? text_skip(&text, *pattern->parts[i].text.bytes)
                                                  : read_field(pattern, i, &text, &fields, offset)))
            return false;
    *local = resolve(&fields, 0);
    if (fields.starts_century && *local < fields.century_start + *offset)
        *local = resolve(&fields, 100);
    return pattern->count > 0;
}
