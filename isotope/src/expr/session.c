/* The session of the thread that is building a plan. */
#include "expr/session.h"

#include <stdarg.h>
#include <stdio.h>

#include "expr/characters.h"
#include "expr/time_pattern.h"

static _Thread_local Session *current;

const Session *iso_session(void)
{
    static const Session pipeline = {.zone_name = "UTC"};

    return current ? current : &pipeline;
}

void iso_session_use(Session *session)
{
    current = session;
}

void iso_session_set_zone(Session *session, const char *name)
{
    Place place;

    name = strcmp(name, "default") == 0 ? "UTC" : name;
    if (!iso_place_of_id(TEXT_OF(name), &place))
        iso_raise(ISO_ERROR_PLAN,
                  "'%.100s' is no time zone; write one such as 'Europe/Berlin', 'UTC' or 'GMT+05:30'", name);
    session->zone_name = name;
    session->zone = place.offset ? iso_zone_fixed(place.offset) : place.zone;
}

const char *iso_session_setting(const char *key)
{
    const Session *session = iso_session();

    for (size_t i = session->settings.count; i-- > 0;)
        if (strcmp(session->settings.items[i].key, key) == 0)
            return session->settings.items[i].value;
    return NULL;
}

void iso_session_warn(const char *format, ...)
{
    char line[1024];
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    if (current && !(current->warnings.bytes && strstr(current->warnings.bytes, line)))
        iso_buffer_printf(&current->warnings, "%s\n", line);
}
