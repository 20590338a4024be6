/* Reads TZif files (RFC 8536). The C library can, but only for one zone in a whole process. */
#include "value/zone.h"

#include <endian.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xxhash.h>

#include "base/word.h"
#include "value/timestamp.h"

#define DATABASE "/usr/share/zoneinfo/"
#define LONGEST_NAME 63
#define LARGEST_FILE 8192
#define HEADER_BYTES 44
#define TYPE_BYTES 6
#define BUCKETS 256

/* A weekday in a week of a month, where week 5 is the last. */
typedef struct {
    long month, week, weekday;
    int64_t time;
} Switch;

struct Zone {
    const Zone *next;
    char name[LONGEST_NAME + 1];
    size_t transitions;
    const uint8_t *times, *type_numbers, *types;
    /* From the last transition on. */
    int64_t standard, summer;
    Switch to_summer, to_standard; /* month 0: there are none */
    uint8_t file[LARGEST_FILE + 1];
};

static int32_t read_32(const uint8_t *at)
{
    uint32_t word;
    memcpy(&word, at, sizeof word);
    return (int32_t)be32toh(word);
}

/* The length of the block of data that follows a header, whose times have that many bytes. */
static size_t block_bytes(const uint8_t *header, size_t time_bytes)
{
    const size_t item_bytes[] = {1, 1, time_bytes + 4, time_bytes + 1, TYPE_BYTES, 1};
    size_t total = 0;
    for (size_t i = 0; i < ISO_LENGTH(item_bytes); i++)
        total += item_bytes[i] * (uint32_t)read_32(header + 20 + 4 * i);
    return total;
}

/* [+-]h[:mm[:ss]] */
static int64_t read_duration(char **at)
{
    int sign = **at == '-' ? -1 : 1;
    int64_t millis = labs(strtol(*at, at, 10)) * MILLIS_PER_HOUR;
    for (int64_t unit = MILLIS_PER_MINUTE; **at == ':'; unit /= 60)
        millis += strtol(*at + 1, at, 10) * unit;
    return sign * millis;
}

static void skip_abbreviation(char **at)
{
    *at += **at == '<' ? strcspn(*at, ">") : strcspn(*at, "+-,0123456789\n");
    *at += **at == '>';
}

/* ,Mm.w.d[/time] */
static bool read_switch(char **at, Switch *change)
{
    if (strncmp(*at, ",M", 2) != 0)
        return false;
    change->month = strtol(*at + 2, at, 10);
    change->week = **at == '.' ? strtol(*at + 1, at, 10) : 0;
    change->weekday = **at == '.' ? strtol(*at + 1, at, 10) : 0;
    change->time = **at == '/' ? (++*at, read_duration(at)) : 2 * MILLIS_PER_HOUR;
    return change->month >= 1 && change->month <= 12;
}

/* The footer, such as CET-1CEST,M3.5.0,M10.5.0/3. Its offsets count west. */
static void read_rule(Zone *zone, char *at)
{
    skip_abbreviation(&at);
    zone->standard = -read_duration(&at);
    skip_abbreviation(&at);
    zone->summer = *at == ',' ? zone->standard + MILLIS_PER_HOUR : -read_duration(&at);
    if (!read_switch(&at, &zone->to_summer) || !read_switch(&at, &zone->to_standard))
        zone->to_summer.month = 0;
}

/* The first block has times of 32 bits, and only the second is used. */
static bool read_file(Zone *zone, size_t length)
{
    size_t second = HEADER_BYTES + block_bytes(zone->file, 4);
    if (memcmp(zone->file, "TZif", 4) != 0 || second + HEADER_BYTES > length)
        return false;
    const uint8_t *header = zone->file + second;
    size_t footer = second + HEADER_BYTES + block_bytes(header, 8) + 1;
    if (footer >= length)
        return false;
    zone->transitions = (uint32_t)read_32(header + 32);
    zone->times = header + HEADER_BYTES;
    zone->type_numbers = zone->times + 8 * zone->transitions;
    zone->types = zone->type_numbers + zone->transitions;
    read_rule(zone, (char *)zone->file + footer);
    return true;
}

static Zone *load(Text name)
{
    char path[sizeof DATABASE + LONGEST_NAME];
    snprintf(path, sizeof path, DATABASE "%.*s", (int)name.length, name.bytes);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0 && access(DATABASE "UTC", R_OK) != 0)
        iso_raise_errno("time zones need the package tzdata: cannot read " DATABASE "UTC");
    if (fd < 0)
        return NULL;
    Zone *zone = calloc(1, sizeof *zone);
    ssize_t length = zone ? read(fd, zone->file, LARGEST_FILE) : 0;
    close(fd);
    if (!zone)
        iso_raise(ISO_ERROR_SYSTEM, "out of memory");
    memcpy(zone->name, name.bytes, name.length);
    if (length > 0 && read_file(zone, length))
        return zone;
    free(zone);
    return NULL;
}

