/* What the NEXMark suite adds to the `assay` command. */
#pragma once

#include "harness/core/checkup.h"
#include "harness/core/command.h"
#include "harness/core/service.h"

extern const Command assay_nexmark_run_command, assay_nexmark_generate_command;
extern const Service assay_kafka_service;

void assay_nexmark_examine(Checkup *checkup);
