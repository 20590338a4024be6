/* Reads the zones and offsets that date patterns meet in text. */
#include "expr/characters.h"
#include "expr/time_pattern.h"
#include "value/zone.h"

#define LONGEST_ZONE_ID 40
#define HOURS(hours) ((int64_t)((hours)*60) * MILLIS_PER_MINUTE)

/* Where several zones share a name, such as IST, it has the offset that Java gives it. */
static const struct {
    const char *brief, *full;
    int64_t offset;
} names[] = {
    {"UTC", "Coordinated Universal Time", 0},
    {"GMT", "Greenwich Mean Time", 0},
    {"WET", "Western European Standard Time", 0},
    {"WEST", "Western European Summer Time", HOURS(1)},
    {"BST", "British Summer Time", HOURS(1)},
    {"CET", "Central European Standard Time", HOURS(1)},
    {"CEST", "Central European Summer Time", HOURS(2)},
    {"EET", "Eastern European Standard Time", HOURS(2)},
    {"EEST", "Eastern European Summer Time", HOURS(3)},
    {"MSK", "Moscow Standard Time", HOURS(3)},
    {"WAT", "West Africa Standard Time", HOURS(1)},
    {"CAT", "Central Africa Time", HOURS(2)},
    {"SAST", "South Africa Standard Time", HOURS(2)},
    {"EAT", "East Africa Time", HOURS(3)},
    {"IST", "Israel Standard Time", HOURS(2)},
    {"IDT", "Israel Daylight Time", HOURS(3)},
    {"PKT", "Pakistan Standard Time", HOURS(5)},
    {"", "India Standard Time", HOURS(5.5)},
    {"ICT", "Indochina Time", HOURS(7)},
    {"WIB", "Western Indonesia Time", HOURS(7)},
    {"", "China Standard Time", HOURS(8)},
    {"HKT", "Hong Kong Standard Time", HOURS(8)},
    {"SGT", "Singapore Standard Time", HOURS(8)},
    {"AWST", "Australian Western Standard Time", HOURS(8)},
    {"JST", "Japan Standard Time", HOURS(9)},
    {"KST", "Korean Standard Time", HOURS(9)},
    {"ACST", "Australian Central Standard Time", HOURS(9.5)},
    {"ACDT", "Australian Central Daylight Time", HOURS(10.5)},
    {"AEST", "Australian Eastern Standard Time", HOURS(10)},
    {"AEDT", "Australian Eastern Daylight Time", HOURS(11)},
    {"NZST", "New Zealand Standard Time", HOURS(12)},
    {"NZDT", "New Zealand Daylight Time", HOURS(13)},
    {"NST", "Newfoundland Standard Time", HOURS(-3.5)},
    {"NDT", "Newfoundland Daylight Time", HOURS(-2.5)},
    {"BRT", "Brasilia Standard Time", HOURS(-3)},
    {"ART", "Argentina Standard Time", HOURS(-3)},
    {"AST", "Atlantic Standard Time", HOURS(-4)},
    {"ADT", "Atlantic Daylight Time", HOURS(-3)},
    {"EST", "Eastern Standard Time", HOURS(-5)},
    {"EDT", "Eastern Daylight Time", HOURS(-4)},
    {"CST", "Central Standard Time", HOURS(-6)},
    {"CDT", "Central Daylight Time", HOURS(-5)},
    {"MST", "Mountain Standard Time", HOURS(-7)},
    {"MDT", "Mountain Daylight Time", HOURS(-6)},
    {"PST", "Pacific Standard Time", HOURS(-8)},
    {"PDT", "Pacific Daylight Time", HOURS(-7)},
    {"AKST", "Alaska Standard Time", HOURS(-9)},
    {"AKDT", "Alaska Daylight Time", HOURS(-8)},
    {"HST", "Hawaii-Aleutian Standard Time", HOURS(-10)},
};

enum {
    BRIEF = 1,
    FULL = 2,
    ANY_CASE = 4
};

/* The longest name that fits. */
static bool read_name(Text *text, int forms, int64_t *offset)
{
    const Text whole = *text;
    for (size_t i = 0; i < ISO_LENGTH(names); i++) {
        Text rest = whole;
        if (((forms & FULL && text_skip_word(&rest, TEXT_OF(names[i].full), forms & ANY_CASE)) ||
             (forms & BRIEF && text_skip_word(&rest, TEXT_OF(names[i].brief), forms & ANY_CASE))) &&
            rest.length < text->length) {
            *text = rest;
            *offset = names[i].offset;
        }
    }
    return text->length < whole.length;
}

/* How an offset is written: hours, minutes and seconds, of which the first `least` must be there. */
typedef struct {
    int least, most;
    bool colons;
    bool short_hour; /* one digit will do */
} OffsetForm;

static bool read_offset(Text *text, OffsetForm form, int64_t *offset)
{
    Text rest = *text;
    int sign = text_skip(&rest, '+') ? 1 : text_skip(&rest, '-') ? -1 : 0, fields = 0;
    *offset = 0;
    for (int64_t unit = MILLIS_PER_HOUR, value; sign && fields < form.most; fields++, unit /= 60) {
        Text next = rest;
        if ((fields && form.colons && !text_skip(&next, ':')) ||
            text_read_digits(&next, 2, &value) < (!fields && form.short_hour ? 1U : 2U) ||
            value > (fields ? 59 : 23))
            break;
        *offset += sign * value * unit;
        rest = next;
    }
    if (fields < form.least)
        return false;
    *text = rest;
    return true;
}

