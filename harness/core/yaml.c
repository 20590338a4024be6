/* libyaml's time grows with the square of the depth, and of the number of anchors, so both are checked first.
 */
#include "harness/core/yaml.h"

#include "harness/core/files.h"

#include <string.h>

#define MAX_DEPTH 16
#define MAX_VALUES 10000
#define SPELL(number) #number
#define SPELLED(number) SPELL(number)

typedef struct {
    int depth, values, documents;
} Extent;

/* What is wrong with the file from this event on, or NULL. */
static const char *extend(Extent *extent, yaml_event_type_t type)
{
    bool opens = type == YAML_SEQUENCE_START_EVENT || type == YAML_MAPPING_START_EVENT;
    extent->depth += opens - (type == YAML_SEQUENCE_END_EVENT || type == YAML_MAPPING_END_EVENT);
    extent->values += opens || type == YAML_SCALAR_EVENT || type == YAML_ALIAS_EVENT;
    extent->documents += type == YAML_DOCUMENT_START_EVENT;
    if (extent->depth > MAX_DEPTH)
        return "values are nested more than " SPELLED(MAX_DEPTH) " deep";
    if (extent->values > MAX_VALUES)
        return "the file has more than " SPELLED(MAX_VALUES) " values";
    return extent->documents > 1 && opens ? "the file has a second YAML document" : NULL;
}

static bool blame_parser(const yaml_parser_t *parser, const char *path, Error *error)
{
    return assay_fail(error, "%s:%zu: not YAML: %s", path, parser->problem_mark.line + 1, parser->problem);
}

static bool check_extent(yaml_parser_t *parser, const char *path, Error *error)
{
    Extent extent = {0};
    for (yaml_event_t event; yaml_parser_parse(parser, &event);) {
        yaml_event_type_t type = event.type;
        size_t line = event.start_mark.line + 1;
        yaml_event_delete(&event);
        const char *problem = extend(&extent, type);
        if (problem || type == YAML_STREAM_END_EVENT)
            return !problem || assay_fail(error, "%s:%zu: %s", path, line, problem);
    }
    return blame_parser(parser, path, error);
}

bool assay_yaml_load(const char *path, yaml_document_t *document, Error *error)
{
    OWNED char *text = assay_file_read_text(path, error);
    if (!text)
        return false;
    yaml_parser_t parsers[2];
    for (size_t i = 0; i < COUNT_OF(parsers); i++) {
        yaml_parser_initialize(&parsers[i]);
        yaml_parser_set_input_string(&parsers[i], (const unsigned char *)text, strlen(text));
    }
    bool ok = check_extent(&parsers[0], path, error) &&
              (yaml_parser_load(&parsers[1], document) || blame_parser(&parsers[1], path, error));
    for (size_t i = 0; i < COUNT_OF(parsers); i++)
        yaml_parser_delete(&parsers[i]);
    return ok;
}
