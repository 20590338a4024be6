/* Rewrites a logical plan into one with the same results and the same late rows, which costs less. */
#pragma once

#include "plan/node.h"

/* A pipeline's author has placed each element, and its checkpoints rest on that; so only a script gets the
 * rules that move or share state. */
NodeList iso_rewrite(NodeList sinks, bool is_script);

/* For a front end that must know what a part of a script comes to. It remembers what it has done. */
typedef struct Rewriter Rewriter;
Rewriter *iso_rewriter_new(void);
const Node *iso_rewrite_part(Rewriter *rewriter, const Node *node);

/* A rule gets a node whose inputs are done. It returns one with the same columns in the same places, or NULL
 * if it does not apply. */
typedef const Node *Rule(const Node *node);

Rule iso_merge_filters, iso_filter_before_project, iso_filter_before_window, iso_filter_before_union,
    iso_filter_into_join, iso_condition_before_join, iso_merge_projects, iso_project_into_aggregate,
    iso_distinct_as_first, iso_filter_as_rank, iso_read_fields_at_source;
Rule iso_aggregate_within_sessions, iso_rank_before_peak_join, iso_filter_into_temporal_join;
