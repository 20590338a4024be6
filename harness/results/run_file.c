/* Reads, checks and writes the JSON of a results file. */
#include "harness/results/run_file.h"

#include "harness/core/files.h"
#include "harness/core/utf8.h"

#include <string.h>

/* Query plans nest deeply. */
#define MAX_DEPTH 256
#define MAX_BYTES (1 << 30)

json_object *assay_run_file_new(json_object *environment)
{
    json_object *file = json_object_new_object();
    assay_json_set_number(file, "format", RESULTS_FORMAT);
    json_object_object_add(file, "environment", json_object_get(environment));
    json_object_object_add(file, "results", json_object_new_array());
    return file;
}

size_t assay_run_file_count(json_object *file)
{
    return file ? json_object_array_length(json_object_object_get(file, "results")) : 0;
}

json_object *assay_run_file_entry(json_object *file, size_t index)
{
    return json_object_array_get_idx(json_object_object_get(file, "results"), index);
}

void assay_run_file_add(json_object *file, json_object *entry)
{
    json_object_array_add(json_object_object_get(file, "results"), entry);
}

json_object *assay_run_file_environment(json_object *file, json_object *entry)
{
    json_object *own = assay_json_object(entry, "environment");
    return own ? own : assay_json_object(file, "environment");
}

Samples assay_samples_from_json(json_object *array)
{
    Samples samples = {0};
    for (size_t i = 0; json_object_is_type(array, json_type_array) && i < json_object_array_length(array);
         i++)
        assay_samples_add(&samples, json_object_get_double(json_object_array_get_idx(array, i)));
    return samples;
}

json_object *assay_samples_to_json(const Samples *samples)
{
    json_object *array = json_object_new_array();
    for (size_t i = 0; i < samples->count; i++)
        json_object_array_add(array, assay_json_new_number(samples->values[i]));
    return array;
}

static bool check_entry(json_object *entry, Error *error)
{
    static const char *const names[] = {"suite", "query", "system", "status"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!assay_json_text(entry, names[i]))
            return assay_fail(error, "\"%s\" is missing, or is not text", names[i]);
    bool timed = assay_json_is(entry, "status", "ok") || assay_json_is(entry, "status", "unverified");
    if (!timed && !assay_json_is(entry, "status", "FAILED") && !assay_json_is(entry, "status", "skipped"))
        return assay_fail(error, "the status \"%s\" is unknown", assay_json_text(entry, "status"));
    double median = assay_json_number(entry, "median_ms");
    if (json_object_object_get(entry, "median_ms") && !(median >= 0 && median < 1e18))
        return assay_fail(error, "\"median_ms\" is not a time");
    return true;
}

static bool check_file(json_object *file, Error *error)
{
    double format = assay_json_number(file, "format");
    if (format > RESULTS_FORMAT)
        return assay_fail(error, "it has format %g, and this Assay reads format %d", format, RESULTS_FORMAT);
    if (format != RESULTS_FORMAT || !assay_json_object(file, "environment") ||
        !json_object_is_type(json_object_object_get(file, "results"), json_type_array))
        return assay_fail(error, "expected {\"format\": %d, \"environment\": {...}, \"results\": [...]}",
                          RESULTS_FORMAT);
    for (size_t i = 0; i < assay_run_file_count(file); i++)
        if (!check_entry(assay_run_file_entry(file, i), error))
            return assay_fail_within(error, "result %zu", i + 1);
    return true;
}

/* A reason quotes an engine's log, whose bytes Assay 0.1.0 stored as they came. */
static bool check_encoding(Buffer *text, Error *error)
{
    char *line = text->bytes, *end = line + text->length;
    for (size_t number = 1; line < end; number++) {
        char *stop = memchr(line, '\n', end - line);
        stop = stop ? stop : end;
        char kept = *stop;
        *stop = '\0';
        bool is_reason = strncmp(line + strspn(line, " "), "\"reason\":", strlen("\"reason\":")) == 0;
        if (!is_reason && !assay_utf8_check(line, stop - line, error))
            return assay_fail_within(error, "%zu", number);
        *stop = kept;
        line = stop + 1;
    }
    return true;
}

json_object *assay_run_file_load(const char *path, Error *error)
{
    OWNED_BUFFER bytes = {0};
    if (!assay_file_load(path, MAX_BYTES, &bytes, error))
        return NULL;
    if (!check_encoding(&bytes, error)) {
        assay_error_set(error, "%s:%s", path, error->text);
        return NULL;
    }
    OWNED char *text = assay_utf8_mend(bytes.bytes);
    assay_buffer_free(&bytes);
    json_tokener *tokener = json_tokener_new_ex(MAX_DEPTH);
    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    OWNED_JSON *file = json_tokener_parse_ex(tokener, text, (int)strlen(text) + 1);
    enum json_tokener_error fault = json_tokener_get_error(tokener);
    size_t stop = json_tokener_get_parse_end(tokener);
    json_tokener_free(tokener);
    if (fault == json_tokener_error_depth)
        assay_error_set(error, "values are nested more than %d deep", MAX_DEPTH);
    else if (fault != json_tokener_success)
        assay_error_set(error, "not JSON at byte %zu: %s", stop, json_tokener_error_desc(fault));
    else if (check_file(file, error))
        return json_object_get(file);
    assay_error_prefix(error, "%s is damaged, or is not a results file", path);
    return NULL;
}

bool assay_run_file_save(json_object *file, const char *path, Error *error)
{
    int style = JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE;
    OWNED char *spelled = assay_format("%s\n", json_object_to_json_string_ext(file, style));
    OWNED char *text = assay_utf8_mend(spelled);
    return assay_file_write(path, text, error);
}