/* Names come from rows, so none may lead out of the database, or spell a zone in a second way. */
static bool is_name(Text name)
{
    for (size_t at = 0; at < name.length; at++) {
        char c = name.bytes[at];
        bool starts_part = at == 0 || name.bytes[at - 1] == '/', capital = c >= 'A' && c <= 'Z';
        if (!capital && (starts_part || !c || !strchr("abcdefghijklmnopqrstuvwxyz0123456789_+-/", c)))
            return false;
    }
    return name.length > 0 && name.length <= LONGEST_NAME;
}

const Zone *iso_zone_find(Text name)
{
    static _Atomic(const Zone *) buckets[BUCKETS];
    if (!is_name(name))
        return NULL;
    _Atomic(const Zone *) *bucket = &buckets[XXH3_64bits(name.bytes, name.length) % BUCKETS];
    for (const Zone *zone = *bucket; zone; zone = zone->next)
        if (!zone->name[name.length] && memcmp(zone->name, name.bytes, name.length) == 0)
            return zone;
    Zone *zone = load(name);
    while (zone && !atomic_compare_exchange_weak(bucket, &zone->next, zone))
        continue;
    return zone;
}

const char *iso_zone_name(const Zone *zone)
{
    return zone->name;
}

const Zone *iso_zone_fixed(int64_t offset)
{
    Zone *zone = ISO_NEW(Zone);

    snprintf(zone->name, sizeof zone->name, "GMT%c%02d:%02d", offset < 0 ? '-' : '+',
             (int)(llabs(offset) / MILLIS_PER_HOUR), (int)(llabs(offset) / MILLIS_PER_MINUTE % 60));
    zone->standard = offset;
    return zone;
}

static int64_t local_time_of(Switch change, int64_t year)
{
    int64_t first = iso_timestamp_join((CivilTime){.year = year, .month = (int)change.month, .day = 1});
    int64_t days = iso_floor_modulo(change.weekday - iso_days_since_sunday(first / MILLIS_PER_DAY), 7) +
                   7 * (change.week - 1);
    days -= days >= iso_days_in_month(year, (int)change.month) ? 7 : 0;
    return iso_saturating_add(first, days * MILLIS_PER_DAY + change.time);
}

static int64_t offset_by_rule(const Zone *zone, int64_t instant)
{
    if (!zone->to_summer.month)
        return zone->standard;
    int64_t year = iso_timestamp_split(instant).year;
    int64_t start = iso_saturating_add(local_time_of(zone->to_summer, year), -zone->standard);
    int64_t end = iso_saturating_add(local_time_of(zone->to_standard, year), -zone->summer);
    bool summer = start < end ? instant >= start && instant < end : instant >= start || instant < end;
    return summer ? zone->summer : zone->standard;
}

int64_t iso_zone_offset(const Zone *zone, int64_t instant)
{
    if (!zone)
        return 0;

    int64_t second = iso_floor_divide(instant, MILLIS_PER_SECOND);
    size_t passed = 0;
    for (size_t end = zone->transitions; passed < end;) {
        size_t middle = (passed + end) / 2;
        if ((int64_t)be64toh(iso_word_load(zone->times + 8 * middle)) <= second)
            passed = middle + 1;
        else
            end = middle;
    }
    if (passed == zone->transitions)
        return offset_by_rule(zone, instant);
    size_t type = passed ? zone->type_numbers[passed - 1] : 0;
    return read_32(zone->types + TYPE_BYTES * type) * MILLIS_PER_SECOND;
}

/* Ireland's rule counts its winter as the exception. */
int64_t iso_zone_standard_offset(const Zone *zone)
{
    if (!zone)
        return 0;
    return zone->to_summer.month && zone->summer < zone->standard ? zone->summer : zone->standard;
}

int64_t iso_zone_offset_of_local(const Zone *zone, int64_t local)
{
    int64_t before = iso_zone_offset(zone, iso_saturating_add(local, -MILLIS_PER_DAY));
    int64_t after = iso_zone_offset(zone, iso_saturating_add(local, MILLIS_PER_DAY));
    return iso_zone_offset(zone, iso_saturating_add(local, -after)) == after ? after : before;
}

int64_t iso_zone_to_local(const Zone *zone, int64_t instant)
{
    return iso_saturating_add(instant, iso_zone_offset(zone, instant));
}

int64_t iso_zone_to_instant(const Zone *zone, int64_t local)
{
    int64_t before = iso_zone_offset(zone, iso_saturating_add(local, -MILLIS_PER_DAY));
    int64_t earlier = iso_saturating_add(local, -before);

    return iso_zone_offset(zone, earlier) == before
               ? earlier
               : iso_saturating_add(local, -iso_zone_offset_of_local(zone, local));
}
