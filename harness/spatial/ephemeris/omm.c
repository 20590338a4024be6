/* Each notation gives the text of a message's fields, and one function makes an element set of those. */
#include "harness/spatial/ephemeris/omm.h"

#include "harness/core/json.h"
#include "harness/spatial/ephemeris/calendar.h"
#include "harness/spatial/ephemeris/decimal.h"
#include "harness/spatial/ephemeris/keywords.h"
#include "harness/spatial/ephemeris/sheet.h"
#include "harness/spatial/ephemeris/text.h"

#include <string.h>

#define MOST_OBJECT_BYTES 65536
#define FIRST_KEYWORD "CCSDS_OMM_VERS"

/* Those up to the mean motion must be there. */
enum {
    NUMBER,
    EPOCH,
    DRAG,
    ECCENTRICITY,
    INCLINATION,
    NODE,
    PERIGEE,
    ANOMALY,
    MOTION,
    TYPE,
    CENTRE,
    FRAME,
    SCALE,
    THEORY,
    FIELDS
};

static const char *const NAMES[FIELDS] = {"NORAD_CAT_ID",
                                          "EPOCH",
                                          "BSTAR",
                                          "ECCENTRICITY",
                                          "INCLINATION",
                                          "RA_OF_ASC_NODE",
                                          "ARG_OF_PERICENTER",
                                          "MEAN_ANOMALY",
                                          "MEAN_MOTION",
                                          "EPHEMERIS_TYPE",
                                          "CENTER_NAME",
                                          "REF_FRAME",
                                          "TIME_SYSTEM",
                                          "MEAN_ELEMENT_THEORY"};

/* NULL or "" for a field that it lacks. */
typedef struct {
    const char *fields[FIELDS];
    int line;
} Message;

static void set_field(Message *message, const char *name, const char *value)
{
    for (int f = 0; f < FIELDS; f++)
        if (strcasecmp(name, NAMES[f]) == 0)
            message->fields[f] = value;
}

static bool check_conventions(const Message *message, Error *error)
{
    static const char *const required[FIELDS] = {
        [CENTRE] = "EARTH", [FRAME] = "TEME", [SCALE] = "UTC", [THEORY] = "SGP4"};

    for (int f = CENTRE; f < FIELDS; f++) {
        const char *given = message->fields[f];

        if (given && *given && strcasecmp(given, required[f]) != 0 &&
            !(f == THEORY && strcasecmp(given, "SGP/SGP4") == 0))
            return assay_fail(error, "%s is \"%.40s\", and only %s can be propagated", NAMES[f], given,
                              required[f]);
    }
    for (int f = 0; f <= MOTION; f++)
        if (!message->fields[f] || !*message->fields[f])
            return assay_fail(error, "the element set has no %s", NAMES[f]);
    return !message->fields[TYPE] || assay_ephemeris_type_check(message->fields[TYPE], error);
}

static bool add_message(const Message *message, DateOrder order, Readings *readings, Error *error)
{
    ElementSet set = {.line = readings->line = message->line};
    Elements *e = &set.values;
    double *const numbers[FIELDS] = {[DRAG] = &set.drag, &e->eccentricity, &e->inclination, &e->node,
                                     &e->perigee,        &e->anomaly,      &e->motion};
    Instant epoch;

    if (!check_conventions(message, error) ||
        !assay_catalogue_number_parse(message->fields[NUMBER], &set.number, error))
        return false;
    for (int f = DRAG; f <= MOTION; f++)
        if (!assay_decimal_parse_plain(message->fields[f], numbers[f]))
            return assay_fail(error, "object %d: %s: expected a number, not \"%.40s\"", set.number, NAMES[f],
                              message->fields[f]);
    if (!assay_calendar_parse(message->fields[EPOCH], order, &epoch, error))
        return assay_fail_within(error, "object %d: EPOCH", set.number);
    set.epoch = assay_timescale_to_utc(epoch.scale ? epoch.scale : SCALE_UTC,
                                       assay_clock_showing(epoch.micros, epoch.leap))
                    .micros;
    return assay_readings_add_set(readings, set, error);
}

bool assay_omm_recognise_csv(const char *text)
{
    OWNED_SHEET sheet = {0};

    return assay_sheet_find(&sheet, text, NAMES[MOTION]) && assay_sheet_column(&sheet, "x") < 0;
}

