/* Feeds a YAML mapping to the option table, so that a file and a flag are checked alike. */
#include "harness/core/config.h"

#include "harness/core/memory.h"
#include "harness/core/yaml.h"

#include <string.h>

typedef struct {
    OptionParser *parser;
    yaml_document_t document;
    const char *path;
    Error *error;
} Config;

static yaml_node_t *node_at(Config *config, int index)
{
    return yaml_document_get_node(&config->document, index);
}

static bool fail_at(const Config *config, const yaml_node_t *node, const char *text)
{
    return assay_fail(config->error, "%s:%zu: %s", config->path, node->start_mark.line + 1, text);
}

static const char *scalar(const Config *config, const yaml_node_t *node)
{
    if (node->type == YAML_SCALAR_NODE)
        return (const char *)node->data.scalar.value;
    fail_at(config, node, "expected a single value");
    return NULL;
}

static bool typed_pair(const Config *config, const Option *option, const char *text)
{
    OWNED char *name = assay_format("%.*s", (int)strcspn(text, "="), text);
    for (const OptionGroup *group = config->parser->groups; group->options; group++)
        for (const Option *row = group->options; row->name; row++)
            if (row == option)
                return common_pairs_get((const PairList *)((char *)group->values + option->offset), name);
    return false;
}

static bool set(const Config *config, const Option *option, const yaml_node_t *node, const char *text)
{
    if (!text)
        return false;
    if (option->kind == OPTION_PAIRS && typed_pair(config, option, text))
        return true;
    return common_options_set(config->parser, option, text) || fail_at(config, node, config->parser->error);
}

static bool set_pairs(Config *config, const Option *option, const yaml_node_t *map)
{
    for (yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top; pair++) {
        yaml_node_t *key = node_at(config, pair->key);
        const char *name = scalar(config, key), *value = scalar(config, node_at(config, pair->value));
        OWNED char *text = name && value ? assay_format("%s=%s", name, value) : NULL;
        if (!set(config, option, key, text))
            return false;
    }
    return true;
}

static bool set_value(Config *config, const Option *option, const yaml_node_t *value)
{
    bool pairs = option->kind == OPTION_PAIRS;
    if (pairs && value->type == YAML_MAPPING_NODE)
        return set_pairs(config, option, value);
    bool many =
        pairs || option->kind == OPTION_LIST || option->kind == OPTION_FILES || option->kind == OPTION_COUNTS;
    if (!many || value->type != YAML_SEQUENCE_NODE)
        return set(config, option, value, scalar(config, value));
    for (yaml_node_item_t *at = value->data.sequence.items.start; at < value->data.sequence.items.top; at++)
        if (!set(config, option, node_at(config, *at), scalar(config, node_at(config, *at))))
            return false;
    return true;
}

/* Pairs add up. Of any other option, the second value would be lost without a word. */
static bool is_named_before(Config *config, const yaml_node_t *map, const yaml_node_pair_t *end,
                            const Option *option)
{
    for (const yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < end; pair++)
        if (common_options_find(config->parser, scalar(config, node_at(config, pair->key))) == option)
            return option->kind != OPTION_PAIRS;
    return false;
}

static bool apply_mapping(Config *config, const yaml_node_t *map)
{
    if (map->type != YAML_MAPPING_NODE)
        return fail_at(config, map, "expected lines of the form \"option: value\"");
    for (yaml_node_pair_t *pair = map->data.mapping.pairs.start; pair < map->data.mapping.pairs.top; pair++) {
        yaml_node_t *key = node_at(config, pair->key);
        const char *name = scalar(config, key);
        if (!name)
            return false;
        const Option *option = common_options_find(config->parser, name);
        if (!option)
            return fail_at(config, key, config->parser->error);
        if (is_named_before(config, map, pair, option))
            return fail_at(config, key, "this option is already set on an earlier line");
        if (strcmp(option->name, "config") == 0)
            return fail_at(config, key, "one configuration file cannot name another");
        bool typed = option->kind != OPTION_PAIRS && common_options_given(config->parser, option->name);
        if (!typed && !set_value(config, option, node_at(config, pair->value)))
            return false;
    }
    return true;
}

bool assay_config_apply(OptionParser *parser, const char *path, Error *error)
{
    Config config = {.parser = parser, .path = path, .error = error};
    if (!assay_yaml_load(path, &config.document, error))
        return false;
    const yaml_node_t *root = yaml_document_get_root_node(&config.document);
    bool ok = !root || apply_mapping(&config, root);
    yaml_document_delete(&config.document);
    return ok;
}
