/* What the NEXMark suite adds to the `assay` command. */
#pragma once

#include "harness/core/checkup.h"
#include "harness/core/command.h"
#include "harness/core/service.h"

extern const Command assay_nexmark_run_command, assay_nexmark_generate_command;
extern const Service assay_kafka_service;

void assay_nexmark_examine(Checkup *checkup);

/* Deletes the topics that runs left on users' brokers. `work_dir` and `kafka_config` may be NULL. */
bool assay_nexmark_clean(const char *work_dir, const char *kafka_config, int *removed, Error *error);
