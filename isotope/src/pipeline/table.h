/* What the sources and the sinks of a pipeline share: a schema, a format and a topic. */
#pragma once

#include "io/connector.h"
#include "io/kafka_settings.h"
#include "pipeline/element.h"

TableColumn iso_schema_column(const Element *element, size_t position);

/* Raises, with this advice, if two of the node's columns have one name. Returns the node. */
const Node *iso_check_names(const Node *node, const char *advice);

/* Gives the part, whose columns are set, the element's `format` and `formatOptions`. */
void iso_element_format(const Element *element, FormatUse use, const TypeChild *fields, RecordPart *part);

/* The same with one of that name, without options. */
void iso_named_format(const Element *element, const char *name, const TypeChild *fields, RecordPart *part);

/* From the earliest offset on, without an end or a group. */
KafkaSettings *iso_element_topic(const Element *element, Endpoint *endpoint);
