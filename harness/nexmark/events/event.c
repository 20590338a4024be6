/* Timestamps to and from text. */
#include "harness/nexmark/events/event.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

#define RECENT_SECONDS 8
#define MAX_FRACTION_DIGITS 9

void assay_timestamp_spell(int64_t time_ms, char *out)
{
    /* The calendar costs more than the rest of an event, so the text of recent seconds is kept. */
    static _Thread_local struct {
        int64_t second;
        char text[TIMESTAMP_LENGTH + 1];
    } recent[RECENT_SECONDS];
    int64_t second = time_ms / 1000, millis = time_ms % 1000;
    char *text = recent[second % RECENT_SECONDS].text;
    if (recent[second % RECENT_SECONDS].second != second || !*text) {
        recent[second % RECENT_SECONDS].second = second;
        struct tm calendar;
        strftime(text, TIMESTAMP_LENGTH + 1, "%F %T.", gmtime_r(&(time_t){second}, &calendar));
    }
    memcpy(out, text, TIMESTAMP_LENGTH);
    for (size_t digit = 1; digit <= 3; digit++, millis /= 10)
        out[TIMESTAMP_LENGTH - digit] = (char)('0' + millis % 10);
}

/* Reads a fixed number of digits and the separator after them, if there is one to expect. */
static bool take_digits(const char **at, int digits, char after, int *value)
{
    for (*value = 0; digits-- > 0; ++*at) {
        if (!isdigit((unsigned char)**at))
            return false;
        *value = *value * 10 + (**at - '0');
    }
    return !after || *(*at)++ == after;
}

bool assay_timestamp_parse(const char *text, int64_t *time_ms)
{
    struct tm given = {0};
    if (!take_digits(&text, 4, '-', &given.tm_year) || !take_digits(&text, 2, '-', &given.tm_mon) ||
        !take_digits(&text, 2, ' ', &given.tm_mday) || !take_digits(&text, 2, ':', &given.tm_hour) ||
        !take_digits(&text, 2, ':', &given.tm_min) || !take_digits(&text, 2, 0, &given.tm_sec))
        return false;
    given.tm_year -= 1900;
    given.tm_mon -= 1;
    /* timegm carries a field that is out of range into the next, which gives it away. */
    struct tm carried = given;
    *time_ms = (int64_t)timegm(&carried) * 1000;
    if (carried.tm_mon != given.tm_mon || carried.tm_mday != given.tm_mday ||
        carried.tm_hour != given.tm_hour || carried.tm_min != given.tm_min)
        return false;
    if (*text == '.') {
        text++;
        for (int digits = 0, worth = 100; isdigit((unsigned char)*text) && digits++ < MAX_FRACTION_DIGITS;
             worth /= 10)
            *time_ms += (*text++ - '0') * worth;
    }
    return *text == '\0';
}
