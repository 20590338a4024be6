/* The sections of a report. Each adds nothing if the runs have nothing for it. */
#pragma once

#include "harness/report/document.h"

void assay_section_verdicts(Document *document);
void assay_section_throughput(Document *document, const Run *run);
void assay_section_latency(Document *document, const Run *run);
void assay_section_state(Document *document, const Run *run);
void assay_section_profiles(Document *document, const Run *run);
void assay_section_spatial(Document *document, const Run *run);
void assay_section_device(Document *document, const Run *run);
void assay_section_growth(Document *document);
void assay_section_change(Document *document);
void assay_section_conditions(Document *document);

/* The greatest "size" in a run; NaN if it has none. */
double assay_run_largest_size(const Run *run);

/* "name=value, ..." for an object that may be NULL, with nested ones as "outer.name". The caller frees it. */
char *assay_spell_members(json_object *object);

#define QUERY_OF(entry) assay_json_text(entry, "query")
#define STATUS_OF(entry) assay_json_text(entry, "status")