/* A sign, hours, and minutes and seconds if there are any, with or without colons. */
static bool read_any_offset(Text *text, int64_t *offset)
{
    return read_offset(text, (OffsetForm){1, 3, text_find(*text, TEXT_OF(":"), 0) != SIZE_MAX, true}, offset);
}

bool iso_read_zone(const Part *part, Text *text, int64_t *offset)
{
    bool has_sign = *text->bytes == '+' || *text->bytes == '-';
    int fields = part->letter == 'X' && part->count == 1 ? 1 : 2;
    *offset = 0;
    if (has_sign)
        return read_offset(
            text, (OffsetForm){fields, fields, .colons = part->letter == 'X' && part->count == 3}, offset);
    if (part->letter == 'X')
        return text_skip(text, 'Z');
    if (!text_skip_word(text, TEXT_OF("GMT"), true))
        return read_name(text, BRIEF | FULL | ANY_CASE, offset);
    return !text->length || (*text->bytes != '+' && *text->bytes != '-') ||
           read_offset(text, (OffsetForm){2, 2, true, true}, offset);
}

/* The longest start of the text that names a zone of the database. */
static bool skip_zone_id(Text *text)
{
    for (size_t length = text->length < LONGEST_ZONE_ID ? text->length : LONGEST_ZONE_ID; length > 0;
         length--) {
        if (!iso_zone_find(text_between(*text, 0, length)))
            continue;
        *text = text_between(*text, length, text->length);
        return true;
    }
    return false;
}

static bool skip_named_zone(const Part *part, Text *text)
{
    const OffsetForm usual = {2, 3, .colons = true};
    int64_t offset;
    if (text_skip_word(text, TEXT_OF("UTC"), false) || text_skip_word(text, TEXT_OF("UT"), false) ||
        text_skip_word(text, TEXT_OF("GMT"), false)) {
        read_offset(text, usual, &offset);
        return true;
    }
    return read_offset(text, usual, &offset) ||
           (part->letter != 'V' && read_name(text, part->count == 4 ? FULL : BRIEF, &offset)) ||
           skip_zone_id(text) || text_skip(text, 'Z');
}

bool iso_skip_zone(const Part *part, Text *text)
{
    static const OffsetForm by_count[] = {{1, 2, .colons = false},
                                          {2, 2, .colons = false},
                                          {2, 2, .colons = true},
                                          {2, 3, .colons = false},
                                          {2, 3, .colons = true}};
    int64_t offset;
    if (strchr("Vvz", part->letter))
        return skip_named_zone(part, text);
    if (part->letter == 'O' || (part->letter == 'Z' && part->count == 4)) {
        bool full = part->count == 4;
        if (!text_skip_word(text, TEXT_OF("GMT"), false))
            return false;
        read_offset(text, (OffsetForm){1 + full, 3, true, !full}, &offset);
        return true;
    }
    bool plain = part->letter == 'Z' && part->count < 4;
    return (part->letter != 'x' && !plain && text_skip(text, 'Z')) ||
           read_offset(text, by_count[plain ? 1 : part->count - 1], &offset);
}

bool iso_place_of_id(Text name, Place *place)
{
    Text rest = name;
    bool prefixed = text_skip_word(&rest, TEXT_OF("UTC"), false) ||
                    text_skip_word(&rest, TEXT_OF("GMT"), false) ||
                    text_skip_word(&rest, TEXT_OF("UT"), false) || text_skip(&rest, 'Z');

    *place = (Place){0};
    if ((read_any_offset(&rest, &place->offset) || prefixed) && !rest.length)
        return true;
    *place = (Place){.zone = iso_zone_find(name)};
    return place->zone;
}

bool iso_place_of_name(Text name, Place *place)
{
    static const char *const old_names[][2] = {
        {"PST", "America/Los_Angeles"}, {"CST", "America/Chicago"},      {"AST", "America/Anchorage"},
        {"BET", "America/Sao_Paulo"},   {"AGT", "America/Buenos_Aires"}, {"CNT", "America/St_Johns"},
        {"PNT", "America/Phoenix"},     {"PRT", "America/Puerto_Rico"},  {"IET", "America/Indianapolis"},
        {"ECT", "Europe/Paris"},        {"ART", "Africa/Cairo"},         {"CAT", "Africa/Harare"},
        {"EAT", "Africa/Addis_Ababa"},  {"NET", "Asia/Yerevan"},         {"PLT", "Asia/Karachi"},
        {"IST", "Asia/Kolkata"},        {"BST", "Asia/Dhaka"},           {"VST", "Asia/Ho_Chi_Minh"},
        {"CTT", "Asia/Shanghai"},       {"JST", "Asia/Tokyo"},           {"ACT", "Australia/Darwin"},
        {"AET", "Australia/Sydney"},    {"SST", "Pacific/Guadalcanal"},  {"NST", "Pacific/Auckland"},
        {"MIT", "Pacific/Apia"}};
    for (size_t i = 0; name.length == 3 && i < ISO_LENGTH(old_names); i++)
        if (memcmp(name.bytes, old_names[i][0], 3) == 0)
            name = TEXT_OF(old_names[i][1]);
    Text rest = name;
    int64_t offset;
    bool fixed =
        text_skip_word(&rest, TEXT_OF("GMT"), false) && read_any_offset(&rest, &offset) && !rest.length;
    *place = fixed ? (Place){.offset = offset} : (Place){.zone = iso_zone_find(name)};
    return fixed || place->zone;
}
