/* The sections of a report. Each adds nothing if the runs have nothing for it. */
#pragma once

#include "harness/report/sections/rows.h"

void assay_section_verdicts(Document *document);
void assay_section_throughput(Document *document, const StoredRun *run);
void assay_section_latency(Document *document, const StoredRun *run);
void assay_section_sustained(Document *document, const StoredRun *run);
void assay_section_state(Document *document, const StoredRun *run);
void assay_section_checkpoints(Document *document, const StoredRun *run);
void assay_section_profiles(Document *document, const StoredRun *run);
void assay_section_spatial(Document *document, const StoredRun *run);
void assay_section_device(Document *document, const StoredRun *run);
void assay_section_pairs(Document *document, const StoredRun *run);
void assay_section_load(Document *document, const StoredRun *run);
void assay_section_worth(Document *document, const StoredRun *run);
void assay_section_growth(Document *document);
void assay_section_change(Document *document);
void assay_section_conditions(Document *document);
