/* Reads the properties that sources and sinks share. */
#include "pipeline/table.h"

#include "io/formats.h"

TableColumn iso_schema_column(const Element *element, size_t position)
{
    Json *item = iso_property_item(element->json, "schema", position);

    iso_property_check(item, "an item of schema", KEYS("name", "type"));

    TableColumn column = {.name = iso_property_text(item, "name", NULL), .place = element->place};
    iso_error_place(iso_format("%s, the type of \"%s\"", element->place, column.name));
    column.type = iso_parse_type(iso_property_text(item, "type", NULL));
    iso_error_place(element->place);
    return column;
}

const Node *iso_check_names(const Node *node, const char *advice)
{
    const Column *columns = node->columns.items;

    for (size_t c = FIRST_COLUMN; c < node->columns.count && columns[c].name; c++)
        for (size_t earlier = FIRST_COLUMN; earlier < c; earlier++)
            if (strcmp(columns[c].name, columns[earlier].name) == 0)
                iso_raise(ISO_ERROR_PLAN, "two columns are called \"%s\"%s", columns[c].name, advice);
    return node;
}

static void bind(const Element *element, const char *name, FormatUse use, const TypeChild *fields,
                 RecordPart *part)
{
    OptionList given = part->options;

    ISO_OWN(given);
    ISO_APPEND(given, (TableOption){"format", name, element->place});

    Options *options = iso_options_open(given);
    part->format = iso_format_bind(options, "format", use, fields, (int)part->columns.count);
    iso_options_finish(options, iso_format("the format '%s'", name));
}

void iso_element_format(const Element *element, FormatUse use, const TypeChild *fields, RecordPart *part)
{
    const char *const *names = KEYS("json", "csv", "debezium-json");
    const char *name = names[iso_property_choice(element->json, "format", names)];

    for (size_t i = 0; i < iso_property_length(element->json, "formatOptions"); i++) {
        Json *item = iso_property_item(element->json, "formatOptions", i);

        iso_property_check(item, "an item of formatOptions", KEYS("name", "value"));
        ISO_APPEND(part->options,
                   (TableOption){iso_format("%s.%s", name, iso_property_text(item, "name", NULL)),
                                 iso_property_text(item, "value", NULL), element->place});
    }
    if (name == names[0] && part->options.count == 0)
        part->format = iso_format_json_lines(fields, (int)part->columns.count);
    else
        bind(element, name, use, fields, part);
}

void iso_named_format(const Element *element, const char *name, const TypeChild *fields, RecordPart *part)
{
    bind(element, name, FORMAT_WRITE_MESSAGES, fields, part);
}

KafkaSettings *iso_element_topic(const Element *element, Endpoint *endpoint)
{
    KafkaSettings *settings = ISO_NEW(KafkaSettings);

    *endpoint = (Endpoint){iso_property_text(element->json, "topic", NULL), .settings = settings};
    *settings =
        (KafkaSettings){iso_property_text(element->json, "bootstrapServers", ""), "", .end.kind = AT_NOWHERE};
    return settings;
}