static DateOrder learn_order(const char *text, int column)
{
    OWNED_SHEET sheet = {0};
    DateOrder order = ORDER_UNKNOWN;

    for (assay_sheet_find(&sheet, text, NAMES[MOTION]); !order && assay_sheet_next(&sheet);)
        order = assay_calendar_order(assay_sheet_cell(&sheet, column));
    return order;
}

/* Files that were joined repeat the header, perhaps with other columns. */
bool assay_omm_read_csv(char **text, Readings *readings, Error *error)
{
    const char *whole = strsep(text, "");
    OWNED_SHEET sheet = {0};
    int columns[FIELDS] = {0};

    assay_sheet_find(&sheet, whole, NAMES[MOTION]);

    DateOrder order = learn_order(whole, assay_sheet_column(&sheet, NAMES[EPOCH]));
    size_t width = 0;

    do {
        bool is_header = assay_sheet_column(&sheet, NAMES[MOTION]) >= 0;
        Message message = {.line = readings->line = sheet.line};

        width = is_header ? sheet.cells.count : width;
        for (int f = 0; f < FIELDS; f++) {
            columns[f] = is_header ? assay_sheet_column(&sheet, NAMES[f]) : columns[f];
            message.fields[f] = assay_sheet_cell(&sheet, columns[f]);
        }
        if (is_header || (*sheet.cells.items[0] == '#' && sheet.cells.count != width))
            continue;
        if (!assay_sheet_fits(&sheet, width, error) || !add_message(&message, order, readings, error))
            return false;
    } while (assay_sheet_next(&sheet));
    return assay_sheet_check(&sheet, &readings->line, error);
}

bool assay_omm_recognise_json(const char *text)
{
    return text[strspn(text, "[ \t\n")] == '{';
}

static const char *pass(const char *text, size_t length, int *line)
{
    while (length-- > 0)
        *line += *text++ == '\n';
    return text;
}

/* An object at a time, so that each knows its line and a catalogue is never held as a tree. */
static bool read_object(const char **text, json_tokener *tokener, int *line, Readings *readings, Error *error)
{
    Message message = {.line = readings->line = *line};
    OWNED_JSON *object = json_tokener_parse_ex(tokener, *text, (int)strnlen(*text, MOST_OBJECT_BYTES));
    enum json_tokener_error status = json_tokener_get_error(tokener);

    if (status == json_tokener_continue)
        return assay_fail(
            error, "the JSON is cut short, or this object is over 64 KiB; expected an array of OMM objects");
    if (!json_object_is_type(object, json_type_object))
        return assay_fail(error, "expected an OMM object in JSON: %s",
                          status ? json_tokener_error_desc(status) : "this is another value");
    *text = pass(*text, json_tokener_get_parse_end(tokener), line);
    json_object_object_foreach (object, name, value)
        set_field(&message, name, json_object_get_string(value));
    return add_message(&message, ORDER_UNKNOWN, readings, error);
}

bool assay_omm_read_json(char **text, Readings *readings, Error *error)
{
    json_tokener *tokener = json_tokener_new();
    int line = 1, depth = 0;
    bool ok = true;

    for (const char *at = strsep(text, ""); ok && *at;) {
        depth += (*at == '[') - (*at == ']');
        if (strchr("[], \t\n", *at))
            at = pass(at, 1, &line);
        else
            ok = read_object(&at, tokener, &line, readings, error);
    }
    json_tokener_free(tokener);
    return ok && (depth <= 0 ||
                  assay_fail(error, "the JSON is cut short after this object: its array is never closed"));
}

bool assay_omm_recognise_keywords(const char *text)
{
    return assay_keywords_start(text, FIRST_KEYWORD);
}

bool assay_omm_read_keywords(char **text, Readings *readings, Error *error)
{
    Message message = {0};
    int number = 0;

    for (char *row; (row = assay_text_next_line(text, &number));) {
        Keyword line = assay_keyword_cut(row);

        if (!assay_keyword_is(line, FIRST_KEYWORD))
            set_field(&message, line.name, line.value);
        else if (message.line && !add_message(&message, ORDER_UNKNOWN, readings, error))
            return false;
        else
            message = (Message){.line = number};
    }
    return add_message(&message, ORDER_UNKNOWN, readings, error);
}
