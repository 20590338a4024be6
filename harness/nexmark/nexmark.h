/* What the NEXMark suite adds to the `assay` command. */
#pragma once

#include "harness/core/checkup.h"
#include "harness/core/command.h"

extern const Command assay_nexmark_run_command, assay_nexmark_generate_command;

void assay_nexmark_examine(Checkup *checkup);

/* Deletes the topics that runs left on users' brokers. `work_dir` and `kafka_config` may be NULL. */
bool assay_nexmark_clean(const char *work_dir, const char *kafka_config, int *removed, Error *error);

/* Makes each topic, NAME or NAME:PARTITIONS, that the broker does not have. `partitions` may be 0. */
bool assay_nexmark_create_topics(const char *address, const TextList *topics, int64_t partitions,
                                 Error *error);
