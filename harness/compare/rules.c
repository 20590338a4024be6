/* Finds the rule of a column. */
#include "harness/compare/rules.h"

#include "harness/core/memory.h"

#include <math.h>
#include <string.h>

void assay_rules_add(CompareRules *rules, ColumnRule rule)
{
    rules->columns = assay_keep_growing(rules->columns, &rules->capacity, rules->count + 1, sizeof rule);
    rules->columns[rules->count++] = rule;
}

ColumnRule assay_rules_for(const CompareRules *rules, const char *column)
{
    for (const ColumnRule *rule = rules->columns; rule && rule < rules->columns + rules->count; rule++) {
        size_t length = strlen(rule->column);
        if (strncmp(rule->column, column, length) == 0 && strchr(".[", column[length]))
            return (ColumnRule){rule->column, rule->scale, fmax(rule->tolerance, rules->tolerance)};
    }
    return (ColumnRule){.tolerance = rules->tolerance};
}
